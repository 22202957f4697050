//! Keyframes that change a material's factors and texture transforms, as `KHR_animation_pointer` has them.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4, Vec4Swizzles};

use super::{AlphaMode, ClipId, Edit, Interpolation, Keys, Material, MaterialId, Scene};

/// All that clips change of one material.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct MaterialAnimation(pub Vec<(Target, Vec<Operand>)>);

/// One of the values that a [`Target`] is worked out from.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Operand {
    /// It serves where the clip that plays has no keyframes.
    pub rest: Vec4,
    pub keys: Vec<MaterialKeys>,
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct MaterialKeys {
    pub clip: ClipId,
    pub interpolation: Interpolation,
    pub times_s: Arc<[f32]>,
    pub values: Arc<[f32]>,
}

impl MaterialKeys {
    pub fn keys(&self) -> Keys<'_> {
        Keys { interpolation: self.interpolation, times_s: &self.times_s, values: &self.values }
    }
}

/// A value of a material. Each has one operand, but for the two that say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Target {
    BaseColor,
    Metallic,
    Roughness,
    NormalScale,
    OcclusionStrength,
    AlphaCutoff,
    /// From a colour and a strength.
    Emission,
    /// Of the map in this place of [`Material::maps_mut`], from an offset, a rotation and a scale.
    TextureTransform(usize),
    Ior,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColor,
    SheenRoughness,
    Iridescence,
    IridescenceIor,
    IridescenceMinThickness,
    IridescenceMaxThickness,
    Anisotropy,
    AnisotropyRotation,
    Transmission,
    Thickness,
    AttenuationColor,
    AttenuationDistance,
}

/// A material's own place for a [`Target`] of one operand, and the range that it is held to.
enum Field<'a> {
    Number(&'a mut f32, [f32; 2]),
    Color(&'a mut Vec3, [f32; 2]),
}

impl Target {
    fn field(self, material: &mut Material) -> Option<Field<'_>> {
        use Field::{Color, Number};
        const LARGEST: f32 = Material::LARGEST;
        let (share, size, index, signed) =
            ([0.0, 1.0], [0.0, LARGEST], [1.0, LARGEST], [-LARGEST, LARGEST]);
        let Material { specular, clearcoat, sheen, iridescence, anisotropy, transmission, .. } =
            material;
        Some(match (self, &mut material.alpha_mode) {
            (Self::Metallic, _) => Number(&mut material.metallic, share),
            (Self::Roughness, _) => Number(&mut material.roughness, share),
            (Self::NormalScale, _) => Number(&mut material.normal_scale, signed),
            (Self::OcclusionStrength, _) => Number(&mut material.occlusion_strength, share),
            (Self::AlphaCutoff, AlphaMode::Mask(cutoff)) => Number(cutoff, size),
            (Self::Ior, _) => Number(&mut material.ior, index),
            (Self::Specular, _) => Number(&mut specular.strength, share),
            (Self::SpecularColor, _) => Color(&mut specular.color, size),
            (Self::Clearcoat, _) => Number(&mut clearcoat.strength, share),
            (Self::ClearcoatRoughness, _) => Number(&mut clearcoat.roughness, share),
            (Self::ClearcoatNormalScale, _) => Number(&mut clearcoat.normal_scale, signed),
            (Self::SheenColor, _) => Color(&mut sheen.color, share),
            (Self::SheenRoughness, _) => Number(&mut sheen.roughness, share),
            (Self::Iridescence, _) => Number(&mut iridescence.strength, share),
            (Self::IridescenceIor, _) => Number(&mut iridescence.ior, index),
            (Self::IridescenceMinThickness, _) => Number(&mut iridescence.min_thickness_nm, size),
            (Self::IridescenceMaxThickness, _) => Number(&mut iridescence.thickness_nm, size),
            (Self::Anisotropy, _) => Number(&mut anisotropy.strength, share),
            (Self::AnisotropyRotation, _) => Number(&mut anisotropy.rotation_rad, signed),
            (Self::Transmission, _) => Number(&mut transmission.strength, share),
            (Self::Thickness, _) => Number(&mut transmission.thickness, size),
            (Self::AttenuationColor, _) => Color(&mut transmission.attenuation_color, share),
            (Self::AttenuationDistance, _) => {
                Number(&mut transmission.attenuation_distance_m, [1.0 / LARGEST, f32::MAX])
            }
            _ => return None,
        })
    }

    /// Its one operand, as `material` has it.
    pub fn value_in(self, mut material: Material) -> Vec4 {
        let base_color = material.base_color;
        match self.field(&mut material) {
            Some(Field::Number(number, [_, most])) => Vec4::splat(number.min(most)),
            Some(Field::Color(color, _)) => color.extend(0.0),
            None => base_color,
        }
    }

    /// A spline may overshoot, so each value is held to its range.
    pub fn set(self, material: &mut Material, operands: &[Vec4]) {
        let first = operands[0];
        match (self, self.field(material)) {
            (_, Some(Field::Number(number, [least, most]))) => *number = first.x.clamp(least, most),
            (_, Some(Field::Color(color, [least, most]))) => {
                *color = first.xyz().map(|it| it.clamp(least, most))
            }
            (Self::BaseColor, _) => material.base_color = first.saturate(),
            (Self::Emission, _) => {
                material.emissive = (first.xyz() * operands[1].x).clamp(Vec3::ZERO, Vec3::MAX);
            }
            (Self::TextureTransform(map), _) => {
                if let Some(texture) = &mut material.maps_mut().0[map] {
                    texture.transform =
                        texture_transform(first.xy(), operands[1].x, operands[2].xy());
                }
            }
            _ => {}
        }
    }

    fn is_of_layer(self) -> bool {
        use Target::*;
        !matches!(
            self,
            BaseColor
                | Metallic
                | Roughness
                | NormalScale
                | OcclusionStrength
                | AlphaCutoff
                | Emission
                | TextureTransform(_)
        )
    }
}

