// Draws a debug view in the picture's place. `DebugView::legend` says how each is read.

import package::meshlet_culling::{meshlet_of, level_of};
import package::culling::{pyramid_index, pyramids};
import package::graph_maths::lattice_hash;
import package::punctual_lights::{light_bins, light_words, slabs_of};
import package::records::{
    GROUP_SIDE, Instance, NO_VIEW, PYRAMID_LEVELS, SHOW_BATCHES, SHOW_CASCADES, SHOW_MESHLETS, SHOW_DEPTH, SHOW_DEPTHS,
    SHOW_DEPTH_BITS, SHOW_FLOATS, SHOW_IDS, SHOW_LIGHTS, SHOW_LOD, SHOW_MOTION, SHOW_NORMALS, SHOW_OVERDRAW,
    SHOW_PYRAMID, Shown,
};
import package::scene::{first_cascade, frame, instances, ring, stage};
import package::sunlight::cascade_shares;
import package::visibility::{forward_depths, forward_label_at, toward_eye, unprojected, view_depth, visible_at};

var<uniform> shown: Shown;
var normal_labels: texture_2d<u32>;
var motion_labels: texture_2d<u32>;
// The image that is shown is whichever of these suits its format.
var shown_floats: texture_2d<f32>;
var shown_ids: texture_2d<u32>;
var shown_depths: texture_depth_2d;
var picture: texture_storage_2d<rgba8unorm, write>;

// Every colour here is sRGB already.
const NOTHING = vec3f(0.08, 0.09, 0.11);
const GREY = vec3f(0.55);

fn hue(turns: f32) -> vec3f {
    return 0.58 + 0.36 * cos(6.2832 * (turns - vec3f(0.0, 1.0, 2.0) / 3.0));
}

fn color_of(id: vec3u) -> vec3f {
    let bits = lattice_hash(id);
    return hue(f32(bits & 0xffu) / 256.0) * (0.7 + 0.3 * f32((bits >> 8u) & 0xffu) / 255.0);
}

// From blue at 0, through green and yellow, to red at 1.
fn heat(share: f32) -> vec3f {
    return hue((1.0 - saturate(share)) * 2.0 / 3.0);
}

fn distance_grey(distance: f32) -> vec3f {
    let octaves = log2(max(distance, 1e-20));
    return vec3f(0.15 + 0.8 / (1.0 + exp2(0.5 * octaves - 1.5))) * (1.0 - 0.2 * fract(octaves));
}

fn meshlet_holding(instance: Instance, triangle: u32) -> u32 {
    var range = vec2u(0u, level_of(instance.geometry, 0u).end);
    while range.x + 1u < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle, range.y), meshlet_of(instance, middle).first_triangle <= triangle);
    }
    return range.x;
}

fn lod_holding(instance: Instance, meshlet: u32) -> u32 {
    var lod = 0u;
    while level_of(instance.geometry, lod).first > meshlet {
        lod++;
    }
    return lod;
}

fn cascade_color(point: vec3f) -> vec3f {
    var colors = array(hue(0.0), hue(1.0 / 3.0), hue(2.0 / 3.0), hue(1.0 / 6.0), GREY, GREY);
    if first_cascade() == NO_VIEW {
        return GREY;
    }
    let shares = cascade_shares(stage.view, point);
    return mix(colors[shares.cascade], colors[shares.cascade + 1u], saturate(shares.fade));
}

fn lights_tested(pixel: vec2u, point: vec3f) -> u32 {
    let slabs = slabs_of(stage.view, pixel, point);
    var count = 0u;
    for (var at = 0u; at < light_words(); at++) {
        count += countOneBits(light_bins[slabs.x + at] & light_bins[slabs.y + at] & light_bins[slabs.z + at]);
    }
    return count;
}

