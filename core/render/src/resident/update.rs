//! Brings the device up to date with a run of edits: first places, then bytes.

use std::cell::Cell;

use claykiln_scene::{
    scene::{Changes, NodeId, Scene},
    shadows::cascades::Extent,
};

use super::{
    Allocators, HostCuller, HostInstance, Pace, Resident, Table,
    allocator::Space,
    anchors::Anchors,
    buffers::Writer,
    instances::Parts,
    meshlets::{GeometryMeshlets, meshlets_of},
};
use crate::{
    choices::{DrawPath, Settings, Tier},
    error::RenderError,
    frame_graph::{Loader, Sizing},
    gpu_scene::SceneBuffers,
    layout::{FREE_ID_BITS, Instance, QUAD_BYTES},
};

/// One update's terms, and its ways to the device.
pub(crate) struct Update<'a, 'b> {
    pub scene: &'a Scene,
    pub time_s: f32,
    pub pace: Pace,
    pub settings: &'a Settings,
    pub table: &'a mut Table,
    pub loader: &'a mut Loader<'b>,
    /// Is told about how many bytes a load will send.
    pub expected_bytes: &'a Cell<u64>,
}

/// What has become of the instances.
#[derive(Default)]
struct Turnover {
    gone: Vec<u32>,
    /// The nodes whose instances are new, in turn.
    new: Vec<NodeId>,
    /// Others whose instances have to be written.
    disturbed: Vec<NodeId>,
    /// Whether all are new.
    is_whole: bool,
}

impl Resident {
    /// Sends `changes`, and the lights that have moved. Says whether each instance that stays has kept
    /// its index. After an error, it is of no more use.
    pub fn update(
        &mut self,
        mut changes: Changes,
        update: &mut Update,
    ) -> Result<bool, RenderError> {
        let (scene, is_load) = (update.scene, self.revision.is_none());
        self.extent_is_exact &=
            changes.poses.is_empty() && changes.nodes.is_empty() && !changes.rigs;
        let fits_extent = !self.extent_is_exact && (is_load || update.pace == Pace::Finished);
        let geometries = changes.geometries.iter().filter_map(|&it| scene.geometries.id_at(it));
        let build_meshlets = || meshlets_of(scene, geometries, None);
        let (meshlets, extent) = if fits_extent {
            rayon::join(build_meshlets, || Some(Extent::of(scene)))
        } else {
            (build_meshlets(), None)
        };
        let meshlets = meshlets?;

        let mut turnover = self.remove_instances(&mut changes, update);
        self.techniques.follow(
            scene,
            &changes,
            (update.settings, update.pace),
            update.loader.frame,
        )?;
        let anchors = &mut Anchors::new(scene);
        if changes.need_places() || turnover.is_whole {
            self.place(&changes, &meshlets, &mut turnover, anchors, update)?;
            self.write_assets(&changes, &meshlets, update)?;
        }
        self.write_animated_materials(&changes, update)?;
        let edited = self.edited_nodes(scene, &changes, &turnover);
        self.write_nodes(&changes, &edited, anchors, update)?;
        self.watch(&turnover, &edited, update);
        match extent {
            Some(extent) => (self.extent, self.extent_is_exact) = (extent, true),
            None if self.extent_is_exact => {}
            None => self.widen_for_rigs(scene, &turnover.new, update.time_s),
        }
        (self.revision, self.pace) = (Some(scene.journal.revision()), update.pace);
        Ok(!turnover.is_whole)
    }

    /// Removes those of the nodes that have changed. If all are to be laid out again, every node has.
    fn remove_instances(&mut self, changes: &mut Changes, update: &Update) -> Turnover {
        let instances = &mut self.instances;
        let (gone, disturbed) = instances.remove(&changes.nodes, &mut self.allocator);
        // A long id takes bits from depths, and gaps make it longer than a fresh load would.
        let blurs_depths =
            instances.id_bits()[1] > FREE_ID_BITS && instances.live_count() < instances.count();
        let is_whole = self.revision.is_none()
            || changes.rigs
            || instances.is_mostly_gaps()
            || (blurs_depths && update.pace == Pace::Finished);
        if !is_whole {
            return Turnover { gone, disturbed, ..Turnover::default() };
        }
        std::mem::take(instances).rigs.release(&mut self.allocator);
        changes.nodes = (0..update.scene.nodes.len() as u32).collect();
        changes.lights = true;
        Turnover { is_whole, ..Turnover::default() }
    }

