//! Gets a scene: a demo, the server's, or the user's own files.

mod local;
pub mod served;

use std::{collections::HashMap, io, sync::Arc};

use claykiln_import::{ImportOptions, listing};
use claykiln_scene::{
    bounds::Aabb,
    demo,
    environment::Environment,
    scene::{ClipId, NodeId, Playback, Scene, Track},
};

use crate::{Result, status};

pub use local::{LocalFile, Offer};

/// A WebAssembly module has 4 GiB in all, and the renderer needs its own copy of the scene.
const MAX_BYTES: u64 = 1 << 30;
const TOO_LARGE: &str = "it is larger than 1 GiB, the most that the page opens";

/// A model that comes without its textures may have thousands.
const MAX_WARNINGS: usize = 20;

pub const DEMO_PREFIX: &str = "demo:";

/// A scene that is ready to draw.
pub struct OpenScene {
    pub name: String,
    pub scene: Scene,
    pub environment: Arc<Environment>,
    /// What the importer left out or replaced.
    pub warnings: Vec<String>,
    /// A demo plays many clips at once, so none can be chosen.
    pub is_demo: bool,
    /// The index of the clip that was chosen.
    pub clip: Option<usize>,
}

impl OpenScene {
    /// `source` is `demo:NAME` or a relative URL.
    pub async fn served(source: &str) -> Result<Self> {
        let Some(demo) = source.strip_prefix(DEMO_PREFIX) else {
            let read = async |name: &str| served::fetch(&served::neighbour(source, name)).await;
            return Self::import(served::file_name(source), &served::fetch(source).await?, read)
                .await;
        };
        status::announce(&format!("Generating {source}…"), None).await;
        let scene = demo::scene(demo)?;
        Ok(Self {
            name: source.into(),
            scene,
            environment: demo::environment(demo),
            warnings: Vec::new(),
            is_demo: true,
            clip: None,
        })
    }

    /// `model`, with those of `files` that it refers to.
    pub async fn local(model: &LocalFile, files: &[LocalFile]) -> Result<Self> {
        let read = async |name: &str| match model.neighbour(name, files) {
            Some(file) => file.read().await,
            None => Err("it was not opened along with the model".into()),
        };
        status::progress(&format!("Reading {}…", model.name()), None);
        Self::import(model.name(), &model.read().await?, read).await
    }

    /// The importer cannot wait for a file, so every one that it may ask for is read first.
    async fn import(
        name: String,
        bytes: &[u8],
        read: impl AsyncFn(&str) -> std::result::Result<Vec<u8>, String>,
    ) -> Result<Self> {
        let (mut others, mut total_bytes) = (HashMap::new(), bytes.len() as u64);
        for path in listing::named_in(bytes) {
            let contents = read(&path).await;
            total_bytes += contents.as_ref().map_or(0, |bytes| bytes.len() as u64);
            if total_bytes > MAX_BYTES {
                return Err(format!("With {path}, {TOO_LARGE}").into());
            }
            others.insert(path, contents);
        }
        status::announce(&format!("Decoding {name}…"), None).await;
        let resolve = |path: &str| match others.get(path) {
            Some(contents) => contents.clone().map_err(io::Error::other),
            None => Err(io::ErrorKind::NotFound.into()),
        };
        let mut options = ImportOptions::default();
        // The page has only the files that the user opened, or that the server allows.
        options.confine_to_folder = false;
        let imported = claykiln_import::from_bytes(bytes, resolve, &options)?;
        drop(others);
        let listed = imported.warnings.iter().take(MAX_WARNINGS).map(|it| format!("Warning: {it}"));
        let others = imported.warnings.len().saturating_sub(MAX_WARNINGS);
        let warnings = listed.chain((others > 0).then(|| format!("And {others} more."))).collect();
        let mut stage = Self {
            name,
            scene: imported.scene,
            environment: Environment::studio(),
            warnings,
            is_demo: false,
            clip: None,
        };
        stage.play(Some(0), Track::looping)?;
        Ok(stage)
    }

    /// Plays the clip of this index. With no such clip a file is still, and a demo plays on.
    pub fn play(&mut self, clip: Option<usize>, track: fn(ClipId) -> Track) -> Result<()> {
        let clip = clip.and_then(|index| self.scene.clips().nth(index)).map(|(id, _)| id);
        if self.is_demo && clip.is_none() {
            return Ok(());
        }
        self.clip = clip.map(|id| id.index());
        Ok(self.scene.play_all(clip.map_or(Playback::Still, |id| track(id).into()))?)
    }

    /// Of the longest clip that plays.
    pub fn duration_s(&self) -> f32 {
        let playing =
            self.scene.clips().filter(|(id, _)| self.is_demo || self.clip == Some(id.index()));
        playing.map(|(_, clip)| clip.duration_s()).fold(0.0, f32::max)
    }

    /// A box round the node's mesh before it is morphed or skinned.
    pub fn bounds_of(&self, node: NodeId, time_s: f32) -> Option<Aabb> {
        let primitives = self.scene.mesh(self.scene.node(node)?.mesh?)?;
        let geometries = primitives.iter().filter_map(|it| self.scene.geometry(it.geometry));
        let points = geometries.flat_map(|it| &it.positions).map(|point| point.as_dvec3());
        Some(Aabb::of_points(points).transformed(&self.scene.world_from_node(node, time_s)?))
    }

    pub fn node(&self, index: usize) -> Option<NodeId> {
        self.scene.nodes().nth(index).map(|(id, _)| id)
    }
}
