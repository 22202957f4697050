// GTAO, in three passes: each pixel's distance, a search round each cell, and a blur.
//
// A search follows lines through its pixel. Each line is a slice of the point's sky, cut into 32
// sectors that give it equal light, and each surface that the line meets sets the bits of those that
// it covers (Therrien, Levesque and Gilet, "Screen Space Indirect Lighting with Visibility Bitmask").
// The slices' weights are those of Jimenez et al., "Practical Realtime Strategies for Accurate
// Indirect Occlusion".

import package::brdf::{sky_irradiance, sky_radiance};
import package::ambient::{BOUNCED_SHARE, gtao};
import package::records::GROUP_SIDE;
import package::scene::{frame, stage};
import package::vectors::{PI, unit_or};
import package::visibility::{forward_depths, view_depth, visible_at};

// Along the view axis, as bits. Zero for the background.
var gtao_distances: texture_2d<u32>;
var new_distances: texture_storage_2d<r32uint, write>;
// Bounced light, and the share of the sky that is hidden.
var gtao_found: texture_2d<f32>;
var written: texture_storage_2d<rgba16float, write>;
var lit: texture_2d<f32>;

// A picture shows only fronts. A surface is taken to be this share as deep as it is far from the point,
// so that a wall's samples join up and a distant pole hides little.
const THICKNESS = 0.6;
// How many lines through its pixel a search follows.
const LINES = 2u;
// The cells of a square this wide search different lines, and the blur joins them.
const PATTERN = 4;
// The sky is blurred to about the width of a few sectors.
const SECTOR_ROUGHNESS = 0.5;
const LUMINANCE = vec3f(0.2126, 0.7152, 0.0722);

fn is_inside(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < frame.views[stage.view].size);
}

fn distance_at(pixel: vec2i) -> f32 {
    if !is_inside(pixel) {
        return 0.0;
    }
    return bitcast<f32>(textureLoad(gtao_distances, pixel, 0).x);
}

// How much larger things are at a distance than on the plane that is 1 ahead.
fn spread_at(distance: f32) -> f32 {
    return select(1.0, distance, frame.views[stage.view].eye.w > 0.0);
}

// From the eye, along the world's axes.
fn position_at(pixel: vec2i, distance: f32) -> vec3f {
    let across = gtao.corner + gtao.right * f32(pixel.x) + gtao.down * f32(pixel.y);
    return frame.views[stage.view].ahead.xyz * distance + across * spread_at(distance);
}

// One pixel's step along the surface, from the side on which it does not end.
fn tangent_at(pixel: vec2i, distance: f32, step: vec2i) -> vec3f {
    let after = distance_at(pixel + step);
    let before = distance_at(pixel - step);
    let is_after = abs(after - distance) < abs(before - distance);
    let nearest = select(before, after, is_after);
    let other = position_at(pixel + select(-step, step, is_after), select(distance, nearest, nearest > 0.0));
    return select(-1.0, 1.0, is_after) * (other - position_at(pixel, distance)) / distance;
}

fn normal_at(pixel: vec2i, distance: f32) -> vec3f {
    let across = normalize(tangent_at(pixel, distance, vec2i(1, 0)));
    let down = normalize(tangent_at(pixel, distance, vec2i(0, 1)));
    let normal = unit_or(cross(down, across), -frame.views[stage.view].ahead.xyz);
    // A mirrored camera turns it round.
    return normal * sign(dot(cross(gtao.down, gtao.right), -frame.views[stage.view].ahead.xyz));
}

// A plane through the eye and a point. Angles in it count from the normal as it falls there.
struct Slice {
    normal: vec3f,
    along: vec3f,
    // The normal's length in it, and its angle from the eye.
    length: f32,
    tilt: f32,
}

// The light that a slice gives from the eye's direction up to an angle.
fn light_to(slice: Slice, angle: f32) -> f32 {
    let from_eye = angle + slice.tilt;
    return sign(from_eye) * 0.25 * (cos(slice.tilt) - cos(from_eye + angle) + 2.0 * from_eye * sin(slice.tilt));
}

fn angle_of(slice: Slice, normal: vec3f, offset: vec3f, side: f32) -> f32 {
    let height = dot(offset, normal) / slice.length;
    return select(side * 0.5 * PI, atan(dot(offset, slice.along) / height), height > 0.0);
}

fn bits_below(share: f32) -> u32 {
    let count = u32(clamp(32.0 * share + 0.5, 0.0, 32.0));
    return select((1u << count) - 1u, ~0u, count == 32u);
}