    /// Finds room for all that is new, and makes the buffers hold it.
    fn place(
        &mut self,
        changes: &Changes,
        meshlets: &[GeometryMeshlets],
        turnover: &mut Turnover,
        anchors: &mut Anchors,
        update: &mut Update,
    ) -> Result<(), RenderError> {
        let (scene, allocator) = (update.scene, &mut self.allocator);
        self.index_lists.forget(scene, &changes.geometries, allocator);
        self.geometries.place(scene, &changes.geometries, meshlets, allocator);
        let allocators =
            &mut Allocators { allocator, table: update.table, frame: update.loader.frame };
        self.materials.place(scene, &changes.materials, &mut self.textures, allocators);
        self.textures.place(scene, allocators)?;
        self.animation.place(scene, changes, allocator);
        let shared_quads = allocator.end(Space::Heap) + allocator.end(Space::Vertices);

        turnover.new = scene.in_turn(changes.nodes.iter().filter_map(|&it| scene.nodes.id_at(it)));
        let Self { geometries, materials, animation, techniques, .. } = self;
        self.instances.add(
            &turnover.new,
            anchors,
            Parts { geometries, materials, animation, techniques },
            allocator,
        );
        for (_, _, primitive) in self.instances.listed(scene, &turnover.new) {
            if techniques.of(scene, primitive).is_some() {
                self.index_lists.place(scene, primitive.geometry, allocator);
            }
        }
        if changes.lights {
            self.lights.place(anchors);
        }

        let sizing = if self.revision.is_none() { Sizing::Exact } else { Sizing::Growing };
        let counts = [self.instances.count(), self.lights.count()];
        let buffers = SceneBuffers::fit(update.loader, sizing, allocator, counts)?;
        if std::mem::replace(&mut self.buffers, buffers).heap != buffers.heap {
            update.table.move_blocks(buffers.heap);
        }
        let instance_bytes = u64::from(counts[0]) * size_of::<Instance>() as u64;
        let texture_bytes = self.textures.unwritten_bytes(scene);
        update
            .expected_bytes
            .set(shared_quads * QUAD_BYTES as u64 + instance_bytes + texture_bytes);
        Ok(())
    }

    fn write_assets(
        &mut self,
        changes: &Changes,
        meshlets: &[GeometryMeshlets],
        update: &mut Update,
    ) -> Result<(), RenderError> {
        let (scene, out) =
            (update.scene, &mut Writer { loader: update.loader, buffers: self.buffers });
        self.geometries.write(scene, meshlets, out)?;
        self.index_lists.write(scene, out)?;
        self.textures.write(scene, update.table, out)?;
        self.materials.write(
            scene,
            &changes.materials,
            update.time_s,
            &self.textures,
            update.table,
            out,
        )?;
        self.animation.write_clips(scene, &changes.clips, out)?;
        update.table.need_all();
        Ok(())
    }

    /// The host samples those that a clip changes, whenever the clock or a playback may have.
    fn write_animated_materials(
        &mut self,
        changes: &Changes,
        update: &mut Update,
    ) -> Result<(), RenderError> {
        let (scene, time_s) = (update.scene, update.time_s);
        if std::mem::replace(&mut self.time_s, time_s) == time_s
            && changes.poses.is_empty()
            && changes.nodes.is_empty()
        {
            return Ok(());
        }
        let animated = scene.material_animations.keys().map(|material| material.0);
        let unwritten =
            Vec::from_iter(animated.filter(|it| changes.materials.binary_search(it).is_err()));
        let out = &mut Writer { loader: update.loader, buffers: self.buffers };
        self.materials.write(scene, &unwritten, time_s, &self.textures, update.table, out)
    }

