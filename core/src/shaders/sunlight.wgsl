// Reads the sun's shadow maps. See "Shadows" in docs/shading.md.

import package::records::{
    CAMERA_VIEW, CASCADES, CASCADE_OVERLAP, FIRST_CASCADE_VIEW, MIRROR_VIEW, SHADOW_CELLS, SHADOW_CELL_SIDE,
    SHADOW_REACH, SHADOW_SIDE,
};
import package::scene::{frame, projected};

@if(COMPUTE_RASTER) var shadow_maps: texture_2d<u32>;
@else var shadow_maps: texture_depth_2d;
var texel_sampler: sampler;

// The cascade that shades a point, which is `CASCADES` if none does, and the share of the next.
struct Shares {
    cascade: u32,
    fade: f32,
}

// A point's place in a cascade's texels, and its depth.
fn in_cascade(cascade: u32, point: vec3f) -> vec3f {
    return projected(frame.views[FIRST_CASCADE_VIEW + cascade].clip_from_frame, point).xyz;
}

fn is_in_depth_range(depth: f32) -> bool {
    return depth > 0.0 && depth <= 1.0;
}

fn cascade_shares(view: u32, point: vec3f) -> Shares {
    var cascade = 0u;
    @if(MIRROR) if view == MIRROR_VIEW {
        for (; cascade < CASCADES; cascade++) {
            let place = in_cascade(cascade, point);
            let from_middle = abs(place.xy - f32(SHADOW_SIDE / 2u));
            if all(from_middle <= vec2f(f32(SHADOW_SIDE / 2u - SHADOW_REACH))) && is_in_depth_range(place.z) {
                break;
            }
        }
        return Shares(cascade, 0.0);
    }
    let depth = dot(frame.views[CAMERA_VIEW].ahead, vec4f(point, 1.0));
    for (var passed = 0u; passed < CASCADES; passed++) {
        cascade += u32(frame.views[FIRST_CASCADE_VIEW + passed].end <= depth);
    }
    let left = 1.0 - depth / frame.views[FIRST_CASCADE_VIEW + min(cascade, CASCADES - 1u)].end;
    return Shares(cascade, max(1.0 - left / CASCADE_OVERLAP, 0.0));
}

// The end of the cascades that have a share.
fn shares_end(shares: Shares) -> u32 {
    return min(shares.cascade + 1u + u32(shares.fade > 0.0), CASCADES);
}

// The depths of the four texels round a corner: bottom left, bottom right, top right, top left.
fn gathered(corner: vec2f) -> vec4f {
    let uv = corner / f32(2u * SHADOW_SIDE);
    @if(COMPUTE_RASTER) return bitcast<vec4f>(textureGather(0, shadow_maps, texel_sampler, uv));
    @else return textureGather(shadow_maps, texel_sampler, uv);
}

// The filter's six weights along one axis, in pairs.
fn tap_weights(share: f32) -> mat3x2f {
    return mat3x2f(1.0 - share, 3.0 - 2.0 * share, 4.0 - share, 3.0 + share, 1.0 + 2.0 * share, share);
}

// How much of the sun one cascade keeps from a point.
fn shadow_in(cascade: u32, point: vec3f) -> f32 {
    let place = in_cascade(cascade, point);
    let first = floor(place.xy - 0.5) - 2.0;
    if !is_in_depth_range(place.z) || any(first < vec2f()) || any(first > vec2f(f32(SHADOW_SIDE - 6u))) {
        return 0.0;
    }
    let corner = vec2f(frame.views[FIRST_CASCADE_VIEW + cascade].corner) + first + 1.0;
    let across = tap_weights(fract(place.x - 0.5));
    let down = tap_weights(fract(place.y - 0.5));
    var sum = 0.0;
    for (var y = 0; y < 3; y++) {
        var rows = vec2f();
        for (var x = 0; x < 3; x++) {
            let blocked = vec4f(gathered(corner + 2.0 * vec2f(vec2i(x, y))) > vec4f(place.z));
            rows += blocked.wx * across[x].x + blocked.zy * across[x].y;
        }
        sum += dot(rows, down[y]);
    }
    return sum / 144.0;
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlit_share(view: u32, point: vec3f, normal: vec3f, to_sun: vec3f) -> f32 {
    let shares = cascade_shares(view, point);
    let texels = normal * (1.0 + 2.0 * length(cross(normal, to_sun))) + to_sun;
    var lit = 1.0;
    for (var cascade = shares.cascade; cascade < shares_end(shares); cascade++) {
        let moved = point + texels * frame.views[FIRST_CASCADE_VIEW + cascade].texel_size;
        lit -= select(shares.fade, 1.0 - shares.fade, cascade == shares.cascade) * shadow_in(cascade, moved);
    }
    return lit;
}

// The tally that holds the complement of the least depth at which a cell of a cascade is read.
fn receiver_tally(cascade: u32, cell: vec2u) -> u32 {
    return frame.receiver_tallies + (cascade * SHADOW_CELLS + cell.y) * SHADOW_CELLS + cell.x;
}

// A point's place in a cascade, as far from the sun as its lookup may be moved.
fn as_receiver(cascade: u32, point: vec3f) -> vec3f {
    const SINKING_TEXELS = 4.0;
    let view = FIRST_CASCADE_VIEW + cascade;
    return in_cascade(cascade, point - frame.views[view].eye.xyz * (SINKING_TEXELS * frame.views[view].texel_size));
}

// The first cell that a receiver at `place` reads.
fn receiver_cell(place: vec2f) -> vec2u {
    return vec2u(clamp((place - f32(SHADOW_REACH)) / f32(SHADOW_CELL_SIDE), vec2f(), vec2f(f32(SHADOW_CELLS - 1u))));
}

// What a receiver at `depth` offers its tally.
fn receiver_value(depth: f32) -> u32 {
    return ~bitcast<u32>(clamp(depth, 1e-30, 1.0));
}
