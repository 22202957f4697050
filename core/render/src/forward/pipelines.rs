//! Lists the pipelines that the forward passes need for a material.

use std::sync::Arc;

use claykiln_plan::{Cull, DepthState, Format, PipelineDescription, RasterState, ShaderError};
use claykiln_scene::{
    graph::Output,
    scene::{AlphaMode, Material},
};
use rayon::prelude::*;

use crate::{
    forward::synthetic,
    shaders::{Features, Shader, Variant, features},
};

// A material chooses its own faces and blending.
static DEPTH: Shader = Shader::new("ForwardDepth", "forward_depth")
    .with(features![FORWARD])
    .varying(features![BINDLESS, MASKS, MIRROR, GRAPH, STROKES])
    .drawing(&[], Some(DepthState::TestAndWrite));
static SHADE: Shader = Shader::new("ForwardShade", "forward_shade")
    .with(features![FORWARD])
    .varying(features![BINDLESS, COMPUTE_RASTER, DETAIL_MAPS, MIRROR, GRAPH, STROKES, LAYERS])
    .drawing(&[Format::Rgba16Float], Some(DepthState::Test));
static LABELS: Shader = Shader::new("ForwardLabels", "forward_labels")
    .with(features![FORWARD, LABELS, MASKS])
    .varying(features![BINDLESS, COMPUTE_RASTER, RIGS, DETAIL_MAPS, GRAPH, STROKES])
    .drawing(&[Format::Rgba32Uint], Some(DepthState::TestAndWrite));

/// So that 99,500 synthetic requests, as many as Detroit has pipelines, have over 2,000 shapes.
const REQUESTS_A_SHAPE: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ForwardPass {
    /// Lays down a view's depth, so that each of its pixels is shaded once.
    Depth,
    Casters,
    Shade,
    Labels,
}

/// One pipeline that a material needs.
pub(crate) struct Request {
    pub pass: ForwardPass,
    pub cull: Cull,
    pub pipeline: PipelineDescription,
}

impl ForwardPass {
    pub const ALL: [Self; 4] = [Self::Depth, Self::Casters, Self::Shade, Self::Labels];

    pub fn variant(self, mut features: Features) -> Variant {
        // Lines and points cover few pixels, which are not worth variants of their own.
        if features.contains(Features::STROKES) {
            features |= Features::MASKS | Features::DETAIL_MAPS | Features::RIGS;
            features -= Features::LAYERS;
        }
        match self {
            Self::Depth => Variant::of(&DEPTH, features),
            Self::Casters => Variant::of(&DEPTH, features - Features::MIRROR),
            Self::Shade => Variant::of(&SHADE, features),
            Self::Labels => Variant::of(&LABELS, features),
        }
    }

    /// Whether it needs one of a graph's outputs. Without the others, more graphs share its shader.
    fn needs(self, output: Output, material: &Material) -> bool {
        match output {
            _ if self == Self::Shade => true,
            Output::VertexOffset => true,
            Output::Alpha => material.alpha_mode != AlphaMode::Opaque,
            Output::Normal => self == Self::Labels,
            _ => false,
        }
    }

    /// The faces that it drops in each of its pipelines for a material. An edit may turn any instance
    /// over, so one that drops a side has a pipeline for either.
    fn culls(self, material: &Material, is_stroke: bool) -> &'static [Cull] {
        let is_blended = material.alpha_mode == AlphaMode::Blend;
        match self {
            Self::Depth if is_blended => &[],
            Self::Casters if is_stroke || !material.casts_shadow() => &[],
            _ if is_stroke => &[Cull::None],
            Self::Shade if is_blended => &[Cull::Back, Cull::Front],
            _ if material.double_sided => &[Cull::None],
            _ => &[Cull::Back, Cull::Front],
        }
    }
}

/// The pipelines for `material` on triangles, or on lines and points. `of_scene` has the features of
/// the renderer and the scene.
pub(crate) fn requests(
    material: &Material,
    is_stroke: bool,
    of_scene: Features,
) -> Result<Vec<Request>, ShaderError> {
    let of_others = Features::MASKS | Features::DETAIL_MAPS | Features::LAYERS;
    let mut features = (of_scene - of_others) | Features::of(material);
    features.set(Features::STROKES, is_stroke);
    let mut requests = Vec::new();
    for pass in ForwardPass::ALL {
        let culls = pass.culls(material, is_stroke);
        if culls.is_empty() {
            continue;
        }
        let program = material.graph.as_ref().map(|graph| graph.program());
        let code = program.and_then(|program| program.wgsl(|output| pass.needs(output, material)));
        features.set(Features::GRAPH, code.is_some());
        let variant = pass.variant(features);
        let template = variant.code()?;
        let shader = code.map_or(template.clone(), |code| Arc::new(template.with_tail(code)));
        let blend = pass == ForwardPass::Shade && material.alpha_mode == AlphaMode::Blend;
        requests.extend(culls.iter().map(|&cull| {
            let raster = variant.shader.raster.map(|state| RasterState { cull, blend, ..state });
            Request { pass, cull, pipeline: PipelineDescription { shader: shader.clone(), raster } }
        }));
    }
    Ok(requests)
}

/// The first `count` requests of a made-up game, whose materials share a limited number of shapes.
pub(crate) fn synthetic_requests(
    count: usize,
    of_renderer: Features,
) -> Result<Vec<PipelineDescription>, ShaderError> {
    let (shapes, mut all) = (count.div_ceil(REQUESTS_A_SHAPE) as u64, Vec::with_capacity(count));
    let mut first_seed = 0;
    while all.len() < count {
        let of_shape =
            |shape| requests(&synthetic::material(shape, first_seed + shape), false, of_renderer);
        let round: Result<Vec<_>, _> = (0..shapes).into_par_iter().map(of_shape).collect();
        all.extend(round?.into_iter().flatten().map(|request| request.pipeline));
        first_seed += shapes;
    }
    all.truncate(count);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use claykiln_scene::graph::Graph;

    use super::*;

    const VERSION_1: &str = include_str!("../../../scene/src/graph/version_1.json");

    #[test]
    fn the_code_of_every_node_compiles_in_every_pass_on_both_tiers() {
        let graph = Some(Graph::from_json(VERSION_1).unwrap());
        let alpha_mode = AlphaMode::Mask(0.5);
        let material = Material { graph, alpha_mode, double_sided: true, ..Default::default() };
        for tier in [Features::empty(), Features::BINDLESS] {
            for request in requests(&material, false, tier).unwrap() {
                request.pipeline.shader.parse().unwrap_or_else(|error| panic!("{error}"));
            }
        }
    }
}
