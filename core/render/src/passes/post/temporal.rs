//! Temporal anti-aliasing, which also scales a frame up to the picture's size.

use glam::UVec2;

use super::{light_image, replace_radiance};
use crate::{frame::FrameBuilder, renderer::RenderError, shaders::Shader};

/// The samples' offsets repeat after this many frames: 16 for each pixel at the least scale. It is
/// even, so that the images go on taking turns.
const PHASES: u32 = 256;

/// The images of colours and of trust that even frames write, and odd ones.
const IMAGES: [[&str; 2]; 2] = [["even history", "even trust"], ["odd history", "odd trust"]];

/// The blend of the frames so far. It is at the picture's size, so it outlasts a change of scale.
#[derive(Clone, Copy)]
pub(crate) struct History {
    size: UVec2,
    /// In frames. It wraps round, and is zero only where none has been blended yet.
    age: u32,
}

impl History {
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

    pub(super) fn is_empty(self) -> bool {
        self.age == 0
    }
}

pub(super) fn blend(frame: &mut FrameBuilder, history: History) -> Result<(), RenderError> {
    let turn = history.age as usize % 2;
    let ([colors, trust], [earlier_colors, earlier_trust]) = (IMAGES[turn], IMAGES[1 - turn]);
    for (slot, name) in
        [("history", earlier_colors), ("earlier_trust", earlier_trust), ("trust", trust)]
    {
        let image = light_image(frame, name, history.size)?;
        frame.supply(slot, image);
    }
    replace_radiance(frame, ["temporal blend", colors], Shader::Temporal, history.size)
}
