//! What glTF's material extensions add to metallic-roughness. Each default changes nothing.

use glam::Vec3;

use super::{Encoding, Material, SceneError, Texture};

/// How strongly a dielectric reflects, and in which colour: `KHR_materials_specular`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    /// From 0, which reflects nothing at any angle, to 1.
    pub strength: f32,
    /// Alpha multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// Multiplies what is reflected head on. It is linear, and may exceed 1.
    pub color: Vec3,
    /// sRGB, multiplied into `color`.
    pub color_texture: Option<Texture>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Specular {
    fn default() -> Self {
        Self {
            strength: 1.0,
            strength_texture: None,
            color: Vec3::ONE,
            color_texture: None,
            _non_exhaustive: (),
        }
    }
}

/// A varnish over everything else: `KHR_materials_clearcoat`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearcoat {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// Red multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Green multiplies `roughness`.
    pub roughness_texture: Option<Texture>,
    /// Its own normal in tangent space. Without one it is smooth, whatever lies below.
    pub normal_texture: Option<Texture>,
    /// Multiplies that map's x and y.
    pub normal_scale: f32,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            strength: 0.0,
            strength_texture: None,
            roughness: 0.0,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            _non_exhaustive: (),
        }
    }
}

/// The fibres of a cloth, which brighten its outline: `KHR_materials_sheen`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sheen {
    /// Linear, from black, for none, to white.
    pub color: Vec3,
    /// sRGB, multiplied into `color`.
    pub color_texture: Option<Texture>,
    /// From 0, which keeps it to the very outline, to 1.
    pub roughness: f32,
    /// Alpha multiplies `roughness`.
    pub roughness_texture: Option<Texture>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// A film so thin that its reflections interfere: `KHR_materials_iridescence`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iridescence {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// Red multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// The film's index of refraction, at least 1.
    pub ior: f32,
    /// The film's thickness.
    pub thickness_nm: f32,
    /// Its thickness where the map is 0.
    pub min_thickness_nm: f32,
    /// Green goes from `min_thickness_nm` to `thickness_nm`.
    pub thickness_texture: Option<Texture>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Iridescence {
    fn default() -> Self {
        Self {
            strength: 0.0,
            strength_texture: None,
            ior: 1.3,
            thickness_nm: 400.0,
            min_thickness_nm: 100.0,
            thickness_texture: None,
            _non_exhaustive: (),
        }
    }
}

/// Grooves that stretch a highlight: `KHR_materials_anisotropy`. The geometry needs tangents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anisotropy {
    /// From 0, for none, to 1, which is fully rough in the direction of the stretch.
    pub strength: f32,
    /// That direction, from the tangent toward the bitangent.
    pub rotation_rad: f32,
    /// Red and green hold a direction, which `rotation_rad` turns. Blue multiplies `strength`.
    pub texture: Option<Texture>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// Light that passes through: `KHR_materials_transmission` and `KHR_materials_volume`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transmission {
    /// The share of the diffuse light that is replaced by what lies behind, from 0 to 1.
    pub strength: f32,
    /// Red multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// How far light travels inside, in the mesh's units. At 0 the wall is thin, and bends none.
    pub thickness: f32,
    /// Green multiplies `thickness`.
    pub thickness_texture: Option<Texture>,
    /// The linear colour that is left of white light after `attenuation_distance_m`.
    pub attenuation_color: Vec3,
    /// More than 0. It may be infinite.
    pub attenuation_distance_m: f32,
}

impl Default for Transmission {
    fn default() -> Self {
        Self {
            strength: 0.0,
            strength_texture: None,
            thickness: 0.0,
            thickness_texture: None,
            attenuation_color: Vec3::ONE,
            attenuation_distance_m: f32::INFINITY,
        }
    }
}

impl Material {
    /// That of glass and most plastics, which reflect 4% head on.
    pub(crate) const USUAL_IOR: f32 = 1.5;
    /// The limit of a layer's number that has no other. Products of a few stay finite.
    #[doc(hidden)]
    pub const LARGEST: f32 = 1e6;

    /// Whether it is more than metallic-roughness.
    #[doc(hidden)]
    pub fn has_layers(&self) -> bool {
        let strengths = [
            self.clearcoat.strength,
            self.sheen.color.max_element(),
            self.iridescence.strength,
            self.anisotropy.strength,
            self.transmission.strength,
            self.scattering_distance_m.max_element(),
        ];
        let reflects_as_usual = self.ior == Self::USUAL_IOR && self.specular == Specular::default();
        !self.unlit
            && (self.latent.layers
                || !reflects_as_usual
                || strengths.iter().any(|&strength| strength > 0.0))
    }

