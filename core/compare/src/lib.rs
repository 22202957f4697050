//! How far one picture is from another.
//!
//! Colour is measured by FLIP (Andersson et al., 2020), from 0 for equal to 1. Its mean catches a
//! faint error that is everywhere, and its worst small window catches a strong one in one place.
//!
//! **This crate is internal**, and changes with any release. It builds C++, so only the program and the tests use it.

use claykiln_scene::{glam::UVec2, picture::Picture};
use image::{RgbImage, RgbaImage};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageFloat, FlipImageRgb8};

/// Wide enough to thin out one stray pixel on an edge, and no wider than a small object.
const WINDOW_SIDE: u32 = 5;

/// The share of pixels that a label's error must hold for. The rest may lie where an object covers
/// itself, so that the same id stands for two surfaces.
const LABEL_QUANTILE: f32 = 0.99;

/// Why two pictures cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// They differ in size, or have no pixels.
    #[error("pictures of {}x{} and {}x{} cannot be compared", .0.x, .0.y, .1.x, .1.y)]
    Size(UVec2, UVec2),
    /// Something that the expected picture has is absent or cut short.
    #[error("a picture lacks its {0}")]
    Missing(&'static str),
}

/// The distances between two pictures. A label's is `None` if the expected picture lacks it.
///
/// Depth, normals and motion are the 99th percentile over surfaces whose ids agree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distances {
    /// FLIP over the whole picture.
    pub mean_flip: f32,
    /// Mean FLIP over the worst window of 5×5 pixels.
    pub window_flip: f32,
    /// The share of pixels with the same id.
    pub equal_ids: Option<f32>,
    /// The difference in depth, as a share of the depth.
    pub depth_error: Option<f32>,
    /// The angle between the normals.
    pub normal_error_deg: Option<f32>,
    /// The distance between the motion vectors.
    pub motion_error_px: Option<f32>,
}

/// The worst [`Distances`] that pass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each field limits the distance of the same name")]
pub struct Tolerance {
    pub mean_flip: f32,
    pub window_flip: f32,
    pub equal_ids: f32,
    pub depth_error: f32,
    pub normal_error_deg: f32,
    pub motion_error_px: f32,
}

impl Tolerance {
    /// What two renderers that follow the same rules stay within.
    pub const SAME_PICTURE: Self = Self {
        mean_flip: 0.01,
        window_flip: 0.2,
        equal_ids: 0.995,
        depth_error: 0.001,
        normal_error_deg: 3.0,
        motion_error_px: 0.1,
    };

    /// A sentence for each distance that is too great. Empty if the pictures agree.
    pub fn excesses(&self, distances: &Distances) -> Vec<String> {
        let unequal_ids = distances.equal_ids.map(|share| 1.0 - share);
        let limits = [
            ("mean FLIP", Some(distances.mean_flip), self.mean_flip),
            ("FLIP in the worst window", Some(distances.window_flip), self.window_flip),
            ("the share of unequal ids", unequal_ids, 1.0 - self.equal_ids),
            ("the relative depth error", distances.depth_error, self.depth_error),
            ("the normals' error in degrees", distances.normal_error_deg, self.normal_error_deg),
            ("the motion's error in pixels", distances.motion_error_px, self.motion_error_px),
        ];
        let excess = |(what, value, limit): (&str, Option<f32>, f32)| {
            let value = value.filter(|&value| value > limit || value.is_nan())?;
            Some(format!("{what} is {value:.4}, above {limit:.4}"))
        };
        limits.into_iter().filter_map(excess).collect()
    }
}

impl Distances {
    /// The titles of the columns that `Display` prints.
    pub const COLUMNS: &str = "mean FLIP    window       ids     depth   normal° motion px";
}

impl std::fmt::Display for Distances {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:9.5} {:9.5}", self.mean_flip, self.window_flip)?;
        [self.equal_ids, self.depth_error, self.normal_error_deg, self.motion_error_px]
            .into_iter()
            .try_for_each(|distance| match distance {
                Some(distance) => write!(formatter, " {distance:9.5}"),
                None => write!(formatter, " {:>9}", "-"),
            })
    }
}

/// The outcome of comparing two pictures.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// How much they differ.
    pub distances: Distances,
    /// Where they differ: FLIP from black through red to white.
    pub difference: RgbImage,
}

