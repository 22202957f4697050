//! A record of edits, so that a renderer's work follows what changed and not the scene's size.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
};

use super::{ClipId, GeometryId, Id, MaterialId, MeshId, NodeId, Scene, SkinId};

/// How far a reader has followed a scene's edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Revision {
    scene: u64,
    edits: u64,
}

/// What an edit has added, changed or removed.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Edit {
    /// The pose of a node, and so of all below it.
    Pose(NodeId),
    /// A node itself, or what it draws. It has had a new [turn](super::Links::turn).
    Node(NodeId),
    /// A node that was not there before. [`Edit::Node`] follows.
    Birth(NodeId),
    /// Whether a skin or a clip can move a node.
    Rig(NodeId),
    /// A point or spot light that stays one.
    PunctualLight(NodeId),
    /// Which lights there are, or which is the sun.
    Lights,
    Geometry(GeometryId),
    /// A material, or an image that it reads.
    Material(MaterialId),
    Mesh(MeshId),
    Skin(SkinId),
    Clip(ClipId),
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Journal {
    /// Unique in the process, so that two scenes are never taken for one.
    scene: u64,
    /// Until somebody reads it, there is nothing to keep.
    has_reader: AtomicBool,
    /// How many edits have been dropped from the front of `edits`.
    forgotten: u64,
    edits: Vec<Edit>,
}

impl Default for Journal {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let scene = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { scene, has_reader: false.into(), forgotten: 0, edits: Vec::new() }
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
        self.has_reader.store(true, Ordering::Relaxed);
        Revision { scene: self.scene, edits: self.forgotten + self.edits.len() as u64 }
    }

    /// What tells this scene from any other.
    pub fn identity(&self) -> u64 {
        self.scene
    }

    /// Whether `revision` is of this scene, however long ago.
    pub fn has_had(&self, revision: Revision) -> bool {
        revision.scene == self.scene
    }

    /// At least the latest `keep` edits are remembered.
    fn record(&mut self, edit: Edit, keep: usize) {
        if self.edits.len() >= 2 * keep {
            self.edits.drain(..keep);
            self.forgotten += keep as u64;
        }
        self.edits.extend(self.has_reader.get_mut().then_some(edit));
    }

    /// The edits since `revision`, or `None` if the reader has to start again.
    pub fn edits_since(&self, revision: Revision) -> Option<&[Edit]> {
        let first = revision.edits.checked_sub(self.forgotten)?;
        self.has_had(revision).then(|| &self.edits[first as usize..])
    }

    /// Whether things have at most moved since `revision`.
    pub fn has_only_poses_since(&self, revision: Revision) -> bool {
        let edits = self.edits_since(revision);
        edits.is_some_and(|edits| edits.iter().all(|edit| matches!(edit, Edit::Pose(_))))
    }
}

impl Scene {
    pub(super) fn record(&mut self, edit: Edit) {
        self.appearance
            .forget(matches!(edit, Edit::Pose(_) | Edit::PunctualLight(_) | Edit::Lights));
        // Past a few edits for each thing, loading the scene again is the cheaper way to catch up.
        let things = self.nodes.len() + self.meshes.len() + self.materials.len();
        self.journal.record(edit, 1024 + 4 * (things + self.geometries.len()));
    }
}

/// The places that a run of edits has touched, each once and in rising order. A place may be vacant
/// now, or have another tenant.
#[derive(Default)]
#[doc(hidden)]
pub struct Changes {
    pub poses: Vec<u32>,
    pub nodes: Vec<u32>,
    pub punctual_lights: Vec<u32>,
    pub geometries: Vec<u32>,
    pub materials: Vec<u32>,
    pub meshes: Vec<u32>,
    pub skins: Vec<u32>,
    pub clips: Vec<u32>,
    pub lights: bool,
    /// Whether a node that was there before, and so perhaps any other, is rigged anew.
    pub rigs: bool,
}

impl Changes {
    pub fn of(edits: &[Edit]) -> Self {
        let (mut changes, mut born) = (Self::default(), HashSet::new());
        for &edit in edits {
            match edit {
                Edit::Pose(id) => changes.poses.push(id.place()),
                Edit::Node(id) => changes.nodes.push(id.place()),
                Edit::Birth(id) => _ = born.insert(id),
                Edit::Rig(id) => changes.rigs |= !born.contains(&id),
                Edit::PunctualLight(id) => changes.punctual_lights.push(id.place()),
                Edit::Geometry(id) => changes.geometries.push(id.place()),
                Edit::Material(id) => changes.materials.push(id.place()),
                Edit::Mesh(id) => changes.meshes.push(id.place()),
                Edit::Skin(id) => changes.skins.push(id.place()),
                Edit::Clip(id) => changes.clips.push(id.place()),
                Edit::Lights => changes.lights = true,
            }
        }
        let Self {
            poses, nodes, punctual_lights, geometries, materials, meshes, skins, clips, ..
        } = &mut changes;
        for places in [poses, nodes, punctual_lights, geometries, materials, meshes, skins, clips] {
            places.sort_unstable();
            places.dedup();
        }
        changes
    }

    /// Whether anything has come, gone or changed its size.
    pub fn need_places(&self) -> bool {
        let Self { nodes, geometries, materials, meshes, skins, clips, .. } = self;
        let lists = [nodes, geometries, materials, meshes, skins, clips];
        self.lights || self.rigs || lists.iter().any(|places| !places.is_empty())
    }

    /// Those that make `scene` from nothing.
    pub fn all_of(scene: &Scene) -> Self {
        let all = |count: usize| (0..count as u32).collect();
        Self {
            nodes: all(scene.nodes.len()),
            geometries: all(scene.geometries.len()),
            materials: all(scene.materials.len()),
            meshes: all(scene.meshes.len()),
            skins: all(scene.skins.len()),
            clips: all(scene.clips.len()),
            lights: true,
            ..Self::default()
        }
    }
}
