//! The backdrop: a copy of the opaque picture at every level of blur, for glass to show.
//!
//! A pass cannot read the image that it writes. So each level goes both into one column, which shading
//! reads, and into one of two spare images, from which the next is made.

use claykiln_plan::{Format, ImageId};
use glam::{UVec2, UVec3};

use super::Shot;
use crate::{frame::FrameBuilder, layout::Halving, renderer::RenderError, shaders::Shader};

/// Supplies `backdrop` and `backdrop_levels`, from `radiance` as it now is.
pub(super) fn copy(
    frame: &mut FrameBuilder,
    shot: &Shot,
    radiance: ImageId,
) -> Result<(), RenderError> {
    let size_of = |level: u32| shot.view.size.map(|side| side.div_ceil(1 << level));
    let column_height = shot.view.size.y.next_power_of_two();
    let mut image = |name, size| frame.storage_image(name, Format::Rgba16Float, size);
    let sharp = image("backdrop", size_of(0))?;
    let column = image("backdrop_levels", UVec2::new(size_of(1).x, column_height))?;
    let spares = [image("even backdrop", size_of(2))?, image("odd backdrop", size_of(1))?];

    // The widest blur is half the picture's height.
    let mut larger = radiance;
    for level in 1..column_height.ilog2().max(2) {
        let smaller = spares[level as usize % 2];
        frame.constants("halving", &Halving { level, unused: UVec3::ZERO });
        frame
            .run("backdrop", Shader::Backdrop)
            .bind("larger", larger)
            .bind("smaller", smaller)
            .bind("sharp", sharp)
            .bind("column", column)
            .cover(size_of(level));
        larger = smaller;
    }
    Ok(())
}
