// Reads the shadow maps of point and spot lights. See "Shadows" in docs/internals/shading.md.

import package::records::{PUNCTUAL_LIFT, ShadowedLight};
import package::scene::{frame, projected};
import package::shadowing::shadow_in;

// The map of a cube that looks along an axis, to the side that `from_light` is on.
fn face_view(punctual: ShadowedLight, from_light: vec3f, axis: u32) -> u32 {
    return punctual.first_view + 2u * axis + u32(from_light[axis] < 0.0);
}

// The map that shades a point.
fn punctual_view(punctual: ShadowedLight, from_light: vec3f) -> u32 {
    let size = abs(from_light);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return select(face_view(punctual, from_light, axis), punctual.first_view, punctual.maps == 1u);
}

// How much of a light reaches a point that is within its range and its cone, from 0 to 1.
fn punctual_share(light: u32, point: vec3f, normal: vec3f) -> f32 {
    var found = 0u;
    while found < frame.shadowed_count && frame.shadowed_lamps[found].light != light {
        found++;
    }
    if found == frame.shadowed_count {
        return 1.0;
    }
    let punctual = frame.shadowed_lamps[found];
    let from_light = point - frame.views[punctual.first_view].eye.xyz;
    let view = punctual_view(punctual, from_light);
    let texel = frame.views[view].texel_size * dot(frame.views[view].ahead.xyz, from_light);
    let clip = projected(frame.views[view].clip_from_frame, point + texel * (PUNCTUAL_LIFT * normal - normalize(from_light)));
    return 1.0 - shadow_in(view, clip.xyz / clip.w);
}

// The least depth at which a receiver reads a map, if it is `w` along that map's axis.
fn deepest_lookup(view: u32, w: f32) -> f32 {
    let sunk = w * (1.0 + (PUNCTUAL_LIFT + 2.0) * frame.views[view].texel_size);
    let clip = projected(frame.views[view].clip_from_frame, frame.views[view].eye.xyz + sunk * frame.views[view].ahead.xyz);
    return clip.z / clip.w;
}
