//! Packs every mip level or slice of many images into the layers of one array.

use std::collections::HashMap;

use etagere::{BucketedAtlasAllocator, size2};
use glam::UVec2;

use crate::{backend::Limits, plan::ImageRegion, renderer::RenderError};

/// Pages are sized so that there are about this many: the last, part empty, then wastes little.
const USUAL_PAGES: u64 = 32;
/// The packer rounds heights up, and needs a page that holds a row.
const LEAST_SIDE: u32 = 64;

/// An image, and one of its levels or slices.
type Key = [u32; 2];

pub(super) struct Pages {
    pub side: u32,
    pub count: u32,
    regions: HashMap<Key, ImageRegion>,
}

impl Pages {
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
        let side = longest.max(usual).max(LEAST_SIDE).next_power_of_two().min(limits.image_side);

        let mut pages = Self { side, count: 1, regions: HashMap::with_capacity(levels.len()) };
        let empty_page = || BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        let mut page = empty_page();
        for (key, size) in levels {
            let wanted = size2(size.x as i32, size.y as i32);
            let allocation = page.allocate(wanted).or_else(|| {
                (page, pages.count) = (empty_page(), pages.count + 1);
                page.allocate(wanted)
            });
            let corner = allocation.expect("an empty page holds any level").rectangle.min;
            let origin = UVec2::new(corner.x as u32, corner.y as u32);
            pages
                .regions
                .insert(key, ImageRegion { level: 0, layer: pages.count - 1, origin, size });
        }
        RenderError::check_limit(
            "the textures",
            "pages",
            pages.count.into(),
            limits.image_layers.into(),
        )?;
        Ok(pages)
    }

    pub fn region(&self, key: Key) -> ImageRegion {
        self.regions[&key]
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn pack(sizes: &[UVec2]) -> Pages {
        let levels = |(image, &size): (u32, &UVec2)| {
            let level = move |level: u32| ([image, level], (size >> level).max(UVec2::ONE));
            (0..crate::mips::level_count(size)).map(level)
        };
        Pages::pack((0..).zip(sizes).flat_map(levels), &Limits::WEBGPU).unwrap()
    }

    #[test]
    fn thousands_of_textures_fit_the_layers_of_webgpu() {
        assert!(pack(&[UVec2::splat(128); 4096]).count <= 256);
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
            let regions: Vec<_> = pages.regions.values().collect();
            for (index, a) in regions.iter().enumerate() {
                prop_assert!((a.origin + a.size).max_element() <= pages.side && a.layer < pages.count);
                for b in regions[..index].iter().filter(|b| b.layer == a.layer) {
                    prop_assert!(a.origin.cmpge(b.origin + b.size).any() || b.origin.cmpge(a.origin + a.size).any());
                }
            }
        }
    }
}
