//! Materials on the device, and the descriptors that each needs.

use claykiln_plan::{BLOCK_ALIGNMENT, SamplerDescription, TableArray, TableEntry};
use claykiln_scene::{
    scene::{AlphaMode, Encoding, Filter, Material, MaterialId, Scene, Texture},
    texture::Stacking,
};
use glam::{Vec2, Vec3, Vec4};

use super::{
    Allocators,
    allocator::{Allocated, Reservation},
    buffers::Writer,
    table::{Descriptor, Table},
    textures::{Reading, Textures},
};
use crate::{
    choices::Tier,
    error::RenderError,
    layout::{
        self, BLENDS_LEVELS, IS_BLENDED, IS_DOUBLE_SIDED, IS_MASKED, IS_SRGB, IS_UNLIT,
        MASK_LEVELS_BIT, Map, QUAD_BYTES, SHOWS_REFLECTION, USES_UV1,
    },
};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
struct Record {
    numbers: layout::Material,
    maps: [Map; 5],
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
struct LayersRecord {
    numbers: layout::Layers,
    maps: [Map; 12],
}

/// Where a material's graph has its own parts.
#[derive(Clone, Copy)]
struct GraphPlaces {
    /// How many maps and parameters they hold.
    counts: [usize; 2],
    maps: u32,
    parameters: u32,
    /// On the bindless tier, if it has parameters: their descriptor, and the word of its slot.
    block: Option<(Descriptor, u32)>,
}

struct Placed {
    /// It never moves, so that a material changes with no word to its instances.
    at: Allocated<u32>,
    layers: Option<Allocated<u32>>,
    graph: Option<Allocated<GraphPlaces>>,
    readings: Vec<Reading>,
    needs: Needs,
}

/// Where the materials lie.
#[derive(Default)]
pub(super) struct Materials(Vec<Placed>);

/// The descriptors that a material's shaders may read.
#[derive(Default)]
pub(super) struct Needs {
    pub in_view: Vec<Descriptor>,
    pub as_caster: Vec<Descriptor>,
}

impl Materials {
    pub fn at(&self, material: MaterialId) -> u32 {
        *self.0[material.index()].at
    }

    pub fn needs(&self, material: MaterialId) -> &Needs {
        &self.0[material.index()].needs
    }

    /// Finds room for the materials in `places`, and tells `textures` what they read. The blank in a
    /// vacant place reads nothing and has no graph.
    pub fn place(
        &mut self,
        scene: &Scene,
        places: &[u32],
        textures: &mut Textures,
        allocators: &mut Allocators,
    ) {
        self.0.resize_with(scene.materials.len(), || {
            let at = allocators.allocator.allocate(|allocator| allocator.reserve::<Record>(1));
            Placed { at, layers: None, graph: None, readings: Vec::new(), needs: Needs::default() }
        });
        for &place in places {
            let (material, placed) =
                (&scene.materials[place as usize], &mut self.0[place as usize]);
            placed.readings.drain(..).for_each(|reading| textures.lose_reader(reading));
            let layers = Reading::of_layers(material).into_iter().flatten();
            let maps = Reading::of_maps(material).into_iter().chain(layers).flatten();
            placed.readings.extend(maps.chain(Reading::of_graph(material)).map(|(_, it)| it));
            placed.readings.iter().for_each(|&reading| textures.gain_reader(reading));

            allocators.allocator.release(placed.layers.take_if(|_| !material.has_layers()));
            if placed.layers.is_none() && material.has_layers() {
                placed.layers = Some(
                    allocators.allocator.allocate(|allocator| allocator.reserve::<LayersRecord>(1)),
                );
            }

            let counts = [material.graph_maps().count(), parameters_of(material).len()];
            if let Some(earlier) = placed.graph.take_if(|graph| graph.counts != counts) {
                earlier
                    .block
                    .into_iter()
                    .for_each(|it| allocators.table.remove(allocators.frame, it.0));
                allocators.allocator.release([earlier]);
            }
            if placed.graph.is_none() && counts != [0; 2] {
                let table = (textures.tier() == Tier::Bindless).then_some(&mut *allocators.table);
                placed.graph = Some(
                    allocators
                        .allocator
                        .allocate(|allocator| GraphPlaces::new(counts, place, table, allocator)),
                );
            }
        }
    }

