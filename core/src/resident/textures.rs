//! Images on the device: in the table on the bindless tier, and in pages on the compat tier.

use std::collections::BTreeMap;

use glam::UVec2;
use half::f16;
use rayon::prelude::*;

use super::{
    heap::{Room, Writer},
    pages::Pages,
};
use crate::{
    backend::{FRAMES_IN_FLIGHT, Limits},
    frame::FrameBuilder,
    mips,
    plan::{self, Format, ImageDescription, ImageRegion, ImageShape, ImageUse},
    renderer::{RenderError, Tier},
    scene::{Encoding, Image, ImageId, Scene},
};

/// Mip levels are made on every core, for images of about this many texels at a time.
const BATCH_TEXELS: u64 = 1 << 22;

/// How a device holds textures.
#[derive(Clone, Copy)]
pub(crate) struct Texturing {
    pub tier: Tier,
    /// sRGB, or linear half floats that the host has decoded.
    pub color_format: Format,
}

/// The images that materials read, in each encoding that they read.
pub(super) struct Textures {
    /// What a [`Map`](crate::layout::Map) calls each.
    handles: BTreeMap<(ImageId, Encoding), u32>,
    /// On the compat tier, for each encoding.
    pages: Option<[Pages; 2]>,
    color_format: Format,
}

impl Textures {
    pub fn new(
        scene: &Scene,
        Texturing { tier, color_format }: Texturing,
        limits: &Limits,
        room: &mut Room,
    ) -> Result<Self, RenderError> {
        let maps = scene.materials.iter().flat_map(|material| material.maps());
        let mut handles: BTreeMap<_, _> =
            maps.filter_map(|(texture, encoding)| Some(((texture?.image, encoding), 0))).collect();
        let size_of = |image: ImageId| scene.images[image.index()].size();
        if tier == Tier::Bindless {
            RenderError::check_limit(
                "the texture table",
                "slots",
                handles.len() as u64,
                limits.table_slots[0].into(),
            )?;
            (0..).zip(handles.values_mut()).for_each(|(slot, handle)| *handle = slot);
            return Ok(Self { handles, pages: None, color_format });
        }
        for (&(image, _), handle) in &mut handles {
            *handle = room.reserve_words::<[u32; 2]>(mips::level_count(size_of(image)) as usize);
        }
        let pack = |wanted| {
            let images = handles.keys().filter(|&&(_, encoding)| encoding == wanted);
            Pages::pack(images.map(|&(image, _)| (image, size_of(image))), limits)
        };
        Ok(Self {
            pages: Some([pack(Encoding::Linear)?, pack(Encoding::Srgb)?]),
            handles,
            color_format,
        })
    }

    pub fn handle(&self, image: ImageId, encoding: Encoding) -> u32 {
        self.handles[&(image, encoding)]
    }

    pub fn write(
        &self,
        scene: &Scene,
        table: &mut Table,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        table.clear(out.loader.frame);
        let mut arrays = Vec::new();
        for (pages, (name, encoding)) in self
            .pages
            .iter()
            .flatten()
            .zip([("linear_pages", Encoding::Linear), ("srgb_pages", Encoding::Srgb)])
        {
            let description = ImageDescription {
                name,
                levels: 1,
                shape: ImageShape::Array(pages.count),
                ..described(UVec2::splat(pages.side), self.format(encoding))
            };
            arrays.push((pages, out.loader.frame.image(description)?));
        }
        self.for_each_chain(scene, |(image, encoding), handle, levels| {
            let format = self.format(encoding);
            let Some(&(pages, array)) = arrays.get(encoding as usize) else {
                let target = table.add(out.loader.frame, described(levels[0].size(), format))?;
                return (0..).zip(levels).try_for_each(|(level, texels)| {
                    let region =
                        ImageRegion { level, layer: 0, origin: UVec2::ZERO, size: texels.size() };
                    write_level(out, target, format, region, texels)
                });
            };
            let regions: Vec<_> =
                (0..levels.len() as u32).map(|level| pages.region(image, level)).collect();
            let places = regions
                .iter()
                .map(|region| [region.origin.x | region.origin.y << 16, region.layer]);
            out.words(handle, &places.collect::<Vec<_>>())?;
            regions
                .into_iter()
                .zip(levels)
                .try_for_each(|(region, texels)| write_level(out, array, format, region, texels))
        })
    }

