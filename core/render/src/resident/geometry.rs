//! A geometry on the device: packed vertices and attributes, meshlets, influences and morph targets.

use std::ops::Index;

use claykiln_meshlets::Meshlets;
use claykiln_scene::scene::{Geometry, GeometryId, Influences, Scene, StoredGeometry};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::{
    allocator::{Allocated, Allocator, Reservation, Space},
    buffers::Writer,
    meshlets::GeometryMeshlets,
};
use crate::{
    error::RenderError,
    layout::{
        self, HAS_COLORS, HAS_TANGENTS, HAS_UV0, HAS_UV1, Level, Meshlet, Morph, NO_DIRECTION,
        Reach, Vertex,
    },
};

/// Geometries are packed on every core, in batches of about this many vertices.
const BATCH_VERTICES: u64 = 1 << 18;

/// Where each geometry lies.
#[derive(Default)]
pub(super) struct Geometries(Vec<Option<Allocated<PlacedGeometry>>>);

impl Geometries {
    /// Empties `places`, and finds room for those that are there now.
    pub fn place(
        &mut self,
        scene: &Scene,
        places: &[u32],
        new: &[GeometryMeshlets],
        allocator: &mut Allocator,
    ) {
        self.0.resize_with(scene.geometries.len(), || None);
        allocator.release(places.iter().filter_map(|&place| self.0[place as usize].take()));
        for &(id, meshlets) in new {
            let stored = &scene.geometries[id.index()];
            self.0[id.index()] = Some(
                allocator.allocate(|allocator| PlacedGeometry::new(stored, meshlets, allocator)),
            );
        }
    }

    pub fn write(
        &self,
        scene: &Scene,
        new: &[GeometryMeshlets],
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let mut vertices = 0;
        let is_same_batch = |&(id, _): &GeometryMeshlets, _: &GeometryMeshlets| {
            let before = vertices;
            vertices += u64::from(self[id].record.vertices);
            before / BATCH_VERTICES == vertices / BATCH_VERTICES
        };
        for batch in new.chunk_by(is_same_batch) {
            let pack = |&(id, meshlets): &GeometryMeshlets| {
                Packed::new(&scene.geometries[id.index()].data, &meshlets.vertex_order)
            };
            let packed: Vec<_> = batch.par_iter().map(pack).collect();
            for (&(id, meshlets), packed) in batch.iter().zip(&packed) {
                self[id].write(&scene.geometries[id.index()], meshlets, packed, out)?;
            }
        }
        Ok(())
    }
}

impl Index<GeometryId> for Geometries {
    type Output = PlacedGeometry;

    fn index(&self, id: GeometryId) -> &PlacedGeometry {
        self.0[id.index()].as_ref().expect("a mesh has only geometries that are there")
    }
}

/// Where a geometry's parts lie.
pub(super) struct PlacedGeometry {
    pub at: u32,
    pub record: layout::Geometry,
    pub flags: u32,
    pub triangles_word: u32,
    pub attributes_word: u32,
    pub meshlet_count: u32,
    pub triangle_count: u32,
    morphs: Vec<Morph>,
}

impl PlacedGeometry {
    fn new(stored: &StoredGeometry, meshlets: &Meshlets, allocator: &mut Reservation) -> Self {
        let StoredGeometry { data, bounds, deform_bounds, .. } = stored;
        let vertices = meshlets.vertex_order.len();
        let lists = [
            (HAS_UV0, data.uvs[0].len()),
            (HAS_UV1, data.uvs[1].len()),
            (HAS_COLORS, data.colors.len()),
            (HAS_TANGENTS, data.tangents.len()),
        ];
        let flags: u32 = lists.iter().filter(|(_, count)| *count != 0).map(|(flag, _)| flag).sum();
        let attributes = (flags & !HAS_TANGENTS).count_ones() as usize;
        let runs = if data.tangents.is_empty() { 1 } else { 2 };

        let at = allocator.reserve_with::<layout::Geometry, Level>(meshlets.levels.len());
        let record = layout::Geometry {
            centre: bounds.centre().as_vec3(),
            lod_radius: meshlets.lod_radius,
            half_size: bounds.half_size().as_vec3(),
            levels: meshlets.levels.len() as u32,
            meshlets: allocator.reserve::<Meshlet>(meshlets.meshlets.len()),
            first_vertex: allocator.take(Space::Vertices, runs * vertices),
            vertices: vertices as u32,
            influences: allocator.reserve::<[u16; 8]>(vertices * data.influences.len()),
            influence_sets: data.influences.len() as u32,
            reaches: allocator.reserve::<Reach>(deform_bounds.joints.len()),
            morphs: allocator.reserve::<Morph>(data.morph_targets.len()),
            morph_count: data.morph_targets.len() as u32,
        };
        let triangles_word = allocator.reserve_words::<u32>(meshlets.indices.len());
        let attributes_word = allocator.reserve_words::<[u32; 2]>(attributes * vertices);
        let mut list =
            |offsets: &[Vec3]| allocator.reserve_words::<Vec3>(offsets.len().min(vertices));
        let morphs =
            data.morph_targets.iter().zip(&deform_bounds.targets).map(|(target, bounds)| Morph {
                least: bounds.min.as_vec3().extend(0.0),
                most: bounds.max.as_vec3().extend(0.0),
                positions_word: list(&target.positions),
                normals_word: list(&target.normals),
                tangents_word: list(&target.tangents),
                unused: 0,
            });
        let (meshlet_count, triangle_count) =
            (meshlets.meshlets.len() as u32, meshlets.triangle_count());
        Self {
            at,
            record,
            flags,
            triangles_word,
            attributes_word,
            meshlet_count,
            triangle_count,
            morphs: morphs.collect(),
        }
    }

