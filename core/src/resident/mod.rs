//! The scene on the device. It is sent once, and after that only what has been edited.

mod anchors;
mod animation;
mod blocks;
mod geometry;
mod heap;
mod index_lists;
mod instances;
mod lights;
mod materials;
mod pages;
mod sight;
mod sky;
mod table;
mod techniques;
mod textures;

use anchors::Anchors;
use animation::Animation;
use geometry::PlacedGeometry;
use glam::Vec4;
use heap::{Buffers, Room, Writer};
pub(crate) use index_lists::IndexList;
use index_lists::IndexLists;
use instances::{Instances, Parts};
use lights::Lights;
use materials::{Materials, Needs};
use rayon::prelude::*;
pub(crate) use sight::Member;
use sight::Sight;
pub(crate) use sky::Sky;
pub(crate) use table::Table;
use techniques::Techniques;
pub(crate) use techniques::{Demands, Technique};
use textures::Textures;
pub(crate) use textures::Texturing;

use crate::{
    cascades::Extent,
    clusters::Clustered,
    frame::Loader,
    layout::{CASTS_FORWARD, CLUSTER_TRIANGLES, Instance, Light, Vertex},
    renderer::{DrawPath, RenderError, Settings, Tier},
    scene::{Geometry, NodeId, Revision, Scene},
    shaders::Features,
    store::Store,
};

/// What the device holds of a scene, and where.
pub(crate) struct Resident {
    pub revision: Revision,
    pub buffers: Buffers,
    pub pose_quads: u64,
    pub instances: Instances,
    pub lights: Lights,
    /// What the shaders must be able to do for it.
    pub features: Features,
    /// Edits only ever widen it, until [`Resident::refit`].
    pub extent: Extent,
    pub techniques: Techniques,
    pub index_lists: IndexLists,
    /// `None` where the host has nothing to cull.
    pub sight: Option<Sight>,
    /// Whether Clay draws any instance, or its shadow, for good.
    pub has_clay: bool,
    /// Whether the table holds every descriptor at once.
    pub fits_table: bool,
    /// For each material, where the table follows the view.
    needs: Option<Vec<Needs>>,
    extent_is_exact: bool,
    geometries: Vec<PlacedGeometry>,
    materials: Materials,
    animation: Animation,
    /// The nodes that the latest edits moved. Kept for its memory.
    edited: Vec<NodeId>,
}

/// Each geometry's clusters, which are built on every core the first time that they are asked for.
pub(crate) fn clusters_of<'a>(
    scene: &'a Scene,
    store: Option<&dyn Store>,
) -> Result<Vec<&'a Clustered>, RenderError> {
    /// A scene with fewer is built in under a second on one core, and is not worth the disk.
    const STORED_TRIANGLES: usize = 100_000;
    let mut by_size: Vec<_> =
        scene.geometries.iter().filter(|stored| stored.clustered.get().is_none()).collect();
    // Largest first, so that no core starts a long one last.
    by_size.sort_by_key(|stored| std::cmp::Reverse(stored.data.indices.len()));
    let triangles: usize = by_size.iter().map(|stored| stored.data.triangle_count()).sum();
    let store = store.filter(|_| triangles >= STORED_TRIANGLES);
    // One cluster is quicker to build than to read.
    let store_for =
        |data: &Geometry| store.filter(|_| data.triangle_count() > CLUSTER_TRIANGLES as usize);
    by_size
        .into_iter()
        .par_bridge()
        .for_each(|stored| _ = stored.clustered(store_for(&stored.data)));
    let refused = |index, problem| RenderError::Geometry { index, problem: format!("{problem}") };
    (scene.geometries.iter().enumerate())
        .map(|(index, stored)| stored.clustered(None).map_err(|problem| refused(index, problem)))
        .collect()
}

