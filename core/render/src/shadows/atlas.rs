//! Which shadow maps a frame has, where they lie in their one image, and whether it keeps the last's.
//!
//! A map holds only the cells that pixels have read. So a kept one is not left alone: each frame adds
//! the cells that it is the first to read, and what stands still never lacks its shadow.

use claykiln_scene::{
    shadows::{
        cascades::{self, Cascade, Extent},
        punctual_maps::{self, Chosen, PunctualLight},
    },
    view::{Culling, ShadowDetail, View},
};
use glam::{DVec2, DVec3, UVec2};

use crate::{
    hzb,
    layout::{
        CASCADE_CELLS, CASCADES, Frame, PUNCTUAL_CELLS, PUNCTUAL_MAPS, PYRAMID_GROUP_SIDE,
        REUSE_ADDING, REUSE_ANEW, REUSE_NOTHING, SHADOW_CELL_SIDE, SHADOW_MAPS, ShadowedLight,
        Viewpoint,
    },
    views::{ViewBasis, ViewKind, ViewVolume, Views},
};

/// How much wider a cascade is made if it is to be kept: room for the camera to turn by 3 degrees.
const SLACK: f64 = 1.0 / 16.0;
/// The punctual lights' maps lie in rows below the cascades, and as wide as two of those.
const PUNCTUAL_MAPS_A_ROW: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum Reuse {
    Nothing = REUSE_NOTHING,
    Anew = REUSE_ANEW,
    Adding = REUSE_ADDING,
}

/// One frame's shadow maps. Each has a slot: the cascades' come first.
#[derive(Clone)]
pub(crate) struct ShadowAtlas {
    cascades: Option<[Cascade; CASCADES as usize]>,
    terms: Terms,
    reuse: Reuse,
    /// The frames that they have served, with this one.
    age: u32,
}

/// What two frames must have in common to share their maps.
#[derive(Clone, PartialEq)]
struct Terms {
    /// If the sun has shadows.
    pub toward_sun: Option<DVec3>,
    pub punctual_lights: Chosen,
    /// Whether any punctual light may be chosen. The image keeps its size as they come and go.
    has_punctual_room: bool,
    pub detail: ShadowDetail,
    culling: Culling,
    /// A new size gets new pyramids, which say what is drawn of the maps.
    size: UVec2,
}

/// What decides a scene's shadow maps.
#[derive(Clone, Copy)]
pub(crate) struct ShadowLights<'a> {
    /// If the scene has a sun.
    pub toward_sun: Option<DVec3>,
    pub placed: &'a [PunctualLight],
    pub extent: Extent,
    /// Whether this is one of a run of frames, which may reuse maps.
    pub is_live: bool,
}

impl ShadowAtlas {
    /// They are the `earlier` frame's, if `view` allows that and those still hold all that it shows.
    pub fn new(view: &View, lights: ShadowLights, earlier: Option<Self>) -> Self {
        let extent = lights.extent;
        let fit = |slack| cascades::fit(view, lights.toward_sun?, extent, slack);
        let tight = fit(0.0);
        let terms = Terms {
            toward_sun: tight.and(lights.toward_sun),
            punctual_lights: punctual_maps::choose(view, lights.placed, extent.at_rest),
            has_punctual_room: punctual_maps::budget(view) > 0
                && lights.placed.iter().any(PunctualLight::may_cast),
            detail: view.shadow_detail,
            culling: view.culling,
            size: view.size,
        };
        if view.shadow_interval == 1 || !lights.is_live {
            return Self { cascades: tight, terms, reuse: Reuse::Nothing, age: 1 };
        }
        let serves = |it: &Self| {
            let mut pairs = it.cascades.iter().flatten().zip(tight.iter().flatten());
            it.reuse != Reuse::Nothing
                && it.age < view.shadow_interval
                && it.terms == terms
                && pairs.all(|(kept, tight)| kept.holds(tight))
        };
        match earlier.filter(serves) {
            Some(kept) => Self { reuse: Reuse::Adding, age: kept.age + 1, ..kept },
            None => Self { cascades: fit(SLACK), terms, reuse: Reuse::Anew, age: 1 },
        }
    }

    /// The most maps that punctual lights can have, wherever the camera goes.
    pub fn punctual_room(&self) -> u32 {
        if self.terms.has_punctual_room { PUNCTUAL_MAPS } else { 0 }
    }

    /// Whether the device holds them already, and this frame only adds to them.
    pub(super) fn is_reused(&self) -> bool {
        self.reuse == Reuse::Adding
    }

