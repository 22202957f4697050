//! The sun's four shadow maps, as the quarters of one image.
//!
//! They are drawn after the camera's view, which says what parts of them will be read.

use glam::{UVec2, UVec3};

use super::{
    Shot, culling, forward,
    raster::{self, Target},
    stage::Stage,
    tallies::Tallies,
};
use crate::{
    frame::FrameBuilder,
    layout::{
        self, CAMERA_CELL_SIDE, CASCADES, FIRST_CASCADE_VIEW, PYRAMID_GROUP_SIDE, SHADOW_CELLS,
        SHADOW_SIDE, SHADOW_STAGE,
    },
    plan::{Attachment, Format, ImageId, Load, SamplerDescription},
    renderer::{Raster, RenderError},
    shaders::Shader,
    view::Culling,
};

pub(super) fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
    camera: &Target,
    mirror: Option<&Target>,
) -> Result<(), RenderError> {
    let has_shadows = shot.viewpoints.get(FIRST_CASCADE_VIEW).is_some();
    let size = UVec2::splat(if has_shadows { 2 * SHADOW_SIDE } else { 1 });
    let maps = match shot.raster {
        Raster::Compute => frame.storage_image("shadow_maps", Format::R32Uint, size)?,
        Raster::Hardware => frame.target_image("shadow_maps", Format::Depth32Float, size)?,
    };
    frame.supply("texel_sampler", SamplerDescription::UNFILTERED);
    if !has_shadows {
        return Ok(());
    }
    let is_in_compute = shot.raster == Raster::Compute;
    let knows_receivers = shot.view.culling == Culling::Full && (shot.has_clay || is_in_compute);
    if knows_receivers {
        find_receivers(frame, shot, [Some(camera), mirror]);
    }
    if is_in_compute {
        start_in_compute(frame, shot, maps, knows_receivers)?;
    }
    if shot.has_clay {
        culling::clusters(frame, shot, tallies, Stage::Shadows);
    }
    if !is_in_compute {
        in_hardware(
            frame,
            shot,
            Stage::Shadows.names().draw,
            maps,
            shot.has_clay.then_some(tallies),
        );
    } else if shot.has_clay {
        let shaders = [Shader::SmallCasters, Shader::LargeCasters];
        raster::in_compute(frame, shot, Stage::Shadows, shaders, ("drawn_depths", maps.into()));
    }
    Ok(())
}

/// Clears the maps for the compute rasteriser. The hardware cannot draw into those, so forward casters
/// go into an image of their own, which the maps then start from.
fn start_in_compute(
    frame: &mut FrameBuilder,
    shot: &Shot,
    maps: ImageId,
    knows_receivers: bool,
) -> Result<(), RenderError> {
    let (name, shader) = if forward::has_casters(shot) {
        let size = UVec2::splat(2 * SHADOW_SIDE);
        let depths = frame.target_image("forward_shadows", Format::Depth32Float, size)?;
        in_hardware(frame, shot, "forward casters", depths, None);
        ("seed shadows", Shader::SeedShadows)
    } else if knows_receivers {
        ("clear shadows", Shader::WipeShadows)
    } else {
        frame.clear("clear shadows", maps);
        return Ok(());
    };
    let groups = UVec2::splat(SHADOW_CELLS / 2).extend(CASCADES);
    frame.run(name, shader).bind("wiped_depths", maps).dispatch(groups);
    Ok(())
}

/// Draws the forward casters, and the clusters that `clay` has listed.
fn in_hardware(
    frame: &mut FrameBuilder,
    shot: &Shot,
    name: &'static str,
    maps: ImageId,
    clay: Option<&Tallies>,
) {
    frame.render(name, None, Attachment { image: maps, load: Load::Clear }, |frame| {
        for cascade in 0..CASCADES {
            let (index, view) = (SHADOW_STAGE + cascade, FIRST_CASCADE_VIEW + cascade);
            let layout::Viewpoint { corner, size, .. } =
                shot.viewpoints.constants.views[view as usize];
            frame.constants("stage", &layout::Stage { index, view, ..Default::default() });
            if let Some(tallies) = clay {
                let count = raster::drawn_clusters(tallies, index);
                frame.run(name, Shader::HardwareCasters).draw(corner, size, [count]);
            }
            forward::cast(frame, shot, cascade);
        }
    });
}

fn find_receivers(frame: &mut FrameBuilder, shot: &Shot, targets: [Option<&Target>; 2]) {
    let cells = shot.view.size.map(|side| side.div_ceil(CAMERA_CELL_SIDE));
    for (name, target) in
        ["receivers", "mirror receivers"].into_iter().zip(targets.into_iter().flatten())
    {
        target.supply(frame);
        frame.run(name, Shader::Receivers).cover(cells);
    }
    forward::find_receivers(frame, shot);
    Stage::Shadows.enter(frame);
    let side = SHADOW_CELLS / PYRAMID_GROUP_SIDE;
    frame
        .run("receiver pyramid", Shader::ReceiverPyramid)
        .dispatch(UVec3::new(side, side, CASCADES));
}
