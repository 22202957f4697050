//! What is done to a picture beyond lighting its surfaces.

use serde::{Deserialize, Serialize};

/// The effects of one view. One that is off costs nothing, and none needs a new pipeline when it is
/// turned on. The software reference draws none of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effects {
    /// Whether each frame is blended with those before it. A finished picture has
    /// [samples](super::View::samples) in place of this.
    pub temporal_antialiasing: bool,
    /// How much is spent on finding the light that nearby surfaces keep from each other.
    pub ambient_occlusion: Occlusion,
    /// Whether light spreads below the surface of materials that let it.
    pub subsurface: bool,
    /// The share of bright light that the lens scatters, from 0 to 1.
    pub bloom: f32,
    /// How long the shutter is open. Zero leaves motion sharp.
    pub shutter_s: f32,
    /// `None` leaves every distance sharp.
    pub focus: Option<Focus>,
}

impl Effects {
    /// Lighting and tone mapping alone.
    pub const NONE: Self = Self {
        temporal_antialiasing: false,
        ambient_occlusion: Occlusion::Off,
        subsurface: false,
        bloom: 0.0,
        shutter_s: 0.0,
        focus: None,
    };

    /// Those that suit any picture. Nothing is blurred.
    pub const STANDARD: Self = Self {
        temporal_antialiasing: true,
        ambient_occlusion: Occlusion::High,
        subsurface: true,
        bloom: 0.04,
        ..Self::NONE
    };
}

/// How much is spent on ambient occlusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Occlusion {
    /// Nothing.
    Off,
    /// Little.
    Low,
    /// Enough for a frame. A finished picture spends more.
    High,
}

/// A thin lens. Its focal length follows from the field of view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Focus {
    /// What is sharp, along the view axis.
    pub distance_m: f32,
    /// The focal length over the width of the aperture.
    pub f_number: f32,
    /// That of 35 mm film is 0.024.
    pub sensor_height_m: f32,
}

impl Focus {
    /// A lens in front of 35 mm film.
    pub fn new(distance_m: f32, f_number: f32) -> Self {
        Self { distance_m, f_number, sensor_height_m: 0.024 }
    }
}
