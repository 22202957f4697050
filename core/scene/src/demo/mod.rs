//! Scenes that are generated, so that there is something to draw with no file at hand.

mod plaza;
pub mod shapes;

use std::sync::Arc;

use crate::{
    environment::Environment,
    scene::{Geometry, Material, Node, NodeId, Primitive, Scene, Transform},
};

/// The name of every demo.
pub const NAMES: &[&str] = &["plaza"];

/// A name that is not among [`NAMES`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no demo named {0:?}; there is {names}", names = NAMES.join(", "))]
pub struct UnknownDemo(String);

/// Generates a demo, the same each time. It has a camera, and its animation is playing.
pub fn scene(name: &str) -> Result<Scene, UnknownDemo> {
    match name {
        "plaza" => Ok(plaza::scene()),
        _ => Err(UnknownDemo(name.into())),
    }
}

/// The sky that goes with a demo's sun; for any other name, the studio.
pub fn environment(name: &str) -> Arc<Environment> {
    match name {
        "plaza" => plaza::sky(),
        _ => Environment::studio(),
    }
}

/// Adds a node that draws one primitive. It panics if any part is invalid.
pub fn put(
    scene: &mut Scene,
    geometry: Geometry,
    material: Material,
    transform: impl Into<Transform>,
) -> NodeId {
    let geometry = scene.add_geometry(geometry).unwrap();
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh([Primitive::new(geometry, material)]).unwrap();
    scene.add_node(Node::at(transform).with_mesh(mesh)).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demo_has_a_camera_and_is_the_same_each_time() {
        for name in NAMES {
            let [one, other] = [name; 2].map(|name| scene(name).unwrap());
            assert_eq!(one.cameras().len(), 1);
            // Each scene has ids of its own.
            let places =
                |it: &Scene| Vec::from_iter(it.nodes.iter().map(|node| node.transform.clone()));
            assert!(places(&one) == places(&other) && *one.images == *other.images);
        }
    }

    #[test]
    fn an_unknown_name_is_told_the_known_ones() {
        let error = scene("piazza").unwrap_err();
        assert_eq!(error.to_string(), r#"there is no demo named "piazza"; there is plaza"#);
    }
}
