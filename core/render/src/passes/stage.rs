//! The four times that a frame culls clusters and draws them.

use crate::{
    frame::FrameBuilder,
    layout::{
        self, CAMERA_VIEW, EARLY_STAGE, FIRST_CASCADE_VIEW, LATE_STAGE, MIRROR_STAGE, MIRROR_VIEW,
        SHADOW_STAGE,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Stage {
    Early = EARLY_STAGE,
    Late = LATE_STAGE,
    Mirror = MIRROR_STAGE,
    Shadows = SHADOW_STAGE,
}

/// What a stage's passes are called.
pub(super) struct Names {
    pub clusters: &'static str,
    pub deform: &'static str,
    pub small: &'static str,
    pub large: &'static str,
    pub order: &'static str,
    pub draw: &'static str,
}

macro_rules! names {
    ($stage:literal) => {
        Names {
            clusters: concat!($stage, " clusters"),
            deform: concat!($stage, " deform"),
            small: concat!($stage, " small triangles"),
            large: concat!($stage, " large triangles"),
            order: concat!($stage, " order"),
            draw: concat!($stage, " draw"),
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

    /// Its first view.
    pub fn view(self) -> u32 {
        match self {
            Self::Early | Self::Late => CAMERA_VIEW,
            Self::Mirror => MIRROR_VIEW,
            Self::Shadows => FIRST_CASCADE_VIEW,
        }
    }

    pub fn record(self) -> layout::Stage {
        layout::Stage { index: self as u32, view: self.view(), marks: 0, unused: 0 }
    }

    /// Has the passes that follow work on this stage.
    pub fn enter(self, frame: &mut FrameBuilder) {
        frame.constants("stage", &self.record());
    }
}
