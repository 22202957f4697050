// Writes each drawn pixel's motion, its depth, and the depth that it had. What has not moved needs
// only its depth and one matrix, so few pixels rebuild their triangle.

import package::motion::{as_it_was, earlier};
import package::post::{UNKNOWN_DEPTH, as_halves, post};
import package::rebuilt::point_at;
import package::records::{DEFORMS, DEPTH_SCALE, GROUP_SIDE, Instance};
import package::retraced::retraced_clip;
import package::scene::{has, instances, projected, stage};
import package::visibility::{forward_depths, forward_label_at, sample_point, visible_at};

var measured: texture_storage_2d<rgba16float, write>;

// The earlier depth of what was behind the eye. Nothing that was drawn can match it.
const BEHIND_THE_EYE = 1.5;
// A forward surface that moves within this of what the camera alone explains is taken to be still.
const STILL_PX = 0.1;

fn has_moved(now: Instance, was: Instance) -> bool {
    let change = now.cell_from_mesh - was.cell_from_mesh;
    return has(was.flags, DEFORMS)
        || any(now.cell != was.cell)
        || any(abs(change[0]) + abs(change[1]) + abs(change[2]) != vec4f());
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= post.drawn_size) {
        return;
    }
    let seen = visible_at(pixel);
    let forward = forward_label_at(pixel);
    var depth = seen.depth;
    if forward.x != 0u {
        depth = textureLoad(forward_depths, pixel, 0);
    }
    let here = sample_point(pixel);
    var then = projected(post.earlier_from_clip, vec3f(here, select(post.sky_depth, depth, depth > 0.0)));
    if forward.x == 0u && depth > 0.0 && seen.instance < earlier.instance_count {
        let now = instances[seen.instance];
        let was = as_it_was(seen.instance, now);
        if has_moved(now, was) {
            then = retraced_clip(point_at(stage.view, pixel, seen), was);
        }
    }

    var moved = vec2f();
    var earlier_depth = BEHIND_THE_EYE;
    if then.w > 1e-20 {
        moved = here - then.xy / then.w;
        earlier_depth = saturate(then.z / then.w);
    }
    if forward.x != 0u && distance(moved, bitcast<vec2f>(forward.zw)) > STILL_PX {
        moved = bitcast<vec2f>(forward.zw);
        earlier_depth = UNKNOWN_DEPTH;
    }
    textureStore(measured, pixel, as_halves(vec4f(moved / post.ratio, vec2f(depth, earlier_depth) * DEPTH_SCALE)));
}
