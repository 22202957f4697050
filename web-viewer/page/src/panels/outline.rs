//! Which nodes the scene tree lists, and in what order.

use claykiln_scene::scene::{NodeId, Scene};

use super::words::{node_name, node_number};

/// A scene with more nodes than this starts with only its roots open.
const MAX_NODES_ALL_OPEN: usize = 100;

pub struct Entry {
    pub node: NodeId,
    pub name: String,
    /// What it carries, and its index where its name does not give that.
    pub remark: String,
    pub depth: usize,
    pub parent: Option<usize>,
    /// How many entries after this one lie below it.
    pub descendants: usize,
    pub is_open: bool,
    lower_case: String,
}

/// Every node, each before those below it. Rows and parents are indices of `entries`.
#[derive(Default)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// In rising order.
    pub rows: Vec<usize>,
    search: String,
}

impl Outline {
    pub fn of(scene: &Scene) -> Self {
        let nodes: Vec<_> = scene.nodes().collect();
        let (mut children, mut to_visit) = (vec![Vec::new(); nodes.len()], Vec::new());
        for &(id, node) in nodes.iter().rev() {
            match node.parent {
                Some(parent) => children[parent.index()].push(id),
                None => to_visit.push((id, None)),
            }
        }
        let mut entries: Vec<Entry> = Vec::with_capacity(nodes.len());
        while let Some((id, parent)) = to_visit.pop() {
            to_visit.extend(children[id.index()].iter().map(|&id| (id, Some(entries.len()))));
            let (node, name) = (nodes[id.index()].1, node_name(scene, id));
            let remarks = [
                node.light.as_ref().map(|_| "light".into()),
                node.camera.as_ref().map(|_| "camera".into()),
                node.name.as_ref().map(|_| node_number(scene, id).to_string()),
            ];
            entries.push(Entry {
                node: id,
                lower_case: name.to_lowercase(),
                name,
                remark: remarks.into_iter().flatten().collect::<Vec<String>>().join(" "),
                depth: parent.map_or(0, |parent| entries[parent].depth + 1),
                parent,
                descendants: 0,
                is_open: parent.is_none() || nodes.len() <= MAX_NODES_ALL_OPEN,
            });
        }
        for index in (0..entries.len()).rev() {
            if let Some(parent) = entries[index].parent {
                entries[parent].descendants += entries[index].descendants + 1;
            }
        }
        let mut outline = Self { entries, ..Self::default() };
        outline.list();
        outline
    }

    /// A search lists its matches with no hierarchy.
    pub fn is_searching(&self) -> bool {
        !self.search.is_empty()
    }

    pub fn search(&mut self, text: &str) {
        self.search = text.trim().to_lowercase();
        self.list();
    }

    pub fn set_open(&mut self, entry: usize, is_open: bool) {
        self.entries[entry].is_open = is_open;
        self.list();
    }

    /// Opens everything above `node`, and gives its entry.
    pub fn reveal(&mut self, node: NodeId) -> Option<usize> {
        let found = self.entries.iter().position(|entry| entry.node == node)?;
        let mut above = self.entries[found].parent;
        while let Some(entry) = above {
            self.entries[entry].is_open = true;
            above = self.entries[entry].parent;
        }
        self.list();
        Some(found)
    }

    pub fn row_of(&self, entry: usize) -> Option<usize> {
        self.rows.binary_search(&entry).ok()
    }

    fn list(&mut self) {
        self.rows.clear();
        let mut index = 0;
        while let Some(entry) = self.entries.get(index) {
            if entry.lower_case.contains(&self.search) {
                self.rows.push(index);
            }
            index += 1 + if entry.is_open || self.is_searching() { 0 } else { entry.descendants };
        }
    }
}
