//! Where samples lie within a pixel, in pixels from its centre, x right and y down.

use glam::Vec2;

use super::View;

impl View {
    /// Point `index` of Roberts's R2 sequence ("The Unreasonable Effectiveness of Quasirandom
    /// Sequences", 2018), which starts at the centre and covers the pixel evenly however far it goes.
    #[doc(hidden)]
    pub fn jitter(index: u32) -> Vec2 {
        const STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
        (0.5 + STEP * index as f32).fract() - 0.5
    }

    /// Sample `index` of a finished picture. Their mean is the centre, so that colour lines up with the
    /// labels. The first is the centre itself, and serves for those, unless there are just two.
    #[doc(hidden)]
    pub fn sample_offset(index: u32, samples: u32) -> Vec2 {
        match (index, samples) {
            (_, 2) => Vec2::splat(index as f32 / 2.0 - 0.25),
            (0, _) => Vec2::ZERO,
            _ => {
                Self::jitter(index)
                    - (1..samples).map(Self::jitter).sum::<Vec2>() / (samples - 1) as f32
            }
        }
    }

    /// The share of a pixel's width over which each of this many samples filters a texture. Together
    /// they filter the rest, and along the right axes. Below a quarter, only their cost would rise.
    #[doc(hidden)]
    pub fn sample_width(samples: u32) -> f32 {
        (samples as f32).sqrt().recip().max(0.25)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_samples_spread_round_the_centre_and_have_it_as_their_mean() {
        for samples in (1..=64).chain([View::MAX_SAMPLES]) {
            let offsets =
                Vec::from_iter((0..samples).map(|index| View::sample_offset(index, samples)));
            let mean = offsets.iter().sum::<Vec2>() / samples as f32;
            let reach = offsets.iter().map(|it| it.abs().max_element()).fold(0.0, f32::max);
            assert!(
                mean.length() < 1e-5 && reach < 0.6 && (reach > 0.1) == (samples > 1),
                "{samples}"
            );
        }
    }
}
