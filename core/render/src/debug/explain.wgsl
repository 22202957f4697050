// Says what a finished frame made of an instance. What was drawn is read from the frame's own lists,
// and what was not goes through culling's tests again, one at a time.

import package::meshlet_culling::{meshlet_axes, meshlet_of, meshlet_verdict, faces_away, is_chosen, level_of};
import package::culling::{
    DRAW, NO_PYRAMID, OWN_PYRAMID, clip_box, footprint, instance_axes, instance_centre, is_empty, is_outside,
    min_depth, planes_of, reach_inside,
};
import package::lists::{entry_of, list_length, list_of};
import package::records::{
    CULL_FULLY, Meshlet, DRAWN_LIST, GROUP_THREADS, Instance, NO_TRIANGLE, Probe, STAGES, ViewProbe, read_geometry,
};
import package::scene::{frame, frame_from_mesh, instances, is_mirror, placed, stage};
import package::density_culling::why_left_out;
import package::vectors::linear_part;
import package::visibility::{forward_label_at, visible_at};

var<storage, read_write> probes: array<Probe>;

const CHOSEN = 0u;
const FACING_AWAY = 1u;
const OUTSIDE = 2u;
const TOO_SMALL = 3u;
const HIDDEN = 4u;
const DRAWN = 5u;
const TRIANGLES = 6u;
var<workgroup> counts: array<atomic<u32>, TRIANGLES + 1u>;

// The instance plus one, and its triangle.
fn subject_of(index: u32) -> vec2u {
    let pixel = probes[index].pixel;
    if probes[index].asked != 0u || any(pixel >= frame.views[stage.view].size) {
        return vec2u(probes[index].asked, NO_TRIANGLE);
    }
    let seen = visible_at(pixel);
    let forward = forward_label_at(pixel).x;
    return select(vec2u(seen.instance + 1u, seen.triangle), vec2u(forward, NO_TRIANGLE), forward != 0u || seen.depth == 0.0);
}

fn test_box(view: u32, instance: Instance) -> ViewProbe {
    let bounds = clip_box(view, instance_centre(instance), instance_axes(instance));
    var out = ViewProbe();
    var planes = planes_of(view);
    for (var index = 0u; index < select(6u, 7u, is_mirror(view)); index++) {
        let a_metre = length((planes[index] * frame.views[view].clip_from_frame).xyz);
        let beyond = -reach_inside(bounds, planes[index]) / max(a_metre, 1e-30);
        if beyond > out.beyond {
            out.plane = index + 1u;
            out.beyond = beyond;
        }
    }
    let covered = footprint(view, bounds);
    if out.plane == 0u && !is_empty(covered) {
        out.pixels = vec2u(covered.last - covered.first + 1);
        out.nearest = covered.nearest;
        if frame.culling == CULL_FULLY && !is_mirror(view) {
            out.least = min_depth(view, covered);
        }
    }
    return out;
}

// Which test drops a meshlet that is chosen and not drawn.
fn why_dropped(view: u32, instance: Instance, meshlet: Meshlet) -> u32 {
    let rows = frame_from_mesh(instance);
    let centre = placed(rows, meshlet.centre);
    let bounds = clip_box(view, centre, meshlet_axes(instance, linear_part(rows), meshlet));
    if is_outside(view, bounds) {
        return OUTSIDE;
    }
    if faces_away(view, instance, linear_part(rows), centre, meshlet) {
        return FACING_AWAY;
    }
    return select(HIDDEN, TOO_SMALL, is_empty(footprint(view, bounds)));
}

fn count_meshlets(view: u32, index: u32, thread: u32) {
    let instance = instances[index];
    if read_geometry(instance.geometry).levels == 0u {
        return;
    }
    for (var at = thread; at < level_of(instance.geometry, 0u).end; at += GROUP_THREADS) {
        let meshlet = meshlet_of(instance, at);
        if is_chosen(view, instance, frame_from_mesh(instance), meshlet) {
            atomicAdd(&counts[CHOSEN], 1u);
            if meshlet_verdict(view, select(OWN_PYRAMID, NO_PYRAMID, is_mirror(view)), instance, meshlet) != DRAW {
                atomicAdd(&counts[why_dropped(view, instance, meshlet)], 1u);
            }
        }
    }
    for (var stage_index = 0u; stage_index < STAGES; stage_index++) {
        let list = list_of(stage_index, DRAWN_LIST);
        for (var at = thread; at < list_length(list); at += GROUP_THREADS) {
            let entry = entry_of(list, at);
            let bytes = unpack4xU8(entry.z);
            if entry.x == index && bytes.y == view && bytes.z == 0u {
                atomicAdd(&counts[DRAWN], 1u);
                atomicAdd(&counts[TRIANGLES], bytes.x);
            }
        }
    }
}

// Workgroups run through the probes and the views.
@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = group.y;
    let subject = subject_of(group.x);
    let is_real = subject.x != 0u;
    if thread <= TRIANGLES {
        atomicStore(&counts[thread], 0u);
    }
    workgroupBarrier();
    if is_real {
        count_meshlets(view, subject.x - 1u, thread);
    }
    workgroupBarrier();
    if thread != 0u || !is_real {
        return;
    }
    var out = test_box(view, instances[subject.x - 1u]);
    out.chosen = atomicLoad(&counts[CHOSEN]);
    out.facing_away = atomicLoad(&counts[FACING_AWAY]);
    out.outside = atomicLoad(&counts[OUTSIDE]);
    out.too_small = atomicLoad(&counts[TOO_SMALL]);
    out.hidden = atomicLoad(&counts[HIDDEN]);
    out.drawn = atomicLoad(&counts[DRAWN]);
    out.triangles = atomicLoad(&counts[TRIANGLES]);
    probes[group.x].views[view] = out;
    if view == stage.view {
        probes[group.x].found = subject.x;
        probes[group.x].triangle = subject.y;
        probes[group.x].left_out = why_left_out(instances[subject.x - 1u]);
    }
}
