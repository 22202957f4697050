// Lists a stage's marked meshlets in the order of their ids, so that ties do not depend on timing.

import package::lists::{drawn_entry, list_of, put, counters};
import package::records::{
    MESHLET_QUADS, DRAWN_LIST, GROUP_MARK_WORDS, GROUP_THREADS, THREAD_MARK_WORDS, read_meshlet, read_geometry,
};
import package::scene::{frame, group_index, instances, stage};

// For each thread, its share of the marks of earlier groups, and its own marks.
var<workgroup> counts: array<vec2u, GROUP_THREADS>;

// The instance that has this meshlet, counting through every instance's.
fn owner_of(meshlet: u32) -> u32 {
    var low = 0u;
    var high = frame.instance_count;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if instances[middle].first_meshlet <= meshlet {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(GROUP_THREADS)
fn main(
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = group_index(group_id, groups);
    let first_word = group * GROUP_MARK_WORDS + thread * THREAD_MARK_WORDS;
    let marks = stage.marks + frame.mark_groups;
    var count = vec2u();
    if group < frame.mark_groups && atomicLoad(&counters[stage.marks + group]) != 0u {
        for (var earlier = thread; earlier < group; earlier += GROUP_THREADS) {
            count.x += atomicLoad(&counters[stage.marks + earlier]);
        }
        for (var index = first_word; index < first_word + THREAD_MARK_WORDS; index++) {
            count.y += countOneBits(atomicLoad(&counters[marks + index]));
        }
    }
    counts[thread] = count;
    workgroupBarrier();
    if count.y == 0u {
        return;
    }
    var at = 0u;
    for (var other = 0u; other < GROUP_THREADS; other++) {
        at += counts[other].x + select(0u, counts[other].y, other < thread);
    }
    for (var index = first_word; index < first_word + THREAD_MARK_WORDS; index++) {
        for (var bits = atomicLoad(&counters[marks + index]); bits != 0u; bits &= bits - 1u) {
            let mark = 32u * index + firstTrailingBit(bits);
            let owner = owner_of(mark / 2u);
            let within = mark / 2u - instances[owner].first_meshlet;
            let meshlet = read_meshlet(read_geometry(instances[owner].geometry).meshlets + within * MESHLET_QUADS);
            put(list_of(stage.index, DRAWN_LIST), at, drawn_entry(owner, meshlet, stage.view, mark % 2u));
            at++;
        }
    }
}
