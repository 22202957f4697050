//! What the host culls for a frame, and the lists of draws that it makes of that for the forward passes.

use claykiln_plan::Cull;
use claykiln_scene::scene::Scene;
use glam::Vec3;
use rayon::prelude::*;

use crate::{
    batch::{Batches, Item, Merging},
    forward::{ForwardCounts, ForwardDraws, ViewDraws, pipelines::ForwardPass},
    layout::{IS_BLENDED, IS_DOUBLE_SIDED, IS_UNLIT, cell_origin},
    resident::{HostInstance, IndexList, Resident, Technique, Techniques},
    views::{ViewKind, ViewRow, Views},
};

/// Fewer primitives than this are listed sooner than other threads wake.
const PRIMITIVES_FOR_THREADS: usize = 2048;

/// The least number of tasks to a thread, for lists of this many primitives in all.
fn tasks_a_thread(primitives: usize) -> usize {
    if primitives < PRIMITIVES_FOR_THREADS { usize::MAX } else { 1 }
}

/// For each view, the members that it may show. There are no lists if the host follows no instance.
#[derive(Default)]
pub(crate) struct Seen<'a>(Vec<Vec<&'a HostInstance>>);

impl<'a> Seen<'a> {
    pub fn new(scene: &Scene, resident: &'a Resident, views: &Views, culls: bool) -> Self {
        let Some(host_culler) = &resident.host_culler else { return Self::default() };
        let seen_from = |view: &ViewRow| {
            let mut members = host_culler.within(culls.then_some(&view.volume.frustum));
            if let Some(density_culling) = &views.density_culling {
                members.retain(|member| density_culling.keeps(&member.bounding_sphere));
            }
            if view.kind == ViewKind::Mirror {
                members
                    .retain(|it| !scene.materials[it.primitive.material.index()].planar_reflection);
            }
            members
        };
        Self(
            views
                .rows()
                .par_iter()
                .with_min_len(tasks_a_thread(host_culler.member_count()))
                .map(seen_from)
                .collect(),
        )
    }

    /// The lists of the views that are shaded, and those of the shadow maps.
    pub fn by_kind(&self, views: &Views) -> (&[Vec<&'a HostInstance>], &[Vec<&'a HostInstance>]) {
        self.0.split_at(views.shaded().len().min(self.0.len()))
    }
}

/// What decides the lists, beside what is seen.
pub(crate) struct Listing<'a> {
    pub scene: &'a Scene,
    pub resident: &'a Resident,
    pub views: &'a Views,
    pub merging: Merging,
    pub stands_in: bool,
    pub is_labelled: bool,
}

/// Which of a view's primitives a list holds, and for which pass.
enum List {
    All(ForwardPass),
    Opaque(ForwardPass),
    Glass(ForwardPass),
    Blended,
}

/// A member that the forward passes draw in some view.
#[derive(Clone, Copy)]
struct Drawn<'a> {
    member: &'a HostInstance,
    technique: &'a Technique,
    techniques: &'a Techniques,
    indices: IndexList,
    /// What drops its back faces in that view, and what drops its front ones.
    culls: [Cull; 2],
}

impl Drawn<'_> {
    fn has(&self, flag: u32) -> bool {
        self.technique.flags & flag != 0
    }

    fn item(&self, pass: ForwardPass, cull: Cull) -> Option<Item> {
        let IndexList { first: first_index, count: index_count } = self.indices;
        let pipeline = self.techniques.rank(self.technique, pass, cull)?;
        let (geometry, instance) = (self.member.primitive.geometry.0, self.member.instance);
        Some(Item { pipeline, geometry, first_index, index_count, instance })
    }

    /// With every face that it shows, if it takes part in the pass.
    fn whole(&self, pass: ForwardPass) -> Option<Item> {
        self.item(pass, Cull::None).or_else(|| self.item(pass, self.culls[0]))
    }

    /// A double-sided surface blends its back faces first, which is right for a convex one.
    fn blended(&self) -> impl Iterator<Item = Item> + use<> {
        let back =
            self.item(ForwardPass::Shade, self.culls[1]).filter(|_| self.has(IS_DOUBLE_SIDED));
        back.into_iter().chain(self.whole(ForwardPass::Shade))
    }
}

