// Draws a stage's meshlets with the graphics pipeline. Each is one instance of the same mesh, which
// has no attributes: its vertices pull the real ones, and those to spare fall on one point.

import package::lists::{drawn_at, list_of, span_of};
import package::records::{BASE_COLOR_MAP, DRAWN_LIST, IS_MASKED, read_material};
import package::scene::{
    for_hardware, frame, frame_from_mesh, has, instances, is_turned_over, placed, projected, stage, vertex_color,
    vertex_uv, vertices, word,
};
import package::textures::{is_cut_away, map_of};
import package::visibility::is_beyond_mirror;

struct Corner {
    @builtin(position) position: vec4f,
    // The instance and the triangle.
    @location(0) @interpolate(flat) id: vec2u,
    @if(MASKS) @location(1) uv_and_alpha: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, @builtin(instance_index) meshlet: u32) -> Corner {
    var out: Corner;
    out.position = vec4f(0.0, 0.0, -1.0, 1.0);
    if meshlet >= span_of(list_of(stage.index, DRAWN_LIST)).capacity {
        return out;
    }
    let drawn = drawn_at(meshlet);
    let slot = index / 3u;
    if slot >= drawn.triangles {
        return out;
    }
    let instance = instances[drawn.instance];
    let is_reversed = is_turned_over(instance.flags, stage.view) != (drawn.side == 1u);
    let vertex = word(drawn.indices_word + 3u * slot + select(index % 3u, 2u - index % 3u, is_reversed));
    let point = placed(frame_from_mesh(instance), vertices[instance.first_vertex + vertex].position);
    out.position = for_hardware(stage.view, projected(frame.views[stage.view].clip_from_frame, point));
    out.id = vec2u(drawn.instance, drawn.first_triangle + slot);
    @if(MASKS) if has(instance.flags, IS_MASKED) {
        let uv = vertex_uv(instance, vertex, map_of(instance.material, BASE_COLOR_MAP));
        // As what it lacks, so that an opaque vertex interpolates exactly.
        out.uv_and_alpha = vec3f(uv, 1.0 - vertex_color(instance, vertex).a);
    }
    return out;
}

@if(MASKS)
fn is_masked_out(in: Corner) -> bool {
    // uv/w and 1/w are linear in the picture, so their differences hold throughout the quad.
    let over_w = vec3f(in.uv_and_alpha.xy, 1.0) * in.position.w;
    let right = over_w + dpdx(over_w);
    let down = over_w + dpdy(over_w);
    let material = instances[in.id.x].material;
    if !has(instances[in.id.x].flags, IS_MASKED) {
        return false;
    }
    let uv = in.uv_and_alpha.xy;
    let uvs = mat3x2f(uv, right.xy / right.z - uv, down.xy / down.z - uv);
    return is_cut_away(read_material(material), map_of(material, BASE_COLOR_MAP), uvs, 1.0 - in.uv_and_alpha.z);
}

// Blending adds one for each triangle.
@if(OVERDRAW)
@fragment
fn fragment_main(in: Corner) -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 0.0, 0.0);
}

@if(!DEPTH_ONLY && !OVERDRAW)
@fragment
fn fragment_main(in: Corner) -> @location(0) vec2u {
    @if(MASKS) if is_masked_out(in) {
        discard;
    }
    @if(MIRROR) if is_beyond_mirror(in.position.xyz) {
        discard;
    }
    return in.id;
}

@if(DEPTH_ONLY && MASKS)
@fragment
fn fragment_main(in: Corner) {
    if is_masked_out(in) {
        discard;
    }
}
