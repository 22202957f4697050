//! Lights, cameras and materials at one time. The CPU samples them for every backend.

use std::{borrow::Cow, f32::consts::FRAC_PI_2};

use arrayvec::ArrayVec;
use glam::{DVec3, DVec4, FloatExt, Vec3};

use super::playback::Moment;
use crate::{
    scene::{
        Interpolation, Light, LightKind, Material, MaterialAnimation, MaterialId, NodeId, Operand,
        Playback, Property, Scene,
    },
    view::Projection,
};

impl Scene {
    /// The light on `node` when the view's clock reads `time_s`, if it carries one.
    #[doc(hidden)]
    pub fn light_at(&self, node: NodeId, time_s: f32) -> Option<Light> {
        let mut light = *self.node(node)?.light.as_deref()?;
        if !self.is_animated(node) {
            return Some(light);
        }
        let moment = Moment { scene: self, playback: self.playback_of(node), time_s };
        let number =
            |property, own: f32| (moment.number(node, property, own.into()) as f32).max(0.0);
        let color = moment.value(
            node,
            Property::LightColor,
            light.color.into(),
            |at| at.vector(),
            DVec3::lerp,
        );
        light.color = color.as_vec3().clamp(Vec3::ZERO, light.color.max(Vec3::ONE));
        light.intensity = number(Property::LightIntensity, light.intensity).min(f32::MAX);
        let range = number(Property::LightRange, light.range.unwrap_or(0.0));
        light.range = (range > 0.0).then_some(range);
        if let LightKind::Spot { inner_rad, outer_rad } = &mut light.kind {
            *inner_rad = number(Property::SpotInnerAngle, *inner_rad).min(inner_rad.max(FRAC_PI_2));
            *outer_rad = number(Property::SpotOuterAngle, *outer_rad).min(outer_rad.max(FRAC_PI_2));
        }
        Some(light)
    }

    /// Every light at that time, with its node.
    #[doc(hidden)]
    pub fn lights_at(&self, time_s: f32) -> impl Iterator<Item = (NodeId, Light)> {
        self.light_nodes.iter().filter_map(move |&node| Some((node, self.light_at(node, time_s)?)))
    }

    /// The most intensity that the light on `node` has at rest, or at a keyframe of any clip.
    pub(crate) fn peak_intensity(&self, node: NodeId, light: &Light) -> f32 {
        let channels = self.clips.ids().filter(|_| self.is_animated(node));
        let channels =
            channels.filter_map(|clip| self.channel(clip, node, Property::LightIntensity));
        let values = channels.flat_map(|channel| {
            let has_tangents = usize::from(channel.interpolation == Interpolation::CubicSpline);
            channel.values.iter().skip(has_tangents).step_by(1 + 2 * has_tangents)
        });
        values.copied().fold(light.intensity, f32::max)
    }

    /// The lens on `node` at that time. Where keyframes make it invalid, it is as at rest.
    pub(super) fn projection_at(&self, node: NodeId, time_s: f32) -> Option<Projection> {
        let rest = *self.node(node)?.camera.as_deref()?;
        let moment = Moment { scene: self, playback: self.playback_of(node), time_s };
        let number = |property, own| moment.number(node, property, own);
        let (near, far) = rest.depth_range();
        let (near, far) = (number(Property::CameraNear, near), number(Property::CameraFar, far));
        let posed = match rest {
            Projection::Perspective { vertical_fov_rad, min_aspect, .. } => {
                Projection::perspective(number(Property::CameraFov, vertical_fov_rad), near)
                    .with_far(far)
                    .with_min_aspect(Some(number(
                        Property::CameraAspect,
                        min_aspect.unwrap_or(0.0),
                    )))
            }
            Projection::Orthographic { half_height, min_aspect, .. } => {
                let half_width =
                    number(Property::CameraHalfWidth, half_height * min_aspect.unwrap_or(0.0));
                let half_height = number(Property::CameraHalfHeight, half_height);
                Projection::orthographic(half_height, near, far)
                    .with_min_aspect(Some((half_width / half_height).abs()))
            }
            Projection::Pinhole { intrinsics, .. } => {
                Projection::pinhole(intrinsics, near).with_far(far)
            }
        };
        Some(if self.is_animated(node) && posed.validate().is_ok() { posed } else { rest })
    }

    /// The material at that time.
    #[doc(hidden)]
    pub fn material_at(&self, id: MaterialId, time_s: f32) -> Cow<'_, Material> {
        let mut material = Cow::Borrowed(&self.materials[id.index()]);
        let Some(animation) = self.material_animations.get(&id) else { return material };
        let Some(playback) = self.playback_changing(animation) else { return material };
        let moment = Moment { scene: self, playback, time_s };
        let value = |operand: &Operand| {
            let keys_in = |clip| Some(operand.keys.iter().rfind(|it| it.clip == clip)?.keys());
            moment.blended(keys_in, operand.rest.into(), |at| at.numbers(), DVec4::lerp).as_vec4()
        };
        for (target, operands) in &animation.0 {
            target.set(material.to_mut(), &operands.iter().map(value).collect::<ArrayVec<_, 3>>());
        }
        material
    }

    /// Nodes share a material, so one playback speaks for all: the scene's if it plays a clip that
    /// changes the material, and otherwise that of the first node which does.
    fn playback_changing(&self, animation: &MaterialAnimation) -> Option<&Playback> {
        let changes = |playback: &&Playback| {
            let mut tracks = playback.tracks().into_iter().flatten();
            tracks.any(|track| animation.clips().any(|clip| clip == track.clip))
        };
        let of_nodes = self.playbacks.iter().filter(|(_, playback)| changes(playback));
        Some(&self.playback).filter(changes).or_else(|| Some(of_nodes.min_by_key(|it| it.0)?.1))
    }
}

impl Moment<'_> {
    fn number(&self, node: NodeId, property: Property, own: f64) -> f64 {
        // A far plane may be infinite, and has no value part of the way.
        let blend =
            |from: f64, to: f64, share| if from == to { from } else { from.lerp(to, share) };
        self.value(node, property, own, |at| at.number(0), blend)
    }
}
