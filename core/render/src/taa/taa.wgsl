// Blends a frame's samples into the history of each of the picture's pixels (Karis, "High Quality
// Temporal Supersampling", 2014; Yang et al., "A Survey of Temporal Antialiasing Techniques", 2020).
//
// A sample weighs by how near it falls to the pixel's centre, so a smaller frame fills the picture in
// over time. History is dropped where it shows another surface, and held within the colours round the
// pixel where the same surface has changed.

import package::post::{as_halves, bicubic_at, depth_and_motion, drawn_place, post, radiance, texel_at};
import package::records::GROUP_SIDE;
import package::scene::frame;
import package::vectors::{HUGE, largest};

var history: texture_2d<f32>;
var filtered: texture_storage_2d<rgba16float, write>;
// For each pixel of history: its weight, and the nearest depth round it.
var earlier_trust: texture_2d<f32>;
var trust: texture_storage_2d<rgba16float, write>;

// The deviation of the samples' weights, in pixels. That of a still's box is 0.29; this is a little
// wider, so that frames weigh more alike and edges shimmer less.
const FILTER_PX = 0.33;
// About 15 frames' samples. History that moves is filtered again each frame, and so is kept for 6.
const MAX_WEIGHT_AT_REST = 10.0;
const MAX_WEIGHT_MOVING = 4.0;
// Stands in for dropped history, and gives way to the first sample that falls near.
const FILLER_WEIGHT = 0.1;
// Depths that differ by less than this share are one surface's. It is 20 steps of a half float.
const SAME_DEPTH = 0.01;
// Surfaces that slide past each other by less than this are at rest.
const SAME_MOTION_PX = 0.125;
// History may lie outside the samples' colours by what rounding to half floats can add.
const ROUNDING = 0.002;

// The 3x3 samples round a pixel. Colours are `for_blending`.
struct Around {
    weighted: vec4f,
    weight: f32,
    bilinear: vec4f,
    least: vec4f,
    most: vec4f,
    // The depth and motion of the nearest, which an outline moves with.
    nearest: vec4f,
    farthest_depth: f32,
}

// Luma, two chromas and coverage. Light above white is squeezed to below twice that, or one sample of
// a highlight would outweigh all the others. Below white it stays linear, as a still averages it.
fn for_blending(light: vec4f) -> vec4f {
    let coverage = select(saturate(light.a), 1.0, frame.shows_sky != 0u);
    let exposed = light.rgb * post.exposure;
    let inverse_peak = min(coverage / max(largest(exposed), 1e-20), 1.0);
    let c = exposed * inverse_peak * (2.0 - inverse_peak);
    return vec4f(0.25 * (c.r + c.b) + 0.5 * c.g, 0.5 * (c.r - c.b), 0.5 * c.g - 0.25 * (c.r + c.b), coverage);
}

fn as_radiance(color: vec4f) -> vec4f {
    let c = max(vec3f(color.x + color.y - color.z, color.x + color.z, color.x - color.y - color.z), vec3f());
    let peak = clamp(largest(c) / max(color.a, 1e-20), 1.0, 1.99999);
    return vec4f(c / (peak * (2.0 - peak) * post.exposure), color.a);
}

fn samples_around(place: vec2f) -> Around {
    let falloff = -0.5 / (FILTER_PX * FILTER_PX * post.ratio * post.ratio);
    var around = Around(vec4f(), 0.0, vec4f(), vec4f(HUGE), vec4f(-HUGE), vec4f(-HUGE), HUGE);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let centre = floor(place) + vec2f(vec2i(x, y)) + 0.5;
            let texel = texel_at(centre, post.drawn_size);
            let color = for_blending(textureLoad(radiance, texel, 0));
            let apart = abs(centre - place);
            let weight = exp(falloff * dot(apart, apart));
            around.weighted += weight * color;
            around.weight += weight;
            around.bilinear += saturate(1.0 - apart.x) * saturate(1.0 - apart.y) * color;
            around.least = min(around.least, color);
            around.most = max(around.most, color);

            let measured = textureLoad(depth_and_motion, texel, 0);
            around.nearest = select(around.nearest, measured, measured.z > around.nearest.z);
            around.farthest_depth = min(around.farthest_depth, measured.z);
        }
    }
    return around;
}

// Whether a surface at least this near is within two samples of `place`, and moves by `moved`.
fn rests_beside(place: vec2f, depth: f32, moved: vec2f) -> bool {
    for (var index = 0; index < 25; index++) {
        let step = vec2f(vec2i(index % 5, index / 5) - 2);
        let measured = textureLoad(depth_and_motion, texel_at(place + step, post.drawn_size), 0);
        if measured.z >= depth && distance(measured.xy, moved) < SAME_MOTION_PX {
            return true;
        }
    }
    return false;
}

// Whether history that had `depth` shows something else than the samples round `place`.
fn shows_another_surface(around: Around, place: vec2f, depth: f32) -> bool {
    let expected = around.nearest.w;
    // A slope or an outline spreads the depths, and history may have been sampled anywhere on it.
    let margin = SAME_DEPTH * expected + around.nearest.z - around.farthest_depth;
    if expected < 0.0 || abs(depth - expected) <= margin {
        return false;
    }
    // An outline at rest comes and goes with the samples' offsets, and uncovers nothing.
    return depth < expected || !rests_beside(place, 0.5 * (depth + expected), around.nearest.xy);
}

// Draws `color` toward the samples until it is within their box. All four channels move together,
// which keeps colour in step with coverage.
fn held_within(around: Around, color: vec4f) -> vec4f {
    let away = color - around.bilinear;
    let slack = ROUNDING * around.most.xxxw + 1e-9;
    let room = select(around.bilinear - around.least, around.most - around.bilinear, away > vec4f());
    let excess = abs(away) / (max(room, vec4f()) + slack);
    return around.bilinear + away / max(max(largest(excess.xyz), excess.w), 1.0);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= post.size) {
        return;
    }
    let place = vec2f(thread.xy) + 0.5;
    let around = samples_around(drawn_place(place));
    let speed = length(around.nearest.xy);
    let then = place - around.nearest.xy;

    var color = around.bilinear;
    var weight = FILLER_WEIGHT;
    if post.has_history != 0u && all(then >= vec2f()) && all(then < vec2f(post.size)) {
        let earlier = textureLoad(earlier_trust, vec2u(then), 0);
        if !shows_another_surface(around, drawn_place(place), earlier.y) {
            color = held_within(around, for_blending(bicubic_at(history, then, post.size)));
            // A smaller frame brings fewer samples, and would otherwise be slow to show a change.
            weight = min(earlier.x, mix(MAX_WEIGHT_AT_REST, MAX_WEIGHT_MOVING, saturate(2.0 * speed)) * sqrt(post.ratio));
        }
    }
    let total = weight + around.weight;
    textureStore(filtered, thread.xy, as_halves(as_radiance((color * weight + around.weighted) / total)));
    textureStore(trust, thread.xy, as_halves(vec4f(total, around.nearest.z, 0.0, 0.0)));
}
