//! Notices when a scene's files change.
//!
//! It looks at their sizes and times now and then. Unlike the system's notices, that works across a
//! network and when an editor replaces a file, and it can tell when an export has finished.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, SystemTime},
};

use claykiln::load::demo_name;
use claykiln_import::listing;

use crate::options::Drawing;

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// `None` for a file that is not there.
type Stamp = Option<(u64, SystemTime)>;

pub struct Watch<'a> {
    drawing: &'a Drawing,
    paths: Vec<PathBuf>,
    /// As the files were when they were last read.
    stamps: Vec<Stamp>,
}

impl<'a> Watch<'a> {
    /// Starts from the files as they are now: the scene, those that it names, and the environment.
    pub fn new(drawing: &'a Drawing) -> Self {
        let (source, mut paths) =
            (&drawing.source, Vec::from_iter(drawing.settings.look.env.clone()));
        if demo_name(source).is_none() {
            paths.extend(listing::files_of(source, &drawing.settings.reading.for_import()));
            paths.push(source.clone());
        }
        Self { drawing, stamps: stamps(&paths), paths }
    }

    /// Calls `read` each time the files have changed and then settled, until `stopped` has no sender.
    pub fn run(mut self, stopped: &Receiver<()>, read: impl Fn()) {
        let mut before = self.stamps.clone();
        while stopped.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
            let now = stamps(&self.paths);
            if now != self.stamps && now == before {
                self = Self::new(self.drawing);
                read();
            }
            before = now;
        }
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |path: &PathBuf| {
        let file = path.metadata().ok().filter(|it| it.is_file())?;
        Some((file.len(), file.modified().ok()?))
    };
    paths.iter().map(stamp).collect()
}
