//! The scene that is served, and the URL of each of its files.
//!
//! The page puts each name after the folder of the scene's URL, and a browser stops `..` at the root.
//! So the URL holds as many of the scene's folders as its names climb out of: `models/a.gltf` is
//! `scene/a.gltf`, or `scene/models/a.gltf` if it names `../b.png`.

use std::{
    collections::HashMap,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use claykiln::{import::ImportOptions, load::demo_name};
use claykiln_import::listing::{self, SceneFolder, Unreached};
use claykiln_scene::demo;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Keeps the scene's files apart from the page's.
const ROOT: &str = "scene";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub enum Source {
    Demo(String),
    File { folder: SceneFolder, path: PathBuf },
}

/// A source as it was at one moment.
#[derive(Default)]
pub struct Listing {
    /// What the page opens: a relative URL, or `demo:NAME`.
    pub scene: String,
    /// By their [`route`].
    pub files: HashMap<String, PathBuf>,
    /// The names that lead out of the folder that the scene is confined to.
    pub refused: Vec<String>,
}

impl Source {
    /// Fails if there is no such scene. What is wrong inside a file is for the page to show.
    pub fn new(path: &Path, options: &ImportOptions) -> Result<Self> {
        if let Some(name) = demo_name(path) {
            let known = demo::NAMES.join(", ");
            ensure!(
                demo::NAMES.contains(&name),
                "there is no demo named {name:?}; there is {known}"
            );
            return Ok(Self::Demo(name.into()));
        }
        let open = || {
            ensure!(path.metadata()?.is_file(), "it is not a regular file");
            File::open(path)?;
            Ok(SceneFolder::of(path, options)?)
        };
        let folder = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::File { folder, path: path.into() })
    }

    pub fn list(&self) -> Listing {
        let (folder, path) = match self {
            Self::File { folder, path } => (folder, path),
            Self::Demo(name) => {
                return Listing { scene: format!("demo:{name}"), ..Listing::default() };
            }
        };
        let (refused, names): (_, Vec<_>) = listing::named_by(path)
            .into_iter()
            .partition(|name| matches!(folder.locate(name), Err(Unreached::Outside)));

        let depth = names.iter().map(|name| climb(name)).max().unwrap_or(0);
        let folders =
            folder.path().ancestors().filter_map(Path::file_name).map(|it| it.to_string_lossy());
        // A URI may climb past the root of the file system, where folders have no names.
        let mut base: Vec<_> = folders.chain(std::iter::repeat("_".into())).take(depth).collect();
        base.push(ROOT.into());
        base.reverse();

        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let parts = base.iter().chain([&own_name]);
        let parts: Vec<_> = parts.map(|it| utf8_percent_encode(it, ESCAPED).to_string()).collect();
        let base = base.join("/");
        let route_to = |name: &str| route(&format!("{base}/{name}"));
        let named =
            names.iter().filter_map(|name| Some((route_to(name), folder.locate(name).ok()?)));
        let files = named.chain([(route_to(&own_name), path.clone())]).collect();
        Listing { scene: parts.join("/"), files, refused }
    }
}

/// The one spelling of a URL's decoded path, with its dots resolved as a browser resolves them.
pub fn route(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// How many folders `name` goes up at its highest.
fn climb(name: &str) -> usize {
    let heights = name.split('/').scan(0_isize, |height, part| {
        *height += match part {
            "" | "." => 0,
            ".." => 1,
            _ => -1,
        };
        Some(*height)
    });
    heights.fold(0, isize::max).unsigned_abs()
}
