//! The sun's four shadow maps, as the quarters of one image.
//!
//! They are drawn after the camera's view, which says what parts of them will be read.

use glam::{UVec2, UVec3};

use super::{
    Shot, culling,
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
    plan::{Attachment, Format, Load, SamplerDescription},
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
    let knows_receivers = shot.view.culling == Culling::Full;
    if knows_receivers {
        find_receivers(frame, shot, [Some(camera), mirror]);
    }
    if shot.raster == Raster::Compute && knows_receivers {
        let groups = UVec2::splat(SHADOW_CELLS / 2).extend(CASCADES);
        frame.run("clear shadows", Shader::WipeShadows).bind("wiped_depths", maps).dispatch(groups);
    } else if shot.raster == Raster::Compute {
        frame.clear("clear shadows", maps);
    }
    culling::clusters(frame, shot, tallies, Stage::Shadows);

    if shot.raster == Raster::Compute {
        let shaders = [Shader::SmallCasters, Shader::LargeCasters];
        raster::in_compute(frame, shot, Stage::Shadows, shaders, ("drawn_depths", maps.into()));
        return Ok(());
    }
    let name = Stage::Shadows.names().draw;
    frame.render(name, None, Attachment { image: maps, load: Load::Clear }, |frame| {
        for cascade in 0..CASCADES {
            let (index, view) = (SHADOW_STAGE + cascade, FIRST_CASCADE_VIEW + cascade);
            let layout::Viewpoint { corner, size, .. } =
                shot.viewpoints.constants.views[view as usize];
            frame.constants("stage", &layout::Stage { index, view, ..Default::default() });
            frame.run(name, Shader::HardwareCasters).draw(
                corner,
                size,
                raster::drawn_clusters(tallies, index),
            );
        }
    });
    Ok(())
}

fn find_receivers(frame: &mut FrameBuilder, shot: &Shot, targets: [Option<&Target>; 2]) {
    let cells = shot.view.size.map(|side| side.div_ceil(CAMERA_CELL_SIDE));
    for (name, target) in
        ["receivers", "mirror receivers"].into_iter().zip(targets.into_iter().flatten())
    {
        target.supply(frame);
        frame.run(name, Shader::Receivers).cover(cells);
    }
    Stage::Shadows.enter(frame);
    let side = SHADOW_CELLS / PYRAMID_GROUP_SIDE;
    frame
        .run("receiver pyramid", Shader::ReceiverPyramid)
        .dispatch(UVec3::new(side, side, CASCADES));
}
