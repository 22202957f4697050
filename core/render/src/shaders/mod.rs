//! The list of shaders, and the variants that are made of them.
//!
//! The modules in this folder are the library that the passes' shaders import. All are WGSL with
//! the imports and `@if` attributes of WESL.

mod compose;
pub(crate) mod forward;
mod synthetic;

use bitflags::bitflags;
use claykiln_plan::{
    Cull, DepthState, Format, PipelineDescription, RasterState, ShaderError, backend::Limits,
};
use forward::ForwardPass;
use rayon::prelude::*;

bitflags! {
    /// The conditions that shaders test with `@if`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        /// The renderer reaches textures through the table.
        const BINDLESS = 1;
        /// It rasterises in compute, and so has 64-bit atomics and subgroups.
        const COMPUTE_RASTER = 1 << 1;
        /// The scene has instances that move or deform.
        const RIGS = 1 << 2;
        /// It has masked materials.
        const MASKS = 1 << 3;
        /// It has maps beside the base colour's.
        const DETAIL_MAPS = 1 << 4;
        /// It has materials that show the planar reflection.
        const MIRROR = 1 << 5;
        /// It has surfaces that the forward passes draw.
        const FORWARD = 1 << 6;
        /// The shader has a material graph's code.
        const GRAPH = 1 << 7;
        /// It draws lines and points.
        const STROKES = 1 << 8;
        /// It works out where its vertices were a frame ago.
        const LABELS = 1 << 9;
        /// It works on the shadow maps.
        const DEPTH_ONLY = 1 << 10;
        /// It writes what the library otherwise declares read-only.
        const WRITES_POSES = 1 << 11;
        const WRITES_VERTICES = 1 << 12;
        const WRITES_LISTS = 1 << 13;
        const WRITES_PYRAMIDS = 1 << 14;
        const WRITES_BINS = 1 << 15;
        /// It counts the triangles over each pixel.
        const OVERDRAW = 1 << 16;
        /// The scene has materials that are more than metallic-roughness.
        const LAYERS = 1 << 17;
        /// Some of them show what lies behind.
        const TRANSMISSION = 1 << 18;
        /// Some that Clay draws scatter light below their surface.
        const SUBSURFACE = 1 << 19;
        /// It is the first, or the last, of an effect's passes, which share one source.
        const FIRST_STEP = 1 << 21;
        const LAST_STEP = 1 << 22;
    }
}

/// What there is to know of one shader.
struct Entry {
    name: &'static str,
    source: &'static str,
    /// What it always has.
    fixed: Features,
    /// What it takes from the renderer and the scene.
    varied: Features,
}