    /// Every node that has something to write, once and in rising order.
    fn edited_nodes(
        &mut self,
        scene: &Scene,
        changes: &Changes,
        turnover: &Turnover,
    ) -> Vec<NodeId> {
        let is_covered = |root: NodeId| {
            scene.ancestry(root).skip(1).any(|above| changes.poses.binary_search(&above.0).is_ok())
        };
        let roots = changes.poses.iter().filter_map(|&place| scene.nodes.id_at(place));
        let moved = roots.filter(|&root| !is_covered(root)).flat_map(|root| scene.subtree(root));
        let changed = changes.nodes.iter().filter_map(|&place| scene.nodes.id_at(place));
        let disturbed = turnover.disturbed.iter().copied().filter(|&it| scene.node(it).is_some());
        let reflagged = std::mem::take(&mut self.techniques.reflagged).into_iter();
        let reflagged = reflagged
            .flat_map(|it| scene.materials.users(it))
            .flat_map(|it| scene.meshes.users(it));
        let mut edited: Vec<_> = moved.chain(changed).chain(disturbed).chain(reflagged).collect();
        edited.sort_unstable();
        edited.dedup();
        edited
    }

    fn write_nodes(
        &mut self,
        changes: &Changes,
        edited: &[NodeId],
        anchors: &mut Anchors,
        update: &mut Update,
    ) -> Result<(), RenderError> {
        let out = &mut Writer { loader: update.loader, buffers: self.buffers };
        let Self { geometries, materials, animation, techniques, .. } = self;
        let has_joints = animation.write(edited, &changes.skins, anchors, out)?;
        let parts = Parts { geometries, materials, animation, techniques };
        let (bounds, has_rigs) = self.instances.write(edited, anchors, parts, out)?;
        if !self.extent_is_exact {
            self.extent.at_rest = self.extent.at_rest.union(bounds);
            self.extent.moves |= has_joints || has_rigs;
        }
        let nodes = edited.iter().map(|node| node.0).chain(changes.punctual_lights.iter().copied());
        self.lights.update(update.scene, nodes, update.time_s, out)
    }

    /// Keeps up the instances that the host culls.
    fn watch(&mut self, turnover: &Turnover, mut edited: &[NodeId], update: &Update) {
        let (scene, settings) = (update.scene, update.settings);
        self.fits_table = update.table.fits();
        let follows_view = settings.texturing.tier == Tier::Bindless
            && (settings.path != DrawPath::Clay || !self.fits_table);
        let is_turned =
            std::mem::replace(&mut self.table_follows_view, follows_view) != follows_view;
        let members = |nodes: &[NodeId]| {
            let listed = self.instances.listed(scene, nodes);
            let own = listed.filter(|it| follows_view || self.techniques.of(scene, it.2).is_some());
            own.map(|(at, node, it)| HostInstance::new(at, node, it, self.instances.rigs.has(at)))
                .collect()
        };
        match &mut self.host_culler {
            Some(host_culler) if !(is_turned || turnover.is_whole) => {
                host_culler.replace(scene, &turnover.gone, members(&turnover.new));
            }
            _ => {
                let all = is_turned.then(|| scene.in_turn(scene.nodes.ids()));
                self.host_culler =
                    HostCuller::new(scene, members(all.as_ref().unwrap_or(&turnover.new)));
                edited = &[];
            }
        }
        if let Some(host_culler) = &mut self.host_culler {
            host_culler.follow(scene, &self.instances, edited, update.time_s);
        }
    }

    /// A rig decides where its instance is, but shadows need some place to start from.
    fn widen_for_rigs(&mut self, scene: &Scene, new: &[NodeId], time_s: f32) {
        for (instance, node, primitive) in self.instances.listed(scene, new) {
            if self.instances.rigs.has(instance) {
                let world_from_node = scene.world_from_node(node, time_s).unwrap_or_default();
                let bounds = scene.geometries[primitive.geometry.index()].bounds;
                self.extent.at_rest =
                    self.extent.at_rest.union(bounds.transformed(&world_from_node));
            }
        }
    }
}
