//! Materials on the device, and the descriptors that each needs.

use glam::{Vec3, Vec4};

use super::{
    heap::{Room, Writer},
    table::{Descriptor, Table},
    textures::{Reading, Textures},
};
use crate::{
    layout::{
        self, BLENDS_LEVELS, IS_BLENDED, IS_DOUBLE_SIDED, IS_MASKED, IS_SRGB, IS_UNLIT, Map,
        QUAD_BYTES, SHOWS_REFLECTION, USES_UV1, quads_of,
    },
    plan::{BLOCK_ALIGNMENT, SamplerDescription, TableArray, TableEntry},
    renderer::{RenderError, Tier},
    scene::{AlphaMode, Encoding, Filter, Material, MaterialId, Scene, Stacking, Texture},
};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
struct Record {
    numbers: layout::Material,
    maps: [Map; 5],
}

/// Where a material's graph has its own parts.
#[derive(Clone, Copy, Default)]
struct GraphPlaces {
    maps: u32,
    parameters: u32,
    /// On the bindless tier, if it has parameters.
    block: Option<Descriptor>,
}

/// Where the materials lie.
pub(super) struct Materials {
    first: u32,
    graphs: Vec<GraphPlaces>,
}

/// The descriptors that a material's shaders may read.
pub(super) struct Needs {
    pub in_view: Vec<Descriptor>,
    pub as_caster: Vec<Descriptor>,
}

impl Materials {
    pub fn new(scene: &Scene, tier: Tier, room: &mut Room) -> Self {
        let has_block = |material| tier == Tier::Bindless && !parameters_of(material).is_empty();
        let blocks = scene.materials.iter().filter(|material| has_block(material)).count();
        let mut words = room.reserve_words::<u32>(blocks)..;
        let place = |(source, material)| {
            let word = has_block(material).then(|| words.next()).flatten();
            let maps = room.reserve::<Map>(material.graph_maps().count());
            if word.is_some() {
                room.heap_quads =
                    room.heap_quads.next_multiple_of(BLOCK_ALIGNMENT / QUAD_BYTES as u64);
            }
            let parameters = room.reserve::<Vec4>(parameters_of(material).len());
            let block = word.map(|word| Descriptor { array: TableArray::Block, word, source });
            GraphPlaces { maps, parameters, block }
        };
        let graphs = (0..).zip(&scene.materials).map(place).collect();
        Self { first: room.reserve::<Record>(scene.materials.len()), graphs }
    }

    pub fn at(&self, material: MaterialId) -> u32 {
        self.first + material.0 * quads_of::<Record>()
    }

    pub fn write(
        &self,
        scene: &Scene,
        textures: &Textures,
        table: &mut Table,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let map = |(texture, reading)| map(scene, textures, texture, reading);
        let mut at = self.first;
        for (material, graph) in scene.materials.iter().zip(&self.graphs) {
            let numbers = numbers(material, graph);
            let maps = Reading::of_maps(material).map(|read| read.map_or_else(Map::default, map));
            at = out.quads(at, &[Record { numbers, maps }])?;
        }
        for (material, graph) in scene.materials.iter().zip(&self.graphs) {
            let parameters = parameters_of(material);
            out.quads(graph.maps, &Reading::of_graph(material).map(map).collect::<Vec<_>>())?;
            out.quads(graph.parameters, parameters)?;
            if let Some(block) = graph.block {
                let offset = u64::from(graph.parameters) * QUAD_BYTES as u64;
                let bytes = size_of_val(parameters) as u32;
                table.add(block, TableEntry::Block { buffer: out.buffers.heap, offset, bytes });
            }
        }
        Ok(())
    }

    /// One for each material, on the bindless tier.
    pub fn needs(&self, scene: &Scene, textures: &Textures) -> Vec<Needs> {
        let needs = |(material, graph): (&'_ Material, &GraphPlaces)| {
            let maps = Reading::of_maps(material).map(|read| Some(textures.descriptor(read?.1)));
            let of_graph: Vec<_> = (Reading::of_graph(material)
                .map(|read| textures.descriptor(read.1)))
            .chain(graph.block)
            .collect();
            let cuts = material.alpha_mode != AlphaMode::Opaque;
            let cast = of_graph.iter().copied().filter(|_| material.graph_shapes_shadow());
            Needs {
                as_caster: maps[0].filter(|_| cuts).into_iter().chain(cast).collect(),
                in_view: maps.into_iter().flatten().chain(of_graph).collect(),
            }
        };
        scene.materials.iter().zip(&self.graphs).map(needs).collect()
    }
}

fn parameters_of(material: &Material) -> &[Vec4] {
    material.graph.as_ref().map_or(&[], |graph| &graph.program().parameters)
}

fn numbers(material: &Material, graph: &GraphPlaces) -> layout::Material {
    layout::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        maps: (0..)
            .zip(material.maps())
            .map(|(bit, (map, _))| u32::from(map.is_some()) << bit)
            .sum(),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Opaque => f32::MIN,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => 0.5,
        },
        graph_maps: graph.maps,
        parameters: graph.block.map_or(graph.parameters, |block| block.word),
        unused: 0,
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
