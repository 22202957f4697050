//! What a [`Playback`] makes of one node's transform and morph weights.

use glam::{DAffine3, DQuat, DVec3, FloatExt};

use super::keyframes::Sample;
use crate::scene::{ClipId, Keys, NodeId, Playback, Property, Scene, Track, Transform};

/// A playback at one moment of the view's clock.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub scene: &'a Scene,
    pub playback: &'a Playback,
    pub time_s: f32,
}

impl Moment<'_> {
    pub fn parent_from_node(&self, node: NodeId) -> DAffine3 {
        let transform = &self.scene.nodes[node.index()].transform;
        let &Transform::Parts { translation, rotation, scale } = transform else {
            return transform.matrix();
        };
        if *self.playback == Playback::Still || !self.scene.is_animated(node) {
            return transform.matrix();
        }
        let vector = |property, own| self.value(node, property, own, |at| at.vector(), DVec3::lerp);
        let rotation = rotation.as_dquat().normalize();
        DAffine3::from_scale_rotation_translation(
            vector(Property::Scale, scale.as_dvec3()),
            self.value(node, Property::Rotation, rotation, |at| at.rotation(), DQuat::lerp),
            vector(Property::Translation, translation),
        )
    }

    pub fn morph_weight(&self, node: NodeId, target: usize) -> f32 {
        let own = self.scene.nodes[node.index()].morph_weights.get(target).copied().unwrap_or(0.0);
        self.value(
            node,
            Property::MorphWeights,
            own,
            |at| at.number(target) as f32,
            |a, b, t| FloatExt::lerp(a, b, t as f32),
        )
    }

    /// The property as each track has it, blended. `own` serves where a clip does not move it.
    pub fn value<T: Copy>(
        &self,
        node: NodeId,
        property: Property,
        own: T,
        read: impl Fn(Sample) -> T,
        blend: impl Fn(T, T, f64) -> T,
    ) -> T {
        self.blended(
            |clip| Some(self.scene.channel(clip, node, property)?.keys()),
            own,
            read,
            blend,
        )
    }

    /// The same, of any value that clips have keyframes for.
    pub fn blended<'k, T: Copy>(
        &self,
        keys_in: impl Fn(ClipId) -> Option<Keys<'k>>,
        own: T,
        read: impl Fn(Sample) -> T,
        blend: impl Fn(T, T, f64) -> T,
    ) -> T {
        let played = |track: &Track| {
            keys_in(track.clip).map_or(own, |keys| read(Sample::of(keys, self.clip_time_s(track))))
        };
        match self.playback {
            Playback::Still => own,
            Playback::Play(track) => played(track),
            Playback::CrossFade { from, to, start_s, duration_s } => {
                let elapsed_s = self.time_s - start_s;
                if elapsed_s > 0.0 && elapsed_s < *duration_s {
                    blend(played(from), played(to), f64::from(elapsed_s / duration_s))
                } else if elapsed_s >= duration_s.max(0.0) {
                    played(to)
                } else {
                    played(from)
                }
            }
        }
    }

    /// In single precision, as on the GPU, so that both meet a step's keyframe at the same moment.
    fn clip_time_s(&self, track: &Track) -> f32 {
        let time_s = track.start_s + track.speed * self.time_s;
        let duration_s = self.scene.clip_durations_s[track.clip.index()];
        if track.looping && duration_s > 0.0 { time_s.rem_euclid(duration_s) } else { time_s }
    }
}
