//! What frames did. Every count is of what was recorded, or is read back from the device.

use std::collections::BTreeMap;

use claykiln_plan::backend::FrameResults;
use serde::Serialize;

use super::queue::Drawn;
use crate::{
    cull::FrameCounters,
    layout::{
        CHUNK_LIST, CHUNK_VERTICES, DRAWN_LIST, EARLY_STAGE, INSTANCES_COUNTER, LATE_STAGE,
        MIRROR_STAGE, SHADOW_STAGE, STAGE_LISTS, STAGES, TRIANGLES_COUNTER,
    },
};

/// What one frame did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// Draw commands.
    pub draw_calls: u32,
    /// Dispatch commands.
    pub dispatches: u32,
    /// One for each primitive of each node.
    pub instances_total: u32,
    /// Those of which the camera drew a meshlet, and those in its forward batches.
    pub instances_visible: u32,
    /// In those meshlets and batches.
    pub triangles_drawn: u32,
    /// The meshlets that each part of the frame drew.
    pub clusters: ClusterCounts,
    /// Vertices that were morphed or skinned; for Clay, in whole chunks of 32.
    pub vertices_deformed: u32,
    /// Device memory held in buffers and images.
    pub gpu_memory_bytes: u64,
    /// The time that the device took, if it has timestamps. Every frame measures it. For a
    /// finished picture it is the mean of the samples that were submitted together.
    pub gpu_ms: Option<f64>,
    /// Each pass's name and time in milliseconds, if the frame was timed. No two have one name.
    pub pass_ms: Vec<(&'static str, f64)>,
    /// Whether a list overflowed, so that something was not drawn. Later frames get longer lists,
    /// and a finished picture is never incomplete.
    pub incomplete: bool,
    /// Pipelines that were being built in the background. While there are any, new materials are
    /// drawn by a stand-in: opaque and without their graphs, or on lines and points, not at all.
    pub pipelines_pending: u32,
}

/// Meshlets drawn. The hardware rasteriser draws a double-sided one twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[doc(alias = "MeshletCounts")]
pub struct ClusterCounts {
    /// By the camera, as the last frame's depth did not hide them.
    pub early: u32,
    /// By the camera, after they came out from hiding.
    pub late: u32,
    /// In the planar reflection.
    pub mirror: u32,
    /// In the shadow maps of the sun and of punctual lights.
    pub shadows: u32,
}

impl FrameStats {
    /// For a report.
    pub(super) fn counters(&self, results: &FrameResults) -> BTreeMap<String, u64> {
        let counters = [
            ("draw_calls", self.draw_calls.into()),
            ("dispatches", self.dispatches.into()),
            ("instances_total", self.instances_total.into()),
            ("instances_visible", self.instances_visible.into()),
            ("triangles_drawn", self.triangles_drawn.into()),
            ("clusters_early", self.clusters.early.into()),
            ("clusters_late", self.clusters.late.into()),
            ("clusters_mirror", self.clusters.mirror.into()),
            ("clusters_shadows", self.clusters.shadows.into()),
            ("vertices_deformed", self.vertices_deformed.into()),
            ("descriptor_writes", results.descriptor_writes.into()),
            ("uploaded_bytes", results.uploaded_bytes),
            ("gpu_memory_bytes", self.gpu_memory_bytes),
        ];
        counters.map(|(name, count)| (name.into(), count)).into()
    }

    pub(super) fn record(
        &mut self,
        results: &FrameResults,
        counters: &FrameCounters,
        drawn: &Drawn,
        incomplete: bool,
    ) {
        let length = |stage, kind| counters.length(stage * STAGE_LISTS + kind);
        self.pass_ms.clone_from(&results.pass_ms);
        *self = Self {
            draw_calls: results.draw_calls.saturating_sub(drawn.earlier_in_plan.draw_calls),
            dispatches: results.dispatches.saturating_sub(drawn.earlier_in_plan.dispatches),
            instances_total: drawn.instances,
            instances_visible: counters.0[INSTANCES_COUNTER as usize] + drawn.forward.instances,
            triangles_drawn: counters.0[TRIANGLES_COUNTER as usize]
                .saturating_add(drawn.forward.triangles),
            clusters: ClusterCounts {
                early: length(EARLY_STAGE, DRAWN_LIST),
                late: length(LATE_STAGE, DRAWN_LIST),
                mirror: length(MIRROR_STAGE, DRAWN_LIST),
                shadows: (SHADOW_STAGE..STAGES).map(|stage| length(stage, DRAWN_LIST)).sum(),
            },
            vertices_deformed: (0..STAGES)
                .map(|stage| length(stage, CHUNK_LIST) * CHUNK_VERTICES)
                .fold(drawn.forward.vertices_deformed, u32::saturating_add),
            gpu_memory_bytes: results.gpu_memory_bytes,
            gpu_ms: results.gpu_ms.map(|all| all / f64::from(drawn.earlier_in_plan.frames + 1)),
            pass_ms: std::mem::take(&mut self.pass_ms),
            incomplete,
            pipelines_pending: drawn.pipelines_pending,
        };
    }
}

/// Sums over all the work of a renderer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Each sample of a finished picture is a frame.
    pub frames: u64,
    /// Those that were [incomplete](FrameStats::incomplete).
    pub incomplete_frames: u64,
    /// Slots of the arrays of descriptors written.
    pub descriptor_writes: u64,
    /// The time that those writes took.
    pub descriptor_update_us: f64,
    /// Pipelines that a frame had to build or wait for.
    pub pipelines_created: u64,
    /// Bytes sent to buffers and images.
    pub uploaded_bytes: u64,
    /// Processor time spent waiting for the device.
    pub wait_cpu_ms: f64,
}

impl Totals {
    pub(super) fn add(&mut self, results: &FrameResults) {
        self.descriptor_writes += u64::from(results.descriptor_writes);
        self.descriptor_update_us += results.descriptor_update_us;
        self.pipelines_created += u64::from(results.pipelines_created);
        self.uploaded_bytes += results.uploaded_bytes;
        self.wait_cpu_ms += results.wait_cpu_ms;
    }
}
