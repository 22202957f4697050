//! Works out the normals and the material's values at a point.

use claykiln_scene::{
    cpu_raster::{
        graph::{Evaluation, mapped_normal},
        shading_inputs::{axes, evaluation},
        triangle::Point,
    },
    graph::Output,
    scene::Encoding,
};
use glam::{DVec3, Vec3, Vec4};

use crate::layers::{Layers, MIN_ROUGHNESS};

/// All that lighting needs to know of a point.
pub(super) struct Surface {
    pub position: DVec3,
    /// Zero on a line or a point that has none.
    pub vertex_normal: Vec3,
    /// With the normal map.
    pub normal: Vec3,
    pub base_color: Vec3,
    pub alpha: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion: f32,
    pub emission: Vec3,
    pub unlit: bool,
    pub planar_reflection: bool,
    /// Most surfaces have none.
    pub layers: Option<Box<Layers>>,
}

impl Surface {
    pub fn at(point: &Point) -> Self {
        let mut surface = Self::without_graph(point);
        if let Some(graph) = evaluation(point, |output| output != Output::VertexOffset) {
            surface.replace_from(graph);
        }
        surface.roughness = surface.roughness.clamp(MIN_ROUGHNESS, 1.0);
        surface
    }

    fn without_graph(point: &Point) -> Self {
        let material = point.triangle.instance.material;
        let linear = |texture: &Option<_>| point.sample(texture.as_ref(), Encoding::Linear);
        let metallic_roughness = linear(&material.metallic_roughness_texture);
        let occlusion = linear(&material.occlusion_texture).x;
        let emission = point.sample(material.emissive_texture.as_ref(), Encoding::Srgb);
        let (axes, base_color) = (axes(point), point.base_color());
        let normal = material.normal_texture.map_or(axes.z_axis, |_| {
            mapped_normal(axes, linear(&material.normal_texture).truncate(), material.normal_scale)
        });
        Self {
            position: point.position(),
            vertex_normal: axes.z_axis,
            normal,
            base_color: base_color.truncate(),
            alpha: if base_color.w > 0.0 { base_color.w.min(1.0) } else { 0.0 },
            metallic: (material.metallic * metallic_roughness.z).clamp(0.0, 1.0),
            roughness: material.roughness * metallic_roughness.y,
            occlusion: 1.0 + material.occlusion_strength * (occlusion - 1.0),
            emission: material.emissive * emission.truncate(),
            unlit: material.unlit,
            planar_reflection: material.planar_reflection,
            layers: Layers::at(point, axes).map(Box::new),
        }
    }

    fn replace_from(&mut self, mut graph: Evaluation) {
        for (output, own) in [
            (Output::Alpha, &mut self.alpha),
            (Output::Metallic, &mut self.metallic),
            (Output::Roughness, &mut self.roughness),
            (Output::Occlusion, &mut self.occlusion),
        ] {
            *own = graph.share(output).map_or(*own, |share| share.x);
        }
        self.base_color = graph.share(Output::BaseColor).map_or(self.base_color, Vec4::truncate);
        if let Some(normal) = graph.output(Output::Normal) {
            self.normal = normal.truncate().normalize_or(self.vertex_normal);
        }
        if let Some(emission) = graph.output(Output::Emissive) {
            self.emission = emission.truncate().map(|value| value.max(0.0));
        }
    }
}
