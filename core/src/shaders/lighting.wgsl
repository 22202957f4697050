// The radiance of a surface, which deferred and forward shading share.

import package::brdf::{ambient_light, brdf_of, direct_light, sky_radiance, squared};
import package::lamps::{light_of_lamps, lights};
import package::records::{CAMERA_VIEW, FIRST_CASCADE_VIEW, IS_UNLIT, MIRROR_VIEW, SHOWS_REFLECTION};
import package::scene::{frame, has, is_live};
import package::sunlight::sunlit_share;
import package::surface::Surface;
import package::visibility::sample_point;

@if(MIRROR) var reflection: texture_2d<f32>;

// The most that a half float holds, near enough.
const MAX_RADIANCE = 65000.0;

// The radiance that arrives from the mirror direction.
fn reflected_radiance(pixel: vec2u, surface: Surface, to_eye: vec3f) -> vec3f {
    let distant = sky_radiance(reflect(-to_eye, surface.normals.mapped), surface.roughness);
    @if(MIRROR) if has(surface.flags, SHOWS_REFLECTION) && is_live(MIRROR_VIEW) {
        let tilt = surface.normals.mapped - surface.normals.vertex;
        let shift = vec2f(dot(tilt, frame.ripple_right.xyz), dot(tilt, frame.ripple_down.xyz));
        let nearest = clamp(sample_point(pixel) + shift, vec2f(), vec2f(frame.views[CAMERA_VIEW].size - 1u));
        return mix(textureLoad(reflection, vec2u(nearest), 0).rgb, distant, squared(saturate(2.0 * surface.roughness)));
    }
    return distant;
}

fn radiance_of(view: u32, pixel: vec2u, surface: Surface, point: vec3f, to_eye: vec3f) -> vec3f {
    if has(surface.flags, IS_UNLIT) {
        return surface.base_color;
    }
    let brdf = brdf_of(surface, to_eye);
    var sum = surface.emission + surface.occlusion * ambient_light(brdf, reflected_radiance(pixel, surface, to_eye));
    for (var index = 0u; index < frame.directional_lights; index++) {
        let light = lights[index];
        if dot(brdf.normal, light.backward) > 0.0 {
            var lux = light.color;
            if index == 0u && is_live(FIRST_CASCADE_VIEW) {
                lux *= sunlit_share(view, point, surface.normals.vertex, light.backward);
            }
            sum += direct_light(brdf, light.backward) * lux;
        }
    }
    return sum + light_of_lamps(view, pixel, brdf, point, surface.normals.vertex);
}

// Rounded to the nearest half float. NVIDIA's stores round toward zero, which would darken the picture.
fn for_storing(radiance: vec3f, coverage: f32) -> vec4f {
    let out = vec4f(clamp(radiance, vec3f(), vec3f(MAX_RADIANCE)), coverage);
    return bitcast<vec4f>((bitcast<vec4u>(out) + 0x1000u) & vec4u(~0x1fffu));
}
