//! Images on the device: in the table on the bindless tier, and in pages on the compat tier.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Weak},
};

use claykiln_plan::{
    self, Format, ImageDescription, ImageRegion, ImageShape, ImageUse, TableArray, TableEntry,
    backend::Limits,
};
use claykiln_scene::{
    scene::{Encoding, Image, ImageId, Material, Scene, Texture},
    texture::{
        Stacking,
        mips::{self, Alpha},
    },
};
use glam::UVec2;
use half::f16;
use rayon::prelude::*;

use super::{
    Allocators,
    allocator::Allocated,
    blocks::Blocks,
    buffers::Writer,
    pages::TextureAtlas,
    table::{Descriptor, Table},
};
use crate::{
    choices::{Texturing, Tier},
    error::RenderError,
    frame_graph::Persistent,
};

/// Mip levels are made on every core, for images of about this many texels at a time.
const BATCH_TEXELS: u64 = 1 << 22;

/// An image, as some material reads it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Reading {
    pub stacking: Stacking,
    pub image: ImageId,
    pub encoding: Encoding,
    pub alpha: Alpha,
}

impl Reading {
    /// A material's own five maps, where it has them.
    pub fn of_maps(material: &Material) -> [Option<(&Texture, Self)>; 5] {
        let mut maps = material.maps().map(Self::flat);
        maps[0].iter_mut().for_each(|(_, base_color)| base_color.alpha = material.base_alpha());
        maps
    }

    /// Its layers' maps, if the layers have any effect.
    pub fn of_layers(material: &Material) -> Option<[Option<(&Texture, Self)>; 12]> {
        material.has_layers().then(|| material.layer_maps().map(Self::flat))
    }

    fn flat((texture, encoding): (Option<&Texture>, Encoding)) -> Option<(&Texture, Self)> {
        texture.map(|it| {
            (
                it,
                Self {
                    stacking: Stacking::Flat,
                    image: it.image,
                    encoding,
                    alpha: Alpha::Unrelated,
                },
            )
        })
    }

