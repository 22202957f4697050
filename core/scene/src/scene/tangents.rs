//! Tangents for normal maps, by MikkTSpace (Mikkelsen, 2008), which is what glTF asks for and what
//! baking tools use.

use glam::{Vec3, Vec4};

use super::{Geometry, SceneError};

impl Geometry {
    /// Replaces the tangents with those that a normal map on this set of coordinates expects.
    ///
    /// A geometry without normals gets flat ones first. A vertex is split where its triangles need
    /// different tangents, as along a mirrored seam. Lines and points are left as they are.
    pub fn generate_tangents(&mut self, uv_set: usize) -> Result<(), SceneError> {
        self.validate()?;
        if self.triangle_count() == 0 {
            return Ok(());
        }
        if self.uvs.get(uv_set).is_none_or(Vec::is_empty) {
            let problem = format!("tangents need texture coordinates in set {uv_set}");
            return Err(SceneError::Invalid { what: "geometry", problem });
        }
        self.tangents.clear();
        self.morph_targets.iter_mut().for_each(|target| target.tangents.clear());
        if self.normals.is_empty() {
            self.flatten();
        }
        let tangents = vec![Vec4::ZERO; self.indices.len()];
        let mut corners = Corners { geometry: self, uv_set, tangents };
        bevy_mikktspace::generate_tangents(&mut corners).map_err(|error| SceneError::Invalid {
            what: "geometry",
            problem: error.to_string(),
        })?;
        let tangents = corners.tangents;
        self.assign(&tangents);
        Ok(())
    }

    /// Gives each triangle its own vertices and its own normal, in each morph target too.
    fn flatten(&mut self) {
        let corners = std::mem::take(&mut self.indices);
        self.select_vertices(&corners);
        self.indices = (0..corners.len() as u32).collect();

        let flat_normals = |position: &dyn Fn(usize) -> Vec3| {
            let normal = |first: usize| {
                let [a, b, c] = [0, 1, 2].map(|corner| position(first + corner).as_dvec3());
                [(b - a).cross(c - a).normalize_or_zero().as_vec3(); 3]
            };
            (0..corners.len()).step_by(3).flat_map(normal).collect::<Vec<_>>()
        };
        self.normals = flat_normals(&|vertex| self.positions[vertex]);
        for target in &mut self.morph_targets {
            target.normals.clear();
            if !target.positions.is_empty() {
                let moved =
                    flat_normals(&|vertex| self.positions[vertex] + target.positions[vertex]);
                target.normals.extend(moved.iter().zip(&self.normals).map(|(to, from)| to - from));
            }
        }
    }

    /// Takes one tangent for each corner, and copies a vertex for each further tangent that it has.
    fn assign(&mut self, corner_tangents: &[Vec4]) {
        let mut sources: Vec<_> = (0..self.positions.len() as u32).collect();
        let mut tangents = vec![None; sources.len()];
        let mut copies = std::collections::HashMap::new();
        for (index, &tangent) in self.indices.iter_mut().zip(corner_tangents) {
            let vertex = *index;
            if *tangents[vertex as usize].get_or_insert(tangent) != tangent {
                let key = (vertex, tangent.to_array().map(f32::to_bits));
                *index = *copies.entry(key).or_insert_with(|| {
                    sources.push(vertex);
                    tangents.push(Some(tangent));
                    sources.len() as u32 - 1
                });
            }
        }
        if !copies.is_empty() {
            self.select_vertices(&sources);
        }
        self.tangents =
            tangents.into_iter().map(|tangent| tangent.unwrap_or(ANY_TANGENT)).collect();
    }

    /// Makes each vertex a copy of the one that `sources` names. The indices stay as they are.
    fn select_vertices(&mut self, sources: &[u32]) {
        fn select<T: Copy>(values: &mut Vec<T>, sources: &[u32]) {
            if !values.is_empty() {
                *values = sources.iter().map(|&source| values[source as usize]).collect();
            }
        }
        let Self {
            topology: _,
            indices: _,
            positions,
            normals,
            tangents,
            uvs,
            colors,
            influences,
            morph_targets,
            ..
        } = self;
        let offsets = morph_targets
            .iter_mut()
            .flat_map(|target| [&mut target.positions, &mut target.normals, &mut target.tangents]);
        offsets.chain([positions, normals]).for_each(|values| select(values, sources));
        [tangents, colors].into_iter().for_each(|values| select(values, sources));
        uvs.iter_mut().for_each(|values| select(values, sources));
        influences.iter_mut().for_each(|values| select(values, sources));
    }
}

/// For a vertex that no triangle uses.
const ANY_TANGENT: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

struct Corners<'a> {
    geometry: &'a Geometry,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, triangle: usize, corner: usize) -> usize {
        self.geometry.indices[3 * triangle + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.triangle_count()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, triangle: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(triangle, corner)].into()
    }

    fn normal(&self, triangle: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(triangle, corner)].into()
    }

    /// A normal map's green points up the image, and glTF's v points down it.
    fn tex_coord(&self, triangle: usize, corner: usize) -> [f32; 2] {
        let uv = self.geometry.uvs[self.uv_set][self.vertex(triangle, corner)];
        [uv.x, 1.0 - uv.y]
    }

    /// Collapsed coordinates define no direction, and any that lies in the surface will do.
    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        triangle: usize,
        corner: usize,
    ) {
        let found = space.map(|space| Vec4::from(space.tangent_encoded()));
        let found = found.filter(|tangent| tangent.truncate().is_normalized());
        self.tangents[3 * triangle + corner] = found.unwrap_or_else(|| {
            let normal = Vec3::from(self.normal(triangle, corner)).normalize_or(Vec3::Z);
            normal.any_orthonormal_vector().extend(1.0)
        });
    }
}