    /// Whether it shows what lies behind it.
    #[doc(hidden)]
    pub fn transmits(&self) -> bool {
        !self.unlit && (self.latent.transmission || self.transmission.strength > 0.0)
    }

    /// Whether light spreads below its surface.
    #[doc(hidden)]
    pub fn scatters(&self) -> bool {
        !self.unlit && self.scattering_distance_m != Vec3::ZERO
    }

    /// A shadow map holds all or nothing, so a thin pane that lets half the light through casts none.
    #[doc(hidden)]
    pub fn casts_shadow(&self) -> bool {
        let Transmission { strength, strength_texture, thickness, .. } = self.transmission;
        let share = strength * (1.0 - self.metallic) * self.base_color.truncate().max_element();
        !(self.transmits() && thickness == 0.0 && strength_texture.is_none() && share >= 0.5)
    }

    /// The layers' maps, in the order that the shaders number them. One that is read for its alpha
    /// counts as sRGB, so that it shares an image with its layer's colour.
    #[doc(hidden)]
    pub fn layer_maps(&self) -> [(Option<&Texture>, Encoding); 12] {
        use Encoding::{Linear, Srgb};
        [
            (&self.specular.strength_texture, Srgb),
            (&self.specular.color_texture, Srgb),
            (&self.clearcoat.strength_texture, Linear),
            (&self.clearcoat.roughness_texture, Linear),
            (&self.clearcoat.normal_texture, Linear),
            (&self.sheen.color_texture, Srgb),
            (&self.sheen.roughness_texture, Srgb),
            (&self.iridescence.strength_texture, Linear),
            (&self.iridescence.thickness_texture, Linear),
            (&self.anisotropy.texture, Linear),
            (&self.transmission.strength_texture, Linear),
            (&self.transmission.thickness_texture, Linear),
        ]
        .map(|(texture, encoding)| (texture.as_ref(), encoding))
    }

    pub(super) fn check_layers(&self) -> Result<(), SceneError> {
        let Self { specular, clearcoat, sheen, iridescence, anisotropy, transmission, .. } = self;
        let (share, size) = ([0.0, 1.0], [0.0, Self::LARGEST]);
        let (index, signed) = ([1.0, Self::LARGEST], [-Self::LARGEST, Self::LARGEST]);
        let distance = [1.0 / Self::LARGEST, f32::INFINITY];
        let check = |name: &str, values: &[f32], [least, most]: [f32; 2]| {
            let stray = values.iter().find(|value| !(least..=most).contains(value));
            stray.map_or(Ok(()), |value| {
                let problem =
                    format!("its {name} has {value}, which is not from {least} to {most}");
                Err(SceneError::Invalid { what: "material", problem })
            })
        };
        check("ior", &[self.ior], if self.ior == 0.0 { size } else { index })?;
        check("specular.strength", &[specular.strength], share)?;
        check("specular.color", specular.color.as_ref(), size)?;
        check("clearcoat.strength", &[clearcoat.strength], share)?;
        check("clearcoat.roughness", &[clearcoat.roughness], share)?;
        check("clearcoat.normal_scale", &[clearcoat.normal_scale], signed)?;
        check("sheen.color", sheen.color.as_ref(), share)?;
        check("sheen.roughness", &[sheen.roughness], share)?;
        check("iridescence.strength", &[iridescence.strength], share)?;
        check("iridescence.ior", &[iridescence.ior], index)?;
        check("iridescence.thickness_nm", &[iridescence.thickness_nm], size)?;
        check("iridescence.min_thickness_nm", &[iridescence.min_thickness_nm], size)?;
        check("anisotropy.strength", &[anisotropy.strength], share)?;
        check("anisotropy.rotation_rad", &[anisotropy.rotation_rad], signed)?;
        check("transmission.strength", &[transmission.strength], share)?;
        check("transmission.thickness", &[transmission.thickness], size)?;
        check("transmission.attenuation_color", transmission.attenuation_color.as_ref(), share)?;
        let reach = [transmission.attenuation_distance_m];
        check("transmission.attenuation_distance_m", &reach, distance)?;
        check("scattering_distance_m", self.scattering_distance_m.as_ref(), size)
    }
}
