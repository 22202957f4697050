// The tests that instances and meshlets share. Each errs toward drawing.

import package::records::{CULL_FRUSTUM, CULL_NOTHING, Instance, NO_VIEW, PYRAMID_LEVELS};
import package::scene::{cell_offset, frame, is_mirror, projected};
import package::vectors::{HUGE, box_axes, largest};

// For each cell of a view, the least depth at which a surface there can still matter.
@if(WRITES_PYRAMIDS) var<storage, read_write> pyramids: array<f32>;
@else var<storage> pyramids: array<f32>;

// What to do with a box.
const DROP = 0u;
const DRAW = 1u;
const DEFER = 2u;

// Which depths to test it against.
const NO_PYRAMID = 0u;
const EARLIER_PYRAMID = 1u;
const OWN_PYRAMID = 2u;

// Room for rounding: as a share of a position, in pixels (some hardware snaps to 1/16 of one), and as
// a share of a depth.
const POSITION_SLACK = 1e-6;
const PIXEL_SLACK = 1.0 / 16.0;
const DEPTH_SLACK = 1e-4;
// A box that covers more of the coarsest cells than this is drawn untested.
const MAX_CELLS = 48u;

// A box in clip space.
struct ClipBox {
    centre: vec4f,
    axes: mat3x4f,
}

// The pixels whose samples a box may cover, and its greatest depth.
struct Footprint {
    first: vec2i,
    last: vec2i,
    nearest: f32,
}

fn clip_box(view: u32, centre: vec3f, axes: mat3x3f) -> ClipBox {
    let m = frame.views[view].clip_from_frame;
    return ClipBox(projected(m, centre), mat3x4f(m[0], m[1], m[2]) * axes);
}

// How far a box reaches inside a plane. It is negative if all of it is behind.
fn reach_inside(bounds: ClipBox, plane: vec4f) -> f32 {
    return dot(bounds.centre, plane) + dot(abs(plane * bounds.axes), vec3f(1.0));
}

// A view's planes in clip space: left, right, top, bottom, far, near, and the mirror's.
fn planes_of(view: u32) -> array<vec4f, 7> {
    let size = vec2f(frame.views[view].size);
    return array(
        vec4f(1.0, 0.0, 0.0, 0.0),
        vec4f(-1.0, 0.0, 0.0, size.x),
        vec4f(0.0, 1.0, 0.0, 0.0),
        vec4f(0.0, -1.0, 0.0, size.y),
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, -1.0, 1.0 + DEPTH_SLACK),
        frame.views[view].kept,
    );
}

fn is_outside(view: u32, bounds: ClipBox) -> bool {
    let planes = planes_of(view);
    return reach_inside(bounds, planes[0]) < 0.0
        || reach_inside(bounds, planes[1]) < 0.0
        || reach_inside(bounds, planes[2]) < 0.0
        || reach_inside(bounds, planes[3]) < 0.0
        || reach_inside(bounds, planes[4]) < 0.0
        || reach_inside(bounds, planes[5]) < 0.0
        || (is_mirror(view) && reach_inside(bounds, planes[6]) < 0.0);
}

fn footprint(view: u32, bounds: ClipBox) -> Footprint {
    let size = vec2f(frame.views[view].size);
    let axes = bounds.axes;
    let min_w = bounds.centre.w - abs(axes[0].w) - abs(axes[1].w) - abs(axes[2].w);
    if min_w < 0.5 * frame.views[view].min_w {
        return Footprint(vec2i(), vec2i(size) - 1, HUGE);
    }
    var least = vec2f(HUGE);
    var most = vec3f(-HUGE);
    for (var corner = 0u; corner < 8u; corner++) {
        let signs = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let clip = bounds.centre + axes * signs;
        let point = clip.xyz / clip.w;
        least = min(least, point.xy);
        most = max(most, point);
    }
    let first = clamp(ceil(least - (0.5 + PIXEL_SLACK)), vec2f(), size);
    let last = clamp(floor(most.xy - (0.5 - PIXEL_SLACK)), vec2f(-1.0), size - 1.0);
    return Footprint(vec2i(first), vec2i(last), most.z * (1.0 + DEPTH_SLACK));
}

