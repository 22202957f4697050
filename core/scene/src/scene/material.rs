//! glTF's metallic-roughness material, and how it samples images.

use std::{collections::BTreeMap, mem};

use glam::{Affine2, UVec2, Vec3, Vec4};

use super::{
    Anisotropy, Clearcoat, Encoding, ImageId, Iridescence, Sampler, Scene, SceneError, Sheen,
    Specular, Transmission, material_animation::Latent,
};
use crate::{
    graph::{Graph, GraphTexture, Output},
    texture::mips::Alpha,
};

/// How a surface reflects and emits light. The default is glTF's: white, metallic and rough.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// A name for people.
    pub name: Option<String>,
    /// Linear RGBA.
    pub base_color: Vec4,
    /// sRGB colour and linear alpha, multiplied into `base_color`.
    pub base_color_texture: Option<Texture>,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Green multiplies `roughness` and blue `metallic`.
    pub metallic_roughness_texture: Option<Texture>,
    /// A normal in tangent space.
    pub normal_texture: Option<Texture>,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// Red dims the light from the environment.
    pub occlusion_texture: Option<Texture>,
    /// From 0, which ignores the occlusion map, to 1.
    pub occlusion_strength: f32,
    /// Linear radiance.
    pub emissive: Vec3,
    /// sRGB, multiplied into `emissive`.
    pub emissive_texture: Option<Texture>,
    /// The index of refraction of what is not metal: at least 1, or else 0, which stands for
    /// infinity and reflects all of `specular.color`.
    pub ior: f32,
    /// How what is not metal reflects.
    pub specular: Specular,
    /// A varnish.
    pub clearcoat: Clearcoat,
    /// The fibres of a cloth.
    pub sheen: Sheen,
    /// A thin film.
    pub iridescence: Iridescence,
    /// The grain of a brushed surface.
    pub anisotropy: Anisotropy,
    /// Glass and liquids.
    pub transmission: Transmission,
    /// How far red, green and blue light spread below the surface, where the view's
    /// [effects](crate::view::Effects::subsurface) allow. Skin has about 3.7, 1.4 and 0.7 mm.
    pub scattering_distance_m: Vec3,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn, and cast shadows.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// Whether the surface lies in the scene's [`Mirror`](super::Mirror) and shows its reflection.
    pub planar_reflection: bool,
    /// Each of its outputs replaces one of the values above, with its map and the vertex colour.
    pub graph: Option<Graph>,
    /// The textures that the graph's image nodes name as their `file`.
    pub graph_textures: BTreeMap<String, Texture>,
    #[doc(hidden)]
    pub latent: Latent,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: None,
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            ior: Self::USUAL_IOR,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            iridescence: Iridescence::default(),
            anisotropy: Anisotropy::default(),
            transmission: Transmission::default(),
            scattering_distance_m: Vec3::ZERO,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            planar_reflection: false,
            graph: None,
            graph_textures: BTreeMap::new(),
            latent: Latent::default(),
        }
    }
}

impl Material {
    /// An opaque surface of one linear colour.
    pub fn plain(color: Vec3, metallic: f32, roughness: f32) -> Self {
        Self { base_color: color.extend(1.0), metallic, roughness, ..Self::default() }
    }

    /// The base colour, metallic-roughness, normal, occlusion and emissive maps, in that order.
    #[doc(hidden)]
    pub fn maps(&self) -> [(Option<&Texture>, Encoding); 5] {
        [
            (self.base_color_texture.as_ref(), Encoding::Srgb),
            (self.metallic_roughness_texture.as_ref(), Encoding::Linear),
            (self.normal_texture.as_ref(), Encoding::Linear),
            (self.occlusion_texture.as_ref(), Encoding::Linear),
            (self.emissive_texture.as_ref(), Encoding::Srgb),
        ]
    }

    /// What the alpha of its base colour map is to that map's colour.
    #[doc(hidden)]
    pub fn base_alpha(&self) -> Alpha {
        let hides = match self.alpha_mode {
            AlphaMode::Opaque => false,
            AlphaMode::Mask(cutoff) => cutoff > 0.0,
            AlphaMode::Blend => true,
        };
        if hides && !self.graph_sets(Output::Alpha) { Alpha::Coverage } else { Alpha::Unrelated }
    }

    /// If it is a mask with a map, how many of that map's mip levels its alpha test reads.
    #[doc(hidden)]
    pub fn mask_levels(&self, scene: &Scene) -> Option<u32> {
        let (AlphaMode::Mask(cutoff), Some(map)) = (self.alpha_mode, self.base_color_texture)
        else {
            return None;
        };
        Some(scene.images[map.image.index()].mask_levels(cutoff / self.base_color.w))
    }

