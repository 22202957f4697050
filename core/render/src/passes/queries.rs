//! Collision queries and picks, which ride on a frame and come back with its results.

use claykiln_plan::Readback;
use claykiln_scene::collision::{Query, Shape};
use glam::{DVec3, UVec2, UVec4};

use super::{Shot, tallies::Tallies};
use crate::{
    frame::FrameBuilder,
    inspect::Subject,
    layout::{
        self, BOX_QUERY, GROUP_THREADS, HIT_LIST, Pick, RAY_QUERY, SPHERE_QUERY, cell_of,
        cell_origin,
    },
    renderer::RenderError,
    shaders::Shader,
};

/// Stands for an infinite size on the device, where infinities are not defined.
const ENDLESS: f64 = 1e30;

/// What one frame is asked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    pub queries: Vec<Query>,
    pub pixels: Vec<UVec2>,
    /// Whether it is to give a report, and what that explains.
    pub report: bool,
    pub subject: Option<Subject>,
}

/// The places of the answers among a plan's readbacks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct QueryReadbacks {
    pub hits: Option<usize>,
    pub picks: Option<usize>,
}

pub(super) fn send(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    let eye = shot.view.camera.eye();
    let records: Vec<_> = shot.asked.queries.iter().map(|query| record(query, eye)).collect();
    let buffer = frame.buffer::<layout::Query>("queries", room_for(records.len()))?;
    frame.write(buffer, 0, &records);
    Ok(())
}

pub(super) fn collect(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
) -> Result<QueryReadbacks, RenderError> {
    let span = shot.lists.span(HIT_LIST);
    let [offset, bytes] =
        [span.start, span.capacity].map(|entries| u64::from(entries) * size_of::<UVec4>() as u64);
    let hits = (bytes > 0)
        .then(|| frame.read_back(Readback::Buffer { buffer: tallies.lists, offset, bytes }));
    if shot.asked.pixels.is_empty() {
        return Ok(QueryReadbacks { hits, picks: None });
    }
    let room = room_for(shot.asked.pixels.len());
    let pick = |&pixel| Pick { pixel: shot.post.grid.drawn_pixel(pixel), ..Pick::default() };
    let mut picks: Vec<_> = shot.asked.pixels.iter().map(pick).collect();
    let bytes = size_of_val(picks.as_slice()) as u64;
    picks.resize(room as usize, Pick::default());
    let buffer = frame.buffer::<Pick>("picks", room)?;
    frame.write(buffer, 0, &picks);
    frame.run("pick", Shader::Pick).repeat(room as u32 / GROUP_THREADS);
    Ok(QueryReadbacks {
        hits,
        picks: Some(frame.read_back(Readback::Buffer { buffer, offset: 0, bytes })),
    })
}

/// In steps, so that the buffer is seldom made again.
fn room_for(count: usize) -> u64 {
    (count as u64).next_power_of_two().max(GROUP_THREADS.into())
}

fn record(&Query { shape, layers, .. }: &Query, eye: DVec3) -> layout::Query {
    let (shape, point, vector, extent) = match shape {
        Shape::Sphere { centre, radius, .. } => (SPHERE_QUERY, centre, DVec3::ZERO, radius),
        Shape::Ray { origin, direction, length, .. } => (RAY_QUERY, origin, direction, length),
        // The corners are kept apart, so that one may be endless and the other exact.
        Shape::Box(bounds) => {
            let point = eye.max(bounds.min).min(bounds.max);
            let is_solid = bounds.min.cmple(bounds.max).all();
            let [least, most] = [bounds.min, bounds.max].map(|corner| {
                (corner - cell_origin(cell_of(point)))
                    .clamp(DVec3::splat(-ENDLESS), DVec3::splat(ENDLESS))
                    .as_vec3()
            });
            return layout::Query {
                point: least,
                shape: BOX_QUERY,
                vector: most,
                extent: 0.0,
                cell: cell_of(point),
                layers: layers * u32::from(is_solid),
            };
        }
        _ => return layout::Query::default(),
    };
    let can_meet = point.is_finite() && vector.is_finite() && extent >= 0.0;
    let cell = cell_of(point);
    layout::Query {
        point: (point - cell_origin(cell)).as_vec3(),
        shape,
        vector: vector.as_vec3(),
        extent: extent.min(ENDLESS) as f32,
        cell,
        layers: layers * u32::from(can_meet),
    }
}
