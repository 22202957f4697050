// The compute rasteriser's first pass. Each thread sets up a triangle and draws it if it is small.
// Any other is cut into tiles for the second pass, where many threads share it.

import package::coverage::{
    Pen, STEP_BITS, Snapped, TILE_SIDE, can_snap, clip_volume, depth_plane, edge_bias, is_face_drawn, pen_for, plot,
    region_entry, snapped, wide_area,
};
import package::lists::{Drawn, drawn_at, lanes_for, list_length, list_of, put, reserve};
import package::records::{
    BLOCK_LIST, BLOCK_TILES, MESHLET_LANES, MESHLET_TRIANGLES, DRAWN_LIST, GROUP_THREADS, IS_MASKED, Instance,
    TILE_LIST,
};
import package::scene::{clip_triangle, frame, has, instances, stage, three_words};
import package::vectors::HUGE;

// One thread draws a triangle whose box has at most this many pixels, while its neighbours wait.
const SMALL_PIXELS = 32;
// A triangle within this many steps each way needs only 32-bit arithmetic.
const SMALL_STEPS = 1 << 14u;

// Pixels from `first` to `last`, both included.
struct PixelBox {
    first: vec2i,
    last: vec2i,
}

fn queue_regions(kind: u32, side: u32, drawn: Drawn, triangle: u32, bounds: PixelBox) {
    let list = list_of(stage.index, kind);
    let first = vec2u(bounds.first);
    let end = vec2u(bounds.last + 1);
    let regions = (end - first + side - 1u) / side;
    var at = reserve(list, regions.x * regions.y);
    for (var y = first.y; y < end.y; y += side) {
        for (var x = first.x; x < end.x; x += side) {
            let corner = vec2u(x, y);
            put(list, at, region_entry(drawn.instance, triangle, drawn.view, corner, min(end - corner, vec2u(side))));
            at++;
        }
    }
}

fn queue(drawn: Drawn, triangle: u32, bounds: PixelBox) {
    let tiles = vec2u(bounds.last - bounds.first) / TILE_SIDE + 1u;
    if tiles.x * tiles.y <= BLOCK_TILES * BLOCK_TILES {
        queue_regions(TILE_LIST, TILE_SIDE, drawn, triangle, bounds);
    } else {
        queue_regions(BLOCK_LIST, BLOCK_TILES * TILE_SIDE, drawn, triangle, bounds);
    }
}

// The box round the part of a triangle that is beyond the near plane, with room for rounding.
fn clipped_box(view: u32, clip: mat3x4f) -> PixelBox {
    var least = vec2f(HUGE);
    var most = vec2f(-HUGE);
    for (var corner = 0; corner < 3; corner++) {
        let here = clip[corner];
        let next = clip[(corner + 1) % 3];
        let beyond = vec2f(here.w - here.z, next.w - next.z);
        if beyond.x >= 0.0 {
            least = min(least, here.xy / here.w);
            most = max(most, here.xy / here.w);
        }
        if (beyond.x >= 0.0) != (beyond.y >= 0.0) {
            let crossing = mix(here.xy, next.xy, beyond.x / (beyond.x - beyond.y)) / frame.views[view].min_w;
            least = min(least, crossing);
            most = max(most, crossing);
        }
    }
    let size = vec2f(frame.views[view].size);
    return PixelBox(vec2i(clamp(least - 2.0, vec2f(), size)), vec2i(clamp(most + 2.0, vec2f(-1.0), size - 1.0)));
}

fn fill_small(pen: Pen, a: Snapped, b: Snapped, c: Snapped, area: i32, bounds: PixelBox) {
    let origin = bounds.first << vec2u(STEP_BITS);
    let x = vec3i(a.at.x, b.at.x, c.at.x) - origin.x;
    let y = vec3i(a.at.y, b.at.y, c.at.y) - origin.y;
    let inward = select(-1, 1, area > 0);
    let normal_x = inward * (y - y.yzx);
    let normal_y = inward * (x.yzx - x);
    // Samples are whole pixels apart, so the edge functions can drop their steps.
    var row = (-normal_x * x - normal_y * y - edge_bias(normal_x, normal_y)) >> vec3u(STEP_BITS);
    var edges = row;
    let plane = depth_plane(a, b, c, f32(area), bounds.first);
    let size = bounds.last - bounds.first + 1;
    // One loop, so that threads wait for the most pixels and not for the widest times the tallest.
    var at = vec2i();
    while at.y < size.y {
        if (edges.x | edges.y | edges.z) >= 0 {
            plot(pen, bounds.first + at, plane.z + dot(plane.xy, vec2f(at)));
        }
        at.x++;
        edges += normal_x;
        if at.x == size.x {
            at = vec2i(0, at.y + 1);
            row += normal_y;
            edges = row;
        }
    }
}

fn draw_triangle(drawn: Drawn, instance: Instance, slot: u32) {
    let triangle = drawn.first_triangle + slot;
    let clip = clip_triangle(instance, three_words(drawn.indices_word + 3u * slot), drawn.view);
    var bounds: PixelBox;
    if can_snap(clip[0]) && can_snap(clip[1]) && can_snap(clip[2]) {
        let a = snapped(clip[0]);
        let b = snapped(clip[1]);
        let c = snapped(clip[2]);
        let least = min(a.at, min(b.at, c.at));
        let most = max(a.at, max(b.at, c.at));
        bounds.first = max(-(-least >> vec2u(STEP_BITS)), vec2i());
        bounds.last = min(most >> vec2u(STEP_BITS), vec2i(frame.views[drawn.view].size) - 1);
        if any(bounds.first > bounds.last) {
            return;
        }
        let area = wide_area(a, b, c);
        if area == 0li || !is_face_drawn(instance.flags, drawn.view, area > 0li) {
            return;
        }
        let size = bounds.last - bounds.first + 1;
        let is_small = size.x * size.y <= SMALL_PIXELS && all(most - least < vec2i(SMALL_STEPS));
        if is_small && !has(instance.flags, IS_MASKED) {
            fill_small(pen_for(drawn.view, drawn.instance, triangle), a, b, c, i32(area), bounds);
            return;
        }
    } else {
        bounds = clipped_box(drawn.view, clip);
        if any(bounds.first > bounds.last) || !is_face_drawn(instance.flags, drawn.view, clip_volume(clip) > 0.0) {
            return;
        }
    }
    queue(drawn, triangle, bounds);
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let meshlets = list_length(list_of(stage.index, DRAWN_LIST));
    let threads = groups.x * GROUP_THREADS;
    let lanes = lanes_for(meshlets, threads, MESHLET_LANES, MESHLET_TRIANGLES);
    for (var index = thread.x / lanes; index < meshlets; index += threads / lanes) {
        let drawn = drawn_at(index);
        let instance = instances[drawn.instance];
        for (var slot = thread.x % lanes; slot < drawn.triangles; slot += lanes) {
            draw_triangle(drawn, instance, slot);
        }
    }
}
