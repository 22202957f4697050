//! Keeps clusters on disk, where building them would be most of a large scene's start.

use std::{
    fs, io,
    io::Write,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use claykiln_core::{scene::Scene, store::Store};

/// Past this, the files that were written first are removed.
const MOST_BYTES: u64 = 2 << 30;

/// A folder that keeps what is slow to build.
///
/// It changes no picture. Any number of processes may share it, it may be deleted at any time, and
/// one that cannot be written only costs time.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// A cache in `folder`, which is made when there is something to keep.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// `claykiln` in the platform's cache folder, if the user has one.
    pub fn of_user() -> Option<Self> {
        dirs::cache_dir().map(|folder| Self::at(folder.join("claykiln")))
    }

    /// Like [`prepare`](crate::prepare), but a large scene's clusters are read from here, or else
    /// built and kept here.
    pub fn prepare(&self, scene: &Scene) {
        let files = ClusterFiles { folder: self.folder.join("clusters"), has_grown: false.into() };
        claykiln_core::renderer::prepare_with(scene, &files);
        if files.has_grown.load(Ordering::Relaxed) {
            _ = files.trim(MOST_BYTES);
        }
    }
}

/// One file for each geometry.
struct ClusterFiles {
    folder: PathBuf,
    has_grown: AtomicBool,
}

impl ClusterFiles {
    const ENDING: &str = ".clusters";

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{}", Self::ENDING))
    }

    /// A file appears whole or not at all. One that a killed writer leaves is trimmed like the rest.
    fn write(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::with_suffix_in(Self::ENDING, &self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn trim(&self, most_bytes: u64) -> io::Result<()> {
        let described = |entry: fs::DirEntry| {
            let is_ours = entry.file_name().to_str()?.ends_with(Self::ENDING);
            let metadata = entry.metadata().ok().filter(|_| is_ours)?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(described).collect();
        files.sort_unstable();
        let mut newer_bytes = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            newer_bytes += bytes;
            if newer_bytes > most_bytes {
                // Another process may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl Store for ClusterFiles {
    fn get(&self, key: u128) -> Option<Vec<u8>> {
        fs::read(self.path(key)).ok()
    }

    fn put(&self, key: u128, bytes: &[u8]) {
        self.has_grown.fetch_or(self.write(key, bytes).is_ok(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn trimming_removes_the_oldest_files_and_none_that_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let files = ClusterFiles { folder: folder.path().into(), has_grown: false.into() };
        fs::write(folder.path().join("notes.txt"), [0; 100]).unwrap();
        for (key, written_s) in [(1, 30), (2, 10), (3, 20)] {
            files.put(key, &[7; 10]);
            let file = fs::File::options().write(true).open(files.path(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(written_s)).unwrap();
        }
        files.trim(25).unwrap();
        assert_eq!(
            [1, 2, 3].map(|key| files.get(key)),
            [Some(vec![7; 10]), None, Some(vec![7; 10])]
        );
        assert!(folder.path().join("notes.txt").exists());
    }

    #[test]
    fn a_folder_that_cannot_be_made_keeps_nothing() {
        let obstacle = tempfile::NamedTempFile::new().unwrap();
        let files = ClusterFiles { folder: obstacle.path().join("below"), has_grown: false.into() };
        files.put(1, &[7]);
        assert_eq!((files.get(1), files.has_grown.into_inner()), (None, false));
    }
}
