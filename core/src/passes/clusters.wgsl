// Chooses each job's clusters by level of detail, culls them, and lists those to draw.

import package::culling::{
    DEFER, DRAW, DROP, EARLIER_PYRAMID, NO_PYRAMID, OWN_PYRAMID, instance_centre, instance_verdict, rounding_of,
    unseen_error, verdict,
};
import package::lists::{add_to_tally, drawn_entry, entry_of, lanes_for, list_length, list_of, put, reserve, tallies};
import package::records::{
    CAMERA_VIEW, CHUNK_LIST, CLUSTER_QUADS, CULL_FULLY, Cluster, DEFORMS, DRAWN_LIST, EARLY_STAGE, FIRST_CASCADE_VIEW,
    GROUP_MARK_WORDS, GROUP_THREADS, INSTANCES_TALLY, IS_DOUBLE_SIDED, Instance, JOB_CLUSTERS, JOB_LIST, LATE_STAGE,
    SHADOW_STAGE, TRIANGLES_TALLY, read_cluster, read_geometry, read_rig,
};
import package::scene::{frame, frame_from_mesh, has, instances, placed, stage};
import package::vectors::{box_axes, cofactors, linear_part};

// Added to the sine of a cone's spread. Snapping can turn over a triangle that is nearly edge on.
const CONE_SLACK = 0.05;

fn is_chosen(view: u32, instance: Instance, rows: mat3x4f, cluster: Cluster) -> bool {
    var own = vec4f(placed(rows, cluster.sphere.xyz), cluster.sphere.w * instance.scale);
    var parent = vec4f(placed(rows, cluster.parent_sphere.xyz), cluster.parent_sphere.w * instance.scale);
    if has(instance.flags, DEFORMS) {
        own = vec4f(instance_centre(instance), length(instance.half_size));
        parent = own;
    }
    return cluster.error * instance.scale <= unseen_error(view, own.xyz, own.w)
        && cluster.parent_error * instance.scale > unseen_error(view, parent.xyz, parent.w);
}

// Facing is the same in every affine space, so the eye is taken into the mesh's own.
fn faces_away(view: u32, instance: Instance, turn: mat3x3f, centre: vec3f, cluster: Cluster) -> bool {
    let eye = frame.views[view].eye;
    // Without its scale, the matrix's products stay in range for a tiny or vast instance.
    let unscaled = turn * (1.0 / instance.scale);
    let from_eye = (centre * eye.w - eye.xyz) * cofactors(unscaled);
    let volume = determinant(unscaled);
    let cone = unpack4x8snorm(cluster.cone);
    let radius = length(cluster.half_size) * instance.scale * abs(volume) * eye.w;
    return !has(instance.flags, IS_DOUBLE_SIDED)
        && sign(volume) * dot(from_eye, cone.xyz) > (cone.w + CONE_SLACK) * length(from_eye) + radius;
}

fn cluster_verdict(view: u32, pyramid: u32, instance: Instance, cluster: Cluster) -> u32 {
    let rows = frame_from_mesh(instance);
    if !is_chosen(view, instance, rows, cluster) {
        return DROP;
    }
    // A deformed cluster may be anywhere in its instance's box, which has passed.
    if has(instance.flags, DEFORMS) {
        return DRAW;
    }
    let turn = linear_part(rows);
    let centre = placed(rows, cluster.centre);
    if frame.culling == CULL_FULLY && faces_away(view, instance, turn, centre, cluster) {
        return DROP;
    }
    let half_size = cluster.half_size + rounding_of(instance) / instance.scale;
    return verdict(view, pyramid, centre, turn * box_axes(half_size));
}

fn cluster_of(instance: Instance, index: u32) -> Cluster {
    return read_cluster(read_geometry(instance.geometry).clusters + index * CLUSTER_QUADS);
}

