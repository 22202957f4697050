//! Materials on the device.

use glam::{UVec2, Vec3};

use super::{
    heap::{Room, Writer},
    textures::Textures,
};
use crate::{
    layout::{
        self, BLENDS_LEVELS, IS_DOUBLE_SIDED, IS_MASKED, IS_SRGB, IS_UNLIT, Map, SHOWS_REFLECTION,
        USES_UV1, quads_of,
    },
    mips,
    plan::SamplerDescription,
    renderer::RenderError,
    scene::{AlphaMode, Encoding, Filter, Material, MaterialId, Scene, Texture},
    shaders::Features,
};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
struct Record {
    numbers: layout::Material,
    maps: [Map; 5],
}

/// Where the materials lie.
pub(super) struct Materials {
    first: u32,
}

impl Materials {
    pub fn new(scene: &Scene, room: &mut Room) -> Self {
        Self { first: room.reserve::<Record>(scene.materials.len()) }
    }

    pub fn at(&self, material: MaterialId) -> u32 {
        self.first + material.0 * quads_of::<Record>()
    }

    pub fn write(
        &self,
        scene: &Scene,
        textures: &Textures,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let mut at = self.first;
        for material in &scene.materials {
            let maps = material.maps();
            let numbers = layout::Material {
                base_color: material.base_color,
                emissive: material.emissive,
                maps: (0..)
                    .zip(&maps)
                    .map(|(index, (map, _))| u32::from(map.is_some()) << index)
                    .sum(),
                metallic: material.metallic,
                roughness: material.roughness,
                normal_scale: material.normal_scale,
                occlusion_strength: material.occlusion_strength,
                alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode {
                    cutoff
                } else {
                    0.0
                },
                unused_a: 0,
                unused_b: UVec2::ZERO,
            };
            let maps = maps.map(|(texture, encoding)| {
                texture.map_or_else(Map::default, |texture| map(scene, textures, texture, encoding))
            });
            at = out.quads(at, &[Record { numbers, maps }])?;
        }
        Ok(())
    }
}

fn map(scene: &Scene, textures: &Textures, texture: &Texture, encoding: Encoding) -> Map {
    let Texture { image, sampler, uv_set, transform } = *texture;
    let size = scene.images[image.index()].size();
    let row = |row: usize| {
        Vec3::new(transform.x_axis[row], transform.y_axis[row], transform.translation[row])
    };
    let index = |filter| SamplerDescription::new(filter, sampler.wrap).index() as u32;
    Map {
        u: row(0),
        image: textures.handle(image, encoding),
        v: row(1),
        options: bits([
            (USES_UV1, uv_set == 1),
            (IS_SRGB, encoding == Encoding::Srgb),
            (BLENDS_LEVELS, sampler.mip == Some(Filter::Linear)),
        ]),
        size: size.as_vec2(),
        last_level: sampler.mip.map_or(0, |_| mips::level_count(size) - 1) as f32,
        samplers: index(sampler.magnify) | index(sampler.minify) << 16,
    }
}

fn bits<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}

/// The flags that a material gives its instances.
pub(super) fn instance_flags(material: &Material) -> u32 {
    bits([
        (IS_DOUBLE_SIDED, material.double_sided),
        (IS_MASKED, material.alpha_mode != AlphaMode::Opaque),
        (IS_UNLIT, material.unlit),
        (SHOWS_REFLECTION, material.planar_reflection),
    ])
}

/// What the shaders must be able to do for a material.
pub(super) fn features(material: &Material) -> Features {
    let mut features = Features::empty();
    features.set(Features::MASKS, material.alpha_mode != AlphaMode::Opaque);
    features.set(Features::DETAIL_MAPS, material.maps()[1..].iter().any(|(map, _)| map.is_some()));
    features.set(Features::MIRROR, material.planar_reflection);
    features
}
