//! How a shader is declared, and how its variants are made.
//!
//! Each feature's folder has its own WGSL, with the imports and `@if` attributes of WESL. A file is the module
//! `package::NAME` wherever it lies. `build.rs` finds them all, and every [`shaders!`] in a folder's `mod.rs`.

mod compose;
mod registry;

use std::sync::Arc;

use bitflags::bitflags;
use claykiln_plan::{
    ColorTargets, Cull, DepthState, Format, PipelineDescription, RasterState, ShaderCode,
    ShaderError,
};
use claykiln_scene::scene::{AlphaMode, Material};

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

impl Features {
    /// What the shaders must be able to do for a material.
    pub fn of(material: &Material) -> Self {
        let mut features = Self::empty();
        features.set(Self::MASKS, material.alpha_mode != AlphaMode::Opaque);
        features.set(Self::DETAIL_MAPS, material.maps()[1..].iter().any(|(map, _)| map.is_some()));
        features.set(Self::MIRROR, material.planar_reflection);
        features.set(Self::LAYERS, material.has_layers());
        features.set(Self::TRANSMISSION, material.transmits());
        features.set(Self::SUBSURFACE, material.scatters());
        features
    }
}

/// A set of [`Features`], in a constant.
macro_rules! features {
    ($($name:ident),*) => {
        $crate::shaders::Features::empty()$(.union($crate::shaders::Features::$name))*
    };
}

/// Declares a folder's shaders, each as a `static`, so that loading a scene builds those that it can need.
macro_rules! shaders {
    ($($name:ident = $shader:expr;)*) => {
        $(pub(crate) static $name: Shader = $shader;)*
        pub(crate) static SHADERS: &[&Shader] = &[$(&$name),*];
    };
}

pub(crate) use {features, shaders};

/// A WGSL module with entry points, and the conditions that it is compiled under.
#[derive(Debug)]
pub(crate) struct Shader {
    name: &'static str,
    module: &'static str,
    fixed: Features,
    varied: Features,
    needed: Features,
    excluded: Features,
    is_on_demand: bool,
    pub raster: Option<RasterState>,
}

impl Shader {
    /// A compute shader with one variant, which every scene needs. No other has its `name`.
    pub const fn new(name: &'static str, module: &'static str) -> Self {
        let none = Features::empty();
        Self {
            name,
            module,
            fixed: none,
            varied: none,
            needed: none,
            excluded: none,
            is_on_demand: false,
            raster: None,
        }
    }

    /// It always has these. If they are the compute rasteriser or forward surfaces, it is only for those.
    pub const fn with(self, fixed: Features) -> Self {
        Self { fixed, needed: fixed.intersection(features![COMPUTE_RASTER, FORWARD]), ..self }
    }

    /// It takes these from the renderer and the scene.
    pub const fn varying(self, varied: Features) -> Self {
        Self { varied, ..self }
    }

    /// Only a scene with all of these needs it.
    pub const fn only_for(self, needed: Features) -> Self {
        Self { needed: self.needed.union(needed), ..self }
    }

    /// No scene with any of these needs it.
    pub const fn not_for(self, excluded: Features) -> Self {
        Self { excluded, ..self }
    }

    /// Only inspection uses it, so the first frame to do so builds it.
    pub const fn on_demand(self) -> Self {
        Self { is_on_demand: true, ..self }
    }

    /// It draws the front faces of triangles into these targets.
    pub const fn drawing(self, colors: &[Format], depth: Option<DepthState>) -> Self {
        Self {
            raster: Some(RasterState {
                colors: ColorTargets::new(colors),
                depth,
                cull: Cull::Back,
                blend: false,
            }),
            ..self
        }
    }

    /// It lays them over what is there.
    pub const fn blending(mut self) -> Self {
        if let Some(raster) = &mut self.raster {
            raster.blend = true;
        }
        self
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Shader {}

impl std::hash::Hash for Shader {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// A shader with every condition settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shader: &'static Shader,
    features: Features,
}

impl Variant {
    pub fn of(shader: &'static Shader, mut features: Features) -> Self {
        // Beside layers, the plain maps cost too little to be worth variants without them.
        if (features & shader.varied).contains(Features::LAYERS) {
            features |= Features::DETAIL_MAPS;
        }
        Self { shader, features: shader.fixed | (features & shader.varied) }
    }

    /// Every variant that a frame can need, whatever its view, but for each material's own.
    pub fn all_with(features: Features) -> impl Iterator<Item = Self> {
        let is_needed = move |it: &&Shader| {
            !it.is_on_demand && features.contains(it.needed) && !features.intersects(it.excluded)
        };
        registry::shaders().filter(is_needed).map(move |shader| Self::of(shader, features))
    }

    /// Those that inspection adds.
    pub fn on_demand(features: Features) -> impl Iterator<Item = Self> {
        registry::shaders()
            .filter(|it| it.is_on_demand)
            .map(move |shader| Self::of(shader, features))
    }

    pub fn code(self) -> Result<Arc<ShaderCode>, ShaderError> {
        compose::code(self)
    }

    pub fn pipeline(self) -> Result<PipelineDescription, ShaderError> {
        Ok(PipelineDescription { shader: self.code()?, raster: self.shader.raster })
    }
}
