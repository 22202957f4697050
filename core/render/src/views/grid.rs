//! Where a frame's samples lie among the picture's pixels.

use claykiln_scene::view::View;
use glam::{UVec2, Vec2};

/// The pixels that the camera draws, and the picture's. The two have the same middle and height.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub size: UVec2,
    pub drawn_size: UVec2,
    /// Counts through the offsets, for passes whose noise has to change with them.
    pub phase: u32,
    /// Of each sample from the centre of its drawn pixel.
    pub offset: Vec2,
}

/// Which of a picture's samples a frame draws.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub grid: Grid,
    pub index: u32,
    pub count: u32,
    /// Whether it is of a finished picture, which can spend more.
    pub is_still: bool,
}

impl Grid {
    pub fn new(size: UVec2, scale: f32, phase: u32) -> Self {
        let height = ((size.y as f32 * scale).round() as u32).max(1);
        // The width follows from the height, as a camera's does, and covers the picture's.
        let drawn_size = UVec2::new((size.x * height).div_ceil(size.y), height);
        Self { size, drawn_size, phase, offset: View::jitter(phase) }
    }

    /// For one sample of a finished picture.
    pub fn of_sample(size: UVec2, index: u32, samples: u32) -> Self {
        Self { size, drawn_size: size, phase: index, offset: View::sample_offset(index, samples) }
    }

    pub fn is_scaled(self) -> bool {
        self.drawn_size != self.size
    }

    /// The drawn pixels along one of the picture's.
    pub fn ratio(self) -> f32 {
        self.drawn_size.y as f32 / self.size.y as f32
    }

    /// Where the picture's corner is drawn.
    pub fn shift(self) -> Vec2 {
        (self.drawn_size.as_vec2() - self.size.as_vec2() * self.ratio()) / 2.0 - self.offset
    }

    /// The drawn pixel whose sample is nearest to one of the picture's. What is outside stays so.
    pub fn drawn_pixel(self, pixel: UVec2) -> UVec2 {
        if pixel.cmpge(self.size).any() {
            return pixel;
        }
        ((pixel.as_vec2() + 0.5) * self.ratio() + self.shift()).as_uvec2().min(self.drawn_size - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_full_size_each_pixel_has_its_own_sample() {
        for phase in 0..300 {
            let grid = Grid::new([1920, 1080].into(), 1.0, phase);
            for pixel in [[0, 0], [1919, 1079], [700, 3], [1920, 0]].map(UVec2::from) {
                assert_eq!(grid.drawn_pixel(pixel), pixel, "phase {phase}");
            }
        }
    }

    #[test]
    fn what_is_drawn_covers_the_picture_with_less_than_a_pixel_to_spare() {
        for size in [[1920, 1080], [151, 93], [1, 8192], [8192, 1], [1, 1]].map(UVec2::from) {
            for scale in [0.25, 0.67, 0.999] {
                let grid = Grid::new(size, scale, 0);
                let spare = grid.shift();
                assert!(spare.min_element() > -1e-3 && spare.max_element() < 0.5, "{size} {scale}");
                assert!(grid.drawn_size.cmple(size).all() && grid.drawn_size.min_element() > 0);
            }
        }
    }
}
