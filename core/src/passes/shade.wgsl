// Deferred shading: the radiance of each pixel of a view. Alpha says whether it shows a surface.

import package::brdf::{ambient_light, brdf_of, direct_light, sky_radiance, squared};
import package::lamps::{light_of_lamps, lights};
import package::records::{CAMERA_VIEW, FIRST_CASCADE_VIEW, GROUP_SIDE, IS_UNLIT, MIRROR_VIEW, SHOWS_REFLECTION};
import package::scene::{frame, has, is_live, stage};
import package::sunlight::sunlit_share;
import package::surface::{Point, Surface, point_at, surface_at};
import package::visibility::{Visible, sample_point, toward_eye, unprojected, visible_at};

var shaded: texture_storage_2d<rgba16float, write>;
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

// A graphics pipeline spreads depth between snapped corners. Where it snaps coarsely, a wide floor
// sinks far enough to lie in its own shadow.
@if(!COMPUTE_RASTER)
fn depth_on_triangle(point: Point) -> f32 {
    let clip = point.clip * point.weights[0];
    return clip.z / clip.w;
}

fn radiance_of(view: u32, pixel: vec2u, seen: Visible, to_eye: vec3f) -> vec3f {
    let on_triangle = point_at(view, pixel, seen);
    let surface = surface_at(on_triangle);
    if has(surface.flags, IS_UNLIT) {
        return surface.base_color;
    }
    let brdf = brdf_of(surface, to_eye);
    @if(COMPUTE_RASTER) let point = unprojected(view, pixel, seen.depth);
    @else let point = unprojected(view, pixel, depth_on_triangle(on_triangle));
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
    return sum + light_of_lamps(view, pixel, brdf, point);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= frame.views[CAMERA_VIEW].size) {
        return;
    }
    @if(MIRROR) let view = stage.view;
    @else let view = CAMERA_VIEW;
    let seen = visible_at(pixel);
    let to_eye = toward_eye(view, pixel);
    var out = vec4f();
    if seen.depth > 0.0 {
        out = vec4f(clamp(radiance_of(view, pixel, seen, to_eye), vec3f(), vec3f(MAX_RADIANCE)), 1.0);
    } else if frame.shows_sky != 0u || view == MIRROR_VIEW {
        out = vec4f(min(sky_radiance(-to_eye, 0.0), vec3f(MAX_RADIANCE)), 0.0);
    }
    // To the nearest half float. NVIDIA's stores round toward zero, which would darken the picture.
    textureStore(shaded, pixel, bitcast<vec4f>((bitcast<vec4u>(out) + 0x1000u) & vec4u(~0x1fffu)));
}
