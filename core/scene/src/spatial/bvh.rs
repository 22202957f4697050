//! A bounding volume hierarchy with four children to a node and no pointers.
//!
//! The boxes are ordered so that each aligned run of 4, 16, 64... lies close together. Child `c` of
//! node `n` is then entry `4n + c` of the level below.

use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::Frustum;
use crate::bounds::Aabb;

/// A node of this level holds 4,096 boxes, which is worth a task of its own.
const TASK_LEVEL: usize = 5;
const BOXES_A_TASK: usize = 4 << (2 * TASK_LEVEL);

/// A node's children: for each axis, a box in each lane. They are measured from the centre of the
/// whole, so that a scene far from the origin loses nothing, and rounded outward.
#[derive(Clone, Copy, Debug)]
pub(super) struct FourBoxes {
    pub min: [Vec4; 3],
    pub max: [Vec4; 3],
    count: usize,
}

impl FourBoxes {
    fn of(corners: impl ExactSizeIterator<Item = [Vec3; 2]>) -> Self {
        let mut four =
            Self { min: [Vec4::INFINITY; 3], max: [Vec4::NEG_INFINITY; 3], count: corners.len() };
        for (lane, [min, max]) in corners.enumerate() {
            for axis in 0..3 {
                (four.min[axis][lane], four.max[axis][lane]) = (min[axis], max[axis]);
            }
        }
        four
    }

    fn corners(&self) -> [Vec3; 2] {
        [self.min.map(Vec4::min_element).into(), self.max.map(Vec4::max_element).into()]
    }
}

/// Boxes, arranged so that a search skips most of those that it does not find.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// Each box with its position in the list that was given.
    items: Vec<(Aabb, usize)>,
    /// From the nodes just above the items to the root.
    levels: Vec<Vec<FourBoxes>>,
    whole: Aabb,
}

impl Bvh {
    /// Arranges `boxes`. One that is empty or not finite is never found.
    pub fn new(boxes: &[Aabb]) -> Self {
        let is_real =
            |(bounds, _): &(Aabb, _)| !bounds.is_empty() && bounds.half_size().is_finite();
        let mut items: Vec<_> = boxes.iter().copied().zip(0..).filter(is_real).collect();
        gather_neighbours(&mut items);

        let whole = items.iter().fold(Aabb::EMPTY, |whole, item| whole.union(item.0));
        let rounded = |(Aabb { min, max }, _): &(Aabb, usize)| {
            let [min, max] = [min, max].map(|corner| (corner - whole.centre()).as_vec3());
            [min.map(f32::next_down), max.map(f32::next_up)]
        };
        let lowest = items.par_chunks(4).with_min_len(BOXES_A_TASK / 4);
        let lowest: Vec<_> = lowest.map(|four| FourBoxes::of(four.iter().map(rounded))).collect();
        let levels = std::iter::successors(Some(lowest), |below| {
            let parent = |four: &[FourBoxes]| FourBoxes::of(four.iter().map(FourBoxes::corners));
            (below.len() > 1).then(|| below.chunks(4).map(parent).collect())
        });
        Self { levels: levels.collect(), items, whole }
    }

    /// The positions of the boxes that [`Frustum::may_see`] keeps, in rising order.
    pub fn cull(&self, frustum: &Frustum) -> Vec<usize> {
        let test = frustum.four_at_once(&self.whole);
        let level = TASK_LEVEL.min(self.levels.len() - 1);
        let below = |node| {
            let mut kept = Vec::new();
            self.descend(level, node, &test, &mut |(bounds, position)| {
                kept.extend(frustum.may_see(bounds).then_some(*position));
            });
            kept
        };
        let mut kept: Vec<_> =
            (0..self.levels[level].len()).into_par_iter().flat_map_iter(below).collect();
        kept.par_sort_unstable();
        kept
    }

    /// Calls `found` with the position and the answer of each box for which `test` has one. A test
    /// that answers for a box must also answer for any box round it.
    pub fn search<T>(&self, test: impl Fn(&Aabb) -> Option<T>, mut found: impl FnMut(usize, T)) {
        let test_lanes = |four: &FourBoxes| {
            let passes = |&lane: &usize| {
                let corner = |axes: [Vec4; 3]| {
                    self.whole.centre() + DVec3::from(axes.map(|lanes| f64::from(lanes[lane])))
                };
                test(&Aabb::new(corner(four.min), corner(four.max))).is_some()
            };
            (0..four.count).filter(passes).map(|lane| 1 << lane).sum()
        };
        if !self.items.is_empty() {
            self.descend(self.levels.len() - 1, 0, &test_lanes, &mut |(bounds, position)| {
                test(bounds).into_iter().for_each(|answer| found(*position, answer));
            });
        }
    }

    /// Visits the items below a node for which `test` sets the bit at every level.
    fn descend(
        &self,
        level: usize,
        node: usize,
        test: &impl Fn(&FourBoxes) -> u32,
        visit: &mut impl FnMut(&(Aabb, usize)),
    ) {
        let four = &self.levels[level][node];
        let passed = test(four);
        for lane in (0..four.count).filter(|lane| passed >> lane & 1 == 1) {
            match level.checked_sub(1) {
                Some(below) => self.descend(below, 4 * node + lane, test, visit),
                None => visit(&self.items[4 * node + lane]),
            }
        }
    }
}

/// Splits across the longest axis of the centres, again and again. Each split falls on a power of
/// two, so that it never parts a node's boxes before it parts its parent's.
fn gather_neighbours(items: &mut [(Aabb, usize)]) {
    let count = items.len();
    if count <= 4 {
        return;
    }
    let axis = Aabb::of_points(items.iter().map(|item| item.0.centre())).half_size().max_position();
    let along = |(bounds, _): &(Aabb, usize)| bounds.min[axis] + bounds.max[axis];
    let split = count.next_power_of_two() / 2;
    items.select_nth_unstable_by(split, |a, b| along(a).total_cmp(&along(b)));
    let (low, high) = items.split_at_mut(split);
    if count > BOXES_A_TASK {
        rayon::join(|| gather_neighbours(low), || gather_neighbours(high));
    } else {
        [low, high].into_iter().for_each(gather_neighbours);
    }
}
