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
    #[non_exhaustive]
    Unreadable {
        /// What the decoder met.
        problem: String,
    },
    /// It has no texels, or too many.
    #[error("the environment's size {width}x{height} is not within 1x1 to {}x{}", MAX_SIZE.x, MAX_SIZE.y)]
    #[non_exhaustive]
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

#[cfg(test)]
mod tests {
    use image::{Rgb, codecs::hdr::HdrEncoder};
    use proptest::{
        prelude::*,
        sample::Index,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    proptest! {
        #![proptest_config(Config {
            cases: 20_000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn changed_bytes_give_a_whole_map_or_an_error(
            changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4),
        ) {
            let texels: Vec<_> = (0..32_u8).map(|at| Rgb([f32::from(at / 5), 0.5, 9.0])).collect();
            let mut file = Vec::new();
            HdrEncoder::new(&mut file).encode(&texels, 16, 2).unwrap();
            for (place, byte) in changes {
                *place.get_mut(&mut file) = byte;
            }
            if let Ok(map) = decode(&file) {
                prop_assert_eq!(map.texels.len(), map.size.element_product() as usize);
            }
        }
    }
}
