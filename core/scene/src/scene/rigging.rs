//! Adds skins and clips, and says what plays. Each method checks first and changes after.

use std::collections::HashSet;

use super::{
    Clip, ClipId, Edit, MeshId, NodeId, Playback, Primitive, Result, Scene, SceneError, SeenKeys,
    Skin, SkinId, hierarchy::check_finite,
};

impl Scene {
    /// Adds a skin, whose joints must be there already.
    pub fn add_skin(&mut self, skin: Skin) -> Result<SkinId> {
        for &(joint, joint_from_mesh) in &skin.joints {
            self.nodes.find(joint)?;
            check_finite(&joint_from_mesh.as_daffine3().into())?;
        }
        let id = self.skins.insert(skin);
        self.skins[id.index()].joints.iter().for_each(|joint| self.nodes.add_user(joint.0, id));
        self.record(Edit::Skin(id));
        Ok(id)
    }

    /// Skins the mesh of a node that was added before its joints. If a frame has drawn the node
    /// already, the next sends every instance again.
    pub fn set_skin(&mut self, node: NodeId, skin: SkinId) -> Result<()> {
        self.check_skin_fits(self.nodes.find(node)?.mesh, skin)?;
        if let Some(earlier) = self.nodes[node.index()].skin.replace(skin) {
            self.skins.remove_user(earlier, node);
        }
        self.skins.add_user(skin, node);
        self.record(Edit::Rig(node));
        Ok(())
    }

    pub(super) fn remove_skin(&mut self, id: SkinId) {
        let Skin { joints } = self.skins.remove(id, Skin::new(Vec::new()));
        joints.into_iter().for_each(|(joint, _)| self.nodes.remove_user(joint, id));
        self.record(Edit::Skin(id));
    }

    /// Adds an animation clip. Nothing moves until it is played. If it is the first to move a node
    /// that a frame has drawn already, the next sends every instance again.
    pub fn add_clip(&mut self, clip: Clip) -> Result<ClipId> {
        self.add_clip_sharing(clip, &mut SeenKeys::default())
    }

    /// The same, for one of many clips that share their keyframes.
    #[doc(hidden)]
    pub fn add_clip_sharing(&mut self, mut clip: Clip, seen: &mut SeenKeys) -> Result<ClipId> {
        for channel in &mut clip.channels {
            self.nodes.find(channel.node)?;
            channel.keys().validate(channel.property.components(), seen)?;
            channel.node = self.links[channel.node.index()].animated_as;
        }
        Ok(self.insert_clip(clip))
    }

    /// Its channels name what nodes are [animated as](super::Links::animated_as).
    pub(super) fn insert_clip(&mut self, clip: Clip) -> ClipId {
        let (duration_s, nodes) = (clip.duration_s(), clip.channels.iter().map(|it| it.node));
        let nodes: Vec<_> = nodes.collect();
        let id = self.clips.insert(clip);
        self.clip_durations_s.resize(self.clips.len(), 0.0);
        self.clip_durations_s[id.index()] = duration_s;
        for (index, node) in (0..).zip(nodes) {
            if !self.channels_by_node.contains_key(&node) {
                self.record(Edit::Rig(node));
            }
            self.channels_by_node.entry(node).or_default().push((id, index));
        }
        self.record(Edit::Clip(id));
        id
    }

    /// Those that change no node that is left, nor a material of one, and that nothing plays.
    pub(super) fn remove_unused_clips(&mut self) {
        let moving = self.links.iter().filter_map(|it| self.channels_by_node.get(&it.animated_as));
        let playbacks = self.playbacks.values().chain([&self.playback]);
        let played = playbacks.flat_map(Playback::tracks).flatten().map(|track| track.clip);
        let is_drawn = |&material: &_| {
            self.materials.users(material).any(|mesh| self.meshes.users(mesh).next().is_some())
        };
        let of_materials =
            self.material_animations.iter().filter(|(material, _)| is_drawn(material));
        let of_materials = of_materials.flat_map(|(_, animation)| animation.clips());
        let used: HashSet<_> =
            moving.flatten().map(|&(clip, _)| clip).chain(played).chain(of_materials).collect();
        for id in self.clips.ids().filter(|id| !used.contains(id)).collect::<Vec<_>>() {
            self.clips.remove(id, Clip::new(Vec::new()));
            self.record(Edit::Clip(id));
        }
        self.material_animations.retain(|_, it| it.clips().all(|clip| used.contains(&clip)));
        self.channels_by_node.retain(|_, channels| {
            channels.retain(|(clip, _)| used.contains(clip));
            !channels.is_empty()
        });
    }

    /// Sets what moves `root` and the nodes below it, down to any that have their own playback.
    pub fn play(&mut self, root: NodeId, playback: impl Into<Playback>) -> Result<()> {
        let playback = self.checked_playback(playback.into())?;
        self.reposed(root)?;
        self.playbacks.insert(root, playback);
        Ok(())
    }

    /// Sets what moves every node that [`Scene::play`] has not given a playback.
    pub fn play_all(&mut self, playback: impl Into<Playback>) -> Result<()> {
        self.playback = self.checked_playback(playback.into())?;
        let roots = self.nodes().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id);
        roots.collect::<Vec<_>>().into_iter().for_each(|root| self.record(Edit::Pose(root)));
        Ok(())
    }

    fn checked_playback(&self, playback: Playback) -> Result<Playback> {
        for track in playback.tracks().into_iter().flatten() {
            self.clips.find(track.clip)?;
            if !(track.start_s.is_finite() && track.speed.is_finite()) {
                let problem = "the start or the speed is not finite".into();
                return Err(SceneError::Invalid { what: "track", problem });
            }
        }
        if let Playback::CrossFade { start_s, duration_s, .. } = playback
            && !(start_s.is_finite() && duration_s.is_finite() && duration_s >= 0.0)
        {
            let problem = "it needs a finite start, and a duration of zero or more".into();
            return Err(SceneError::Invalid { what: "cross-fade", problem });
        }
        Ok(playback)
    }

    #[doc(hidden)]
    pub fn joints_needed(&self, primitives: &[Primitive]) -> usize {
        let needs = primitives.iter().map(|it| self.geometries[it.geometry.index()].joints_needed);
        needs.max().unwrap_or(0)
    }

    pub(super) fn check_skin_fits(&self, mesh: Option<MeshId>, skin: SkinId) -> Result<()> {
        let needed = mesh.map_or(0, |mesh| self.joints_needed(&self.meshes[mesh.index()]));
        self.check_joints(skin, needed)
    }

    /// Checks that the skin of each node that draws `mesh` has this many joints.
    pub(super) fn check_skins_of(&self, mesh: MeshId, needed: usize) -> Result<()> {
        let mut skins = self.meshes.users(mesh).filter_map(|node| self.nodes[node.index()].skin);
        skins.try_for_each(|skin| self.check_joints(skin, needed))
    }

    fn check_joints(&self, skin: SkinId, needed: usize) -> Result<()> {
        let joints = self.skins.find(skin)?.joints.len();
        if needed <= joints {
            return Ok(());
        }
        let problem = format!("it has {joints} joints, and a vertex uses joint {}", needed - 1);
        Err(SceneError::Invalid { what: "skin", problem })
    }
}
