// The exact pictures that go beside the colour. `poses` is bound to the earlier frame's.

import package::motion::{as_it_was, earlier, pixels_moved};
import package::rebuilt::point_at;
import package::records::{GROUP_SIDE, read_material};
import package::retraced::{position_in_frame, retraced_clip};
import package::scene::{frame, instances, stage};
import package::surface::normals_at;
import package::vectors::unpacked_direction;
import package::visibility::{forward_depths, forward_label_at, view_depth, visible_at};

var depths_and_ids: texture_storage_2d<rg32uint, write>;
var normal_labels: texture_storage_2d<rgba32uint, write>;
var motion_labels: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= frame.views[stage.view].size) {
        return;
    }
    let seen = visible_at(pixel);
    var depth_and_id = vec2u();
    var normal = vec3f();
    var motion = vec2f();
    let forward = forward_label_at(pixel);
    if forward.x != 0u {
        let depth = view_depth(pixel, textureLoad(forward_depths, pixel, 0));
        depth_and_id = vec2u(bitcast<u32>(depth), instances[forward.x - 1u].label);
        normal = unpacked_direction(forward.y);
        motion = bitcast<vec2f>(forward.zw);
    } else if seen.depth > 0.0 {
        let point = point_at(stage.view, pixel, seen);
        let position = position_in_frame(point);
        let depth = dot(frame.views[stage.view].ahead, vec4f(position, 1.0));
        depth_and_id = vec2u(bitcast<u32>(depth), point.instance.label);
        normal = normals_at(point, read_material(point.instance.material)).mapped;
        if seen.instance < earlier.instance_count {
            motion = pixels_moved(position, retraced_clip(point, as_it_was(seen.instance, point.instance)));
        }
    }
    textureStore(depths_and_ids, pixel, vec4u(depth_and_id, 0u, 0u));
    textureStore(normal_labels, pixel, vec4u(bitcast<vec3u>(normal), 0u));
    textureStore(motion_labels, pixel, vec4u(bitcast<vec2u>(motion), 0u, 0u));
}