    /// The textures must have been written.
    pub fn write(
        &mut self,
        scene: &Scene,
        places: &[u32],
        time_s: f32,
        textures: &Textures,
        table: &mut Table,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let map = |(texture, reading): (&Texture, _)| map(scene, textures, texture, reading);
        for &place in places {
            let material = scene.material_at(scene.materials.id_of(place), time_s);
            let (material, placed) = (&*material, &mut self.0[place as usize]);
            let graph = placed.graph.as_deref();
            let mut maps =
                Reading::of_maps(material).map(|read| read.map_or_else(Map::default, map));
            maps[0].options |= material.mask_levels(scene).unwrap_or(0) << MASK_LEVELS_BIT;
            let layers = placed.layers.as_deref().copied().unwrap_or(0);
            out.quads(*placed.at, &[Record { numbers: numbers(material, layers, graph), maps }])?;
            if let Some(reads) = Reading::of_layers(material) {
                let maps = reads.map(|read| read.map_or_else(Map::default, map));
                out.quads(layers, &[LayersRecord { numbers: layer_numbers(material), maps }])?;
            }
            placed.needs = needs(material, graph, textures);
            let (Some(graph), parameters) = (graph, parameters_of(material)) else { continue };
            out.quads(graph.maps, &Reading::of_graph(material).map(map).collect::<Vec<_>>())?;
            out.quads(graph.parameters, parameters)?;
            if let Some((block, _)) = graph.block {
                let offset = u64::from(graph.parameters) * QUAD_BYTES as u64;
                let bytes = size_of_val(parameters) as u32;
                table.fill(block, TableEntry::Block { buffer: out.buffers.heap, offset, bytes });
            }
        }
        Ok(())
    }
}

impl GraphPlaces {
    fn new(
        counts: [usize; 2],
        source: u32,
        table: Option<&mut Table>,
        allocator: &mut Reservation,
    ) -> Self {
        let [maps, parameters] = counts;
        let block = table.filter(|_| parameters > 0).map(|table| {
            let word = allocator.reserve_words::<u32>(1);
            (table.add(TableArray::Block, word, source), word)
        });
        let alignment = if block.is_some() { BLOCK_ALIGNMENT / QUAD_BYTES as u64 } else { 1 };
        let first = u64::from(allocator.reserve::<Vec4>(parameters + alignment as usize - 1));
        let parameters = first.next_multiple_of(alignment) as u32;
        Self { counts, maps: allocator.reserve::<Map>(maps), parameters, block }
    }
}

fn needs(material: &Material, graph: Option<&GraphPlaces>, textures: &Textures) -> Needs {
    let maps = Reading::of_maps(material).map(|read| textures.descriptor(read?.1));
    let read = Reading::of_graph(material).filter_map(|read| textures.descriptor(read.1));
    let of_graph: Vec<_> = read.chain(graph.and_then(|it| Some(it.block?.0))).collect();
    let layers = Reading::of_layers(material).into_iter().flatten();
    let of_layers = layers.filter_map(|read| textures.descriptor(read?.1));
    let cuts = material.alpha_mode != AlphaMode::Opaque;
    let cast = of_graph.iter().copied().filter(|_| material.graph_shapes_shadow());
    Needs {
        as_caster: maps[0].filter(|_| cuts).into_iter().chain(cast).collect(),
        in_view: maps.into_iter().flatten().chain(of_layers).chain(of_graph).collect(),
    }
}

fn parameters_of(material: &Material) -> &[Vec4] {
    material.graph.as_ref().map_or(&[], |graph| &graph.program().parameters)
}

/// A bit for each map that is there.
fn present(maps: &[(Option<&Texture>, Encoding)]) -> u32 {
    (0..).zip(maps).map(|(bit, (map, _))| u32::from(map.is_some()) << bit).sum()
}

fn numbers(material: &Material, layers: u32, graph: Option<&GraphPlaces>) -> layout::Material {
    layout::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        maps: present(&material.maps()),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => 0.5,
            _ => f32::MIN,
        },
        graph_maps: graph.map_or(0, |it| it.maps),
        parameters: graph.map_or(0, |it| it.block.map_or(it.parameters, |(_, word)| word)),
        layers,
    }
}

fn layer_numbers(material: &Material) -> layout::Layers {
    let Material { specular, clearcoat, sheen, iridescence, anisotropy, transmission, .. } =
        material;
    // Black has no logarithm.
    let left = transmission.attenuation_color.max(Vec3::splat(f32::MIN_POSITIVE));
    layout::Layers {
        f0: ((material.ior - 1.0) / (material.ior + 1.0)).powi(2) * specular.color,
        specular: specular.strength,
        sheen_color: sheen.color,
        sheen_roughness: sheen.roughness,
        coat: clearcoat.strength,
        coat_roughness: clearcoat.roughness,
        coat_normal_scale: clearcoat.normal_scale,
        maps: present(&material.layer_maps()),
        iridescence: iridescence.strength,
        iridescence_ior: iridescence.ior,
        iridescence_nm: iridescence.thickness_nm,
        min_iridescence_nm: iridescence.min_thickness_nm,
        anisotropy_direction: Vec2::from_angle(anisotropy.rotation_rad),
        anisotropy: anisotropy.strength,
        ior: if material.ior == 0.0 { Material::LARGEST } else { material.ior },
        absorption: -left.map(f32::ln) / transmission.attenuation_distance_m,
        thickness: transmission.thickness,
        scattering_distance: material.scattering_distance_m,
        transmission: transmission.strength,
    }
}

fn map(scene: &Scene, textures: &Textures, texture: &Texture, reading: Reading) -> Map {
    let Texture { sampler, uv_set, transform, .. } = *texture;
    let (size, pieces) = reading.pieces(scene);
    let row = |row: usize| {
        Vec3::new(transform.x_axis[row], transform.y_axis[row], transform.translation[row])
    };
    let index = |filter| SamplerDescription::new(filter, sampler.wrap).index() as u32;
    let reads_all = sampler.mip.is_some() || reading.stacking != Stacking::Flat;
    Map {
        u: row(0),
        image: textures.handle(reading),
        v: row(1),
        options: bits([
            (USES_UV1, uv_set == 1),
            (IS_SRGB, reading.encoding == Encoding::Srgb),
            (BLENDS_LEVELS, sampler.mip == Some(Filter::Linear)),
        ]),
        size: size.as_vec2(),
        last_level: if reads_all { (pieces - 1) as f32 } else { 0.0 },
        samplers: index(sampler.magnify) | index(sampler.minify) << 16,
    }
}

pub(super) fn bits<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}

/// The flags that a material gives its instances.
pub(super) fn instance_flags(material: &Material) -> u32 {
    bits([
        (IS_DOUBLE_SIDED, material.double_sided),
        (IS_MASKED, material.alpha_mode != AlphaMode::Opaque),
        (IS_BLENDED, material.alpha_mode == AlphaMode::Blend),
        (IS_UNLIT, material.unlit),
        (SHOWS_REFLECTION, material.planar_reflection),
    ])
}
