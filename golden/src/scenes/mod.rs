//! The golden scenes: small, generated, and each aimed at one feature.

mod forward;
mod graphs;
mod lamps;
mod lighting;
mod materials;
mod motion;
mod space;
mod stage;

use claykiln_core::{scene::Scene, view::View};
#[cfg(all(test, feature = "compare"))]
pub(crate) use materials::bumps;
pub use stage::{BLUE, GREEN, RED, Stage, WHITE, YELLOW, checker, material, matte};

/// A scene that has a stored picture.
#[derive(Clone, Copy, Debug)]
pub struct GoldenScene {
    /// The stem of its files.
    pub name: &'static str,
    /// Makes the same scene and view each time.
    pub build: fn() -> (Scene, View),
}

macro_rules! golden_scenes {
    ($($module:ident: [$($name:ident),* $(,)?],)*) => {
        vec![$($(GoldenScene { name: stringify!($name), build: $module::$name }),*),*]
    };
}

/// Every golden scene.
pub fn all() -> Vec<GoldenScene> {
    golden_scenes! {
        materials: [
            metal_rough, maps, normal_map, samplers, mips, odd_textures, uv_sets, vertex_colors,
            mask, double_sided,
        ],
        lighting: [
            punctual_lights, thousand_lights, cascades, environment, tone_neutral, tone_aces,
            tone_agx, tone_none, reflection,
        ],
        lamps: [lamp_shadows],
        space: [mirrored, flat_normals, orthographic, near_plane, far_from_origin, anti_aliasing],
        motion: [
            interpolations, skin, mirrored_skin, morphs, cross_fade, beyond_rest_bounds,
            motion_vectors,
        ],
        forward: [blending, strokes],
        graphs: [graphs, vertex_offset],
    }
}

/// The golden scene with this name.
pub fn find(name: &str) -> Option<GoldenScene> {
    all().into_iter().find(|golden| golden.name == name)
}
