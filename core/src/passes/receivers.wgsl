// Notes which cells of the shadow maps a view's pixels will read, and how deep. A caster that is over
// no such cell, or beneath all that reads it, cannot change the picture (Bittner et al., "Shadow
// Caster Culling for Efficient Shadow Mapping").

import package::lists::tallies;
import package::records::{CAMERA_CELL_SIDE, CAMERA_VIEW, GROUP_SIDE};
import package::scene::{frame, stage};
import package::sunlight::{as_receiver, cascade_shares, receiver_cell, receiver_tally, receiver_value, shares_end};
import package::visibility::{unprojected, visible_at};

// A tally, and the complement of a depth. Neighbouring pixels mostly share one, and one atomic.
struct Note {
    tally: u32,
    value: u32,
}

fn note_for(cascade: u32, point: vec3f) -> Note {
    let place = as_receiver(cascade, point);
    return Note(receiver_tally(cascade, receiver_cell(place.xy)), receiver_value(place.z));
}

fn hand_in(note: Note) {
    if note.value != 0u {
        atomicMax(&tallies[note.tally], note.value);
    }
}

fn merged(held: Note, note: Note) -> Note {
    if held.tally == note.tally {
        return Note(held.tally, max(held.value, note.value));
    }
    hand_in(held);
    return note;
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) cell: vec3u) {
    let size = frame.views[CAMERA_VIEW].size;
    if any(cell.xy * CAMERA_CELL_SIDE >= size) {
        return;
    }
    var first = Note();
    var second = Note();
    for (var index = 0u; index < CAMERA_CELL_SIDE * CAMERA_CELL_SIDE; index++) {
        let pixel = min(cell.xy * CAMERA_CELL_SIDE + vec2u(index % CAMERA_CELL_SIDE, index / CAMERA_CELL_SIDE), size - 1u);
        let depth = visible_at(pixel).depth;
        if depth == 0.0 {
            continue;
        }
        let point = unprojected(stage.view, pixel, depth);
        let shares = cascade_shares(stage.view, point);
        if shares.cascade < shares_end(shares) {
            first = merged(first, note_for(shares.cascade, point));
        }
        if shares.cascade + 1u < shares_end(shares) {
            second = merged(second, note_for(shares.cascade + 1u, point));
        }
    }
    hand_in(first);
    hand_in(second);
}
