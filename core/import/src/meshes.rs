//! Meshes. glTF binds a material to each, so many meshes may have the same accessors: those are
//! decoded once.

use std::{collections::HashMap, fmt};

use claykiln_scene::scene::{Geometry, MeshId, Primitive, Scene, Topology};
use rayon::prelude::*;

use crate::{
    Result, Warning,
    buffers::Buffers,
    draco,
    error::{Place, invalid, warning},
    geometry::{Mode, Recipe},
    hierarchy::Hierarchy,
    json::{self, Index},
    materials::MaterialIds,
    uv_sets::UvSets,
    work::Work,
};

#[derive(Clone, Copy)]
struct PrimitivePlace {
    mesh: usize,
    primitive: usize,
}

impl fmt::Display for PrimitivePlace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "meshes[{}].primitives[{}]", self.mesh, self.primitive)
    }
}

struct PlannedGeometry {
    recipe: Recipe,
    first_user: PrimitivePlace,
    bytes: u64,
}

struct PlannedPrimitive {
    /// A position in [`MeshPlan::geometries`].
    geometry: usize,
    material: Option<Index>,
}

/// The meshes that the chosen scene draws.
pub(super) struct MeshPlan {
    geometries: Vec<PlannedGeometry>,
    /// For each of the file's meshes; empty for one that is not drawn.
    meshes: Vec<Vec<PlannedPrimitive>>,
}

type Decoded = Vec<(Geometry, Vec<Warning>)>;

impl MeshPlan {
    pub fn new(
        file: &json::File,
        hierarchy: &Hierarchy,
        variant: Option<usize>,
        buffers: &Buffers,
        work: &mut Work,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut drawn = vec![&[][..]; file.meshes.len()];
        for (place, node) in hierarchy.shown(file) {
            if let Some(mesh) = node.mesh {
                let primitives = &mesh.of(&file.meshes, "meshes", place)?.primitives;
                drawn[mesh.get()] = primitives;
            }
        }
        let mut plan = Self { geometries: Vec::new(), meshes: Vec::with_capacity(drawn.len()) };
        let mut known = HashMap::new();
        for (mesh, primitives) in drawn.into_iter().enumerate() {
            let mut planned = Vec::with_capacity(primitives.len());
            for (primitive, json) in primitives.iter().enumerate() {
                let place = PrimitivePlace { mesh, primitive };
                let material = material_of(json, variant);
                let Some(recipe) = recipe(file, json, material, place, warnings)? else { continue };
                let geometry = *known.entry(recipe.clone()).or_insert(plan.geometries.len());
                if geometry == plan.geometries.len() {
                    let bytes = recipe.decoded_bytes(buffers, place)?;
                    work.expect(place, bytes)?;
                    plan.geometries.push(PlannedGeometry { recipe, first_user: place, bytes });
                }
                planned.push(PlannedPrimitive { geometry, material });
            }
            plan.meshes.push(planned);
        }
        Ok(plan)
    }

    /// The materials in use, each once and in order. `None` is the default material.
    pub fn materials(&self) -> Vec<Option<Index>> {
        let mut materials: Vec<_> =
            self.meshes.iter().flatten().map(|part| part.material).collect();
        materials.sort_unstable();
        materials.dedup();
        materials
    }

    pub fn decode(&self, buffers: &Buffers, work: &Work) -> Result<Decoded> {
        let decode = |planned: &PlannedGeometry| {
            let mut warnings = Vec::new();
            let geometry = planned.recipe.decode(buffers, planned.first_user, &mut warnings)?;
            work.decoded(planned.bytes);
            Ok((geometry, warnings))
        };
        // Collected in two steps, so that the error is the first in the file and not in time.
        self.geometries.par_iter().map(decode).collect::<Vec<_>>().into_iter().collect()
    }

