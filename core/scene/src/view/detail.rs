//! The parts of a view that trade detail for time.

use serde::{Deserialize, Serialize};

use super::View;
use crate::error::SceneError;

/// How many texels shadow maps have. Each step down has a quarter as many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShadowDetail {
    /// 512 a side in each cascade, and 128 in each map of a punctual light.
    Low,
    /// 1024, and 256.
    Medium,
    /// 2048, and 512.
    High,
}

impl ShadowDetail {
    /// The texels along one side of a cascade.
    #[doc(hidden)]
    pub const fn cascade_side(self) -> u32 {
        match self {
            Self::Low => 512,
            Self::Medium => 1024,
            Self::High => 2048,
        }
    }

    /// The same for a punctual light's map. All of those together have 3/8 of the texels of the cascades.
    #[doc(hidden)]
    pub const fn punctual_side(self) -> u32 {
        self.cascade_side() / 4
    }
}

impl View {
    /// The most point and spot lights that can cast shadows in one view.
    pub const MAX_SHADOWED_LAMPS: u32 = 8;

    pub(super) fn validate_detail(&self) -> Result<(), SceneError> {
        let problem = if self.shadow_interval == 0 {
            "the shadow interval must be one frame or more".into()
        } else if self.shadowed_lamps > Self::MAX_SHADOWED_LAMPS {
            format!("at most {} lamps can cast shadows", Self::MAX_SHADOWED_LAMPS)
        } else if self.draw_distance.is_some_and(|far| !(far > 0.0 && far.is_finite())) {
            "the draw distance must be more than zero".into()
        } else if !(0.0..=1.0).contains(&self.density) {
            "the density must be from 0 to 1".into()
        } else {
            return Ok(());
        };
        Err(SceneError::Invalid { what: "view", problem })
    }
}
