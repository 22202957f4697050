//! Images on the device: in the table on the bindless tier, and in pages on the compat tier.

use std::collections::BTreeMap;

use glam::UVec2;
use half::f16;
use rayon::prelude::*;

use super::{
    blocks::Blocks,
    heap::{Room, Writer},
    pages::Pages,
    table::{Descriptor, Table},
};
use crate::{
    backend::Limits,
    mips,
    plan::{self, Format, ImageDescription, ImageRegion, ImageShape, ImageUse, TableArray},
    renderer::{RenderError, Tier},
    scene::{Encoding, Image, ImageId, Material, Scene, Stacking, Texture},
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

/// An image, as some material reads it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reading {
    pub stacking: Stacking,
    pub image: ImageId,
    pub encoding: Encoding,
}

impl Reading {
    /// A material's own five maps, where it has them.
    pub fn of_maps(material: &Material) -> [Option<(&Texture, Self)>; 5] {
        material.maps().map(|(texture, encoding)| {
            texture.map(|it| (it, Self { stacking: Stacking::Flat, image: it.image, encoding }))
        })
    }

    pub fn of_graph(material: &Material) -> impl Iterator<Item = (&Texture, Self)> {
        material.graph_maps().map(|(it, read)| {
            (it, Self { stacking: read.stacking, image: it.image, encoding: read.encoding })
        })
    }

    /// The size of its first level or slice, and how many it has.
    pub fn pieces(self, scene: &Scene) -> (UVec2, u32) {
        let size = scene.images[self.image.index()].size();
        match self.stacking {
            Stacking::Flat => (size, mips::level_count(size)),
            _ => (UVec2::splat(size.x), size.y / size.x),
        }
    }

    /// Where each of those lies in an image of its own.
    fn regions(self, scene: &Scene) -> impl Iterator<Item = ImageRegion> + use<> {
        let (size, count) = self.pieces(scene);
        (0..count).map(move |index| {
            let (level, layer) =
                if self.stacking == Stacking::Flat { (index, 0) } else { (0, index) };
            ImageRegion { level, layer, origin: UVec2::ZERO, size: (size >> level).max(UVec2::ONE) }
        })
    }
}

