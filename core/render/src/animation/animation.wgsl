// Samples keyframes and walks hierarchies, as in appendix C of the glTF specification.
//
// Each thread walks from its own node up to the root. That samples a shared ancestor more than once,
// and in return needs no barrier and no order among the nodes.

import package::records::{
    ANCHOR_QUADS, Anchor, CUBIC_SPLINE, Channel, LINK_QUADS, Link, RIG_QUADS, STEP, read_anchor, read_channel,
    read_link, read_rig,
};
import package::scene::{frame, number};
import package::vectors::composed;

// A channel at one moment: the keyframes before and after, the time between them, and how far on.
struct Moment {
    channel: Channel,
    keys: vec2u,
    interval_s: f32,
    progress: f32,
}

fn clip_time_s(track: vec4f) -> f32 {
    let time_s = track.x + track.y * frame.time_s;
    let period_s = track.z;
    if period_s <= 0.0 {
        return time_s;
    }
    // The quotient may round across a whole number.
    let wrapped = fma(-floor(time_s / period_s), period_s, time_s);
    return wrapped + period_s * (f32(wrapped < 0.0) - f32(wrapped >= period_s));
}

// How many keyframes are at or before `time_s`.
fn keys_passed(channel: Channel, time_s: f32) -> u32 {
    if time_s < channel.start_s {
        return 0u;
    }
    if time_s >= channel.end_s {
        return channel.keys;
    }
    // Keyframes are often evenly spaced, and then the first guess is right.
    let share = (time_s - channel.start_s) / (channel.end_s - channel.start_s);
    let guess = channel.times_word + min(u32(share * f32(channel.keys - 1u)), channel.keys - 2u);
    let around = vec2f(number(guess), number(guess + 1u));
    var low = select(channel.times_word, guess, around.x <= time_s);
    var high = select(channel.times_word + channel.keys - 1u, guess + 1u, time_s < around.y);
    while low + 1u < high {
        let middle = (low + high) / 2u;
        if number(middle) <= time_s {
            low = middle;
        } else {
            high = middle;
        }
    }
    return high - channel.times_word;
}

fn moment_of(channel_at: u32, track: vec4f) -> Moment {
    let channel = read_channel(channel_at);
    let time_s = clip_time_s(track);
    let passed = keys_passed(channel, time_s);
    let keys = vec2u(max(passed, 1u) - 1u, min(passed, channel.keys - 1u));
    let start_s = number(channel.times_word + keys.x);
    let interval_s = number(channel.times_word + keys.y) - start_s;
    let holds = interval_s == 0.0 || channel.interpolation == STEP;
    return Moment(channel, keys, interval_s, select((time_s - start_s) / interval_s, 0.0, holds));
}

// Four numbers of a stored value, from component `first` on. Those past its end mean nothing.
fn stored_value(channel: Channel, value: u32, first: u32) -> vec4f {
    let at = channel.values_word + value * channel.components + first;
    let last = channel.values_word + (value + 1u) * channel.components - 1u;
    return vec4f(number(at), number(min(at + 1u, last)), number(min(at + 2u, last)), number(min(at + 3u, last)));
}

fn spline_value(moment: Moment, first: u32) -> vec4f {
    let t = moment.progress;
    let start = stored_value(moment.channel, 3u * moment.keys.x + 1u, first);
    let leaving = stored_value(moment.channel, 3u * moment.keys.x + 2u, first);
    let arriving = stored_value(moment.channel, 3u * moment.keys.y, first);
    let end = stored_value(moment.channel, 3u * moment.keys.y + 1u, first);
    let bend = t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
    return mix(start, end, t * t * (3.0 - 2.0 * t)) + moment.interval_s * bend;
}

// A quaternion with no length is no rotation.
fn unit_rotation(q: vec4f) -> vec4f {
    return select(vec4f(0.0, 0.0, 0.0, 1.0), normalize(q), dot(q, q) > 1e-30);
}

fn on_the_side_of(q: vec4f, other: vec4f) -> vec4f {
    return select(q, -q, dot(q, other) < 0.0);
}

