//! Interpolates a triangle's attributes at a pixel.
//!
//! The weights come from the corners' homogeneous coordinates (Olano and Greer), so they are correct
//! in perspective and need no clipping. A line or a point is a triangle whose spare corners have no
//! weight.

use std::ops::{Add, Mul, Sub};

use glam::{DMat3, DVec2, DVec3, UVec2, Vec3, Vec4, Vec4Swizzles};

use super::{
    canvas::Canvas,
    lens::Viewport,
    posed_scene::{Instance, PosedScene},
    project::ElementId,
    raster::Fragment,
    texture::Reading,
};
use crate::{
    bounds::cofactors,
    scene::{Encoding, Texture, Topology},
};

/// A posed triangle, as one viewport sees it.
pub struct Triangle<'a> {
    pub id: ElementId,
    pub instance: Instance<'a>,
    pub vertices: [usize; 3],
    /// The corners in the world, as columns.
    pub corners: DMat3,
    pub shows_back: bool,
    viewport: &'a Viewport,
    /// From (x, y, 1) in the picture to the corners' weights, but for their sum.
    weights_from_ndc: DMat3,
}

impl<'a> Triangle<'a> {
    pub fn new(posed_scene: &'a PosedScene, viewport: &'a Viewport, id: ElementId) -> Self {
        let instance = posed_scene.instance(id.instance as usize);
        let vertices = instance.vertices_of(id.element);
        let [a, b, c] = vertices.map(|vertex| instance.world_position(vertex));
        let clip = |corner| viewport.clip(corner).xyw();
        let homogeneous = DMat3::from_cols(clip(a), clip(b), clip(c));
        let is_turned = instance.is_mirrored() != viewport.mirror_plane.is_some();
        let topology = instance.geometry.topology;
        Self {
            id,
            instance,
            vertices,
            corners: DMat3::from_cols(a, b, c),
            shows_back: topology == Topology::Triangles
                && instance.material.double_sided
                && (homogeneous.determinant() < 0.0) != is_turned,
            viewport,
            weights_from_ndc: match topology {
                Topology::Triangles => cofactors(&homogeneous).transpose(),
                Topology::Lines => weights_along_line(homogeneous, viewport.size.as_dvec2()),
                Topology::Points => DMat3::from_cols(DVec3::ZERO, DVec3::ZERO, DVec3::X),
            },
        }
    }

    pub fn at(&self, pixel: UVec2) -> Point<'_> {
        let weights_at = |ndc: DVec2| {
            let weights = self.weights_from_ndc * ndc.extend(1.0);
            weights / weights.element_sum()
        };
        let (ndc, step) = (self.viewport.ndc_of(pixel), 2.0 / self.viewport.size.as_dvec2());
        let exact = weights_at(ndc);
        let change = |step: DVec2| (weights_at(ndc + step) - exact).as_vec3();
        // Snapping lets a triangle cover a pixel just outside it, which for a sliver is far outside
        // its range of attributes.
        let inside = exact.max(DVec3::ZERO);
        Point {
            triangle: self,
            weights: if exact.is_finite() { inside / inside.element_sum() } else { DVec3::X },
            weight_changes: [change(step * DVec2::X), change(step * DVec2::NEG_Y)],
        }
    }
}

/// Makes the third corner a point at infinity, square to the line in the picture, and drops its
/// weight: nothing then changes across the line.
fn weights_along_line(homogeneous: DMat3, size: DVec2) -> DMat3 {
    let DMat3 { x_axis: start, y_axis: end, .. } = homogeneous;
    let run = (end.truncate() * start.z - start.truncate() * end.z) * size;
    let across = (run.perp() / size).extend(0.0);
    let with_third = cofactors(&DMat3::from_cols(start, end, across));
    DMat3 { z_axis: DVec3::ZERO, ..with_third }.transpose()
}

/// Calls `visit` with the point that each pixel of a tile shows, if it shows one.
pub fn for_each_point(
    posed_scene: &PosedScene,
    viewport: &Viewport,
    seen: &Canvas<Fragment>,
    tile: usize,
    mut visit: impl FnMut(UVec2, Option<Point>),
) {
    let mut last: Option<Triangle> = None;
    for (pixel, fragment) in seen.pixels_of(tile) {
        if last.as_ref().map(|triangle| triangle.id) != fragment.id() {
            last = fragment.id().map(|id| Triangle::new(posed_scene, viewport, id));
        }
        visit(pixel, last.as_ref().map(|triangle| triangle.at(pixel)));
    }
}

/// The place on a triangle that a pixel shows.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub triangle: &'a Triangle<'a>,
    /// Of the three corners.
    pub weights: DVec3,
    /// How they change to the next pixel on the right, and to the next below.
    weight_changes: [Vec3; 2],
}

impl Point<'_> {
    pub fn position(&self) -> DVec3 {
        self.triangle.corners * self.weights
    }

    /// This point, and those of the triangle's plane at the next pixel right and down.
    pub fn with_neighbours(&self) -> [Self; 3] {
        let [right, down] = self.weight_changes;
        let moved = |change: Vec3| {
            // The first corner takes up the rounding, which would shift a point far from the origin.
            let DVec3 { y, z, .. } = self.weights + change.as_dvec3();
            Self { weights: DVec3::new(1.0 - y - z, y, z), ..*self }
        };
        [*self, moved(right), moved(down)]
    }

    /// A vertex attribute here, or `None` if the geometry lacks it.
    pub fn attribute<T: Blend>(&self, values: &[T]) -> Option<T> {
        let values = self.at_corners(values)?;
        Some(values[0] + rise(values, self.weights.as_vec3()))
    }

    /// Linear RGBA, with the texture and the vertex colour.
    pub fn base_color(&self) -> Vec4 {
        self.base_color_within(None)
    }

    /// The alpha that a mask tests.
    pub fn mask_alpha(&self) -> f32 {
        self.base_color_within(self.triangle.instance.mask_levels).w
    }

    fn base_color_within(&self, level_count: Option<u32>) -> Vec4 {
        let Instance { material, geometry, .. } = self.triangle.instance;
        let reading =
            Reading { encoding: Encoding::Srgb, alpha: material.base_alpha(), level_count };
        let texel = self.sample(material.base_color_texture.as_ref(), reading);
        material.base_color * texel * self.attribute(&geometry.colors).unwrap_or(Vec4::ONE)
    }

    /// The texture's value here, or white if there is none.
    pub fn sample(&self, texture: Option<&Texture>, reading: impl Into<Reading>) -> Vec4 {
        let Some(texture) = texture else { return Vec4::ONE };
        let uvs = self.at_corners(&self.triangle.instance.geometry.uvs[texture.uv_set]);
        let uvs = uvs.unwrap_or_default();
        let uv = texture.transform.transform_point2(uvs[0] + rise(uvs, self.weights.as_vec3()));
        let derivative = |change| texture.transform.transform_vector2(rise(uvs, change));
        let textures = self.triangle.instance.textures;
        textures.sample(texture, reading, uv, self.weight_changes.map(derivative))
    }

    fn at_corners<T: Copy>(&self, values: &[T]) -> Option<[T; 3]> {
        (!values.is_empty()).then(|| self.triangle.vertices.map(|vertex| values[vertex]))
    }
}

/// A value that can be interpolated.
pub trait Blend: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Blend for T {}

/// How far `weights` take a value from the first corner's. Working from there is exact where the
/// corners agree, and keeps the differences of values that are far from zero.
fn rise<T: Blend>([a, b, c]: [T; 3], weights: Vec3) -> T {
    (b - a) * weights.y + (c - a) * weights.z
}
