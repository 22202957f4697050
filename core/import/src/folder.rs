//! Which file on disk a scene means by a name, and whether it may have it.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use crate::ImportOptions;

/// Why a name gives no file.
#[derive(Debug)]
pub enum Unreached {
    /// It leads out of the folder that the scene is confined to.
    Outside,
    /// There is no regular file of that name.
    Missing(io::Error),
}

impl From<io::Error> for Unreached {
    fn from(error: io::Error) -> Self {
        Self::Missing(error)
    }
}

/// The surroundings of a scene's file. Whatever reads, serves or watches the files that a scene names
/// finds them here, so that all agree.
#[derive(Clone, Debug)]
pub struct SceneFolder {
    /// Where names start from: the scene's folder, and if the scene is a link, that of its real file.
    bases: Vec<PathBuf>,
    /// The folders that they may not leave, with no link in them.
    bounds: Option<Vec<PathBuf>>,
}

impl SceneFolder {
    /// Fails if the options confine the scene to a folder that is not there.
    pub fn of(scene: &Path, options: &ImportOptions) -> io::Result<Self> {
        let own = Path::new(".").join(scene.parent().unwrap_or(scene));
        let own = own.canonicalize().unwrap_or(own);
        let real = scene.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
        let mut bases = Vec::from_iter([own].into_iter().chain(real));
        bases.dedup();
        let bounds = match &options.confine_to {
            _ if !options.confine_to_folder => None,
            None => Some(bases.clone()),
            // A root stands for every drive.
            Some(folder) => Some(folder.canonicalize()?)
                .filter(|folder| folder.parent().is_some())
                .map(|folder| vec![folder]),
        };
        Ok(Self { bases, bounds })
    }

    /// The folder that the scene's file is in.
    pub fn path(&self) -> &Path {
        &self.bases[0]
    }

    /// The regular file that `name` means. A refusal does not tell whether there is such a file.
    pub fn locate(&self, name: &str) -> Result<PathBuf, Unreached> {
        let in_base = |base: &PathBuf| self.locate_from(base, name);
        in_base(&self.bases[0])
            .or_else(|error| self.bases.get(1).and_then(|it| in_base(it).ok()).ok_or(error))
    }

    fn locate_from(&self, base: &Path, name: &str) -> Result<PathBuf, Unreached> {
        let path = base.join(name);
        let found = path.canonicalize().or_else(|error| in_any_case(&path).ok_or(error));
        match found {
            Ok(real) if !self.holds(&real) => Err(Unreached::Outside),
            // A device or a pipe may never end.
            Ok(real) if !real.is_file() => Err(io::Error::other("it is not a regular file").into()),
            Ok(real) => Ok(real),
            Err(_) if !self.holds(&folded(&path)) => Err(Unreached::Outside),
            Err(missing) => Err(missing.into()),
        }
    }

    fn holds(&self, path: &Path) -> bool {
        self.bounds.as_ref().is_none_or(|all| all.iter().any(|folder| path.starts_with(folder)))
    }
}

/// The one file that `path` names but for letter case, as it would on Windows and macOS.
fn in_any_case(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for part in path.components() {
        if found.join(part).exists() {
            found.push(part);
            continue;
        }
        let wanted = part.as_os_str().to_str()?.to_lowercase();
        let names = found.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let mut alike =
            names.filter(|it| it.to_str().is_some_and(|it| it.to_lowercase() == wanted));
        let only = alike.next().filter(|_| alike.next().is_none())?;
        found.push(only);
    }
    found.canonicalize().ok()
}

/// `path` with each `..` taken by its text, and no link followed.
pub fn folded(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = folded.pop(),
            _ => folded.push(part),
        }
    }
    folded
}
