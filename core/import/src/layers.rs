//! The material extensions that add to metallic-roughness. A number past its range is clamped.

use claykiln_scene::scene::{
    Anisotropy, Clearcoat, Iridescence, Material, Sheen, Specular, Texture,
};
use glam::Vec3;

use crate::json::{MaterialExtensions, TextureInfo};

const LARGEST: f32 = Material::LARGEST;

impl MaterialExtensions {
    /// Every map that [`read`] asks for. An unlit material has no layers.
    pub(super) fn layer_maps(&self) -> impl Iterator<Item = &TextureInfo> + Clone {
        self.layer_slots().into_iter().flatten().filter(|_| self.unlit.is_none())
    }

    pub(super) fn layer_slots(&self) -> [Option<&TextureInfo>; 12] {
        let Self { specular, clearcoat, sheen, iridescence, .. } = self;
        let maps = [
            specular.as_ref().map(|it| &it.specular_texture),
            specular.as_ref().map(|it| &it.specular_color_texture),
            clearcoat.as_ref().map(|it| &it.clearcoat_texture),
            clearcoat.as_ref().map(|it| &it.clearcoat_roughness_texture),
            clearcoat.as_ref().map(|it| &it.clearcoat_normal_texture),
            sheen.as_ref().map(|it| &it.sheen_color_texture),
            sheen.as_ref().map(|it| &it.sheen_roughness_texture),
            iridescence.as_ref().map(|it| &it.iridescence_texture),
            iridescence.as_ref().map(|it| &it.iridescence_thickness_texture),
            self.anisotropy.as_ref().map(|it| &it.anisotropy_texture),
            self.transmission.as_ref().map(|it| &it.transmission_texture),
            self.volume.as_ref().map(|it| &it.thickness_texture),
        ];
        maps.map(|map| map?.as_ref())
    }
}

/// A material that has the layers of `json`, and is otherwise the default.
pub(super) fn read(
    json: &MaterialExtensions,
    mut texture: impl FnMut(&TextureInfo) -> Option<Texture>,
) -> Material {
    let mut material = Material::default();
    if json.unlit.is_some() {
        return material;
    }
    let mut map = |map: &Option<TextureInfo>| map.as_ref().and_then(&mut texture);
    if let Some(ior) = json.ior.as_ref().and_then(|json| json.ior) {
        material.ior = if ior == 0.0 { ior } else { ior.clamp(1.0, LARGEST) };
    }
    if let Some(json) = &json.specular {
        material.specular = Specular {
            strength: share(json.specular_factor, 1.0),
            strength_texture: map(&json.specular_texture),
            color: sizes(json.specular_color_factor, 1.0),
            color_texture: map(&json.specular_color_texture),
            _non_exhaustive: (),
        };
    }
    if let Some(json) = &json.clearcoat {
        let normals = &json.clearcoat_normal_texture;
        material.clearcoat = Clearcoat {
            strength: share(json.clearcoat_factor, 0.0),
            strength_texture: map(&json.clearcoat_texture),
            roughness: share(json.clearcoat_roughness_factor, 0.0),
            roughness_texture: map(&json.clearcoat_roughness_texture),
            normal_texture: map(normals),
            normal_scale: signed(normals.as_ref().and_then(|map| map.scale), 1.0),
            _non_exhaustive: (),
        };
    }
    if let Some(json) = &json.sheen {
        material.sheen = Sheen {
            color: sizes(json.sheen_color_factor, 0.0).saturate(),
            color_texture: map(&json.sheen_color_texture),
            roughness: share(json.sheen_roughness_factor, 0.0),
            roughness_texture: map(&json.sheen_roughness_texture),
            _non_exhaustive: (),
        };
    }
    if let Some(json) = &json.iridescence {
        let usual = Iridescence::default();
        material.iridescence = Iridescence {
            strength: share(json.iridescence_factor, 0.0),
            strength_texture: map(&json.iridescence_texture),
            ior: size(json.iridescence_ior, usual.ior).max(1.0),
            thickness_nm: size(json.iridescence_thickness_maximum, usual.thickness_nm),
            min_thickness_nm: size(json.iridescence_thickness_minimum, usual.min_thickness_nm),
            thickness_texture: map(&json.iridescence_thickness_texture),
            _non_exhaustive: (),
        };
    }
    if let Some(json) = &json.anisotropy {
        material.anisotropy = Anisotropy {
            strength: share(json.anisotropy_strength, 0.0),
            rotation_rad: signed(json.anisotropy_rotation, 0.0),
            texture: map(&json.anisotropy_texture),
            _non_exhaustive: (),
        };
    }
    let glass = &mut material.transmission;
    if let Some(json) = &json.transmission {
        glass.strength = share(json.transmission_factor, 0.0);
        glass.strength_texture = map(&json.transmission_texture);
    }
    if let Some(json) = &json.volume {
        glass.thickness = size(json.thickness_factor, 0.0);
        glass.thickness_texture = map(&json.thickness_texture);
        glass.attenuation_color = sizes(json.attenuation_color, 1.0).saturate();
        // Exporters write 0 for none.
        let distance = json.attenuation_distance.filter(|&distance| distance > 0.0);
        glass.attenuation_distance_m = distance.unwrap_or(f32::INFINITY).max(1.0 / LARGEST);
    }
    if let Some(json) = &json.subsurface {
        material.scattering_distance_m = sizes(json.scattering_distance, 0.0);
    }
    material
}

fn signed(number: Option<f32>, default: f32) -> f32 {
    number.unwrap_or(default).clamp(-LARGEST, LARGEST)
}

fn size(number: Option<f32>, default: f32) -> f32 {
    signed(number, default).max(0.0)
}

fn sizes(numbers: Option<[f32; 3]>, default: f32) -> Vec3 {
    numbers.map_or(Vec3::splat(default), Vec3::from).clamp(Vec3::ZERO, Vec3::splat(LARGEST))
}

fn share(number: Option<f32>, default: f32) -> f32 {
    size(number, default).min(1.0)
}
