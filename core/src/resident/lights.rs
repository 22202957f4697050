//! Lights on the device. The host places the few that are animated, and writes no other twice.

use glam::DVec3;

use super::{anchors::Anchors, heap::Writer};
use crate::{
    bounds::Aabb,
    layout::{self, cell_of, cell_origin},
    renderer::RenderError,
    scene::{Light, LightKind, NodeId, Scene},
};

pub(crate) struct Lights {
    /// Directional ones first, and the sun first of all.
    order: Vec<(NodeId, Light)>,
    /// Each node's place in `order`, sorted.
    places: Vec<(NodeId, u32)>,
    /// The places of those below an animated node, and the time that they were written for.
    moving: Vec<u32>,
    written_s: Option<f32>,
    pub directional: u32,
    pub toward_sun: Option<DVec3>,
    /// Round all that the lights with a range have reached.
    pub reach: Aabb,
}

impl Lights {
    pub(super) fn new(anchors: &mut Anchors) -> Self {
        let (scene, sun) = (anchors.scene, anchors.scene.sun());
        let mut order: Vec<_> = scene.lights().map(|(node, &light)| (node, light)).collect();
        order.sort_by_key(|&(node, light)| {
            (light.kind != LightKind::Directional, Some(node) != sun)
        });
        let mut places: Vec<_> = order.iter().map(|&(node, _)| node).zip(0..).collect();
        let moving = places.iter().filter(|&&(node, _)| anchors.of(node).link.is_some());
        let moving = moving.map(|&(_, place)| place).collect();
        places.sort_unstable();
        let directional =
            order.partition_point(|(_, light)| light.kind == LightKind::Directional) as u32;
        Self {
            order,
            places,
            moving,
            written_s: None,
            directional,
            toward_sun: None,
            reach: Aabb::EMPTY,
        }
    }

    pub fn count(&self) -> u32 {
        self.order.len() as u32
    }

    /// Writes the lights that may not be where they were: at first, all.
    pub(super) fn update(
        &mut self,
        scene: &Scene,
        edited: &[NodeId],
        time_s: f32,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let Some(written_s) = self.written_s.replace(time_s) else {
            return (0..self.count()).try_for_each(|place| self.write(scene, place, time_s, out));
        };
        let has_moved = written_s != time_s;
        for index in (0..self.moving.len()).filter(|_| has_moved) {
            self.write(scene, self.moving[index], time_s, out)?;
        }
        for node in edited {
            let Ok(found) = self.places.binary_search_by_key(node, |&(node, _)| node) else {
                continue;
            };
            let place = self.places[found].1;
            if !(has_moved && self.moving.binary_search(&place).is_ok()) {
                self.write(scene, place, time_s, out)?;
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        scene: &Scene,
        place: u32,
        time_s: f32,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let (node, light) = self.order[place as usize];
        let world_from_node = scene.world_from_node(node, time_s).unwrap_or_default();
        let (position, backward) =
            (world_from_node.translation, world_from_node.matrix3.z_axis.normalize_or(DVec3::Z));
        if place == 0 && self.directional > 0 {
            self.toward_sun = Some(backward);
        }
        if let Some(range) =
            light.range.filter(|range| place >= self.directional && range.is_finite())
        {
            self.reach = self.reach.union(Aabb::around(position, DVec3::splat(range.into())));
        }
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner_rad, outer_rad } => {
                let scale = 1.0 / (inner_rad.cos() - outer_rad.cos()).max(0.001);
                (scale, -outer_rad.cos() * scale)
            }
            _ => (0.0, 1.0),
        };
        let cell = cell_of(position);
        let record = layout::Light {
            position: (position - cell_origin(cell)).as_vec3(),
            inverse_range: light.range.map_or(0.0, |range| range.abs().max(1e-18).recip()),
            cell,
            cone_scale,
            backward: backward.as_vec3(),
            cone_offset,
            color: light.color * light.intensity,
            unused: 0,
        };
        out.items(out.buffers.lights, place, &[record])
    }
}
