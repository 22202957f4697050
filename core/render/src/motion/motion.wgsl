// What the last frame left for this one to measure motion from.

import package::records::{DEFORMS, Earlier, Instance, Placement};
import package::scene::{frame, projected, stage};

var<uniform> earlier: Earlier;
var<storage> earlier_placements: array<Placement>;

// The instance at `index`, which is `now`, as it was. One that was not kept is taken to have stood still.
fn as_it_was(index: u32, now: Instance) -> Instance {
    let kept = earlier_placements[index];
    var was = now;
    if kept.kept_in_frame == earlier.kept_in_frame {
        was.cell = kept.cell;
        was.cell_from_mesh = kept.cell_from_mesh;
    } else {
        was.flags &= ~DEFORMS;
    }
    return was;
}

// How far a point has moved in the picture. One that was behind the eye had no pixel.
fn pixels_moved(point: vec3f, then: vec4f) -> vec2f {
    let now = projected(frame.views[stage.view].clip_from_frame, point);
    return select(vec2f(), now.xy / now.w - then.xy / then.w, then.w > 0.0);
}
