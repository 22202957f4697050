//! Draws on the program's own wgpu device, into its own texture:
//! `cargo run --example host_wgpu -- model.glb model.png`.

mod gpu;

use claykiln::{
    Renderer,
    host::wgpu_31 as wgpu,
    import,
    view::{Camera, View},
};

const SIDE: u32 = 512;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, png] = &arguments[..] else { return Err("usage: host_wgpu MODEL OUT.png".into()) };
    let scene = import::from_path(model, &Default::default())?.scene;
    let view = View::new(Camera::framing(scene.bounds(0.0), 1.0), [SIDE; 2]);

    // A surface's current texture serves as well.
    let gpu = gpu::Gpu::open(wgpu::Limits::defaults())?;
    let texture = gpu.texture(wgpu::TextureFormat::Rgba8UnormSrgb, SIDE);

    let mut renderer = Renderer::on_device((&gpu.device, &gpu.queue), &Default::default())?;
    renderer.submit(&scene, &view)?;
    renderer.copy_to(&texture)?;

    image::save_buffer(png, &gpu.read(&texture)?, SIDE, SIDE, image::ColorType::Rgba8)?;
    Ok(())
}
