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
    /// The share that the lens scatters, from 0 to 1, of the light that is over four times white.
    pub bloom: f32,
    /// How long the shutter is open, half before the view's time and half after. Zero leaves motion
    /// sharp.
    pub shutter_s: f32,
    /// `None` leaves every distance sharp, as an orthographic camera always does.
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

    /// What is wrong with them, if anything is.
    pub(super) fn problem(&self) -> Option<&'static str> {
        let is_positive = |number: f32| number > 0.0 && number.is_finite();
        let lens = self.focus.map(|it| [it.distance_m, it.f_number, it.sensor_height_m]);
        if !(0.0..=1.0).contains(&self.bloom) {
            Some("the bloom must be from 0 to 1")
        } else if !(self.shutter_s == 0.0 || is_positive(self.shutter_s)) {
            Some("the shutter's time must be zero or more")
        } else if !lens.into_iter().flatten().all(is_positive) {
            Some("the focus distance, the f-number and the sensor's height must be more than zero")
        } else {
            None
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bounds::Aabb, camera::Camera, environment::Environment, view::View};

    #[test]
    fn effects_that_cannot_be_drawn_are_refused_by_name() {
        type Edit = fn(&mut View);
        let edits: [(Edit, &str); 8] = [
            (|view| view.effects.bloom = 1.5, "bloom"),
            (|view| view.effects.bloom = f32::NAN, "bloom"),
            (|view| view.effects.shutter_s = -0.1, "shutter"),
            (|view| view.effects.shutter_s = f32::INFINITY, "shutter"),
            (|view| view.effects.focus = Some(Focus::new(0.0, 2.0)), "focus"),
            (|view| view.effects.focus = Some(Focus::new(1.0, f32::NAN)), "f-number"),
            (|view| view.render_scale = 0.2, "scale"),
            (|view| view.render_scale = f32::NAN, "scale"),
        ];
        let dark = Environment::uniform(glam::Vec3::ZERO);
        let mut sound = View::lit_by(dark, Camera::framing(Aabb::EMPTY, 1.0), [8, 8]).plain();
        sound.effects = Effects::STANDARD;
        assert_eq!(sound.validate(), Ok(()));
        for (edit, word) in edits {
            let mut view = sound.clone();
            edit(&mut view);
            assert!(view.validate().unwrap_err().to_string().contains(word), "{word}");
        }
    }
}
