//! Puts other resources in the place of those that a plan's work names.

use crate::{Bound, BufferId, DrawCount, FramePlan, Groups, ImageId, Readback, Resource, Work};

impl FramePlan {
    /// Goes through the passes, bindings, draws and readbacks, each from its place in `starts` on.
    /// `replacement` gives a resource of the same kind.
    pub fn replace_resources(
        &mut self,
        starts: [usize; 4],
        replacement: impl Fn(Resource) -> Resource,
    ) {
        let buffer = |id: &mut BufferId| {
            if let Resource::Buffer(other) = replacement((*id).into()) {
                *id = other;
            }
        };
        let image = |id: &mut ImageId| {
            if let Resource::Image(other) = replacement((*id).into()) {
                *id = other;
            }
        };
        for pass in &mut self.passes[starts[0]..] {
            match &mut pass.work {
                Work::Clear { target } => *target = replacement(*target),
                Work::Copy { source, target, .. } => [source, target].into_iter().for_each(buffer),
                Work::Compute { groups: Groups::Indirect { buffer: id, .. }, .. } => buffer(id),
                Work::Compute { .. } => {}
                Work::Render { colors, depth, .. } => {
                    colors
                        .0
                        .iter_mut()
                        .chain([depth])
                        .flatten()
                        .for_each(|it| image(&mut it.image));
                }
            }
        }
        for binding in &mut self.bindings[starts[1]..] {
            if let Bound::Resource(resource, _) = &mut binding.to {
                *resource = replacement(*resource);
            }
        }
        for draw in &mut self.draws[starts[2]..] {
            match &mut draw.count {
                DrawCount::Direct { .. } => {}
                DrawCount::Indirect { buffer: id, .. }
                | DrawCount::Indexed { indices: id, .. }
                | DrawCount::Many { indices: id, .. } => buffer(id),
            }
        }
        for readback in &mut self.readbacks[starts[3]..] {
            match readback {
                Readback::Buffer { buffer: id, .. } => buffer(id),
                Readback::Image(id) => image(id),
            }
        }
    }
}
