//! Scales a frame that has no history up to the picture's size.

use glam::UVec2;

use super::replace_radiance;
use crate::{frame::FrameBuilder, renderer::RenderError, shaders::Shader};

pub(super) fn filter(frame: &mut FrameBuilder, size: UVec2) -> Result<(), RenderError> {
    replace_radiance(frame, ["upscale", "upscaled"], Shader::Upscale, size)
}
