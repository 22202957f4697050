// The compute rasteriser's second pass. A few threads share each tile of a triangle, and sweep it
// side by side, so that their atomics fall on neighbouring words.
//
// Nothing is clipped. An edge with an end that cannot be snapped is the line through its two ends in
// homogeneous coordinates, and each sample is tested against the near and far planes.

import package::barycentrics::{blended_uvs, corner_colors, corner_uvs, weight_planes, weights_at};
import package::coverage::{
    GUARD_BAND, Pen, STEPS, STEP_BITS, TILE_SIDE, can_snap, clip_volume, depth_plane, edge_bias, pen_for, plot, snapped,
    wide_area,
};
import package::culling::{DEPTH_SLACK, Footprint, is_hidden};
import package::lists::{entry_of, list_length, list_of, listed_view};
import package::records::{
    BASE_COLOR_MAP, BLOCK_LIST, BLOCK_TILES, CULL_FULLY, GROUP_THREADS, IS_MASKED, Instance, TILE_LANES, TILE_LIST,
    read_material,
};
import package::scene::{clip_triangle, corners_of, frame, has, instances, stage};
import package::textures::{is_cut_away, map_of};

// A shadow map has many tiles that nothing reads, whose threads only set the triangle up.
@if(DEPTH_ONLY) const LANES = TILE_LANES / 2u;
@else const LANES = TILE_LANES;
const STAMP = vec2u(4u, LANES / 4u);

// The line `normal · steps + offset = 0`.
struct Edge {
    normal: vec2i,
    offset: i64,
}

fn homogeneous_steps(clip: vec4f) -> vec3f {
    if can_snap(clip) {
        return vec3f(vec2f(snapped(clip).at), 1.0);
    }
    return vec3f(fma(clip.ww, vec2f(-0.5), clip.xy) * STEPS, clip.w);
}

// Two triangles that share an edge get the same line with opposite signs, to the last bit.
fn edge_between(start: vec4f, end: vec4f) -> Edge {
    if can_snap(start) && can_snap(end) {
        let a = snapped(start).at;
        let b = snapped(end).at;
        return Edge(vec2i(a.y - b.y, b.x - a.x), i64(a.x) * i64(b.y) - i64(a.y) * i64(b.x));
    }
    let a = homogeneous_steps(start);
    let b = homogeneous_steps(end);
    let is_swapped = select(select(a.z > b.z, a.y > b.y, a.y != b.y), a.x > b.x, a.x != b.x);
    let low = select(a, b, is_swapped);
    let high = select(b, a, is_swapped);
    let line = fma(low.yzx, high.zxy, -(low.zxy * high.yzx));
    // As long as the longest edge that can be snapped.
    let scale = select(2.0, -2.0, is_swapped) * GUARD_BAND * STEPS;
    let size = max(max(abs(line.x), abs(line.y)), 1e-9 * abs(line.z) + 1e-30);
    return Edge(vec2i(line.xy / size * scale), i64(line.z / size * scale));
}

// An edge function at a pixel's sample, in whole pixels, and cut down to what a tile can change.
fn edge_at(edge: Edge, inward: i32, bias: i32, pixel: vec2i) -> i32 {
    let steps = vec2<i64>(pixel << vec2u(STEP_BITS));
    let value = i64(edge.normal.x) * steps.x + i64(edge.normal.y) * steps.y + edge.offset;
    return i32(clamp((select(-value, value, inward > 0) - i64(bias)) >> STEP_BITS, -(1li << 30u), 1li << 30u));
}

// The depth plane of a triangle that cannot be snapped, as `depth_plane` gives it.
fn unsnapped_depth_plane(clip: mat3x4f, origin: vec2i) -> vec3f {
    let first = clip[0];
    let to_b = clip[1] - first;
    let to_c = clip[2] - first;
    let scaled = first.z * cross(to_b.xyw, to_c.xyw) + to_b.z * cross(to_c.xyw, first.xyw) + to_c.z * cross(first.xyw, to_b.xyw);
    let plane = scaled / clip_volume(clip);
    return vec3f(plane.xy, dot(plane, vec3f(vec2f(origin) + 0.5, 1.0)));
}

// A triangle within one tile. Everything counts from `corner`.
struct Tile {
    corner: vec2i,
    size: vec2u,
    edges: vec3i,
    normal_x: vec3i,
    normal_y: vec3i,
    depths: vec3f,
}

fn tile_of(clip: mat3x4f, corner: vec2i, size: vec2u) -> Tile {
    var inward = select(-1, 1, clip_volume(clip) > 0.0);
    var depths: vec3f;
    if can_snap(clip[0]) && can_snap(clip[1]) && can_snap(clip[2]) {
        let area = wide_area(snapped(clip[0]), snapped(clip[1]), snapped(clip[2]));
        inward = select(-1, 1, area > 0li);
        depths = depth_plane(snapped(clip[0]), snapped(clip[1]), snapped(clip[2]), f32(area), corner);
    } else {
        depths = unsnapped_depth_plane(clip, corner);
    }
    let ab = edge_between(clip[0], clip[1]);
    let bc = edge_between(clip[1], clip[2]);
    let ca = edge_between(clip[2], clip[0]);
    let normal_x = inward * vec3i(ab.normal.x, bc.normal.x, ca.normal.x);
    let normal_y = inward * vec3i(ab.normal.y, bc.normal.y, ca.normal.y);
    let bias = edge_bias(normal_x, normal_y);
    let edges = vec3i(edge_at(ab, inward, bias.x, corner), edge_at(bc, inward, bias.y, corner), edge_at(ca, inward, bias.z, corner));
    return Tile(corner, size, edges, normal_x, normal_y, depths);
}

