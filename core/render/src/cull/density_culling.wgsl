// A view's draw distance and density. It is the twin of `density_culling.rs`.

import package::culling::instance_centre;
import package::records::{DEFORMS, Instance, NOT_LEFT_OUT, RANK_SHIFT, DENSITY_CULLED, TOO_FAR, read_geometry};
import package::scene::{frame, has};

fn why_left_out(instance: Instance) -> u32 {
    if frame.culls_by_density == 0u {
        return NOT_LEFT_OUT;
    }
    let deforms = has(instance.flags, DEFORMS);
    let rigid_radius = length(read_geometry(instance.geometry).half_size) * instance.scale;
    let radius = select(rigid_radius, length(instance.half_size), deforms);
    let away = distance(instance_centre(instance), frame.density_eye);
    if away - radius > frame.draw_distance {
        return TOO_FAR;
    }
    let is_small = radius < frame.small_radius.x + frame.small_radius.y * away;
    return select(NOT_LEFT_OUT, DENSITY_CULLED, is_small && !deforms && (instance.flags >> RANK_SHIFT) >= frame.kept_ranks);
}
