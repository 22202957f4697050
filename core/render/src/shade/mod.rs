//! Deferred shading: from a visibility buffer to radiance. `docs/internals/shading.md` has the formulas.
//!
//! Punctual lights are first binned into the columns, rows and slices of each view. A pixel tests only those that
//! are in all three of its own (after Drobot, "Improved Culling for Tiled and Clustered Rendering").

use claykiln_plan::{BufferId, Format, ImageDescription, ImageId, ImageUse};
use glam::UVec3;

use crate::{
    frame_graph::{FrameGraph, Inputs, PassBuilder, Sizing},
    gpu_scene::GpuScene,
    gtao::AmbientLight,
    layout::LIGHT_SLABS,
    raster::VisibilityBuffer,
    shaders::{Features, Shader, features, shaders},
    shadows::ShadowMaps,
    sky::Sky,
    subsurface::Scattered,
    views::{ViewKind, ViewRow},
};

shaders! {
    BIN_LIGHTS = Shader::new("BinLights", "bin_lights").with(features![WRITES_BINS]);
    SHADE = Shader::new("Shade", "shade").varying(features![BINDLESS, COMPUTE_RASTER, DETAIL_MAPS, MIRROR, LAYERS]);
}

/// All that lights a surface, whether it is shaded here or by the forward passes.
#[derive(Clone, Copy)]
pub(crate) struct Lighting<'a> {
    pub scene: &'a GpuScene,
    pub sky: &'a Sky,
    light_bins: BufferId,
    shadow_maps: ShadowMaps,
    pub ambient: AmbientLight,
    /// The radiance of the mirror's view, once that is shaded.
    pub reflection: Option<ImageId>,
}

impl<'a> Lighting<'a> {
    /// With every point out in the open, and no reflection.
    pub fn new(
        scene: &'a GpuScene,
        sky: &'a Sky,
        light_bins: BufferId,
        shadow_maps: ShadowMaps,
    ) -> Self {
        Self {
            scene,
            sky,
            light_bins,
            shadow_maps,
            ambient: AmbientLight::default(),
            reflection: None,
        }
    }
}

impl Inputs for Lighting<'_> {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.with(self.scene)
            .with(self.sky)
            .with(&self.shadow_maps)
            .with(&self.ambient)
            .read("light_bins", self.light_bins)
            .read("reflection", self.reflection)
    }
}

/// Finds the lights that reach each part of the shaded `views`.
pub(crate) fn bin_lights(frame: &mut FrameGraph, scene: &GpuScene, views: &[ViewRow]) -> BufferId {
    let groups = UVec3::new(scene.punctual_lights.div_ceil(32), 3, views.len() as u32);
    let bins = frame.transient_buffer::<u32>(
        "light_bins",
        (groups.element_product() * LIGHT_SLABS).into(),
        Sizing::Exact,
    );
    if groups.x > 0 {
        frame
            .pass("bin lights", &BIN_LIGHTS)
            .with(scene)
            .write("light_bins", bins)
            .dispatch(groups);
    }
    bins
}

/// Gives the radiance of what `visible` holds, and of the sky behind. Surfaces that scatter also leave
/// their light in `scattered`.
pub(crate) fn deferred(
    frame: &mut FrameGraph,
    lighting: &Lighting,
    visible: &VisibilityBuffer,
    scattered: &Scattered,
) -> ImageId {
    let [pass, image] = if visible.kind == ViewKind::Mirror {
        ["shade mirror", "mirror radiance"]
    } else {
        ["shade", "radiance"]
    };
    let is_drawn_over = lighting.scene.features.contains(Features::FORWARD);
    let usage = if is_drawn_over { ImageUse::StorageAndTarget } else { ImageUse::Storage };
    let radiance =
        frame.transient(ImageDescription::flat(image, Format::Rgba16Float, visible.size, usage));
    frame
        .pass(pass, &SHADE)
        .with(lighting)
        .with(visible)
        .with(scattered)
        .write("shaded", radiance)
        .cover(visible.size);
    radiance
}
