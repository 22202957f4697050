//! Copies part of a scene within it, or the whole of another into it.

use std::{collections::HashMap, hash::Hash};

use super::{
    Arena, Clip, ClipId, Id, Node, NodeId, Playback, Primitive, Result, Scene, Skin, SkinId,
    Texture, Track,
};

/// What [`Scene::append`] has added.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appended {
    /// A new node, with the other scene's roots below it.
    pub root: NodeId,
    /// The other scene's clips, in their order.
    pub clips: Vec<ClipId>,
    /// The copy of each of the other scene's nodes, by the id that it has there.
    pub nodes: HashMap<NodeId, NodeId>,
}

impl Scene {
    /// Copies `root` and everything below it, and puts the copy under `parent`.
    ///
    /// The copy shares meshes and keyframes with the original: the same clips move it, with its own
    /// [`Playback`]. Its skins follow the copied joints, and its nodes get new labels.
    pub fn duplicate(&mut self, root: NodeId, parent: Option<NodeId>) -> Result<NodeId> {
        self.nodes.find(root)?;
        let mut originals: Vec<_> = self.subtree(root).collect();
        originals.sort_unstable();
        let lights = originals.iter().filter(|node| self.nodes[node.index()].light.is_some());
        self.check_room_for_lights(lights.count())?;

        let mut copies = HashMap::new();
        for &original in &originals {
            let copy = self.add_copy(self.nodes[original.index()].clone(), &copies, parent)?;
            self.links[copy.index()].animated_as = self.links[original.index()].animated_as;
            self.playbacks.extend(self.playbacks.get(&original).map(|&playback| (copy, playback)));
            copies.insert(original, copy);
        }
        let mut skins = HashMap::new();
        for original in &originals {
            let Some(skin) = self.nodes[original.index()].skin else { continue };
            let copy = match skins.get(&skin) {
                Some(&copy) => copy,
                None => self.add_skin_copy(self.skins[skin.index()].clone(), &copies)?,
            };
            skins.insert(skin, copy);
            self.set_skin(copies[original], copy)?;
        }
        Ok(copies[&root])
    }

    /// Adds all of `other` but its mirror, such as an imported model, below a new node under `parent`.
    ///
    /// The two scenes share their geometry and images. The nodes get new labels, and go on playing
    /// what they played. To take the model out again, [remove](Self::remove_node) the root, and then
    /// [what is unused](Self::remove_unused).
    pub fn append(&mut self, other: &Self, parent: Option<NodeId>) -> Result<Appended> {
        self.check_room_for_lights(other.light_nodes.len())?;
        let root = self.add_node(Node { parent, ..Node::default() })?;

        // All else was checked on its way into `other`.
        let geometries = copied(&other.geometries, |it| Ok(self.insert_geometry(it)))?;
        let images = copied(&other.images, |it| Ok(self.images.insert(it)))?;
        let materials = copied(&other.materials, |mut material| {
            material
                .textures_mut()
                .for_each(|it| *it = Texture { image: images[&it.image], ..*it });
            self.add_material(material)
        })?;
        let meshes = copied(&other.meshes, |primitives| {
            let own =
                |it: Primitive| Primitive::new(geometries[&it.geometry], materials[&it.material]);
            self.add_mesh(primitives.into_iter().map(own).collect::<Vec<_>>())
        })?;

        let (mut nodes, mut animated_as) = (HashMap::new(), HashMap::new());
        for (original, node) in other.nodes() {
            let node = Node { mesh: node.mesh.map(|mesh| meshes[&mesh]), ..node.clone() };
            let copy = self.add_copy(node, &nodes, Some(root))?;
            let first_alike = animated_as.entry(other.links[original.index()].animated_as);
            self.links[copy.index()].animated_as = *first_alike.or_insert(copy);
            nodes.insert(original, copy);
        }
        let skins = copied(&other.skins, |skin| self.add_skin_copy(skin, &nodes))?;
        for (original, node) in other.nodes() {
            node.skin.map_or(Ok(()), |skin| self.set_skin(nodes[&original], skins[&skin]))?;
        }
        let clips = copied(&other.clips, |mut clip: Clip| {
            clip.channels.retain(|channel| animated_as.contains_key(&channel.node));
            clip.channels.iter_mut().for_each(|it| it.node = animated_as[&it.node]);
            Ok(self.insert_clip(clip))
        })?;

        for (material, animation) in &other.material_animations {
            self.animate_material(
                materials[material],
                animation.clone().with_clips(|clip| clips[&clip]),
            );
        }

        let playbacks = other.playbacks.iter().map(|(node, playback)| (nodes[node], playback));
        let of_roots = (other.playback != Playback::Still).then_some((root, &other.playback));
        for (node, playback) in playbacks.chain(of_roots) {
            self.play(node, with_clips(*playback, &clips))?;
        }
        Ok(Appended { root, clips: other.clips.ids().map(|clip| clips[&clip]).collect(), nodes })
    }

    /// Adds `node`, with no skin yet, below the copy of its parent, or else below `top`.
    fn add_copy(
        &mut self,
        node: Node,
        copies: &HashMap<NodeId, NodeId>,
        top: Option<NodeId>,
    ) -> Result<NodeId> {
        let parent = node.parent.and_then(|parent| copies.get(&parent).copied()).or(top);
        self.add_node(Node { label: 0, parent, skin: None, ..node })
    }

    fn add_skin_copy(
        &mut self,
        mut skin: Skin,
        copies: &HashMap<NodeId, NodeId>,
    ) -> Result<SkinId> {
        skin.joints.iter_mut().for_each(|(joint, _)| *joint = *copies.get(joint).unwrap_or(joint));
        self.add_skin(skin)
    }
}

/// Gives `add` a clone of all that is on `arena`, and says which id each has got.
fn copied<I: Id + Hash, T: Clone, User: Id>(
    arena: &Arena<I, T, User>,
    mut add: impl FnMut(T) -> Result<I>,
) -> Result<HashMap<I, I>> {
    arena.entries().map(|(id, item)| Ok((id, add(item.clone())?))).collect()
}

fn with_clips(playback: Playback, clips: &HashMap<ClipId, ClipId>) -> Playback {
    let own = |track: Track| Track { clip: clips[&track.clip], ..track };
    match playback {
        Playback::Still => Playback::Still,
        Playback::Play(track) => Playback::Play(own(track)),
        Playback::CrossFade { from, to, start_s, duration_s } => {
            Playback::CrossFade { from: own(from), to: own(to), start_s, duration_s }
        }
    }
}
