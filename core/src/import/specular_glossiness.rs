//! Turns `KHR_materials_pbrSpecularGlossiness` into metallic-roughness, by the conversion that
//! Khronos publishes with the extension.
//!
//! It is exact for metals and for dielectrics that reflect 4%. It is not linear, so a material whose
//! metalness may vary gets new images, converted texel by texel.

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    Result, Warning,
    error::{Place, invalid, warning},
    json,
    work::Work,
};
use crate::scene::{Encoding, Image, Material, Scene, Texture};

/// What metallic-roughness has every dielectric reflect head on.
const DIELECTRIC: f32 = 0.04;

/// A surface in linear values: diffuse colour with alpha, and specular colour with glossiness.
#[derive(Clone, Copy)]
struct Surface {
    diffuse: Vec4,
    specular: Vec4,
}

impl Surface {
    /// The root of a quadratic, at which both models are equally bright in both their parts.
    fn metallic(self) -> f32 {
        let specular = brightness(self.specular.truncate());
        if specular <= DIELECTRIC {
            return 0.0;
        }
        let b = brightness(self.dielectric_color()) + specular - 2.0 * DIELECTRIC;
        let c = DIELECTRIC - specular;
        (((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0)
    }

    /// The base colour with which a dielectric scatters as much light.
    fn dielectric_color(self) -> Vec3 {
        let unreflected = 1.0 - self.specular.truncate().max_element();
        self.diffuse.truncate() * unreflected / (1.0 - DIELECTRIC)
    }

    /// Base colour, metallic and roughness.
    fn converted(self) -> (Vec4, f32, f32) {
        let metallic = self.metallic();
        let by_diffuse = self.dielectric_color() / (1.0 - metallic).max(f32::EPSILON);
        let by_specular =
            (self.specular.truncate() - DIELECTRIC * (1.0 - metallic)) / metallic.max(f32::EPSILON);
        let weight = metallic * metallic;
        let color = by_diffuse * (1.0 - weight) + by_specular * weight;
        (color.extend(self.diffuse.w).saturate(), metallic, 1.0 - self.specular.w)
    }
}

fn brightness(color: Vec3) -> f32 {
    (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt()
}

/// `material` comes with the diffuse map as its base colour map, and the specular-glossiness map as
/// its metallic-roughness map.
pub(super) fn convert(
    json: &json::SpecularGlossiness,
    material: &mut Material,
    place: Place,
    scene: &mut Scene,
    work: &mut Work,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let specular = json.specular_factor.map_or(Vec3::ONE, Vec3::from);
    let factors = Surface {
        diffuse: json.diffuse_factor.map_or(Vec4::ONE, Vec4::from).saturate(),
        specular: specular.extend(json.glossiness_factor.unwrap_or(1.0)).saturate(),
    };
    let (diffuse, mut specular) =
        (material.base_color_texture, material.metallic_roughness_texture.take());
    if diffuse
        .zip(specular)
        .is_some_and(|(a, b)| a.uv_set != b.uv_set || a.transform != b.transform)
    {
        let problem = "its specular-glossiness map lies unlike its diffuse map, and is left out";
        warnings.push(warning(place, problem));
        specular = None;
    }
    // Without metal the base colour is a multiple of the diffuse, so that map serves as it is.
    let varying = specular.or(diffuse.filter(|_| factors.metallic() > 0.0));
    let Some(pattern) = varying else {
        (material.base_color, material.metallic, material.roughness) = factors.converted();
        return Ok(());
    };

    let images = [diffuse, specular].map(|map| scene.image(map?.image));
    let size = images.iter().flatten().fold(UVec2::ONE, |size, image| size.max(image.size()));
    work.reserve(place, 2 * 4 * u64::from(size.element_product()))?;
    let [colors, others] = converted_texels(factors, images, size);
    let mut add = |pattern: Texture, texels: Vec<[u8; 4]>| -> Result<_> {
        let image = Image::from_rgba8(size, texels.into_flattened());
        let image = scene.add_image(image.map_err(|error| invalid(place, error))?);
        Ok(Some(Texture { image, ..pattern }))
    };
    material.base_color_texture = add(diffuse.unwrap_or(pattern), colors)?;
    material.metallic_roughness_texture = add(pattern, others)?;
    (material.base_color, material.metallic, material.roughness) = (Vec4::ONE, 1.0, 1.0);
    Ok(())
}

/// The base colour map and the metallic-roughness map. A smaller image lends its nearest texel.
fn converted_texels(
    factors: Surface,
    [diffuse, specular]: [Option<&Image>; 2],
    size: UVec2,
) -> [Vec<[u8; 4]>; 2] {
    let convert = |index: u32| {
        let centre = 2 * UVec2::new(index % size.x, index / size.x) + 1;
        let read = |image: &Image| {
            let at = centre * image.size() / (2 * size);
            Encoding::Srgb.decode(image.pixels()[(at.y * image.size().x + at.x) as usize])
        };
        let (color, metallic, roughness) = Surface {
            diffuse: factors.diffuse * diffuse.map_or(Vec4::ONE, read),
            specular: factors.specular * specular.map_or(Vec4::ONE, read),
        }
        .converted();
        let others = Vec4::new(0.0, roughness, metallic, 1.0);
        (Encoding::Srgb.encode(color), Encoding::Linear.encode(others))
    };
    let texels: (_, _) = (0..size.element_product()).into_par_iter().map(convert).unzip();
    texels.into()
}
