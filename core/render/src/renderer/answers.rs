//! What comes back from collision queries and picks.

use claykiln_plan::backend::FrameResults;
use claykiln_scene::collision::{Hit, Picked};

use super::queue::Drawn;
use crate::{cull::FrameCounters, layout::HIT_LIST, queries::Pick};

/// The answers to all that one frame was asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The frame's time on the view's clock.
    pub time_s: f32,
    /// One for each query and node that meet, sorted by query, distance and node.
    pub hits: Vec<Hit>,
    /// One for each pixel, in the order of asking.
    pub picks: Vec<Picked>,
    /// Whether there were more hits than the frame had room for. Later frames have more room, and
    /// the answer of a finished picture is never incomplete.
    pub incomplete: bool,
}

impl Answer {
    #[doc(hidden)]
    pub fn new(time_s: f32, hits: Vec<Hit>, picks: Vec<Picked>) -> Self {
        Self { time_s, hits, picks, incomplete: false }
    }

    /// `None` if the frame was asked nothing.
    pub(super) fn read(
        drawn: &Drawn,
        results: &FrameResults,
        counters: &FrameCounters,
    ) -> Option<Self> {
        if drawn.asked.queries.is_empty() && drawn.asked.pixels.is_empty() {
            return None;
        }
        let entries = |place: Option<usize>| {
            place
                .into_iter()
                .flat_map(|place| results.readbacks[place].as_chunks::<16>().0)
                .copied()
        };
        let hit = |[instance, query, distance, _]: [u32; 4]| {
            Hit::new(query as usize, drawn.owners.of(instance), f32::from_bits(distance))
        };
        let found = entries(drawn.queries.hits).take(counters.length(HIT_LIST) as usize);
        let mut hits = found.map(bytemuck::cast).map(hit).collect();
        Hit::tidy(&mut hits);
        let picked = |(Pick { instance, depth, .. }, &pixel)| {
            Picked::new(pixel, instance.checked_sub(1).map(|index| drawn.owners.of(index)), depth)
        };
        let picks = entries(drawn.queries.picks).map(bytemuck::cast);
        let picks = picks.zip(&drawn.asked.pixels).map(picked).collect();
        Some(Self {
            time_s: drawn.time_s,
            hits,
            picks,
            incomplete: !drawn.lists.held(counters, HIT_LIST),
        })
    }
}