/// Compares two sRGB images with straight alpha.
pub fn images(expected: &RgbaImage, actual: &RgbaImage) -> Result<Comparison, Mismatch> {
    let [size, actual_size] = [expected, actual].map(|image| UVec2::from(image.dimensions()));
    if size != actual_size || size.min_element() == 0 {
        return Err(Mismatch::Size(size, actual_size));
    }
    let flip_over = |backdrop| {
        let [expected, actual] = [expected, actual].map(|image| flattened(image, backdrop));
        nv_flip::flip(expected, actual, DEFAULT_PIXELS_PER_DEGREE).to_vec()
    };
    // An error in alpha shows over black or over white, and a colour that is hidden shows on neither.
    let mut errors = flip_over(0);
    if expected.pixels().chain(actual.pixels()).any(|pixel| pixel[3] < u8::MAX) {
        errors.iter_mut().zip(flip_over(u8::MAX)).for_each(|(dark, light)| *dark = dark.max(light));
    }

    let sum: f64 = errors.iter().copied().map(f64::from).sum();
    let distances = Distances {
        mean_flip: (sum / errors.len() as f64) as f32,
        window_flip: worst_window(&errors, size),
        ..Distances::default()
    };
    let heat = FlipImageFloat::with_data(size.x, size.y, &errors);
    let heat = heat.apply_color_lut(&nv_flip::magma_lut()).to_vec();
    let difference = RgbImage::from_raw(size.x, size.y, heat).expect("three bytes for each pixel");
    Ok(Comparison { distances, difference })
}

/// Compares colour, and each label that `expected` has.
pub fn pictures(expected: &Picture, actual: &Picture) -> Result<Comparison, Mismatch> {
    let mut comparison = images(&color_image(expected)?, &color_image(actual)?)?;
    let ids = paired("ids", &expected.ids, &actual.ids, |a, b| f32::from(a == b))?;
    let is_shared_surface =
        |pixel| expected.ids.get(pixel).is_none_or(|&id| id != 0 && id == actual.ids[pixel]);
    let quantile = |errors: Vec<f32>| {
        if errors.iter().any(|error| error.is_nan()) {
            return f32::NAN;
        }
        let shared = errors.into_iter().enumerate().filter(|&(pixel, _)| is_shared_surface(pixel));
        let mut errors: Vec<_> = shared.map(|(_, error)| error).collect();
        errors.sort_unstable_by(f32::total_cmp);
        errors.get((errors.len() as f32 * LABEL_QUANTILE) as usize).copied().unwrap_or(0.0)
    };
    let depth = paired("depth", &expected.depth, &actual.depth, |a, b| {
        (a - b).abs() / a.abs().max(f32::MIN_POSITIVE)
    })?;
    // By the chord, which unlike the dot product is defined for the background's zero vectors.
    let normals = paired("normals", &expected.normals, &actual.normals, |a, b| {
        2.0 * (a.distance(b) / 2.0).clamp(0.0, 1.0).asin().to_degrees()
    })?;
    let motion = paired("motion", &expected.motion, &actual.motion, |a, b| a.distance(b))?;
    comparison.distances = Distances {
        equal_ids: ids.map(|equal| {
            equal.iter().filter(|&&is_equal| is_equal > 0.0).count() as f32 / equal.len() as f32
        }),
        depth_error: depth.map(quantile),
        normal_error_deg: normals.map(quantile),
        motion_error_px: motion.map(quantile),
        ..comparison.distances
    };
    Ok(comparison)
}

/// The colour of `picture`, as an image that can be saved.
pub fn color_image(picture: &Picture) -> Result<RgbaImage, Mismatch> {
    let bytes = picture.color.as_flattened().to_vec();
    RgbaImage::from_raw(picture.size.x, picture.size.y, bytes).ok_or(Mismatch::Missing("colour"))
}

fn paired<T: Copy>(
    label: &'static str,
    expected: &[T],
    actual: &[T],
    measure: impl Fn(T, T) -> f32,
) -> Result<Option<Vec<f32>>, Mismatch> {
    match expected.len() {
        0 => Ok(None),
        pixels if pixels != actual.len() => Err(Mismatch::Missing(label)),
        _ => Ok(Some(expected.iter().zip(actual).map(|(&a, &b)| measure(a, b)).collect())),
    }
}

