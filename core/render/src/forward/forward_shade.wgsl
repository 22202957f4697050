// Forward shading. It writes no depth, so cutting fragments away does not delay the depth test.

import package::corners::corner_at;
import package::graph::authored_surface;
import package::interpolated::{Varyings, point_of};
import package::lighting::radiance_of;
import package::occlusion::is_behind_clay;
import package::records::{IS_BLENDED, IS_UNLIT, read_material};
import package::scene::{has, instances, stage};
import package::vectors::{cofactors, for_storing, linear_part};
import package::visibility::{is_beyond_mirror, toward_eye};

@vertex
fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) drawn: u32) -> Varyings {
    return corner_at(vertex, drawn);
}

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let point = point_of(in, is_front);
    if is_behind_clay(in) || is_beyond_mirror(in.position.xyz) {
        discard;
    }
    var surface = authored_surface(point);
    let is_blended = has(surface.flags, IS_BLENDED);
    if !is_blended && surface.alpha < read_material(point.instance.material).alpha_cutoff {
        discard;
    }
    @if(STROKES) if all(in.normal == vec3f()) && !has(surface.flags, IS_UNLIT) {
        surface.base_color += surface.emission;
        surface.flags |= IS_UNLIT;
    }
    // A thickness is in the mesh's units, and grows as its node stretches the mesh along the normal.
    @if(LAYERS) if surface.layered.layers.thickness > 0.0 {
        let linear = linear_part(instances[in.instance].cell_from_mesh);
        let across = length(surface.normals.vertex * cofactors(linear));
        surface.layered.layers.thickness *= abs(determinant(linear)) / max(across, 1e-30);
    }
    let pixel = vec2u(in.position.xy);
    let radiance = radiance_of(stage.view, pixel, surface, in.in_frame, toward_eye(stage.view, pixel));
    let coverage = select(1.0, saturate(surface.alpha), is_blended);
    return for_storing(radiance * coverage, coverage);
}
