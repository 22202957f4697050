// Reads the sun's shadow maps. See "Shadows" in docs/internals/shading.md.

import package::records::{CASCADES, CASCADE_OVERLAP, SHADOW_REACH};
import package::scene::{first_cascade, frame, is_in_depth_range, is_mirror, projected, stage};
import package::shadowing::shadow_in;

// The cascade that shades a point, which is `CASCADES` if none does, and the share of the next.
struct Shares {
    cascade: u32,
    fade: f32,
}

// A point's place in a cascade's texels, and its depth.
fn in_cascade(cascade: u32, point: vec3f) -> vec3f {
    return projected(frame.views[first_cascade() + cascade].clip_from_frame, point).xyz;
}

fn cascade_shares(view: u32, point: vec3f) -> Shares {
    var cascade = 0u;
    @if(MIRROR) if is_mirror(view) {
        let middle = vec2f(frame.views[first_cascade()].size / 2u);
        for (; cascade < CASCADES; cascade++) {
            let place = in_cascade(cascade, point);
            if all(abs(place.xy - middle) <= middle - f32(SHADOW_REACH)) && is_in_depth_range(place.z) {
                break;
            }
        }
        return Shares(cascade, 0.0);
    }
    let depth = dot(frame.views[stage.view].ahead, vec4f(point, 1.0));
    for (var passed = 0u; passed < CASCADES; passed++) {
        cascade += u32(frame.views[first_cascade() + passed].end <= depth);
    }
    let left = 1.0 - depth / frame.views[first_cascade() + min(cascade, CASCADES - 1u)].end;
    return Shares(cascade, max(1.0 - left / CASCADE_OVERLAP, 0.0));
}

// The end of the cascades that have a share.
fn shares_end(shares: Shares) -> u32 {
    return min(shares.cascade + 1u + u32(shares.fade > 0.0), CASCADES);
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlit_share(view: u32, point: vec3f, normal: vec3f, to_sun: vec3f) -> f32 {
    let shares = cascade_shares(view, point);
    let texels = normal * (1.0 + 2.0 * length(cross(normal, to_sun))) + to_sun;
    var lit = 1.0;
    for (var cascade = shares.cascade; cascade < shares_end(shares); cascade++) {
        let moved = point + texels * frame.views[first_cascade() + cascade].texel_size;
        let shadow = shadow_in(first_cascade() + cascade, in_cascade(cascade, moved));
        lit -= select(shares.fade, 1.0 - shares.fade, cascade == shares.cascade) * shadow;
    }
    return lit;
}

// A point's place in a cascade, as far from the sun as its lookup may be moved.
fn as_receiver(cascade: u32, point: vec3f) -> vec3f {
    const SINKING_TEXELS = 4.0;
    let view = first_cascade() + cascade;
    return in_cascade(cascade, point - frame.views[view].eye.xyz * (SINKING_TEXELS * frame.views[view].texel_size));
}
