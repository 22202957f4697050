// The depth of forward surfaces, for a view that will shade them or for a shadow map.

import package::corners::corner_at;
import package::graph::authored_surface;
import package::interpolated::{Varyings, point_of};
import package::records::read_material;
import package::visibility::is_beyond_mirror;

@if(MASKS)
@vertex
fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) drawn: u32) -> Varyings {
    return corner_at(vertex, drawn);
}

@if(MASKS)
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) is_front: bool) {
    let point = point_of(in, is_front);
    if authored_surface(point).alpha < read_material(point.instance.material).alpha_cutoff
        || is_beyond_mirror(in.position.xyz) {
        discard;
    }
}

@if(!MASKS)
@vertex
fn vertex_main(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) drawn: u32,
) -> @builtin(position) @invariant vec4f {
    return corner_at(vertex, drawn).position;
}

@if(!MASKS && MIRROR)
@fragment
fn fragment_main(@builtin(position) position: vec4f) {
    if is_beyond_mirror(position.xyz) {
        discard;
    }
}
