// Morphs and skins every vertex of the listed instances. A row of workgroups takes one at a time.

import package::deformation::write_deformed;
import package::records::{GROUP_THREADS, read_geometry};
import package::scene::{instances, listed, ring};

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = thread.y; index < listed.count; index += groups.y) {
        let instance = instances[ring[listed.first_word + index]];
        let count = read_geometry(instance.geometry).vertices;
        for (var vertex = thread.x; vertex < count; vertex += groups.x * GROUP_THREADS) {
            write_deformed(instance, vertex);
        }
    }
}
