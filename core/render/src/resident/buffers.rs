//! The buffers that hold the scene, and how to write to them.

use bytemuck::NoUninit;
use claykiln_plan::BufferId;
use glam::Vec4;

use super::allocator::{Allocator, Space};
use crate::{
    error::RenderError,
    frame_graph::{Loader, Persistent, Sizing},
    gpu_scene::SceneBuffers,
    layout::{Instance, Light, QUAD_BYTES, Vertex},
};

static HEAP: Persistent = Persistent::named("heap");
static VERTICES: Persistent = Persistent::named("vertices");
static INSTANCES: Persistent = Persistent::named("instances");
static POSES: Persistent = Persistent::named("poses");
static LIGHTS: Persistent = Persistent::named("lights");

impl SceneBuffers {
    /// Makes each long enough.
    pub(super) fn fit(
        loader: &mut Loader,
        sizing: Sizing,
        allocator: &Allocator,
        [instances, lights]: [u32; 2],
    ) -> Result<Self, RenderError> {
        let frame = &mut *loader.frame;
        let buffers = Self {
            heap: frame.persistent_buffer::<Vec4>(&HEAP, allocator.end(Space::Heap), sizing)?,
            vertices: frame.persistent_buffer::<Vertex>(
                &VERTICES,
                allocator.end(Space::Vertices),
                sizing,
            )?,
            instances: frame.persistent_buffer::<Instance>(&INSTANCES, instances.into(), sizing)?,
            poses: frame.persistent_buffer::<Vec4>(&POSES, allocator.end(Space::Poses), sizing)?,
            lights: frame.persistent_buffer::<Light>(&LIGHTS, lights.into(), sizing)?,
        };
        // A plan's uploads come before its copies, which would undo them.
        if !frame.plan().passes.is_empty() {
            (loader.send)(frame)?;
        }
        Ok(buffers)
    }
}

/// Writes to the scene's buffers.
pub(super) struct Writer<'a, 'b> {
    pub loader: &'a mut Loader<'b>,
    pub buffers: SceneBuffers,
}

impl Writer<'_, '_> {
    /// Writes to the heap from a quad on, and gives the quad that follows.
    pub fn quads<T: NoUninit>(&mut self, at: u32, items: &[T]) -> Result<u32, RenderError> {
        self.loader.write(self.buffers.heap, u64::from(at) * QUAD_BYTES as u64, items)?;
        Ok(at + size_of_val(items).div_ceil(QUAD_BYTES) as u32)
    }

    /// Writes to the heap from a word on.
    pub fn words<T: NoUninit>(&mut self, at: u32, items: &[T]) -> Result<(), RenderError> {
        self.loader.write(self.buffers.heap, u64::from(at) * 4, items)
    }

    /// Writes to an array of `T` from an index on.
    pub fn items<T: NoUninit>(
        &mut self,
        buffer: BufferId,
        first: u32,
        items: &[T],
    ) -> Result<(), RenderError> {
        self.loader.write(buffer, u64::from(first) * size_of::<T>() as u64, items)
    }
}
