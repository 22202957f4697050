//! Temporal anti-aliasing (TAA), which also scales a frame up to the picture's size.
//!
//! After Karis, "High Quality Temporal Supersampling". Each frame is drawn with another jitter, and blended
//! into the reprojected history of those before it.

use claykiln_plan::{Format, ImageId};
use glam::UVec2;

use crate::{
    frame_graph::{FrameGraph, Persistent},
    gpu_scene::GpuScene,
    post::{self, Post},
    shaders::{Shader, shaders},
};

shaders! {
    RESOLVE = Shader::new("Taa", "taa");
    UPSCALE = Shader::new("Upscale", "upscale");
}

/// The samples' offsets repeat after this many frames: 16 for each pixel at the least scale. It is
/// even, so that the images go on taking turns.
const PHASES: u32 = 256;

static COLORS: [Persistent; 2] =
    [Persistent::named("even history"), Persistent::named("odd history")];
static TRUST: [Persistent; 2] = [Persistent::named("even trust"), Persistent::named("odd trust")];

/// The blend of the frames so far. It is at the picture's size, so it outlasts a change of scale.
#[derive(Clone, Copy)]
pub(crate) struct TaaHistory {
    size: UVec2,
    /// In frames. It wraps round, and is zero only where none has been blended yet.
    age: u32,
}

impl TaaHistory {
    /// For a frame of this `size`, after one that had `earlier`.
    pub fn following(earlier: Option<Self>, size: UVec2) -> Self {
        let earlier = earlier.filter(|earlier| earlier.size == size);
        Self { size, age: earlier.map_or(0, |earlier| earlier.age % PHASES + 1) }
    }

    /// The frame's offset, in the order of a Gray code. In their own order the offsets take equal
    /// steps, and a surface that moves by that step would be sampled in the same places each time.
    pub fn phase(self) -> u32 {
        self.age ^ (self.age >> 1)
    }

    pub fn is_empty(self) -> bool {
        self.age == 0
    }
}

/// Gives `radiance` at the picture's size: blended with its `history`, or with none, only filtered.
pub(crate) fn resolve(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    post: &Post,
    history: Option<TaaHistory>,
    radiance: ImageId,
) -> ImageId {
    let Some(TaaHistory { size, age }) = history else { return upscale(frame, post, radiance) };
    let [colors, trust] =
        [&COLORS, &TRUST].map(|keys| frame.history(keys, Format::Rgba16Float, size, age));
    debug_assert!(age == 0 || !colors.is_new, "the history of TAA is lost");
    frame
        .pass("taa", &RESOLVE)
        .with(scene)
        .with(post)
        .read("radiance", radiance)
        .read("history", colors.earlier)
        .read("earlier_trust", trust.earlier)
        .write("filtered", colors.next)
        .write("trust", trust.next)
        .cover(size);
    colors.next
}

fn upscale(frame: &mut FrameGraph, post: &Post, radiance: ImageId) -> ImageId {
    let grid = post.sample.grid;
    if !grid.is_scaled() {
        return radiance;
    }
    let upscaled = post::light_image(frame, "upscaled", grid.size);
    frame
        .pass("upscale", &UPSCALE)
        .with(post)
        .read("radiance", radiance)
        .write("filtered", upscaled)
        .cover(grid.size);
    upscaled
}
