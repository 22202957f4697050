//! `claykiln compare`: how far two pictures differ.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use claykiln_compare::{self as compare, Tolerance};
use image::{ImageFormat, ImageReader, ImageResult, RgbaImage};
use serde_json::json;

use crate::{
    options::not_negative,
    outputs::{self, ending_in},
};

#[derive(Args)]
pub struct Arguments {
    /// A PNG, JPEG or WebP picture.
    #[arg(value_name = "A.png")]
    expected: PathBuf,
    /// Another of the same size.
    #[arg(value_name = "B.png")]
    actual: PathBuf,
    /// Write a picture of where they differ, from black through red to white.
    #[arg(short, long, value_name = "FILE.png", value_parser = ending_in(&["png"]))]
    output: Option<PathBuf>,
    /// The greatest mean FLIP that passes; FLIP runs from 0 to 1.
    #[arg(long, value_name = "X", value_parser = not_negative)]
    #[arg(default_value_t = Tolerance::SAME_PICTURE.mean_flip)]
    threshold: f32,
    /// The greatest mean FLIP that passes in any 5x5 pixels, which catches a small defect.
    #[arg(long, value_name = "X", value_parser = not_negative)]
    #[arg(default_value_t = Tolerance::SAME_PICTURE.window_flip)]
    window_threshold: f32,
    /// Print the distances as JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    outputs::check(&arguments.output, || {
        vec![arguments.expected.clone(), arguments.actual.clone()]
    })?;
    let comparison = compare::images(&read(&arguments.expected)?, &read(&arguments.actual)?)?;
    if let Some(path) = &arguments.output {
        let mut png = Cursor::new(Vec::new());
        comparison.difference.write_to(&mut png, ImageFormat::Png)?;
        outputs::write(&[(path, png.into_inner())])?;
    }

    let mut tolerance = Tolerance::SAME_PICTURE;
    (tolerance.mean_flip, tolerance.window_flip) =
        (arguments.threshold, arguments.window_threshold);
    let excesses = tolerance.excesses(&comparison.distances);
    let (mean, window) = (comparison.distances.mean_flip, comparison.distances.window_flip);
    outputs::print(&if arguments.json {
        let same = excesses.is_empty();
        outputs::json(&json!({"mean_flip": mean, "window_flip": window, "same": same}))?
    } else {
        format!("mean FLIP {mean:.5}, worst window {window:.5}\n")
    })?;
    ensure!(excesses.is_empty(), "the pictures differ: {}", excesses.join("; "));
    Ok(())
}

fn read(path: &Path) -> Result<RgbaImage> {
    let decode = || -> ImageResult<_> { ImageReader::open(path)?.with_guessed_format()?.decode() };
    // The decoder's error repeats its cause, so only its text is kept.
    let image = decode().map_err(|error| anyhow::anyhow!("{error}"));
    Ok(image.with_context(|| format!("cannot read {}", path.display()))?.into_rgba8())
}
