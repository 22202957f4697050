//! The JSON file that says what a picture's labels mean. `docs/guide/labels.md` gives its form.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::{cameras::StoredCamera, scene::Scene, view::View};

#[derive(Serialize)]
struct Metadata<'a> {
    /// Rises when a key changes its meaning or goes. Keys may be added without that.
    version: u32,
    camera: StoredCamera,
    time: f32,
    exposure: f32,
    ids: &'a NodeNames,
}

/// For each id that a picture of a scene can show, the name of its node, if that has one.
#[derive(Debug, Default, Serialize)]
pub struct NodeNames(BTreeMap<u32, Option<Box<str>>>);

impl NodeNames {
    /// Those of `scene`.
    pub fn of(scene: &Scene) -> Self {
        let drawn = scene.nodes().filter(|(_, node)| node.mesh.is_some());
        let mut names = BTreeMap::from_iter(drawn.map(|(_, node)| (node.label, None)));
        // Several nodes may share an id, and the one with the name need not be one with a mesh.
        for (_, node) in scene.nodes() {
            if let Some(name @ None) = names.get_mut(&node.label) {
                name.clone_from(&node.name);
            }
        }
        Self(names)
    }
}

/// `view` has been resolved.
pub fn encode(view: &View, ids: &NodeNames) -> Result<Vec<u8>> {
    let metadata = Metadata {
        version: 1,
        camera: StoredCamera::of(&view.camera, view.size),
        time: view.time_s,
        exposure: view.exposure_stops,
        ids,
    };
    Ok((serde_json::to_string_pretty(&metadata)? + "\n").into())
}
