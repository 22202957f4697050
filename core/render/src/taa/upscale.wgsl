// Scales what is drawn up to the picture's size, with a bicubic filter.

import package::post::{as_halves, bicubic_at, drawn_place, post, radiance};
import package::records::GROUP_SIDE;

var filtered: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= post.size) {
        return;
    }
    let place = drawn_place(vec2f(thread.xy) + 0.5);
    textureStore(filtered, thread.xy, as_halves(bicubic_at(radiance, place, post.drawn_size)));
}
