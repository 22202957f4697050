//! The scene on the device. Only what has been edited is sent, and a load is the edit that adds it all.

mod allocator;
mod anchors;
mod animation;
mod blocks;
mod buffers;
mod geometry;
mod host_culler;
mod index_lists;
mod instances;
mod lights;
mod materials;
mod meshlets;
mod pages;
mod rigs;
mod shader_needs;
mod table;
mod techniques;
mod textures;
mod update;

use allocator::{Allocator, Space};
use animation::Animation;
use claykiln_scene::{
    bounds::Aabb,
    scene::{Revision, Scene},
    shadows::cascades::Extent,
};
use geometry::Geometries;
use host_culler::HostCuller;
use index_lists::IndexLists;
use instances::Instances;
use lights::Lights;
use materials::Materials;
use textures::Textures;

use crate::{
    choices::Settings,
    error::RenderError,
    frame_graph::{Constants, FrameGraph},
    gpu_scene::{GpuScene, SceneBuffers},
    shaders::Features,
    shadows::{ShadowAtlas, ShadowLights},
};

pub(crate) use host_culler::HostInstance;
pub(crate) use index_lists::IndexList;
pub(crate) use instances::Owners;
pub(crate) use meshlets::meshlets_of;
pub(crate) use shader_needs::ShaderNeeds;
pub(crate) use table::Table;
pub(crate) use techniques::{Technique, Techniques};
pub(crate) use update::Update;

/// What an update is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// A frame of a scene that is being drawn. It costs what has changed, and waits for little.
    Live,
    /// A picture that must not depend on the edits that led to it. After an edit, the host looks
    /// through the whole scene for what a fresh load would have chosen.
    Finished,
}

/// What a part needs in order to take places, or give them up.
struct Allocators<'a> {
    allocator: &'a mut Allocator,
    table: &'a mut Table,
    frame: &'a mut FrameGraph,
}

/// What the device holds of a scene, and where.
pub(crate) struct Resident {
    /// `None` until the first update.
    pub revision: Option<Revision>,
    pub buffers: SceneBuffers,
    pub instances: Instances,
    pub lights: Lights,
    /// Live edits only widen it.
    pub extent: Extent,
    /// Of the last update.
    pub pace: Pace,
    /// What the last frame left on the device.
    pub shadow_atlas: Option<ShadowAtlas>,
    pub techniques: Techniques,
    pub index_lists: IndexLists,
    /// `None` where the host has nothing to cull.
    pub host_culler: Option<HostCuller>,
    /// Whether the table holds every descriptor at once.
    pub fits_table: bool,
    /// Whether it holds only those of what is in view.
    table_follows_view: bool,
    extent_is_exact: bool,
    /// Of the last update.
    time_s: f32,
    allocator: Allocator,
    geometries: Geometries,
    textures: Textures,
    materials: Materials,
    animation: Animation,
}

impl Resident {
    /// Nothing, in the place of whatever the table held.
    pub fn new(settings: &Settings, table: &mut Table, frame: &mut FrameGraph) -> Self {
        table.reset(frame, settings.table_slots);
        let (buffers, instances, lights, techniques, index_lists) = Default::default();
        let (allocator, geometries, materials, animation) = Default::default();
        Self {
            revision: None,
            buffers,
            instances,
            lights,
            extent: Extent { at_rest: Aabb::EMPTY, moves: false },
            pace: Pace::Finished,
            shadow_atlas: None,
            techniques,
            index_lists,
            host_culler: None,
            fits_table: true,
            table_follows_view: false,
            extent_is_exact: false,
            time_s: 0.0,
            allocator,
            geometries,
            textures: Textures::new(settings.texturing),
            materials,
            animation,
        }
    }

    /// Whether it holds `scene`, as that was at some time.
    pub fn is_of(&self, scene: &Scene) -> bool {
        self.revision.is_some_and(|revision| scene.journal.has_had(revision))
    }

    /// What the shaders can do for it.
    pub fn features(&self) -> Features {
        self.techniques.features()
    }

    /// As passes see it. Clay also draws the instances that wait for their own pipelines, if it `stands_in`.
    pub fn for_passes(&self, stands_in: bool) -> GpuScene {
        let Self { instances, lights, .. } = self;
        GpuScene {
            buffers: self.buffers,
            pages: self.textures.page_arrays,
            frame: Constants::default(),
            features: self.features(),
            workload: instances.workload,
            instances: instances.count(),
            actors: instances.rigs.actor_count(),
            chunks: instances.rigs.chunks,
            pose_quads: self.allocator.end(Space::Poses),
            id_bits: instances.id_bits(),
            punctual_lights: lights.count() - lights.directional,
            has_clay: instances.has_clay || stands_in,
        }
    }

    pub fn shadow_lights(&self) -> ShadowLights<'_> {
        let Self { lights, extent, pace, .. } = self;
        ShadowLights {
            toward_sun: lights.toward_sun,
            placed: &lights.placed,
            extent: *extent,
            is_live: *pace == Pace::Live,
        }
    }

    /// Tells the table what a frame needs, if it follows the view.
    pub fn ask_table(
        &self,
        table: &mut Table,
        in_view: &[Vec<&HostInstance>],
        casters: &[Vec<&HostInstance>],
    ) -> Result<(), RenderError> {
        if !self.table_follows_view {
            return Ok(());
        }
        let of = |member: &&HostInstance| self.materials.needs(member.primitive.material);
        let in_view = in_view.iter().flatten().flat_map(|member| &of(member).in_view);
        table.need(in_view.chain(casters.iter().flatten().flat_map(|member| &of(member).as_caster)))
    }
}
