// The radiance of a surface, which deferred and forward shading share.

import package::brdf::{Brdf, brdf_of, direct_light, mirroring_normal, sky_irradiance, squared};
import package::punctual_lights::{punctual_radiance, lights};
import package::ambient::{for_reflection, ambient_at};
import package::records::{IS_UNLIT, NO_VIEW, SHOWS_REFLECTION};
import package::scene::{first_cascade, frame, has, stage};
import package::sky_lobe::sky_in_lobe;
import package::sunlight::sunlit_share;
import package::surface::{Surface, USUAL_F0};
@if(LAYERS && FORWARD) import package::transmission::{far_side, seen_through};
import package::vectors::largest;
import package::visibility::sample_point;

@if(MIRROR) var reflection: texture_2d<f32>;

// The radiance that arrives from the mirror direction of one of a surface's layers.
fn reflected_radiance(pixel: vec2u, surface: Surface, to_eye: vec3f, normal: vec3f, roughness: f32, f0: f32) -> vec3f {
    let distant = sky_in_lobe(normal, to_eye, roughness, f0);
    @if(MIRROR) if has(surface.flags, SHOWS_REFLECTION) && frame.views[stage.view].mirror != NO_VIEW {
        let tilt = normal - surface.normals.vertex;
        let shift = vec2f(dot(tilt, frame.ripple_right.xyz), dot(tilt, frame.ripple_down.xyz));
        let nearest = clamp(sample_point(pixel) + shift, vec2f(), vec2f(frame.views[stage.view].size - 1u));
        return mix(textureLoad(reflection, vec2u(nearest), 0).rgb, distant, squared(saturate(2.0 * roughness)));
    }
    return distant;
}

// The radiance that the environment gives: from all round the normal, and from the mirror direction.
fn ambient_light(view: u32, pixel: vec2u, surface: Surface, brdf: Brdf) -> vec3f {
    var wide = brdf.diffuse + brdf.gloss.multiple;
    let f0 = largest(brdf.gloss.f0) / max(largest(brdf.gloss.f90), 1e-6);
    var mirrored = brdf.gloss.single * reflected_radiance(pixel, surface, brdf.to_eye, mirroring_normal(brdf), brdf.roughness, f0);
    @if(LAYERS) {
        wide += brdf.sheen * brdf.sheen_share;
        if brdf.coat_share > 0.0 {
            mirrored += brdf.coat_share * reflected_radiance(pixel, surface, brdf.to_eye, brdf.coat_normal, brdf.coat_roughness, USUAL_F0);
        }
    }
    let all_round = ambient_at(view, pixel, surface);
    let in_lobe = for_reflection(all_round, brdf.n_dot_v, brdf.roughness);
    let from_all_round = wide * (sky_irradiance(brdf.normal) * all_round.open + all_round.bounced);
    return from_all_round + mirrored * in_lobe.open + brdf.gloss.single * in_lobe.bounced;
}

// What `brdf` makes of the environment and every light.
fn reflected_light(view: u32, pixel: vec2u, surface: Surface, brdf: Brdf, point: vec3f) -> vec3f {
    var sum = ambient_light(view, pixel, surface, brdf);
    for (var index = 0u; index < frame.directional_lights; index++) {
        let light = lights[index];
        if dot(brdf.normal, light.backward) > 0.0 {
            var lux = light.color * frame.light_scale;
            if index == 0u && first_cascade() != NO_VIEW {
                lux *= sunlit_share(view, point, surface.normals.vertex, light.backward);
            }
            sum += direct_light(brdf, light.backward) * lux;
        }
    }
    return sum + punctual_radiance(view, pixel, brdf, point, surface.normals.vertex);
}

@if(LAYERS && FORWARD)
fn transmitted_light(view: u32, pixel: vec2u, surface: Surface, brdf: Brdf, point: vec3f) -> vec3f {
    let layers = surface.layered.layers;
    var back = surface;
    back.normals.vertex = -surface.normals.vertex;
    let punctual_lights = reflected_light(view, pixel, back, far_side(brdf, layers), point);
    let left = exp(-layers.absorption * layers.thickness);
    return brdf.transmitted * left * (seen_through(view, pixel, brdf, layers, point) + punctual_lights);
}

fn radiance_of(view: u32, pixel: vec2u, surface: Surface, point: vec3f, to_eye: vec3f) -> vec3f {
    if has(surface.flags, IS_UNLIT) {
        return surface.base_color;
    }
    let brdf = brdf_of(surface, to_eye);
    @if(LAYERS) var sum = surface.emission * (1.0 - brdf.coat_share);
    @else var sum = surface.emission;
    @if(LAYERS && FORWARD) if surface.layered.layers.transmission > 0.0 {
        sum += transmitted_light(view, pixel, surface, brdf, point);
    }
    return sum + reflected_light(view, pixel, surface, brdf, point);
}
