//! Keyframes, animated nodes and skins on the device.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, hash_map::Entry},
    sync::Arc,
};

use claykiln_scene::scene::{
    Changes, Channel, Interpolation, NodeId, Playback, Property, Scene, SkinId, Track, Transform,
};
use glam::{DAffine3, DVec3, Quat, UVec4, Vec3, Vec4};

use super::{
    allocator::{Allocated, Allocator},
    anchors::{Anchor, Anchors},
    buffers::Writer,
};
use crate::{
    error::RenderError,
    layout::{self, CUBIC_SPLINE, LINEAR, Link, STEP, quads_of},
};

const PROPERTIES: [Property; 4] =
    [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights];

/// Where everything that animation reads lies.
#[derive(Default)]
pub(super) struct Animation {
    clips: Vec<Option<Allocated<PlacedClip>>>,
    /// The lists of times and values by their addresses, each once however many channels share it.
    lists: HashMap<usize, Keyframes>,
    unwritten_lists: Vec<usize>,
    /// For the place of each animated node.
    links: BTreeMap<u32, Allocated<u32>>,
    skins: Vec<Option<Allocated<PlacedSkin>>>,
    /// The places of each joint's node and of its skin, and its index there.
    joints: BTreeSet<[u32; 3]>,
}

struct PlacedClip {
    first_channel: u32,
    lists: Vec<usize>,
}

struct PlacedSkin {
    /// Its first joint's anchor.
    first_joint: u32,
    joints: Vec<[u32; 3]>,
}

struct Keyframes {
    /// Held, so that no other list gets its address.
    list: Arc<[f32]>,
    word: Allocated<u32>,
    channels: usize,
}

impl Animation {
    /// Finds room for the clips, skins and animated nodes that have changed.
    pub fn place(&mut self, scene: &Scene, changes: &Changes, allocator: &mut Allocator) {
        self.clips.resize_with(scene.clips.len(), || None);
        self.skins.resize_with(scene.skins.len(), || None);
        changes.clips.iter().for_each(|&place| self.place_clip(scene, place, allocator));
        changes.skins.iter().for_each(|&place| self.place_skin(scene, place, allocator));
        for &place in &changes.nodes {
            // A link stays where it is, since the nodes below name it.
            if scene.nodes.id_at(place).is_some_and(|node| scene.is_animated(node)) {
                let reservation =
                    || allocator.allocate(|it| it.reserve_with::<Link, layout::Anchor>(1));
                _ = self.links.entry(place).or_insert_with(reservation);
            } else {
                allocator.release(self.links.remove(&place));
            }
        }
    }

    fn place_clip(&mut self, scene: &Scene, place: u32, allocator: &mut Allocator) {
        let channels = &scene.clips[place as usize].channels;
        let lists = || channels.iter().flat_map(|channel| [&channel.times_s, &channel.values]);
        for list in lists() {
            let keyframes = self.lists.entry(address(list)).or_insert_with(|| {
                self.unwritten_lists.push(address(list));
                let word = allocator.allocate(|it| it.reserve_words::<f32>(list.len()));
                Keyframes { list: list.clone(), word, channels: 0 }
            });
            keyframes.channels += 1;
        }
        let earlier = self.clips[place as usize].replace(allocator.allocate(|it| PlacedClip {
            first_channel: it.reserve::<layout::Channel>(channels.len()),
            lists: lists().map(address).collect(),
        }));
        for &list in earlier.iter().flat_map(|clip| &clip.lists) {
            if let Entry::Occupied(mut keyframes) = self.lists.entry(list) {
                keyframes.get_mut().channels -= 1;
                allocator.release((keyframes.get().channels == 0).then(|| keyframes.remove().word));
            }
        }
        allocator.release(earlier);
    }

