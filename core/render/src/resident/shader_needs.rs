//! What a scene asks of the shaders: which features, and which pipelines for the forward passes.

use std::{collections::BTreeSet, num::NonZeroU32};

use claykiln_plan::{PipelineDescription, ShaderError};
use claykiln_scene::scene::{AlphaMode, Id, MaterialId, NodeId, Primitive, Scene, Topology};
use rayon::prelude::*;

use super::rigs;
use crate::{
    choices::DrawPath,
    forward::pipelines::{self, ForwardPass, Request},
    shaders::{Features, Variant},
};

/// A material, on triangles or on lines and points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    pub material: MaterialId,
    pub is_stroke: bool,
}

impl Use {
    pub fn of(scene: &Scene, primitive: Primitive) -> Self {
        let topology = scene.geometries[primitive.geometry.index()].data.topology;
        Self { material: primitive.material, is_stroke: topology != Topology::Triangles }
    }

    /// Sorts before every use of a material in this place.
    pub fn before(place: u32) -> Self {
        Self { material: MaterialId::new(place, NonZeroU32::MIN), is_stroke: false }
    }

    pub fn of_meshes<'a>(
        scene: &Scene,
        meshes: impl Iterator<Item = &'a Vec<Primitive>>,
    ) -> BTreeSet<Self> {
        meshes.flatten().map(|&primitive| Self::of(scene, primitive)).collect()
    }

    /// Clay shades every pixel with one shader, and keeps one triangle in each.
    pub fn is_forward(self, scene: &Scene, path: DrawPath) -> bool {
        let material = &scene.materials[self.material.index()];
        let is_see_through = material.alpha_mode == AlphaMode::Blend || material.transmits();
        let is_beyond_clay = self.is_stroke || material.graph.is_some() || is_see_through;
        is_beyond_clay || path != DrawPath::Clay
    }

    /// Clay draws every shadow that needs no graph, at a fraction of the cost. What casts none
    /// is left to the forward passes, which have no pipeline for it.
    pub fn casts_forward(self, scene: &Scene, path: DrawPath) -> bool {
        let material = &scene.materials[self.material.index()];
        let casts_none = self.is_stroke || !material.casts_shadow();
        casts_none || material.graph_shapes_shadow() || path != DrawPath::Clay
    }
}

/// All that a scene asks of the shaders.
pub(crate) struct ShaderNeeds {
    features: Features,
    pub(super) forward: Vec<(Use, Vec<Request>)>,
}

impl ShaderNeeds {
    pub fn of(scene: &Scene, path: DrawPath, of_renderer: Features) -> Result<Self, ShaderError> {
        let uses = Use::of_meshes(scene, scene.meshes.iter());
        let features = of_renderer | features_of(scene, &uses, scene.nodes.ids(), path);
        Self::with(features, scene, &uses, path)
    }

    pub(super) fn with(
        features: Features,
        scene: &Scene,
        uses: &BTreeSet<Use>,
        path: DrawPath,
    ) -> Result<Self, ShaderError> {
        let requests = |it: Use| {
            let material = &scene.materials[it.material.index()];
            let mut requests = pipelines::requests(material, it.is_stroke, features)?;
            if !it.casts_forward(scene, path) {
                requests.retain(|request| request.pass != ForwardPass::Casters);
            }
            Ok((it, requests))
        };
        let forward: Vec<_> =
            uses.iter().copied().filter(|it| it.is_forward(scene, path)).collect();
        let forward = forward.into_par_iter().map(requests).collect::<Result<_, _>>()?;
        Ok(Self { features, forward })
    }

    /// Every pipeline that a frame of the scene can need, with duplicates.
    pub fn pipelines(self) -> Result<Vec<PipelineDescription>, ShaderError> {
        let forward = self.forward.into_iter().flat_map(|(_, requests)| requests);
        let shared = Variant::all_with(self.features).map(Variant::pipeline);
        shared.chain(forward.map(|request| Ok(request.pipeline))).collect()
    }
}

/// What the shaders that all materials share must be able to do for these uses and nodes.
pub(super) fn features_of(
    scene: &Scene,
    uses: &BTreeSet<Use>,
    nodes: impl Iterator<Item = NodeId>,
    path: DrawPath,
) -> Features {
    let of_use = |it: &Use| {
        let own = Features::of(&scene.materials[it.material.index()]);
        let forward = Features::FORWARD | own & (Features::MIRROR | Features::TRANSMISSION);
        match (it.is_forward(scene, path), it.casts_forward(scene, path)) {
            (false, _) => own,
            (true, false) => forward | own & Features::MASKS,
            (true, true) => forward,
        }
    };
    let mut features: Features = uses.iter().map(of_use).collect();
    features.set(Features::RIGS, rigs::are_any_needed(scene, nodes));
    features
}
