//! Keeps meshlets and compiled shaders on disk, where building them would be most of a start.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use claykiln_scene::{scene::Scene, store::Store};

/// What each kind of file may take. To keep within it, those that were written first are removed.
const MAX_BYTES: u64 = 2 << 30;
/// Trimming lists the whole folder, so it makes room for this much at a time.
const ROOM_BYTES: u64 = MAX_BYTES / 16;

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

    /// Like [`prepare`](crate::prepare), but a large scene's meshlets are read from here, or else
    /// built and kept here.
    pub fn prepare(&self, scene: &Scene) {
        claykiln_render::renderer::prepare_with(scene, &self.files("clusters"));
    }

    /// Where a backend keeps its compiled shaders.
    pub(crate) fn pipelines(&self) -> Arc<dyn Store> {
        Arc::new(self.files("pipelines"))
    }

    fn files(&self, kind: &str) -> Files {
        Files {
            folder: self.folder.join(kind),
            ending: format!(".{kind}"),
            written_bytes: 0.into(),
        }
    }
}

/// A folder of one kind of file, one for each key.
struct Files {
    folder: PathBuf,
    ending: String,
    written_bytes: AtomicU64,
}

impl Files {
    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{}", self.ending))
    }

    /// A file appears whole or not at all. What a killed writer leaves is trimmed like the rest.
    fn write(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // Made as any other file is: a temporary one would be closed to the folder's other users.
        let create = |path: &std::path::Path| fs::File::create_new(path);
        let mut file =
            tempfile::Builder::new().suffix(&self.ending).make_in(&self.folder, create)?;
        file.write_all(bytes)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn trim(&self, max_bytes: u64) -> io::Result<()> {
        let described = |entry: fs::DirEntry| {
            let is_ours = entry.file_name().to_str()?.ends_with(&self.ending);
            let metadata = entry.metadata().ok().filter(|_| is_ours)?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(described).collect();
        files.sort_unstable();
        let mut newer_bytes = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            newer_bytes += bytes;
            if newer_bytes > max_bytes {
                // Another process may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl Store for Files {
    fn get(&self, key: u128) -> Option<Vec<u8>> {
        fs::read(self.path(key)).ok()
    }

    fn put(&self, key: u128, bytes: &[u8]) {
        if self.write(key, bytes).is_err() {
            return;
        }
        let before = self.written_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if before.div_ceil(ROOM_BYTES) < (before + bytes.len() as u64).div_ceil(ROOM_BYTES) {
            _ = self.trim(MAX_BYTES - ROOM_BYTES);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn trimming_removes_the_oldest_files_and_none_that_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let files = Cache::at(folder.path()).files("clusters");
        fs::create_dir(&files.folder).unwrap();
        fs::write(files.folder.join("notes.txt"), [0; 100]).unwrap();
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
        assert!(files.folder.join("notes.txt").exists());
    }

    #[test]
    fn whoever_may_read_an_ordinary_file_there_may_read_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let (files, ordinary) = (Cache::at(folder.path()).files("a"), folder.path().join("b"));
        files.put(1, &[7]);
        fs::write(&ordinary, "").unwrap();
        let [kept, ordinary] =
            [files.path(1), ordinary].map(|it| it.metadata().unwrap().permissions());
        assert_eq!(kept, ordinary);
    }

    #[test]
    fn a_folder_that_cannot_be_made_keeps_nothing() {
        let obstacle = tempfile::NamedTempFile::new().unwrap();
        let files = Cache::at(obstacle.path()).pipelines();
        files.put(1, &[7]);
        assert_eq!(files.get(1), None);
    }

    #[test]
    fn a_write_that_fails_leaves_no_file_and_spoils_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let files = Cache::at(folder.path()).files("pipelines");
        files.put(1, &[7]);
        // Nothing can be renamed over a folder, not even by a user whom permissions do not stop.
        fs::create_dir(files.path(2)).unwrap();
        files.put(2, &[8]);
        assert_eq!([1, 2].map(|key| files.get(key)), [Some(vec![7]), None]);
        assert_eq!(fs::read_dir(&files.folder).unwrap().count(), 2);
    }

    #[test]
    fn sixteen_writers_at_once_only_ever_show_whole_files() {
        let folder = tempfile::tempdir().unwrap();
        let contents = |writer: u8| vec![writer; 10_000 * usize::from(writer)];
        std::thread::scope(|scope| {
            for writer in 1..=16 {
                let files = Cache::at(folder.path()).pipelines();
                scope.spawn(move || {
                    for _ in 0..20 {
                        files.put(1, &contents(writer));
                        let found = files.get(1).unwrap();
                        assert!(found == contents(found[0]), "a file of {} bytes", found.len());
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path().join("pipelines")).unwrap().count(), 1);
    }

    #[test]
    fn what_a_killed_writer_leaves_is_never_read_and_goes_when_room_is_made() {
        let folder = tempfile::tempdir().unwrap();
        let files = Cache::at(folder.path()).files("pipelines");
        fs::create_dir(&files.folder).unwrap();
        let unfinished = tempfile::NamedTempFile::with_suffix_in(&files.ending, &files.folder);
        let (file, path) = unfinished.unwrap().keep().unwrap();
        // It has no contents, so it takes no room on the disk that runs the test.
        file.set_len(MAX_BYTES).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(files.get(1), None);
        files.put(1, &[7]);
        assert_eq!((files.get(1), path.exists()), (Some(vec![7]), false));
    }
}