    fn place_skin(&mut self, scene: &Scene, place: u32, allocator: &mut Allocator) {
        let earlier = self.skins[place as usize].take();
        earlier.iter().flat_map(|skin| &skin.joints).for_each(|it| _ = self.joints.remove(it));
        allocator.release(earlier);
        let joints = (0..).zip(&scene.skins[place as usize].joints);
        let joints: Vec<_> = joints.map(|(index, (node, _))| [node.0, place, index]).collect();
        self.joints.extend(&joints);
        self.skins[place as usize] = Some(allocator.allocate(|it| PlacedSkin {
            first_joint: it.reserve::<layout::Anchor>(joints.len()),
            joints,
        }));
    }

    /// The node's link, or zero.
    pub fn link_of(&self, node: NodeId) -> u32 {
        self.links.get(&node.0).map_or(0, |at| **at)
    }

    pub fn joints_of(&self, skin: SkinId) -> u32 {
        self.skins[skin.index()].as_ref().map_or(0, |skin| skin.first_joint)
    }

    fn channels_of(&self, clip: u32) -> u32 {
        self.clips[clip as usize].as_ref().map_or(0, |clip| clip.first_channel)
    }

    pub fn record_of(&self, anchor: Anchor) -> layout::Anchor {
        anchor.record(|link| self.link_of(link))
    }

    pub fn write_clips(
        &mut self,
        scene: &Scene,
        places: &[u32],
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        for Keyframes { list, word, .. } in
            self.unwritten_lists.drain(..).map(|it| &self.lists[&it])
        {
            out.words(**word, list)?;
            // Filling the quad lets the next list join this upload.
            out.words(**word + list.len() as u32, &[0_u32; 3][..list.len().wrapping_neg() % 4])?;
        }
        let word_of = |list: &Arc<[f32]>| *self.lists[&address(list)].word;
        let record = |channel: &Channel| layout::Channel {
            times_word: word_of(&channel.times_s),
            values_word: word_of(&channel.values),
            keys: channel.times_s.len() as u32,
            components: channel.keys().components() as u32,
            start_s: channel.times_s[0],
            end_s: channel.times_s[channel.times_s.len() - 1],
            interpolation: match channel.interpolation {
                Interpolation::Step => STEP,
                Interpolation::CubicSpline => CUBIC_SPLINE,
                _ => LINEAR,
            },
            unused: 0,
        };
        for &place in places {
            let records: Vec<_> = scene.clips[place as usize].channels.iter().map(record).collect();
            out.quads(self.channels_of(place), &records)?;
        }
        Ok(())
    }

    /// Writes the joints of `skins`, and the links and joints of `nodes`. Says whether there was a joint.
    pub fn write(
        &self,
        nodes: &[NodeId],
        skins: &[u32],
        anchors: &mut Anchors,
        out: &mut Writer,
    ) -> Result<bool, RenderError> {
        for &node in nodes.iter().filter(|node| self.links.contains_key(&node.0)) {
            self.write_link(node, anchors, out)?;
        }
        let of_nodes =
            nodes.iter().flat_map(|it| self.joints.range([it.0, 0, 0]..[it.0 + 1, 0, 0]));
        let of_skins =
            skins.iter().flat_map(|&it| &self.skins[it as usize]).flat_map(|it| &it.joints);
        let joints: BTreeSet<_> =
            of_nodes.chain(of_skins).map(|&[_, skin, index]| (skin, index)).collect();
        for &(skin, index) in &joints {
            self.write_joint(anchors.scene.skins.id_of(skin), index, anchors, out)?;
        }
        Ok(!joints.is_empty())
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
            ref whole => (whole.matrix(), DVec3::ZERO, Quat::IDENTITY, Vec3::ONE),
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
            Some(self.channels_of(clip.0) + index * quads_of::<layout::Channel>())
        };
        PROPERTIES.map(|property| place_of(property).unwrap_or(0)).into()
    }
}

fn address(list: &Arc<[f32]>) -> usize {
    list.as_ptr().addr()
}

fn timing(scene: &Scene, track: Option<Track>) -> Vec4 {
    track.map_or(Vec4::ZERO, |Track { clip, start_s, speed, looping, .. }| {
        let period_s = if looping { scene.clip_durations_s[clip.index()] } else { 0.0 };
        Vec4::new(start_s, speed, period_s, 0.0)
    })
}
