//! Materials, with their textures and samplers.

use std::collections::{BTreeMap, HashMap};

use claykiln_scene::scene::{
    AlphaMode, Filter, Image, Material, MaterialId, Sampler, Scene, Texture, Wrap,
    texture_transform,
};
use glam::{UVec2, Vec3, Vec4};

use crate::{
    Result, Warning,
    error::{Place, invalid, warning},
    images::{ImageIds, UsedTexture, sources_of},
    json::{self, Index, TextureInfo},
    layers, specular_glossiness,
    uv_sets::UvSets,
    work::Work,
};

/// The id of each material in use. `None` is the default material.
pub(super) type MaterialIds = HashMap<Option<Index>, MaterialId>;

impl json::Material {
    /// It replaces metallic-roughness, which is then only a fallback, unless the surface is unlit.
    fn specular_glossiness(&self) -> Option<&json::SpecularGlossiness> {
        self.extensions.specular_glossiness.as_deref().filter(|_| self.extensions.unlit.is_none())
    }

    /// The base colour, normal, metallic-roughness, emissive and occlusion maps. The diffuse and
    /// specular-glossiness maps stand in the places of those that they become.
    fn maps(&self) -> [Option<&TextureInfo>; 5] {
        let surface = &self.pbr_metallic_roughness;
        let (color, finish) = match self.specular_glossiness() {
            Some(other) => (&other.diffuse_texture, &other.specular_glossiness_texture),
            None => (&surface.base_color_texture, &surface.metallic_roughness_texture),
        };
        [color, &self.normal_texture, finish, &self.emissive_texture, &self.occlusion_texture]
            .map(Option::as_deref)
    }

    /// The map in this place of the scene's own order: five of its own, and then its layers'.
    pub(super) fn map(&self, place: usize) -> Option<&TextureInfo> {
        let [color, normal, metallic_roughness, emissive, occlusion] = self.maps();
        let own = [color, metallic_roughness, normal, occlusion, emissive];
        own.into_iter().chain(self.extensions.layer_slots()).nth(place)?
    }

    fn graph_maps(&self) -> impl Iterator<Item = (&String, &TextureInfo)> + Clone {
        self.extensions.graph.iter().flat_map(|extension| &extension.textures)
    }

    /// Its own maps, its graph's and then its layers', which is the order in which they claim the two
    /// sets of coordinates.
    pub(super) fn all_maps(&self) -> impl Iterator<Item = &TextureInfo> + Clone {
        let own = self.maps().into_iter().flatten();
        own.chain(self.graph_maps().map(|(_, map)| map)).chain(self.extensions.layer_maps())
    }
}

/// The textures that `materials` read. This checks every index on the way.
pub(super) fn textures_used(
    file: &json::File,
    materials: Vec<Option<Index>>,
) -> Result<Vec<UsedTexture<'_>>> {
    let mut used = Vec::new();
    for index in materials.into_iter().flatten().map(Index::get) {
        let material = &file.materials[index];
        let coat = material.extensions.clearcoat.as_ref();
        let coat_normals = coat.and_then(|coat| coat.clearcoat_normal_texture.as_ref());
        let normal_maps = [material.normal_texture.as_deref(), coat_normals];
        for map in material.all_maps() {
            let json = map.index.of(&file.textures, "textures", Place("materials", index))?;
            let place = Place("textures", map.index.get());
            if let Some(sampler) = json.sampler {
                sampler.of(&file.samplers, "samplers", place)?;
            }
            sources_of(json).try_for_each(|it| it.of(&file.images, "images", place).map(drop))?;
            let is_normal_map = normal_maps.iter().flatten().any(|it| it.index == map.index);
            used.push(UsedTexture { json, is_normal_map });
        }
    }
    Ok(used)
}

pub(super) fn add(
    file: &json::File,
    materials: Vec<Option<Index>>,
    images: &ImageIds,
    scene: &mut Scene,
    work: &mut Work,
    warnings: &mut Vec<Warning>,
) -> Result<MaterialIds> {
    let add = |index: Option<Index>| {
        let place = Place("materials", index.unwrap_or_default().get());
        let mut material = match index {
            Some(_) => material(file, place, images, scene, warnings)?,
            None => Material::default(),
        };
        if let Some(json) = index.and_then(|it| file.materials[it.get()].specular_glossiness()) {
            specular_glossiness::convert(json, &mut material, place, scene, work)?;
        }
        Ok((index, scene.add_material(material).map_err(|error| invalid(place, error))?))
    };
    materials.into_iter().map(add).collect()
}

