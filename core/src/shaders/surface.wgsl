// Rebuilds a pixel's attributes from its triangle, and applies the material. See "Surface" in
// docs/shading.md.

import package::barycentrics::{blended_uvs, corner_colors, corner_uvs, weight_planes, weights_at};
import package::records::{
    BASE_COLOR_MAP, EMISSIVE_MAP, HAS_COLORS, HAS_TANGENTS, IS_DOUBLE_SIDED, IS_MIRRORED, Instance,
    METALLIC_ROUGHNESS_MAP, Material, NORMAL_MAP, OCCLUSION_MAP, read_geometry, read_material,
};
import package::scene::{clip_triangle, corners_of, has, instances, is_turned_over, vertices};
import package::textures::{has_map, map_of, sample_map};
import package::vectors::{cofactors, linear_part, unit_or, unpacked_direction};
import package::visibility::{Visible, sample_point};

// Below this, a highlight is too narrow for a pixel or for single precision.
const MIN_ROUGHNESS = 0.045;

// A point of a triangle.
struct Point {
    instance: Instance,
    corners: vec3u,
    clip: mat3x4f,
    // The weights, and their change to the next pixel right and down.
    weights: mat3x3f,
    shows_back: bool,
}

struct Normals {
    vertex: vec3f,
    mapped: vec3f,
}

// All that lighting needs to know of a point.
struct Surface {
    normals: Normals,
    base_color: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emission: vec3f,
    flags: u32,
}

fn point_at(view: u32, pixel: vec2u, seen: Visible) -> Point {
    let instance = instances[seen.instance];
    let corners = corners_of(instance, seen.triangle);
    let clip = clip_triangle(instance, corners, view);
    let planes = weight_planes(clip, sample_point(pixel));
    let is_clockwise = dot(planes[2], vec3f(clip[0].w, clip[1].w, clip[2].w)) > 0.0;
    let shows_back = has(instance.flags, IS_DOUBLE_SIDED) && is_clockwise != is_turned_over(instance.flags, view);
    return Point(instance, corners, clip, weights_at(planes, vec2f()), shows_back);
}

// One of the material's maps at a point, or white if it lacks that map.
fn map_at(point: Point, material: Material, which: u32) -> vec4f {
    @if(!DETAIL_MAPS) if which != BASE_COLOR_MAP {
        return vec4f(1.0);
    }
    if !has_map(material, which) {
        return vec4f(1.0);
    }
    let map = map_of(point.instance.material, which);
    return sample_map(map, blended_uvs(corner_uvs(point.instance, point.corners, map), point.weights));
}

fn with_normal_map(point: Point, material: Material, normal: vec3f, handedness: f32) -> vec3f {
    if !has_map(material, NORMAL_MAP) || !has(point.instance.flags, HAS_TANGENTS) {
        return normal;
    }
    let at = point.instance.first_vertex + read_geometry(point.instance.geometry).vertices + point.corners;
    let tangents = mat3x3f(vertices[at.x].position, vertices[at.y].position, vertices[at.z].position);
    let signs = bitcast<vec3f>(vec3u(vertices[at.x].normal, vertices[at.y].normal, vertices[at.z].normal));
    let along = linear_part(point.instance.cell_from_mesh) * (tangents * point.weights[0]);
    let tangent = unit_or(along - dot(along, normal) * normal, vec3f());
    let side = select(handedness, -handedness, dot(signs, point.weights[0]) < 0.0);
    let scale = vec3f(material.normal_scale, material.normal_scale, 1.0);
    let local = (2.0 * map_at(point, material, NORMAL_MAP).xyz - 1.0) * scale;
    let mapped = unit_or(mat3x3f(tangent, side * cross(normal, tangent), normal) * local, normal);
    return select(mapped, normal, all(tangent == vec3f()));
}

fn normals_at(point: Point, material: Material) -> Normals {
    let at = point.instance.first_vertex + point.corners;
    let a = vertices[at.x];
    let b = vertices[at.y];
    let c = vertices[at.z];
    let given = mat3x3f(unpacked_direction(a.normal), unpacked_direction(b.normal), unpacked_direction(c.normal));
    var in_mesh = given * point.weights[0];
    if dot(in_mesh, in_mesh) < 1e-12 {
        in_mesh = cross(b.position - a.position, c.position - a.position);
    }
    let handedness = select(1.0, -1.0, has(point.instance.flags, IS_MIRRORED));
    let turn = cofactors(linear_part(point.instance.cell_from_mesh));
    let normal = handedness * unit_or(turn * in_mesh, vec3f(0.0, 0.0, 1.0));
    var mapped = normal;
    @if(DETAIL_MAPS) {
        mapped = with_normal_map(point, material, normal, handedness);
    }
    let side = select(1.0, -1.0, point.shows_back);
    return Normals(side * normal, side * mapped);
}

fn surface_at(point: Point) -> Surface {
    let material = read_material(point.instance.material);
    var base_color = material.base_color * map_at(point, material, BASE_COLOR_MAP);
    if has(point.instance.flags, HAS_COLORS) {
        base_color *= corner_colors(point.instance, point.corners) * point.weights[0];
    }
    let metallic_roughness = map_at(point, material, METALLIC_ROUGHNESS_MAP);
    return Surface(
        normals_at(point, material),
        base_color.rgb,
        saturate(material.metallic * metallic_roughness.b),
        clamp(material.roughness * metallic_roughness.g, MIN_ROUGHNESS, 1.0),
        mix(1.0, map_at(point, material, OCCLUSION_MAP).r, material.occlusion_strength),
        material.emissive * map_at(point, material, EMISSIVE_MAP).rgb,
        point.instance.flags,
    );
}