// Has the first `chunks` of an actor deformed, less those that some view has asked for already.
fn ask_for_vertices(index: u32, instance: Instance, chunks: u32) {
    let done = atomicMax(&tallies[frame.chunk_tallies + read_rig(instance.rig).actor], chunks);
    if done < chunks {
        let list = list_of(stage.index, CHUNK_LIST);
        let at = reserve(list, chunks - done);
        for (var chunk = done; chunk < chunks; chunk++) {
            put(list, at + chunk - done, vec4u(index, chunk, 0u, 0u));
        }
    }
}

@if(COMPUTE_RASTER)
fn list_clusters(job: vec4u, instance: Instance, chosen: u32) {
    let list = list_of(stage.index, DRAWN_LIST);
    var at = reserve(list, countOneBits(chosen));
    for (var bits = chosen; bits != 0u; bits &= bits - 1u) {
        put(list, at, drawn_entry(job.x, cluster_of(instance, job.y + firstTrailingBit(bits)), job.w, 0u));
        at++;
    }
}

// The hardware drops back faces, so it draws a double-sided cluster once from each side. Where ids
// are drawn, order settles ties: those clusters are only marked here, and listed by a later pass.
@else
fn list_clusters(job: vec4u, instance: Instance, chosen: u32) {
    let sides = 1u + u32(has(instance.flags, IS_DOUBLE_SIDED));
    let is_shadow = stage.index == SHADOW_STAGE;
    let list = list_of(stage.index + select(0u, job.w - FIRST_CASCADE_VIEW, is_shadow), DRAWN_LIST);
    var at = reserve(list, sides * countOneBits(chosen));
    for (var bits = chosen; bits != 0u; bits &= bits - 1u) {
        let cluster = job.y + firstTrailingBit(bits);
        if is_shadow {
            for (var side = 0u; side < sides; side++) {
                put(list, at, drawn_entry(job.x, cluster_of(instance, cluster), job.w, side));
                at++;
            }
        } else {
            let mark = 2u * (instance.first_cluster + cluster);
            atomicAdd(&tallies[stage.marks + mark / (32u * GROUP_MARK_WORDS)], sides);
            atomicOr(&tallies[stage.marks + frame.mark_groups + mark / 32u], (2u * sides - 1u) << (mark % 32u));
        }
    }
}

fn count_for_statistics(index: u32, triangles: u32) {
    add_to_tally(TRIANGLES_TALLY, triangles);
    let bit = 1u << (index % 32u);
    if !has(atomicOr(&tallies[frame.seen_tallies + index / 32u], bit), bit) {
        add_to_tally(INSTANCES_TALLY, 1u);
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
        let cluster = cluster_of(instance, job.y + slot);
        let fate = cluster_verdict(view, pyramid, instance, cluster);
        deferred |= u32(fate == DEFER) << slot;
        if fate == DRAW {
            chosen |= 1u << slot;
            triangles += cluster.triangles;
            chunks = max(chunks, cluster.chunks);
        }
    }
    if deferred != 0u {
        let list = list_of(LATE_STAGE, JOB_LIST);
        put(list, reserve(list, 1u), vec4u(job.xy, deferred, view));
    }
    if chosen == 0u {
        return;
    }
    list_clusters(job, instance, chosen);
    if has(instance.flags, DEFORMS) {
        ask_for_vertices(job.x, instance, chunks);
    }
    if view == CAMERA_VIEW {
        count_for_statistics(job.x, triangles);
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let list = list_of(stage.index, JOB_LIST);
    let jobs = list_length(list);
    let threads = groups.x * GROUP_THREADS;
    let lanes = lanes_for(jobs, threads, 1u, JOB_CLUSTERS);
    let share = JOB_CLUSTERS / lanes;
    let own_clusters = ((1u << share) - 1u) << (thread.x % lanes * share);
    for (var index = thread.x / lanes; index < jobs; index += threads / lanes) {
        let job = entry_of(list, index);
        if has(job.z, own_clusters) {
            do_job(vec4u(job.xy, job.z & own_clusters, job.w));
        }
    }
}
