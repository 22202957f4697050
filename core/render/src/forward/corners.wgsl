// The vertex stage of the forward passes. It pulls its attributes from the scene's buffers, and the
// instance index finds its instance in the ring.

import package::deformation::deformed;
import package::graph::{given_at, graph_offset};
import package::interpolated::{InstanceInBrief, Point, Varyings, place_of};
import package::motion::{as_it_was, earlier};
import package::records::{DEFORMS, HAS_TANGENTS, HAS_UV0, HAS_UV1, IS_LINES, Instance, read_geometry};
import package::scene::{
    cell_offset, for_hardware, frame, has, instances, placed, projected, ring, shifted, stage, turned_normal, uv_in_set,
    vertex_color, vertices, word,
};
import package::vectors::{linear_part, unpacked_direction};

// Places a posed vertex in the frame space at `origin`, and moves it by the graph's offset.
fn in_place(instance: Instance, rest: Varyings, position: vec3f, normal: vec3f, origin: vec3i, time_s: f32) -> Varyings {
    var out = rest;
    out.in_frame = placed(shifted(instance.cell_from_mesh, cell_offset(instance.cell, origin)), position);
    out.normal = turned_normal(instance, normal);
    @if(GRAPH) {
        let place = place_of(out, origin);
        let point = Point(InstanceInBrief(instance.flags, instance.material), place, place, place, out.normal, vec4f(), false);
        out.in_frame += graph_offset(given_at(point, time_s));
    }
    return out;
}

// `poses` is bound to the earlier frame's.
@if(LABELS)
fn earlier_clip(rest: Varyings, vertex: u32, position_now: vec3f, normal_now: vec3f) -> vec4f {
    let was = as_it_was(rest.instance, instances[rest.instance]);
    var position = position_now;
    var normal = normal_now;
    @if(RIGS) if has(was.flags, DEFORMS) {
        let posed = deformed(was, vertex);
        position = posed.position;
        normal = posed.normal;
    }
    let then = in_place(was, rest, position, normal, earlier.origin, earlier.time_s);
    return projected(earlier.clip_from_frame, then.in_frame);
}

// Its position is in the view's clip space, which counts pixels.
fn mesh_vertex(index: u32, vertex: u32) -> Varyings {
    let instance = instances[index];
    let geometry = read_geometry(instance.geometry);
    let posed = vertices[instance.first_vertex + vertex];
    let normal = unpacked_direction(posed.normal);
    var out: Varyings;
    out.instance = index;
    out.uvs = vec4f(uv_in_set(instance, vertex, HAS_UV0), uv_in_set(instance, vertex, HAS_UV1));
    out.lack = 1.0 - vertex_color(instance, vertex);
    out.at_rest = vertices[geometry.first_vertex + vertex].position;
    if has(instance.flags, HAS_TANGENTS) {
        let tangent = vertices[instance.first_vertex + geometry.vertices + vertex];
        out.tangent = vec4f(linear_part(instance.cell_from_mesh) * tangent.position, bitcast<f32>(tangent.normal));
    }
    @if(LABELS) if index < earlier.instance_count {
        out.then = earlier_clip(out, vertex, posed.position, normal);
    }
    out = in_place(instance, out, posed.position, normal, frame.origin, frame.time_s);
    let eye = frame.views[stage.view].eye;
    out.from_eye = out.in_frame - eye.xyz * eye.w;
    out.position = projected(frame.views[stage.view].clip_from_frame, out.in_frame);
    return out;
}

// The end `a` of a line, or where the line comes through the near plane if that end is behind it.
fn within_near_plane(a: Varyings, b: Varyings) -> Varyings {
    let inside = vec2f(a.position.w - a.position.z, b.position.w - b.position.z);
    if inside.x >= 0.0 || inside.y <= 0.0 {
        return a;
    }
    let t = inside.x / (inside.x - inside.y);
    var out = a;
    out.position = mix(a.position, b.position, t).xyww;
    out.uvs = mix(a.uvs, b.uvs, t);
    out.lack = mix(a.lack, b.lack, t);
    out.in_frame = mix(a.in_frame, b.in_frame, t);
    out.at_rest = mix(a.at_rest, b.at_rest, t);
    out.normal = mix(a.normal, b.normal, t);
    out.tangent = mix(a.tangent, b.tangent, t);
    @if(LABELS) {
        out.then = mix(a.then, b.then, t);
    }
    return out;
}

// A corner of the quad, one pixel wide, that stands for a line or a point. Each has four.
fn stroke_corner(index: u32, corner: u32) -> Varyings {
    let is_line = has(instances[index].flags, IS_LINES);
    let first_word = instances[index].triangles_word + corner / 4u * (1u + u32(is_line));
    let end = corner / 2u % 2u;
    let sides = vec2f(vec2u(corner % 2u, end)) - 0.5;
    var out = mesh_vertex(index, word(first_word + end * u32(is_line)));
    var shift = sides;
    if is_line {
        let other = mesh_vertex(index, word(first_word + 1u - end));
        let far = within_near_plane(other, out).position;
        out = within_near_plane(out, other);
        let along = (far.xy / far.w - out.position.xy / out.position.w) * -sides.y;
        shift = select(vec2f(), normalize(vec2f(-along.y, along.x)) * sides.x, dot(along, along) > 1e-30);
    }
    out.position += vec4f(shift * out.position.w, 0.0, 0.0);
    return out;
}

fn corner_at(vertex: u32, drawn: u32) -> Varyings {
    @if(STROKES) var out = stroke_corner(ring[drawn], vertex);
    @else var out = mesh_vertex(ring[drawn], vertex);
    out.position = for_hardware(stage.view, out.position);
    return out;
}
