// Chooses each job's meshlets by level of detail, culls them, and lists those to draw.

import package::meshlet_culling::{meshlet_of, meshlet_verdict};
import package::culling::{DEFER, DRAW, DROP, EARLIER_PYRAMID, NO_PYRAMID, OWN_PYRAMID, instance_verdict};
import package::lists::{add_to_counter, drawn_entry, entry_of, lanes_for, list_length, list_of, put, reserve, counters};
import package::records::{
    CHUNK_LIST, DEFORMS, DRAWN_LIST, EARLY_STAGE, GROUP_MARK_WORDS, GROUP_THREADS, INSTANCES_COUNTER, IS_DOUBLE_SIDED,
    Instance, JOB_MESHLETS, JOB_LIST, LATE_STAGE, SHADOW_STAGE, TRIANGLES_COUNTER, read_rig,
};
import package::scene::{frame, has, instances, stage};

// Has the first `chunks` of an actor deformed, less those that some view has asked for already.
fn ask_for_vertices(index: u32, instance: Instance, chunks: u32) {
    let done = atomicMax(&counters[frame.chunk_counters + read_rig(instance.rig).actor], chunks);
    if done < chunks {
        let list = list_of(stage.index, CHUNK_LIST);
        let at = reserve(list, chunks - done);
        for (var chunk = done; chunk < chunks; chunk++) {
            put(list, at + chunk - done, vec4u(index, chunk, 0u, 0u));
        }
    }
}

@if(COMPUTE_RASTER)
fn list_meshlets(job: vec4u, instance: Instance, chosen: u32) {
    let list = list_of(stage.index, DRAWN_LIST);
    var at = reserve(list, countOneBits(chosen));
    for (var bits = chosen; bits != 0u; bits &= bits - 1u) {
        put(list, at, drawn_entry(job.x, meshlet_of(instance, job.y + firstTrailingBit(bits)), job.w, 0u));
        at++;
    }
}

// The hardware drops back faces, so it draws a double-sided meshlet once from each side. Where ids
// are drawn, order settles ties: those meshlets are only marked here, and listed by a later pass.
@else
fn list_meshlets(job: vec4u, instance: Instance, chosen: u32) {
    let sides = 1u + u32(has(instance.flags, IS_DOUBLE_SIDED));
    let is_shadow = stage.index == SHADOW_STAGE;
    let list = list_of(stage.index + select(0u, frame.views[job.w].slot, is_shadow), DRAWN_LIST);
    var at = reserve(list, sides * countOneBits(chosen));
    for (var bits = chosen; bits != 0u; bits &= bits - 1u) {
        let meshlet = job.y + firstTrailingBit(bits);
        if is_shadow {
            for (var side = 0u; side < sides; side++) {
                put(list, at, drawn_entry(job.x, meshlet_of(instance, meshlet), job.w, side));
                at++;
            }
        } else {
            let mark = 2u * (instance.first_meshlet + meshlet);
            atomicAdd(&counters[stage.marks + mark / (32u * GROUP_MARK_WORDS)], sides);
            atomicOr(&counters[stage.marks + frame.mark_groups + mark / 32u], (2u * sides - 1u) << (mark % 32u));
        }
    }
}

fn count_for_statistics(index: u32, triangles: u32) {
    add_to_counter(TRIANGLES_COUNTER, triangles);
    let bit = 1u << (index % 32u);
    if !has(atomicOr(&counters[frame.seen_counters + index / 32u], bit), bit) {
        add_to_counter(INSTANCES_COUNTER, 1u);
    }
}

fn do_job(job: vec4u) {
    let instance = instances[job.x];
    let view = job.w;
    var pyramid = select(NO_PYRAMID, EARLIER_PYRAMID, stage.index == EARLY_STAGE);
    if stage.index == LATE_STAGE || stage.index == SHADOW_STAGE {
        pyramid = OWN_PYRAMID;
        if instance_verdict(view, pyramid, instance) == DROP {
            return;
        }
    }
    var chosen = 0u;
    var deferred = 0u;
    var triangles = 0u;
    var chunks = 0u;
    for (var bits = job.z; bits != 0u; bits &= bits - 1u) {
        let slot = firstTrailingBit(bits);
        let meshlet = meshlet_of(instance, job.y + slot);
        let fate = meshlet_verdict(view, pyramid, instance, meshlet);
        deferred |= u32(fate == DEFER) << slot;
        if fate == DRAW {
            chosen |= 1u << slot;
            triangles += meshlet.triangles;
            chunks = max(chunks, meshlet.chunks);
        }
    }
    if deferred != 0u {
        let list = list_of(LATE_STAGE, JOB_LIST);
        put(list, reserve(list, 1u), vec4u(job.xy, deferred, view));
    }
    if chosen == 0u {
        return;
    }
    list_meshlets(job, instance, chosen);
    if has(instance.flags, DEFORMS) {
        ask_for_vertices(job.x, instance, chunks);
    }
    if stage.index <= LATE_STAGE {
        count_for_statistics(job.x, triangles);
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let list = list_of(stage.index, JOB_LIST);
    let jobs = list_length(list);
    let threads = groups.x * GROUP_THREADS;
    let lanes = lanes_for(jobs, threads, 1u, JOB_MESHLETS);
    let share = JOB_MESHLETS / lanes;
    let own_meshlets = ((1u << share) - 1u) << (thread.x % lanes * share);
    for (var index = thread.x / lanes; index < jobs; index += threads / lanes) {
        let job = entry_of(list, index);
        if has(job.z, own_meshlets) {
            do_job(vec4u(job.xy, job.z & own_meshlets, job.w));
        }
    }
}
