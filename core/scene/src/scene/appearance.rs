//! What follows from the whole of a scene.

use std::sync::OnceLock;

/// What follows from the whole scene, kept until the next edit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Appearance {
    pub exposure_stops: OnceLock<f32>,
    pub is_unlit: OnceLock<bool>,
}

impl Appearance {
    pub fn forget(&mut self, keeps_surfaces: bool) {
        self.exposure_stops.take();
        if !keeps_surfaces {
            self.is_unlit.take();
        }
    }
}
