//! Folds the still parts of the hierarchy, in double precision, so that the device walks only the
//! nodes that animation can move.

use std::collections::HashMap;

use claykiln_scene::scene::{NodeId, Scene};
use glam::DAffine3;

use crate::layout::{self, cell_of, cell_origin};

/// Where something hangs.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    /// The nearest animated node at or above it.
    pub link: Option<NodeId>,
    /// To that node's space, or to the world.
    pub matrix: DAffine3,
}

impl Anchor {
    pub const WORLD: Self = Self { link: None, matrix: DAffine3::IDENTITY };

    /// The anchor of a space within this one.
    pub fn then(self, this_from_inner: DAffine3) -> Self {
        Self { matrix: self.matrix * this_from_inner, ..self }
    }

    /// `place_of` says where a link lies in the heap.
    pub fn record(mut self, place_of: impl Fn(NodeId) -> u32) -> layout::Anchor {
        let cell =
            if self.link.is_some() { glam::IVec3::ZERO } else { cell_of(self.matrix.translation) };
        self.matrix.translation -= cell_origin(cell);
        layout::Anchor { matrix: self.matrix.into(), cell, link: self.link.map_or(0, place_of) }
    }
}

/// Works out anchors, and remembers those of parents.
pub(super) struct Anchors<'a> {
    pub scene: &'a Scene,
    known: HashMap<NodeId, Anchor>,
    climbed: Vec<NodeId>,
}

impl<'a> Anchors<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, known: HashMap::new(), climbed: Vec::new() }
    }

    pub fn of(&mut self, node: NodeId) -> Anchor {
        let mut anchor = Anchor::WORLD;
        for above in self.scene.ancestry(node) {
            let linked =
                self.scene.is_animated(above).then_some(Anchor { link: Some(above), ..anchor });
            if let Some(found) = linked.or_else(|| self.known.get(&above).copied()) {
                anchor = found;
                break;
            }
            self.climbed.push(above);
        }
        while let Some(below) = self.climbed.pop() {
            anchor = anchor.then(self.scene.nodes[below.index()].transform.matrix());
            if self.scene.links[below.index()].last_child.is_some() {
                self.known.insert(below, anchor);
            }
        }
        anchor
    }
}
