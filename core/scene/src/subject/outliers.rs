//! The rule that finds the subject: **whatever is out of scale with the rest is left out.**
//!
//! At the small end those are specks, which would be too small to see and yet push the camera far back.
//! At the large end they are backdrops: a level floor under the rest, or a sky round it. A terrain is not
//! level, a room is not that much larger than what is in it, and a lone plane has no rest, so each of
//! those stays whole.

use super::parts::Part;
use crate::bounds::Aabb;

/// Specks together have at most this share of the sum of every part's size squared: one speck is under
/// 1/22 of the size of one model.
const SPECK_SHARE: f64 = 0.002;
/// A speck stays in if that makes the subject no more than this many times as large.
const SPECK_GROWTH: f64 = 1.5;
/// A floor, or a sky that gives its own light, is at least this many times the size of the rest.
const BACKDROP_RATIO: f64 = 6.0;
/// Any other surround could be a room, unless it is this many times.
const ROOM_RATIO: f64 = 20.0;
/// A floor is no thicker than this share of its width.
const FLOOR_THICKNESS: f64 = 0.01;
/// A backdrop is plain: it has no more triangles than the rest, or than this.
const BACKDROP_TRIANGLES: usize = 8192;
/// With fewer elements than the backdrop and than this, the rest is a speck upon it.
const SUBJECT_ELEMENTS: usize = 4;

pub(super) fn removed_from(mut parts: Vec<Part>) -> Vec<Part> {
    parts.sort_by(|a, b| b.size().total_cmp(&a.size()));
    let is_step = |&at: &usize| parts[at - 1].size() > BACKDROP_RATIO * parts[at].size();
    let with_backdrop = (1..parts.len()).rev().filter(is_step).find_map(|first| {
        let (large, rest) = parts.split_at(first);
        let is_kept = which_are_not_specks(rest);
        let kept = Vec::from_iter(rest.iter().zip(&is_kept).filter(|it| *it.1).map(|it| it.0));
        is_backdrop(large, &kept).then_some((first, is_kept))
    });
    let (first, is_kept) = with_backdrop.unwrap_or_else(|| (0, which_are_not_specks(&parts)));
    parts
        .drain(first..)
        .zip(is_kept)
        .filter_map(|(part, is_kept)| is_kept.then_some(part))
        .collect()
}

fn bounds_of<'a>(parts: impl IntoIterator<Item = &'a Part<'a>>) -> Aabb {
    parts.into_iter().map(|part| part.bounds).fold(Aabb::EMPTY, Aabb::union)
}

/// `parts` go from the largest to the smallest.
fn which_are_not_specks(parts: &[Part]) -> Vec<bool> {
    let weights = || parts.iter().map(|part| part.size().powi(2));
    let mut spare = SPECK_SHARE * weights().sum::<f64>();
    let is_light = |weight: &f64| {
        spare -= weight;
        spare > 0.0
    };
    let first_small = parts.len() - weights().rev().take_while(is_light).count();
    let mut bounds = bounds_of(&parts[..first_small]);
    let mut small = Vec::from_iter(
        (first_small..parts.len()).map(|it| (bounds.union(parts[it].bounds).radius(), it)),
    );
    small.sort_by(|a, b| a.0.total_cmp(&b.0));

    // From the nearest outward, so that a trail of small things is followed to its end.
    let mut is_kept = vec![true; parts.len()];
    for (_, index) in small {
        let grown = bounds.union(parts[index].bounds);
        is_kept[index] = grown.radius() <= SPECK_GROWTH * bounds.radius();
        bounds = if is_kept[index] { grown } else { bounds };
    }
    is_kept
}

fn is_backdrop(large: &[Part], rest: &[&Part]) -> bool {
    let (subject, all) = (bounds_of(rest.iter().copied()), bounds_of(large));
    let elements = |part: &Part| part.island.elements.len();
    let (own, others): (usize, usize) =
        (large.iter().map(elements).sum(), rest.iter().map(|it| elements(it)).sum());
    let (centre, size) = (subject.centre(), subject.radius());
    if size == 0.0 || own > others.max(BACKDROP_TRIANGLES) || others < own.min(SUBJECT_ELEMENTS) {
        return false;
    }
    // Room all round and above: what only encloses the rest, as a case does, is a part of the model.
    let room = (all.max - centre).min((centre - all.min).with_y(f64::INFINITY));
    let is_surrounded = room.min_element() > 2.0 * size;
    large.iter().all(|part| {
        let (Aabb { min, max }, material) = (part.bounds, part.posed.material);
        let (ratio, width) = (part.size() / size, (max - min).with_y(f64::INFINITY).min_element());
        let is_under =
            centre.clamp(min, max).with_y(centre.y) == centre && max.y < centre.y + size / 100.0;
        let is_floor = is_under && max.y - min.y <= FLOOR_THICKNESS * width;
        let glows = material.unlit || material.emissive.max_element() > 0.0;
        let is_sky = match part.faces(centre) {
            true => glows || ratio >= ROOM_RATIO,
            false => material.double_sided && ratio >= ROOM_RATIO,
        };
        ratio >= BACKDROP_RATIO && (is_floor || (is_surrounded && is_sky))
    })
}
