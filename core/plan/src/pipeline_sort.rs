//! Decides which pipelines to build, and in what order (Marchalot, "Porting Detroit: Become Human
//! from PlayStation 4 to PC").
//!
//! A *clone* has the shader of an earlier pipeline and another render state. It is quick to build
//! once that shader has been compiled, but beside it every thread waits for the same compilation, or
//! repeats it. So clones go last. A driver may compile again for some states, such as blending, so
//! they go in rounds of one for each shader, which keeps them apart from each other too.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::{Cull, DepthState, PipelineDescription, RasterState};

/// Clones follow each run of this many shaders. A shader is held until its last clone is built, so
/// this bounds the memory; it is far more than there are threads, so none waits.
const SHADERS_HELD: usize = 1024;

/// The parts of the render state that a device sets as it draws, which no pipeline then needs a
/// clone for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DynamicState {
    /// Which faces are dropped, and whether depth is written.
    pub cull_and_depth: bool,
    /// Whether colour is blended.
    pub blend: bool,
}

/// Equal for the requests that one pipeline serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    /// The shader's [key](crate::ShaderCode::key).
    pub shader: u128,
    /// With one fixed value for each part that is dynamic.
    pub raster: Option<RasterState>,
}

impl DynamicState {
    /// What is left of a request.
    pub fn key_of(self, request: &PipelineDescription) -> PipelineKey {
        let baked = |mut state: RasterState| {
            if self.cull_and_depth {
                (state.cull, state.depth) = (Cull::None, state.depth.and(Some(DepthState::Test)));
            }
            RasterState { blend: state.blend && !self.blend, ..state }
        };
        PipelineKey { shader: request.shader.key, raster: request.raster.map(baked) }
    }
}

/// Where clones stand in the order of building.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// After the pipelines that are the first of their shaders.
    #[default]
    ClonesLast,
    /// Straight after their shader's first, as a baseline.
    Adjacent,
}

/// How to build pipelines. The default is what a renderer does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Where clones stand.
    pub order: Order,
    /// By default, one for each core.
    pub threads: Option<std::num::NonZeroUsize>,
    /// Makes a pipeline for each render state even where the device can set it as it draws, as a
    /// baseline.
    pub static_state: bool,
    /// Fills the cache alone: each pipeline is dropped once it is built, which bounds the memory.
    pub discard: bool,
}

/// What building pipelines took.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// With every duplicate.
    pub requested: usize,
    /// How many the driver was asked for.
    pub created: usize,
    /// How many different shaders those have.
    pub unique_shaders: usize,
    /// How many threads built them.
    pub threads: usize,
    /// Wall time.
    pub seconds: f64,
    /// What the cache on disk gave.
    pub cache: CacheState,
}

impl BuildReport {
    /// The counts for `jobs`, which came of this many requests.
    #[doc(hidden)]
    pub fn counting(requested: usize, jobs: &[Job]) -> Self {
        let unique_shaders = jobs.iter().filter(|job| !job.is_clone).count();
        Self { requested, created: jobs.len(), unique_shaders, ..Self::default() }
    }
}

/// What the cache on disk gave, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CacheState {
    /// It held every shader, and all that the driver keeps of their pipelines.
    Warm,
    /// Something had to be compiled that it did not hold.
    #[default]
    Cold,
    /// Something in it was damaged or did not fit, and was built again.
    Rejected,
}

/// One pipeline to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Job {
    /// The first of the requests that it serves.
    pub request: usize,
    /// Counts the different shaders from zero.
    pub shader: usize,
    /// Whether an earlier job has that shader.
    pub is_clone: bool,
}

/// One job for each different key, in the order of building.
pub fn schedule(requests: impl IntoIterator<Item = PipelineKey>, order: Order) -> Vec<Job> {
    let (mut keys, mut shaders, mut jobs) = (HashSet::new(), HashMap::new(), Vec::new());
    for (request, key) in requests.into_iter().enumerate().filter(|&(_, key)| keys.insert(key)) {
        let known = shaders.len();
        let (shader, earlier_jobs) = shaders.entry(key.shader).or_insert((known, 0));
        jobs.push((*earlier_jobs, Job { request, shader: *shader, is_clone: *earlier_jobs > 0 }));
        *earlier_jobs += 1;
    }
    match order {
        Order::ClonesLast => jobs.sort_by_key(|&(round, job)| (job.shader / SHADERS_HELD, round)),
        Order::Adjacent => jobs.sort_by_key(|(_, job)| job.shader),
    }
    jobs.into_iter().map(|(_, job)| job).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::ColorTargets;
    use crate::{Format, ShaderCode};

    const STATE: RasterState = RasterState {
        colors: ColorTargets::new(&[Format::Rgba16Float]),
        depth: Some(DepthState::TestAndWrite),
        cull: Cull::Back,
        blend: false,
    };

    fn key(shader: u128, cull: Cull) -> PipelineKey {
        PipelineKey { shader, raster: Some(RasterState { cull, ..STATE }) }
    }

    #[test]
    fn duplicates_go_and_clones_stand_last_or_adjacent() {
        let requests =
            [(7, Cull::Back), (7, Cull::None), (5, Cull::Back), (7, Cull::Back), (7, Cull::Front)];
        let built = |order| {
            let jobs = schedule(requests.map(|(shader, cull)| key(shader, cull)), order);
            Vec::from_iter(jobs.iter().map(|job| (job.request, job.is_clone)))
        };
        assert_eq!(built(Order::ClonesLast), [(0, false), (2, false), (1, true), (4, true)]);
        assert_eq!(built(Order::Adjacent), [(0, false), (1, true), (4, true), (2, false)]);
    }

    #[test]
    fn the_clones_of_one_shader_stand_apart() {
        let keys = (0..3)
            .flat_map(|shader| [Cull::None, Cull::Back, Cull::Front].map(|it| key(shader, it)));
        let shaders =
            Vec::from_iter(schedule(keys, Order::ClonesLast).iter().map(|job| job.shader));
        assert_eq!(shaders, [0, 1, 2, 0, 1, 2, 0, 1, 2]);
    }

    #[test]
    fn no_more_shaders_wait_for_their_clones_than_may_be_held() {
        let requests =
            (0..3000).flat_map(|shader| [key(shader, Cull::Back), key(shader, Cull::None)]);
        let (mut held, mut most) = (0, 0);
        for job in schedule(requests, Order::ClonesLast) {
            held = if job.is_clone { held - 1 } else { held + 1 };
            most = held.max(most);
        }
        assert_eq!((held, most), (0, SHADERS_HELD));
    }

    #[test]
    fn dynamic_state_leaves_fewer_pipelines() {
        let shader = Arc::new(ShaderCode::from_wgsl("empty", "").unwrap());
        let states = [
            STATE,
            RasterState { cull: Cull::Front, ..STATE },
            RasterState { depth: Some(DepthState::Test), ..STATE },
            RasterState { blend: true, ..STATE },
            RasterState { colors: ColorTargets::NONE, ..STATE },
        ];
        let requests =
            states.map(|state| PipelineDescription { shader: shader.clone(), raster: Some(state) });
        let built = [(false, false), (true, false), (true, true)].map(|(cull_and_depth, blend)| {
            let dynamic = DynamicState { cull_and_depth, blend };
            schedule(requests.iter().map(|request| dynamic.key_of(request)), Order::ClonesLast)
                .len()
        });
        assert_eq!(built, [5, 3, 2]);
    }
}
