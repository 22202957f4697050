//! Axis-aligned boxes.

use glam::{DAffine3, DMat3, DVec3};

/// An axis-aligned box. It is empty when `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: DVec3,
    /// The corner with the greatest coordinates.
    pub max: DVec3,
}

impl Aabb {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self::new(DVec3::INFINITY, DVec3::NEG_INFINITY);

    /// The box between two corners.
    pub const fn new(min: DVec3, max: DVec3) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_size` each way from `centre`.
    pub fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self::new(centre - half_size, centre + half_size)
    }

    /// The smallest box that holds `points`.
    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::new(point, point)))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// With `reach` more on each side. An empty box stays empty.
    #[must_use]
    #[doc(hidden)]
    pub fn widened(self, reach: DVec3) -> Self {
        Self::new(self.min - reach, self.max + reach)
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The distance from the centre to the faces.
    pub fn half_size(&self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    /// The distance from the centre to a corner.
    pub fn radius(&self) -> f64 {
        self.half_size().length()
    }

    /// The smallest box that holds this one after `transform`.
    #[must_use]
    pub fn transformed(self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return self;
        }
        let half_size = DMat3::abs(&transform.matrix3) * self.half_size();
        Self::around(transform.transform_point3(self.centre()), half_size)
    }
}

/// The matrix that moves normals. Unlike the inverse transpose, it exists for a flattened mesh too.
#[doc(hidden)]
pub fn cofactors(matrix: &DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// The twin of `stretch` in `vectors.wgsl`.
#[doc(hidden)]
pub fn stretch(matrix: DMat3) -> f32 {
    ((matrix.transpose() * matrix).abs() * glam::DVec3::ONE).max_element().sqrt() as f32
}
