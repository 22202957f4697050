// All the work for each instance: pose it, test the collision queries, and cull it for every view.
//
// The first workgroups take one actor each, and share out its morph targets and joints. In the rest
// each thread takes one rigid instance.

import package::animation::{in_world, morph_weight};
import package::culling::{DEFER, DROP, EARLIER_PYRAMID, NO_PYRAMID, instance_centre, instance_verdict, unseen_error};
import package::lists::{list_of, put, reserve, counters};
import package::records::{
    ANCHOR_QUADS, Anchor, BOX_QUERY, CAMERA_KIND, CASCADE_KIND, CASTS_FORWARD, MESHLET_TRIANGLES, DEFORMS, DRAWN_LIST,
    EARLY_STAGE, GEOMETRY_QUADS, HIT_LIST, INSTANCE_THREADS, IS_FORWARD, IS_MIRRORED, Instance, JOB_MESHLETS, JOB_LIST,
    LATE_STAGE, LEVEL_QUADS, LIST_COUNTERS, MIRROR_KIND, MIRROR_STAGE, MORPH_QUADS, MOVES, NEEDS_STAND_IN, NOT_LEFT_OUT,
    Query, REACH_QUADS, RIG_QUADS, SHADOW_STAGE, SHOWS_REFLECTION, SPHERE_QUERY, STAGES, read_geometry, read_level,
    read_morph, read_reach, read_rig,
};
import package::scene::{cell_offset, frame, group_index, has, instances, placed, poses, shifted, word};
import package::density_culling::why_left_out;
import package::vectors::{HUGE, absolute, largest, linear_part, stretch};

var<storage> queries: array<Query>;

// What each thread found: the corners of a box, and in `least.w` a stretch.
struct Found {
    least: vec4f,
    most: vec3f,
}

var<workgroup> found: array<Found, INSTANCE_THREADS>;

fn moved_box(rows: mat3x4f, centre: vec3f, half_size: vec3f) -> Found {
    let turn = linear_part(rows);
    let reach = absolute(turn) * half_size;
    return Found(vec4f(placed(rows, centre) - reach, stretch(turn)), placed(rows, centre) + reach);
}

fn joined(a: Found, b: Found) -> Found {
    return Found(vec4f(min(a.least.xyz, b.least.xyz), max(a.least.w, b.least.w)), max(a.most, b.most));
}

fn mirrors(rows: mat3x4f) -> bool {
    return determinant(linear_part(rows)) < 0.0;
}

fn set_pose(index: u32, anchor: Anchor, bounds: Found, is_mirrored: bool) {
    instances[index].centre = 0.5 * (bounds.most + bounds.least.xyz);
    instances[index].half_size = 0.5 * (bounds.most - bounds.least.xyz);
    instances[index].scale = bounds.least.w;
    instances[index].cell = anchor.cell;
    instances[index].cell_from_mesh = anchor.matrix;
    instances[index].flags = (instances[index].flags & ~IS_MIRRORED) | select(0u, IS_MIRRORED, is_mirrored);
}

// Writes an actor's morph weights, and gives the box of the offsets that they can add.
fn pose_morphs(instance: Instance, thread: u32) -> Found {
    let geometry = read_geometry(instance.geometry);
    let rig = read_rig(instance.rig);
    var sum = Found();
    for (var index = thread; index < geometry.morph_count; index += INSTANCE_THREADS) {
        let weight = morph_weight(instance.rig, index);
        poses[rig.pose + 3u * rig.joint_count + index] = vec4f(weight);
        let morph = read_morph(geometry.morphs + index * MORPH_QUADS);
        sum.least += min(weight * morph.least, weight * morph.most);
        sum.most += max(weight * morph.least, weight * morph.most).xyz;
    }
    found[thread] = sum;
    workgroupBarrier();
    sum = Found();
    for (var other = 0u; other < min(geometry.morph_count, INSTANCE_THREADS); other++) {
        sum = Found(sum.least + found[other].least, sum.most + found[other].most);
    }
    workgroupBarrier();
    return sum;
}

