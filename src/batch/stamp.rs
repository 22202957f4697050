//! Tells finished work from work to do.
//!
//! A picture's stamp is a hash of all that went into it, and of the length and time of each file that
//! came out. The report keeps it. It is found again only while none of those has changed, so neither
//! the order of runs nor the moment of a kill can make a stale picture pass for a finished one.

use std::{
    fmt::{self, Debug},
    fs::File,
    io::Read,
    path::Path,
    str::FromStr,
    time::SystemTime,
};

use claykiln_import::listing;
use xxhash_rust::xxh3::xxh3_128;

use super::BatchOptions;
use crate::{
    RendererOptions, files::picture::PictureFiles, import::ImportOptions, load::LoadOptions,
    view::View,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(u128);

impl Stamp {
    /// The release and the options. Which GPU draws is left out, so that a rerun may be on another.
    pub fn of_settings(options: &BatchOptions) -> Self {
        Self::of((Self::of_options(options), options.load.sky.file().and_then(state)))
    }

    /// The same without the files that the options name, which each machine may have its own copy of, and
    /// without the limit on memory, which each has its own of too.
    pub fn of_options(options: &BatchOptions) -> Self {
        let RendererOptions { backend, tier, raster, path, .. } = options.renderer;
        let (mut load, usual) = (options.load.clone(), LoadOptions::default().view);
        (load.import.max_decoded_bytes, load.import.progress) = (0, None);
        load.view = View { environment: usual.environment, camera: usual.camera, ..load.view };
        // Each file that a picture has is stamped by its name.
        (load.view.labels, load.view.linear_color) = (usual.labels, false);
        Self::of((env!("CARGO_PKG_VERSION"), load, backend, tier, raster, path))
    }

    /// With a scene's file, and those that it names.
    pub fn with_scene(self, path: &Path, options: &ImportOptions) -> Self {
        let named = Vec::from_iter(
            listing::files_of(path, options).iter().map(|it| (state(it), is_readable(it))),
        );
        Self::of((self, path.canonicalize().ok(), state(path), named))
    }

    /// With one view of that scene, and its files as they are now.
    pub fn with_picture(self, view: &str, files: &PictureFiles) -> Self {
        let files = Vec::from_iter(files.paths().map(|path| (path.file_name(), state(path))));
        Self::of((self, view, files))
    }

    /// How values print may change with the compiler, which costs no more than drawing again.
    pub fn of(value: impl Debug) -> Self {
        Self(xxh3_128(format!("{value:?}").as_bytes()))
    }
}

fn state(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A change of permissions, or a disk that comes back, changes no length or time.
fn is_readable(path: &Path) -> bool {
    path.is_file() && File::open(path).and_then(|mut file| file.read(&mut [0])).is_ok()
}

impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl FromStr for Stamp {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}