/// The images that materials read, in each way that they read them.
pub(super) struct Textures {
    /// What a [`Map`](crate::layout::Map) calls each.
    handles: BTreeMap<Reading, u32>,
    /// On the compat tier, for each encoding. Its keys are a handle and a level or slice.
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
        let read = |it| Reading::of_maps(it).into_iter().flatten().chain(Reading::of_graph(it));
        let mut handles: BTreeMap<_, _> =
            scene.materials.iter().flat_map(read).map(|(_, reading)| (reading, 0)).collect();
        if tier == Tier::Bindless {
            let words = room.reserve_words::<u32>(handles.len())..;
            handles.values_mut().zip(words).for_each(|(handle, word)| *handle = word);
            return Ok(Self { handles, pages: None, color_format });
        }
        for (reading, handle) in &mut handles {
            *handle = room.reserve_words::<[u32; 2]>(reading.pieces(scene).1 as usize);
        }
        let pack = |encoding| {
            let own = handles.iter().filter(|(reading, _)| reading.encoding == encoding);
            let pieces = own.flat_map(|(reading, &handle)| {
                reading.regions(scene).zip(0..).map(move |(it, index)| ([handle, index], it.size))
            });
            Pages::pack(pieces, limits)
        };
        Ok(Self {
            pages: Some([pack(Encoding::Linear)?, pack(Encoding::Srgb)?]),
            handles,
            color_format,
        })
    }

    pub fn handle(&self, reading: Reading) -> u32 {
        self.handles[&reading]
    }

    /// What the table calls it, on the bindless tier.
    pub fn descriptor(&self, reading: Reading) -> Descriptor {
        let array = match reading.stacking {
            Stacking::Flat => TableArray::Flat,
            Stacking::Volume => TableArray::Volume,
            Stacking::Cube => TableArray::Cube,
        };
        Descriptor { array, word: self.handle(reading), source: reading.image.0 }
    }

    pub fn write(
        &self,
        scene: &Scene,
        table: &mut Table,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let mut arrays = Vec::new();
        let names = [("linear_pages", Encoding::Linear), ("srgb_pages", Encoding::Srgb)];
        for (pages, (name, encoding)) in self.pages.iter().flatten().zip(names) {
            let array = out.loader.frame.image(ImageDescription {
                name,
                format: self.format(encoding),
                size: UVec2::splat(pages.side),
                levels: 1,
                shape: ImageShape::Array(pages.count),
                usage: ImageUse::Texture,
            })?;
            arrays.push((pages, array));
        }
        let mut plain = Vec::new();
        for &reading in self.handles.keys() {
            let Some(blocks) = self.blocks(scene, reading, &out.loader.frame.limits) else {
                plain.push(reading);
                continue;
            };
            let (frame, descriptor) = (&mut *out.loader.frame, self.descriptor(reading));
            blocks.write(table.add_image(frame, descriptor, blocks.description)?, out.loader)?;
        }
        Self::for_each_image(scene, &plain, |reading, pieces| {
            let (target, regions): (_, Vec<_>) = match arrays.get(reading.encoding as usize) {
                Some(&(pages, array)) => {
                    let handle = self.handle(reading);
                    let regions: Vec<_> = (0..pieces.len() as u32)
                        .map(|index| pages.region([handle, index]))
                        .collect();
                    let places =
                        regions.iter().map(|it| [it.origin.x | it.origin.y << 16, it.layer]);
                    out.words(handle, &places.collect::<Vec<_>>())?;
                    (array, regions)
                }
                None => {
                    let frame = &mut *out.loader.frame;
                    let description = self.described(scene, reading, &frame.limits)?;
                    let image = table.add_image(frame, self.descriptor(reading), description)?;
                    (image, reading.regions(scene).collect())
                }
            };
            let format = self.format(reading.encoding);
            let mut placed = regions.into_iter().zip(pieces);
            placed.try_for_each(|(region, texels)| write_piece(out, target, format, region, texels))
        })
    }

    fn blocks<'a>(
        &self,
        scene: &'a Scene,
        reading: Reading,
        limits: &Limits,
    ) -> Option<Blocks<'a>> {
        let image = &scene.images[reading.image.index()];
        Blocks::of(image, self.format(reading.encoding), limits)
            .filter(|_| self.pages.is_none() && reading.stacking == Stacking::Flat)
    }

    fn format(&self, encoding: Encoding) -> Format {
        if encoding == Encoding::Srgb { self.color_format } else { Format::Rgba8Unorm }
    }

    fn described(
        &self,
        scene: &Scene,
        reading: Reading,
        limits: &Limits,
    ) -> Result<ImageDescription, RenderError> {
        let (size, count) = reading.pieces(scene);
        let (levels, shape) = match reading.stacking {
            Stacking::Flat => (count, ImageShape::Flat),
            Stacking::Cube => (1, ImageShape::Cube),
            Stacking::Volume => {
                let (side, limit) = (size.x.max(count).into(), limits.image_layers.into());
                RenderError::check_limit("a 3D texture", "texels a side", side, limit)?;
                (1, ImageShape::Volume(count))
            }
        };
        let (format, usage) = (self.format(reading.encoding), ImageUse::Texture);
        Ok(ImageDescription { name: "a texture", format, size, levels, shape, usage })
    }

    /// Calls `take` with the texels of each image's slices, or of its mip levels, largest first.
    fn for_each_image(
        scene: &Scene,
        readings: &[Reading],
        mut take: impl FnMut(Reading, &[&[[u8; 4]]]) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        let mut texels = 0;
        let with_batch = |&reading: &Reading| {
            let image = &*scene.images[reading.image.index()];
            texels += u64::from(image.size().element_product());
            // A batch of large images still has one for each core.
            let batch_texels = BATCH_TEXELS.max(
                u64::from(image.size().element_product()) * rayon::current_num_threads() as u64,
            );
            (texels / batch_texels, reading, image)
        };
        let images: Vec<_> = readings.iter().map(with_batch).collect();
        for batch in images.chunk_by(|a, b| a.0 == b.0) {
            let smaller = |&(_, reading, image): &(_, Reading, _)| match reading.stacking {
                Stacking::Flat => mips::smaller_levels(image, reading.encoding),
                _ => Vec::new(),
            };
            let smaller: Vec<_> = batch.par_iter().map(smaller).collect();
            for (&(_, reading, image), smaller) in batch.iter().zip(&smaller) {
                let slices =
                    image.pixels().chunks(reading.pieces(scene).0.element_product() as usize);
                take(
                    reading,
                    &slices.chain(smaller.iter().map(Image::pixels)).collect::<Vec<_>>(),
                )?;
            }
        }
        Ok(())
    }
}

fn write_piece(
    out: &mut Writer,
    target: plan::ImageId,
    format: Format,
    region: ImageRegion,
    texels: &[[u8; 4]],
) -> Result<(), RenderError> {
    if format != Format::Rgba16Float {
        return out.loader.write_image(target, region, texels);
    }
    let decoded = |&texel| Encoding::Srgb.decode(texel).to_array().map(f16::from_f32);
    out.loader.write_image(target, region, &texels.iter().map(decoded).collect::<Vec<_>>())
}
