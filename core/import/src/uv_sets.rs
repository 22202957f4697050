//! Which of a file's sets of texture coordinates fill a geometry's two.

use claykiln_scene::graph::{Graph, Op, Program};

use crate::json::{self, Index, TextureInfo};

#[derive(Clone, Copy)]
pub(super) struct UvSets(pub [Index; 2]);

impl UvSets {
    pub const FIRST_TWO: Self = Self([Index(0), Index(1)]);

    pub fn of(material: &json::Material) -> Self {
        // A texcoord node names its set by number, so the sets must stay where they are.
        if program_of(material).is_some_and(|program| program.uses(Op::Texcoord)) {
            return Self::FIRST_TWO;
        }
        let mut wanted = material.all_maps().map(set_of);
        match wanted.clone().next() {
            Some(first) if wanted.clone().any(|set| set.0 > 1) => {
                Self([first, wanted.find(|&set| set != first).unwrap_or(Index(0))])
            }
            _ => Self::FIRST_TWO,
        }
    }

    pub fn slot_of(self, map: &TextureInfo) -> Option<usize> {
        self.0.iter().position(|&set| set == set_of(map))
    }

    /// The coordinates that tangents follow, if the material needs any: those of its graph's normal
    /// map, its own, its clearcoat's, or else of its anisotropy.
    pub fn slot_for_tangents(self, material: &json::Material) -> Option<usize> {
        let json::MaterialExtensions { clearcoat, anisotropy, .. } = &material.extensions;
        let of_grain = |grain: &json::Anisotropy| {
            grain.anisotropy_texture.as_ref().and_then(|map| self.slot_of(map)).unwrap_or(0)
        };
        self.slot_of_graph_normals(material)
            .or_else(|| self.slot_of(material.normal_texture.as_deref()?))
            .or_else(|| self.slot_of(clearcoat.as_ref()?.clearcoat_normal_texture.as_ref()?))
            .or_else(|| anisotropy.as_deref().map(of_grain))
    }

    /// Follows the first input of each node, from a `normalmap` to where its texel comes from.
    fn slot_of_graph_normals(self, material: &json::Material) -> Option<usize> {
        let Program { steps, textures, .. } = program_of(material)?;
        let mut step = steps.iter().find(|step| step.op == Op::NormalMap)?;
        while let Some(&input) = step.inputs.first() {
            step = &steps[input];
        }
        match step.op {
            Op::Texcoord => Some(step.setting),
            Op::Image => {
                let maps = &material.extensions.graph.as_ref()?.textures;
                self.slot_of(maps.get(&textures[step.setting].name)?)
            }
            _ => Some(0),
        }
    }
}

fn set_of(map: &TextureInfo) -> Index {
    map.extensions.transform.tex_coord.unwrap_or(map.tex_coord)
}

fn program_of(material: &json::Material) -> Option<&Program> {
    material.extensions.graph.as_ref()?.graph.0.as_ref().ok().map(Graph::program)
}
