//! Turns what the device found out about a few instances into their reports.

use std::collections::{BTreeMap, HashMap};

use claykiln_meshlets::Meshlets;
use claykiln_plan::backend::FrameResults;
use claykiln_scene::scene::{Revision, Scene, Topology};

use super::{Fate, FrameReport, InstanceReport, PixelReport, ViewReport, outline::pipeline_name};
use crate::{
    debug::{NO_TRIANGLE, Probe},
    forward::Forward,
    frame_graph::FrameGraph,
    layout::Frame,
    resident::Resident,
    shade,
    views::{ViewId, ViewKind},
};

/// A report on its way, with what is needed to finish it.
pub(crate) struct Findings {
    report: FrameReport,
    /// The place of the probes among the plan's readbacks, and then what they found.
    readback: Option<usize>,
    probes: Vec<Probe>,
    /// As culling saw it.
    frame: Frame,
    views: Vec<(ViewId, ViewKind)>,
    camera: ViewId,
    revision: Option<Revision>,
    /// For each view and instance that a forward list holds, its call and that call's pipeline.
    calls: HashMap<(ViewId, u32), [String; 2]>,
    shading: String,
}

impl Findings {
    pub fn new(
        report: FrameReport,
        readback: Option<usize>,
        builder: &FrameGraph,
        frame: Frame,
        resident: &Resident,
        forward: &Forward,
    ) -> Self {
        let mut calls = HashMap::new();
        // A view's later lists are those that shade.
        for (view, name, batches) in
            forward.draws.lists(forward.views).filter(|_| readback.is_some())
        {
            for (index, instance) in batches.calls_and_instances() {
                let id = resident.techniques.pipelines[batches.calls[index].pipeline as usize];
                calls.insert(
                    (view, instance),
                    [format!("{name}, call {index}"), pipeline_name(builder, id)],
                );
            }
        }
        let shading = pipeline_name(builder, builder.current(&shade::SHADE));
        let revision = resident.revision;
        let views = forward.views.rows().iter().map(|row| (row.id, row.kind)).collect();
        Self {
            report,
            readback,
            probes: Vec::new(),
            frame,
            views,
            camera: forward.views.camera().id,
            revision,
            calls,
            shading,
        }
    }

    pub fn take_in(&mut self, results: &FrameResults, counters: BTreeMap<String, u64>) {
        self.probes = self
            .readback
            .map_or(Vec::new(), |it| bytemuck::pod_collect_to_vec(&results.readbacks[it]));
        for pass in &mut self.report.passes {
            pass.gpu_ms =
                results.pass_ms.iter().find(|(name, _)| *name == pass.name).map(|it| it.1);
        }
        self.report.counters = counters;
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
        let meshlets = Meshlets::shared(geometry, None).ok()?;
        let technique = resident.techniques.of(scene, primitive);
        let is_forward =
            |view| technique.is_some_and(|it| it.draws(view, self.frame.stands_in != 0));

        let casts_shadow = geometry.data.topology == Topology::Triangles && material.casts_shadow();
        let left_out = Fate::of_left_out(probe.left_out, &self.frame);
        let fate = |view: ViewId, kind: ViewKind| {
            let (probe, is_map) = (&probe.views[view.0 as usize], kind.is_shadow_map());
            match () {
                _ if kind == ViewKind::Mirror && material.planar_reflection => Fate::IsTheMirror,
                _ if is_map && !casts_shadow => Fate::CastsNoShadow,
                _ if self.calls.contains_key(&(view, instance)) => Fate::DrawnForward,
                _ if is_forward(kind) => Fate::of_unlisted(probe),
                _ => Fate::of_clay(probe, &self.frame.views[view.0 as usize], is_map),
            }
        };
        // Punctual lights have many maps, of which an instance is in few.
        let live = self.views.iter().filter(|(view, kind)| {
            !matches!(kind, ViewKind::Punctual(_)) || probe.views[view.0 as usize].plane == 0
        });
        let (batch, pipeline) = match self.calls.get(&(self.camera, instance)).cloned() {
            Some([batch, pipeline]) => (batch, Some(pipeline)),
            None if is_forward(ViewKind::Camera) => {
                ("none: the forward passes culled it".into(), None)
            }
            None => ("Clay, which draws every meshlet at once".into(), Some(self.shading.clone())),
        };
        Some(InstanceReport {
            node: node.index(),
            node_name: scene.nodes[node.index()].name.as_deref().map(String::from),
            mesh: scene.nodes[node.index()].mesh?.index(),
            primitive: place,
            material: primitive.material.index(),
            material_name: material.name.clone(),
            triangles: geometry.data.triangle_count(),
            levels: meshlets.levels.len(),
            batch,
            pipeline,
            pixel: (probe.triangle != NO_TRIANGLE).then(|| locate(meshlets, probe.triangle)),
            views: live
                .map(|&(view, kind)| ViewReport {
                    view: kind.to_string(),
                    fate: left_out.clone().unwrap_or_else(|| fate(view, kind)),
                })
                .collect(),
        })
    }
}

fn locate(Meshlets { meshlets, levels, .. }: &Meshlets, triangle: u32) -> PixelReport {
    let meshlet = meshlets.partition_point(|it| it.first_triangle <= triangle) - 1;
    PixelReport {
        meshlet,
        meshlet_triangles: meshlets[meshlet].triangles,
        lod: levels.iter().filter(|level| level.first as usize > meshlet).count(),
        error: meshlets[meshlet].error,
    }
}
