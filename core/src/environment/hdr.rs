//! Reads Radiance `.hdr` files.

use glam::{UVec2, Vec3};
use image::{ImageDecoder, codecs::hdr::HdrDecoder};

use super::Map;

/// The largest picture that is read: 400 MB once decoded.
const MAX_SIZE: UVec2 = UVec2::new(8192, 4096);

/// Why a file cannot serve as an environment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EnvironmentError {
    /// It is of another format, damaged or cut off.
    #[error("not a readable Radiance .hdr file: {problem}")]
    Unreadable {
        /// What the decoder met.
        problem: String,
    },
    /// It has no texels, or too many.
    #[error("the environment's size {width}x{height} is not within 1x1 to {}x{}", MAX_SIZE.x, MAX_SIZE.y)]
    Size {
        /// As the file's header gives it.
        width: u32,
        /// As the file's header gives it.
        height: u32,
    },
}

pub(super) fn decode(bytes: &[u8]) -> Result<Map, EnvironmentError> {
    let unreadable =
        |error: image::ImageError| EnvironmentError::Unreadable { problem: error.to_string() };
    let decoder = HdrDecoder::new(bytes).map_err(unreadable)?;
    let size = UVec2::from(decoder.dimensions());
    if size.min_element() == 0 || size.cmpgt(MAX_SIZE).any() {
        return Err(EnvironmentError::Size { width: size.x, height: size.y });
    }
    let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut texels)).map_err(unreadable)?;
    Ok(Map { size, texels })
}
