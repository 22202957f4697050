//! What the host culls for a frame, and the forward passes' lists of draws.

use claykiln_plan::Cull;
use claykiln_scene::scene::Scene;
use glam::Vec3;
use rayon::prelude::*;

use super::{Viewpoints, view_name, viewpoints::Sightline};
use crate::{
    batch::{Batches, Item, Merging},
    layout::{
        CAMERA_VIEW, EARLIER_VIEW, FIRST_CASCADE_VIEW, IS_BLENDED, IS_DOUBLE_SIDED, IS_UNLIT,
        MIRROR_VIEW, SHADOW_MAPS, cell_origin,
    },
    resident::{IndexList, Member, Resident, Technique, Techniques},
    shaders::forward::ForwardPass,
};

/// The views that are drawn.
const VIEWS: usize = EARLIER_VIEW as usize;

/// Fewer primitives than this are listed sooner than other threads wake.
const PRIMITIVES_FOR_THREADS: usize = 2048;

/// The least number of tasks to a thread, for lists of this many primitives in all.
fn tasks_a_thread(primitives: usize) -> usize {
    if primitives < PRIMITIVES_FOR_THREADS { usize::MAX } else { 1 }
}

/// For each view, the members that it may show.
#[derive(Default)]
pub(crate) struct Seen<'a>([Vec<&'a Member>; VIEWS]);

impl<'a> Seen<'a> {
    pub fn new(
        scene: &Scene,
        resident: &'a Resident,
        viewpoints: &Viewpoints,
        culls: bool,
    ) -> Self {
        let mut seen = Self::default();
        let Some(sight) = &resident.sight else { return seen };
        let views = seen.0.par_iter_mut().zip(&viewpoints.sightlines);
        views.with_min_len(tasks_a_thread(sight.member_count())).for_each(
            |(members, sightline)| {
                if let Some(Sightline { frustum, .. }) = sightline {
                    *members = sight.within(culls.then_some(frustum));
                    if let Some(thinning) = &viewpoints.thinning {
                        members.retain(|member| thinning.keeps(&member.ball));
                    }
                }
            },
        );
        let is_mirror =
            |it: &Member| scene.materials[it.primitive.material.index()].planar_reflection;
        seen.0[MIRROR_VIEW as usize].retain(|member| !is_mirror(member));
        seen
    }

    /// For the camera and its mirror image.
    pub fn in_view(&self) -> &[Vec<&'a Member>] {
        &self.0[..FIRST_CASCADE_VIEW as usize]
    }

    /// For each shadow map.
    pub fn casters(&self) -> &[Vec<&'a Member>] {
        &self.0[FIRST_CASCADE_VIEW as usize..]
    }
}

/// One view's draws.
#[derive(Default)]
pub(super) struct ViewBatches {
    pub depth: Batches,
    pub opaque: Batches,
    /// The surfaces that transmit, and are not blended.
    pub glass_depth: Batches,
    pub glass: Batches,
    pub blended: Batches,
    /// Whether any surface transmits.
    pub needs_backdrop: bool,
}

impl ViewBatches {
    /// The lists that shade, in the order of drawing.
    pub fn shaded(&self) -> [&Batches; 3] {
        [&self.opaque, &self.glass, &self.blended]
    }
}

/// What the camera's forward passes draw, for the statistics.
#[derive(Clone, Copy, Default)]
pub(crate) struct ForwardCounts {
    pub instances: u32,
    pub triangles: u32,
    pub vertices_deformed: u32,
}

/// All that the forward passes draw in one frame.
#[derive(Default)]
pub(crate) struct Forward {
    /// The camera's, and its mirror image's.
    pub(super) views: [ViewBatches; 2],
    pub(super) casters: [Batches; SHADOW_MAPS as usize],
    pub(super) labels: Batches,
    /// The instances whose vertices must be deformed.
    pub(super) actors: Vec<u32>,
    /// The centre and half size of each box that may receive shadows, in frame space.
    pub(super) receivers: Vec<[Vec3; 2]>,
    pub counts: ForwardCounts,
}

impl Forward {
    /// Each list that makes the picture, with its view and its name, in the order of drawing.
    pub fn lists(&self) -> impl Iterator<Item = (u32, String, &Batches)> {
        let casters =
            (FIRST_CASCADE_VIEW..).zip(&self.casters).map(|(view, it)| (view, "casters", it));
        let shaded = [MIRROR_VIEW, CAMERA_VIEW].into_iter().flat_map(|view| {
            let ViewBatches { depth, opaque, glass_depth, glass, blended, .. } =
                &self.views[view as usize];
            let names = ["depth", "opaque", "glass depth", "glass", "blended"];
            let lists = names.into_iter().zip([depth, opaque, glass_depth, glass, blended]);
            lists.map(move |(name, list)| (view, name, list))
        });
        casters
            .chain(shaded)
            .map(|(view, pass, it)| (view, format!("{} {pass}", view_name(view)), it))
    }
}

