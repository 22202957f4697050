//! Depth, ids, normals and motion as NumPy or OpenEXR files.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;
use claykiln::{Picture, glam::UVec2, view::Labels};
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use npyz::{AutoSerialize, WriterBuilder};

use crate::outputs::{ending_in, has_ending};

const ENDINGS: &[&str] = &["npy", "exr"];

#[derive(Args)]
#[command(next_help_heading = "Labels (.npy or .exr, never anti-aliased)")]
pub struct LabelFiles {
    /// Metres along the view axis; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(ENDINGS))]
    depth: Option<PathBuf>,
    /// The glTF node's index + 1; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(ENDINGS))]
    ids: Option<PathBuf>,
    /// Shading normals in world space.
    #[arg(long, value_name = "FILE", value_parser = ending_in(ENDINGS))]
    normals: Option<PathBuf>,
    /// Pixels moved since 1/60 s earlier; x right, y down.
    #[arg(long, value_name = "FILE", value_parser = ending_in(ENDINGS))]
    motion: Option<PathBuf>,
}

impl LabelFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.depth, &self.ids, &self.normals, &self.motion].into_iter().flatten()
    }

    pub fn wanted(&self) -> Labels {
        let mut labels = Labels::NONE;
        (labels.depth, labels.ids) = (self.depth.is_some(), self.ids.is_some());
        (labels.normals, labels.motion) = (self.normals.is_some(), self.motion.is_some());
        labels
    }

    /// Each file, with its contents.
    pub fn encode(&self, picture: &Picture) -> Result<Vec<(&Path, Vec<u8>)>> {
        let Picture { size, depth, ids, normals, motion, .. } = picture;
        let (depth, ids) = (depth.iter().map(|&z| [z]), ids.iter().map(|&id| [id]));
        let normals = normals.iter().map(|normal| normal.to_array());
        let motion = motion.iter().map(|moved| moved.to_array());
        let files = [
            self.depth.as_ref().map(|path| encode(path, *size, depth, ["Z"], FlatSamples::F32)),
            self.ids.as_ref().map(|path| encode(path, *size, ids, ["id"], FlatSamples::U32)),
            (self.normals.as_ref())
                .map(|path| encode(path, *size, normals, ["R", "G", "B"], FlatSamples::F32)),
            (self.motion.as_ref())
                .map(|path| encode(path, *size, motion, ["R", "G"], FlatSamples::F32)),
        ];
        files.into_iter().flatten().collect()
    }
}

fn encode<'a, T: AutoSerialize + Copy, const N: usize>(
    path: &'a Path,
    size: UVec2,
    pixels: impl Iterator<Item = [T; N]> + Clone,
    channel_names: [&str; N],
    samples: fn(Vec<T>) -> FlatSamples,
) -> Result<(&'a Path, Vec<u8>)> {
    let mut file = Cursor::new(Vec::new());
    if has_ending(path, "exr") {
        let channel = |(index, name)| {
            AnyChannel::new(name, samples(pixels.clone().map(|pixel| pixel[index]).collect()))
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
    Ok((path, file.into_inner()))
}
