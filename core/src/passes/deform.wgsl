// Morphs and skins the chunks of vertices that a stage's clusters are the first to need.

import package::deformation::deformed;
import package::lists::{entry_of, list_length, list_of};
import package::records::{CHUNK_LIST, CHUNK_VERTICES, GROUP_THREADS, HAS_TANGENTS, Vertex, read_geometry};
import package::scene::{has, instances, stage, vertices};
import package::vectors::packed_direction;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let list = list_of(stage.index, CHUNK_LIST);
    let chunks = list_length(list);
    for (var index = thread.x / CHUNK_VERTICES; index < chunks; index += groups.x * GROUP_THREADS / CHUNK_VERTICES) {
        let entry = entry_of(list, index);
        let instance = instances[entry.x];
        let geometry = read_geometry(instance.geometry);
        let vertex = entry.y * CHUNK_VERTICES + thread.x % CHUNK_VERTICES;
        if vertex >= geometry.vertices {
            continue;
        }
        let posed = deformed(instance, vertex);
        vertices[instance.first_vertex + vertex] = Vertex(posed.position, packed_direction(posed.normal));
        if has(instance.flags, HAS_TANGENTS) {
            let side = vertices[geometry.first_vertex + geometry.vertices + vertex].normal;
            vertices[instance.first_vertex + geometry.vertices + vertex] = Vertex(posed.tangent, side);
        }
    }
}
