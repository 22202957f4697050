//! Draws the shadow maps of the sun and of lamps, all in one stage and into one image.
//!
//! They are drawn after the camera's view, which says what parts of them will be read.

use std::ops::Range;

use claykiln_plan::{Attachment, Format, ImageId, Load, SamplerDescription};
use claykiln_scene::view::Culling;

use super::{
    Shot, culling, forward,
    raster::{self, Target},
    shadow_maps::Keeping,
    stage::Stage,
    tallies::Tallies,
};
use crate::{
    frame::FrameBuilder,
    layout::{
        self, CAMERA_CELL_SIDE, FIRST_CASCADE_VIEW, GROUP_SIDE, PYRAMID_GROUP_SIDE,
        SHADOW_CELL_SIDE, SHADOW_STAGE, Viewpoint,
    },
    renderer::{Raster, RenderError},
    shaders::Shader,
};

pub(super) fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
    camera: &Target,
    mirror: Option<&Target>,
) -> Result<(), RenderError> {
    let maps = &shot.viewpoints.shadow_maps;
    let image = match shot.raster {
        Raster::Compute => {
            frame.storage_image("shadow_maps", Format::R32Uint, maps.image_size())?
        }
        Raster::Hardware => {
            frame.target_image("shadow_maps", Format::Depth32Float, maps.image_size())?
        }
    };
    frame.supply("texel_sampler", SamplerDescription::UNFILTERED);
    let is_in_compute = shot.raster == Raster::Compute;
    let knows_receivers = shot.view.culling == Culling::Full && (shot.has_clay || is_in_compute);
    // Maps that were drawn whole have no cell to add.
    let is_kept = maps.keeping == Keeping::Adding;
    if maps.views().next().is_none() || (is_kept && !knows_receivers) {
        return Ok(());
    }
    if knows_receivers {
        find_receivers(frame, shot, [Some(camera), mirror]);
    }
    if is_in_compute && !is_kept {
        start_in_compute(frame, shot, image, knows_receivers)?;
    }
    if shot.has_clay {
        culling::clusters(frame, shot, tallies, Stage::Shadows);
    }
    if !is_in_compute {
        let clay = shot.has_clay.then_some(tallies);
        in_hardware(frame, shot, Stage::Shadows.names().draw, image, clay);
    } else if shot.has_clay {
        let shaders = [Shader::SmallCasters, Shader::LargeCasters];
        raster::in_compute(frame, shot, Stage::Shadows, shaders, ("drawn_depths", image.into()));
    }
    Ok(())
}

/// Clears the maps for the compute rasteriser. The hardware cannot draw into those, so forward casters
/// go into an image of their own, which the maps then start from.
fn start_in_compute(
    frame: &mut FrameBuilder,
    shot: &Shot,
    image: ImageId,
    knows_receivers: bool,
) -> Result<(), RenderError> {
    let maps = &shot.viewpoints.shadow_maps;
    let (names, shader) = if forward::has_casters(shot) {
        let depths =
            frame.target_image("forward_shadows", Format::Depth32Float, maps.image_size())?;
        in_hardware(frame, shot, "forward casters", depths, None);
        (["seed shadows", "seed lamp shadows"], Shader::SeedShadows)
    } else if knows_receivers {
        (["clear shadows", "clear lamp shadows"], Shader::WipeShadows)
    } else {
        frame.clear("clear shadows", image);
        return Ok(());
    };
    for_each_kind(frame, shot, names, |frame, name, first, count| {
        let groups = first.size / (2 * SHADOW_CELL_SIDE);
        frame.run(name, shader).bind("wiped_depths", image).dispatch(groups.extend(count));
    });
    Ok(())
}

/// Draws the forward casters, and the clusters that `clay` has listed.
fn in_hardware(
    frame: &mut FrameBuilder,
    shot: &Shot,
    name: &'static str,
    image: ImageId,
    clay: Option<&Tallies>,
) {
    let maps = &shot.viewpoints.shadow_maps;
    let is_kept = maps.keeping == Keeping::Adding;
    let load = if is_kept { Load::Keep } else { Load::Clear };
    frame.render(name, None, Attachment { image, load }, |frame| {
        for view in maps.views() {
            let index = enter_map(frame, view);
            if let Some(tallies) = clay {
                let Viewpoint { corner, size, .. } = shot.viewpoints.constants.views[view as usize];
                let count = raster::drawn_clusters(tallies, index);
                frame.run(name, Shader::HardwareCasters).draw(corner, size, [count]);
            }
            if !is_kept {
                forward::cast(frame, shot, view);
            }
        }
    });
}

fn find_receivers(frame: &mut FrameBuilder, shot: &Shot, targets: [Option<&Target>; 2]) {
    let groups = shot.view.size.map(|side| side.div_ceil(CAMERA_CELL_SIDE * GROUP_SIDE));
    let lights = 1 + shot.viewpoints.constants.shadowed_count;
    for (name, target) in
        ["receivers", "mirror receivers"].into_iter().zip(targets.into_iter().flatten())
    {
        target.supply(frame);
        frame.run(name, Shader::Receivers).dispatch(groups.extend(lights));
    }
    forward::find_receivers(frame, shot);
    for_each_kind(
        frame,
        shot,
        ["receiver pyramid", "lamp pyramid"],
        |frame, name, first, count| {
            let groups = first.cells / PYRAMID_GROUP_SIDE;
            frame.run(name, Shader::ReceiverPyramid).dispatch(groups.extend(count));
        },
    );
}

/// The cascades have one size and the lamps' maps another, so each kind takes a pass of its own. That
/// is given its name, its first map, and how many there are.
fn for_each_kind(
    frame: &mut FrameBuilder,
    shot: &Shot,
    names: [&'static str; 2],
    pass: impl Fn(&mut FrameBuilder, &'static str, &Viewpoint, u32),
) {
    let maps = &shot.viewpoints.shadow_maps;
    for (name, Range { start, end }) in
        names.into_iter().zip([maps.cascade_views(), maps.lamp_views()])
    {
        if start < end {
            enter_map(frame, start);
            pass(frame, name, &shot.viewpoints.constants.views[start as usize], end - start);
        }
    }
}

/// Has the passes that follow work on one map, and gives the stage that holds its list.
fn enter_map(frame: &mut FrameBuilder, view: u32) -> u32 {
    let index = SHADOW_STAGE + view - FIRST_CASCADE_VIEW;
    frame.constants("stage", &layout::Stage { index, view, ..Default::default() });
    index
}
