//! Adds, changes and removes what nodes share: geometries, images, materials and meshes. Each method
//! checks first and changes after.

use std::{mem, sync::Arc};

use glam::{UVec2, Vec4};

use super::{
    AlphaMode, Edit, Geometry, GeometryId, Image, ImageId, Material, MaterialId, MeshId, Primitive,
    Result, Scene, SceneError, StoredGeometry,
};

impl Scene {
    /// Adds a geometry that any number of meshes may share.
    pub fn add_geometry(&mut self, data: Geometry) -> Result<GeometryId> {
        data.validate()?;
        Ok(self.insert_geometry(StoredGeometry::new(data)))
    }

    pub(super) fn insert_geometry(&mut self, stored: Arc<StoredGeometry>) -> GeometryId {
        let id = self.geometries.insert(stored);
        self.record(Edit::Geometry(id));
        id
    }

    /// Gives a geometry new data, in every mesh that has it.
    pub fn set_geometry(&mut self, id: GeometryId, data: Geometry) -> Result<()> {
        self.geometries.find(id)?;
        data.validate()?;
        let stored = StoredGeometry::new(data);
        let meshes: Vec<_> = self.geometries.users(id).collect();
        meshes.iter().try_for_each(|&mesh| self.check_skins_of(mesh, stored.joints_needed))?;
        self.geometries[id.index()] = stored;
        self.record(Edit::Geometry(id));
        meshes.into_iter().for_each(|mesh| self.redraw_mesh(mesh));
        Ok(())
    }

    /// Removes a geometry that no mesh has.
    pub fn remove_geometry(&mut self, id: GeometryId) -> Result<()> {
        self.geometries.check_unused(id)?;
        self.geometries.remove(id, StoredGeometry::new(Geometry::default()));
        self.record(Edit::Geometry(id));
        Ok(())
    }