    /// The entries of the vertex buffer that it takes, as does each instance that deforms it.
    pub fn vertex_room(&self) -> usize {
        self.record.vertices as usize * if self.flags & HAS_TANGENTS == 0 { 1 } else { 2 }
    }

    fn write(
        &self,
        stored: &StoredGeometry,
        meshlets: &Meshlets,
        packed: &Packed,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        out.items(out.buffers.vertices, self.record.first_vertex, &packed.vertices)?;
        let levels = out.quads(self.at, &[self.record])?;
        out.quads(levels, &meshlets.levels)?;
        out.quads(self.record.meshlets, &meshlets.meshlets)?;
        out.quads(self.record.influences, &packed.influences)?;
        for (index, bounds) in (0..).zip(&stored.deform_bounds.joints) {
            let reach = if bounds.is_empty() {
                Reach { centre: Vec4::ZERO, half_size: Vec4::NEG_ONE }
            } else {
                let [centre, half_size] =
                    [bounds.centre(), bounds.half_size()].map(|v| v.as_vec3().extend(0.0));
                Reach { centre, half_size }
            };
            out.quads(self.record.reaches + index * layout::quads_of::<Reach>(), &[reach])?;
        }
        out.quads(self.record.morphs, &self.morphs)?;
        out.words(self.triangles_word, &meshlets.indices)?;
        out.words(self.attributes_word, &packed.attributes)?;
        for (morph, target) in self.morphs.iter().zip(&stored.data.morph_targets) {
            let places = [morph.positions_word, morph.normals_word, morph.tangents_word];
            for (at, offsets) in
                places.into_iter().zip([&target.positions, &target.normals, &target.tangents])
            {
                let ordered =
                    meshlets.vertex_order.iter().filter_map(|&vertex| offsets.get(vertex as usize));
                out.words(at, &ordered.copied().collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}

/// The lists that have an entry for each vertex, in the device's order and form.
struct Packed {
    vertices: Vec<Vertex>,
    attributes: Vec<[u32; 2]>,
    influences: Vec<[[u16; 4]; 2]>,
}

impl Packed {
    fn new(data: &Geometry, order: &[u32]) -> Self {
        let order = || order.iter().map(|&vertex| vertex as usize);
        let points = order().map(|vertex| Vertex {
            position: data.positions[vertex],
            normal: data
                .normals
                .get(vertex)
                .map_or(NO_DIRECTION, |&normal| packed_direction(normal)),
        });
        let tangents = order().filter_map(|vertex| data.tangents.get(vertex));
        let tangents = tangents
            .map(|tangent| Vertex { position: tangent.truncate(), normal: tangent.w.to_bits() });
        let mut attributes = Vec::new();
        for vertex in order() {
            attributes.extend(
                data.uvs
                    .iter()
                    .filter_map(|uvs| uvs.get(vertex))
                    .map(|&uv| bytemuck::cast::<_, [u32; 2]>(uv)),
            );
            attributes.extend(
                data.colors.get(vertex).map(|&color| bytemuck::cast::<_, [u32; 2]>(unorm16(color))),
            );
        }
        let influences = order().flat_map(|vertex| {
            data.influences.iter().map(move |set| packed_influences(set[vertex]))
        });
        Self {
            vertices: points.chain(tangents).collect(),
            attributes,
            influences: influences.collect(),
        }
    }
}

fn unorm16(values: Vec4) -> [u16; 4] {
    (values * f32::from(u16::MAX) + 0.5).to_array().map(|value| value as u16)
}

/// A joint with no weight may be any number in a file, and is still fetched.
fn packed_influences(Influences { joints, weights }: Influences) -> [[u16; 4]; 2] {
    [
        std::array::from_fn(|slot| if weights[slot] == 0.0 { 0 } else { joints[slot] }),
        unorm16(weights),
    ]
}

/// The twin of `packed_direction` in `vectors.wgsl`.
fn packed_direction(direction: Vec3) -> u32 {
    let upper = direction.xy() / direction.abs().element_sum();
    if !upper.is_finite() {
        return NO_DIRECTION;
    }
    let lower = (Vec2::ONE - Vec2::new(upper.y, upper.x).abs()).copysign(upper);
    let folded = if direction.z >= 0.0 { upper } else { lower };
    bytemuck::cast((folded * f32::from(i16::MAX)).round().to_array().map(|value| value as i16))
}
