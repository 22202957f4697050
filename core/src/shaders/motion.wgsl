// What the last frame left for this one to measure motion from.

import package::records::{CAMERA_VIEW, Earlier, Instance};
import package::scene::{frame, projected};

var<uniform> earlier: Earlier;
var<storage> earlier_instances: array<Instance>;

// How far a point has moved in the picture. One that was behind the eye had no pixel.
fn pixels_moved(point: vec3f, then: vec4f) -> vec2f {
    let now = projected(frame.views[CAMERA_VIEW].clip_from_frame, point);
    return select(vec2f(), now.xy / now.w - then.xy / then.w, then.w > 0.0);
}