    /// Adds an image. Materials may read it both as sRGB and as linear.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        self.images.insert(Arc::new(image))
    }

    /// Gives an image new pixels, of any size, in every material that reads it.
    pub fn set_image(&mut self, id: ImageId, image: Image) -> Result<()> {
        self.images.find(id)?;
        let readers: Vec<_> = self.images.users(id).collect();
        let size_of = |read: ImageId| {
            if read == id { image.size() } else { self.images[read.index()].size() }
        };
        for reader in &readers {
            self.materials[reader.index()].check_graph_textures(size_of)?;
        }
        self.images[id.index()] = Arc::new(image);
        readers.into_iter().for_each(|reader| self.record(Edit::Material(reader)));
        Ok(())
    }

    /// Removes an image that no material reads.
    pub fn remove_image(&mut self, id: ImageId) -> Result<()> {
        self.images.check_unused(id)?;
        self.images.remove(id, Arc::new(Image::from_fn(UVec2::ONE, |_| [0; 4])));
        Ok(())
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material)?;
        let id = self.materials.insert(Material::default());
        self.swap_material(id, Material { latent: Default::default(), ..material });
        Ok(id)
    }

    /// Changes a material. That costs the same however much is drawn with it, unless it changes how
    /// that is drawn (blended, two-sided, with a graph, with a shadow): then each node is sent again.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let earlier = self.materials.find(id)?;
        let material = Material { latent: earlier.latent, ..material };
        let is_drawn_alike = earlier.is_drawn_like(&material);
        self.check_material(&material)?;
        self.swap_material(id, material);
        if !is_drawn_alike {
            let meshes: Vec<_> = self.materials.users(id).collect();
            meshes.into_iter().for_each(|mesh| self.redraw_mesh(mesh));
        }
        Ok(())
    }

    /// Removes a material that no mesh has.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        self.materials.check_unused(id)?;
        self.swap_material(id, Material::default());
        self.materials.remove(id, Material::default());
        self.material_animations.remove(&id);
        Ok(())
    }

    fn check_material(&self, material: &Material) -> Result<()> {
        let Material { metallic, roughness, normal_scale, occlusion_strength, .. } = *material;
        let numbers = Vec4::new(metallic, roughness, normal_scale, occlusion_strength);
        if !(numbers.is_finite()
            && material.base_color.is_finite()
            && material.emissive.is_finite()
            && !matches!(material.alpha_mode, AlphaMode::Mask(cutoff) if cutoff.is_nan())
            && material.textures().all(|texture| texture.transform.is_finite()))
        {
            let problem = "a number is not finite".into();
            return Err(SceneError::Invalid { what: "material", problem });
        }
        for texture in material.textures() {
            self.images.find(texture.image)?;
            if texture.uv_set >= 2 {
                let what = "set of texture coordinates";
                return Err(SceneError::Missing { what, index: texture.uv_set });
            }
        }
        material.check_layers()?;
        material.check_graph_textures(|image| self.images[image.index()].size())
    }

    fn swap_material(&mut self, id: MaterialId, material: Material) {
        let earlier = mem::replace(&mut self.materials[id.index()], material);
        earlier.textures().for_each(|texture| self.images.remove_user(texture.image, id));
        self.materials[id.index()].textures().for_each(|it| self.images.add_user(it.image, id));
        self.record(Edit::Material(id));
    }

    /// Adds a mesh: primitives that a node draws together.
    pub fn add_mesh(&mut self, primitives: impl Into<Vec<Primitive>>) -> Result<MeshId> {
        let primitives = primitives.into();
        self.check_primitives(&primitives)?;
        let id = self.meshes.insert(Vec::new());
        self.swap_mesh(id, primitives);
        Ok(id)
    }

    /// Gives a mesh new primitives, on every node that draws it.
    pub fn set_mesh(&mut self, id: MeshId, primitives: impl Into<Vec<Primitive>>) -> Result<()> {
        let primitives = primitives.into();
        self.meshes.find(id)?;
        self.check_primitives(&primitives)?;
        self.check_skins_of(id, self.joints_needed(&primitives))?;
        self.swap_mesh(id, primitives);
        Ok(())
    }

    /// Removes a mesh that no node draws.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        self.meshes.check_unused(id)?;
        self.swap_mesh(id, Vec::new());
        self.meshes.remove(id, Vec::new());
        Ok(())
    }

    fn check_primitives(&self, primitives: &[Primitive]) -> Result<()> {
        primitives.iter().try_for_each(|primitive| {
            self.geometries.find(primitive.geometry)?;
            self.materials.find(primitive.material).map(drop)
        })
    }

    fn swap_mesh(&mut self, id: MeshId, primitives: Vec<Primitive>) {
        for earlier in mem::replace(&mut self.meshes[id.index()], primitives) {
            self.geometries.remove_user(earlier.geometry, id);
            self.materials.remove_user(earlier.material, id);
        }
        for primitive in &self.meshes[id.index()] {
            self.geometries.add_user(primitive.geometry, id);
            self.materials.add_user(primitive.material, id);
        }
        self.redraw_mesh(id);
    }

    fn redraw_mesh(&mut self, id: MeshId) {
        self.record(Edit::Mesh(id));
        let nodes: Vec<_> = self.meshes.users(id).collect();
        nodes.into_iter().for_each(|node| self.give_turn(node));
    }

    /// Removes every skin, clip, mesh, material, geometry and image that no node needs, such as those
    /// of a model whose nodes were removed. It looks through the whole scene.
    pub fn remove_unused(&mut self) {
        self.skins.unused().into_iter().for_each(|id| self.remove_skin(id));
        self.remove_unused_clips();
        // Each is unused, so none is refused.
        self.meshes.unused().into_iter().for_each(|id| _ = self.remove_mesh(id));
        self.materials.unused().into_iter().for_each(|id| _ = self.remove_material(id));
        self.geometries.unused().into_iter().for_each(|id| _ = self.remove_geometry(id));
        self.images.unused().into_iter().for_each(|id| _ = self.remove_image(id));
    }
}
