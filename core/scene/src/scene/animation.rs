//! Keyframes, and how they are played.

use std::{collections::HashSet, sync::Arc};

use super::{ClipId, NodeId, SceneError};

/// Channels that play together.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// A name for people.
    pub name: Option<String>,
    /// Where two channels move the same property, the later one counts.
    pub channels: Vec<Channel>,
    /// The time of the last keyframe that it has for a material.
    #[doc(hidden)]
    pub material_end_s: f32,
}

impl Clip {
    /// A clip with no name.
    pub fn new(channels: Vec<Channel>) -> Self {
        Self { name: None, channels, material_end_s: 0.0 }
    }

    /// The time of the last keyframe.
    pub fn duration_s(&self) -> f32 {
        let ends = self.channels.iter().filter_map(|channel| channel.times_s.last());
        ends.copied().fold(self.material_end_s, f32::max)
    }
}

/// The keyframes of one property of one node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node that moves. An original and its copies from [`Scene::duplicate`](super::Scene::duplicate)
    /// count as one node here: to move just one of them, [play](super::Scene::play) the clip on it.
    pub node: NodeId,
    /// What moves.
    pub property: Property,
    /// What happens between keyframes.
    pub interpolation: Interpolation,
    /// In rising order.
    pub times_s: Arc<[f32]>,
    /// For each keyframe its components; for a cubic spline, in-tangent, value and out-tangent.
    pub values: Arc<[f32]>,
}

impl Channel {
    /// A channel from its parts.
    pub fn new(
        node: NodeId,
        property: Property,
        interpolation: Interpolation,
        times_s: Arc<[f32]>,
        values: Arc<[f32]>,
    ) -> Self {
        Self { node, property, interpolation, times_s, values }
    }

    #[doc(hidden)]
    pub fn keys(&self) -> Keys<'_> {
        Keys { interpolation: self.interpolation, times_s: &self.times_s, values: &self.values }
    }
}

/// Keyframes, whatever they move.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Keys<'a> {
    pub interpolation: Interpolation,
    pub times_s: &'a [f32],
    pub values: &'a [f32],
}

impl Keys<'_> {
    fn values_a_key(self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// The numbers in one value.
    pub fn components(self) -> usize {
        self.values.len() / (self.times_s.len() * self.values_a_key()).max(1)
    }

    /// With no count of `components`, any will do.
    pub fn validate(
        self,
        components: Option<usize>,
        seen: &mut SeenKeys,
    ) -> Result<(), SceneError> {
        let invalid = |problem: &str| {
            Err(SceneError::Invalid { what: "animation channel", problem: problem.into() })
        };
        let times_s = unless_seen(self.times_s, &mut seen.times);
        let values = unless_seen(self.values, &mut seen.values);
        if !times_s.iter().chain(values).all(|number| number.is_finite()) {
            return invalid("a keyframe is not a finite number");
        }
        if self.times_s.is_empty() || !times_s.is_sorted() {
            return invalid("it needs at least one keyframe, with times in rising order");
        }
        let components = components.unwrap_or(self.components().max(1));
        if self.values.len() != self.times_s.len() * self.values_a_key() * components {
            return invalid("the number of values does not fit the number of times");
        }
        Ok(())
    }
}

/// The keyframes that have been checked, by their addresses, so it must not outlast them. Thousands
/// of channels may share one long list.
#[derive(Default)]
#[doc(hidden)]
pub struct SeenKeys {
    times: HashSet<*const f32>,
    values: HashSet<*const f32>,
}

fn unless_seen<'a>(numbers: &'a [f32], seen: &mut HashSet<*const f32>) -> &'a [f32] {
    if seen.insert(numbers.as_ptr()) { numbers } else { &[] }
}

/// What a channel moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target.
    MorphWeights,
    /// Three numbers, for the node's light. The rest are one number each.
    LightColor,
    /// In lux or candela.
    LightIntensity,
    /// In metres.
    LightRange,
    /// In radians.
    SpotInnerAngle,
    /// In radians.
    SpotOuterAngle,
    /// Of the node's camera, if that is a perspective: its vertical field of view, in radians.
    CameraFov,
    /// Of a perspective: its `min_aspect`.
    CameraAspect,
    /// Of an orthographic camera: half the width that must show.
    CameraHalfWidth,
    /// Of an orthographic camera.
    CameraHalfHeight,
    /// The distance of the near plane.
    CameraNear,
    /// The distance of the far plane.
    CameraFar,
}

impl Property {
    /// Whether it is a part of a node's transform, which a matrix has none of.
    #[doc(hidden)]
    pub fn is_of_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale)
    }

    /// The numbers in one value. Morph weights have any count.
    #[doc(hidden)]
    pub fn components(self) -> Option<usize> {
        match self {
            Self::MorphWeights => None,
            Self::Rotation => Some(4),
            Self::Translation | Self::Scale | Self::LightColor => Some(3),
            _ => Some(1),
        }
    }
}

/// What happens between keyframes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// The earlier one holds.
    Step,
    /// A straight line; for rotations, the shorter arc at constant speed.
    Linear,
    /// A cubic Hermite spline.
    CubicSpline,
}

/// A clip on the view's clock: the clip's time is `start_s + speed * time_s`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// What plays.
    pub clip: ClipId,
    /// The clip's time when the view's is zero.
    pub start_s: f32,
    /// 1 is as authored; negative plays backward.
    pub speed: f32,
    /// Whether the clip's time wraps round its duration. Otherwise the end poses hold.
    pub looping: bool,
}

impl Track {
    /// `clip`, over and over, at its own speed.
    pub fn looping(clip: ClipId) -> Self {
        Self { clip, start_s: 0.0, speed: 1.0, looping: true }
    }

    /// `clip`, once, at its own speed.
    pub fn once(clip: ClipId) -> Self {
        Self { looping: false, ..Self::looping(clip) }
    }

    /// The same track, with another start and speed.
    #[must_use]
    pub fn timed(self, start_s: f32, speed: f32) -> Self {
        Self { start_s, speed, ..self }
    }
}

/// What moves a node and those below it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Playback {
    /// Nothing: the nodes' own transforms and weights are the pose, and the host may set them.
    #[default]
    Still,
    /// One clip.
    Play(Track),
    /// One clip, giving way to another. Each property blends along a straight line (a rotation
    /// along the shorter one, then normalised); one that a clip does not move has the node's value.
    #[non_exhaustive]
    CrossFade {
        /// What plays until `start_s`.
        from: Track,
        /// What plays after `start_s + duration_s`.
        to: Track,
        /// On the view's clock.
        start_s: f32,
        /// Zero cuts at once.
        duration_s: f32,
    },
}

impl Playback {
    /// `from` gives way to `to` over `duration_s`, once the view's clock reads `start_s`.
    pub fn cross_fade(from: Track, to: Track, start_s: f32, duration_s: f32) -> Self {
        Self::CrossFade { from, to, start_s, duration_s }
    }

    /// The tracks that play: none, one, or the two of a cross-fade.
    #[doc(hidden)]
    pub fn tracks(&self) -> [Option<Track>; 2] {
        match *self {
            Self::Still => [None, None],
            Self::Play(track) => [Some(track), None],
            Self::CrossFade { from, to, .. } => [Some(from), Some(to)],
        }
    }
}

impl From<Track> for Playback {
    fn from(track: Track) -> Self {
        Self::Play(track)
    }
}
