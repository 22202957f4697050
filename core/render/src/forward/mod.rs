//! The forward passes, for what a visibility buffer cannot hold: material graphs, lines, points, glass and
//! blended surfaces. The host culls and batches them, and each material has pipelines of its own.

mod draws;
pub(crate) mod pipelines;
mod synthetic;

pub(crate) use draws::{ForwardCounts, ForwardDraws, ViewDraws};

use bytemuck::NoUninit;
use claykiln_plan::{
    Attachment, DrawCount, Format, ImageDescription, ImageId, ImageUse, IndexedDraw, Load,
    PipelineId,
};
use glam::{UVec2, UVec3};

use crate::{
    batch::Batches,
    choices::Raster,
    cull::{Stage, WorkLists},
    frame_graph::{Constants, FrameGraph, Inputs, MAX_GROUPS, PassBuilder},
    gpu_scene::GpuScene,
    layout::Listed,
    motion::EarlierPose,
    raster::VisibilityBuffer,
    shaders::{Features, Shader, features, shaders},
    shadows::OtherSurfaces,
    views::{ViewId, ViewRow, Views},
};

shaders! {
    DEFORM = Shader::new("ForwardDeform", "forward_deform").with(features![WRITES_VERTICES]).only_for(features![FORWARD, RIGS]);
    RECEIVERS = Shader::new("ForwardReceivers", "forward_receivers").only_for(Features::FORWARD);
    WIPE_LABELS = Shader::new("WipeLabels", "wipe_labels").with(features![COMPUTE_RASTER, FORWARD]);
}

/// The workgroups that share an actor's vertices: enough for one of 4,096 in a single step.
const GROUPS_AN_ACTOR: u32 = 64;

/// One frame's forward surfaces.
pub(crate) struct Forward<'a> {
    pub scene: &'a GpuScene,
    pub views: &'a Views,
    pub draws: &'a ForwardDraws,
    /// By their ranks in the batches.
    pub pipelines: &'a [PipelineId],
}

/// Which forward surface each pixel shows, if any is labelled, and how deep.
#[derive(Clone, Copy, Default)]
pub(crate) struct ForwardLabels(Option<[ImageId; 2]>);

impl Inputs for ForwardLabels {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("forward_labels", self.0.map(|it| it[0]))
            .read("forward_depths", self.0.map(|it| it[1]))
    }
}