fn surface_color(pixel: vec2u) -> vec3f {
    let seen = visible_at(pixel);
    let forward = forward_label_at(pixel).x;
    var depth = seen.depth;
    if forward != 0u {
        depth = textureLoad(forward_depths, pixel, 0);
    } else if depth == 0.0 {
        return NOTHING;
    }
    let normal = bitcast<vec3f>(textureLoad(normal_labels, pixel, 0).xyz);
    let point = unprojected(stage.view, pixel, depth);
    var color = GREY;
    switch shown.what {
        case SHOW_DEPTH: { return distance_grey(view_depth(pixel, depth)); }
        case SHOW_NORMALS: { return 0.5 + 0.5 * normal; }
        case SHOW_MOTION: { return vec3f(0.5 + bitcast<vec2f>(textureLoad(motion_labels, pixel, 0).xy) / 16.0, 0.5); }
        case SHOW_CASCADES: { color = cascade_color(point); }
        case SHOW_LIGHTS: {
            let count = lights_tested(pixel, point);
            color = select(GREY, heat(log2(f32(max(count, 1u))) / 5.0), count > 0u);
        }
        case SHOW_BATCHES: {
            if forward != 0u {
                color = hue(0.618 * f32(ring[shown.calls_word + forward - 1u] % 1024u));
            }
        }
        case SHOW_MESHLETS, SHOW_LOD, default: {
            if forward == 0u {
                let instance = instances[seen.instance];
                let meshlet = meshlet_holding(instance, seen.triangle);
                let of_lod = heat(f32(lod_holding(instance, meshlet)) / 8.0);
                color = select(color_of(vec3u(seen.instance, meshlet, 0u)), of_lod, shown.what == SHOW_LOD);
            }
        }
    }
    // A little shading keeps shapes apart.
    return color * (0.6 + 0.4 * abs(dot(normal, toward_eye(stage.view, pixel))));
}

fn pyramid_color(pixel: vec2u) -> vec3f {
    let level = pixel.x * PYRAMID_LEVELS / frame.views[stage.view].size.x;
    let cell = pixel >> vec2u(frame.views[stage.view].cell_shift + level);
    let depth = pyramids[pyramid_index(stage.view, level, cell)];
    return select(NOTHING, distance_grey(view_depth(pixel, depth)), depth > 0.0);
}

fn depth_color(depth: f32) -> vec3f {
    return select(NOTHING, hue(log2(max(depth, 1e-30))), depth > 0.0);
}

// The whole image, in the middle of the picture.
fn image_color(pixel: vec2u) -> vec3f {
    let size = vec2f(frame.views[stage.view].size);
    let ratios = vec2f(shown.size) / size;
    let place = (vec2f(pixel) + 0.5 - size / 2.0) * max(ratios.x, ratios.y) + vec2f(shown.size) / 2.0;
    if any(place < vec2f()) || any(place >= vec2f(shown.size)) {
        return vec3f();
    }
    let texel = vec2u(place);
    switch shown.what {
        case SHOW_DEPTHS: { return depth_color(textureLoad(shown_depths, texel, 0)); }
        case SHOW_DEPTH_BITS: { return depth_color(bitcast<f32>(textureLoad(shown_ids, texel, 0).x)); }
        case SHOW_IDS: {
            let id = textureLoad(shown_ids, texel, 0).xyz;
            return select(color_of(id), NOTHING, all(id == vec3u()));
        }
        default: {
            let light = max(textureLoad(shown_floats, texel, 0).rgb, vec3f());
            return sqrt(light / (1.0 + light));
        }
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= frame.views[stage.view].size) {
        return;
    }
    var color: vec3f;
    if shown.what >= SHOW_FLOATS {
        color = image_color(pixel);
    } else if shown.what == SHOW_PYRAMID {
        color = pyramid_color(pixel);
    } else if shown.what == SHOW_OVERDRAW {
        let count = textureLoad(shown_floats, pixel, 0).r;
        color = select(NOTHING, heat((count - 1.0) / 8.0), count > 0.0);
    } else {
        color = surface_color(pixel);
    }
    textureStore(picture, pixel, vec4f(color, 1.0));
}
