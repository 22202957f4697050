//! The ladder of quality. Each level only limits a view, so none gives more than was asked for.

use claykiln_scene::view::{Occlusion, ShadowDetail, View};
use serde::Serialize;

/// A named level of quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preset {
    /// Half the width and height, with no ambient occlusion and no shadows from punctual lights.
    Low,
    /// Three quarters of the width and height, with smaller shadow maps.
    Medium,
    /// Full size, with less ambient occlusion and fewer shadows from punctual lights.
    High,
    /// The view as it is.
    Ultra,
}

impl Preset {
    /// Its place among a [governor's](super::Governor) levels, which start from 0. A release may add
    /// levels, so compare with this and not with a number.
    pub const fn level(self) -> u32 {
        match self {
            Self::Low => 2,
            Self::Medium => 4,
            Self::High => 6,
            Self::Ultra => 8,
        }
    }

    /// `view`, less what this preset does without.
    #[must_use]
    pub fn limit(self, view: &View) -> View {
        LEVELS[self.level() as usize].limit(view)
    }
}

/// The effects that a level keeps, each with those before it. Anti-aliasing always stays, since a
/// small picture needs it most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Post {
    Bare,
    Bloom,
    Focus,
    Skin,
    Blur,
}

/// The most that one level allows.
pub(super) struct Level {
    /// A guess at its share of the top level's time. It only sizes a governor's steps.
    pub cost: f64,
    render_scale: f32,
    lod_error_px: f32,
    shadow_detail: ShadowDetail,
    shadow_interval: u32,
    shadowed_lamps: u32,
    occlusion: Occlusion,
    post: Post,
    density: f32,
    /// Of the view's own draw distance. No length suits every scene, so a view with none keeps none.
    distance_share: f32,
}

macro_rules! levels {
    ($([$cost:expr, $scale:expr, $lod:expr, $detail:ident, $interval:expr, $punctual_lights:expr,
        $occlusion:ident, $post:ident, $density:expr, $distance:expr])*) => {
        [$(Level {
            cost: $cost,
            render_scale: $scale,
            lod_error_px: $lod,
            shadow_detail: ShadowDetail::$detail,
            shadow_interval: $interval,
            shadowed_lamps: $punctual_lights,
            occlusion: Occlusion::$occlusion,
            post: Post::$post,
            density: $density,
            distance_share: $distance,
        }),*]
    };
}

/// What is missed least goes first. There are few scales and sizes of shadow map, since a change of
/// either makes images anew.
pub(super) const LEVELS: [Level; Preset::Ultra.level() as usize + 1] = levels! {
    // cost scale lod  shadows        punctual lights AO  post   density distance
    [0.22, 0.35, 2.0, Low,    4, 0, Off,  Bare,  0.25, 0.5]
    [0.28, 0.5,  2.0, Low,    4, 0, Off,  Bare,  0.35, 0.6]
    [0.33, 0.5,  1.5, Medium, 4, 0, Off,  Bloom, 0.5,  0.75]
    [0.46, 0.75, 1.5, Medium, 2, 0, Off,  Bloom, 0.75, 0.9]
    [0.56, 0.75, 1.5, Medium, 2, 1, Low,  Focus, 1.0,  1.0]
    [0.74, 1.0,  1.5, Medium, 1, 1, Low,  Skin,  1.0,  1.0]
    [0.83, 1.0,  1.0, High,   1, 2, Low,  Blur,  1.0,  1.0]
    [0.92, 1.0,  1.0, High,   1, 3, High, Blur,  1.0,  1.0]
    [1.0,  1.0,  0.0, High,   1, 8, High, Blur,  1.0,  1.0]
};

impl Level {
    /// A number that is not valid stays so, for the renderer to refuse.
    pub fn limit(&self, wanted: &View) -> View {
        let at_most =
            |value: f32, most: f32| if value > most && value <= 1.0 { most } else { value };
        let mut view = wanted.clone();
        view.render_scale = at_most(view.render_scale, self.render_scale);
        view.density = at_most(view.density, self.density);
        view.draw_distance = view.draw_distance.map(|far| far * self.distance_share);
        if (0.0..self.lod_error_px).contains(&view.lod_error_px) {
            view.lod_error_px = self.lod_error_px;
        }
        view.shadow_detail = view.shadow_detail.min(self.shadow_detail);
        if (1..self.shadow_interval).contains(&view.shadow_interval) {
            view.shadow_interval = self.shadow_interval;
        }
        if view.shadowed_lamps <= View::MAX_SHADOWED_LAMPS {
            view.shadowed_lamps = view.shadowed_lamps.min(self.shadowed_lamps);
        }

        let effects = &mut view.effects;
        effects.ambient_occlusion = effects.ambient_occlusion.min(self.occlusion);
        effects.bloom = if self.post >= Post::Bloom { effects.bloom } else { 0.0 };
        effects.focus = effects.focus.filter(|_| self.post >= Post::Focus);
        effects.subsurface &= self.post >= Post::Skin;
        effects.shutter_s = if self.post >= Post::Blur { effects.shutter_s } else { 0.0 };
        view
    }
}
