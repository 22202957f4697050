//! Which primitives the forward passes draw, and with which pipelines.

use std::collections::BTreeSet;

use claykiln_plan::{Cull, PipelineDescription, PipelineId, ShaderError};
use claykiln_scene::scene::{Changes, MaterialId, Primitive, Scene};

use super::{
    Pace, materials,
    shader_needs::{self, ShaderNeeds, Use},
};
use crate::{
    choices::{DrawPath, Settings},
    forward::pipelines::{ForwardPass, Request},
    frame_graph::FrameGraph,
    layout::{CASTS_FORWARD, IS_FORWARD, NEEDS_STAND_IN},
    shaders::Features,
    views::ViewKind,
};

/// A scene can do without these for a few frames, and look much the same.
const DISPENSABLE: Features = Features::MASKS
    .union(Features::DETAIL_MAPS)
    .union(Features::FORWARD)
    .union(Features::LAYERS)
    .union(Features::TRANSMISSION);

/// How the forward passes draw one [`Use`].
pub(crate) struct Technique {
    /// Those of its instances.
    pub flags: u32,
    /// Whether it shows what lies behind it.
    pub transmits: bool,
    /// For each pass and each [`Cull`].
    pipelines: [[Option<PipelineId>; 3]; ForwardPass::ALL.len()],
}

impl Technique {
    /// Whether the forward passes draw it in a view. The twin of `is_drawn_by_clay` in `instances.wgsl`.
    pub fn draws(&self, view: ViewKind, stands_in: bool) -> bool {
        let waits = stands_in && self.flags & NEEDS_STAND_IN != 0;
        !waits && (!view.is_shadow_map() || self.flags & CASTS_FORWARD != 0)
    }
}

#[derive(Default)]
pub(crate) struct Techniques {
    /// What the shaders can do. `None` before the first update.
    features: Option<Features>,
    /// Edits only widen the features, so that taking something away never builds a pipeline.
    may_be_too_wide: bool,
    /// Whether frames can be drawn while the listed pipelines are built.
    pub can_wait: bool,
    /// Draws are sorted by their place here, which unlike an id does not depend on earlier scenes.
    pub pipelines: Vec<PipelineId>,
    /// For each id, that place.
    ranks: Vec<Option<u32>>,
    /// All that meshes have, and some that they had.
    uses: BTreeSet<Use>,
    /// For each material: on triangles, and on lines and points.
    by_material: Vec<[Option<Technique>; 2]>,
    /// Those that need a stand-in.
    waiting: Vec<Use>,
    /// The materials whose instances have new flags.
    pub(super) reflagged: BTreeSet<MaterialId>,
}

impl Techniques {
    pub fn features(&self) -> Features {
        self.features.unwrap_or_default()
    }

    /// `None` if Clay draws it.
    pub fn of(&self, scene: &Scene, primitive: Primitive) -> Option<&Technique> {
        let Use { material, is_stroke } = Use::of(scene, primitive);
        self.by_material[material.index()][usize::from(is_stroke)].as_ref()
    }

    /// The place in [`Self::pipelines`] of what draws a pass, if the technique takes part in it.
    pub fn rank(&self, technique: &Technique, pass: ForwardPass, cull: Cull) -> Option<u32> {
        self.ranks[technique.pipelines[pass as usize][cull as usize]?.0 as usize]
    }

    /// Lists with `frame` the pipelines that `changes` need.
    pub(super) fn follow(
        &mut self,
        scene: &Scene,
        changes: &Changes,
        (settings, pace): (&Settings, Pace),
        frame: &mut FrameGraph,
    ) -> Result<(), ShaderError> {
        self.can_wait = pace == Pace::Live;
        if frame.unready_count() == 0 {
            self.stop_waiting();
        }
        self.may_be_too_wide |= changes.need_places();
        let is_fitted = self.features.is_none() || (pace == Pace::Finished && self.may_be_too_wide);
        if !is_fitted && !changes.need_places() {
            return Ok(());
        }

        let (path, mut uses) = (settings.path, self.changed_uses(scene, changes, settings.path));
        let features = if is_fitted {
            self.may_be_too_wide = false;
            self.uses = Use::of_meshes(scene, scene.meshes.iter());
            settings.features()
                | shader_needs::features_of(scene, &self.uses, scene.nodes.ids(), path)
        } else {
            let nodes = changes.nodes.iter().filter_map(|&place| scene.nodes.id_at(place));
            self.features() | shader_needs::features_of(scene, &uses, nodes, path)
        };
        if self.features.replace(features) != Some(features) {
            self.can_wait &= DISPENSABLE.contains(frame.features() ^ features);
            frame.use_features(features)?;
            uses.clone_from(&self.uses);
        }
        self.list(scene, ShaderNeeds::with(features, scene, &uses, path)?, path, frame);
        Ok(())
    }

