// Deferred shading: the radiance of each pixel of a view. Alpha says whether it shows a surface.

import package::brdf::{black_brdf, brdf_of, sky_radiance};
import package::lighting::{radiance_of, reflected_light};
import package::rebuilt::{Point, point_at};
import package::records::GROUP_SIDE;
@if(LAYERS) import package::scattering::{Scatterer, packed_light, packed_scatterer};
import package::scene::{frame, is_mirror, stage};
import package::surface::{Surface, surface_at};
import package::vectors::for_storing;
import package::visibility::{toward_eye, unprojected, visible_at};

var shaded: texture_storage_2d<rgba16float, write>;
// For the subsurface pass. They have one texel where it does not run.
@if(LAYERS) var diffuse_light: texture_storage_2d<rg32uint, write>;
@if(LAYERS) var scatterers: texture_storage_2d<rgba32uint, write>;

// A graphics pipeline spreads depth between snapped corners. Where it snaps coarsely, a wide floor
// sinks far enough to lie in its own shadow.
@if(!COMPUTE_RASTER)
fn depth_on_triangle(point: Point) -> f32 {
    let clip = point.clip * point.weights[0];
    return clip.z / clip.w;
}

// Lights the point again as a white matte surface, which is the light that spreads below it. Gives
// that and its depth.
@if(LAYERS)
fn scatter(pixel: vec2u, surface: Surface, material: u32, point: vec3f, radiance: vec3f) -> vec2u {
    let to_eye = toward_eye(stage.view, pixel);
    textureStore(scatterers, pixel, packed_scatterer(Scatterer(radiance, brdf_of(surface, to_eye).diffuse, material)));
    var matte = black_brdf(surface.normals.mapped, to_eye, 1.0);
    matte.diffuse = vec3f(1.0);
    let depth = dot(frame.views[stage.view].ahead, vec4f(point, 1.0));
    return vec2u(packed_light(reflected_light(stage.view, pixel, surface, matte, point)), bitcast<u32>(depth));
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= frame.views[stage.view].size) {
        return;
    }
    let view = stage.view;
    let seen = visible_at(pixel);
    let to_eye = toward_eye(view, pixel);
    var out = vec4f();
    @if(LAYERS) let spreads = !is_mirror(view) && all(textureDimensions(diffuse_light) == frame.views[view].size);
    @if(LAYERS) var light_and_depth = vec2u();
    if seen.depth > 0.0 {
        let on_triangle = point_at(view, pixel, seen);
        @if(COMPUTE_RASTER) let point = unprojected(view, pixel, seen.depth);
        @else let point = unprojected(view, pixel, depth_on_triangle(on_triangle));
        let surface = surface_at(on_triangle);
        out = for_storing(radiance_of(view, pixel, surface, point, to_eye), 1.0);
        @if(LAYERS) if spreads && any(surface.layered.layers.scattering_distance > vec3f()) {
            light_and_depth = scatter(pixel, surface, on_triangle.instance.material, point, out.rgb);
        }
    } else if frame.shows_sky != 0u || is_mirror(view) {
        out = for_storing(sky_radiance(-to_eye, 0.0), 0.0);
    }
    textureStore(shaded, pixel, out);
    @if(LAYERS) if spreads {
        textureStore(diffuse_light, pixel, vec4u(light_and_depth, 0u, 0u));
    }
}
