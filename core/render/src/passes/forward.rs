//! The forward passes: what Clay cannot draw, laid over what it has.

use bytemuck::NoUninit;
use claykiln_plan::{
    Attachment, BufferId, DrawCount, Format, ImageId, ImageUse, IndexedDraw, Load,
};
use glam::{UVec2, UVec3};

use super::{Shot, backdrop, batches::ViewBatches, raster::Target};
use crate::{
    batch::Batches,
    frame::{FrameBuilder, MOST_GROUPS},
    layout::{CAMERA_VIEW, FIRST_CASCADE_VIEW, Listed, MIRROR_VIEW},
    renderer::{Raster, RenderError},
    shaders::Shader,
};

/// The workgroups that share an actor's vertices: enough for one of 4,096 in a single step.
const GROUPS_AN_ACTOR: u32 = 64;

/// Deforms the actors that any view draws.
pub(super) fn deform(frame: &mut FrameBuilder, shot: &Shot) {
    if let Some(rows) = list(frame, &shot.forward.actors) {
        frame.run("forward deform", Shader::ForwardDeform).dispatch(UVec3::new(
            GROUPS_AN_ACTOR,
            rows,
            1,
        ));
    }
}

/// Adds to the parts of the shadow maps that will be read.
pub(super) fn find_receivers(frame: &mut FrameBuilder, shot: &Shot) {
    if let Some(groups) = list(frame, &shot.forward.receivers) {
        let maps = shot.viewpoints.shadow_maps.lamp_views().end - FIRST_CASCADE_VIEW;
        frame
            .run("forward receivers", Shader::ForwardReceivers)
            .dispatch(UVec3::new(groups, maps, 1));
    }
}

/// Puts a list in the ring for the next dispatch, and gives the workgroups to stride through it.
fn list<T: NoUninit>(frame: &mut FrameBuilder, items: &[T]) -> Option<u32> {
    items.first()?;
    let (first_word, count) = (frame.list_in_ring(items), items.len() as u32);
    frame.constants("listed", &Listed { first_word, count, unused: UVec2::ZERO });
    Some(count.min(MOST_GROUPS))
}

pub(super) fn has_casters(shot: &Shot) -> bool {
    shot.forward.casters.iter().any(|batches| !batches.calls.is_empty())
}

/// Draws into a shadow map, within a render pass that has entered its stage.
pub(super) fn cast(frame: &mut FrameBuilder, shot: &Shot, view: u32) {
    draw(frame, shot, view, &shot.forward.casters[(view - FIRST_CASCADE_VIEW) as usize], None);
}

/// Shades a view's forward surfaces into `radiance`, where `clay` holds nothing nearer.
pub(super) fn shade(
    frame: &mut FrameBuilder,
    shot: &Shot,
    clay: &Target,
    radiance: ImageId,
) -> Result<(), RenderError> {
    let view = clay.stage.view();
    let batches = &shot.forward.views[view as usize];
    if batches.shaded().iter().all(|list| list.calls.is_empty()) {
        return Ok(());
    }
    let names = match view {
        MIRROR_VIEW => [
            ["mirror forward depth", "mirror forward shade"],
            ["mirror glass depth", "mirror glass shade"],
        ],
        _ => [["forward depth", "forward shade"], ["glass depth", "glass shade"]],
    };
    let depths = depths(frame, shot)?;
    clay.supply(frame);
    let layer = |frame: &mut FrameBuilder, names: [_; 2], load, depth, shaded: &[&Batches]| {
        frame.render(names[0], None, Attachment { image: depths, load }, |frame| {
            draw(frame, shot, view, depth, None);
        });
        frame.render(names[1], Some(kept(radiance)), kept(depths), |frame| {
            shaded.iter().for_each(|list| draw(frame, shot, view, list, None));
        });
    };
    let ViewBatches { depth, opaque, glass_depth, glass, blended, needs_backdrop } = batches;
    if *needs_backdrop {
        layer(frame, names[0], Load::Clear, depth, &[opaque]);
        backdrop::copy(frame, shot, radiance)?;
        layer(frame, names[1], Load::Keep, glass_depth, &[glass, blended]);
    } else {
        layer(frame, names[0], Load::Clear, depth, &[opaque, blended]);
    }
    Ok(())
}

