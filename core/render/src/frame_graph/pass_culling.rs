//! Drops the passes that feed nothing.

use claykiln_plan::{Pass, Readback, Resource};

use super::{FrameGraph, transient::Lifetime};

impl FrameGraph {
    /// Works backward from what outlives the frame. A pass is kept if it writes a persistent resource, or
    /// a transient one that is read back or that a kept pass after it uses. That also gives each transient
    /// resource its lifetime.
    pub(super) fn cull_passes(&mut self) {
        let Self { plan, transients, persistents, start, .. } = self;
        for readback in &plan.readbacks[start.readbacks..] {
            let resource = match *readback {
                Readback::Buffer { buffer, .. } => Resource::from(buffer),
                Readback::Image(image) => image.into(),
            };
            transients
                .get_mut(resource)
                .into_iter()
                .for_each(|it| it.lifetime = Some(Lifetime::at(usize::MAX)));
        }
        // Kept passes gather at the end of the list.
        let mut first_kept = plan.passes.len();
        for index in (start.passes..plan.passes.len()).rev() {
            let pass: Pass = plan.passes[index];
            let is_wanted = |resource| {
                transients
                    .get(resource)
                    .map_or(!persistents.is_stand_in(resource), |it| it.lifetime.is_some())
            };
            if !plan
                .accesses(&pass)
                .any(|(resource, access)| access.writes() && is_wanted(resource))
            {
                continue;
            }
            for (resource, _) in plan.accesses(&pass) {
                if let Some(transient) = transients.get_mut(resource) {
                    transient.lifetime.get_or_insert(Lifetime::at(index)).first = index;
                }
            }
            first_kept -= 1;
            plan.passes[first_kept] = pass;
        }
        plan.passes.drain(start.passes..first_kept);
    }
}
