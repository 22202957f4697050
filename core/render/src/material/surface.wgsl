// Applies a material to a point of a surface. See "Surface" in docs/internals/shading.md.

@if(FORWARD) import package::interpolated::{Point, point_color, point_normal, point_tangent, point_uvs};
@if(!FORWARD) import package::rebuilt::{Point, point_color, point_normal, point_tangent, point_uvs};
@if(LAYERS) import package::layers::{MaterialLayers, layers_at};
import package::records::{
    BASE_COLOR_MAP, EMISSIVE_MAP, HAS_COLORS, HAS_TANGENTS, METALLIC_ROUGHNESS_MAP, Material, NORMAL_MAP, OCCLUSION_MAP,
    read_material,
};
import package::scene::{handedness_of, has};
import package::textures::{as_mask, has_map, map_of, sample_map};
import package::vectors::unit_or;

// Below this, a highlight is too narrow for a pixel or for single precision.
const MIN_ROUGHNESS = 0.045;
// What a dielectric with an index of refraction of 1.5 reflects head on.
const USUAL_F0 = 0.04;

struct Normals {
    vertex: vec3f,
    mapped: vec3f,
}

// All that lighting needs to know of a point.
struct Surface {
    normals: Normals,
    base_color: vec3f,
    alpha: f32,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emission: vec3f,
    flags: u32,
    @if(LAYERS) layered: MaterialLayers,
}

// One of the material's maps at a point, or white if it lacks that map.
fn map_at(point: Point, material: Material, which: u32) -> vec4f {
    if !has_map(material, which) {
        return vec4f(1.0);
    }
    let map = map_of(point.instance.material, which);
    return sample_map(map, point_uvs(point, map));
}

// Any but the base colour's.
fn detail_at(point: Point, material: Material, which: u32) -> vec4f {
    @if(DETAIL_MAPS) return map_at(point, material, which);
    @else return vec4f(1.0);
}

// The normal of the side that shows, or that side's share of `fallback`.
fn vertex_normal(point: Point, fallback: vec3f) -> vec3f {
    return select(1.0, -1.0, point.shows_back) * unit_or(point_normal(point), fallback);
}

// The tangent, the bitangent and `normal`. A back face has all three reversed.
fn axes_at(point: Point, normal: vec3f) -> mat3x3f {
    let along = point_tangent(point);
    let tangent = unit_or(along.xyz - dot(along.xyz, normal) * normal, vec3f());
    let side = select(1.0, -1.0, along.w < 0.0) * handedness_of(point.instance.flags);
    return mat3x3f(select(tangent, -tangent, point.shows_back), side * cross(normal, tangent), normal);
}

fn normals_at(point: Point, material: Material) -> Normals {
    let normal = vertex_normal(point, vec3f(0.0, 0.0, 1.0));
    @if(DETAIL_MAPS) if has_map(material, NORMAL_MAP) && has(point.instance.flags, HAS_TANGENTS) {
        let axes = axes_at(point, normal);
        let scale = vec3f(material.normal_scale, material.normal_scale, 1.0);
        let mapped = unit_or(axes * ((2.0 * map_at(point, material, NORMAL_MAP).xyz - 1.0) * scale), normal);
        return Normals(normal, select(mapped, normal, all(axes[0] == vec3f())));
    }
    return Normals(normal, normal);
}

@if(LAYERS)
fn layers_of(point: Point, material: Material, normal: vec3f) -> MaterialLayers {
    if material.layers == 0u {
        var plain: MaterialLayers;
        plain.layers.f0 = vec3f(USUAL_F0);
        plain.layers.specular = 1.0;
        return plain;
    }
    var axes = mat3x3f(vec3f(), vec3f(), normal);
    if has(point.instance.flags, HAS_TANGENTS) {
        axes = axes_at(point, normal);
    }
    var layered = layers_at(point, material.layers, axes);
    layered.layers.coat_roughness = max(layered.layers.coat_roughness, MIN_ROUGHNESS);
    layered.layers.sheen_roughness = max(layered.layers.sheen_roughness, MIN_ROUGHNESS);
    return layered;
}

fn surface_at(point: Point) -> Surface {
    let material = read_material(point.instance.material);
    var base_color = material.base_color * map_at(point, material, BASE_COLOR_MAP);
    // The visibility buffer has made its alpha test already.
    @if(FORWARD) if has_map(material, BASE_COLOR_MAP) {
        let map = map_of(point.instance.material, BASE_COLOR_MAP);
        let mask = as_mask(map);
        if mask.last_level < map.last_level {
            base_color.a = material.base_color.a * sample_map(mask, point_uvs(point, map)).a;
        }
    }
    if has(point.instance.flags, HAS_COLORS) {
        base_color *= point_color(point);
    }
    let metallic_roughness = detail_at(point, material, METALLIC_ROUGHNESS_MAP);
    var surface: Surface;
    surface.normals = normals_at(point, material);
    surface.base_color = base_color.rgb;
    surface.alpha = base_color.a;
    surface.metallic = saturate(material.metallic * metallic_roughness.b);
    surface.roughness = clamp(material.roughness * metallic_roughness.g, MIN_ROUGHNESS, 1.0);
    surface.occlusion = mix(1.0, detail_at(point, material, OCCLUSION_MAP).r, material.occlusion_strength);
    surface.emission = material.emissive * detail_at(point, material, EMISSIVE_MAP).rgb;
    surface.flags = point.instance.flags;
    @if(LAYERS) {
        surface.layered = layers_of(point, material, surface.normals.vertex);
    }
    return surface;
}