    /// The cells of the finest level of every map that there may be.
    pub fn cells(&self) -> u32 {
        cells_before(CASCADES + self.punctual_room())
    }

    /// Shading needs an image even where there is no map.
    pub(super) fn image_size(&self) -> UVec2 {
        match self.corner(CASCADES + self.punctual_room()).y {
            0 => UVec2::ONE,
            height => UVec2::new(2 * self.terms.detail.cascade_side(), height),
        }
    }

    /// Adds a view for each map.
    pub fn add_views(&self, views: &mut Views) {
        let camera = views.basis;
        let square = |side| ViewBasis { size: UVec2::splat(side), offset: DVec2::ZERO, ..camera };
        if let Some((cascades, toward_sun)) = self.cascades.zip(self.terms.toward_sun) {
            let basis = square(self.terms.detail.cascade_side());
            for (number, cascade) in (0..).zip(&cascades) {
                let volume =
                    ViewVolume::new(cascade.clip_from_world, basis.size, DVec3::ZERO, -toward_sun);
                views.add(
                    ViewKind::Cascade(number),
                    self.placed(views, number, basis.cascade(cascade, toward_sun)),
                    volume,
                );
            }
        }
        let basis = square(self.terms.detail.punctual_side());
        for (number, camera) in
            (0..).zip(self.terms.punctual_lights.iter().flat_map(|punctual| punctual.cameras()))
        {
            let viewpoint = self.placed(views, CASCADES + number, basis.punctual_map(&camera));
            views.add(
                ViewKind::Punctual(number),
                viewpoint,
                ViewVolume::of_camera(&camera, basis.size),
            );
        }
    }

    /// Tells the shaders which light has which of `views`.
    pub fn describe(&self, views: &Views, constants: &mut Frame) {
        (constants.shadow_reuse, constants.shadow_texel) =
            (self.reuse as u32, self.image_size().as_vec2().recip());
        constants.shadowed_count = self.terms.punctual_lights.len() as u32;
        let mut first_view = views.find(ViewKind::Punctual(0)).map_or(0, |row| row.id.0);
        for (record, punctual) in
            constants.shadowed_lamps.iter_mut().zip(self.terms.punctual_lights.iter())
        {
            let (light, maps) = (punctual.index as u32, punctual.cameras().len() as u32);
            *record = ShadowedLight { light, first_view, maps, unused: 0 };
            first_view += maps;
        }
    }

    pub(super) fn shadowed_lights(&self) -> u32 {
        self.terms.punctual_lights.len() as u32
    }

    /// `viewpoint`, with the places that the map in this slot has in the image and the buffers.
    fn placed(&self, views: &Views, slot: u32, viewpoint: Viewpoint) -> Viewpoint {
        let first_word = hzb::words_of(views.camera().viewpoint.cells.element_product());
        Viewpoint {
            slot,
            corner: self.corner(slot),
            cells: (viewpoint.size / SHADOW_CELL_SIDE).max(UVec2::splat(PYRAMID_GROUP_SIDE)),
            cell_shift: SHADOW_CELL_SIDE.ilog2(),
            pyramid: first_word + hzb::words_of(cells_before(slot)),
            first_cell: cells_before(slot),
            drawn_cells: first_word + hzb::words_of(ALL_CELLS) + cells_before(slot),
            ..viewpoint
        }
    }

    /// Where the map in this slot lies in the image.
    fn corner(&self, slot: u32) -> UVec2 {
        let in_rows = |index, a_row, side| UVec2::new(index % a_row, index / a_row) * side;
        let (cascade_side, punctual_side) =
            (self.terms.detail.cascade_side(), self.terms.detail.punctual_side());
        match slot.checked_sub(CASCADES) {
            None => in_rows(slot, 2, cascade_side),
            Some(index) => {
                let top = self.cascades.map_or(0, |_| 2 * cascade_side);
                in_rows(index, PUNCTUAL_MAPS_A_ROW, punctual_side) + UVec2::Y * top
            }
        }
    }
}

const ALL_CELLS: u32 = cells_before(SHADOW_MAPS);
/// What the maps take after the camera's HZB: a pyramid each, and then a flag for each of their cells.
pub(crate) const PYRAMID_WORDS: u32 = hzb::words_of(ALL_CELLS) + ALL_CELLS;

/// The cells that the maps before `slot` have, at the most.
const fn cells_before(slot: u32) -> u32 {
    let punctual_maps = slot.saturating_sub(CASCADES);
    (slot - punctual_maps) * CASCADE_CELLS.pow(2) + punctual_maps * PUNCTUAL_CELLS.pow(2)
}
