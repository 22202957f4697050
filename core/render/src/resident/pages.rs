//! Packs every mip level or slice of many images into the layers of one array.

use std::collections::HashMap;

use claykiln_plan::{ImageRegion, backend::Limits};
use etagere::{AllocId, Allocation, BucketedAtlasAllocator, size2};
use glam::UVec2;

use crate::error::RenderError;

/// Pages are sized so that there are about this many: the last, part empty, then wastes little.
const USUAL_PAGES: u64 = 32;
/// The packer rounds heights up, and needs a page that holds a row.
const MIN_SIDE: u32 = 64;

/// An image, and one of its levels or slices.
type Key = [u32; 2];

pub(super) struct TextureAtlas {
    pub side: u32,
    layers: Vec<BucketedAtlasAllocator>,
    regions: HashMap<Key, (ImageRegion, AllocId)>,
}

impl TextureAtlas {
    /// Just as many pages as `pieces` need.
    pub fn pack(
        pieces: impl Iterator<Item = (Key, UVec2)>,
        limits: &Limits,
    ) -> Result<Self, RenderError> {
        let mut levels: Vec<_> = pieces.collect();
        levels.sort_by_key(|&(_, size)| std::cmp::Reverse((size.y, size.x)));
        let longest = levels.iter().map(|(_, size)| size.max_element()).max().unwrap_or(0);
        RenderError::check_limit(
            "a texture",
            "texels a side",
            longest.into(),
            limits.image_side.into(),
        )?;
        let texels: u64 = levels.iter().map(|(_, size)| u64::from(size.element_product())).sum();
        let usual = (texels / USUAL_PAGES).isqrt() as u32;
        let side = longest.max(usual).max(MIN_SIDE).next_power_of_two().min(limits.image_side);

        let regions = HashMap::with_capacity(levels.len());
        let mut pages = Self { side, layers: Vec::new(), regions };
        pages.extend_to(1);
        for (key, size) in levels {
            // An empty page holds any level.
            while !pages.put(pages.count() - 1, key, size) {
                pages.extend_to(pages.count() + 1);
            }
        }
        let (count, limit) = (pages.count().into(), limits.image_layers.into());
        RenderError::check_limit("the textures", "pages", count, limit)?;
        Ok(pages)
    }

    pub fn count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// Adds empty pages.
    pub fn extend_to(&mut self, count: u32) {
        let size = size2(self.side as i32, self.side as i32);
        self.layers.resize_with(count as usize, || BucketedAtlasAllocator::new(size));
    }

    /// Says whether any page has room for a piece.
    pub fn add(&mut self, key: Key, size: UVec2) -> bool {
        (0..self.count()).any(|layer| self.put(layer, key, size))
    }

    pub fn remove(&mut self, key: Key) {
        if let Some((region, id)) = self.regions.remove(&key) {
            self.layers[region.layer as usize].deallocate(id);
        }
    }

    pub fn region(&self, key: Key) -> ImageRegion {
        self.regions[&key].0
    }

    fn put(&mut self, layer: u32, key: Key, size: UVec2) -> bool {
        let found = self.layers[layer as usize].allocate(size2(size.x as i32, size.y as i32));
        self.regions.extend(found.map(|Allocation { id, rectangle }| {
            let origin = UVec2::new(rectangle.min.x as u32, rectangle.min.y as u32);
            (key, (ImageRegion { level: 0, layer, origin, size }, id))
        }));
        found.is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn pack(sizes: &[UVec2]) -> TextureAtlas {
        let levels = |(image, &size): (u32, &UVec2)| {
            let level = move |level: u32| ([image, level], (size >> level).max(UVec2::ONE));
            (0..claykiln_scene::texture::mips::level_count(size)).map(level)
        };
        TextureAtlas::pack((0..).zip(sizes).flat_map(levels), &Limits::WEBGPU).unwrap()
    }

    #[test]
    fn thousands_of_textures_fit_the_layers_of_webgpu() {
        assert!(pack(&[UVec2::splat(128); 4096]).count() <= 256);
    }

    #[test]
    fn a_texture_may_be_as_large_as_the_device_allows() {
        let pages = pack(&[UVec2::splat(8192), UVec2::new(8191, 8190), UVec2::new(1, 8192)]);
        assert_eq!(pages.side, 8192);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn levels_stay_within_their_page_and_apart(sizes in prop::collection::vec((1..260_u32, 1..260_u32), 1..12)) {
            let pages = pack(&sizes.into_iter().map(UVec2::from).collect::<Vec<_>>());
            let regions: Vec<_> = pages.regions.values().map(|it| it.0).collect();
            for (index, a) in regions.iter().enumerate() {
                prop_assert!((a.origin + a.size).max_element() <= pages.side && a.layer < pages.count());
                for b in regions[..index].iter().filter(|b| b.layer == a.layer) {
                    prop_assert!(a.origin.cmpge(b.origin + b.size).any() || b.origin.cmpge(a.origin + a.size).any());
                }
            }
        }
    }
}