    /// Gives the id of each of the file's meshes that has something to draw.
    pub fn add_to(
        self,
        decoded: Decoded,
        materials: &MaterialIds,
        scene: &mut Scene,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Option<MeshId>>> {
        let mut geometries = Vec::with_capacity(decoded.len());
        for ((geometry, remarks), planned) in decoded.into_iter().zip(&self.geometries) {
            warnings.extend(remarks);
            let added = (geometry.element_count() > 0).then(|| scene.add_geometry(geometry));
            geometries.push(added.transpose().map_err(|error| invalid(planned.first_user, error))?);
        }
        let add_mesh = |(index, planned): (usize, &Vec<PlannedPrimitive>)| {
            let primitive = |part: &PlannedPrimitive| {
                Some(Primitive::new(geometries[part.geometry]?, materials[&part.material]))
            };
            let primitives: Vec<_> = planned.iter().filter_map(primitive).collect();
            let added = (!primitives.is_empty()).then(|| scene.add_mesh(primitives));
            added.transpose().map_err(|error| invalid(Place("meshes", index), error))
        };
        self.meshes.iter().enumerate().map(add_mesh).collect()
    }
}

/// A primitive that has no material for the variant keeps its own.
fn material_of(primitive: &json::Primitive, variant: Option<usize>) -> Option<Index> {
    let mut mappings = primitive.extensions.variants.mappings.iter();
    let mapping = mappings.find(|it| it.variants.iter().any(|index| Some(index.get()) == variant));
    mapping.map(|it| it.material).or(primitive.material)
}

/// `None` for a primitive that is not drawn.
fn recipe(
    file: &json::File,
    primitive: &json::Primitive,
    material: Option<Index>,
    place: PrimitivePlace,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Recipe>> {
    let mut warn = |problem| warnings.push(warning(place, problem));
    let mode = match primitive.mode.map_or(4, |mode| mode.0) {
        0 => Mode::List(Topology::Points),
        1 => Mode::List(Topology::Lines),
        2 => Mode::LineLoop,
        3 => Mode::LineStrip,
        4 => Mode::List(Topology::Triangles),
        5 => Mode::TriangleStrip,
        6 => Mode::TriangleFan,
        other => return Err(invalid(place, format!("{other} is not a primitive mode"))),
    };
    let attribute = |name: &str| primitive.attributes.get(name).copied();
    let Some(positions) = attribute("POSITION") else {
        warn("it has no positions, and is left out");
        return Ok(None);
    };
    let material = material.map(|index| index.of(&file.materials, "materials", place));
    let material = material.transpose()?;
    let uv_sets = material.map_or(UvSets::FIRST_TWO, UvSets::of);
    let uvs = uv_sets.0.map(|Index(set)| attribute(&format!("TEXCOORD_{set}")));

    let normals = attribute("NORMAL");
    // The specification has tangents ignored where there are no normals.
    let tangents = normals.and(attribute("TANGENT"));
    let make_tangents_from = material
        .and_then(|material| uv_sets.slot_for_tangents(material))
        .filter(|&slot| tangents.is_none() && uvs[slot].is_some());

    let influences = (0..).map_while(|set| {
        Some([attribute(&format!("JOINTS_{set}"))?, attribute(&format!("WEIGHTS_{set}"))?])
    });
    let morph_targets = primitive.targets.iter().map(|target| {
        let offsets = |name: &str| target.get(name).copied();
        [offsets("POSITION"), normals.and(offsets("NORMAL")), tangents.and(offsets("TANGENT"))]
    });
    let mut morphed = primitive.targets.iter().flat_map(|target| target.keys());
    if morphed.any(|name| name.starts_with("TEXCOORD_") || name.starts_with("COLOR_")) {
        warn("morphed texture coordinates and colours are not supported, and stay still");
    }
    let plain = Recipe {
        mode,
        draco: None,
        indices: primitive.indices,
        positions,
        normals,
        tangents,
        uvs,
        colors: attribute("COLOR_0"),
        influences: influences.collect(),
        morph_targets: morph_targets.collect(),
        make_tangents_from,
    };
    Ok(Some(Recipe { draco: draco::Stream::of(primitive, &plain.attributes()), ..plain }))
}
