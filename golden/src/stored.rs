//! The form in which a golden picture is kept: one PNG of colour and one of labels.
//!
//! The labels' image has a band for each of ids, depth, normals and motion, with four bytes a pixel.
//! Values are rounded well within the tolerance, so that they compress.

use std::{io, path::Path};

use claykiln_scene::{
    glam::{Vec2, Vec3},
    picture::Picture,
};
use image::{
    ExtendedColorType, ImageEncoder, ImageFormat, ImageResult,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use include_dir::{Dir, include_dir};

/// Embedded, so that a test binary can be carried to a machine with a GPU.
static PICTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/pictures");

const BANDS: u32 = 4;
/// Leaves 14 bits of a depth's mantissa.
const DEPTH_MASK: u32 = !0x1ff;
const MOTION_STEPS_A_PIXEL: f32 = 64.0;

/// Makes `picture`, which has every label, the golden picture of `name` from the next build on.
pub fn bless(name: &str, picture: &Picture) -> ImageResult<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("pictures");
    let ids = picture.ids.iter().map(|id| id.to_be_bytes());
    let depth = picture.depth.iter().map(|depth| (depth.to_bits() & DEPTH_MASK).to_be_bytes());
    let normals = picture.normals.iter().map(|normal| {
        (normal.extend(1.0) * 127.0 + 128.0).round().to_array().map(|value| value as u8)
    });
    let motion = picture.motion.iter().map(|motion| {
        let steps = (motion * MOTION_STEPS_A_PIXEL).round();
        let [x, y] = steps.to_array().map(|steps| (steps as i16).to_be_bytes());
        [x[0], x[1], y[0], y[1]]
    });
    let labels: Vec<_> = ids.chain(depth).chain(normals).chain(motion).collect();
    for (ending, pixels, bands) in [("png", &picture.color, 1), ("labels.png", &labels, BANDS)] {
        let mut png = Vec::new();
        let (width, height) = (picture.size.x, picture.size.y * bands);
        PngEncoder::new_with_quality(&mut png, CompressionType::Best, FilterType::Adaptive)
            .write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)?;
        std::fs::write(folder.join(name).with_extension(ending), png)?;
    }
    Ok(())
}

/// The golden picture of `name`.
pub fn load(name: &str) -> ImageResult<Picture> {
    let open = |ending| {
        let file = PICTURES.get_file(format!("{name}.{ending}"));
        let file = file.ok_or(io::Error::from(io::ErrorKind::NotFound))?;
        image::load_from_memory_with_format(file.contents(), ImageFormat::Png)
    };
    let (color, labels) = (open("png")?.into_rgba8(), open("labels.png")?.into_rgba8());
    let mut picture = Picture { size: color.dimensions().into(), ..Picture::default() };
    picture.color = color.pixels().map(|pixel| pixel.0).collect();

    let pixels = picture.color.len();
    let band = |index| labels.pixels().skip(index * pixels).take(pixels).map(|pixel| pixel.0);
    let normal = |[x, y, z, _]: [u8; 4]| Vec3::from([x, y, z].map(f32::from)) - 128.0;
    let steps = |[a, b, c, d]: [u8; 4]| [[a, b], [c, d]].map(i16::from_be_bytes).map(f32::from);
    picture.ids = band(0).map(u32::from_be_bytes).collect();
    picture.depth = band(1).map(f32::from_be_bytes).collect();
    picture.normals = band(2).map(|bytes| normal(bytes).normalize_or_zero()).collect();
    picture.motion = band(3).map(|bytes| Vec2::from(steps(bytes)) / MOTION_STEPS_A_PIXEL).collect();
    Ok(picture)
}