    /// Notes the uses that have come or gone, and gives those that may need other pipelines.
    fn changed_uses(&mut self, scene: &Scene, changes: &Changes, path: DrawPath) -> BTreeSet<Use> {
        self.by_material.resize_with(scene.materials.len(), || [None, None]);
        let meshes = changes.meshes.iter().map(|&place| &scene.meshes[place as usize]);
        let mut changed = Use::of_meshes(scene, meshes);
        for &place in &changes.materials {
            let [first, after] = [place, place + 1].map(Use::before);
            let known = self.uses.extract_if(first..after, |_| true);
            changed.extend(known.filter(|it| scene.materials.find(it.material).is_ok()));
            // One that stays forward is replaced, and its flags compared.
            let material = scene.materials.id_of(place);
            for (is_stroke, held) in
                [false, true].into_iter().zip(&mut self.by_material[place as usize])
            {
                let it = Use { material, is_stroke };
                held.take_if(|_| !(changed.contains(&it) && it.is_forward(scene, path)));
            }
        }
        self.uses.extend(&changed);
        changed
    }

    fn list(
        &mut self,
        scene: &Scene,
        shader_needs: ShaderNeeds,
        path: DrawPath,
        frame: &mut FrameGraph,
    ) {
        let (has_every_shader, known) = (frame.has_every_shader(), self.pipelines.len());
        for (it @ Use { material, is_stroke }, requests) in shader_needs.forward {
            let (mut pipelines, mut is_ready) = ([[None; 3]; _], has_every_shader);
            for Request { pass, cull, pipeline } in requests {
                let id = frame.pipeline(pipeline);
                self.ranks.resize(self.ranks.len().max(id.0 as usize + 1), None);
                self.ranks[id.0 as usize].get_or_insert_with(|| {
                    self.pipelines.push(id);
                    self.pipelines.len() as u32 - 1
                });
                pipelines[pass as usize][cull as usize] = Some(id);
                is_ready &= frame.is_ready(id);
            }
            let waits = self.can_wait && !is_ready;
            let casts = it.casts_forward(scene, path);
            let flags = materials::instance_flags(&scene.materials[material.index()])
                | materials::bits([
                    (IS_FORWARD, true),
                    (CASTS_FORWARD, casts),
                    (NEEDS_STAND_IN, waits),
                ]);
            self.waiting.extend(waits.then_some(it));
            let held = &mut self.by_material[material.index()][usize::from(is_stroke)];
            let transmits = scene.materials[material.index()].transmits();
            if held
                .replace(Technique { flags, transmits, pipelines })
                .is_some_and(|it| it.flags != flags)
            {
                self.reflagged.insert(material);
            }
        }
        if self.pipelines.len() > known {
            self.rank_pipelines(frame);
        }
    }

    fn rank_pipelines(&mut self, frame: &FrameGraph) {
        self.pipelines.sort_by_key(|&id| {
            let PipelineDescription { shader, raster } = frame.describe_pipeline(id);
            (&shader.name, shader.key, raster.map(|state| (state.blend, state.cull as u8)))
        });
        (0..).zip(&self.pipelines).for_each(|(rank, id)| self.ranks[id.0 as usize] = Some(rank));
    }

    fn stop_waiting(&mut self) {
        for Use { material, is_stroke } in self.waiting.drain(..) {
            if let Some(technique) = &mut self.by_material[material.index()][usize::from(is_stroke)]
            {
                technique.flags &= !NEEDS_STAND_IN;
                self.reflagged.insert(material);
            }
        }
    }
}