impl Resident {
    /// Sends the whole scene but its lights, which [`Resident::update`] places. `expect_bytes` is
    /// told about how much there is.
    pub fn load(
        scene: &Scene,
        settings: &Settings,
        table: &mut Table,
        loader: &mut Loader,
        expect_bytes: impl FnOnce(u64),
    ) -> Result<Self, RenderError> {
        let (clustered, extent) = rayon::join(|| clusters_of(scene, None), || Extent::of(scene));
        let demands = Demands::of(scene, settings.path, settings.features())?;
        let features = demands.features;
        let techniques = Techniques::new(scene, demands, settings.path, loader.frame)?;
        let (clustered, mut anchors, mut room) = (clustered?, Anchors::new(scene), Room::EMPTY);
        let stored = || scene.geometries.iter().zip(&clustered);
        let geometries: Vec<_> = stored()
            .map(|(stored, clustered)| PlacedGeometry::new(stored, clustered, &mut room))
            .collect();
        let rest_vertices = room.vertices;
        let textures = Textures::new(scene, settings.texturing, &loader.frame.limits, &mut room)?;
        let materials = Materials::new(scene, settings.texturing.tier, &mut room);
        let index_lists = IndexLists::new(scene, &techniques, &mut room);
        let (animation, keyframes) = Animation::new(scene, &mut room);
        let parts = Parts {
            geometries: &geometries,
            materials: &materials,
            animation: &animation,
            techniques: &techniques,
        };
        let instances = Instances::new(&mut anchors, parts, &mut room);
        let lights = Lights::new(&mut anchors);

        let frame = &mut *loader.frame;
        let buffers = Buffers {
            heap: frame.buffer::<Vec4>("heap", room.heap_quads)?,
            vertices: frame.buffer::<Vertex>("vertices", room.vertices)?,
            instances: frame.buffer::<Instance>("instances", instances.count().into())?,
            poses: frame.buffer::<Vec4>("poses", room.pose_quads)?,
            lights: frame.buffer::<Light>("lights", lights.count().into())?,
        };
        let texels: u64 =
            scene.images.iter().map(|image| u64::from(image.size().element_product())).sum();
        let instance_bytes = u64::from(instances.count()) * size_of::<Instance>() as u64;
        expect_bytes(16 * (room.heap_quads + rest_vertices) + instance_bytes + texels * 16 / 3);

        let out = &mut Writer { loader, buffers };
        let placed = stored()
            .zip(&geometries)
            .map(|((stored, &clustered), placed)| (&**stored, clustered, placed));
        geometry::write_all(&placed.collect::<Vec<_>>(), out)?;
        index_lists.write(scene, &clustered, out)?;
        table.clear(out.loader.frame);
        textures.write(scene, table, out)?;
        materials.write(scene, &textures, table, out)?;
        animation.write(&keyframes, &mut anchors, out)?;
        instances.write(0..instances.count(), &mut anchors, parts, out)?;
        instances.write_actors(out)?;

        let fits_table = table.open(settings.table_slots);
        let follows_view = settings.texturing.tier == Tier::Bindless
            && (settings.path != DrawPath::Clay || !fits_table);
        let is_forward = |primitive| techniques.of(scene, primitive).is_some();
        let casts_forward = |primitive| {
            techniques.of(scene, primitive).is_some_and(|it| it.flags & CASTS_FORWARD != 0)
        };
        let members = (0..).zip(scene.instances());
        let members = members.filter(|&(_, (_, primitive))| follows_view || is_forward(primitive));
        let members = members.map(|(index, (node, primitive))| {
            Member::new(index, node, primitive, instances.is_rigged(index))
        });

        Ok(Self {
            sight: Sight::new(scene, members.collect()),
            has_clay: !scene.instances().all(|(_, primitive)| casts_forward(primitive)),
            needs: follows_view.then(|| materials.needs(scene, &textures)),
            fits_table,
            techniques,
            index_lists,
            revision: scene.journal.revision(),
            buffers,
            pose_quads: room.pose_quads,
            features,
            instances,
            lights,
            extent,
            extent_is_exact: true,
            geometries,
            materials,
            animation,
            edited: Vec::new(),
        })
    }

    /// Sends what `edits` changed, and the lights that have moved by `time_s`.
    pub fn update(
        &mut self,
        scene: &Scene,
        edits: &[NodeId],
        time_s: f32,
        loader: &mut Loader,
    ) -> Result<(), RenderError> {
        self.gather(scene, edits);
        let (out, mut anchors) =
            (&mut Writer { loader, buffers: self.buffers }, Anchors::new(scene));
        let parts = Parts {
            geometries: &self.geometries,
            materials: &self.materials,
            animation: &self.animation,
            techniques: &self.techniques,
        };
        self.extent.moves |= self.animation.rewrite(&self.edited, &mut anchors, out)?;
        for &node in &self.edited {
            match self.instances.write(self.instances.of_node(node), &mut anchors, parts, out)? {
                Some(bounds) => self.extent.at_rest = self.extent.at_rest.union(bounds),
                None => self.extent.moves = true,
            }
        }
        if let Some(sight) = &mut self.sight {
            sight.follow(scene, &self.edited, time_s);
        }
        self.extent_is_exact &= edits.is_empty();
        self.revision = scene.journal.revision();
        self.lights.update(scene, &self.edited, time_s, out)
    }

    /// Tells the table what a frame needs, if it follows the view.
    pub fn ask_table(
        &self,
        table: &mut Table,
        in_view: &[Vec<&Member>],
        casters: &[Vec<&Member>],
    ) -> Result<(), RenderError> {
        let Some(needs) = &self.needs else { return Ok(()) };
        let of = |member: &&Member| &needs[member.primitive.material.index()];
        let in_view = in_view.iter().flatten().flat_map(|member| &of(member).in_view);
        table.need(in_view.chain(casters.iter().flatten().flat_map(|member| &of(member).as_caster)))
    }

    /// Lists the edited nodes and all below them, each once.
    fn gather(&mut self, scene: &Scene, edits: &[NodeId]) {
        let mut roots = edits.to_vec();
        roots.sort_unstable();
        roots.dedup();
        let is_covered = |root: NodeId| {
            scene.ancestry(root).skip(1).any(|above| roots.binary_search(&above).is_ok())
        };
        self.edited.clear();
        self.edited.extend(
            roots.iter().filter(|&&root| !is_covered(root)).flat_map(|&root| scene.subtree(root)),
        );
        self.edited.sort_unstable();
    }

    /// Makes the extent what a fresh load would give, so that a picture does not depend on the edits
    /// that led to it. After an edit this costs a pass over the scene.
    pub fn refit(&mut self, scene: &Scene) {
        if !std::mem::replace(&mut self.extent_is_exact, true) {
            self.extent = Extent::of(scene);
        }
    }
}
