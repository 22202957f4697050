// The environment as a GGX lobe sees it.
//
// A frame reads one texel that was filtered for the lobe head on. That misses how a lobe stretches and
// leans at a grazing angle, so a finished picture samples the lobe itself, in visible normals (Dupuy
// and Benyoub, "Sampling Visible GGX Normals with Spherical Caps").

import package::brdf::{sky_radiance, squared};
import package::lobes::{facing, schlick};
import package::ambient::gtao;
import package::vectors::{PI, unit_or};

const LOBE_TAPS = 24u;
// Each tap is filtered for this share of the lobe's α, which fills the gaps between those of all the
// samples. A wider one lets in light from below the horizon.
const TAP_WIDTH = 0.12;

// The middle of the lobe. It turns from the mirror direction to the normal as the surface roughens
// (Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering").
fn lobe_direction(normal: vec3f, to_eye: vec3f, roughness: f32) -> vec3f {
    let smoothness = 1.0 - squared(roughness);
    return normalize(mix(normal, reflect(-to_eye, normal), smoothness * (sqrt(smoothness) + 1.0 - smoothness)));
}

// A mean that is weighted as the lobe weighs it, for a Fresnel that starts at `f0`.
fn sampled_lobe(normal: vec3f, to_eye: vec3f, roughness: f32, f0: f32) -> vec3f {
    let alpha = squared(roughness) * sqrt(1.0 - squared(TAP_WIDTH));
    let n_dot_v = min(facing(normal, to_eye), 1.0);
    let any_way = cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.7));
    let along = unit_or(to_eye - normal * dot(normal, to_eye), normalize(any_way));
    let axes = mat3x3f(along, cross(normal, along), normal);
    let view = vec3f(sqrt(1.0 - squared(n_dot_v)), 0.0, n_dot_v);
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = normalize(view * stretch);
    let shift = fract(0.5 + f32(gtao.sample_index) * vec2f(0.618034, 0.7548777));

    var sum = vec4f();
    for (var tap = 0u; tap < LOBE_TAPS; tap++) {
        let z = mix(1.0, -stretched.z, (f32(tap) + shift.x) / f32(LOBE_TAPS));
        let turn = 2.0 * PI * (f32(tap) * 0.618034 + shift.y);
        let halfway = normalize((vec3f(sqrt(1.0 - z * z) * vec2f(cos(turn), sin(turn)), z) + stretched) * stretch);
        let light = reflect(-view, halfway);
        if light.z > 0.0 {
            let cosines = vec2f(n_dot_v, light.z);
            let unshadowed = light.z / dot(sqrt(mix(cosines * cosines, vec2f(1.0), squared(alpha))), cosines.yx);
            let weight = unshadowed * mix(f0, 1.0, schlick(dot(view, halfway)));
            sum += weight * vec4f(sky_radiance(axes * light, roughness * sqrt(TAP_WIDTH)), 1.0);
        }
    }
    return sum.rgb / max(sum.a, 1e-20);
}

fn sky_in_lobe(normal: vec3f, to_eye: vec3f, roughness: f32, f0: f32) -> vec3f {
    if gtao.brightest > 0.0 {
        return sampled_lobe(normal, to_eye, roughness, max(f0, 1e-3));
    }
    return sky_radiance(lobe_direction(normal, to_eye, roughness), roughness);
}
