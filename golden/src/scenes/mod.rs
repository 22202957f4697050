//! The golden scenes: small, generated, and each aimed at one feature.

mod forward;
mod graphs;
mod gtao;
mod lamps;
mod layers;
mod lighting;
mod materials;
mod motion;
mod post;
mod space;
mod stage;

use claykiln_plan::backend::Backend;
use claykiln_render::{error::RenderError, renderer::GpuRenderer};
use claykiln_scene::{
    picture::Picture,
    scene::Scene,
    view::{Effects, Labels, View},
};
#[cfg(all(test, feature = "compare"))]
pub(crate) use materials::bumps;
pub use stage::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material, matte};

/// A scene that has a stored picture.
#[derive(Clone, Copy, Debug)]
pub struct GoldenScene {
    /// The stem of its files.
    pub name: &'static str,
    /// Makes the same scene and view each time.
    pub build: fn() -> (Scene, View),
    /// If it is not a finished picture, how many frames lead up to it. They are
    /// [`View::MOTION_INTERVAL_S`] apart, and the last is at the view's time.
    pub frames: Option<u32>,
}

impl GoldenScene {
    /// Whether the reference draws it. If not, its stored picture comes from Vulkan.
    pub fn is_for_the_reference(&self) -> bool {
        self.frames.is_none() && (self.build)().1.effects == Effects::NONE
    }

    /// Draws it on a device.
    pub async fn draw<B: Backend>(
        &self,
        renderer: &mut GpuRenderer<B>,
    ) -> Result<Picture, RenderError> {
        let (scene, mut view) = (self.build)();
        let Some(frames) = self.frames else { return renderer.render(&scene, &view).await };
        let (end_s, labels) = (view.time_s, view.labels);
        renderer.load(&scene, &view, &mut |_| ())?;
        for left in (0..frames).rev() {
            view.time_s = end_s - left as f32 * View::MOTION_INTERVAL_S;
            view.labels = if left == 0 { labels } else { Labels::NONE };
            renderer.submit(&scene, &view)?;
            renderer.finish().await?;
        }
        renderer.picture().await
    }
}

/// A sequence is listed as `name * frames`.
macro_rules! golden_scenes {
    ($($module:ident: [$($name:ident $(* $frames:literal)?),* $(,)?],)*) => {
        vec![$($(GoldenScene {
            name: stringify!($name),
            build: $module::$name,
            frames: [$($frames)?].into_iter().next(),
        }),*),*]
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
        gtao: [ambient_occlusion, bounced_light],
        layers: [layers, layer_maps, transmission, subsurface],
        forward: [blending, strokes],
        graphs: [graphs, vertex_offset],
        post: [temporal * 8, upscaling * 12, depth_of_field, motion_blur, bloom],
    }
}

/// The golden scene with this name.
pub fn find(name: &str) -> Option<GoldenScene> {
    all().into_iter().find(|golden| golden.name == name)
}