    fn format(&self, encoding: Encoding) -> Format {
        if encoding == Encoding::Srgb { self.color_format } else { Format::Rgba8Unorm }
    }

    /// Calls `take` with each image's mip levels, largest first.
    fn for_each_chain(
        &self,
        scene: &Scene,
        mut take: impl FnMut((ImageId, Encoding), u32, &[&Image]) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        let mut texels = 0;
        let with_batch = |(&key, &handle): (&(ImageId, Encoding), &u32)| {
            let image = &*scene.images[key.0.index()];
            texels += u64::from(image.size().element_product());
            // A batch of large images still has one for each core.
            let batch_texels = BATCH_TEXELS.max(
                u64::from(image.size().element_product()) * rayon::current_num_threads() as u64,
            );
            (texels / batch_texels, key, handle, image)
        };
        let images: Vec<_> = self.handles.iter().map(with_batch).collect();
        for batch in images.chunk_by(|a, b| a.0 == b.0) {
            let smaller: Vec<_> = batch
                .par_iter()
                .map(|(_, key, _, image)| mips::smaller_levels(image, key.1))
                .collect();
            for (&(_, key, handle, image), smaller) in batch.iter().zip(&smaller) {
                take(key, handle, &std::iter::once(image).chain(smaller).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

fn write_level(
    out: &mut Writer,
    target: plan::ImageId,
    format: Format,
    region: ImageRegion,
    level: &Image,
) -> Result<(), RenderError> {
    if format != Format::Rgba16Float {
        return out.loader.write_image(target, region, level.pixels());
    }
    let decoded = |&texel| Encoding::Srgb.decode(texel).to_array().map(f16::from_f32);
    out.loader.write_image(target, region, &level.pixels().iter().map(decoded).collect::<Vec<_>>())
}

fn described(size: UVec2, format: Format) -> ImageDescription {
    ImageDescription {
        name: "a texture",
        format,
        size,
        levels: mips::level_count(size),
        shape: ImageShape::Flat,
        usage: ImageUse::Texture,
    }
}

/// The images in the texture table's slots, and which of its copies have yet to hear of them.
#[derive(Default)]
pub(crate) struct Table {
    images: Vec<plan::ImageId>,
    is_stale: [bool; FRAMES_IN_FLIGHT],
}

impl Table {
    fn clear(&mut self, frame: &mut FrameBuilder) {
        frame.plan().retired.extend(self.images.drain(..).map(plan::Resource::from));
    }

    fn add(
        &mut self,
        frame: &mut FrameBuilder,
        description: ImageDescription,
    ) -> Result<plan::ImageId, RenderError> {
        let image = frame.unnamed_image(description)?;
        self.images.push(image);
        self.is_stale = [true; FRAMES_IN_FLIGHT];
        Ok(image)
    }

    /// Brings the copy that this plan reads up to date.
    pub fn refresh(&mut self, frame: &mut FrameBuilder) {
        let plan = frame.plan();
        plan.table_copy = (plan.table_copy + 1) % FRAMES_IN_FLIGHT;
        if std::mem::take(&mut self.is_stale[plan.table_copy]) {
            plan.table_writes.extend((0..).zip(&self.images).map(|(slot, &image)| {
                plan::TableWrite {
                    array: plan::TableArray::Flat,
                    slot,
                    entry: plan::TableEntry::Image(image),
                }
            }));
        }
    }
}
