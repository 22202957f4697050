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

#[doc(hidden)]
pub fn decode(bytes: &[u8]) -> Result<Map, EnvironmentError> {
    let unreadable = |error: image::ImageError| EnvironmentError::Unreadable {
        problem: crate::text::line(error),
    };
    // The signature is `#?` and the writer's name, of which the strict decoder knows one.
    let decoder =
        HdrDecoder::with_strictness(bytes, !bytes.starts_with(b"#?")).map_err(unreadable)?;
    // What the writer multiplied the radiance by.
    let header = decoder.metadata();
    let gain =
        header.color_correction.map_or(Vec3::ONE, Vec3::from) * header.exposure.unwrap_or(1.0);
    if !(gain.is_finite() && gain.min_element() > 0.0) {
        let problem = "its EXPOSURE or COLORCORR is not a number above zero".into();
        return Err(EnvironmentError::Unreadable { problem });
    }
    let size = UVec2::from(decoder.dimensions());
    if size.min_element() == 0 || size.cmpgt(MAX_SIZE).any() {
        return Err(EnvironmentError::Size { width: size.x, height: size.y });
    }
    let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut texels)).map_err(unreadable)?;
    texels.iter_mut().for_each(|texel| *texel /= gain);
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

    #[test]
    fn any_writer_may_sign_a_file_and_its_exposure_is_undone() {
        let texel = |header: &str| {
            let file = [header.as_bytes(), b"\n\n-Y 1 +X 1\n", &[128, 64, 32, 129]].concat();
            decode(&file).map(|map| map.texels[0])
        };
        let plain = Vec3::new(1.0, 0.5, 0.25);
        assert_eq!(texel("#?RADIANCE"), Ok(plain));
        assert_eq!(texel("#?RGBE\nFORMAT=32-bit_rle_rgbe"), Ok(plain));
        assert_eq!(texel("#?RADIANCE\nEXPOSURE=2\nEXPOSURE= 4.0"), Ok(plain / 8.0));
        assert!(texel("#?RADIANCE\nEXPOSURE=0").is_err() && texel("P6").is_err());
    }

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