fn is_worth_sweeping(view: u32, tile: Tile) -> bool {
    let last = vec2i(tile.size) - 1;
    let most = tile.edges + max(tile.normal_x, vec3i()) * last.x + max(tile.normal_y, vec3i()) * last.y;
    if any(most < vec3i()) {
        return false;
    }
    @if(DEPTH_ONLY) if frame.culling == CULL_FULLY {
        let nearest = tile.depths.z + dot(max(tile.depths.xy, vec2f()), vec2f(last));
        return !is_hidden(view, Footprint(tile.corner, tile.corner + last, nearest * (1.0 + DEPTH_SLACK)));
    }
    return true;
}

fn covers(tile: Tile, at: vec2u) -> bool {
    let edges = tile.edges + tile.normal_x * i32(at.x) + tile.normal_y * i32(at.y);
    return (edges.x | edges.y | edges.z) >= 0;
}

fn plot_in(pen: Pen, tile: Tile, at: vec2u) {
    plot(pen, tile.corner + vec2i(at), tile.depths.z + dot(tile.depths.xy, vec2f(at)));
}

fn sweep(pen: Pen, tile: Tile, lane: vec2u) {
    for (var y = lane.y; y < tile.size.y; y += STAMP.y) {
        for (var x = lane.x; x < tile.size.x; x += STAMP.x) {
            if covers(tile, vec2u(x, y)) {
                plot_in(pen, tile, vec2u(x, y));
            }
        }
    }
}

fn sweep_masked(pen: Pen, tile: Tile, lane: vec2u, instance: Instance, corners: vec3u, clip: mat3x4f) {
    let material = read_material(instance.material);
    let map = map_of(instance.material, BASE_COLOR_MAP);
    let uvs = corner_uvs(instance, corners, map);
    let alphas = transpose(corner_colors(instance, corners))[3];
    let planes = weight_planes(clip, vec2f(tile.corner) + 0.5);
    for (var y = lane.y; y < tile.size.y; y += STAMP.y) {
        for (var x = lane.x; x < tile.size.x; x += STAMP.x) {
            if covers(tile, vec2u(x, y)) {
                let weights = weights_at(planes, vec2f(vec2u(x, y)));
                if !is_cut_away(material, map, blended_uvs(uvs, weights), blended_alpha(alphas, weights[0])) {
                    plot_in(pen, tile, vec2u(x, y));
                }
            }
        }
    }
}

// Exact where the corners agree, as the weights' sum may not be.
fn blended_alpha(alphas: vec3f, weights: vec3f) -> f32 {
    return alphas.x + dot(alphas - alphas.x, weights);
}

// Draws the tile that starts `skip` pixels into an entry's region.
fn draw_tile(entry: vec4u, skip: vec2u, lane: vec2u) {
    let bytes = unpack4xU8(entry.w);
    if any(skip >= bytes.xy) {
        return;
    }
    let view = listed_view(bytes.z);
    let instance = instances[entry.x];
    let corners = corners_of(instance, entry.y);
    let clip = clip_triangle(instance, corners, view);
    let corner = vec2u(entry.z & 0xffffu, entry.z >> 16u) + skip;
    let tile = tile_of(clip, vec2i(corner), min(bytes.xy - skip, vec2u(TILE_SIDE)));
    if !is_worth_sweeping(view, tile) {
        return;
    }
    let pen = pen_for(view, entry.x, entry.y);
    @if(MASKS) if has(instance.flags, IS_MASKED) {
        sweep_masked(pen, tile, lane, instance, corners, clip);
        return;
    }
    sweep(pen, tile, lane);
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let blocks = list_of(stage.index, BLOCK_LIST);
    let tiles = list_of(stage.index, TILE_LIST);
    let block_tiles = list_length(blocks) * BLOCK_TILES * BLOCK_TILES;
    let all_tiles = block_tiles + list_length(tiles);
    let lane = vec2u(thread.x, thread.x / STAMP.x) % STAMP;
    for (var index = thread.x / LANES; index < all_tiles; index += groups.x * GROUP_THREADS / LANES) {
        var entry: vec4u;
        var skip = vec2u();
        if index < block_tiles {
            entry = entry_of(blocks, index / (BLOCK_TILES * BLOCK_TILES));
            skip = vec2u(index, index / BLOCK_TILES) % BLOCK_TILES * TILE_SIDE;
        } else {
            entry = entry_of(tiles, index - block_tiles);
        }
        draw_tile(entry, skip, lane);
    }
}
