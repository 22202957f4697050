//! Block-compressed textures: less memory where they stay so, and the same picture everywhere.

use std::{cell::Cell, rc::Rc};

use claykiln_golden::{
    check_against,
    compare::Tolerance,
    scenes::{SceneBuilder, material},
};
use claykiln_plan::{
    FramePlan, PipelineDescription,
    backend::{Backend, DeviceError, DeviceInfo, FrameResults},
    pipeline_sort::{BuildOptions, BuildReport},
};
use claykiln_render::{choices::Choices, renderer::GpuRenderer};
use claykiln_scene::{
    demo::shapes,
    glam::UVec2,
    scene::{Image, Material, Scene, Texture},
    view::View,
};
use claykiln_vulkan::VulkanBackend;
use pollster::block_on;

use crate::device::{Draw, Renderer};

on_every_device!(it_draws_as_the_reference_from_its_own_mip_levels);

/// No multiple of a block, and neither is any of its levels.
const SIZE: UVec2 = UVec2::new(501, 250);

/// Random blocks, which meet every mode of BC7. Each level is unlike the others.
fn noise(level_count: u32) -> Image {
    let mut random = fastrand::Rng::with_seed(7);
    let level = |level: u32| {
        let grid = (SIZE >> level).max(UVec2::ONE).map(|side| side.div_ceil(4));
        // The lowest bit that is set gives the mode.
        let block = |_| ((random.u128(..) | 1) << random.u32(..8)).to_le_bytes();
        (0..grid.element_product()).map(block).collect()
    };
    Image::from_bc7(SIZE, (0..level_count).map(level).collect()).unwrap()
}

/// Panels at distances that reach several levels.
fn panels(image: Image, surface: impl Fn(Texture) -> Material) -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let texture = Texture::new(stage.scene.add_image(image));
    for (x, z) in [(-0.6, 0.0), (0.6, -2.0), (3.0, -6.0)] {
        stage.object(shapes::quad([1.0; 2]), surface(texture), [x, 0.0, z]);
    }
    stage.seen_from([0.0, 0.0, 2.0], [0.0; 3])
}

fn colored(texture: Texture) -> Material {
    material(|m| (m.base_color_texture, m.unlit) = (Some(texture), true))
}

fn occluded(texture: Texture) -> Material {
    material(|m| m.occlusion_texture = Some(texture))
}

fn it_draws_as_the_reference_from_its_own_mip_levels(renderer: &mut Renderer) {
    for (name, (scene, view)) in [
        ("compressed colours", panels(noise(9), colored)),
        ("compressed occlusion", panels(noise(9), occluded)),
        ("compressed with few levels", panels(noise(2), occluded)),
    ] {
        renderer.assert_draws_as_the_reference(name, &scene, &view);
    }
}

/// Vulkan under another name, so that even lavapipe is trusted to decode sRGB. It adds up uploads.
struct Metered {
    vulkan: VulkanBackend,
    info: DeviceInfo,
    uploaded_bytes: Rc<Cell<usize>>,
}

impl Backend for Metered {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError> {
        self.vulkan.build_ahead(requests, options, progress)
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        self.uploaded_bytes.update(|bytes| bytes + plan.upload_bytes.len());
        self.vulkan.submit(plan)
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError> {
        self.vulkan.collect(results)
    }

    async fn finish_all_but(&mut self, newest: usize) -> Result<(), DeviceError> {
        self.vulkan.finish_all_but(newest).await
    }
}

#[test]
fn on_the_bindless_tier_it_takes_a_quarter_of_the_bytes() {
    let vulkan = VulkanBackend::open(None).unwrap();
    let mut info = vulkan.info().clone();
    info.name = "a device".into();
    let uploaded_bytes = Rc::default();
    let backend = Metered { vulkan, info, uploaded_bytes: Rc::clone(&uploaded_bytes) };
    let mut renderer = GpuRenderer::new(backend, Choices::default()).unwrap();
    let mut upload = |image: Image, surface: fn(Texture) -> Material| {
        let (scene, view) = panels(image, surface);
        let expected = claykiln_reference::render(&scene, &view).unwrap();
        let actual = block_on(renderer.render(&scene, &view)).unwrap();
        check_against(&expected, &Tolerance::SAME_PICTURE, "compressed", "vulkan", &actual)
            .unwrap();
        uploaded_bytes.take() as f64
    };
    // The first frame also sends the sky.
    upload(noise(1), occluded);
    for surface in [occluded, colored] {
        // Without its smaller levels the same image goes as plain texels.
        let (plain, compressed) = (upload(noise(1), surface), upload(noise(9), surface));
        let texels = f64::from(SIZE.element_product()) * 4.0 / 3.0;
        let saved_per_texel = (plain - compressed) / texels;
        assert!((2.9..3.1).contains(&saved_per_texel), "{plain} and {compressed} bytes");
    }
}