/// What decides the lists, beside what is seen.
pub(crate) struct Listing<'a> {
    pub scene: &'a Scene,
    pub resident: &'a Resident,
    pub viewpoints: &'a Viewpoints,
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
    member: &'a Member,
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
    pub fn forward(&self, seen: &Seen) -> Forward {
        let mut forward = Forward::default();
        if self.resident.sight.is_none() {
            return forward;
        }
        let least_tasks = tasks_a_thread(seen.0.iter().map(Vec::len).sum());
        let of_view = |(view, members): (usize, &Vec<_>)| self.drawn(view as u32, members);
        let drawn: Vec<_> =
            seen.0.par_iter().enumerate().with_min_len(least_tasks).map(of_view).collect();

        let mut lists = Vec::new();
        for (view, batches) in forward.views.iter_mut().enumerate() {
            batches.needs_backdrop = drawn[view].iter().any(|it| it.technique.transmits);
            lists.push((&mut batches.depth, view, List::Opaque(ForwardPass::Depth)));
            lists.push((&mut batches.opaque, view, List::Opaque(ForwardPass::Shade)));
            if batches.needs_backdrop {
                lists.push((&mut batches.glass_depth, view, List::Glass(ForwardPass::Depth)));
                lists.push((&mut batches.glass, view, List::Glass(ForwardPass::Shade)));
            }
            lists.push((&mut batches.blended, view, List::Blended));
        }
        for (view, batches) in (FIRST_CASCADE_VIEW as usize..).zip(&mut forward.casters) {
            if !drawn[view].is_empty() {
                lists.push((batches, view, List::All(ForwardPass::Casters)));
            }
        }
        if self.is_labelled {
            lists.push((&mut forward.labels, CAMERA_VIEW as usize, List::All(ForwardPass::Labels)));
        }
        lists.into_par_iter().with_min_len(least_tasks).for_each(|(batches, view, list)| {
            let drawn = drawn[view].iter();
            let solid = drawn.clone().filter(|it| !it.has(IS_BLENDED));
            *batches = match list {
                List::All(pass) => self.sorted(pass, drawn),
                List::Opaque(pass) => self.sorted(pass, solid.filter(|it| !it.technique.transmits)),
                List::Glass(pass) => self.sorted(pass, solid.filter(|it| it.technique.transmits)),
                List::Blended => self.far_to_near(view, drawn.filter(|it| it.has(IS_BLENDED))),
            };
        });
        forward.receivers = self.receivers(&drawn[..FIRST_CASCADE_VIEW as usize]);
        (forward.actors, forward.counts) = self.actors_and_counts(&drawn);
        forward
    }

    fn drawn<'a>(&'a self, view: u32, members: &[&'a Member]) -> Vec<Drawn<'a>> {
        let drawn = |&member: &&'a Member| {
            let techniques = &self.resident.techniques;
            let technique = techniques.of(self.scene, member.primitive)?;
            let indices = self.resident.index_lists.of(self.scene, member.primitive.geometry);
            let is_turned_over = member.is_mirrored != (view == MIRROR_VIEW);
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
        let Some(sightline) = &self.viewpoints.sightlines[view] else { return Batches::default() };
        let mut blended: Vec<_> =
            drawn.map(|it| (sightline.depth_of(it.member.bounds.centre()), it)).collect();
        blended.par_sort_unstable_by(|(a_depth, a), (b_depth, b)| {
            b_depth.total_cmp(a_depth).then(a.member.instance.cmp(&b.member.instance))
        });
        let items: Vec<_> = blended.iter().flat_map(|(_, it)| it.blended()).collect();
        Batches::in_order(&items, self.merging)
    }

    fn receivers(&self, in_view: &[Vec<Drawn>]) -> Vec<[Vec3; 2]> {
        let origin = cell_origin(self.viewpoints.constants.origin);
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
        let camera = &drawn[CAMERA_VIEW as usize];
        let saturated = |sum: usize| u32::try_from(sum).unwrap_or(u32::MAX);
        let counts = ForwardCounts {
            instances: camera.len() as u32,
            triangles: saturated(camera.iter().map(|it| data(it).triangle_count()).sum()),
            vertices_deformed: saturated(actors.iter().map(|it| data(it).positions.len()).sum()),
        };
        (actors.iter().map(|it| it.member.instance).collect(), counts)
    }
}
