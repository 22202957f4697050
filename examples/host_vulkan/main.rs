//! Draws on the program's own Vulkan device, into its own image:
//! `cargo run --example host_vulkan -- model.glb model.png`.

#![expect(unsafe_code, reason = "every Vulkan call is unsafe")]

mod gpu;

use claykiln::{
    Renderer,
    host::{VulkanDevice, VulkanImage, ash_0_38::vk},
    import,
    view::{Camera, View},
};

const SIZE: vk::Extent2D = vk::Extent2D { width: 512, height: 512 };
const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, png] = &arguments[..] else {
        return Err("usage: host_vulkan MODEL OUT.png".into());
    };
    let scene = import::from_path(model, &Default::default())?.scene;
    let view = View::new(Camera::framing(scene.bounds(0.0), 1.0), [SIZE.width, SIZE.height]);

    // A swapchain's image serves as well, between submissions that wait for it and signal it.
    let gpu = gpu::Gpu::open()?;
    let image = gpu.image(FORMAT, SIZE)?;

    // SAFETY: the device has what the renderer needs, drops after it, and is this thread's alone.
    let device = unsafe { VulkanDevice::new(&gpu.instance, gpu.physical, &gpu.device, gpu.queue) };
    let mut renderer = Renderer::on_device(device, &Default::default())?;
    renderer.submit(&scene, &view)?;
    let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
    // SAFETY: the image is as it is described, and `read` waits for the queue.
    renderer.copy_to(unsafe { VulkanImage::new(image.raw, FORMAT, SIZE, layout) })?;

    image::save_buffer(png, &image.read()?, SIZE.width, SIZE.height, image::ColorType::Rgba8)?;
    Ok(())
}