impl Listing<'_> {
    /// Every list is built as a task of its own.
    pub fn forward(&self, seen: &Seen) -> ForwardDraws {
        let mut forward = ForwardDraws::default();
        if self.resident.host_culler.is_none() {
            return forward;
        }
        let min_tasks = tasks_a_thread(seen.0.iter().map(Vec::len).sum());
        let of_view = |(members, view): (&Vec<_>, &ViewRow)| self.drawn(view.kind, members);
        let drawn: Vec<_> =
            seen.0.par_iter().zip(self.views.rows()).with_min_len(min_tasks).map(of_view).collect();

        let mut lists = Vec::new();
        forward.views.resize_with(drawn.len(), ViewDraws::default);
        for (view, batches) in forward.views.iter_mut().enumerate() {
            if self.views.rows()[view].kind.is_shadow_map() {
                lists.push((&mut batches.depth, view, List::All(ForwardPass::Casters)));
                continue;
            }
            batches.needs_backdrop = drawn[view].iter().any(|it| it.technique.transmits);
            lists.push((&mut batches.depth, view, List::Opaque(ForwardPass::Depth)));
            lists.push((&mut batches.opaque, view, List::Opaque(ForwardPass::Shade)));
            if batches.needs_backdrop {
                lists.push((&mut batches.glass_depth, view, List::Glass(ForwardPass::Depth)));
                lists.push((&mut batches.glass, view, List::Glass(ForwardPass::Shade)));
            }
            lists.push((&mut batches.blended, view, List::Blended));
        }
        if self.is_labelled {
            lists.push((&mut forward.labels, self.camera(), List::All(ForwardPass::Labels)));
        }
        lists.into_par_iter().with_min_len(min_tasks).for_each(|(batches, view, list)| {
            let drawn = drawn[view].iter();
            let solid = drawn.clone().filter(|it| !it.has(IS_BLENDED));
            *batches = match list {
                List::All(pass) => self.sorted(pass, drawn),
                List::Opaque(pass) => self.sorted(pass, solid.filter(|it| !it.technique.transmits)),
                List::Glass(pass) => self.sorted(pass, solid.filter(|it| it.technique.transmits)),
                List::Blended => self.far_to_near(view, drawn.filter(|it| it.has(IS_BLENDED))),
            };
        });
        forward.receivers = self.receivers(&drawn[..self.views.shaded().len()]);
        (forward.actors, forward.counts) = self.actors_and_counts(&drawn);
        forward
    }

    fn camera(&self) -> usize {
        self.views.camera().id.0 as usize
    }

    fn drawn<'a>(&'a self, view: ViewKind, members: &[&'a HostInstance]) -> Vec<Drawn<'a>> {
        let drawn = |&member: &&'a HostInstance| {
            let techniques = &self.resident.techniques;
            let technique = techniques.of(self.scene, member.primitive)?;
            let indices = self.resident.index_lists.of(self.scene, member.primitive.geometry);
            let is_turned_over = member.is_mirrored != (view == ViewKind::Mirror);
            let culls =
                if is_turned_over { [Cull::Front, Cull::Back] } else { [Cull::Back, Cull::Front] };
            let is_ours = indices.count > 0 && technique.draws(view, self.stands_in);
            is_ours.then_some(Drawn { member, technique, techniques, indices, culls })
        };
        members.iter().filter_map(drawn).collect()
    }

    fn sorted<'a>(&self, pass: ForwardPass, drawn: impl Iterator<Item = &'a Drawn<'a>>) -> Batches {
        Batches::in_any_order(drawn.filter_map(|it| it.whole(pass)).collect(), self.merging)
    }

    fn far_to_near<'a>(&self, view: usize, drawn: impl Iterator<Item = &'a Drawn<'a>>) -> Batches {
        let volume = &self.views.rows()[view].volume;
        let mut blended: Vec<_> =
            drawn.map(|it| (volume.depth_of(it.member.bounds.centre()), it)).collect();
        blended.par_sort_unstable_by(|(a_depth, a), (b_depth, b)| {
            b_depth.total_cmp(a_depth).then(a.member.instance.cmp(&b.member.instance))
        });
        let items: Vec<_> = blended.iter().flat_map(|(_, it)| it.blended()).collect();
        Batches::in_order(&items, self.merging)
    }

    fn receivers(&self, in_view: &[Vec<Drawn>]) -> Vec<[Vec3; 2]> {
        let origin = cell_origin(self.views.basis.origin);
        let in_frame = |it: &Drawn| {
            [it.member.bounds.centre() - origin, it.member.bounds.half_size()].map(|v| v.as_vec3())
        };
        in_view.iter().flatten().filter(|it| !it.has(IS_UNLIT)).map(in_frame).collect()
    }

    fn actors_and_counts(&self, drawn: &[Vec<Drawn>]) -> (Vec<u32>, ForwardCounts) {
        let data = |it: &Drawn| &self.scene.geometries[it.member.primitive.geometry.index()].data;
        let mut actors: Vec<&Drawn> = Vec::new();
        if self.resident.instances.rigs.actor_count() > 0 {
            actors.extend(drawn.iter().flatten().filter(|it| it.member.deforms(self.scene)));
            actors.sort_unstable_by_key(|it| it.member.instance);
            actors.dedup_by_key(|it| it.member.instance);
        }
        let camera = &drawn[self.camera()];
        let saturated = |sum: usize| u32::try_from(sum).unwrap_or(u32::MAX);
        let counts = ForwardCounts {
            instances: camera.len() as u32,
            triangles: saturated(camera.iter().map(|it| data(it).triangle_count()).sum()),
            vertices_deformed: saturated(actors.iter().map(|it| data(it).positions.len()).sum()),
        };
        (actors.iter().map(|it| it.member.instance).collect(), counts)
    }
}
