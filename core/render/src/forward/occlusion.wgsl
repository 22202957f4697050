// The depth test between forward surfaces and Clay's. It reads the visibility buffer itself, which
// spares a pass that would copy every pixel's depth, and can allow for how that depth was made.

import package::meshlet_culling::level_of;
import package::culling::unseen_error;
import package::interpolated::Varyings;
import package::records::{MESHLET_QUADS, IS_BLENDED, read_meshlet, read_geometry};
import package::scene::{frame, has, instances, projected, stage};
import package::vectors::unit_or;
import package::visibility::{Visible, toward_eye, visible_at};

// Two rasterisers, or one that is given the corners in another order, agree on a triangle's depth to
// this share of it, and to its slope over the coarsest step that any snaps to.
const DEPTH_ROUNDING = 4e-6;
const SNAP_PIXELS = 1.0 / 16.0;
// A surface that is seen more nearly edge on than this is taken to be seen at this cosine.
const MIN_FACING = 0.25;

fn is_simplified(seen: Visible) -> bool {
    let at = instances[seen.instance].geometry;
    let first_of_finest = read_meshlet(read_geometry(at).meshlets + level_of(at, 0u).first * MESHLET_QUADS);
    return seen.triangle < first_of_finest.first_triangle;
}

// A blended surface is often a coat on an opaque one. So it wins where they are too near to tell
// apart, or as near as simplifying may have moved that one.
fn is_behind_clay(in: Varyings) -> bool {
    let depth = in.position.z;
    let slope = fwidth(depth);
    if frame.has_clay == 0u {
        return false;
    }
    let pixel = vec2u(in.position.xy);
    let seen = visible_at(pixel);
    if !has(instances[in.instance].flags, IS_BLENDED) {
        return seen.depth > depth || (seen.depth == depth && seen.instance > in.instance);
    }
    if seen.depth <= depth * (1.0 + DEPTH_ROUNDING) + slope * SNAP_PIXELS {
        return false;
    }
    let to_eye = toward_eye(stage.view, pixel);
    let facing = max(abs(dot(unit_or(in.normal, to_eye), to_eye)), MIN_FACING);
    let lifted = in.in_frame + to_eye * unseen_error(stage.view, in.in_frame, 0.0) / facing;
    let clip = projected(frame.views[stage.view].clip_from_frame, lifted);
    return seen.depth * clip.w > clip.z || !is_simplified(seen);
}
