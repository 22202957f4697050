//! Turns `KHR_materials_pbrSpecularGlossiness` into a dielectric with the same response.
//!
//! With an infinite index of refraction, the specular colour is all that decides what is reflected.
//! Only glossiness needs a new image: it is in alpha, and roughness is its opposite, in green.

use claykiln_scene::scene::{Image, Material, Scene, Specular, Texture};
use glam::{Vec3, Vec4};

use crate::{
    Result,
    error::{Place, invalid},
    json, memory,
    work::Work,
};

/// `material` comes with the diffuse map as its base colour map, and the specular-glossiness map as
/// its metallic-roughness map.
pub(super) fn convert(
    json: &json::SpecularGlossiness,
    material: &mut Material,
    place: Place,
    scene: &mut Scene,
    work: &mut Work,
) -> Result<()> {
    let glossiness = json.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let color = json.specular_factor.map_or(Vec3::ONE, Vec3::from).saturate();
    let color_texture = material.metallic_roughness_texture.take();
    material.base_color = json.diffuse_factor.map_or(Vec4::ONE, Vec4::from).saturate();
    material.specular = Specular { color, color_texture, ..Specular::default() };
    (material.ior, material.metallic, material.roughness) = (0.0, 0.0, 1.0 - glossiness);

    let Some((map, image)) = color_texture.and_then(|it| Some((it, scene.image(it.image)?))) else {
        return Ok(());
    };
    work.reserve(place, memory::TEXEL_BYTES * u64::from(image.size().element_product()))?;
    let rough =
        |texel: &[u8; 4]| [0, 255 - (glossiness * f32::from(texel[3])).round() as u8, 0, 255];
    let image = Image::from_rgba8(image.size(), image.pixels().iter().flat_map(rough).collect());
    let image = scene.add_image(image.map_err(|error| invalid(place, error))?);
    material.metallic_roughness_texture = Some(Texture { image, ..map });
    material.roughness = 1.0;
    Ok(())
}
