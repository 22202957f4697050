// Morphs and skins one vertex by the weights and joints in `poses`.

import package::records::{
    Geometry, HAS_TANGENTS, Instance, MORPH_QUADS, Rig, Vertex, heap, read_geometry, read_morph, read_rig,
};
import package::scene::{has, placed, poses, three_words, vertices};
import package::vectors::{cofactors, linear_part, packed_direction, unit_or, unpacked_direction};

struct Deformed {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
}

fn morph_offset(list_word: u32, vertex: u32) -> vec3f {
    if list_word == 0u {
        return vec3f();
    }
    return bitcast<vec3f>(three_words(list_word + 3u * vertex));
}

fn skin_matrix(geometry: Geometry, rig: Rig, vertex: u32) -> mat3x4f {
    var sum = mat3x4f();
    var total = 0.0;
    for (var group = 0u; group < geometry.influence_sets; group++) {
        let packed = heap[geometry.influences + vertex * geometry.influence_sets + group];
        let joints = (packed.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
        let weights = vec4f(unpack2x16unorm(packed.z), unpack2x16unorm(packed.w));
        for (var slot = 0u; slot < 4u; slot++) {
            let at = rig.pose + 3u * joints[slot];
            sum += mat3x4f(poses[at], poses[at + 1u], poses[at + 2u]) * weights[slot];
            total += weights[slot];
        }
    }
    return sum * (1.0 / max(total, 1e-6));
}

// A skinned vertex comes out in the space of the instance's cell.
fn deformed(instance: Instance, vertex: u32) -> Deformed {
    let geometry = read_geometry(instance.geometry);
    let rig = read_rig(instance.rig);
    let rest = vertices[geometry.first_vertex + vertex];
    var out = Deformed(rest.position, unpacked_direction(rest.normal), vec3f());
    if has(instance.flags, HAS_TANGENTS) {
        out.tangent = vertices[geometry.first_vertex + geometry.vertices + vertex].position;
    }
    for (var index = 0u; index < geometry.morph_count; index++) {
        let weight = poses[rig.pose + 3u * rig.joint_count + index].x;
        if weight != 0.0 {
            let morph = read_morph(geometry.morphs + index * MORPH_QUADS);
            out.position += weight * morph_offset(morph.positions_word, vertex);
            out.normal += weight * morph_offset(morph.normals_word, vertex);
            out.tangent += weight * morph_offset(morph.tangents_word, vertex);
        }
    }
    if rig.joint_count == 0u {
        return out;
    }
    let rows = skin_matrix(geometry, rig, vertex);
    let turn = linear_part(rows);
    return Deformed(placed(rows, out.position), cofactors(turn) * out.normal, unit_or(turn * out.tangent, vec3f()));
}

// Writes a vertex to the instance's own part of the vertex buffer, if the geometry has that many.
fn write_deformed(instance: Instance, vertex: u32) {
    let geometry = read_geometry(instance.geometry);
    if vertex >= geometry.vertices {
        return;
    }
    let posed = deformed(instance, vertex);
    vertices[instance.first_vertex + vertex] = Vertex(posed.position, packed_direction(posed.normal));
    if has(instance.flags, HAS_TANGENTS) {
        let side = vertices[geometry.first_vertex + geometry.vertices + vertex].normal;
        vertices[instance.first_vertex + geometry.vertices + vertex] = Vertex(posed.tangent, side);
    }
}
