//! The library on a device that its host owns. The hosts are those of the examples.

#![expect(unsafe_code, reason = "lending a Vulkan device is unsafe")]

#[path = "../../examples/host_vulkan/gpu.rs"]
mod vulkan_host;
#[path = "../../examples/host_wgpu/gpu.rs"]
mod wgpu_host;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use claykiln::{
    DeviceError, Error, Renderer,
    host::{VulkanDevice, VulkanImage, ash_0_38::vk, wgpu_31 as wgpu},
    scene::Scene,
    view::{Background, View},
};

use crate::library::square_in_view;

const SIDE: u32 = 64;

/// Its background is far from both ends of the sRGB curve, where a wrong encoding would hide.
fn scene() -> (Scene, View) {
    let (scene, _, mut view) = square_in_view();
    (view.size, view.background) = ([SIDE; 2].into(), Background::Color([60, 120, 180]));
    (scene, view)
}

/// An sRGB image decodes and encodes the picture, which a device may do a step out.
#[track_caller]
fn assert_holds(renderer: &mut Renderer, bytes: &[u8], is_bgra: bool) {
    let picture = renderer.picture().unwrap();
    assert!(
        picture.color.contains(&[60, 120, 180, 255]) && picture.color.iter().any(|it| it[0] > 200)
    );
    assert_eq!(bytes.len(), 4 * picture.color.len());
    for (&[r, g, b, a], found) in picture.color.iter().zip(bytes.chunks(4)) {
        let expected = if is_bgra { [b, g, r, a] } else { [r, g, b, a] };
        assert!(
            expected.iter().zip(found).all(|(a, b)| a.abs_diff(*b) <= 1),
            "{found:?}, not {expected:?}"
        );
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(
        matches!(&error, Error::Device(DeviceError::Unsupported(why)) if why.contains(words)),
        "{error}"
    );
}

#[test]
fn a_vulkan_host_gets_the_picture_in_its_image_and_keeps_its_device() {
    let (gpu, (scene, view)) = (vulkan_host::Gpu::open().unwrap(), scene());
    let (size, layout) =
        (vk::Extent2D { width: SIDE, height: SIDE }, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    // SAFETY: each image is as it is described, and waits for the queue when it drops.
    let lent = |image: &vulkan_host::Image, format| unsafe {
        VulkanImage::new(image.raw, format, size, layout)
    };
    let whole_numbers = gpu.image(vk::Format::R32_UINT, size).unwrap();

    // The second renderer shows that the first has left the device whole.
    for (format, is_bgra) in
        [(vk::Format::R8G8B8A8_UNORM, false), (vk::Format::B8G8R8A8_SRGB, true)]
    {
        let image = gpu.image(format, size).unwrap();
        // SAFETY: the device has what the renderer needs, and drops after it.
        let device =
            unsafe { VulkanDevice::new(&gpu.instance, gpu.physical, &gpu.device, gpu.queue) };
        let mut renderer = Renderer::on_device(device, &Default::default()).unwrap();
        assert_refused(renderer.copy_to(lent(&image, format)), "no picture");
        renderer.submit(&scene, &view).unwrap();
        assert_refused(renderer.copy_to(lent(&whole_numbers, vk::Format::R32_UINT)), "R32_UINT");
        renderer.copy_to(lent(&image, format)).unwrap();
        assert_holds(&mut renderer, &image.read().unwrap(), is_bgra);
        assert_eq!(renderer.device().backend, "vulkan");
    }
}

#[test]
fn a_wgpu_host_gets_the_picture_in_its_texture_and_keeps_its_callbacks() {
    use wgpu::TextureFormat::{Bgra8UnormSrgb, R32Uint, Rgba8Unorm};
    let (gpu, (scene, view)) = (wgpu_host::Gpu::open(wgpu::Limits::defaults()).unwrap(), scene());
    let errors = Arc::new(AtomicU32::new(0));
    let counted = errors.clone();
    gpu.device.on_uncaptured_error(Arc::new(move |_| _ = counted.fetch_add(1, Ordering::Relaxed)));

    let mut renderer = Renderer::on_device((&gpu.device, &gpu.queue), &Default::default()).unwrap();
    renderer.submit(&scene, &view).unwrap();
    assert_refused(renderer.copy_to(&gpu.texture(R32Uint, SIDE)), "R32Uint");
    gpu.texture(Rgba8Unorm, 0);
    assert_eq!(errors.load(Ordering::Relaxed), 1, "the host hears of its own mistake");
    for (format, is_bgra) in [(Rgba8Unorm, false), (Bgra8UnormSrgb, true)] {
        let texture = gpu.texture(format, SIDE);
        renderer.copy_to(&texture).unwrap();
        assert_holds(&mut renderer, &gpu.read(&texture).unwrap(), is_bgra);
    }

    let destroyed = gpu.texture(Rgba8Unorm, SIDE);
    destroyed.destroy();
    assert!(matches!(renderer.copy_to(&destroyed), Err(Error::Device(DeviceError::Driver(_)))));
    assert_eq!(errors.load(Ordering::Relaxed), 1, "the renderer's errors come back from its calls");
}

#[test]
fn a_host_device_that_is_too_weak_or_is_lost_gives_an_error() {
    let weak = wgpu_host::Gpu::open(wgpu::Limits::downlevel_defaults()).unwrap();
    assert_refused(
        Renderer::on_device((&weak.device, &weak.queue), &Default::default()),
        "its limit max_",
    );

    let (gpu, (scene, view)) = (wgpu_host::Gpu::open(wgpu::Limits::defaults()).unwrap(), scene());
    let mut renderer = Renderer::on_device((&gpu.device, &gpu.queue), &Default::default()).unwrap();
    gpu.device.destroy();
    let outcome = renderer.render(&scene, &view);
    assert!(matches!(outcome, Err(Error::Device(DeviceError::Lost(_)))), "{outcome:?}");
}
