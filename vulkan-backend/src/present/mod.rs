//! Shows plans' pictures in a window.
//!
//! A plan draws into an image of its own, and its last step copies that to the swapchain. So the
//! window's size and format reach no pass, and a swapchain that is out of date costs one picture
//! and never a plan.

mod swapchain;

use std::sync::Arc;

use ash::vk;
use claykiln_plan::{backend::FRAMES_IN_FLIGHT, glam::UVec2};
use swapchain::Swapchain;

use crate::{
    device::{Device, Owned},
    error::{During, Result},
    record::Destination,
};

/// The only stage that waits for the window's image, so that the passes need not.
pub(crate) const STAGE: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::BLIT;

/// A hidden window may never give an image back, and must not stop the program.
const PATIENCE_NS: u64 = 1_000_000_000;

/// Whether pictures wait for the display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vsync {
    /// Each is shown whole, at the display's rate.
    #[default]
    On,
    /// They come as fast as they are drawn, if the window system allows it.
    Off,
}

/// One of the window's images, on loan to one plan.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) image: vk::Image,
    pub(crate) size: UVec2,
    /// The plan waits for this before it writes the image...
    pub(crate) acquired: vk::Semaphore,
    /// ...and signals this afterwards.
    pub(crate) drawn: vk::Semaphore,
    index: u32,
}

impl Target {
    pub(crate) fn destination(self) -> Destination {
        let (Self { image, size, .. }, layout) = (self, vk::ImageLayout::PRESENT_SRC_KHR);
        // The semaphores are waited for and signalled in this stage too, which links them up.
        Destination { image, size, layout, stage: STAGE, holds_linear: false }
    }
}

pub(crate) struct Presenter {
    device: Arc<Device>,
    /// `None` before the first picture, and while the window has no area.
    swapchain: Option<Swapchain>,
    is_stale: bool,
    /// One for each frame in flight. It is free again when that frame's plan has finished.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// Some window systems take the size from the swapchain, and so cannot be asked for it.
    window_size: UVec2,
    vsync: Vsync,
}

impl Presenter {
    /// `device` must have been opened with a surface.
    pub(crate) fn new(device: &Arc<Device>, window_size: UVec2, vsync: Vsync) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            swapchain: None,
            is_stale: true,
            acquired: semaphores(device, "image acquired", FRAMES_IN_FLIGHT)?,
            window_size,
            vsync,
        })
    }

    pub(crate) fn resize(&mut self, window_size: UVec2) {
        (self.window_size, self.is_stale) = (window_size, true);
    }

    /// An image for the plan in frame `slot`, whose last plan must have finished. `None` if the
    /// window takes no picture now.
    pub(crate) fn acquire(&mut self, slot: usize) -> Result<Option<Target>> {
        if self.is_stale {
            self.rebuild()?;
        }
        let Some(swapchain) = &self.swapchain else { return Ok(None) };
        let acquired = self.acquired[slot].raw();
        // SAFETY: the last wait on the semaphore has finished, and no other image is on loan.
        let next = unsafe {
            swapchain.calls.acquire_next_image(
                swapchain.raw,
                PATIENCE_NS,
                acquired,
                vk::Fence::null(),
            )
        };
        let index = match next {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(None),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.is_stale = true;
                return Ok(None);
            }
            // A suboptimal image still serves, and presenting it gives the same notice.
            other => other.during("taking the window's next image")?.0,
        };
        let (image, drawn) =
            (swapchain.images[index as usize], swapchain.drawn[index as usize].raw());
        Ok(Some(Target { image, size: swapchain.size, acquired, drawn, index }))
    }

    /// Hands back the last image acquired, whose plan `queue` has been given.
    pub(crate) fn present(&mut self, queue: vk::Queue, target: Target) -> Result<()> {
        let Some(swapchain) = &self.swapchain else { return Ok(()) };
        let (drawn, swapchains, indices) = ([target.drawn], [swapchain.raw], [target.index]);
        let request = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the plan signals the semaphore and leaves the image in the layout for presenting.
        // The queue can present to this surface, and is the backend's thread's alone.
        self.is_stale |= match unsafe { swapchain.calls.queue_present(queue, &request) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            is_suboptimal => is_suboptimal.during("showing a picture")?,
        };
        Ok(())
    }

    fn rebuild(&mut self) -> Result<()> {
        // SAFETY: the only queue is the backend's thread's alone.
        unsafe { self.device.device_wait_idle() }.during("waiting to resize the window")?;
        let old = self.swapchain.take();
        self.swapchain = Swapchain::new(&self.device, self.window_size, self.vsync, old)?;
        self.is_stale = self.swapchain.is_none();
        Ok(())
    }
}

fn semaphores(device: &Arc<Device>, name: &str, count: usize) -> Result<Vec<Owned<vk::Semaphore>>> {
    // SAFETY: the default description is that of a binary semaphore.
    let create = || unsafe { device.create_semaphore(&Default::default(), None) };
    (0..count).map(|_| device.own(name, create())).collect()
}