/// Draws the depths of the camera's opaque forward surfaces ahead of their shading, and says whether
/// it has any.
pub(super) fn lay_depths(
    frame: &mut FrameBuilder,
    shot: &Shot,
    clay: &Target,
) -> Result<bool, RenderError> {
    let (image, batches) = (depths(frame, shot)?, &shot.forward.views[CAMERA_VIEW as usize].depth);
    if !batches.calls.is_empty() {
        clay.supply(frame);
        frame.render(
            "contact forward depth",
            None,
            Attachment { image, load: Load::Clear },
            |frame| {
                draw(frame, shot, CAMERA_VIEW, batches, None);
            },
        );
    }
    Ok(!batches.calls.is_empty())
}

/// Says which forward surface each pixel shows, for the labels and picks that follow. It comes after
/// the camera's shading, whose depths it adds the blended surfaces to.
pub(super) fn label(
    frame: &mut FrameBuilder,
    shot: &Shot,
    earlier_poses: BufferId,
) -> Result<(), RenderError> {
    let depths = depths(frame, shot)?;
    // Chips with little raster hardware clear texels this wide many times faster in compute.
    let (usage, load) = match shot.raster {
        Raster::Compute => (ImageUse::StorageAndTarget, Load::Keep),
        _ => (ImageUse::Target, Load::Clear),
    };
    let size = target_size(shot);
    let image = frame.drawn_image("forward_labels", Format::Rgba32Uint, size, usage)?;
    if !shot.forward.labels.calls.is_empty() {
        if shot.raster == Raster::Compute {
            frame.run("clear forward labels", Shader::WipeLabels).bind("wiped", image).cover(size);
        }
        let labels = Attachment { image, load };
        frame.render("forward labels", Some(labels), kept(depths), |frame| {
            draw(frame, shot, CAMERA_VIEW, &shot.forward.labels, Some(earlier_poses));
        });
    }
    Ok(())
}

/// The passes that read these images need one even in a scene that draws none.
fn target_size(shot: &Shot) -> UVec2 {
    if shot.has_forward() { shot.view.size } else { UVec2::ONE }
}

fn depths(frame: &mut FrameBuilder, shot: &Shot) -> Result<ImageId, RenderError> {
    frame.target_image("forward_depths", Format::Depth32Float, target_size(shot))
}

fn kept(image: ImageId) -> Attachment {
    Attachment { image, load: Load::Keep }
}

/// Records a list's calls. Its instances go in the ring, where a draw's instance index finds them.
fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    view: u32,
    batches: &Batches,
    poses: Option<BufferId>,
) {
    let first_word = frame.list_in_ring(&batches.instances);
    let in_ring = |command: &IndexedDraw| IndexedDraw {
        first_instance: first_word + command.first_instance,
        ..*command
    };
    let (viewpoint, indices) =
        (&shot.viewpoints.constants.views[view as usize], shot.resident.buffers.heap);
    let mut counts = Vec::new();
    for calls in batches.calls.chunk_by(|a, b| a.pipeline == b.pipeline) {
        counts.extend(calls.iter().map(|call| match &batches.commands[call.commands.clone()] {
            [command] => DrawCount::Indexed { indices, draw: in_ring(command) },
            commands => {
                let commands: Vec<_> = commands.iter().map(in_ring).collect();
                DrawCount::Many { indices, commands: frame.put_in_ring(&commands) }
            }
        }));
        let pipeline = shot.resident.techniques.pipelines[calls[0].pipeline as usize];
        let mut recipe = frame.run_pipeline("a forward pass", pipeline);
        if let Some(poses) = poses {
            recipe = recipe.bind("poses", poses);
        }
        recipe.draw(viewpoint.corner, viewpoint.size, counts.drain(..));
    }
}