fn slerp(start: vec4f, far_end: vec4f, t: f32) -> vec4f {
    let end = on_the_side_of(far_end, start);
    // From the chord, which keeps its digits in a small turn where the cosine does not.
    let angle = 2.0 * asin(0.5 * distance(start, end));
    let arc = sin((1.0 - t) * angle) * start + sin(t * angle) * end;
    return normalize(select(arc, mix(start, end, t), angle < 0.02));
}

// What one track makes of a property whose own value is `own`.
fn played(channel_at: u32, track: vec4f, own: vec4f, first: u32, is_rotation: bool) -> vec4f {
    if channel_at == 0u {
        return own;
    }
    let moment = moment_of(channel_at, track);
    if first >= moment.channel.components {
        return vec4f();
    }
    if moment.channel.interpolation == CUBIC_SPLINE {
        let value = spline_value(moment, first);
        return select(value, unit_rotation(value), is_rotation);
    }
    let start = stored_value(moment.channel, moment.keys.x, first);
    let end = stored_value(moment.channel, moment.keys.y, first);
    if is_rotation {
        return slerp(unit_rotation(start), unit_rotation(end), moment.progress);
    }
    return mix(start, end, moment.progress);
}

const TRANSLATION = 0u;
const ROTATION = 1u;
const SCALE = 2u;
const WEIGHTS = 3u;

// A property as the link's two tracks have it, blended.
fn property_of(link: Link, property: u32, own: vec4f, first: u32) -> vec4f {
    let elapsed_s = frame.time_s - link.fade_start_s;
    let is_over = elapsed_s >= max(link.fade_duration_s, 0.0);
    let fade = select(select(0.0, elapsed_s / link.fade_duration_s, elapsed_s > 0.0), 1.0, is_over);
    var sum = vec4f();
    for (var second = u32(is_over); second <= u32(fade > 0.0); second++) {
        let channels = select(link.first_channels, link.second_channels, second == 1u);
        let track = select(link.first_track, link.second_track, second == 1u);
        let value = played(channels[property], track, own, first, property == ROTATION);
        let share = select(1.0 - fade, fade, second == 1u);
        sum += share * select(value, on_the_side_of(value, sum), property == ROTATION);
    }
    return sum;
}

fn parent_from_link(link: Link) -> mat3x4f {
    let t = property_of(link, TRANSLATION, vec4f(link.translation, 0.0), 0u);
    let q = normalize(property_of(link, ROTATION, link.rotation, 0u));
    let s = property_of(link, SCALE, vec4f(link.scale, 0.0), 0u).xyz;
    let d = 2.0 * q;
    return mat3x4f(
        vec4f(s * vec3f(1.0 - d.y * q.y - d.z * q.z, d.x * q.y - d.w * q.z, d.x * q.z + d.w * q.y), t.x),
        vec4f(s * vec3f(d.x * q.y + d.w * q.z, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z - d.w * q.x), t.y),
        vec4f(s * vec3f(d.x * q.z - d.w * q.y, d.y * q.z + d.w * q.x, 1.0 - d.x * q.x - d.y * q.y), t.z),
    );
}

// Follows an anchor up to the world, and gives one that has no link.
fn in_world(anchor_at: u32) -> Anchor {
    var anchor = read_anchor(anchor_at);
    while anchor.link != 0u {
        let above = read_anchor(anchor.link + LINK_QUADS);
        let in_parent = composed(parent_from_link(read_link(anchor.link)), anchor.matrix);
        anchor = Anchor(composed(above.matrix, in_parent), above.cell, above.link);
    }
    return anchor;
}

fn morph_weight(rig_at: u32, morph: u32) -> f32 {
    let own = number(4u * (rig_at + RIG_QUADS + ANCHOR_QUADS) + morph);
    let link = read_rig(rig_at).link;
    if link == 0u {
        return own;
    }
    return property_of(read_link(link), WEIGHTS, vec4f(own), morph).x;
}
