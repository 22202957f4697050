//! What every shader is told of a frame.

use claykiln_scene::view::{Background, Culling, View};
use glam::DVec3;

use crate::{
    frame_setup::FrameSetup,
    layout::{CULL_FRUSTUM, CULL_FULLY, CULL_NOTHING, Frame, cell_origin},
    resident::Resident,
    views::Views,
};

/// How far a normal map shifts a planar reflection, as a share of the picture's height.
const RIPPLE: f64 = 0.1;

/// All but what the work lists and the shadow atlas add.
pub(super) fn of_frame(
    resident: &Resident,
    view: &View,
    views: &Views,
    setup: &FrameSetup,
) -> Frame {
    let (Resident { instances, lights, .. }, camera) = (resident, &view.camera);
    let ripple = |axis: DVec3| (axis * RIPPLE * f64::from(view.size.y)).as_vec3().extend(0.0);
    let light_depth = (lights.reach.centre() - camera.eye()).dot(camera.forward())
        + lights.reach.half_size().dot(camera.forward().abs());
    let mut constants = Frame {
        views: views.for_drawing(),
        view_count: views.rows().len() as u32,
        origin: views.basis.origin,
        time_s: view.time_s,
        culling: match view.culling {
            Culling::Off => CULL_NOTHING,
            Culling::Frustum => CULL_FRUSTUM,
            _ => CULL_FULLY,
        },
        instance_count: instances.count(),
        actor_count: instances.rigs.actor_count(),
        actors_word: instances.rigs.actors_word(),
        directional_lights: lights.directional,
        light_count: lights.count(),
        light_depth: if light_depth > 0.0 { light_depth as f32 } else { 1.0 },
        light_scale: view.light_scale,
        shows_sky: (view.background == Background::Environment).into(),
        // TAA resolves the picture's own pixels.
        sample_width: setup
            .taa
            .map_or(View::sample_width(setup.sample.count), |_| setup.sample.grid.ratio()),
        is_still: setup.sample.is_still.into(),
        ripple_right: ripple(camera.world_from_view.x_axis),
        ripple_down: ripple(-camera.world_from_view.y_axis),
        ..Frame::default()
    };
    if let Some(density_culling) = views.density_culling {
        constants.density_eye = (density_culling.eye - cell_origin(constants.origin)).as_vec3();
        (constants.draw_distance, constants.small_radius) =
            (density_culling.draw_distance, density_culling.small_radius.as_vec2());
        (constants.kept_ranks, constants.culls_by_density) = (density_culling.kept_ranks, 1);
    }
    constants
}
