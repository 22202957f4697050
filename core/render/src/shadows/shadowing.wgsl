// What the shadow maps of the sun and of punctual lights share: their filter, and the counters of what is read.

import package::records::SHADOW_CELL_SIDE;
import package::scene::{frame, is_in_depth_range};

@if(COMPUTE_RASTER) var shadow_maps: texture_2d<u32>;
@else var shadow_maps: texture_depth_2d;
var texel_sampler: sampler;

// The depths of the four texels round a corner: bottom left, bottom right, top right, top left.
fn gathered(corner: vec2f) -> vec4f {
    let uv = corner * frame.shadow_texel;
    @if(COMPUTE_RASTER) return bitcast<vec4f>(textureGather(0, shadow_maps, texel_sampler, uv));
    @else return textureGather(shadow_maps, texel_sampler, uv);
}

// The filter's six weights along one axis, in pairs.
fn tap_weights(share: f32) -> mat3x2f {
    return mat3x2f(1.0 - share, 3.0 - 2.0 * share, 4.0 - share, 3.0 + share, 1.0 + 2.0 * share, share);
}

// How much light a map keeps from a place in its texels, at a depth.
fn shadow_in(view: u32, place: vec3f) -> f32 {
    let first = floor(place.xy - 0.5) - 2.0;
    if !is_in_depth_range(place.z) || any(first < vec2f()) || any(first > vec2f(frame.views[view].size - 6u)) {
        return 0.0;
    }
    let corner = vec2f(frame.views[view].corner) + first + 1.0;
    let across = tap_weights(fract(place.x - 0.5));
    let down = tap_weights(fract(place.y - 0.5));
    var sum = 0.0;
    for (var y = 0; y < 3; y++) {
        var rows = vec2f();
        for (var x = 0; x < 3; x++) {
            let blocked = vec4f(gathered(corner + 2.0 * vec2f(vec2i(x, y))) > vec4f(place.z));
            rows += blocked.wx * across[x].x + blocked.zy * across[x].y;
        }
        sum += dot(rows, down[y]);
    }
    return sum / 144.0;
}

fn cell_index(view: u32, cell: vec2u) -> u32 {
    return cell.y * frame.views[view].cells.x + cell.x;
}

// The counter that holds the complement of the least depth at which a cell of a map is read.
fn receiver_counter(view: u32, cell: vec2u) -> u32 {
    return frame.receiver_counters + frame.views[view].first_cell + cell_index(view, cell);
}

// The first cell that a receiver at `place` reads.
fn receiver_cell(view: u32, place: vec2f) -> vec2u {
    let cell = place / f32(SHADOW_CELL_SIDE) - 0.5 * f32(frame.views[view].further_cells);
    return vec2u(clamp(cell, vec2f(), vec2f(frame.views[view].cells - 1u)));
}

// What a receiver at `depth` offers its counter.
fn receiver_value(depth: f32) -> u32 {
    return ~bitcast<u32>(clamp(depth, 1e-30, 1.0));
}
