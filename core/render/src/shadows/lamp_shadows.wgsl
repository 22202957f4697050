// Reads the shadow maps of point and spot lights. See "Shadows" in docs/shading.md.

import package::records::{LAMP_LIFT, ShadowedLamp};
import package::scene::{frame, projected};
import package::shadowing::shadow_in;

// The map of a cube that looks along an axis, to the side that `from_lamp` is on.
fn face_view(lamp: ShadowedLamp, from_lamp: vec3f, axis: u32) -> u32 {
    return lamp.first_view + 2u * axis + u32(from_lamp[axis] < 0.0);
}

// The map that shades a point.
fn lamp_view(lamp: ShadowedLamp, from_lamp: vec3f) -> u32 {
    let size = abs(from_lamp);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return select(face_view(lamp, from_lamp, axis), lamp.first_view, lamp.maps == 1u);
}

// How much of a light reaches a point that is within its range and its cone, from 0 to 1.
fn lamplit_share(light: u32, point: vec3f, normal: vec3f) -> f32 {
    var found = 0u;
    while found < frame.shadowed_count && frame.shadowed_lamps[found].light != light {
        found++;
    }
    if found == frame.shadowed_count {
        return 1.0;
    }
    let lamp = frame.shadowed_lamps[found];
    let from_lamp = point - frame.views[lamp.first_view].eye.xyz;
    let view = lamp_view(lamp, from_lamp);
    let texel = frame.views[view].texel_size * dot(frame.views[view].ahead.xyz, from_lamp);
    let clip = projected(frame.views[view].clip_from_frame, point + texel * (LAMP_LIFT * normal - normalize(from_lamp)));
    return 1.0 - shadow_in(view, clip.xyz / clip.w);
}

// The least depth at which a receiver reads a map, if it is `w` along that map's axis.
fn deepest_lookup(view: u32, w: f32) -> f32 {
    let sunk = w * (1.0 + (LAMP_LIFT + 2.0) * frame.views[view].texel_size);
    let clip = projected(frame.views[view].clip_from_frame, frame.views[view].eye.xyz + sunk * frame.views[view].ahead.xyz);
    return clip.z / clip.w;
}