    pub fn of_graph(material: &Material) -> impl Iterator<Item = (&Texture, Self)> {
        material.graph_maps().map(|(it, read)| {
            (
                it,
                Self {
                    stacking: read.stacking,
                    image: it.image,
                    encoding: read.encoding,
                    alpha: Alpha::Unrelated,
                },
            )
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

    fn array(self) -> TableArray {
        match self.stacking {
            Stacking::Flat => TableArray::Flat,
            Stacking::Volume => TableArray::Volume,
            Stacking::Cube => TableArray::Cube,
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

/// A reading that is on the device.
struct Placed {
    /// What a [`Map`](crate::layout::Map) calls it.
    handle: Allocated<u32>,
    /// On the bindless tier.
    descriptor: Option<Descriptor>,
    /// The pixels that were sent, and in how many levels or slices.
    source: Weak<Image>,
    pieces: u32,
}

/// The images that materials read, in each way that they read them.
pub(super) struct Textures {
    texturing: Texturing,
    readers: HashMap<Reading, u32>,
    placed: BTreeMap<Reading, Placed>,
    /// Those whose readers have changed, and once they are placed, those to write.
    touched: BTreeSet<Reading>,
    /// On the compat tier, for each encoding. Its keys are a handle and a level or slice.
    pages: [Option<TextureAtlas>; 2],
    pub page_arrays: [Option<claykiln_plan::ImageId>; 2],
}

impl Textures {
    pub fn new(texturing: Texturing) -> Self {
        let (readers, placed, touched, pages) = Default::default();
        Self { texturing, readers, placed, touched, pages, page_arrays: [None; 2] }
    }

    pub fn tier(&self) -> Tier {
        self.texturing.tier
    }

    pub fn handle(&self, reading: Reading) -> u32 {
        *self.placed[&reading].handle
    }

    /// What the table calls it, on the bindless tier.
    pub fn descriptor(&self, reading: Reading) -> Option<Descriptor> {
        self.placed[&reading].descriptor
    }

    pub fn gain_reader(&mut self, reading: Reading) {
        *self.readers.entry(reading).or_default() += 1;
        self.touched.insert(reading);
    }

    pub fn lose_reader(&mut self, reading: Reading) {
        self.readers.entry(reading).and_modify(|count| *count -= 1);
        self.touched.insert(reading);
    }

    /// Drops what nothing reads, and finds room for what is new or has new pixels.
    pub fn place(&mut self, scene: &Scene, allocators: &mut Allocators) -> Result<(), RenderError> {
        for reading in std::mem::take(&mut self.touched) {
            let image = (self.readers[&reading] > 0).then(|| &scene.images[reading.image.index()]);
            let held = self.placed.get(&reading).map(|it| it.source.as_ptr());
            if held != image.map(Arc::as_ptr) {
                self.evict(reading, allocators);
                self.touched.extend(image.and(Some(reading)));
            }
            if image.is_none() {
                self.readers.remove(&reading);
            }
        }
        for &reading in &self.touched {
            let (pieces, is_paged) = (reading.pieces(scene).1, self.tier() == Tier::Compat);
            let words = if is_paged { 2 * pieces as usize } else { 1 };
            let handle =
                allocators.allocator.allocate(|allocator| allocator.reserve_words::<u32>(words));
            let descriptor = (!is_paged)
                .then(|| allocators.table.add(reading.array(), *handle, reading.image.0));
            let source = Arc::downgrade(&scene.images[reading.image.index()]);
            self.placed.insert(reading, Placed { handle, descriptor, source, pieces });
        }
        if self.tier() == Tier::Compat {
            self.page(scene, Encoding::Linear, &allocators.frame.limits)?;
            self.page(scene, Encoding::Srgb, &allocators.frame.limits)?;
        }
        Ok(())
    }

    /// About how much there is to write.
    pub fn unwritten_bytes(&self, scene: &Scene) -> u64 {
        let texels = |it: &Reading| scene.images[it.image.index()].size().element_product();
        self.touched.iter().map(|reading| u64::from(texels(reading)) * 16 / 3).sum()
    }

    fn evict(&mut self, reading: Reading, allocators: &mut Allocators) {
        let Some(Placed { handle, descriptor, pieces, .. }) = self.placed.remove(&reading) else {
            return;
        };
        descriptor.into_iter().for_each(|it| allocators.table.remove(allocators.frame, it));
        if let Some(pages) = &mut self.pages[reading.encoding as usize] {
            (0..pieces).for_each(|index| pages.remove([*handle, index]));
        }
        allocators.allocator.release([handle]);
    }

    /// An array cannot grow. So if the new pieces do not fit, all are packed and written again, with
    /// half as many pages to spare.
    fn page(
        &mut self,
        scene: &Scene,
        encoding: Encoding,
        limits: &Limits,
    ) -> Result<(), RenderError> {
        let is_own = |reading: &&Reading| reading.encoding == encoding;
        let pieces = |&reading: &Reading| {
            let handle = *self.placed[&reading].handle;
            reading.regions(scene).zip(0..).map(move |(it, index)| ([handle, index], it.size))
        };
        let mut new = self.touched.iter().filter(is_own).flat_map(pieces);
        let held = &mut self.pages[encoding as usize];
        if held.as_mut().is_some_and(|pages| new.all(|(key, size)| pages.add(key, size))) {
            return Ok(());
        }
        let mut pages =
            TextureAtlas::pack(self.placed.keys().filter(is_own).flat_map(pieces), limits)?;
        if held.is_some() {
            pages.extend_to((pages.count() * 3).div_ceil(2).min(limits.image_layers));
        }
        *held = Some(pages);
        self.touched.extend(self.placed.keys().filter(is_own));
        Ok(())
    }

    pub fn write(
        &mut self,
        scene: &Scene,
        table: &mut Table,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let mut arrays = Vec::new();
        static KEYS: [Persistent; 2] =
            [Persistent::named("linear_pages"), Persistent::named("srgb_pages")];
        for (pages, encoding) in self.pages.iter().flatten().zip([Encoding::Linear, Encoding::Srgb])
        {
            let key = &KEYS[encoding as usize];
            let array = out.loader.frame.persistent_image(
                key,
                ImageDescription {
                    name: key.name,
                    format: self.format(encoding),
                    size: UVec2::splat(pages.side),
                    levels: 1,
                    shape: ImageShape::Array(pages.count()),
                    usage: ImageUse::Texture,
                },
            )?;
            self.page_arrays[encoding as usize] = Some(array);
            arrays.push((pages, array));
        }
        let mut plain = Vec::new();
        for &reading in &self.touched {
            let Some((blocks, descriptor)) = self.blocks(scene, reading, &out.loader.frame.limits)
            else {
                plain.push(reading);
                continue;
            };
            let image = out.loader.frame.owned_image(blocks.description)?;
            table.fill(descriptor, TableEntry::Image(image));
            blocks.write(image, out.loader)?;
        }
        Self::for_each_image(scene, &plain, |reading, pieces| {
            let (target, regions): (_, Vec<_>) = match self.descriptor(reading) {
                None => {
                    let (handle, (pages, array)) =
                        (self.handle(reading), arrays[reading.encoding as usize]);
                    let regions: Vec<_> = (0..pieces.len() as u32)
                        .map(|index| pages.region([handle, index]))
                        .collect();
                    let places =
                        regions.iter().map(|it| [it.origin.x | it.origin.y << 16, it.layer]);
                    out.words(handle, &places.collect::<Vec<_>>())?;
                    (array, regions)
                }
                Some(descriptor) => {
                    let frame = &mut *out.loader.frame;
                    let image =
                        frame.owned_image(self.described(scene, reading, &frame.limits)?)?;
                    table.fill(descriptor, TableEntry::Image(image));
                    (image, reading.regions(scene).collect())
                }
            };
            let format = self.format(reading.encoding);
            let mut placed = regions.into_iter().zip(pieces);
            placed.try_for_each(|(region, texels)| write_piece(out, target, format, region, texels))
        })?;
        self.touched.clear();
        Ok(())
    }

    fn blocks<'a>(
        &self,
        scene: &'a Scene,
        reading: Reading,
        limits: &Limits,
    ) -> Option<(Blocks<'a>, Descriptor)> {
        let descriptor = self.descriptor(reading).filter(|_| reading.stacking == Stacking::Flat)?;
        let image = &scene.images[reading.image.index()];
        Some((Blocks::of(image, self.format(reading.encoding), limits)?, descriptor))
    }

    fn format(&self, encoding: Encoding) -> Format {
        if encoding == Encoding::Srgb { self.texturing.color_format } else { Format::Rgba8Unorm }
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
            let levels = batch.par_iter().map(|&(_, reading, image)| match reading.stacking {
                Stacking::Flat => mips::levels(image, reading.encoding, reading.alpha),
                _ => vec![Cow::Borrowed(image)],
            });
            for (&(_, reading, _), levels) in batch.iter().zip(levels.collect::<Vec<_>>()) {
                let piece_texels = reading.pieces(scene).0.element_product() as usize;
                let pieces = levels.iter().flat_map(|level| level.pixels().chunks(piece_texels));
                take(reading, &pieces.collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

fn write_piece(
    out: &mut Writer,
    target: claykiln_plan::ImageId,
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
