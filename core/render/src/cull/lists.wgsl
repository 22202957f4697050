// Lists that one pass fills and a later one works through.
//
// A full list goes on counting, so the host learns how long it has to be.

import package::records::{Meshlet, DRAWN_LIST, LIST_COUNTERS, ListSpan, STAGE_LISTS};
import package::scene::{frame, instances, stage};

// Everything that starts a frame at zero.
var<storage, read_write> counters: array<atomic<u32>>;

@if(WRITES_LISTS) var<storage, read_write> lists: array<vec4u>;
@else var<storage> lists: array<vec4u>;

fn list_of(stage_index: u32, kind: u32) -> u32 {
    return stage_index * STAGE_LISTS + kind;
}

fn span_of(list: u32) -> ListSpan {
    return frame.spans[list / STAGE_LISTS][list % STAGE_LISTS];
}

fn list_length(list: u32) -> u32 {
    return min(atomicLoad(&counters[list * LIST_COUNTERS + 1u]), span_of(list).capacity);
}

// The threads to give each of `count` entries: a power of two from `least` to `most`. A short list
// cannot fill the device, and ends sooner if each thread does less.
fn lanes_for(count: u32, threads: u32, least: u32, most: u32) -> u32 {
    return 1u << firstLeadingBit(clamp(threads / (4u * count + 1u), least, most));
}

fn entry_of(list: u32, index: u32) -> vec4u {
    return lists[span_of(list).start + index];
}

// Adds `count`, which is not zero, and gives what the counter was before. Atomics on one address queue
// up, so a subgroup makes one for all its threads, which must name the same counter.
@if(COMPUTE_RASTER)
fn add_to_counter(counter: u32, count: u32) -> u32 {
    let before = subgroupExclusiveAdd(count);
    let total = subgroupAdd(count);
    var first = 0u;
    if before == 0u {
        first = atomicAdd(&counters[counter], total);
    }
    return subgroupBroadcastFirst(first) + before;
}

@else
fn add_to_counter(counter: u32, count: u32) -> u32 {
    return atomicAdd(&counters[counter], count);
}

// Makes room for `count` entries, and gives the index of the first.
fn reserve(list: u32, count: u32) -> u32 {
    return add_to_counter(list * LIST_COUNTERS + 1u, count);
}

fn put(list: u32, index: u32, entry: vec4u) {
    let span = span_of(list);
    if index < span.capacity {
        lists[span.start + index] = entry;
    }
}

// An entry of a drawn list. `side` is 1 where the hardware is to draw the back faces.
fn drawn_entry(instance: u32, meshlet: Meshlet, view: u32, side: u32) -> vec4u {
    let indices = instances[instance].triangles_word + 3u * meshlet.first_triangle;
    return vec4u(instance, meshlet.first_triangle, pack4xU8(vec4u(meshlet.triangles, view, side, 0u)), indices);
}

// An entry's view. Only the shadow stage has more than one, and elsewhere the device can read the
// view's constants once for all its threads.
fn listed_view(view: u32) -> u32 {
    @if(DEPTH_ONLY) return view;
    @else return stage.view;
}

struct Drawn {
    instance: u32,
    first_triangle: u32,
    triangles: u32,
    view: u32,
    side: u32,
    indices_word: u32,
}

fn drawn_at(index: u32) -> Drawn {
    let entry = entry_of(list_of(stage.index, DRAWN_LIST), index);
    let bytes = unpack4xU8(entry.z);
    return Drawn(entry.x, entry.y, bytes.x, listed_view(bytes.y), bytes.z, entry.w);
}
