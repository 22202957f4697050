//! What the forward passes draw in one frame.

use glam::Vec3;

use crate::{
    batch::Batches,
    views::{ViewId, Views},
};

/// One view's draws. A shadow map has only those of depth.
#[derive(Default)]
pub(crate) struct ViewDraws {
    pub depth: Batches,
    pub opaque: Batches,
    /// The surfaces that transmit, and are not blended.
    pub glass_depth: Batches,
    pub glass: Batches,
    pub blended: Batches,
    /// Whether any surface transmits.
    pub needs_backdrop: bool,
}

impl ViewDraws {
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

/// Every view's draws.
#[derive(Default)]
pub(crate) struct ForwardDraws {
    /// One for each view, or none at all in a scene that has no forward surface.
    pub views: Vec<ViewDraws>,
    pub labels: Batches,
    /// The instances whose vertices must be deformed.
    pub actors: Vec<u32>,
    /// The centre and half size of each box that may receive shadows, in frame space.
    pub receivers: Vec<[Vec3; 2]>,
    pub counts: ForwardCounts,
}

impl ForwardDraws {
    pub fn of(&self, view: ViewId) -> Option<&ViewDraws> {
        self.views.get(view.0 as usize)
    }

    /// Each list that makes the picture, with its view and its name, in the order of drawing.
    pub fn lists<'a>(
        &'a self,
        views: &'a Views,
    ) -> impl Iterator<Item = (ViewId, String, &'a Batches)> {
        let in_order = views.shadow_maps().iter().chain(views.shaded().iter().rev());
        in_order.filter_map(|row| Some((row, self.of(row.id)?))).flat_map(|(row, it)| {
            let names = [
                if row.kind.is_shadow_map() { "casters" } else { "depth" },
                "opaque",
                "glass depth",
                "glass",
                "blended",
            ];
            let lists = names.into_iter().zip([
                &it.depth,
                &it.opaque,
                &it.glass_depth,
                &it.glass,
                &it.blended,
            ]);
            lists.map(|(name, list)| (row.id, format!("{} {name}", row.kind), list))
        })
    }
}
