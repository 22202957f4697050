//! How far apart two pictures are, in a plain measure: FLIP, which the tests use, is C++.

use claykiln_scene::picture::Picture;

/// A pixel that differs by more levels than this is counted. Rounding alone gives one or two.
pub const NOTICEABLE_LEVELS: u8 = 8;
/// The map is white from this many levels.
pub const WHITE_LEVELS: u8 = 64;

/// Each pixel's difference is that of its worst channel, in 8-bit sRGB levels.
pub struct Difference {
    pub mean_levels: f64,
    pub worst_levels: u8,
    pub noticeable_share: f64,
    /// The share of pixels that show the same node, if both pictures say.
    pub equal_ids_share: Option<f64>,
    pub map: Vec<[u8; 4]>,
}

impl Difference {
    /// The pictures have the same size.
    pub fn between(one: &Picture, other: &Picture) -> Self {
        let worst_channel = |(a, b): (&[u8; 4], &[u8; 4])| {
            a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max)
        };
        let levels: Vec<u8> = one.color.iter().zip(&other.color).map(worst_channel).collect();
        let share = |pixels: usize| pixels as f64 / levels.len().max(1) as f64;
        let equal_ids = one.ids.iter().zip(&other.ids).filter(|(a, b)| a == b).count();
        Self {
            mean_levels: levels.iter().map(|&level| f64::from(level)).sum::<f64>() * share(1),
            worst_levels: levels.iter().copied().fold(0, u8::max),
            noticeable_share: share(levels.iter().filter(|&&it| it > NOTICEABLE_LEVELS).count()),
            equal_ids_share: (!one.ids.is_empty() && !other.ids.is_empty())
                .then(|| share(equal_ids)),
            map: levels.iter().copied().map(heat).collect(),
        }
    }
}

/// Black, through red and yellow, to white.
fn heat(levels: u8) -> [u8; 4] {
    let thirds = 3.0 * f32::from(levels) / f32::from(WHITE_LEVELS);
    let channel = |start: f32| ((thirds - start).clamp(0.0, 1.0) * 255.0) as u8;
    [channel(0.0), channel(1.0), channel(2.0), u8::MAX]
}
