//! The scene as passes see it: its buffers, and the few counts that size their work.

use claykiln_plan::{BufferId, ImageId};

use crate::{
    choices::Raster,
    frame_graph::{Constants, Inputs, PassBuilder},
    shaders::Features,
};

/// The buffers that hold a scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct SceneBuffers {
    pub heap: BufferId,
    pub vertices: BufferId,
    pub instances: BufferId,
    pub poses: BufferId,
    pub lights: BufferId,
}

/// How much there is to draw, at the most, in one view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workload {
    pub jobs: u64,
    pub meshlets: u64,
    pub triangles: u64,
    /// Of the geometry that has the most.
    pub max_triangles: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct GpuScene {
    pub buffers: SceneBuffers,
    /// On the compat tier, the arrays of linear and of sRGB texels.
    pub pages: [Option<ImageId>; 2],
    /// The frame's constants, once it has them.
    pub frame: Constants,
    pub features: Features,
    pub workload: Workload,
    pub instances: u32,
    /// The instances that deform, and the chunks of their vertices.
    pub actors: u32,
    pub chunks: u64,
    pub pose_quads: u64,
    /// The bits of a triangle's own index, and of its whole id.
    pub id_bits: [u32; 2],
    pub punctual_lights: u32,
    /// Whether Clay has any instance to draw.
    pub has_clay: bool,
}

impl GpuScene {
    pub fn raster(&self) -> Raster {
        if self.features.contains(Features::COMPUTE_RASTER) {
            Raster::Compute
        } else {
            Raster::Hardware
        }
    }
}

impl Inputs for GpuScene {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let SceneBuffers { heap, vertices, instances, poses, lights } = self.buffers;
        pass.read("frame", self.frame)
            .read("heap", heap)
            .bind("vertices", vertices)
            .bind("instances", instances)
            .bind("poses", poses)
            .read("lights", lights)
            .read("linear_pages", self.pages[0])
            .read("srgb_pages", self.pages[1])
    }
}
