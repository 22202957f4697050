// Notes which cells of the shadow maps a view's pixels will read, and how deep. A caster that is over
// no such cell, or beneath all that reads it, cannot change the picture (Bittner et al., "Shadow
// Caster Culling for Efficient Shadow Mapping").

import package::punctual_shadows::{deepest_lookup, face_view};
import package::lists::counters;
import package::records::{CAMERA_CELL_SIDE, GROUP_SIDE, NO_VIEW, ShadowedLight};
import package::scene::{first_cascade, frame, projected, stage};
import package::shadowing::{receiver_cell, receiver_counter, receiver_value};
import package::sunlight::{as_receiver, cascade_shares, shares_end};
import package::vectors::largest;
import package::visibility::{unprojected, visible_at};

const CELL_PIXELS = CAMERA_CELL_SIDE * CAMERA_CELL_SIDE;
// Shading rounds a point in its own way, so one that is this near a cube's seam is noted on both sides.
const NEAR_SEAM = 0.98;

// A counter, and the complement of a depth. Neighbouring pixels mostly share one, and one atomic.
struct Note {
    counter: u32,
    value: u32,
}

fn note_at(view: u32, place: vec3f) -> Note {
    return Note(receiver_counter(view, receiver_cell(view, place.xy)), receiver_value(place.z));
}

fn hand_in(note: Note) {
    if note.value != 0u {
        atomicMax(&counters[note.counter], note.value);
    }
}

fn merged(held: Note, note: Note) -> Note {
    if held.counter == note.counter {
        return Note(held.counter, max(held.value, note.value));
    }
    hand_in(held);
    return note;
}

// What one pixel of a cell shows, with w = 0 for the background.
fn point_in(cell: vec2u, index: u32) -> vec4f {
    let pixel = cell * CAMERA_CELL_SIDE + vec2u(index % CAMERA_CELL_SIDE, index / CAMERA_CELL_SIDE);
    let within = min(pixel, frame.views[stage.view].size - 1u);
    let depth = visible_at(within).depth;
    if depth == 0.0 {
        return vec4f();
    }
    return vec4f(unprojected(stage.view, within, depth), 1.0);
}

fn note_for_sun(cell: vec2u) {
    var first = Note();
    var second = Note();
    for (var index = 0u; index < CELL_PIXELS; index++) {
        let point = point_in(cell, index);
        if point.w == 0.0 {
            continue;
        }
        let shares = cascade_shares(stage.view, point.xyz);
        let view = first_cascade() + shares.cascade;
        if shares.cascade < shares_end(shares) {
            first = merged(first, note_at(view, as_receiver(shares.cascade, point.xyz)));
        }
        if shares.cascade + 1u < shares_end(shares) {
            second = merged(second, note_at(view + 1u, as_receiver(shares.cascade + 1u, point.xyz)));
        }
    }
    hand_in(first);
    hand_in(second);
}

fn with_punctual_map(held: Note, view: u32, point: vec3f) -> Note {
    let clip = projected(frame.views[view].clip_from_frame, point);
    if any(clip <= vec4f()) || any(clip.xy > clip.w * vec2f(frame.views[view].size)) {
        return held;
    }
    return merged(held, note_at(view, vec3f(clip.xy / clip.w, deepest_lookup(view, clip.w))));
}

fn note_for_punctual(cell: vec2u, punctual: ShadowedLight) {
    var held = Note();
    for (var index = 0u; index < CELL_PIXELS; index++) {
        let point = point_in(cell, index);
        let from_light = point.xyz - frame.views[punctual.first_view].eye.xyz;
        if point.w == 0.0 {
            continue;
        }
        if punctual.maps == 1u {
            held = with_punctual_map(held, punctual.first_view, point.xyz);
            continue;
        }
        for (var axis = 0u; axis < 3u; axis++) {
            if abs(from_light[axis]) >= NEAR_SEAM * largest(abs(from_light)) {
                held = with_punctual_map(held, face_view(punctual, from_light, axis), point.xyz);
            }
        }
    }
    hand_in(held);
}

// Workgroups run through the picture's cells, and through the sun and the punctual lights that have shadows.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell.xy * CAMERA_CELL_SIDE >= frame.views[stage.view].size) {
        return;
    }
    if cell.z > 0u {
        note_for_punctual(cell.xy, frame.shadowed_lamps[cell.z - 1u]);
    } else if first_cascade() != NO_VIEW {
        note_for_sun(cell.xy);
    }
}