// What one line through a pixel meets. `start` is where its first step falls, from 0 to 1.
fn along_line(pixel: vec2i, distance: f32, normal: vec3f, heading: vec2f, start: f32) -> vec4f {
    let point = position_at(pixel, distance);
    let to_eye = normalize(position_at(pixel, 0.0) - point);
    let sideways = gtao.right * heading.x + gtao.down * heading.y;
    let across = normalize(sideways - to_eye * dot(sideways, to_eye));
    let fallen = vec2f(dot(normal, across), max(dot(normal, to_eye), 1e-3));
    let up = normalize(fallen);
    let slice = Slice(across * up.x + to_eye * up.y, across * up.y - to_eye * up.x, length(fallen), asin(up.x));
    let least = light_to(slice, -0.5 * PI);
    let whole = light_to(slice, 0.5 * PI) - least;

    var covered = 0u;
    var sum = vec4f();
    for (var tap = 0u; tap < 2u * gtao.steps; tap++) {
        let side = select(1.0, -1.0, tap % 2u == 1u);
        let share = (f32(tap / 2u) + start) / f32(gtao.steps);
        let other = pixel + vec2i(round(heading * side * (1.5 + gtao.reach * share * share)));
        let other_distance = distance_at(other);
        let offset = position_at(other, other_distance) - point;
        if other_distance == 0.0 || dot(offset, normal) <= 0.0 {
            continue;
        }
        let front = angle_of(slice, normal, offset, side);
        let back = angle_of(slice, normal, offset - to_eye * (THICKNESS * length(offset)), side);
        let shares = (vec2f(light_to(slice, front), light_to(slice, back)) - least) / whole;
        let added = (bits_below(shares.x) ^ bits_below(shares.y)) & ~covered;
        covered |= added;
        var met = vec4f(0.0, 0.0, 0.0, 1.0);
        if gtao.brightest > 0.0 && added != 0u {
            let middle = 0.5 * (front + back);
            let hidden = sky_radiance(slice.normal * cos(middle) + slice.along * sin(middle), SECTOR_ROUGHNESS);
            let bounced = min(textureLoad(lit, other, 0).rgb, vec3f(gtao.brightest));
            met = vec4f(BOUNCED_SHARE * bounced, dot(hidden, LUMINANCE));
        }
        sum += met * f32(countOneBits(added));
    }
    return sum * (slice.length * whole / 32.0);
}

fn search(cell: vec2i) -> vec4f {
    let pixel = cell * i32(gtao.stride);
    let distance = distance_at(pixel);
    if distance == 0.0 {
        return vec4f();
    }
    let normal = normal_at(pixel, distance);
    // Neighbours differ most in both numbers, and each sample of a picture shifts them.
    let coarse = vec2i(cell.x + cell.y, cell.y + 3 * cell.x) % PATTERN;
    let ranks = coarse * PATTERN + vec2i(cell.x, cell.x + 2 * cell.y) % PATTERN;
    let noise = fract((vec2f(ranks) + 0.5) / 16.0 + f32(gtao.sample_index) * vec2f(0.7548777, 0.5698403));
    var sum = vec4f();
    for (var line = 0u; line < LINES; line++) {
        let turn = PI * (f32(line) + noise.x) / f32(LINES);
        sum += along_line(pixel, distance, normal, vec2f(cos(turn), sin(turn)), fract(noise.y + 0.5 * f32(line)));
    }
    if gtao.brightest > 0.0 {
        sum.a /= max(dot(sky_irradiance(normal), LUMINANCE), 1e-12);
    }
    return min(sum / f32(LINES), vec4f(6e4));
}

// The mean of the cells round a pixel that lie in its plane.
fn blurred(pixel: vec2i) -> vec4f {
    let distance = distance_at(pixel);
    if distance == 0.0 {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let stride = i32(gtao.stride);
    let point = position_at(pixel, distance);
    let off_plane = normal_at(pixel, distance) / (f32(2 * stride) * length(gtao.down) * spread_at(distance));
    var sum = vec4f();
    var total = 1e-3;
    for (var tap = 0; tap < PATTERN * PATTERN; tap++) {
        let cell = pixel / stride + vec2i(tap % PATTERN, tap / PATTERN) - 1;
        let other_distance = distance_at(cell * stride);
        let weight = saturate(1.0 - abs(dot(position_at(cell * stride, other_distance) - point, off_plane)));
        if other_distance > 0.0 {
            sum += weight * textureLoad(gtao_found, cell, 0);
            total += weight;
        }
    }
    return vec4f(sum.rgb / total, saturate(1.0 - sum.a / total));
}

fn measured(pixel: vec2u) -> f32 {
    var depth = visible_at(pixel).depth;
    if gtao.has_forward_depths != 0u {
        depth = max(depth, textureLoad(forward_depths, pixel, 0));
    }
    return select(0.0, max(view_depth(pixel, depth) + gtao.setback, 1e-30), depth > 0.0);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    @if(FIRST_STEP) if is_inside(vec2i(thread.xy)) {
        textureStore(new_distances, thread.xy, vec4u(bitcast<u32>(measured(thread.xy))));
    }
    @if(!FIRST_STEP && !LAST_STEP) if is_inside(vec2i(thread.xy * gtao.stride)) {
        textureStore(written, thread.xy, search(vec2i(thread.xy)));
    }
    @if(LAST_STEP) if is_inside(vec2i(thread.xy)) {
        textureStore(written, thread.xy, blurred(vec2i(thread.xy)));
    }
}
