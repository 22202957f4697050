// Gives the forward passes the depth of what Clay has drawn, with one triangle over the picture.

import package::visibility::visible_at;

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(corner % 2u, corner / 2u)) - 1.0, 0.0, 1.0);
}

@fragment
fn fragment_main(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return visible_at(vec2u(position.xy)).depth;
}
