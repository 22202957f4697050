//! Brings a frame's images back as a [`Picture`].

use bytemuck::Pod;
use claykiln_plan::{ImageId, Readback};
use claykiln_scene::{picture::Picture, view::Labels};
use glam::{UVec2, Vec4};

use crate::{display::LinearSums, frame_graph::FrameGraph, labels::LabelImages};

/// The images that a frame drew into.
#[derive(Clone, Copy)]
pub(super) struct FrameImages {
    pub size: UVec2,
    pub color: Option<ImageId>,
    pub linear: Option<LinearSums>,
    pub labels: Labels,
    pub label_images: Option<LabelImages>,
}

impl FrameImages {
    /// Colour, linear colour, depths and ids, normals, and motion, where each is wanted.
    fn wanted(&self) -> [Option<ImageId>; 5] {
        let (labels, images) = (self.labels, self.label_images);
        [
            self.color,
            self.linear.map(|sums| sums.image),
            images.filter(|_| labels.depth || labels.ids).map(|images| images.depths_and_ids),
            images.filter(|_| labels.normals).map(|images| images.normals),
            images.filter(|_| labels.motion).map(|images| images.motion),
        ]
    }

    /// Gives the place of the first image among the plan's readbacks.
    pub fn read_back(&self, frame: &mut FrameGraph) -> usize {
        let first = frame.planned().readbacks.len();
        frame.plan().readbacks.extend(self.wanted().into_iter().flatten().map(Readback::Image));
        first
    }

    pub fn picture(&self, readbacks: &[Vec<u8>]) -> Picture {
        let mut readbacks = readbacks.iter().map(Vec::as_slice);
        let [color, linear, pairs, normals, motion] =
            self.wanted().map(|image| image.and_then(|_| readbacks.next()).unwrap_or_default());
        let pairs_if = |is_wanted: bool| texels::<[u32; 2]>(if is_wanted { pairs } else { &[] });
        let samples = self.linear.map_or(1, |sums| sums.samples) as f32;
        Picture {
            size: self.size,
            color: color.as_chunks().0.to_vec(),
            linear_color: texels::<Vec4>(linear).map(|sum| sum / samples).collect(),
            depth: pairs_if(self.labels.depth).map(|[depth, _]| f32::from_bits(depth)).collect(),
            ids: pairs_if(self.labels.ids).map(|[_, id]| id).collect(),
            normals: texels(normals).map(Vec4::truncate).collect(),
            motion: texels(motion).collect(),
            is_all_background: false,
        }
    }
}

fn texels<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
}
