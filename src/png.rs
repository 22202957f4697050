//! A picture's colour as a file.

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

use crate::{Error, Picture};

/// The colour of `picture` as an 8-bit sRGB PNG with straight alpha. Equal pictures give equal bytes.
///
/// # Errors
///
/// If the picture is empty, or has been edited so that its colour does not fit its size.
pub fn encode_png(picture: &Picture) -> Result<Vec<u8>, Error> {
    let ([width, height], pixels) = (picture.size.to_array(), picture.color.len());
    if pixels as u64 != u64::from(width) * u64::from(height) {
        return Err(Error::Encode(format!("{pixels} pixels do not make {width}x{height}")));
    }
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(picture.color.as_flattened(), width, height, ExtendedColorType::Rgba8)
        .map_err(|error| Error::Encode(error.to_string()))?;
    Ok(png)
}
