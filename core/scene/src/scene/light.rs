//! Punctual lights, as in `KHR_lights_punctual`.

use glam::Vec3;

use super::SceneError;

/// A light at its node's origin, shining along the node's -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// How the light spreads.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded to nothing.
    pub range: Option<f32>,
    /// Whether a point or spot light may be one of a view's
    /// [shadowed punctual lights](crate::view::View::shadowed_lamps).
    pub casts_shadows: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// In parallel rays. The brightest such light is the sun, which casts shadows.
    Directional,
    /// In every direction.
    Point,
    /// In a cone.
    #[non_exhaustive]
    Spot {
        /// The angle from the axis at which it starts to fade.
        inner_rad: f32,
        /// The angle from the axis at which it is gone.
        outer_rad: f32,
    },
}

impl LightKind {
    /// A cone that fades between these angles from its axis.
    pub fn spot(inner_rad: f32, outer_rad: f32) -> Self {
        Self::Spot { inner_rad, outer_rad }
    }
}

impl Light {
    /// A light with no limit to its range, which may cast shadows.
    pub fn new(kind: LightKind, color: Vec3, intensity: f32) -> Self {
        Self { kind, color, intensity, range: None, casts_shadows: true, _non_exhaustive: () }
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), SceneError> {
        let has_cone = match self.kind {
            LightKind::Spot { inner_rad, outer_rad } => (inner_rad + outer_rad).is_finite(),
            LightKind::Directional | LightKind::Point => true,
        };
        let problem = if !(has_cone && (self.color * self.intensity).is_finite()) {
            "a number is not finite"
        } else if self.color.min_element().min(self.intensity) < 0.0 {
            "its colour or its intensity is negative"
        } else if !self.range.is_none_or(|range| range > 0.0) {
            "its range must be more than zero"
        } else {
            return Ok(());
        };
        Err(SceneError::Invalid { what: "light", problem: problem.into() })
    }

    /// The direction to it and its fall-off, from where it stands at `offset` and shines against
    /// `backward`.
    #[doc(hidden)]
    pub fn seen_from(&self, offset: Vec3, backward: Vec3) -> (Vec3, f32) {
        if self.kind == LightKind::Directional {
            return (backward, 1.0);
        }
        let saturate = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let (toward, squared) = (offset.normalize_or_zero(), offset.length_squared());
        let window = self.range.map_or(1.0, |range| 1.0 - (squared / (range * range)).powi(2));
        let mut fall_off = saturate(window) / squared.max(1e-12);
        if let LightKind::Spot { inner_rad, outer_rad } = self.kind {
            let inside = toward.dot(backward) - outer_rad.cos();
            fall_off *= saturate(inside / (inner_rad.cos() - outer_rad.cos()).max(0.001)).powi(2);
        }
        (toward, fall_off)
    }

    /// The same light, fading to nothing at `range`.
    #[must_use]
    pub fn with_range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }
}
