//! Which primitives the forward passes draw, and with which pipelines.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::{instances, materials};
use crate::{
    frame::FrameBuilder,
    layout::{CASTS_FORWARD, FIRST_CASCADE_VIEW, IS_FORWARD, NEEDS_STAND_IN},
    plan::{Cull, PipelineDescription, PipelineId, ShaderError},
    renderer::DrawPath,
    scene::{AlphaMode, MaterialId, Primitive, Scene, Topology},
    shaders::{
        Features, Variant,
        forward::{self, ForwardPass, Request},
    },
};

/// A material, on triangles or on lines and points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    material: MaterialId,
    is_stroke: bool,
}

impl Use {
    pub fn of(scene: &Scene, primitive: Primitive) -> Self {
        let topology = scene.geometries[primitive.geometry.index()].data.topology;
        Self { material: primitive.material, is_stroke: topology != Topology::Triangles }
    }

    /// Clay shades every pixel with one shader, and keeps one triangle in each.
    pub fn is_forward(self, scene: &Scene, path: DrawPath) -> bool {
        let material = &scene.materials[self.material.index()];
        let is_beyond_clay =
            self.is_stroke || material.graph.is_some() || material.alpha_mode == AlphaMode::Blend;
        is_beyond_clay || path != DrawPath::Clay
    }

    /// Clay draws every shadow that needs no graph, at a fraction of the cost.
    fn casts_forward(self, scene: &Scene, path: DrawPath) -> bool {
        let is_shaped = scene.materials[self.material.index()].graph_shapes_shadow();
        self.is_stroke || is_shaped || path != DrawPath::Clay
    }
}

/// All that a scene asks of the shaders.
pub(crate) struct Demands {
    pub features: Features,
    forward: Vec<(Use, Vec<Request>)>,
}

impl Demands {
    pub fn of(scene: &Scene, path: DrawPath, of_renderer: Features) -> Result<Self, ShaderError> {
        let uses = scene.meshes.iter().flatten().map(|&primitive| Use::of(scene, primitive));
        let (forward, clay): (BTreeSet<_>, _) = uses.partition(|it| it.is_forward(scene, path));
        let of_material = |it: &Use| Features::of(&scene.materials[it.material.index()]);
        let mut features = of_renderer | clay.iter().map(of_material).collect();
        features |= forward.iter().map(of_material).collect::<Features>() & Features::MIRROR;
        let clay_casts = forward.iter().filter(|it| !it.casts_forward(scene, path));
        features |= clay_casts.map(of_material).collect::<Features>() & Features::MASKS;
        features.set(Features::FORWARD, !forward.is_empty());
        features.set(Features::RIGS, instances::are_any_rigged(scene));
        let requests = |it: Use| {
            let material = &scene.materials[it.material.index()];
            let mut requests = forward::requests(material, it.is_stroke, features)?;
            if !it.casts_forward(scene, path) {
                requests.retain(|request| request.pass != ForwardPass::Casters);
            }
            Ok((it, requests))
        };
        Ok(Self {
            features,
            forward: forward.into_par_iter().map(requests).collect::<Result<_, _>>()?,
        })
    }

    /// Every pipeline that a frame of the scene can need, with duplicates.
    pub fn pipelines(self) -> Result<Vec<PipelineDescription>, ShaderError> {
        let forward = self.forward.into_iter().flat_map(|(_, requests)| requests);
        let shared = Variant::all_with(self.features).map(Variant::pipeline);
        shared.chain(forward.map(|request| Ok(request.pipeline))).collect()
    }
}

/// How the forward passes draw one [`Use`].
#[derive(Clone)]
pub(crate) struct Technique {
    /// Those of its instances.
    pub flags: u32,
    /// For each pass and each [`Cull`], a place in [`Techniques::pipelines`].
    ranks: [[Option<u32>; 3]; ForwardPass::ALL.len()],
}

impl Technique {
    /// Whether the forward passes draw it in a view. The twin of `is_drawn_by_clay` in `instances.wgsl`.
    pub fn draws(&self, view: u32, stands_in: bool) -> bool {
        let waits = stands_in && self.flags & NEEDS_STAND_IN != 0;
        !waits && (view < FIRST_CASCADE_VIEW || self.flags & CASTS_FORWARD != 0)
    }

    pub fn rank(&self, pass: ForwardPass, cull: Cull) -> Option<u32> {
        self.ranks[pass as usize][cull as usize]
    }
}

pub(crate) struct Techniques {
    /// Draws are sorted by their place here, which unlike an id does not depend on earlier scenes.
    pub pipelines: Vec<PipelineId>,
    /// For each material: on triangles, and on lines and points.
    by_material: Vec<[Option<Technique>; 2]>,
}

impl Techniques {
    /// Lists the scene's pipelines with `frame`.
    pub(super) fn new(
        scene: &Scene,
        demands: Demands,
        path: DrawPath,
        frame: &mut FrameBuilder,
    ) -> Result<Self, ShaderError> {
        frame.use_features(demands.features)?;
        let has_every_shader = frame.has_every_shader();
        let (mut pipelines, mut ranks) = (Vec::new(), HashMap::new());
        let mut by_material = vec![[None, None]; scene.materials.len()];
        for (it @ Use { material, is_stroke }, requests) in demands.forward {
            let flags = materials::instance_flags(&scene.materials[material.index()])
                | materials::bits([
                    (IS_FORWARD, true),
                    (CASTS_FORWARD, it.casts_forward(scene, path)),
                ]);
            let mut technique = Technique { flags, ranks: Default::default() };
            for Request { pass, cull, pipeline } in requests {
                let id = frame.pipeline(pipeline);
                let rank = *ranks.entry(id).or_insert_with(|| {
                    pipelines.push(id);
                    pipelines.len() as u32 - 1
                });
                technique.ranks[pass as usize][cull as usize] = Some(rank);
                if !(has_every_shader && frame.is_ready(id)) {
                    technique.flags |= NEEDS_STAND_IN;
                }
            }
            by_material[material.index()][usize::from(is_stroke)] = Some(technique);
        }
        Ok(Self { pipelines, by_material })
    }

    /// `None` if Clay draws it.
    pub fn of(&self, scene: &Scene, primitive: Primitive) -> Option<&Technique> {
        let Use { material, is_stroke } = Use::of(scene, primitive);
        self.by_material[material.index()][usize::from(is_stroke)].as_ref()
    }
}