impl Forward<'_> {
    /// Deforms the actors that any view draws.
    pub fn deform(&self, frame: &mut FrameGraph) {
        if let Some((listed, rows)) = list(frame, &self.draws.actors) {
            frame
                .pass("forward deform", &DEFORM)
                .with(self.scene)
                .uniform("listed", &listed)
                .dispatch(UVec3::new(GROUPS_AN_ACTOR, rows, 1));
        }
    }

    /// The depths of a view's opaque surfaces, if it has any, where `clay` holds nothing nearer.
    pub fn depths(&self, frame: &mut FrameGraph, clay: &VisibilityBuffer) -> Option<ImageId> {
        let batches =
            self.draws.of(clay.view).map(|it| &it.depth).filter(|it| !it.calls.is_empty())?;
        let image = frame.target_image("opaque forward depths", Format::Depth32Float, clay.size);
        frame.render("opaque forward depth", &[], Some(Attachment::cleared(image)), |frame| {
            self.draw(frame, clay.view, batches, clay)
        });
        Some(image)
    }

    /// Labels the surfaces that are in front of `clay`. It adds the blended ones to the `depths` that shading left.
    pub fn label(
        &self,
        frame: &mut FrameGraph,
        clay: &VisibilityBuffer,
        depths: Option<ImageId>,
        earlier: &EarlierPose,
    ) -> ForwardLabels {
        let Some(depths) = depths.filter(|_| !self.draws.labels.calls.is_empty()) else {
            return ForwardLabels::default();
        };
        // Chips with little raster hardware clear texels this wide many times faster in compute.
        let clears_in_compute = self.scene.raster() == Raster::Compute;
        let (usage, load) = if clears_in_compute {
            (ImageUse::StorageAndTarget, Load::Keep)
        } else {
            (ImageUse::Target, Load::Clear)
        };
        let image = frame.transient(ImageDescription::flat(
            "forward_labels",
            Format::Rgba32Uint,
            clay.size,
            usage,
        ));
        if clears_in_compute {
            frame.pass("clear forward labels", &WIPE_LABELS).write("wiped", image).cover(clay.size);
        }
        frame.render(
            "forward labels",
            &[Attachment { image, load }],
            Some(Attachment::kept(depths)),
            |frame| {
                self.draw(frame, clay.view, &self.draws.labels, &(clay, earlier));
            },
        );
        ForwardLabels(Some([image, depths]))
    }

    /// Records a list's calls, within a render pass. Its instances go in the ring, where a draw's instance
    /// index finds them.
    pub fn draw(
        &self,
        frame: &mut FrameGraph,
        view: ViewId,
        batches: &Batches,
        inputs: &impl Inputs,
    ) {
        let first_word = frame.list_in_ring(&batches.instances);
        let in_ring = |command: &IndexedDraw| IndexedDraw {
            first_instance: first_word + command.first_instance,
            ..*command
        };
        let (viewpoint, indices) =
            (&self.views.rows()[view.0 as usize].viewpoint, self.scene.buffers.heap);
        let mut counts = Vec::new();
        for calls in batches.calls.chunk_by(|a, b| a.pipeline == b.pipeline) {
            counts.extend(calls.iter().map(|call| {
                match &batches.commands[call.commands.clone()] {
                    [command] => DrawCount::Indexed { indices, draw: in_ring(command) },
                    commands => {
                        let commands: Vec<_> = commands.iter().map(in_ring).collect();
                        DrawCount::Many { indices, commands: frame.put_in_ring(&commands) }
                    }
                }
            }));
            frame
                .pass_with("a forward pass", self.pipelines[calls[0].pipeline as usize])
                .with(self.scene)
                .with(inputs)
                .draw(viewpoint.corner, viewpoint.size, counts.drain(..));
        }
    }
}

impl OtherSurfaces for Forward<'_> {
    fn has_casters(&self) -> bool {
        self.views
            .shadow_maps()
            .iter()
            .filter_map(|map| self.draws.of(map.id))
            .any(|it| !it.depth.calls.is_empty())
    }

    fn cast(&self, frame: &mut FrameGraph, map: &ViewRow) {
        /// All that a caster needs beside the scene.
        struct InMap(Constants);

        impl Inputs for InMap {
            fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
                pass.read("stage", self.0)
            }
        }

        if let Some(draws) = self.draws.of(map.id).filter(|it| !it.depth.calls.is_empty()) {
            let stage = frame.constants(&Stage::Shadows.record(map.id));
            self.draw(frame, map.id, &draws.depth, &InMap(stage));
        }
    }

    fn mark_receivers(&self, frame: &mut FrameGraph, lists: &WorkLists) {
        if let Some(((listed, groups), first)) =
            list(frame, &self.draws.receivers).zip(self.views.shadow_maps().first())
        {
            frame
                .pass("forward receivers", &RECEIVERS)
                .with(self.scene)
                .with(lists)
                .uniform("stage", &Stage::Shadows.record(first.id))
                .uniform("listed", &listed)
                .dispatch(UVec3::new(groups, self.views.shadow_maps().len() as u32, 1));
        }
    }
}

/// Puts a list in the ring unless it is empty, and gives the workgroups to stride through it.
fn list<T: NoUninit>(frame: &mut FrameGraph, items: &[T]) -> Option<(Listed, u32)> {
    items.first()?;
    let (first_word, count) = (frame.list_in_ring(items), items.len() as u32);
    Some((Listed { first_word, count, unused: UVec2::ZERO }, count.min(MAX_GROUPS)))
}
