//! Auto exposure, as an incident-light meter gives it: from the light that falls on the subject, and not
//! from any picture. So it is one value for every view and every time.

use std::{cell::Cell, f32::consts::PI};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{
    islands::{area_at_rest, area_vector},
    parts::Part,
};
use crate::{
    pose::Pose,
    scene::{Light, Material, NodeId, Primitive, Scene, Topology},
    view::View,
};

/// The points of the subject at which light is measured.
const SITES: usize = 1024;
/// The share of them that may burn, as the wall behind a punctual light does.
const BURNT_SHARE: f32 = 0.05;
/// The radiance from which a surface counts as burnt: a stop over white, where the tone maps run out.
const BURNT: f32 = 2.0;
/// What a white surface is then brought down to. It leaves room for the environment's light.
const METERED_WHITE: f32 = 0.6;

impl Scene {
    /// The exposure that keeps its own lights from burning the picture, in stops. It is zero unless they
    /// would, as those in lux and candela from a modelling program do, and is the same for every view.
    pub fn auto_exposure_stops(&self) -> f32 {
        // Metered outside the lock, since a rayon thread that waits runs other tasks meanwhile.
        let known = &self.appearance.exposure_stops;
        let stops = known.get().copied().unwrap_or_else(|| metered_stops(self));
        *known.get_or_init(|| stops)
    }

    /// Whether it draws something, and nothing that light falls on.
    pub(crate) fn is_wholly_unlit(&self) -> bool {
        *self.appearance.is_unlit.get_or_init(|| {
            let drawn =
                self.meshes.entries().filter(|&(id, _)| self.meshes.users(id).next().is_some());
            let mut primitives = drawn.flat_map(|(_, primitives)| primitives).peekable();
            let is_unlit = |primitive: &Primitive| {
                let geometry = &self.geometries[primitive.geometry.index()].data;
                self.materials[primitive.material.index()].unlit
                    || (geometry.topology != Topology::Triangles && geometry.normals.is_empty())
            };
            primitives.peek().is_some() && primitives.all(is_unlit)
        })
    }
}

/// The exposure of a run of frames. It does not follow each edit, which would flicker and cost a look
/// through the whole scene.
#[derive(Default)]
#[doc(hidden)]
pub struct HeldExposure(Cell<Option<(MeteredFor, f32)>>);

/// Which scene, how many lights it had, and whether it was empty.
type MeteredFor = (u64, usize, bool);

impl HeldExposure {
    pub fn stops_for(&self, scene: &Scene) -> f32 {
        let key = (scene.journal.identity(), scene.light_nodes.len(), scene.meshes.is_empty());
        let held = self.0.get().filter(|&(held_for, _)| held_for == key);
        let stops = held.map_or_else(|| scene.auto_exposure_stops(), |(_, stops)| stops);
        self.0.set(Some((key, stops)));
        stops
    }
}

/// A point of the subject.
struct Site<'a> {
    position: DVec3,
    normal: Vec3,
    material: &'a Material,
}

fn metered_stops(scene: &Scene) -> f32 {
    if scene.light_nodes.is_empty() {
        return 0.0;
    }
    let pose = Pose::at_rest(scene);
    let at_peak = |(node, light): (NodeId, &Light)| {
        let light = Light { intensity: scene.peak_intensity(node, light), ..*light };
        (light, pose.world_from_node[node.index()])
    };
    let lights = Vec::from_iter(scene.lights().map(at_peak));
    let subject = scene.subject_at_rest(&pose);
    let meter = |site: &Site| {
        let illuminances = lights.iter().map(|(light, place)| {
            let backward = place.z_axis.normalize_or(DVec3::Z).as_vec3();
            let (toward, fall_off) =
                light.seen_from((place.translation - site.position).as_vec3(), backward);
            let cosine = toward.dot(site.normal);
            let cosine = if site.material.double_sided { cosine.abs() } else { cosine.max(0.0) };
            light.color * (light.intensity * fall_off * cosine)
        });
        let white = (illuminances.sum::<Vec3>().max_element() / PI).min(f32::MAX);
        (white, white * albedo(site.material))
    };
    let (white, own): (Vec<_>, Vec<_>) = sites(&subject.parts).par_iter().map(meter).unzip();
    if high_percentile(own) <= BURNT {
        return 0.0;
    }
    // In tenths of a stop, as a person would type it.
    (10.0 * (METERED_WHITE / high_percentile(white)).log2()).round() / 10.0
}

fn high_percentile(mut values: Vec<f32>) -> f32 {
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    values.get((values.len() as f32 * BURNT_SHARE) as usize).copied().unwrap_or(0.0)
}

/// A guess: a map halves it, and even a black surface has highlights.
fn albedo(material: &Material) -> f32 {
    let of_map = if material.base_color_texture.is_some() { 0.5 } else { 1.0 };
    (of_map * material.base_color.truncate().max_element()).max(0.25)
}

/// Spread evenly over the area that light falls on.
fn sites<'a>(parts: &'a [Part]) -> Vec<Site<'a>> {
    let lit = Vec::from_iter(parts.iter().filter(|part| !part.posed.material.unlit));
    let mut sites = Vec::with_capacity(SITES);
    for (part, count) in shared_out(lit.iter().map(|&part| (part, part.area())), SITES) {
        let area = |&element: &u32| (element, area_at_rest(part.posed.geometry, element).length());
        for (element, count) in shared_out(part.island.elements.iter().map(area), count) {
            let corners @ [a, b, c] = part.posed.corners(element);
            let normal = area_vector(corners).normalize_or_zero().as_vec3();
            sites.extend((0..count as u32).map(|index| {
                let [u, v] = (View::jitter(index) + 0.5).as_dvec2().into();
                let position = a.lerp(b.lerp(c, v), u.sqrt());
                Site { position, normal, material: part.posed.material }
            }));
        }
    }
    sites
}

/// Shares `count` among items by their weights, and gives those that get any.
fn shared_out<T>(
    items: impl Iterator<Item = (T, f64)> + Clone,
    count: usize,
) -> impl Iterator<Item = (T, usize)> {
    let total: f64 = items.clone().map(|(_, weight)| weight).sum();
    let (mut sum, mut given) = (0.0, 0);
    items.filter_map(move |(item, weight)| {
        sum += weight;
        let share = (sum / total * count as f64).round() as usize - given;
        given += share;
        (share > 0).then_some((item, share))
    })
}
