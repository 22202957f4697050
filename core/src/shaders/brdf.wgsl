// glTF's metallic-roughness response to light. See "Light" in docs/shading.md.

import package::records::RADIANCE_LEVELS;
import package::surface::Surface;
import package::vectors::PI;

var radiance_map: texture_2d<f32>;
var irradiance_map: texture_2d<f32>;
var split_sum_map: texture_2d<f32>;
var panorama_sampler: sampler;
var table_sampler: sampler;

// A surface's response, for one direction of view.
struct Brdf {
    normal: vec3f,
    to_eye: vec3f,
    n_dot_v: f32,
    roughness: f32,
    f0: vec3f,
    diffuse: vec3f,
}

fn brdf_of(surface: Surface, to_eye: vec3f) -> Brdf {
    let normal = surface.normals.mapped;
    let f0 = mix(vec3f(0.04), surface.base_color, surface.metallic);
    let diffuse = surface.base_color * (1.0 - surface.metallic);
    return Brdf(normal, to_eye, max(dot(normal, to_eye), 1e-4), surface.roughness, f0, diffuse);
}

fn squared(x: f32) -> f32 {
    return x * x;
}

// The radiance that one lux from a direction above the surface gives.
fn direct_light(brdf: Brdf, to_light: vec3f) -> vec3f {
    let between = to_light + brdf.to_eye;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-20));
    let n_dot_l = dot(brdf.normal, to_light);
    let alpha2 = squared(squared(brdf.roughness));
    // 1 - (n·h)² as a cross product, which keeps its digits in a narrow highlight.
    let off_peak = cross(brdf.normal, halfway);
    let spread = dot(off_peak, off_peak) + squared(dot(brdf.normal, halfway)) * alpha2;
    let smith = sqrt(vec2f(squared(brdf.n_dot_v), squared(n_dot_l)) * (1.0 - alpha2) + alpha2);
    let masking = dot(smith, vec2f(n_dot_l, brdf.n_dot_v));
    let specular = 0.5 * alpha2 / max(PI * squared(spread) * masking, 1e-20);
    let grazing = saturate(1.0 - dot(brdf.to_eye, halfway));
    let fresnel = mix(brdf.f0, vec3f(1.0), squared(squared(grazing)) * grazing);
    return mix(brdf.diffuse / PI, vec3f(specular), fresnel) * n_dot_l;
}

fn panorama_uv(direction: vec3f) -> vec2f {
    // atan2 is not defined at the poles.
    let x = select(direction.x, 1e-20, direction.x == 0.0);
    return vec2f(0.5 + atan2(direction.z, x) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn sky_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let level = f32(RADIANCE_LEVELS - 1u) * sqrt(roughness);
    return textureSampleLevel(radiance_map, panorama_sampler, panorama_uv(direction), level).rgb;
}

fn sky_irradiance(normal: vec3f) -> vec3f {
    return textureSampleLevel(irradiance_map, panorama_sampler, panorama_uv(normal), 0.0).rgb;
}

// The middle of a GGX lobe. It turns from the mirror direction to the normal as the surface roughens
// (Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering").
fn lobe_direction(normal: vec3f, to_eye: vec3f, roughness: f32) -> vec3f {
    let smoothness = 1.0 - squared(roughness);
    return normalize(mix(normal, reflect(-to_eye, normal), smoothness * (sqrt(smoothness) + 1.0 - smoothness)));
}

// The radiance that the environment gives, where `reflected` arrives from the mirror direction.
// Light that bounces more than once between the microfacets is put back.
fn ambient_light(brdf: Brdf, reflected: vec3f, irradiance: vec3f) -> vec3f {
    let sums = textureSampleLevel(split_sum_map, table_sampler, vec2f(brdf.n_dot_v, brdf.roughness), 0.0);
    let single = brdf.f0 * sums.x + sums.y;
    let lost = 1.0 - sums.x - sums.y;
    let mean_fresnel = brdf.f0 + (1.0 - brdf.f0) / 21.0;
    let multiple = lost * single * mean_fresnel / (1.0 - mean_fresnel * lost);
    return single * reflected + (multiple + brdf.diffuse * (1.0 - single - multiple)) * irradiance;
}
