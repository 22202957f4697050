//! Which shadow maps a frame has, where they lie in their one image, and whether it keeps the last's.
//!
//! A map holds only the cells that pixels have read. So a kept one is not left alone: each frame adds
//! the cells that it is the first to read, and what stands still never lacks its shadow.

use std::ops::Range;

use claykiln_scene::{
    shadows::{
        cascades::{self, Cascade},
        lamp_maps::{self, Chosen, Lamp},
    },
    view::{Culling, ShadowDetail, View},
};
use glam::{DVec3, UVec2};

use crate::{
    layout::{
        CASCADES, FIRST_CASCADE_VIEW, FIRST_LAMP_VIEW, KEEP_ADDING, KEEP_ANEW, KEEP_NOTHING,
        LAMP_MAPS,
    },
    resident::{Pace, Resident},
};

/// How much wider a cascade is made if it is to be kept: room for the camera to turn by 3 degrees.
const SLACK: f64 = 1.0 / 16.0;
/// The lamps' maps lie in rows below the cascades, and as wide as two of those.
const LAMP_MAPS_A_ROW: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Keeping {
    Nothing = KEEP_NOTHING,
    Anew = KEEP_ANEW,
    Adding = KEEP_ADDING,
}

/// One frame's shadow maps.
#[derive(Clone)]
pub(crate) struct ShadowMaps {
    pub(super) cascades: Option<[Cascade; CASCADES as usize]>,
    pub(super) terms: Terms,
    pub(super) keeping: Keeping,
    /// The frames that they have served, with this one.
    age: u32,
}

/// What two frames must have in common to share their maps.
#[derive(Clone, PartialEq)]
pub(super) struct Terms {
    /// If the sun has shadows.
    pub toward_sun: Option<DVec3>,
    pub lamps: Chosen,
    /// Whether any lamp may be chosen. The image keeps its size as they come and go.
    has_room_for_lamps: bool,
    pub detail: ShadowDetail,
    culling: Culling,
    /// A new size gets new pyramids, which say what is drawn of the maps.
    size: UVec2,
}

impl ShadowMaps {
    /// They are the `earlier` frame's, if `view` allows that and those still hold all that it shows.
    pub fn new(view: &View, resident: &Resident, earlier: Option<Self>) -> Self {
        let (lights, extent) = (&resident.lights, resident.extent);
        let fit = |slack| cascades::fit(view, lights.toward_sun?, extent, slack);
        let tight = fit(0.0);
        let terms = Terms {
            toward_sun: tight.and(lights.toward_sun),
            lamps: lamp_maps::choose(view, &lights.placed, extent.at_rest),
            has_room_for_lamps: lamp_maps::budget(view) > 0
                && lights.placed.iter().any(Lamp::may_cast),
            detail: view.shadow_detail,
            culling: view.culling,
            size: view.size,
        };
        if view.shadow_interval == 1 || resident.pace == Pace::Finished {
            return Self { cascades: tight, terms, keeping: Keeping::Nothing, age: 1 };
        }
        let serves = |it: &Self| {
            let mut pairs = it.cascades.iter().flatten().zip(tight.iter().flatten());
            it.keeping != Keeping::Nothing
                && it.age < view.shadow_interval
                && it.terms == terms
                && pairs.all(|(kept, tight)| kept.holds(tight))
        };
        match earlier.filter(serves) {
            Some(kept) => Self { keeping: Keeping::Adding, age: kept.age + 1, ..kept },
            None => Self { cascades: fit(SLACK), terms, keeping: Keeping::Anew, age: 1 },
        }
    }

    /// The most maps that lamps can have, wherever the camera goes.
    pub fn lamp_room(&self) -> u32 {
        if self.terms.has_room_for_lamps { LAMP_MAPS } else { 0 }
    }

    pub(super) fn cascade_views(&self) -> Range<u32> {
        FIRST_CASCADE_VIEW..FIRST_CASCADE_VIEW + self.cascades.map_or(0, |_| CASCADES)
    }

    pub(super) fn lamp_views(&self) -> Range<u32> {
        let maps = self.terms.lamps.iter().map(|lamp| lamp.cameras().len() as u32);
        FIRST_LAMP_VIEW..FIRST_LAMP_VIEW + maps.sum::<u32>()
    }

    pub(super) fn views(&self) -> impl Iterator<Item = u32> + use<> {
        self.cascade_views().chain(self.lamp_views())
    }

    /// Shading needs an image even where there is no map.
    pub(super) fn image_size(&self) -> UVec2 {
        match self.corner(FIRST_LAMP_VIEW + self.lamp_room()).y {
            0 => UVec2::ONE,
            height => UVec2::new(2 * self.terms.detail.cascade_side(), height),
        }
    }

    /// Where a map lies in the image.
    pub(super) fn corner(&self, view: u32) -> UVec2 {
        let in_rows = |index, a_row, side| UVec2::new(index % a_row, index / a_row) * side;
        let (cascade_side, lamp_side) =
            (self.terms.detail.cascade_side(), self.terms.detail.lamp_side());
        match view.checked_sub(FIRST_LAMP_VIEW) {
            None => in_rows(view - FIRST_CASCADE_VIEW, 2, cascade_side),
            Some(index) => {
                let top = self.cascades.map_or(0, |_| 2 * cascade_side);
                in_rows(index, LAMP_MAPS_A_ROW, lamp_side) + UVec2::Y * top
            }
        }
    }
}