/// As `KHR_texture_transform` defines it. The rotation is anticlockwise in a picture whose v points down.
#[doc(hidden)]
pub fn texture_transform(offset: glam::Vec2, rotation_rad: f32, scale: glam::Vec2) -> Affine2 {
    Affine2::from_scale_angle_translation(scale, -rotation_rad, offset)
}

/// What a clip may turn on. A material is drawn throughout as if it had that, so that playing needs no
/// new pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Latent {
    pub layers: bool,
    pub transmission: bool,
}

impl MaterialAnimation {
    /// Each clip that has keyframes in it, once or more.
    pub fn clips(&self) -> impl Iterator<Item = ClipId> {
        let operands = self.0.iter().flat_map(|(_, operands)| operands);
        operands.flat_map(|operand| &operand.keys).map(|keys| keys.clip)
    }

    pub(super) fn with_clips(mut self, own: impl Fn(ClipId) -> ClipId) -> Self {
        let operands = self.0.iter_mut().flat_map(|(_, operands)| operands);
        operands.flat_map(|operand| &mut operand.keys).for_each(|keys| keys.clip = own(keys.clip));
        self
    }

    pub(super) fn latent(&self) -> Latent {
        let targets = || self.0.iter().map(|&(target, _)| target);
        Latent {
            layers: targets().any(Target::is_of_layer),
            transmission: targets().any(|target| target == Target::Transmission),
        }
    }
}

impl Scene {
    /// For a material that no frame has drawn yet. The keyframes have been checked.
    #[doc(hidden)]
    pub fn animate_material(&mut self, id: MaterialId, animation: MaterialAnimation) {
        self.materials[id.index()].latent = animation.latent();
        self.material_animations.insert(id, animation);
        self.record(Edit::Material(id));
    }
}
