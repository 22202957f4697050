// Where a material graph's code goes, and what it can call. See docs/guide/graphs.md.

@if(BINDLESS) import package::table::{block_quad, cube_texel, located, volume_texel};
@if(!BINDLESS) import package::pages::{block_quad, cube_texel, located, volume_texel};
import package::graph_maths::{
    cell_noise, eased, fractal_noise, gradient_noise, leading, mapped_normal, power, quotient, within_a_turn,
};
import package::interpolated::{Place, Point, uv_of};
import package::records::read_material;
import package::scene::frame;
import package::surface::{MIN_ROUGHNESS, Surface, axes_at, surface_at, vertex_normal};
import package::textures::{listed_map, magnifying_sampler, sample_map};
import package::vectors::unit_or;

// All that a graph knows.
struct Given {
    here: Place,
    right: Place,
    down: Place,
    axes: mat3x3f,
    time_s: f32,
    maps: u32,
    block: u32,
}

fn given_at(point: Point, time_s: f32) -> Given {
    let material = read_material(point.instance.material);
    let axes = axes_at(point, vertex_normal(point, vec3f()));
    return Given(point.here, point.right, point.down, axes, time_s, material.graph_maps, located(material.parameters));
}

// An image at coordinates that the graph has worked out, with their change right and down.
fn flat_node(maps: u32, index: u32, uv: vec2f, right: vec2f, down: vec2f) -> vec4f {
    var map = listed_map(maps, index);
    map.u = vec3f(1.0, 0.0, 0.0);
    map.v = vec3f(0.0, 1.0, 0.0);
    return sample_map(map, mat3x2f(uv, right, down));
}

// An image at its texture's own coordinates.
fn plain_node(given: Given, index: u32, place: Place) -> vec4f {
    let map = listed_map(given.maps, index);
    let uv = uv_of(given.here, map);
    return sample_map(map, mat3x2f(uv_of(place, map), uv_of(given.right, map) - uv, uv_of(given.down, map) - uv));
}

fn volume_node(maps: u32, index: u32, uvw: vec3f) -> vec4f {
    let map = listed_map(maps, index);
    return volume_texel(map, magnifying_sampler(map), uvw);
}

fn cube_node(maps: u32, index: u32, direction: vec3f) -> vec4f {
    let map = listed_map(maps, index);
    return cube_texel(map, magnifying_sampler(map), unit_or(direction, vec3f(0.0, 0.0, 1.0)));
}

// A graph's own code replaces these two functions. They call everything that it may, so that the
// composed shader keeps all of that, with its bindings, for both stages.
fn graph_offset(given: Given) -> vec3f {
    return graph_surface(given, Point()).emission;
}

fn graph_surface(given: Given, point: Point) -> Surface {
    let v = block_quad(0u, 0u) + flat_node(0u, 0u, vec2f(), vec2f(), vec2f()) + plain_node(given, 0u, given.here);
    let w = eased(quotient(v, volume_node(0u, 0u, v.xyz)), power(v, cube_node(0u, 0u, v.xyz)), within_a_turn(v));
    let noise = gradient_noise(w.xyz) + fractal_noise(w.xyz, 1u, w.x, w.y) + cell_noise(w.xyz);
    var out = surface_at(point);
    out.emission = unit_or(mapped_normal(given.axes, leading(w, 3u).xyz, noise), vec3f(MIN_ROUGHNESS));
    return out;
}

// The material's own surface, with whatever its graph replaces.
fn authored_surface(point: Point) -> Surface {
    @if(GRAPH) return graph_surface(given_at(point, frame.time_s), point);
    @else return surface_at(point);
}
