//! From a path to a scene, and from a name to one of its cameras or clips.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, anyhow};
use claykiln_import::offered;
use claykiln_scene::{demo, text::quoted};

use crate::{
    import::{self, ImportError, ImportOptions, Warning},
    progress::Progress,
    scene::{NodeId, Scene},
};

/// Something that an option chooses by its index or by any of its names.
pub struct Choice<T> {
    pub index: usize,
    pub names: Vec<String>,
    pub value: T,
}

type Cameras = Vec<Choice<NodeId>>;

/// The name of a scene that is given as `demo:NAME`.
pub fn demo_name(source: &Path) -> Option<&str> {
    source.to_str()?.strip_prefix("demo:")
}

/// A capture may be passed on, so it names none of the user's folders.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn open(source: &Path, how: ImportOptions, progress: &Progress) -> Result<(Scene, Cameras)> {
    match demo_name(source) {
        Some(name) => generate(name, progress),
        None => read(source, how, progress),
    }
}

fn generate(name: &str, progress: &Progress) -> Result<(Scene, Cameras)> {
    progress.stage("generating the scene");
    let scene = demo::scene(name)?;
    let cameras = scene.cameras().iter().enumerate();
    let cameras = cameras.map(|(index, &node)| camera_choice(&scene, index, None, node)).collect();
    Ok((scene, cameras))
}

fn read(source: &Path, mut how: ImportOptions, progress: &Progress) -> Result<(Scene, Cameras)> {
    how.progress = Some(progress.stage("importing"));
    let imported = import::from_path(source, &how).map_err(|error| match error {
        ImportError::Read { .. } => anyhow!(error),
        _ => anyhow!(error).context(source.display().to_string()),
    })?;
    warn(&imported.warnings, progress);
    let (scene, cameras) = (imported.scene, imported.cameras.into_iter());
    let cameras =
        cameras.map(|camera| camera_choice(&scene, camera.index, camera.name, camera.node));
    let cameras = cameras.collect();
    Ok((scene, cameras))
}

/// A problem that many places have takes one line.
fn warn(warnings: &[Warning], progress: &Progress) {
    let mut counts: HashMap<_, usize> = HashMap::new();
    warnings.iter().for_each(|warning| *counts.entry(&warning.problem).or_default() += 1);
    for warning @ Warning { place, problem, .. } in warnings {
        match counts.remove(problem) {
            Some(1) => progress.warn(warning),
            Some(count) => {
                progress.warn(format_args!("{place} and {} more: {problem}", count - 1));
            }
            None => {}
        }
    }
}

/// Modelling programs show the node's name, and export another for the camera itself.
fn camera_choice(
    scene: &Scene,
    index: usize,
    name: Option<String>,
    node: NodeId,
) -> Choice<NodeId> {
    let node_name = scene.node(node).and_then(|node| node.name.as_deref()).map(String::from);
    Choice { index, names: name.into_iter().chain(node_name).collect(), value: node }
}

/// The choice that is `wanted`, or else the first if there is one.
pub fn choose<T: Copy>(
    what: &str,
    choices: &[Choice<T>],
    wanted: Option<&str>,
) -> Result<Option<T>> {
    let Some(wanted) = wanted else { return Ok(choices.first().map(|choice| choice.value)) };
    let by_index = choices.iter().find(|choice| wanted.parse() == Ok(choice.index));
    let by_name = || choices.iter().find(|choice| choice.names.iter().any(|name| name == wanted));
    let chosen = by_index.or_else(by_name).with_context(|| {
        let named = choices.iter().map(|it| (it.index, it.names.first().map(String::as_str)));
        format!("the scene has no {what} {}; {}", quoted(wanted), offered(named))
    })?;
    Ok(Some(chosen.value))
}