fn material(
    file: &json::File,
    place: Place,
    images: &ImageIds,
    scene: &mut Scene,
    warnings: &mut Vec<Warning>,
) -> Result<Material> {
    let json = &file.materials[place.1];
    let mut warn = |problem| warnings.push(warning(place, problem));
    let uv_sets = UvSets::of(json);
    let mut texture = |map: &TextureInfo| {
        let texture = &file.textures[map.index.get()];
        let Some(uv_set) = uv_sets.slot_of(map) else {
            warn("a texture on a third set of coordinates is left out");
            return None;
        };
        if sources_of(texture).next().is_none() {
            warn("a texture with no PNG, JPEG, WebP or KTX2 image is left out");
        }
        let image = *sources_of(texture).find_map(|image| images.get(&image))?;
        let sampler = texture.sampler.map(|index| sampler(&file.samplers[index.get()]));
        let json::TextureTransform { offset, rotation, scale, .. } = map.extensions.transform;
        let transform =
            texture_transform(offset.into(), rotation, scale.unwrap_or([1.0; 2]).into());
        let sampler = sampler.unwrap_or_default();
        Some(Texture { image, sampler, uv_set, transform, _non_exhaustive: () })
    };
    let textures = json.maps().map(|map| map.and_then(&mut texture));
    let layered = layers::read(&json.extensions, &mut texture);
    let graph = json.extensions.graph.as_ref().map(|extension| extension.graph.0.clone());
    let graph = graph.transpose().map_err(|error| invalid(place, error))?;
    let graph_textures: BTreeMap<_, _> = json
        .graph_maps()
        .map(|(name, map)| (name.clone(), texture(map).unwrap_or_else(|| white(scene))))
        .collect();
    let alpha_mode = match json.alpha_mode {
        None | Some(json::AlphaMode::Opaque) => AlphaMode::Opaque,
        Some(json::AlphaMode::Mask) => AlphaMode::Mask(json.alpha_cutoff.unwrap_or(0.5)),
        Some(json::AlphaMode::Blend) => AlphaMode::Blend,
    };

    let surface = &json.pbr_metallic_roughness;
    let share = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let strength = json.extensions.emission.emissive_strength.unwrap_or(1.0);
    let emissive = Vec3::from(json.emissive_factor) * strength;
    let normal_scale = json.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0);
    let transforms_are_finite = (textures.iter().flatten())
        .chain(graph_textures.values())
        .chain(layered.textures())
        .all(|map| map.transform.is_finite());
    if !(emissive.is_finite() && normal_scale.is_finite() && transforms_are_finite) {
        return Err(invalid(place, "a number is too large for single precision"));
    }
    let [base_color, normal, metallic_roughness, emission, occlusion] = textures;
    Ok(Material {
        name: json.name.clone(),
        base_color: surface.base_color_factor.map_or(Vec4::ONE, Vec4::from).saturate(),
        base_color_texture: base_color,
        metallic: share(surface.metallic_factor),
        roughness: share(surface.roughness_factor),
        metallic_roughness_texture: metallic_roughness,
        normal_texture: normal,
        normal_scale,
        occlusion_texture: occlusion,
        occlusion_strength: share(json.occlusion_texture.as_ref().and_then(|map| map.strength)),
        emissive: emissive.max(Vec3::ZERO),
        emissive_texture: emission,
        alpha_mode,
        double_sided: json.double_sided,
        unlit: json.extensions.unlit.is_some(),
        graph,
        graph_textures,
        ..layered
    })
}

/// What a graph reads in place of a texture that is left out. Its shape suits a 3D or cube node too.
fn white(scene: &mut Scene) -> Texture {
    Texture::new(scene.add_image(Image::from_fn(UVec2::new(1, 6), |_| [255; 4])))
}

/// The codes are OpenGL's. One that is absent or unknown gives the default.
fn sampler(json: &json::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = [json.wrap_s, json.wrap_t].map(|code| match code.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let (minify, mip) = match json.min_filter.0 {
        9728 => (Nearest, None),
        9729 => (Linear, None),
        9984 => (Nearest, Some(Nearest)),
        9985 => (Linear, Some(Nearest)),
        9986 => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if json.mag_filter.0 == 9728 { Nearest } else { Linear };
    Sampler { wrap, magnify, minify, mip, _non_exhaustive: () }
}
