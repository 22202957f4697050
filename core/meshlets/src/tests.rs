use std::collections::HashMap;

use claykiln_scene::{
    demo::shapes,
    scene::{Influences, MorphTarget},
};
use glam::{Vec2, Vec4};

use super::*;
use crate::MESHLET_TRIANGLES;

/// The triangles that are drawn where `unseen` gives the error that a sphere may have.
fn cut(geometry: &Geometry, unseen: impl Fn(Vec4) -> f32) -> Vec<[u32; 3]> {
    let built = Meshlets::of(geometry).unwrap();
    let is_chosen = |meshlet: &&Meshlet| {
        meshlet.error <= unseen(meshlet.sphere)
            && meshlet.parent_error > unseen(meshlet.parent_sphere)
    };
    let triangles_of = |meshlet: &Meshlet| {
        &built.indices.as_chunks::<3>().0[meshlet.first_triangle as usize..]
            [..meshlet.triangles as usize]
    };
    let chosen = built.meshlets.iter().filter(is_chosen).flat_map(triangles_of);
    chosen.map(|corners| corners.map(|place| built.vertex_order[place as usize])).collect()
}

/// A torus whose seams share their vertices, so that it is closed.
fn ring() -> Geometry {
    let mut ring = shapes::torus(1.0, 0.4, 64);
    let mut first_at = HashMap::new();
    for index in &mut ring.indices {
        let place = (ring.positions[*index as usize] * 1e3).round().as_ivec3();
        *index = *first_at.entry(place).or_insert(*index);
    }
    Geometry::new(ring.positions, ring.indices)
}

#[test]
fn no_error_gives_every_triangle_once_with_its_winding() {
    let sorted = |mut triangles: Vec<[u32; 3]>| {
        for corners in &mut triangles {
            let least = (0..3).min_by_key(|&corner| corners[corner]).unwrap();
            corners.rotate_left(least);
        }
        triangles.sort_unstable();
        triangles
    };
    // The grid is flat, so it can be simplified with no error at all.
    for geometry in [ring(), shapes::grid([2.0, 1.0], [30, 20]), shapes::quad([1.0, 1.0])] {
        assert_eq!(
            sorted(cut(&geometry, |_| 0.0)),
            sorted(geometry.indices.as_chunks().0.to_vec())
        );
    }
}

#[test]
fn a_closed_surface_stays_closed_from_any_point_of_view() {
    let ring = ring();
    let mut counts = Vec::new();
    for error_per_metre in [0.001, 0.004, 0.02, 0.1] {
        let eye = Vec3::new(1.5, 0.1, 0.0);
        let triangles = cut(&ring, |sphere| {
            error_per_metre * (sphere.xyz().distance(eye) - sphere.w).max(0.01)
        });
        let mut uses = HashMap::new();
        for [a, b, c] in &triangles {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *uses.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(to) as i32;
            }
        }
        assert!(uses.values().all(|&balance| balance == 0), "a crack at {error_per_metre}");
        counts.push(triangles.len());
    }
    assert!(counts.is_sorted_by(|a, b| a >= b) && counts[3] < ring.triangle_count(), "{counts:?}");
}

#[test]
fn a_distant_object_has_a_handful_of_triangles_on_the_first_vertices() {
    let built = Meshlets::of(&shapes::sphere(1.0, 48)).unwrap();
    let coarsest = built.meshlets[0];
    assert!(coarsest.triangles <= 16 && coarsest.chunks == 1, "{coarsest:?}");
    assert!(
        built.meshlets.iter().all(|meshlet| (1..=MESHLET_TRIANGLES).contains(&meshlet.triangles))
    );
}

#[test]
fn boxes_hold_their_triangles_and_levels_bound_their_errors() {
    let ring = ring();
    let built = Meshlets::of(&ring).unwrap();
    for level in &built.levels {
        for meshlet in &built.meshlets[level.first as usize..level.end as usize] {
            assert!(
                level.min_error <= meshlet.error && meshlet.parent_error <= level.max_parent_error
            );
            for &place in &built.indices[3 * meshlet.first_triangle as usize..]
                [..3 * meshlet.triangles as usize]
            {
                let position = ring.positions[built.vertex_order[place as usize] as usize];
                assert!((position - meshlet.centre).abs().cmple(meshlet.half_size).all());
                assert!(place < meshlet.chunks * CHUNK_VERTICES);
            }
        }
    }
    assert_eq!(built.levels.last().unwrap().end as usize, built.meshlets.len());
}

