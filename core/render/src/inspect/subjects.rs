//! Turns what the device found out about a few instances into their reports.

use std::collections::HashMap;

use claykiln_meshlets::Clustered;
use claykiln_plan::backend::FrameResults;
use claykiln_scene::scene::{Revision, Scene, Topology};

use super::{Fate, FrameReport, InstanceReport, PixelReport, ViewReport, outline::pipeline_name};
use crate::{
    frame::FrameBuilder,
    layout::{
        CAMERA_VIEW, EARLIER_VIEW, FIRST_CASCADE_VIEW, FIRST_LAMP_VIEW, Frame, MIRROR_VIEW,
        NO_TRIANGLE, Probe,
    },
    passes::{Forward, view_name},
    renderer::FrameStats,
    resident::Resident,
    shaders::Shader,
};

/// A report on its way, with what is needed to finish it.
pub(crate) struct Findings {
    report: FrameReport,
    /// The place of the probes among the plan's readbacks, and then what they found.
    readback: Option<usize>,
    probes: Vec<Probe>,
    /// As culling saw it.
    frame: Frame,
    revision: Option<Revision>,
    /// For each view and instance that a forward list holds, its call and that call's pipeline.
    calls: HashMap<(u32, u32), [String; 2]>,
    shading: String,
}

impl Findings {
    pub fn new(
        report: FrameReport,
        readback: Option<usize>,
        builder: &FrameBuilder,
        frame: Frame,
        resident: &Resident,
        forward: &Forward,
    ) -> Self {
        let mut calls = HashMap::new();
        // A view's later lists are those that shade.
        for (view, name, batches) in forward.lists().filter(|_| readback.is_some()) {
            for (index, instance) in batches.calls_and_instances() {
                let id = resident.techniques.pipelines[batches.calls[index].pipeline as usize];
                calls.insert(
                    (view, instance),
                    [format!("{name}, call {index}"), pipeline_name(builder, id)],
                );
            }
        }
        let shading = pipeline_name(builder, builder.current(Shader::Shade));
        let revision = resident.revision;
        Self { report, readback, probes: Vec::new(), frame, revision, calls, shading }
    }

    pub fn take_in(&mut self, results: &FrameResults, stats: &FrameStats) {
        self.probes = self
            .readback
            .map_or(Vec::new(), |it| bytemuck::pod_collect_to_vec(&results.readbacks[it]));
        for pass in &mut self.report.passes {
            pass.gpu_ms =
                results.pass_ms.iter().find(|(name, _)| *name == pass.name).map(|it| it.1);
        }
        let counters = [
            ("draw_calls", stats.draw_calls.into()),
            ("dispatches", stats.dispatches.into()),
            ("instances_total", stats.instances_total.into()),
            ("instances_visible", stats.instances_visible.into()),
            ("triangles_drawn", stats.triangles_drawn.into()),
            ("clusters_early", stats.clusters.early.into()),
            ("clusters_late", stats.clusters.late.into()),
            ("clusters_mirror", stats.clusters.mirror.into()),
            ("clusters_shadows", stats.clusters.shadows.into()),
            ("vertices_deformed", stats.vertices_deformed.into()),
            ("descriptor_writes", results.descriptor_writes.into()),
            ("uploaded_bytes", results.uploaded_bytes),
            ("gpu_memory_bytes", stats.gpu_memory_bytes),
        ];
        self.report.counters = counters.map(|(name, count)| (name.into(), count)).into();
    }

    /// It has no subjects if `scene` is not the one that was drawn, or has done more than move since.
    pub fn finish(mut self, scene: &Scene, resident: Option<&Resident>) -> FrameReport {
        let is_drawn =
            |revision: Option<_>| revision.is_some_and(|it| scene.journal.has_only_poses_since(it));
        if let Some(resident) =
            resident.filter(|it| is_drawn(it.revision) && is_drawn(self.revision))
        {
            let subjects =
                self.probes.iter().filter_map(|probe| self.describe(scene, resident, probe));
            self.report.subjects = subjects.collect();
        }
        self.report
    }

    fn describe(
        &self,
        scene: &Scene,
        resident: &Resident,
        probe: &Probe,
    ) -> Option<InstanceReport> {
        let instance = probe.found.checked_sub(1)?;
        let node = resident.instances.owners.of(instance);
        let place = (instance - resident.instances.of_node(node).start) as usize;
        let primitive = scene.primitives_of(node)[place];
        let material = &scene.materials[primitive.material.index()];
        let geometry = &scene.geometries[primitive.geometry.index()];
        let clustered = Clustered::shared(geometry, None).ok()?;
        let technique = resident.techniques.of(scene, primitive);
        let is_forward =
            |view| technique.is_some_and(|it| it.draws(view, self.frame.stands_in != 0));

        let casts_shadow = geometry.data.topology == Topology::Triangles && material.casts_shadow();
        let left_out = Fate::of_left_out(probe.left_out, &self.frame);
        let fate = |view: u32| {
            let (probe, is_map) = (&probe.views[view as usize], view >= FIRST_CASCADE_VIEW);
            match () {
                _ if view == MIRROR_VIEW && material.planar_reflection => Fate::IsTheMirror,
                _ if is_map && !casts_shadow => Fate::CastsNoShadow,
                _ if self.calls.contains_key(&(view, instance)) => Fate::DrawnForward,
                _ if is_forward(view) => Fate::of_unlisted(probe),
                _ => Fate::of_clay(probe, &self.frame.views[view as usize], is_map),
            }
        };
        let live = (0..EARLIER_VIEW).filter(|view| self.frame.live_views >> view & 1 == 1);
        // Lamps have many maps, of which an instance is in few.
        let live =
            live.filter(|&view| view < FIRST_LAMP_VIEW || probe.views[view as usize].plane == 0);
        let (batch, pipeline) = match self.calls.get(&(CAMERA_VIEW, instance)).cloned() {
            Some([batch, pipeline]) => (batch, Some(pipeline)),
            None if is_forward(CAMERA_VIEW) => ("none: the forward passes culled it".into(), None),
            None => ("Clay, which draws every cluster at once".into(), Some(self.shading.clone())),
        };
        Some(InstanceReport {
            node: node.index(),
            node_name: scene.nodes[node.index()].name.as_deref().map(String::from),
            mesh: scene.nodes[node.index()].mesh?.index(),
            primitive: place,
            material: primitive.material.index(),
            material_name: material.name.clone(),
            triangles: geometry.data.triangle_count(),
            levels: clustered.levels.len(),
            batch,
            pipeline,
            pixel: (probe.triangle != NO_TRIANGLE).then(|| locate(clustered, probe.triangle)),
            views: live
                .map(|view| ViewReport {
                    view: view_name(view),
                    fate: left_out.clone().unwrap_or_else(|| fate(view)),
                })
                .collect(),
        })
    }
}

fn locate(Clustered { clusters, levels, .. }: &Clustered, triangle: u32) -> PixelReport {
    let cluster = clusters.partition_point(|it| it.first_triangle <= triangle) - 1;
    PixelReport {
        cluster,
        cluster_triangles: clusters[cluster].triangles,
        lod: levels.iter().filter(|level| level.first as usize > cluster).count(),
        error: clusters[cluster].error,
    }
}
