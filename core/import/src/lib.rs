//! The glTF 2.0 importer. `docs/reference/files.md` says what it reads, warns of and refuses.
//!
//! It first works out what the chosen scene uses and how large that is once decoded, so that an
//! oversized file is refused early. Then it decodes on every core, and last it fills the scene.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

mod accessor;
mod basis;
mod buffers;
mod choice;
mod clips;
mod container;
mod draco;
mod error;
mod extensions;
mod folder;
mod geometry;
mod hierarchy;
mod images;
mod instancing;
mod json;
mod layers;
mod limits;
pub mod listing;
mod materials;
mod memory;
mod meshes;
mod meshopt;
mod nodes;
mod pointer;
mod specular_glossiness;
mod uri;
mod uv_sets;
mod work;

use std::{
    borrow::Cow,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use claykiln_scene::scene::{NodeId, Scene};

use self::{
    buffers::Buffers, clips::Keyframes, folder::SceneFolder, hierarchy::Hierarchy, images::Images,
    instancing::Instancing, meshes::MeshPlan, uri::Files, work::Work,
};

pub use choice::{Choice, offered};
pub use error::{ImportError, Warning};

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
    /// Refuses a URI that leads out of the file's folder, as it does by default. A file that is itself
    /// a link may also reach the folder of its real file.
    pub confine_to_folder: bool,
    /// Another folder to confine the URIs of [`from_path`] to, such as one that models share.
    pub confine_to: Option<PathBuf>,
    /// Imports a file that requires an unknown extension, with a warning, and does not refuse it.
    pub best_effort: bool,
    /// The most memory that the scene may take, from its file to its first picture. The default is half
    /// of what the process may use: the least of its own limits, its control group's and the machine's.
    pub max_decoded_bytes: u64,
    /// Called from any thread with the share that is done, which rises to 1.
    pub progress: Option<Arc<dyn Fn(f32) + Send + Sync>>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            scene: None,
            variant: None,
            confine_to_folder: true,
            confine_to: None,
            best_effort: false,
            max_decoded_bytes: memory::default_limit(),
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
            .field("confine_to", &self.confine_to)
            .field("best_effort", &self.best_effort)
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
    let folder = SceneFolder::of(path, options).map_err(|cause| ImportError::Read {
        path: options.confine_to.clone().unwrap_or_default(),
        cause,
    })?;
    import(bytes.into(), Files::OnDisk(folder), options)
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
    let files = Files::Resolved { resolver: &mut resolver, is_confined: options.confine_to_folder };
    import(bytes.into(), files, options)
}

fn import(bytes: Cow<[u8]>, mut files: Files, options: &ImportOptions) -> Result<Imported> {
    let mut warnings = Vec::new();
    let mut work = Work::new(options);

    let (file, binary_chunk) = container::open(&bytes, &mut work)?;
    extensions::check(&file, options.best_effort, &mut warnings)?;
    let scene_names: Vec<_> = file.scenes.iter().map(|scene| scene.name.clone()).collect();
    let variants = &file.extensions.variants.variants;
    let variant_names: Vec<_> = variants.iter().map(|variant| variant.name.clone()).collect();
    let scene = options.scene.as_ref().map(|it| it.among(&scene_names, "scene")).transpose()?;
    let variant = options.variant.as_ref().map(|it| it.among(&variant_names, "variant"));
    let variant = variant.transpose()?;

    let hierarchy = Hierarchy::of(&file, scene)?;
    nodes::reserve(&file, &mut work)?;
    let buffers = Buffers::load(&file, binary_chunk, &mut files, &mut work)?;
    let instancing = Instancing::plan(&file, &hierarchy, &buffers, &mut work, &mut warnings)?;
    let meshes = MeshPlan::new(&file, &hierarchy, variant, &buffers, &mut work, &mut warnings)?;
    let keyframes =
        Keyframes::plan(&file, &hierarchy, &instancing, &buffers, &mut work, &mut warnings)?;
    let mut images = Images::new(materials::textures_used(&file, meshes.materials())?);
    let encoded = images.load(&buffers, &mut files, &mut work)?;
    let skins = nodes::inverse_bind_matrices(&file, &hierarchy, &buffers)?;
    let instances = instancing.decode(&buffers)?;

    let ((), (geometries, keyframes)) = rayon::join(
        || images.decode(encoded, &work),
        || rayon::join(|| meshes.decode(&buffers, &work), || keyframes.decode(&buffers, &work)),
    );
    while images.have_more() {
        let fallbacks = images.load(&buffers, &mut files, &mut work)?;
        images.decode(fallbacks, &work);
    }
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
    keyframes?.add_clips(&file, &nodes, &materials, &mut scene, &mut warnings)?;
    scene.first_camera = nodes.cameras.first().map(|camera| camera.node);
    work.finish();
    Ok(Imported { scene, warnings, cameras: nodes.cameras, scene_names, variant_names })
}
