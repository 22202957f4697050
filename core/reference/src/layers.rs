//! Works out the values of a material's layers at a point.

use claykiln_scene::{
    bounds::cofactors,
    cpu_raster::{graph::mapped_normal, triangle::Point},
    scene::{Encoding, Material, Topology},
};
use glam::{FloatExt, Mat3, Vec2, Vec3, Vec4Swizzles};

use crate::iridescence::ThinFilm;

/// Below this, a highlight is too narrow for a pixel or for single precision.
pub(super) const MIN_ROUGHNESS: f32 = 0.045;

/// What a surface has beyond metallic-roughness.
#[derive(Clone, Copy, Default)]
pub(super) struct Layers {
    /// What the dielectric reflects head on, before `specular`.
    pub f0: Vec3,
    pub specular: f32,
    pub iridescence: Option<ThinFilm>,
    /// The direction in which highlights stretch, and from 0 to 1, how far.
    pub anisotropy_direction: Vec3,
    pub anisotropy: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub coat: f32,
    pub coat_roughness: f32,
    pub coat_normal: Vec3,
    pub transmission: f32,
    pub ior: f32,
    /// How far light travels inside, and what is left of it then.
    pub thickness_m: f32,
    pub unabsorbed: Vec3,
}

impl Layers {
    /// What a dielectric with an index of refraction of 1.5 reflects head on.
    pub const USUAL_F0: Vec3 = Vec3::splat(0.04);

    /// Those that change nothing.
    pub fn plain() -> Self {
        Self { f0: Self::USUAL_F0, specular: 1.0, ..Self::default() }
    }

    /// `axes` are the tangent, the bitangent and the vertex normal. Lines and points have no layers.
    pub fn at(point: &Point, axes: Mat3) -> Option<Self> {
        let instance = point.triangle.instance;
        if !instance.material.has_layers() || instance.geometry.topology != Topology::Triangles {
            return None;
        }
        let Material { specular, clearcoat, sheen, iridescence, anisotropy, transmission, .. } =
            instance.material;
        let linear = |texture: &Option<_>| point.sample(texture.as_ref(), Encoding::Linear);
        let color = |texture: &Option<_>| point.sample(texture.as_ref(), Encoding::Srgb);

        let ior = instance.material.ior;
        let tint = specular.color * color(&specular.color_texture).xyz();
        let thickest = linear(&iridescence.thickness_texture).y;
        let iridescence = ThinFilm {
            strength: iridescence.strength * linear(&iridescence.strength_texture).x,
            ior: iridescence.ior,
            thickness_nm: iridescence.min_thickness_nm.lerp(iridescence.thickness_nm, thickest),
        };
        let brushing = linear(&anisotropy.texture);
        let anisotropy_direction =
            anisotropy.texture.map_or(Vec2::X, |_| 2.0 * brushing.xy() - 1.0);
        let coat_normal = clearcoat.normal_texture.map_or(axes.z_axis, |_| {
            mapped_normal(axes, linear(&clearcoat.normal_texture).xyz(), clearcoat.normal_scale)
        });
        // How far the node stretches the mesh along the normal.
        let matrix = &instance.world_from_mesh.matrix3;
        let across = (cofactors(matrix).transpose() * axes.z_axis.as_dvec3()).length();
        let scale = (matrix.determinant().abs() / across.max(f64::MIN_POSITIVE)) as f32;
        let thickness_m =
            transmission.thickness * linear(&transmission.thickness_texture).y * scale;
        let distances = thickness_m / transmission.attenuation_distance_m;
        Some(Self {
            f0: (((ior - 1.0) / (ior + 1.0)).powi(2) * tint).min(Vec3::ONE),
            specular: specular.strength * color(&specular.strength_texture).w,
            iridescence: (iridescence.strength > 0.0 && iridescence.thickness_nm > 0.0)
                .then_some(iridescence),
            anisotropy_direction: axes
                * Vec2::from_angle(anisotropy.rotation_rad)
                    .rotate(anisotropy_direction)
                    .extend(0.0),
            anisotropy: anisotropy.strength * brushing.z,
            sheen_color: sheen.color * color(&sheen.color_texture).xyz(),
            sheen_roughness: MIN_ROUGHNESS.max(sheen.roughness * color(&sheen.roughness_texture).w),
            coat: clearcoat.strength * linear(&clearcoat.strength_texture).x,
            coat_roughness: MIN_ROUGHNESS
                .max(clearcoat.roughness * linear(&clearcoat.roughness_texture).y),
            coat_normal,
            transmission: transmission.strength * linear(&transmission.strength_texture).x,
            ior: if ior == 0.0 { f32::INFINITY } else { ior },
            thickness_m,
            unabsorbed: transmission.attenuation_color.powf(distances),
        })
    }
}
