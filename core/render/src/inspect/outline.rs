//! Describes a frame from its plan, before any device has seen it.

use std::collections::BTreeSet;

use claykiln_plan::{
    Cull, DepthState, Groups, ImageShape, Pass, PipelineId, RasterState, Work,
    pipeline_sort::{DynamicState, Order, schedule},
};

use super::{
    BatchEnd, BatchList, BatchReport, FrameReport, ImageReport, PassReport, PipelineReport,
};
use crate::{
    batch::{Batch, Batches, Merging},
    forward::Forward,
    frame_graph::FrameGraph,
    resident::{Resident, Table},
};

/// All of a report but what comes back from the device.
pub(crate) fn outline(
    frame: &FrameGraph,
    resident: &Resident,
    table: &Table,
    forward: &Forward,
    merging: Merging,
) -> FrameReport {
    let passes: Vec<_> = frame.passes().iter().map(|pass| describe_pass(frame, pass)).collect();
    let touched: BTreeSet<_> =
        passes.iter().flat_map(|pass| pass.reads.iter().chain(&pass.writes)).collect();
    let image = |name: &String| {
        let (_, image) =
            frame.images().find(|(_, it)| it.name == name && it.shape == ImageShape::Flat)?;
        Some(ImageReport {
            name: name.clone(),
            format: format!("{:?}", image.format),
            size: image.size.into(),
        })
    };
    let lists =
        forward.draws.lists(forward.views).filter(|(_, _, batches)| !batches.calls.is_empty());
    FrameReport {
        images: touched.into_iter().filter_map(image).collect(),
        batches: lists
            .map(|(_, name, batches)| describe_list(frame, resident, merging, name, batches))
            .collect(),
        descriptors: table.steps(&frame.planned().table_writes),
        pipelines: build_order(frame, resident),
        passes,
        ..FrameReport::default()
    }
}

pub(super) fn pipeline_name(frame: &FrameGraph, id: PipelineId) -> String {
    format!("#{} {}", id.0, frame.describe_pipeline(id).shader.name)
}

fn describe_pass(frame: &FrameGraph, pass: &Pass) -> PassReport {
    let plan = frame.planned();
    let (mut reads, mut writes) = (BTreeSet::new(), BTreeSet::new());
    for (resource, access) in plan.accesses(pass) {
        let names = if access.writes() { &mut writes } else { &mut reads };
        names.extend(frame.name_of(resource).map(String::from));
    }
    let (kind, pipelines, draws, groups) = match pass.work {
        Work::Clear { .. } => ("clear", BTreeSet::new(), 0, None),
        Work::Copy { .. } => ("copy", BTreeSet::new(), 0, None),
        Work::Compute { pipeline, groups, .. } => {
            let known =
                if let Groups::Direct(groups) = groups { Some(groups.into()) } else { None };
            ("compute", [pipeline.0].into(), 0, known)
        }
        Work::Render { draws, .. } => (
            "render",
            draws.of(&plan.draws).iter().map(|draw| draw.pipeline.0).collect(),
            draws.len,
            None,
        ),
    };
    PassReport {
        name: pass.name.into(),
        kind: kind.into(),
        reads: reads.difference(&writes).cloned().collect(),
        writes: writes.into_iter().collect(),
        pipelines: pipelines.into_iter().map(|id| pipeline_name(frame, PipelineId(id))).collect(),
        draws,
        groups,
        gpu_ms: None,
    }
}

fn describe_list(
    frame: &FrameGraph,
    resident: &Resident,
    merging: Merging,
    name: String,
    batches: &Batches,
) -> BatchList {
    let id_of = |call: &Batch| resident.techniques.pipelines[call.pipeline as usize];
    let shader_of = |call: &Batch| frame.describe_pipeline(id_of(call)).shader.key;
    let describe = |(index, call): (usize, &Batch)| {
        let commands = &batches.commands[call.commands.clone()];
        let first = batches.instances[commands[0].first_instance as usize];
        BatchReport {
            pipeline: pipeline_name(frame, id_of(call)),
            commands: commands.len(),
            instances: commands.iter().map(|it| u64::from(it.instance_count)).sum(),
            triangles: commands
                .iter()
                .map(|it| u64::from(it.instance_count) * u64::from(it.index_count / 3))
                .sum(),
            first_node: resident.instances.owners.of(first).index(),
            end: match batches.calls.get(index + 1) {
                None => BatchEnd::Last,
                Some(next) if shader_of(next) != shader_of(call) => BatchEnd::Shader,
                Some(next) if next.pipeline != call.pipeline => BatchEnd::State,
                Some(_) if merging == Merging::None => BatchEnd::NoMerging,
                Some(_) => BatchEnd::Geometry,
            },
        }
    };
    let listed = batches.calls.iter().enumerate().take(BatchList::MAX_LISTED);
    BatchList { name, calls: batches.calls.len(), batches: listed.map(describe).collect() }
}

fn build_order(frame: &FrameGraph, resident: &Resident) -> Vec<PipelineReport> {
    let forward = resident.techniques.pipelines.iter().copied();
    let ids: BTreeSet<_> = frame.shared_pipelines().chain(forward).map(|id| id.0).collect();
    let ids: Vec<_> = ids.into_iter().map(PipelineId).collect();
    let keys = ids.iter().map(|&id| DynamicState::default().key_of(frame.describe_pipeline(id)));
    let jobs = schedule(keys, Order::ClonesLast).into_iter();
    jobs.map(|job| PipelineReport {
        name: pipeline_name(frame, ids[job.request]),
        state: frame.describe_pipeline(ids[job.request]).raster.map_or("compute".into(), in_words),
        is_clone: job.is_clone,
    })
    .collect()
}

fn in_words(RasterState { depth, cull, blend, .. }: RasterState) -> String {
    let faces = match cull {
        Cull::None => "both sides",
        Cull::Back => "drops back faces",
        Cull::Front => "drops front faces",
    };
    let depth = depth.map(|it| if it == DepthState::Test { "tests depth" } else { "writes depth" });
    let parts: Vec<_> =
        [Some(faces), depth, blend.then_some("blends")].into_iter().flatten().collect();
    parts.join(", ")
}
