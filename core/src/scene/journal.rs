//! A record of edits, so that a renderer's work follows what changed and not the scene's size.

use std::sync::atomic::{AtomicU64, Ordering};

use super::NodeId;

/// How far a reader has followed a scene's edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    scene: u64,
    structure: u64,
    edits: u64,
}

/// The nodes edited since the scene's structure last changed.
#[derive(Debug)]
pub(crate) struct Journal {
    /// Unique in the process, so that two scenes are never taken for one.
    scene: u64,
    /// How many times its structure has changed.
    structure: u64,
    /// How many edits have been dropped from the front of `edited`.
    forgotten: u64,
    edited: Vec<NodeId>,
}

impl Default for Journal {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let scene = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { scene, structure: 0, forgotten: 0, edited: Vec::new() }
    }
}

/// A copy of a scene is edited on its own, so it starts its own record.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Journal {
    pub fn revision(&self) -> Revision {
        let edits = self.forgotten + self.edited.len() as u64;
        Revision { scene: self.scene, structure: self.structure, edits }
    }

    /// Notes that the structure has changed, so that every reader starts again.
    pub fn restart(&mut self) {
        (self.structure, self.forgotten) = (self.structure + 1, 0);
        self.edited.clear();
    }

    /// Whether `revision` is of this scene, however long ago.
    pub fn has_had(&self, revision: Revision) -> bool {
        revision.scene == self.scene
    }

    /// Notes that `node`, and so everything below it, has a new pose. At least the latest `keep`
    /// edits are remembered.
    pub fn record(&mut self, node: NodeId, keep: usize) {
        if self.edited.len() >= 2 * keep {
            self.edited.drain(..keep);
            self.forgotten += keep as u64;
        }
        self.edited.push(node);
    }

    /// The nodes edited since `revision`, or `None` if the reader has to start again.
    pub fn edits_since(&self, revision: Revision) -> Option<&[NodeId]> {
        let first = revision.edits.checked_sub(self.forgotten)?;
        (self.has_had(revision) && revision.structure == self.structure)
            .then(|| &self.edited[first as usize..])
    }
}