fn is_empty(covered: Footprint) -> bool {
    return any(covered.first > covered.last);
}

// Levels lie one after another, each a quarter of the last.
fn pyramid_index(view: u32, level: u32, cell: vec2u) -> u32 {
    let cells = frame.views[view].cells;
    let finest = cells.x * cells.y;
    let start = frame.views[view].pyramid + (finest - (finest >> (2u * level))) / 3u * 4u;
    return start + cell.y * (cells.x >> level) + cell.x;
}

// The least depth that can matter where a box is, or zero for a box too large to test.
fn min_depth(view: u32, covered: Footprint) -> f32 {
    // The finest level at which it spans no more than three cells.
    let extent = vec2u(covered.last - covered.first);
    let cell_shift = frame.views[view].cell_shift;
    let halves = max(extent.x, extent.y) >> (cell_shift + 1u);
    let level = min(32u - countLeadingZeros(halves), PYRAMID_LEVELS - 1u);
    let first = vec2u(covered.first) >> vec2u(cell_shift + level);
    let cells = (vec2u(covered.last) >> vec2u(cell_shift + level)) - first + 1u;
    if cells.x * cells.y > MAX_CELLS {
        return 0.0;
    }
    var least = HUGE;
    for (var y = 0u; y < cells.y; y++) {
        let row = pyramid_index(view, level, first + vec2u(0u, y));
        for (var x = 0u; x < cells.x; x++) {
            least = min(least, pyramids[row + x]);
        }
    }
    return least;
}

fn is_hidden(view: u32, covered: Footprint) -> bool {
    let least = min_depth(view, covered);
    return least > 0.0 && covered.nearest < least;
}

// Whether a view should draw the box that reaches along `axes` from `centre`, in frame space.
fn verdict(view: u32, pyramid: u32, centre: vec3f, axes: mat3x3f) -> u32 {
    if frame.culling == CULL_NOTHING {
        return DRAW;
    }
    let bounds = clip_box(view, centre, axes);
    if is_outside(view, bounds) {
        return DROP;
    }
    if frame.culling == CULL_FRUSTUM {
        return DRAW;
    }
    let covered = footprint(view, bounds);
    if is_empty(covered) || (pyramid == OWN_PYRAMID && is_hidden(view, covered)) {
        return DROP;
    }
    let hzb_view = frame.views[view].earlier;
    if pyramid == EARLIER_PYRAMID && hzb_view != NO_VIEW {
        let earlier = footprint(hzb_view, clip_box(hzb_view, centre, axes));
        if !is_empty(earlier) && is_hidden(hzb_view, earlier) {
            return DEFER;
        }
    }
    return DRAW;
}

fn instance_centre(instance: Instance) -> vec3f {
    return instance.centre + cell_offset(instance.cell, frame.origin);
}

// How far rounding may move a vertex of an instance.
fn rounding_of(instance: Instance) -> f32 {
    return POSITION_SLACK * largest(abs(instance_centre(instance)) + abs(instance.centre) + instance.half_size);
}

fn instance_axes(instance: Instance) -> mat3x3f {
    return box_axes(instance.half_size + rounding_of(instance));
}

fn instance_verdict(view: u32, pyramid: u32, instance: Instance) -> u32 {
    return verdict(view, pyramid, instance_centre(instance), instance_axes(instance));
}

// The length that a view cannot see anywhere within `radius` of `centre`.
fn unseen_error(view: u32, centre: vec3f, radius: f32) -> f32 {
    let w = projected(frame.views[view].clip_from_frame, centre).w;
    let nearest_w = fma(-radius, frame.views[view].eye.w, w);
    return max(nearest_w, frame.views[view].min_w) * frame.views[view].unseen_error;
}
