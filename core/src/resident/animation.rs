//! Keyframes, animated nodes and skins on the device.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::{DAffine3, DVec3, Quat, UVec4, Vec3, Vec4};

use super::{
    anchors::{Anchor, Anchors},
    heap::{Room, Writer},
};
use crate::{
    layout::{self, CUBIC_SPLINE, LINEAR, Link, STEP, quads_of},
    renderer::RenderError,
    scene::{Channel, Interpolation, NodeId, Playback, Property, Scene, SkinId, Track, Transform},
};

const PROPERTIES: [Property; 4] =
    [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights];

/// Where everything that animation reads lies.
pub(super) struct Animation {
    /// For each clip, its first channel.
    first_channels: Vec<u32>,
    /// For each animated node.
    links: BTreeMap<NodeId, u32>,
    /// For each skin, its first joint's anchor.
    first_joints: Vec<u32>,
    /// Each joint's node, its skin and its place there, sorted.
    joints: Vec<(NodeId, SkinId, u32)>,
}

/// The lists of times and values, each once however many channels share it.
#[derive(Default)]
pub(super) struct Keyframes<'a> {
    words: HashMap<*const f32, u32>,
    lists: Vec<(u32, &'a [f32])>,
}

impl Animation {
    pub fn new<'a>(scene: &'a Scene, room: &mut Room) -> (Self, Keyframes<'a>) {
        let mut keyframes = Keyframes::default();
        let channels = scene.clips.iter().flat_map(|clip| &clip.channels);
        for list in channels.flat_map(|channel| [&channel.times_s, &channel.values]) {
            keyframes.words.entry(list.as_ptr()).or_insert_with(|| {
                let at = room.reserve_words::<f32>(list.len());
                keyframes.lists.push((at, list));
                at
            });
        }
        let first_channels = scene
            .clips
            .iter()
            .map(|clip| room.reserve::<layout::Channel>(clip.channels.len()))
            .collect();
        let animated = scene.nodes().map(|(node, _)| node).filter(|&node| scene.is_animated(node));
        let links =
            animated.map(|node| (node, room.reserve_with::<Link, layout::Anchor>(1))).collect();
        let first_joints = scene
            .skins
            .iter()
            .map(|skin| room.reserve::<layout::Anchor>(skin.joints.len()))
            .collect();
        let mut joints = Vec::new();
        for (skin, stored) in (0..).map(SkinId).zip(&scene.skins) {
            joints.extend((0..).zip(&stored.joints).map(|(place, &(node, _))| (node, skin, place)));
        }
        joints.sort_unstable();
        (Self { first_channels, links, first_joints, joints }, keyframes)
    }

    /// The node's link, or zero.
    pub fn link_of(&self, node: NodeId) -> u32 {
        self.links.get(&node).copied().unwrap_or(0)
    }

    pub fn joints_of(&self, skin: SkinId) -> u32 {
        self.first_joints[skin.index()]
    }

    pub fn record_of(&self, anchor: Anchor) -> layout::Anchor {
        anchor.record(|link| self.link_of(link))
    }

    pub fn write(
        &self,
        keyframes: &Keyframes,
        anchors: &mut Anchors,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        for &(at, list) in &keyframes.lists {
            out.words(at, list)?;
            // Filling the quad lets the next list join this upload.
            out.words(at + list.len() as u32, &[0_u32; 3][..list.len().wrapping_neg() % 4])?;
        }
        let word_of = |list: &Arc<[f32]>| keyframes.words[&list.as_ptr()];
        let record = |channel: &Channel| layout::Channel {
            times_word: word_of(&channel.times_s),
            values_word: word_of(&channel.values),
            keys: channel.times_s.len() as u32,
            components: channel.components() as u32,
            start_s: channel.times_s[0],
            end_s: channel.times_s[channel.times_s.len() - 1],
            interpolation: match channel.interpolation {
                Interpolation::Step => STEP,
                Interpolation::Linear => LINEAR,
                Interpolation::CubicSpline => CUBIC_SPLINE,
            },
            unused: 0,
        };
        for (clip, &at) in anchors.scene.clips.iter().zip(&self.first_channels) {
            out.quads(at, &clip.channels.iter().map(record).collect::<Vec<_>>())?;
        }
        self.links.keys().try_for_each(|&node| self.write_link(node, anchors, out))?;
        for (skin, stored) in (0..).map(SkinId).zip(&anchors.scene.skins) {
            (0..stored.joints.len() as u32)
                .try_for_each(|place| self.write_joint(skin, place, anchors, out))?;
        }
        Ok(())
    }

    /// Writes again what depends on these nodes, and says whether anything does.
    pub fn rewrite(
        &self,
        nodes: &[NodeId],
        anchors: &mut Anchors,
        out: &mut Writer,
    ) -> Result<bool, RenderError> {
        let mut any = false;
        for &node in nodes.iter().filter(|node| self.links.contains_key(node)) {
            self.write_link(node, anchors, out)?;
        }
        for &node in nodes {
            let first = self.joints.partition_point(|joint| joint.0 < node);
            for &(_, skin, place) in self.joints[first..].iter().take_while(|joint| joint.0 == node)
            {
                self.write_joint(skin, place, anchors, out)?;
                any = true;
            }
        }
        Ok(any)
    }

    fn write_joint(
        &self,
        skin: SkinId,
        place: u32,
        anchors: &mut Anchors,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let (node, joint_from_bind) = anchors.scene.skins[skin.index()].joints[place as usize];
        let anchor = self.record_of(anchors.of(node).then(joint_from_bind.as_daffine3()));
        out.quads(self.joints_of(skin) + place * quads_of::<layout::Anchor>(), &[anchor]).map(drop)
    }

    fn write_link(
        &self,
        node: NodeId,
        anchors: &mut Anchors,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let scene = anchors.scene;
        let playback = scene.playback_of(node);
        let [first_channels, second_channels] =
            playback.tracks().map(|track| self.channels(scene, node, track));
        let [first_track, second_track] = playback.tracks().map(|track| timing(scene, track));
        let (fade_start_s, fade_duration_s) = match *playback {
            Playback::CrossFade { start_s, duration_s, .. } => (start_s, duration_s),
            _ => (f32::MAX, 0.0),
        };
        // What no channel moves goes into the anchor, where it keeps its precision.
        let is_translated = first_channels.x != 0 || second_channels.x != 0;
        let (folded, translation, rotation, scale) = match scene.nodes[node.index()].transform {
            Transform::Parts { translation, rotation, scale } if is_translated => {
                (DAffine3::IDENTITY, translation, rotation, scale)
            }
            Transform::Parts { translation, rotation, scale } => {
                (DAffine3::from_translation(translation), DVec3::ZERO, rotation, scale)
            }
            Transform::Matrix(ref matrix) => (**matrix, DVec3::ZERO, Quat::IDENTITY, Vec3::ONE),
        };
        let link = Link {
            translation: translation.as_vec3(),
            fade_start_s,
            rotation: rotation.normalize().into(),
            scale,
            fade_duration_s,
            first_track,
            second_track,
            first_channels,
            second_channels,
        };
        let parent =
            scene.nodes[node.index()].parent.map_or(Anchor::WORLD, |parent| anchors.of(parent));
        let after = out.quads(self.link_of(node), &[link])?;
        out.quads(after, &[self.record_of(parent.then(folded))]).map(drop)
    }

    fn channels(&self, scene: &Scene, node: NodeId, track: Option<Track>) -> UVec4 {
        let place_of = |property| {
            let clip = track?.clip;
            let index = scene.channel_index(clip, node, property)?;
            Some(self.first_channels[clip.index()] + index * quads_of::<layout::Channel>())
        };
        PROPERTIES.map(|property| place_of(property).unwrap_or(0)).into()
    }
}

fn timing(scene: &Scene, track: Option<Track>) -> Vec4 {
    track.map_or(Vec4::ZERO, |Track { clip, start_s, speed, looping }| {
        let period_s = if looping { scene.clip_durations_s[clip.index()] } else { 0.0 };
        Vec4::new(start_s, speed, period_s, 0.0)
    })
}
