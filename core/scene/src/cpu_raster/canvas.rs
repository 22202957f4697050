//! A picture in square tiles, which are the unit of parallel work and may be left out.

use glam::UVec2;
use rayon::prelude::*;

/// The side of a tile, in pixels.
pub const TILE: u32 = 32;

pub struct Canvas<T> {
    pub size: UVec2,
    /// Row by row, as are the pixels of each. A tile is whole even at the edge, or else empty.
    pub tiles: Vec<Vec<T>>,
}

impl<T: Copy + Send + Sync> Canvas<T> {
    pub fn filled(size: UVec2, value: T) -> Self {
        Self::sparse(size, value, |_| true)
    }

    /// A canvas with only those tiles whose index is `wanted`.
    pub fn sparse(size: UVec2, value: T, wanted: impl Fn(usize) -> bool) -> Self {
        let count = size.map(|side| side.div_ceil(TILE)).element_product() as usize;
        let tile = |index| vec![value; if wanted(index) { (TILE * TILE) as usize } else { 0 }];
        Self { size, tiles: (0..count).map(tile).collect() }
    }

    pub fn tiles_across(&self) -> usize {
        self.size.x.div_ceil(TILE) as usize
    }

    /// The index of the tile that holds `pixel`.
    pub fn tile_of(&self, pixel: UVec2) -> usize {
        (pixel.y / TILE) as usize * self.tiles_across() + (pixel.x / TILE) as usize
    }

    /// The value of a pixel whose tile is there.
    pub fn get(&self, pixel: UVec2) -> T {
        self.tiles[self.tile_of(pixel)][place_in_tile(pixel)]
    }

    /// The pixels of a tile that are within the picture, with their values.
    pub fn pixels_of(&self, tile: usize) -> impl Iterator<Item = (UVec2, T)> {
        let across = self.tiles_across();
        let corner = UVec2::new((tile % across) as u32, (tile / across) as u32) * TILE;
        let pixels = (0..).map(move |place| corner + UVec2::new(place % TILE, place / TILE));
        pixels
            .zip(self.tiles[tile].iter().copied())
            .filter(|(pixel, _)| pixel.cmplt(self.size).all())
    }

    /// What `convert` makes of each pixel, row by row.
    pub fn to_rows<U: Send>(&self, convert: impl Fn(UVec2, T) -> U + Sync) -> Vec<U> {
        let value = |at| {
            let pixel = UVec2::new(at % self.size.x, at / self.size.x);
            convert(pixel, self.get(pixel))
        };
        (0..self.size.element_product()).into_par_iter().map(value).collect()
    }
}

pub fn place_in_tile(pixel: UVec2) -> usize {
    (pixel.y % TILE * TILE + pixel.x % TILE) as usize
}
