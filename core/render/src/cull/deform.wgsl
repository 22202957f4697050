// Morphs and skins the chunks of vertices that a stage's meshlets are the first to need.

import package::deformation::write_deformed;
import package::lists::{entry_of, list_length, list_of};
import package::records::{CHUNK_LIST, CHUNK_VERTICES, GROUP_THREADS};
import package::scene::{instances, stage};

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let list = list_of(stage.index, CHUNK_LIST);
    let chunks = list_length(list);
    for (var index = thread.x / CHUNK_VERTICES; index < chunks; index += groups.x * GROUP_THREADS / CHUNK_VERTICES) {
        let entry = entry_of(list, index);
        write_deformed(instances[entry.x], entry.y * CHUNK_VERTICES + thread.x % CHUNK_VERTICES);
    }
}
