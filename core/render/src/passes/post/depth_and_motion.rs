//! Each drawn pixel's depth and motion in eight bytes, for the effects that follow.

use claykiln_scene::view::{Camera, Projection};
use glam::{DMat4, DVec3, Mat4};

use super::{KeptPose, Shot, light_image};
use crate::{frame::FrameBuilder, renderer::RenderError, shaders::Shader};

pub(super) fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    earlier: KeptPose,
) -> Result<(), RenderError> {
    let image = light_image(frame, "depth_and_motion", shot.view.size)?;
    frame
        .run("depth and motion", Shader::DepthAndMotion)
        .bind("poses", earlier.poses)
        .bind("measured", image)
        .cover(shot.view.size);
    Ok(())
}

/// It is joined in double precision, so that a camera at rest gives no motion at all.
pub(super) fn earlier_from_clip(shot: &Shot) -> Mat4 {
    let Some(motion) = shot.motion else { return Mat4::IDENTITY };
    let (now, half) = (shot.view.camera, shot.view.size.as_dvec2() / 2.0);
    let middle = half - shot.post.grid.offset.as_dvec2();
    let pixels_from_ndc = DMat4::from_translation(middle.extend(0.0))
        * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0));
    let clip_from_eye = |Camera { mut world_from_view, projection, .. }| {
        world_from_view.translation -= now.eye();
        let view_from_eye = DMat4::from(world_from_view.inverse());
        pixels_from_ndc * projection.clip_from_view(shot.view.aspect()) * view_from_eye
    };
    (clip_from_eye(motion.earlier_camera) * clip_from_eye(now).inverse()).as_mat4()
}

/// The depth of what is `distance` ahead, which is linear in one over that. Where rays are parallel
/// there is no such line, and it is the far plane's.
pub(super) fn depth_at(projection: Projection, distance: f64) -> f64 {
    if matches!(projection, Projection::Orthographic { .. }) {
        return 0.0;
    }
    let (near, far) = projection.depth_range();
    (distance.recip() - far.recip()) / (near.recip() - far.recip())
}
