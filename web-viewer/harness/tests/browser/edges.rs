//! Judges a picture from SwiftShader, the one software device that Chromium accepts.
//!
//! It snaps corners to 1/16 of a pixel, and the reference and GPUs to 1/256. So a few pixels along
//! an edge change sides, and two or three in a row look to the worst window like a small object.

use claykiln_golden::{
    Failure, check_against,
    compare::{Distances, Tolerance},
};
use claykiln_scene::{glam::IVec2, picture::Picture};

/// For models with parts thinner than a pixel, which come and go with the snapping and have no id
/// of their own. One white pixel among dark ones measures about 0.25.
pub const WITH_SLIVERS: Tolerance = Tolerance { window_flip: 0.3, ..Tolerance::SAME_PICTURE };

/// The usual check, except that the worst window overlooks pixels that have changed sides. They
/// count in the mean and in the ids.
pub fn check_coarsely_snapped(
    expected: &Picture,
    tolerance: &Tolerance,
    name: &str,
    actual: &Picture,
) -> Result<Distances, Failure> {
    let check = |tolerance, picture| check_against(expected, tolerance, name, "chromium", picture);
    let but_the_window = Tolerance { window_flip: 1.0, ..*tolerance };
    let distances = check(&but_the_window, actual)?;
    let mended = with_edges_put_back(expected, actual);
    let window_flip = check(tolerance, &mended)?.window_flip;
    Ok(Distances { window_flip, ..distances })
}

/// `actual`, with the expected colour wherever each picture's id is next door in the other.
fn with_edges_put_back(expected: &Picture, actual: &Picture) -> Picture {
    let size = expected.size.as_ivec2();
    let is_beside = |picture: &Picture, pixel: usize, id: u32| {
        let at = IVec2::new(pixel as i32 % size.x, pixel as i32 / size.x);
        let around = (0..9).map(|step| at + IVec2::new(step % 3, step / 3) - 1);
        let mut around = around.map(|at| at.clamp(IVec2::ZERO, size - 1));
        around.any(|at| picture.ids[(at.y * size.x + at.x) as usize] == id)
    };
    let mut mended = actual.clone();
    for (pixel, (&wanted, &found)) in expected.ids.iter().zip(&actual.ids).enumerate() {
        if wanted != found && is_beside(expected, pixel, found) && is_beside(actual, pixel, wanted)
        {
            mended.color[pixel] = expected.color[pixel];
        }
    }
    mended
}

/// A wall with a post on it, three pixels high, that covers `columns`.
fn post(columns: std::ops::Range<usize>) -> Picture {
    let is_post =
        |pixel: usize| columns.contains(&(pixel % 128)) && (60..63).contains(&(pixel / 128));
    let mut picture = Picture::default();
    picture.size = [128; 2].into();
    picture.ids = (0..128 * 128).map(|pixel| 1 + u32::from(is_post(pixel))).collect();
    picture.color = picture.ids.iter().map(|&id| [id as u8; 4]).collect();
    picture
}

#[test]
fn an_edge_may_move_by_one_pixel_but_not_by_two_and_nothing_may_vanish() {
    let expected = post(60..62);
    let is_mended =
        |columns| with_edges_put_back(&expected, &post(columns)).color == expected.color;
    assert_eq!([60..63, 61..62, 60..64, 60..60].map(is_mended), [true, true, false, false]);
}