// Writes an actor's joints. A skinned vertex is a mean of where each of its joints would put it, so
// it stays within the box round every joint's moved reach.
fn pose_joints(index: u32, thread: u32, offsets: Found) {
    let geometry = read_geometry(instances[index].geometry);
    let rig = read_rig(instances[index].rig);
    let shift = 0.5 * (offsets.most + offsets.least.xyz);
    let growth = 0.5 * (offsets.most - offsets.least.xyz);
    var bounds = Found(vec4f(vec3f(HUGE), 0.0), vec3f(-HUGE));
    for (var joint = thread; joint < rig.joint_count; joint += INSTANCE_THREADS) {
        let anchor = in_world(rig.joints + joint * ANCHOR_QUADS);
        let rows = shifted(anchor.matrix, cell_offset(anchor.cell, frame.origin));
        for (var row = 0u; row < 3u; row++) {
            poses[rig.pose + 3u * joint + row] = rows[row];
        }
        let reach = read_reach(geometry.reaches + joint * REACH_QUADS);
        if reach.half_size.x >= 0.0 {
            bounds = joined(bounds, moved_box(rows, reach.centre.xyz + shift, reach.half_size.xyz + growth));
        }
    }
    found[thread] = bounds;
    workgroupBarrier();
    if thread == 0u && rig.joint_count > 0u {
        for (var other = 1u; other < min(rig.joint_count, INSTANCE_THREADS); other++) {
            bounds = joined(bounds, found[other]);
        }
        let identity = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
        let first_joint = mat3x4f(poses[rig.pose], poses[rig.pose + 1u], poses[rig.pose + 2u]);
        set_pose(index, Anchor(identity, frame.origin, 0u), bounds, mirrors(first_joint));
    }
}

// Moves an instance that has no skin with its node.
fn pose_node(index: u32, offsets: Found) {
    let geometry = read_geometry(instances[index].geometry);
    let anchor = in_world(instances[index].rig + RIG_QUADS);
    let centre = geometry.centre + 0.5 * (offsets.most + offsets.least.xyz);
    let half_size = geometry.half_size + 0.5 * (offsets.most - offsets.least.xyz);
    set_pose(index, anchor, moved_box(anchor.matrix, centre, half_size), mirrors(anchor.matrix));
}

// How far along a query it meets a box in its cell, or a negative number if it does not.
fn distance_along(query: Query, in_cell: vec3f, half_size: vec3f) -> f32 {
    if query.shape == BOX_QUERY {
        return select(-1.0, 0.0, all(query.point <= in_cell + half_size) && all(in_cell - half_size <= query.vector));
    }
    let centre = in_cell - query.point;
    let gap = abs(centre) - half_size;
    if query.shape == SPHERE_QUERY {
        return select(-1.0, 0.0, length(max(gap, vec3f())) <= query.extent);
    }
    let is_parallel = query.vector == vec3f();
    let middle = centre / query.vector;
    let reach = half_size / abs(query.vector);
    let entry = max(largest(select(middle - reach, vec3f(), is_parallel)), 0.0);
    let exit = -largest(-select(middle + reach, vec3f(HUGE), is_parallel));
    return select(-1.0, entry, entry <= min(exit, query.extent) && !any(is_parallel & (gap > vec3f())));
}

fn collide(index: u32, instance: Instance) {
    for (var asked = 0u; asked < frame.query_count; asked++) {
        let query = queries[asked];
        let centre = instance.centre + cell_offset(instance.cell, query.cell);
        let along = distance_along(query, centre, instance.half_size);
        if along >= 0.0 && has(instance.layers, query.layers) {
            put(HIT_LIST, reserve(HIT_LIST, 1u), vec4u(index, asked, bitcast<u32>(along), 0u));
        }
    }
}

