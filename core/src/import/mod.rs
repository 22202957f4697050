//! The glTF 2.0 importer. `docs/files.md` says what it reads, warns of and refuses.
//!
//! It first works out what the chosen scene uses and how large that is once decoded, so that an
//! oversized file is refused early. Then it decodes on every core, and last it fills the scene.

mod accessor;
mod basis;
mod buffers;
mod choice;
mod clips;
mod container;
mod draco;
mod error;
mod extensions;
mod geometry;
mod hierarchy;
mod images;
mod instancing;
mod json;
mod layers;
mod limits;
pub mod listing;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod specular_glossiness;
mod uri;
mod uv_sets;
mod work;

use std::{borrow::Cow, io, path::Path, sync::Arc};

pub use choice::Choice;
pub use error::{ImportError, Warning};

use self::{
    buffers::Buffers,
    clips::Keyframes,
    hierarchy::Hierarchy,
    images::EncodedImages,
    instancing::Instancing,
    meshes::MeshPlan,
    uri::{Fetch, Files},
    work::Work,
};
use crate::scene::{NodeId, Scene};

type Result<T> = std::result::Result<T, ImportError>;

/// How to import a file.
#[derive(Clone)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Which of the file's scenes to take. `None` takes its default, else its first, else every
    /// node.
    pub scene: Option<Choice>,
    /// Which variant of `KHR_materials_variants` to take. `None` takes each primitive's own material.
    pub variant: Option<Choice>,
    /// Refuses a URI that leads out of the file's folder. Set it for files from strangers.
    pub confine_to_folder: bool,
    /// The most that buffers, vertices, nodes, keyframes and texels may take together once decoded.
    pub max_decoded_bytes: u64,
    /// Called from any thread with the share that is done, which rises to 1.
    pub progress: Option<Arc<dyn Fn(f32) + Send + Sync>>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            scene: None,
            variant: None,
            confine_to_folder: false,
            max_decoded_bytes: 16 << 30,
            progress: None,
        }
    }
}

impl std::fmt::Debug for ImportOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("ImportOptions")
            .field("scene", &self.scene)
            .field("variant", &self.variant)
            .field("confine_to_folder", &self.confine_to_folder)
            .field("max_decoded_bytes", &self.max_decoded_bytes)
            .finish_non_exhaustive()
    }
}

/// What a file held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its clips are in the file's order, and none is playing. A node's label is its index in the
    /// file + 1. Each GPU instance is a child of its node, with the same label and name.
    pub scene: Scene,
    /// What was left out or replaced.
    pub warnings: Vec<Warning>,
    /// The cameras that the scene's nodes carry, in the order of the file's cameras.
    pub cameras: Vec<ImportedCamera>,
    /// The name of each of the file's scenes, for [`ImportOptions::scene`].
    pub scene_names: Vec<Option<String>>,
    /// The name of each of the file's variants, for [`ImportOptions::variant`].
    pub variant_names: Vec<Option<String>>,
}

/// One of a file's cameras, and a node that carries it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportedCamera {
    /// Its position among the file's cameras.
    pub index: usize,
    /// The camera's own name, which may differ from its node's.
    pub name: Option<String>,
    /// The node.
    pub node: NodeId,
}

/// Imports a `.gltf` or `.glb` file, whatever its ending, with the files that it refers to.
pub fn from_path(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Imported> {
    let path = path.as_ref();
    let bytes = uri::read_within(path, options.max_decoded_bytes)
        .map_err(|cause| ImportError::Read { path: path.into(), cause })?;
    let folder = listing::folder_of(path);
    let mut read = |name: &str| uri::read_in_folder(&folder, name, options);
    import(bytes.into(), &mut read, options)
}

/// Imports the contents of a `.gltf` or `.glb` file.
///
/// `resolver` gives the contents of each file that it refers to, from a path that has forward
/// slashes and no percent escapes.
pub fn from_bytes(
    bytes: &[u8],
    mut resolver: impl FnMut(&str) -> io::Result<Vec<u8>>,
    options: &ImportOptions,
) -> Result<Imported> {
    import(bytes.into(), &mut |name| Ok(resolver(name)?), options)
}

fn import(
    bytes: Cow<[u8]>,
    read: &mut dyn FnMut(&str) -> Fetch,
    options: &ImportOptions,
) -> Result<Imported> {
    let mut warnings = Vec::new();
    let mut work = Work::new(options);
    let mut files = Files { read, confined: options.confine_to_folder };

    let (file, binary_chunk) = container::open(&bytes)?;
    extensions::check(&file, &mut warnings)?;
    let scene_names: Vec<_> = file.scenes.iter().map(|scene| scene.name.clone()).collect();
    let variants = &file.extensions.variants.variants;
    let variant_names: Vec<_> = variants.iter().map(|variant| variant.name.clone()).collect();
    let scene = options.scene.as_ref().map(|it| it.among(&scene_names, "scene")).transpose()?;
    let variant = options.variant.as_ref().map(|it| it.among(&variant_names, "variant"));
    let variant = variant.transpose()?;

    let hierarchy = Hierarchy::of(&file, scene)?;
    nodes::reserve_camera_names(&file, &mut work)?;
    let buffers = Buffers::load(&file, binary_chunk, &mut files, &mut work)?;
    let instancing = Instancing::plan(&file, &hierarchy, &buffers, &mut work, &mut warnings)?;
    let meshes = MeshPlan::new(&file, &hierarchy, variant, &buffers, &mut work, &mut warnings)?;
    let keyframes = Keyframes::plan(&file, &hierarchy, &instancing, &buffers, &mut work)?;
    let used_images = materials::images_used(&file, meshes.materials())?;
    let images =
        EncodedImages::load(&file, used_images, &buffers, &mut files, &mut work, &mut warnings)?;
    let skins = nodes::inverse_bind_matrices(&file, &hierarchy, &buffers)?;
    let instances = instancing.decode(&buffers)?;

    let (images, (geometries, keyframes)) = rayon::join(
        || images.decode(&work),
        || rayon::join(|| meshes.decode(&buffers, &work), || keyframes.decode(&buffers, &work)),
    );
    // The file goes before the nodes are made, which lowers the peak of memory.
    drop(buffers);
    drop(bytes);

    let mut scene = Scene::new();
    let images = images.add_to(&mut scene, &mut warnings);
    let materials =
        materials::add(&file, meshes.materials(), &images, &mut scene, &mut work, &mut warnings)?;
    let meshes = meshes.add_to(geometries?, &materials, &mut scene, &mut warnings)?;
    let nodes = nodes::add(&file, &hierarchy, &meshes, instances, &mut scene, &mut warnings)?;
    nodes::add_skins(&file, skins, &nodes.ids, &mut scene, &mut warnings)?;
    keyframes?.add_clips(&file, &nodes, &mut scene, &mut warnings)?;
    work.finish();
    Ok(Imported { scene, warnings, cameras: nodes.cameras, scene_names, variant_names })
}
