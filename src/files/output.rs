//! Writing results, so that a failed run leaves no partial file and damages no earlier one.

use std::{
    cell::LazyCell,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::Error;

/// Whether `path` ends so, in any letter case.
pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|given| given.eq_ignore_ascii_case(ending))
}

/// Whether it ends as a glTF file does.
pub fn is_scene(path: &Path) -> bool {
    has_ending(path, "gltf") || has_ending(path, "glb")
}

/// Fails now, before the work, if a file could not be written after it, or would replace an input.
pub fn check<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl FnOnce() -> Vec<PathBuf>,
) -> Result<(), Error> {
    // Listing them reads a scene, which only an output that is there already calls for.
    let inputs = LazyCell::new(|| Vec::from_iter(inputs().iter().flat_map(|it| it.canonicalize())));
    let mut targets = Vec::new();
    for path in paths {
        let Some((_, target)) = stage(path, &[]).with_context(|| cannot_write(path))? else {
            continue;
        };
        if targets.contains(&target) {
            return Err(Error::Usage(format!("two outputs go to {}", path.display())));
        }
        if target.exists() && inputs.contains(&target) {
            return Err(Error::Usage(format!("{} is an input, and would be lost", path.display())));
        }
        targets.push(target);
    }
    Ok(())
}

/// Writes every file beside its place, and only then moves them all into place.
pub fn write(files: &[(&Path, Vec<u8>)]) -> Result<(), Error> {
    let stage =
        |(path, bytes): &(&Path, Vec<u8>)| stage(path, bytes).with_context(|| cannot_write(path));
    let staged: Vec<_> = files.iter().map(stage).collect::<Result<_>>()?;
    for (staged, (path, bytes)) in staged.into_iter().zip(files) {
        let written = match staged {
            Some((file, target)) => file.persist(target).map(drop).map_err(io::Error::from),
            None => std::fs::write(path, bytes),
        };
        written.with_context(|| cannot_write(path))?;
    }
    Ok(())
}

/// Writes `STEM-NNN.ENDING` in the current folder, with the first number that replaces nothing, and
/// gives that name.
pub fn write_numbered(stem: &str, ending: &str, bytes: &[u8]) -> Result<String, Error> {
    const FAILURE: &str = "cannot write in the current folder";
    let (mut file, mut number) = (temporary(Path::new("."), bytes).context(FAILURE)?, 1_u64);
    loop {
        let name = format!("{stem}-{number:03}.{ending}");
        match file.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(other) => return Ok(Err(other.error).context(FAILURE)?),
        }
        number += 1;
    }
}

/// A temporary file that holds `bytes`, and where `path` leads. `None` for a pipe or a device, which
/// must not be replaced.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let target = match path.metadata() {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(_) => path.canonicalize()?,
        Err(_) => std::path::absolute(path)?,
    };
    Ok(Some((temporary(target.parent().unwrap_or(&target), bytes)?, target)))
}

/// A file in `folder` that holds `bytes`, and goes unless it is given a name.
pub fn temporary(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Made as any other file is, since a temporary one is private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
