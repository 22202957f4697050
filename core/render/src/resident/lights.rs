//! Lights on the device. The host places the few that are animated, and writes no other twice.

use claykiln_scene::{
    bounds::Aabb,
    scene::{Light, LightKind, NodeId, Scene},
    shadows::punctual_maps::PunctualLight,
};
use glam::{DAffine3, DVec3};

use super::{anchors::Anchors, buffers::Writer};
use crate::{
    error::RenderError,
    layout::{self, cell_of, cell_origin},
};

pub(crate) struct Lights {
    /// Directional ones first, and the sun first of all.
    order: Vec<(NodeId, Light)>,
    /// The same, where they were last written.
    pub placed: Vec<PunctualLight>,
    /// Each node's place in the scene and in `order`, sorted.
    places: Vec<(u32, u32)>,
    /// The places of those below an animated node, and the time that they were written for.
    moving: Vec<u32>,
    written_s: f32,
    unwritten: Vec<u32>,
    pub directional: u32,
    pub toward_sun: Option<DVec3>,
    /// Round all that the lights with a range have reached.
    pub reach: Aabb,
}

impl Default for Lights {
    fn default() -> Self {
        let (order, places, moving, written_s, unwritten, directional, toward_sun) =
            Default::default();
        Self {
            order,
            placed: Vec::new(),
            places,
            moving,
            written_s,
            unwritten,
            directional,
            toward_sun,
            reach: Aabb::EMPTY,
        }
    }
}

impl Lights {
    /// Lists the lights again, and notes the places that hold another now.
    pub(super) fn place(&mut self, anchors: &mut Anchors) {
        let (scene, sun) = (anchors.scene, anchors.scene.sun());
        let mut order: Vec<_> = scene.lights().map(|(node, &light)| (node, light)).collect();
        order.sort_by_key(|&(node, light)| {
            (light.kind != LightKind::Directional, Some(node) != sun)
        });
        let listed = || (0..).zip(&order);
        let changed = listed().filter(|&(place, it)| self.order.get(place as usize) != Some(it));
        self.unwritten.extend(changed.map(|(place, _)| place));
        let moving = listed().filter(|(_, (node, _))| anchors.of(*node).link.is_some());
        self.moving = moving.map(|(place, _)| place).collect();
        self.places = listed().map(|(place, (node, _))| (node.0, place)).collect();
        self.places.sort_unstable();
        let known = self.placed.len().min(order.len());
        self.placed.splice(
            known..,
            order[known..].iter().map(|it| PunctualLight::new(it.1, DAffine3::IDENTITY)),
        );
        self.directional = order.partition_point(|it| it.1.kind == LightKind::Directional) as u32;
        (self.order, self.toward_sun) = (order, self.toward_sun.filter(|_| sun.is_some()));
    }

    pub fn count(&self) -> u32 {
        self.order.len() as u32
    }

    /// Writes the lights that may not be as they were. `edited` are the places of nodes.
    pub(super) fn update(
        &mut self,
        scene: &Scene,
        edited: impl Iterator<Item = u32>,
        time_s: f32,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        if std::mem::replace(&mut self.written_s, time_s) != time_s {
            self.unwritten.extend(&self.moving);
        }
        let found =
            edited.filter_map(|node| self.places.binary_search_by_key(&node, |it| it.0).ok());
        self.unwritten.extend(found.map(|found| self.places[found].1));
        self.unwritten.sort_unstable_by_key(|&place| std::cmp::Reverse(place));
        self.unwritten.dedup();
        while let Some(place) = self.unwritten.pop() {
            self.write(scene, place, time_s, out)?;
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
        let (node, listed) = self.order[place as usize];
        let light = scene.nodes[node.index()].light.as_deref().copied().unwrap_or(listed);
        self.order[place as usize].1 = light;
        let light = scene.light_at(node, time_s).unwrap_or(light);
        let world_from_node = scene.world_from_node(node, time_s).unwrap_or_default();
        self.placed[place as usize] = PunctualLight::new(light, world_from_node);
        let PunctualLight { position, backward, .. } = self.placed[place as usize];
        if place == 0 && self.directional > 0 {
            self.toward_sun = Some(backward);
        }
        if let Some(range) =
            light.range.filter(|range| place >= self.directional && range.is_finite())
        {
            self.reach = self.reach.union(Aabb::around(position, DVec3::splat(range.into())));
        }
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner_rad, outer_rad, .. } => {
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