    pub(crate) fn graph_sets(&self, output: Output) -> bool {
        self.graph.as_ref().is_some_and(|graph| graph.program().outputs.contains_key(&output))
    }

    /// Every texture that it names, whether or not its graph reads it.
    #[doc(hidden)]
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let maps = self.maps().into_iter().chain(self.layer_maps());
        maps.filter_map(|(texture, _)| texture).chain(self.graph_textures.values())
    }

    pub(super) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let (maps, of_graph) = self.maps_mut();
        maps.into_iter().flatten().chain(of_graph.values_mut())
    }

    /// Its own [maps](Self::maps) and then its [layers'](Self::layer_maps); and its graph's textures.
    pub(super) fn maps_mut(
        &mut self,
    ) -> ([&mut Option<Texture>; 17], &mut BTreeMap<String, Texture>) {
        let maps = [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
            &mut self.specular.strength_texture,
            &mut self.specular.color_texture,
            &mut self.clearcoat.strength_texture,
            &mut self.clearcoat.roughness_texture,
            &mut self.clearcoat.normal_texture,
            &mut self.sheen.color_texture,
            &mut self.sheen.roughness_texture,
            &mut self.iridescence.strength_texture,
            &mut self.iridescence.thickness_texture,
            &mut self.anisotropy.texture,
            &mut self.transmission.strength_texture,
            &mut self.transmission.thickness_texture,
        ];
        (maps, &mut self.graph_textures)
    }

    /// Whether an instance needs to know nothing new if its material changes from this to `other`.
    pub(super) fn is_drawn_like(&self, other: &Self) -> bool {
        let traits = |it: &Self| {
            let switches = [it.double_sided, it.unlit, it.planar_reflection];
            let graph = it.graph.as_ref().map(|_| (it.reach(), it.graph_shapes_shadow()));
            (mem::discriminant(&it.alpha_mode), switches, graph, it.transmits(), it.casts_shadow())
        };
        traits(self) == traits(other)
    }

    /// The textures that the graph reads, in its program's order. A scene's materials bind them all.
    #[doc(hidden)]
    pub fn graph_maps(&self) -> impl Iterator<Item = (&Texture, &GraphTexture)> {
        self.graph_reads().filter_map(|read| Some((self.graph_textures.get(&read.name)?, read)))
    }

    /// The most that the graph moves a vertex along each of the world's axes.
    #[doc(hidden)]
    pub fn reach(&self) -> Vec3 {
        self.graph.as_ref().map_or(Vec3::ZERO, |graph| graph.program().reach)
    }

    /// Whether the graph moves the surface or cuts it, which its shadow then shows.
    #[doc(hidden)]
    pub fn graph_shapes_shadow(&self) -> bool {
        let cuts = self.alpha_mode != AlphaMode::Opaque;
        self.graph_sets(Output::VertexOffset) || (cuts && self.graph_sets(Output::Alpha))
    }

    /// Checks that each texture that the graph reads is bound to an image of the right shape.
    pub(super) fn check_graph_textures(
        &self,
        size_of: impl Fn(ImageId) -> UVec2,
    ) -> Result<(), SceneError> {
        self.graph_reads().try_for_each(|GraphTexture { name, stacking, .. }| {
            let checked = match self.graph_textures.get(name) {
                Some(texture) => stacking.check(size_of(texture.image)),
                None => Err("the material has none of that name".into()),
            };
            checked.map_err(|problem| SceneError::Invalid {
                what: "material",
                problem: format!("its graph reads the texture {name:?}, but {problem}"),
            })
        })
    }

    fn graph_reads(&self) -> impl Iterator<Item = &GraphTexture> {
        self.graph.iter().flat_map(|graph| &graph.program().textures)
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is cut away where alpha is below this value.
    Mask(f32),
    /// The surface covers that share of what is behind it. Where alpha is 0.5 or more it is also
    /// labelled and picked, and casts a shadow.
    Blend,
}

/// An image, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// The pixels.
    pub image: ImageId,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the geometry's two sets of coordinates to use.
    pub uv_set: usize,
    /// Applied to those coordinates.
    pub transform: Affine2,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Texture {
    /// `image`, repeated and filtered trilinearly, at the first set of coordinates.
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: Affine2::IDENTITY,
            _non_exhaustive: (),
        }
    }
}