#[test]
fn a_flat_strip_keeps_the_vertices_where_it_bends() {
    let mut strip = shapes::grid([1.0, 8.0], [2, 32]);
    let flat = cut(&strip, |_| 1e-3).len();
    let bound = |uv: &Vec2| Influences {
        joints: [0, 1, 0, 0],
        weights: Vec4::new(1.0 - uv.y, uv.y, 0.0, 0.0),
    };
    strip.influences = vec![strip.uvs[0].iter().map(bound).collect()];
    let skinned = cut(&strip, |_| 1e-3).len();
    assert!(flat <= 16 && skinned >= 64, "{flat} triangles, and {skinned} with a skin");
}

#[test]
fn triangles_with_no_area_and_geometries_with_none_are_accepted() {
    assert_eq!(cut(&Geometry::default(), |_| 0.0).len(), 0);
    let collapsed = Geometry::new(vec![Vec3::ONE; 300], (0..300).collect());
    assert_eq!(cut(&collapsed, |_| 0.0).len(), 100);
}

#[test]
fn no_point_of_a_simplified_sphere_is_farther_in_than_the_error() {
    let sphere = shapes::sphere(1.0, 96);
    let sag = |error| {
        let middle = |corners: [u32; 3]| {
            corners.map(|vertex| sphere.positions[vertex as usize]).iter().sum::<Vec3>() / 3.0
        };
        cut(&sphere, |_| error)
            .into_iter()
            .map(|corners| 1.0 - middle(corners).length())
            .fold(0.0, f32::max)
    };
    let own = sag(0.0);
    for error in [0.02, 0.05, 0.2] {
        assert!(sag(error) > own && sag(error) <= own + error, "{} at {error}", sag(error));
    }
}

#[test]
fn leaves_with_a_triangle_for_each_side_do_not_vanish() {
    let mut leaf = shapes::quad([0.2, 0.2]);
    leaf.indices.extend(leaf.indices.clone().into_iter().rev());
    let places = (0..200).map(|index| [(index % 10) as f32, 0.0, (index / 10) as f32]);
    let bush = shapes::merge(places.map(|place| shapes::translated(leaf.clone(), place)));
    assert_eq!(cut(&bush, |_| 0.05).len(), bush.triangle_count());
}

#[test]
fn flat_tiles_keep_their_own_colours() {
    let tile = |index: u32| {
        let mut tile = shapes::translated(
            shapes::quad([1.0, 1.0]),
            [(index % 20) as f32, 0.0, (index / 20) as f32],
        );
        tile.colors = vec![Vec4::splat(0.5 + (index * 7 % 11) as f32 / 100.0); 4];
        tile
    };
    let floor = shapes::merge((0..400).map(tile));
    for corners in cut(&floor, |_| 0.05) {
        let [a, b, c] = corners.map(|vertex| floor.colors[vertex as usize]);
        assert!(a == b && b == c, "{a} {b} {c}");
    }
}

/// Gives back whatever it was last given, under any key, and counts what it is given.
#[derive(Default)]
struct OneSlot(std::sync::Mutex<(Vec<u8>, u32)>);

impl claykiln_scene::store::Store for OneSlot {
    fn get(&self, _: u128) -> Option<Vec<u8>> {
        Some(self.0.lock().unwrap().0.clone())
    }

    fn put(&self, _: u128, bytes: &[u8]) {
        let mut slot = self.0.lock().unwrap();
        *slot = (bytes.to_vec(), slot.1 + 1);
    }
}

#[test]
fn stored_meshlets_serve_only_when_whole_and_of_the_same_geometry() {
    let (store, mut ball) = (OneSlot::default(), shapes::sphere(1.0, 16));
    let builds_after = |ball: &Geometry, damage: fn(&mut Vec<u8>)| {
        damage(&mut store.0.lock().unwrap().0);
        assert_eq!(Meshlets::through(&store, ball), Meshlets::of(ball));
        store.0.lock().unwrap().1
    };
    assert_eq!(builds_after(&ball, |_| ()), 1);
    assert_eq!(builds_after(&ball, |_| ()), 1);
    assert_eq!(builds_after(&ball, |bytes| bytes[100] ^= 1), 2);
    assert_eq!(builds_after(&ball, |bytes| bytes.truncate(200)), 3);
    ball.uvs[0][5].x += 0.25;
    assert_eq!(builds_after(&ball, |_| ()), 4);
}

#[test]
fn a_shape_that_a_morph_enlarges_keeps_the_detail_of_its_full_size() {
    let (full, mut hidden) = (shapes::sphere(1.0, 32), shapes::sphere(0.001, 32));
    let positions =
        full.positions.iter().zip(&hidden.positions).map(|(to, from)| to - from).collect();
    hidden.morph_targets = vec![MorphTarget { positions, ..MorphTarget::default() }];
    for corners in cut(&hidden, |_| 0.05) {
        let middle =
            corners.map(|vertex| full.positions[vertex as usize]).iter().sum::<Vec3>() / 3.0;
        assert!(middle.length() > 0.9, "{middle}");
    }
}
