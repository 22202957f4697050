//! The visibility buffer, and the two rasterisers that fill it with a stage's meshlets.
//!
//! After Burns and Hunt, "The Visibility Buffer": a pixel holds only its depth and the id of its triangle, and
//! shading rebuilds the rest. The compute rasteriser keeps the nearest with a 64-bit atomic, as in Karis et
//! al., "Nanite: A Deep Dive". The hardware draws every meshlet as one instance of the same mesh.

use claykiln_plan::{Attachment, BufferId, DepthState, Format, ImageId};
use glam::UVec2;

use crate::{
    choices::Raster,
    cull::{self, Culler, Stage},
    frame_graph::{Constants, FrameGraph, Input, Inputs, PassBuilder, Sizing},
    layout::{BLOCK_LIST, BLOCK_TILES, DRAWN_LIST, MESHLET_TRIANGLES, TILE_LANES, TILE_LIST},
    shaders::{Features, Shader, features, shaders},
    views::{ViewId, ViewKind, ViewRow},
};

shaders! {
    SMALL_TRIANGLES = Shader::new("SmallTriangles", "small_triangles").with(features![COMPUTE_RASTER, WRITES_LISTS]).varying(features![MIRROR]);
    LARGE_TRIANGLES = Shader::new("LargeTriangles", "large_triangles").with(features![COMPUTE_RASTER]).varying(features![BINDLESS, MASKS, MIRROR]);
    ORDER = Shader::new("Order", "order").with(features![WRITES_LISTS]).not_for(Features::COMPUTE_RASTER);
    HARDWARE = Shader::new("HardwareTriangles", "hardware").varying(features![BINDLESS, MASKS, MIRROR]).not_for(Features::COMPUTE_RASTER).drawing(&[Format::Rg32Uint], Some(DepthState::TestAndWrite));
}

/// The nearest triangle in each pixel of one view.
#[derive(Clone, Copy)]
pub(crate) struct VisibilityBuffer {
    pub view: ViewId,
    pub kind: ViewKind,
    pub size: UVec2,
    /// Has a pass work on that view.
    stage: Constants,
    samples: Samples,
}

#[derive(Clone, Copy)]
enum Samples {
    /// For the compute rasteriser.
    Packed(BufferId),
    /// For the hardware: the ids and depths of the first stage, and of the last.
    Images(Option<[[ImageId; 2]; 2]>),
}

impl VisibilityBuffer {
    /// An empty one.
    pub fn new(frame: &mut FrameGraph, raster: Raster, view: &ViewRow) -> Self {
        let (stage, name, clear) = match view.kind {
            ViewKind::Mirror => (Stage::Mirror, "mirror visibility", "clear mirror"),
            _ => (Stage::Early, "camera visibility", "clear camera"),
        };
        let size = view.viewpoint.size;
        let samples = match raster {
            Raster::Hardware => Samples::Images(None),
            Raster::Compute => {
                let buffer = frame.transient_buffer::<u64>(
                    name,
                    size.element_product().into(),
                    Sizing::Exact,
                );
                frame.clear(clear, buffer);
                Samples::Packed(buffer)
            }
        };
        Self {
            view: view.id,
            kind: view.kind,
            size,
            stage: frame.constants(&stage.record(view.id)),
            samples,
        }
    }
}

impl Inputs for VisibilityBuffer {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let pass = pass.read("stage", self.stage);
        match self.samples {
            Samples::Packed(buffer) => pass.read("visibility", buffer),
            Samples::Images(None) => pass,
            Samples::Images(Some([early, late])) => pass
                .read("early_ids", early[0])
                .read("early_depths", early[1])
                .read("late_ids", late[0])
                .read("late_depths", late[1]),
        }
    }
}

/// Culls a stage's meshlets, and gives `target` with them drawn into it.
pub(crate) fn draw(
    frame: &mut FrameGraph,
    culler: &Culler,
    stage: Stage,
    target: VisibilityBuffer,
) -> VisibilityBuffer {
    let Culler { scene, lists, .. } = *culler;
    if scene.has_clay {
        cull::meshlets(frame, culler, stage, target.view);
    }
    let earlier = match target.samples {
        Samples::Images(earlier) => earlier,
        Samples::Packed(buffer) => {
            if scene.has_clay {
                in_compute(
                    frame,
                    culler,
                    (stage, target.view),
                    [&SMALL_TRIANGLES, &LARGE_TRIANGLES],
                    ("drawn_samples", buffer.into()),
                );
            }
            return target;
        }
    };
    let (name, record) = (stage.names().draw, frame.constants(&lists.stage(stage, target.view)));
    let ids = frame.target_image(stage.names().ids, Format::Rg32Uint, target.size);
    let depths = frame.target_image(stage.names().depths, Format::Depth32Float, target.size);
    if scene.has_clay {
        frame
            .pass(stage.names().order, &ORDER)
            .with(scene)
            .with(lists)
            .read("stage", record)
            .repeat(lists.mark_groups);
    }
    frame.render(name, &[Attachment::cleared(ids)], Some(Attachment::cleared(depths)), |frame| {
        if scene.has_clay {
            frame.pass(name, &HARDWARE).with(scene).with(lists).read("stage", record).draw(
                UVec2::ZERO,
                target.size,
                [lists.drawn_meshlets(stage as u32)],
            );
        }
    });
    let first = earlier.map_or([ids, depths], |[first, _]| first);
    VisibilityBuffer { samples: Samples::Images(Some([first, [ids, depths]])), ..target }
}

/// The compute rasteriser's two passes, which write `target`.
pub(crate) fn in_compute(
    frame: &mut FrameGraph,
    culler: &Culler,
    (stage, view): (Stage, ViewId),
    [small, large]: [&'static Shader; 2],
    (slot, target): (&'static str, Input),
) {
    let Culler { scene, lists, .. } = *culler;
    let (record, capacity) =
        (frame.constants(&stage.record(view)), |kind| lists.layout.capacity(stage as u32, kind));
    let tiles = capacity(TILE_LIST) + capacity(BLOCK_LIST) * u64::from(BLOCK_TILES * BLOCK_TILES);
    for (name, shader, threads) in [
        (stage.names().small, small, capacity(DRAWN_LIST) * u64::from(MESHLET_TRIANGLES)),
        (stage.names().large, large, tiles * u64::from(TILE_LANES)),
    ] {
        frame
            .pass(name, shader)
            .with(scene)
            .with(lists)
            .read("stage", record)
            .write(slot, target)
            .stride(threads);
    }
}
