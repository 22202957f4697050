//! Asks the device what the frame has made of a few instances.

use claykiln_plan::Readback;
use glam::UVec3;

use super::{Shot, tallies::Tallies};
use crate::{
    frame::FrameBuilder,
    inspect::Subject,
    layout::{EARLIER_VIEW, Probe},
    renderer::RenderError,
    shaders::Shader,
};

/// A node with more primitives has this many explained.
const MOST_PROBES: usize = 256;

/// Gives the place of the probes among the plan's readbacks. It needs the forward labels.
pub(super) fn explain(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
    subject: Subject,
) -> Result<Option<usize>, RenderError> {
    let probes: Vec<_> = match subject {
        Subject::Pixel(pixel) => {
            vec![Probe { pixel: shot.post.grid.drawn_pixel(pixel), ..Probe::default() }]
        }
        Subject::Node(node) => {
            let instances = shot.resident.instances.of_node(node).take(MOST_PROBES);
            instances.map(|index| Probe { asked: index + 1, ..Probe::default() }).collect()
        }
    };
    if probes.is_empty() {
        return Ok(None);
    }
    let buffer = frame.buffer::<Probe>("probes", probes.len() as u64)?;
    frame.write(buffer, 0, &probes);
    let (pipeline, groups) =
        (frame.on_demand(Shader::Explain)?, UVec3::new(probes.len() as u32, EARLIER_VIEW, 1));
    frame.run_pipeline("explain", pipeline).bind("frame", tallies.culling_frame).dispatch(groups);
    let bytes = size_of_val(probes.as_slice()) as u64;
    Ok(Some(frame.read_back(Readback::Buffer { buffer, offset: 0, bytes })))
}
