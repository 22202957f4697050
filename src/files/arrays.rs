//! Pixels of any number of channels as NumPy or OpenEXR files.

use std::{io::Cursor, path::Path};

use anyhow::{Result, ensure};
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use npyz::{AutoSerialize, WriterBuilder};

use crate::{files::output::has_ending, glam::UVec2};

/// What one channel of a pixel holds.
pub trait Sample: AutoSerialize + Copy {
    fn for_exr(channel: Vec<Self>) -> FlatSamples;
}

impl Sample for f32 {
    fn for_exr(channel: Vec<Self>) -> FlatSamples {
        FlatSamples::F32(channel)
    }
}

impl Sample for u32 {
    fn for_exr(channel: Vec<Self>) -> FlatSamples {
        FlatSamples::U32(channel)
    }
}

/// The contents of a file of the kind that `path` ends in. Only EXR names its channels.
pub fn encode<T: Sample, const N: usize>(
    path: &Path,
    size: UVec2,
    pixels: impl ExactSizeIterator<Item = [T; N]> + Clone,
    channel_names: [&str; N],
) -> Result<Vec<u8>> {
    let count = pixels.len();
    ensure!(
        count as u64 == size.as_u64vec2().element_product(),
        "the picture lacks what {} is to hold",
        path.display()
    );
    /// Room for either header, so that the file is never moved as it grows.
    const HEADER_BYTES: usize = 1024;
    let bytes = HEADER_BYTES + pixels.len() * size_of::<[T; N]>();
    let mut file = Cursor::new(Vec::with_capacity(bytes));
    if has_ending(path, "exr") {
        let channel = |(index, name)| {
            AnyChannel::new(name, T::for_exr(pixels.clone().map(|pixel| pixel[index]).collect()))
        };
        let channels = channel_names.into_iter().enumerate().map(channel).collect();
        let size = (size.x as usize, size.y as usize);
        // Scan lines, which every reader takes.
        let encoding = Encoding::SMALL_LOSSLESS;
        let image = Image::from_encoded_channels(size, encoding, AnyChannels::sort(channels));
        image.write().to_buffered(&mut file)?;
    } else {
        let shape = [size.y.into(), size.x.into(), N as u64];
        let options = npyz::WriteOptions::new().default_dtype();
        let mut array =
            options.shape(&shape[..2 + usize::from(N > 1)]).writer(&mut file).begin_nd()?;
        array.extend(pixels.flatten())?;
        array.finish()?;
    }
    Ok(file.into_inner())
}