// The run of an instance's meshlets that holds every one that a view may choose.
fn meshlet_range(view: u32, instance: Instance) -> vec2u {
    let geometry = read_geometry(instance.geometry);
    // A deformed instance has one level of detail throughout.
    let deforms = has(instance.flags, DEFORMS);
    let radius = select(geometry.lod_radius * instance.scale, length(instance.half_size), deforms);
    let centre = instance_centre(instance);
    let least = 0.999 * unseen_error(view, centre, radius);
    let most = 1.001 * unseen_error(view, centre, select(-radius, radius, deforms));
    var range = vec2u(~0u, 0u);
    for (var index = 0u; index < geometry.levels; index++) {
        let level = read_level(instance.geometry + GEOMETRY_QUADS + index * LEVEL_QUADS);
        if level.min_error * instance.scale <= most && level.max_parent_error * instance.scale > least {
            range = vec2u(min(range.x, level.first), level.end);
        }
    }
    return range;
}

fn add_jobs(stage_index: u32, index: u32, view: u32, range: vec2u) {
    let list = list_of(stage_index, JOB_LIST);
    var at = reserve(list, (range.y - range.x + JOB_MESHLETS - 1u) / JOB_MESHLETS);
    for (var first = range.x; first < range.y; first += JOB_MESHLETS) {
        put(list, at, vec4u(index, first, (1u << min(range.y - first, JOB_MESHLETS)) - 1u, view));
        at++;
    }
}

fn is_drawn_by_clay(flags: u32, kind: u32) -> bool {
    let is_forward = has(flags, select(IS_FORWARD, CASTS_FORWARD, kind >= CASCADE_KIND));
    let stands_in = has(flags, NEEDS_STAND_IN) && frame.stands_in != 0u;
    return (stands_in || !is_forward) && !(kind == MIRROR_KIND && has(flags, SHOWS_REFLECTION));
}

fn cull(index: u32, instance: Instance) {
    for (var view = 0u; view < frame.view_count; view++) {
        let kind = frame.views[view].kind;
        if !is_drawn_by_clay(instance.flags, kind) {
            continue;
        }
        let fate = instance_verdict(view, select(NO_PYRAMID, EARLIER_PYRAMID, kind == CAMERA_KIND), instance);
        if fate == DROP {
            continue;
        }
        let range = meshlet_range(view, instance);
        // Threads that reserve together must name the same list, and may be at different views.
        let own_stage = select(select(SHADOW_STAGE, MIRROR_STAGE, kind == MIRROR_KIND), EARLY_STAGE, kind == CAMERA_KIND);
        if range.x < range.y {
            switch select(own_stage, LATE_STAGE, fate == DEFER) {
                case EARLY_STAGE: { add_jobs(EARLY_STAGE, index, view, range); }
                case LATE_STAGE: { add_jobs(LATE_STAGE, index, view, range); }
                case MIRROR_STAGE: { add_jobs(MIRROR_STAGE, index, view, range); }
                default: { add_jobs(SHADOW_STAGE, index, view, range); }
            }
        }
    }
}

@compute @workgroup_size(INSTANCE_THREADS)
fn main(
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = group_index(group_id, groups);
    if group == 0u && thread < STAGES {
        atomicStore(&counters[list_of(thread, DRAWN_LIST) * LIST_COUNTERS], 3u * MESHLET_TRIANGLES);
    }
    let is_actor = group < frame.actor_count;
    var index = (group - frame.actor_count) * INSTANCE_THREADS + thread;
    var offsets = Found();
    @if(RIGS) if is_actor {
        index = word(frame.actors_word + group);
        offsets = pose_morphs(instances[index], thread);
        pose_joints(index, thread, offsets);
    }
    if index >= frame.instance_count || (is_actor && thread != 0u) {
        return;
    }
    @if(RIGS) {
        let flags = instances[index].flags;
        if has(flags, DEFORMS) != is_actor {
            return;
        }
        if has(flags, MOVES) && read_rig(instances[index].rig).joint_count == 0u {
            pose_node(index, offsets);
        }
    }
    let instance = instances[index];
    collide(index, instance);
    if why_left_out(instance) == NOT_LEFT_OUT {
        cull(index, instance);
    }
}
