//! The start of a command that draws: a scene, loaded on a device.

use std::{panic::resume_unwind, thread};

use anyhow::Result;
use claykiln::{Backend, DeviceError, Renderer, RendererOptions};

use crate::{
    options::{Drawing, Look},
    progress::Progress,
    shot::{Play, Shot},
};

pub const SHOWS_NOTHING: &str = "the picture shows nothing: no surface is in view, or no light";

/// Opening a large GPU takes as long as importing a large scene, so the two go on side by side.
pub fn open(
    options: &Drawing,
    wanted: &RendererOptions,
    play: Play,
    progress: &Progress,
) -> Result<(Shot, Renderer)> {
    let may_use_gpu = wanted.backend != Some(Backend::Reference);
    // Scoped, so that the process never exits while a driver is starting.
    let (shot, renderer) = thread::scope(|scope| -> Result<_> {
        let opening = scope.spawn(|| Renderer::new(wanted));
        let shot = Shot::load(options, play, progress)?;
        // The reference needs no meshlets, but a device that is this slow to open is a GPU.
        if may_use_gpu && !opening.is_finished() {
            prepare(&shot, wanted, progress);
        }
        progress.stage("opening the device");
        Ok((shot, opening.join().unwrap_or_else(|panic| resume_unwind(panic))?))
    })?;
    note_fallback(&renderer, progress);
    note_missing_effects(&options.settings.look, &renderer, progress);
    if renderer.tier().is_some() {
        prepare(&shot, wanted, progress);
    }
    Ok((shot, renderer))
}

/// Says so if no GPU draws, and why.
pub fn note_fallback(renderer: &Renderer, progress: &Progress) {
    let reason = match renderer.fallback() {
        None => return,
        Some(DeviceError::NoLoader(_)) => "the Vulkan loader is not installed".into(),
        Some(DeviceError::NoDriver(_)) => "no GPU driver was found".into(),
        Some(other) => other.to_string(),
    };
    let device = renderer.device();
    progress.say(format_args!(
        "note: {reason}; falling back to software ({} on {}). See `claykiln doctor`.",
        device.backend, device.name
    ));
}

/// Says so if the reference is asked for an effect.
pub fn note_missing_effects(look: &Look, renderer: &Renderer, progress: &Progress) {
    if look.names_an_effect() && renderer.tier().is_none() {
        progress.say(format_args!(
            "note: the software reference draws no effects; try --backend vulkan."
        ));
    }
}

/// Builds the scene's meshlets, or reads them from the cache.
pub fn prepare(shot: &Shot, wanted: &RendererOptions, progress: &Progress) {
    progress.stage("building meshlets");
    match &wanted.cache {
        Some(cache) => cache.prepare(&shot.scene),
        None => claykiln::prepare(&shot.scene),
    }
}

/// Puts the scene on the device, once the view is settled.
pub fn load(shot: &Shot, renderer: &mut Renderer, progress: &Progress) -> Result<()> {
    Ok(renderer.load(&shot.scene, &shot.view, &*progress.stage("loading"))?)
}