macro_rules! shaders {
    ($($name:ident: $file:literal, [$($fixed:ident),*], [$($varied:ident),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Shader { $($name),* }

        impl Shader {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            fn entry(self) -> Entry {
                match self {$(Self::$name => Entry {
                    name: stringify!($name),
                    source: include_str!(concat!("../passes/", $file, ".wgsl")),
                    fixed: Features::empty() $(| Features::$fixed)*,
                    varied: Features::empty() $(| Features::$varied)*,
                }),*}
            }
        }
    };
}

shaders! {
    Instances: "instances", [WRITES_POSES, WRITES_LISTS], [COMPUTE_RASTER, RIGS];
    Clusters: "clusters", [WRITES_LISTS], [COMPUTE_RASTER];
    Deform: "deform", [WRITES_VERTICES], [];
    SmallTriangles: "small_triangles", [COMPUTE_RASTER, WRITES_LISTS], [MIRROR];
    SmallCasters: "small_triangles", [COMPUTE_RASTER, WRITES_LISTS, DEPTH_ONLY], [];
    LargeTriangles: "large_triangles", [COMPUTE_RASTER], [BINDLESS, MASKS, MIRROR];
    LargeCasters: "large_triangles", [COMPUTE_RASTER, DEPTH_ONLY], [BINDLESS, MASKS];
    Order: "order", [WRITES_LISTS], [];
    HardwareTriangles: "hardware", [], [BINDLESS, MASKS, MIRROR];
    HardwareCasters: "hardware", [DEPTH_ONLY], [BINDLESS, MASKS];
    CameraPyramid: "pyramid", [WRITES_PYRAMIDS], [COMPUTE_RASTER];
    Receivers: "receivers", [], [COMPUTE_RASTER, MIRROR];
    ReceiverPyramid: "pyramid", [WRITES_PYRAMIDS, DEPTH_ONLY], [];
    WipeShadows: "wipe_shadows", [COMPUTE_RASTER], [];
    BinLights: "bin_lights", [WRITES_BINS], [];
    ContactDistances: "contact", [FIRST_STEP], [COMPUTE_RASTER];
    ContactSearch: "contact", [], [];
    ContactBlur: "contact", [LAST_STEP], [];
    Shade: "shade", [], [BINDLESS, COMPUTE_RASTER, DETAIL_MAPS, MIRROR, LAYERS];
    Subsurface: "subsurface", [], [];
    Backdrop: "backdrop", [], [];
    KeepPlacements: "motion", [], [];
    DepthAndMotion: "post/depth_and_motion", [], [COMPUTE_RASTER, RIGS];
    DefocusHalve: "post/depth_of_field", [FIRST_STEP], [];
    DefocusGather: "post/depth_of_field", [], [];
    DefocusBlend: "post/depth_of_field", [LAST_STEP], [];
    Temporal: "post/temporal", [], [];
    Upscale: "post/upscale", [], [];
    StreakTiles: "post/motion_blur", [FIRST_STEP], [];
    Streaks: "post/motion_blur", [], [];
    BloomSelect: "post/bloom", [FIRST_STEP], [];
    BloomHalve: "post/bloom", [], [];
    BloomSum: "post/bloom", [LAST_STEP], [];
    Display: "display", [], [];
    Linear: "linear", [], [];
    Labels: "labels", [RIGS], [BINDLESS, COMPUTE_RASTER, DETAIL_MAPS];
    Pick: "pick", [], [COMPUTE_RASTER];
    Explain: "explain", [], [COMPUTE_RASTER];
    Debug: "debug", [], [COMPUTE_RASTER];
    Overdraw: "hardware", [OVERDRAW], [];
    ForwardDeform: "forward_deform", [WRITES_VERTICES], [];
    ForwardReceivers: "forward_receivers", [], [];
    SeedShadows: "wipe_shadows", [COMPUTE_RASTER, FORWARD], [];
    WipeLabels: "wipe_labels", [COMPUTE_RASTER, FORWARD], [];
    ForwardDepth: "forward_depth", [FORWARD], [BINDLESS, MASKS, MIRROR, GRAPH, STROKES];
    ForwardShade: "forward_shade", [FORWARD], [BINDLESS, COMPUTE_RASTER, DETAIL_MAPS, MIRROR, GRAPH, STROKES, LAYERS];
    ForwardLabels: "forward_labels", [FORWARD, LABELS, MASKS], [BINDLESS, COMPUTE_RASTER, RIGS, DETAIL_MAPS, GRAPH, STROKES];
}

/// Those that only inspection uses.
const ON_DEMAND: [Shader; 3] = [Shader::Explain, Shader::Debug, Shader::Overdraw];

/// A shader with every condition settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shader: Shader,
    features: Features,
}

impl Variant {
    pub fn of(shader: Shader, mut features: Features) -> Self {
        let Entry { fixed, varied, .. } = shader.entry();
        // Beside layers, the plain maps cost too little to be worth variants without them.
        if (features & varied).contains(Features::LAYERS) {
            features |= Features::DETAIL_MAPS;
        }
        Self { shader, features: fixed | (features & varied) }
    }

    /// Every variant that a frame can need, whatever its view, but for [each material's](forward).
    pub fn all_with(features: Features) -> impl Iterator<Item = Self> {
        let is_needed = move |shader: &&Shader| match shader {
            Shader::Order | Shader::HardwareTriangles | Shader::HardwareCasters => {
                !features.contains(Features::COMPUTE_RASTER)
            }
            Shader::Deform => features.contains(Features::RIGS),
            Shader::Subsurface => features.contains(Features::SUBSURFACE),
            Shader::Backdrop => features.contains(Features::TRANSMISSION),
            Shader::ForwardDeform => features.contains(Features::FORWARD | Features::RIGS),
            Shader::ForwardReceivers => features.contains(Features::FORWARD),
            Shader::ForwardDepth | Shader::ForwardShade | Shader::ForwardLabels => false,
            _ if ON_DEMAND.contains(shader) => false,
            _ => features
                .contains(shader.entry().fixed & (Features::COMPUTE_RASTER | Features::FORWARD)),
        };
        Shader::ALL.iter().filter(is_needed).map(move |&shader| Self::of(shader, features))
    }

    pub fn pipeline(self) -> Result<PipelineDescription, ShaderError> {
        Ok(PipelineDescription { shader: compose::code(self)?, raster: self.raster() })
    }

    /// A forward material chooses its own faces and blending.
    fn raster(self) -> Option<RasterState> {
        let (color, depth) = match self.shader {
            Shader::HardwareTriangles => (Some(Format::Rg32Uint), DepthState::TestAndWrite),
            Shader::HardwareCasters | Shader::ForwardDepth => (None, DepthState::TestAndWrite),
            Shader::ForwardShade => (Some(Format::Rgba16Float), DepthState::Test),
            Shader::ForwardLabels => (Some(Format::Rgba32Uint), DepthState::TestAndWrite),
            Shader::Overdraw => {
                let color = Some(Format::Rgba16Float);
                return Some(RasterState { color, depth: None, cull: Cull::Back, blend: true });
            }
            _ => return None,
        };
        Some(RasterState { color, depth: Some(depth), cull: Cull::Back, blend: false })
    }
}

/// A pipeline for every variant that any scene can need on a device with these limits. Those for
/// graphs call all that a graph can.
pub fn every_variant(limits: &Limits) -> Result<Vec<PipelineDescription>, ShaderError> {
    let mut possible = Features::RIGS | Features::MASKS | Features::DETAIL_MAPS | Features::MIRROR;
    possible |= Features::FORWARD | Features::GRAPH | Features::STROKES;
    possible |= Features::LAYERS | Features::TRANSMISSION | Features::SUBSURFACE;
    possible.set(Features::BINDLESS, limits.has_table());
    possible.set(Features::COMPUTE_RASTER, limits.wide_atomics);
    let subsets = (0..=possible.bits()).map(Features::from_bits_retain);
    let with = |features| {
        Variant::all_with(features)
            .chain(ForwardPass::ALL.map(|pass| pass.variant(features)))
            .chain(ON_DEMAND.map(|shader| Variant::of(shader, features)))
    };
    let mut variants: Vec<_> =
        subsets.filter(|&subset| possible.contains(subset)).flat_map(with).collect();
    variants.sort_by_key(|variant| (variant.shader as usize, variant.features.bits()));
    variants.dedup();
    variants.into_par_iter().map(Variant::pipeline).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use claykiln_plan::SlotKind;

    #[test]
    fn every_variant_compiles() {
        let limits = Limits { table_slots: [1; 4], wide_atomics: true, ..Limits::WEBGPU };
        let pipelines = every_variant(&limits).unwrap_or_else(|error| panic!("{error}"));
        assert!(pipelines.len() > Shader::ALL.len());
    }

    #[test]
    fn the_portable_variants_keep_within_the_default_limits_of_webgpu() {
        for PipelineDescription { shader, .. } in every_variant(&Limits::WEBGPU).unwrap() {
            let count = |is_kind: fn(&SlotKind) -> bool| {
                shader.slots.iter().filter(|slot| is_kind(&slot.kind)).count()
            };
            assert!(count(|kind| matches!(kind, SlotKind::Buffer { .. })) <= 8, "{}", shader.name);
            assert!(
                count(|kind| matches!(kind, SlotKind::StorageImage(_))) <= 4,
                "{}",
                shader.name
            );
            assert!(
                count(|kind| matches!(kind, SlotKind::Texture { .. })) <= 16,
                "{}",
                shader.name
            );
            let portable = naga::valid::Capabilities::default();
            let mut validator = naga::valid::Validator::new(Default::default(), portable);
            assert!(validator.validate(&shader.parse().unwrap().0).is_ok(), "{}", shader.name);
        }
    }
}
