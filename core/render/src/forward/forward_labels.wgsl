// Says which forward surface is nearest in each pixel, if one is: its instance plus one, its normal,
// and its motion.

import package::corners::corner_at;
import package::graph::authored_surface;
import package::interpolated::{Varyings, point_of};
import package::motion::pixels_moved;
import package::occlusion::is_behind_clay;
import package::records::read_material;
import package::vectors::packed_direction;

@vertex
fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) drawn: u32) -> Varyings {
    return corner_at(vertex, drawn);
}

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    let point = point_of(in, is_front);
    if is_behind_clay(in) {
        discard;
    }
    let surface = authored_surface(point);
    @if(MASKS) if surface.alpha < read_material(point.instance.material).alpha_cutoff {
        discard;
    }
    var normal = surface.normals.mapped;
    @if(STROKES) if all(in.normal == vec3f()) {
        normal = vec3f();
    }
    return vec4u(in.instance + 1u, packed_direction(normal), bitcast<vec2u>(pixels_moved(in.in_frame, in.then)));
}
