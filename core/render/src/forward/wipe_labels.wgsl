// Clears the forward surfaces' labels.

import package::records::GROUP_SIDE;

var wiped: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < textureDimensions(wiped)) {
        textureStore(wiped, pixel.xy, vec4u(0u));
    }
}
