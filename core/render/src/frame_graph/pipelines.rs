//! The pipelines that plans have asked for, and which of them are built.

use std::collections::HashMap;

use claykiln_plan::{
    PipelineDescription, PipelineId, ShaderError,
    pipeline_sort::{DynamicState, PipelineKey},
};
use rayon::prelude::*;

use super::FrameGraph;
use crate::shaders::{Features, Shader, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// Listed for a scene that then failed to load.
    Abandoned,
    Listed,
    InBackground,
    Ready,
}

#[derive(Default)]
pub(super) struct Pipelines {
    ids: HashMap<PipelineKey, PipelineId>,
    all: Vec<(PipelineDescription, Progress)>,
    unready: usize,
    features: Features,
    /// The variant of each shader for those features.
    wanted: HashMap<&'static Shader, PipelineId>,
    /// What passes get: that variant, or until it is ready, the one that they had.
    current: HashMap<&'static Shader, PipelineId>,
}

impl Pipelines {
    pub fn describe(&self, PipelineId(id): PipelineId) -> &PipelineDescription {
        &self.all[id as usize].0
    }

    fn with_ids(&self) -> impl Iterator<Item = (PipelineId, &PipelineDescription, Progress)> {
        (0..).zip(&self.all).map(|(id, (pipeline, progress))| (PipelineId(id), pipeline, *progress))
    }
}

impl FrameGraph {
    /// The id of a pipeline, which is listed for building if it is new.
    pub fn pipeline(&mut self, description: PipelineDescription) -> PipelineId {
        let Pipelines { ids, all, unready, .. } = &mut self.pipelines;
        let id = *ids.entry(DynamicState::default().key_of(&description)).or_insert_with(|| {
            all.push((description, Progress::Abandoned));
            PipelineId(all.len() as u32 - 1)
        });
        if let (_, progress @ Progress::Abandoned) = &mut all[id.0 as usize] {
            (*progress, *unready) = (Progress::Listed, *unready + 1);
        }
        id
    }

    /// Starts a scene's list with every pipeline that its features can need, and has passes use each
    /// once it is ready.
    pub(crate) fn use_features(&mut self, features: Features) -> Result<(), ShaderError> {
        for (_, progress) in self.pipelines.all.iter_mut().filter(|it| it.1 == Progress::Listed) {
            *progress = Progress::Abandoned;
            self.pipelines.unready -= 1;
        }
        let variants: Vec<_> = Variant::all_with(features).collect();
        let described: Result<Vec<_>, _> =
            variants.par_iter().map(|variant| variant.pipeline()).collect();
        let with_id = |(variant, it): (&Variant, _)| (variant.shader, self.pipeline(it));
        let wanted: HashMap<_, _> = variants.iter().zip(described?).map(with_id).collect();
        let meanwhile = |(&shader, &id): (&&'static Shader, &PipelineId)| {
            let earlier = self.pipelines.current.get(&shader);
            let earlier = earlier.filter(|&&earlier| self.is_ready(earlier) && !self.is_ready(id));
            (shader, earlier.copied().unwrap_or(id))
        };
        self.pipelines.current = wanted.iter().map(meanwhile).collect();
        (self.pipelines.wanted, self.pipelines.features) = (wanted, features);
        Ok(())
    }

    /// The variant of a shader that passes get.
    pub(crate) fn current(&self, shader: &'static Shader) -> PipelineId {
        self.pipelines.current[shader]
    }

    /// Those that the scene's features need, whatever its materials.
    pub fn shared_pipelines(&self) -> impl Iterator<Item = PipelineId> {
        self.pipelines.wanted.values().copied()
    }

    /// What a pipeline is made from.
    pub fn describe_pipeline(&self, id: PipelineId) -> &PipelineDescription {
        self.pipelines.describe(id)
    }

    /// A shader that only inspection uses, and that loading therefore leaves out. This plan builds it
    /// if no earlier one has.
    pub(crate) fn on_demand(&mut self, shader: &'static Shader) -> Result<PipelineId, ShaderError> {
        let description = Variant::of(shader, self.features()).pipeline()?;
        let id = self.pipeline(description.clone());
        if !self.is_ready(id) {
            self.plan.pipelines.push((id, description));
            self.mark_ready(id);
        }
        Ok(id)
    }

    pub(crate) fn features(&self) -> Features {
        self.pipelines.features
    }

    pub(crate) fn is_ready(&self, PipelineId(id): PipelineId) -> bool {
        self.pipelines.all[id as usize].1 == Progress::Ready
    }

    /// Whether each shader has some variant that passes can use.
    pub fn has_every_shader(&self) -> bool {
        self.pipelines.current.values().all(|&id| self.is_ready(id))
    }

    pub(crate) fn unready_count(&self) -> usize {
        self.pipelines.unready
    }

    /// The pipelines that no plan has asked for yet.
    pub fn listed_pipelines(&self) -> Vec<PipelineDescription> {
        let listed = self.pipelines.with_ids().filter(|it| it.2 == Progress::Listed);
        listed.map(|(_, pipeline, _)| pipeline.clone()).collect()
    }

    /// Has this plan build, or wait for, every pipeline that is not ready.
    pub fn build_pipelines_now(&mut self) {
        if self.pipelines.unready > 0 {
            let is_unready =
                |progress| matches!(progress, Progress::Listed | Progress::InBackground);
            let unready = self.pipelines.with_ids().filter(|it| is_unready(it.2));
            let unready: Vec<_> = unready.map(|(id, pipeline, _)| (id, pipeline.clone())).collect();
            unready.iter().for_each(|&(id, _)| self.mark_ready(id));
            self.plan.pipelines.extend(unready);
        }
    }

    /// Has this plan start the listed pipelines in the background.
    pub fn build_pipelines_later(&mut self) {
        for (id, (pipeline, progress)) in (0..).map(PipelineId).zip(&mut self.pipelines.all) {
            if *progress == Progress::Listed {
                self.plan.later_pipelines.push((id, pipeline.clone()));
                *progress = Progress::InBackground;
            }
        }
    }

    pub(crate) fn mark_ready(&mut self, PipelineId(id): PipelineId) {
        let Pipelines { all, unready, wanted, current, .. } = &mut self.pipelines;
        if std::mem::replace(&mut all[id as usize].1, Progress::Ready) != Progress::Ready {
            *unready -= 1;
            if *unready == 0 {
                current.clone_from(wanted);
            }
        }
    }
}
