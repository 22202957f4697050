// Deferred shading: the radiance of each pixel of a view. Alpha says whether it shows a surface.

import package::brdf::sky_radiance;
import package::lighting::{for_storing, radiance_of};
import package::rebuilt::{Point, point_at};
import package::records::{CAMERA_VIEW, GROUP_SIDE, MIRROR_VIEW};
import package::scene::{frame, stage};
import package::surface::surface_at;
import package::visibility::{toward_eye, unprojected, visible_at};

var shaded: texture_storage_2d<rgba16float, write>;

// A graphics pipeline spreads depth between snapped corners. Where it snaps coarsely, a wide floor
// sinks far enough to lie in its own shadow.
@if(!COMPUTE_RASTER)
fn depth_on_triangle(point: Point) -> f32 {
    let clip = point.clip * point.weights[0];
    return clip.z / clip.w;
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
        let on_triangle = point_at(view, pixel, seen);
        @if(COMPUTE_RASTER) let point = unprojected(view, pixel, seen.depth);
        @else let point = unprojected(view, pixel, depth_on_triangle(on_triangle));
        out = for_storing(radiance_of(view, pixel, surface_at(on_triangle), point, to_eye), 1.0);
    } else if frame.shows_sky != 0u || view == MIRROR_VIEW {
        out = for_storing(sky_radiance(-to_eye, 0.0), 0.0);
    }
    textureStore(shaded, pixel, out);
}
