//! The four times that a frame culls meshlets and draws them.

use crate::{
    layout::{self, EARLY_STAGE, LATE_STAGE, MIRROR_STAGE, SHADOW_STAGE},
    views::ViewId,
};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Stage {
    Early = EARLY_STAGE,
    Late = LATE_STAGE,
    Mirror = MIRROR_STAGE,
    Shadows = SHADOW_STAGE,
}

/// What a stage's passes and images are called.
pub(crate) struct Names {
    pub meshlets: &'static str,
    pub deform: &'static str,
    pub small: &'static str,
    pub large: &'static str,
    pub order: &'static str,
    pub draw: &'static str,
    pub ids: &'static str,
    pub depths: &'static str,
}

macro_rules! names {
    ($stage:literal) => {
        Names {
            meshlets: concat!($stage, " meshlets"),
            deform: concat!($stage, " deform"),
            small: concat!($stage, " small triangles"),
            large: concat!($stage, " large triangles"),
            order: concat!($stage, " order"),
            draw: concat!($stage, " draw"),
            ids: concat!($stage, " ids"),
            depths: concat!($stage, " depths"),
        }
    };
}

impl Stage {
    pub fn names(self) -> Names {
        match self {
            Self::Early => names!("early"),
            Self::Late => names!("late"),
            Self::Mirror => names!("mirror"),
            Self::Shadows => names!("shadow"),
        }
    }

    /// Has a pass work on this stage, for `view`.
    pub fn record(self, view: ViewId) -> layout::Stage {
        layout::Stage { index: self as u32, view: view.0, marks: 0, unused: 0 }
    }
}