/// `image` over a grey `backdrop`, blended as a browser does it.
fn flattened(image: &RgbaImage, backdrop: u8) -> FlipImageRgb8 {
    let blend = |&image::Rgba([red, green, blue, alpha]): &image::Rgba<u8>| {
        let (alpha, backdrop) = (f32::from(alpha) / 255.0, f32::from(backdrop));
        [red, green, blue].map(|value| (backdrop + (f32::from(value) - backdrop) * alpha) as u8)
    };
    let bytes: Vec<u8> = image.pixels().flat_map(blend).collect();
    FlipImageRgb8::with_data(image.width(), image.height(), &bytes)
}

fn worst_window(errors: &[f32], size: UVec2) -> f32 {
    let window = size.min(UVec2::splat(WINDOW_SIDE));
    let sums_across = |row: &[f32]| -> Vec<f32> {
        row.windows(window.x as usize).map(|run| run.iter().sum()).collect()
    };
    let rows: Vec<_> = errors.chunks(size.x as usize).map(sums_across).collect();
    let sums = rows.windows(window.y as usize).flat_map(|band| {
        (0..band[0].len()).map(move |x| band.iter().map(|row| row[x]).sum::<f32>())
    });
    sums.fold(0.0, f32::max) / window.element_product() as f32
}

#[cfg(test)]
mod tests {
    use claykiln_scene::glam::{Vec2, Vec3};
    use image::Rgba;

    use super::*;

    fn filled(color: [u8; 4]) -> RgbaImage {
        RgbaImage::from_pixel(64, 48, Rgba(color))
    }

    fn excesses(comparison: Result<Comparison, Mismatch>) -> Vec<String> {
        Tolerance::SAME_PICTURE.excesses(&comparison.unwrap().distances)
    }

    fn wall() -> Picture {
        let mut wall = Picture { size: UVec2::splat(8), ..Picture::default() };
        (wall.color, wall.ids, wall.depth) = (vec![[255; 4]; 64], vec![1; 64], vec![2.0; 64]);
        (wall.normals, wall.motion) = (vec![Vec3::Z; 64], vec![Vec2::ZERO; 64]);
        wall
    }

    #[test]
    fn a_speck_passes_the_mean_and_fails_the_window() {
        let mut specked = filled([128, 128, 128, 255]);
        image::imageops::replace(&mut specked, &RgbaImage::from_pixel(3, 3, Rgba([255; 4])), 9, 9);
        let excesses = excesses(images(&filled([128, 128, 128, 255]), &specked));
        assert!(matches!(&excesses[..], [only] if only.contains("window")), "{excesses:?}");
    }

    #[test]
    fn alpha_counts_and_hidden_colour_does_not() {
        assert!(excesses(images(&filled([0; 4]), &filled([255, 9, 9, 0]))).is_empty());
        assert!(!excesses(images(&filled([0; 4]), &filled([0, 0, 0, 255]))).is_empty());
        assert!(!excesses(images(&filled([255; 4]), &filled([255, 255, 255, 0]))).is_empty());
    }

    #[test]
    fn each_label_can_fail_alone() {
        let changes: [(_, fn(&mut Picture)); 5] = [
            ("ids", |picture| picture.ids[0] = 2),
            ("depth", |picture| picture.depth.fill(2.01)),
            ("depth", |picture| picture.depth[0] = f32::NAN),
            ("normals", |picture| picture.normals.fill(Vec3::new(0.1, 0.0, 1.0).normalize())),
            ("motion", |picture| picture.motion.fill(Vec2::X)),
        ];
        for (label, change) in changes {
            let mut changed = wall();
            change(&mut changed);
            let excesses = excesses(pictures(&wall(), &changed));
            assert!(matches!(&excesses[..], [only] if only.contains(label)), "{excesses:?}");
        }
    }

    #[test]
    fn unlike_pictures_are_refused() {
        let error = images(&filled([0; 4]), &RgbaImage::new(1, 2)).unwrap_err();
        assert_eq!(error.to_string(), "pictures of 64x48 and 1x2 cannot be compared");
        let mut without_depth = wall();
        without_depth.depth.clear();
        assert_eq!(pictures(&wall(), &without_depth).unwrap_err(), Mismatch::Missing("depth"));
    }
}
