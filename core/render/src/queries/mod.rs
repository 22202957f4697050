//! Collision queries and picks, which ride on a frame and come back with its results.

use claykiln_plan::{BufferId, Readback};
use claykiln_scene::collision::{self, Shape};
use glam::{DVec3, IVec3, UVec2, UVec4, Vec3};

use crate::{
    cull::WorkLists,
    debug::Subject,
    frame_graph::{FrameGraph, Inputs, Persistent},
    layout::{GROUP_THREADS, HIT_LIST, cell_of, cell_origin, constants, records},
    shaders::{Shader, features, shaders},
    views::Grid,
};

shaders! {
    PICK = Shader::new("Pick", "pick").varying(features![COMPUTE_RASTER]);
}

constants! {
    /// A value of [`Query::shape`].
    SPHERE_QUERY: u32 = 0;
    BOX_QUERY: u32 = 1;
    RAY_QUERY: u32 = 2;
}

records! {
    /// A collision query.
    struct Query {
        /// From `cell`: a sphere's centre, a ray's start, or a box's least corner.
        point: Vec3,
        shape: u32,
        /// A ray's direction, or a box's greatest corner.
        vector: Vec3,
        /// A sphere's radius, or a ray's length.
        extent: f32,
        cell: IVec3,
        layers: u32,
    }

    /// A pixel, and what the camera sees there.
    struct Pick {
        pixel: UVec2,
        /// Plus one; zero for the background.
        instance: u32,
        depth: f32,
    }
}

static QUERIES: Persistent = Persistent::named("queries");
static PICKS: Persistent = Persistent::named("picks");

/// Stands for an infinite size on the device, where infinities are not defined.
const ENDLESS: f64 = 1e30;

/// What one frame is asked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    pub queries: Vec<collision::Query>,
    pub pixels: Vec<UVec2>,
    /// Whether it is to give a report, and what that explains.
    pub report: bool,
    pub subject: Option<Subject>,
}

impl Asked {
    pub fn is_empty(&self) -> bool {
        self.queries.is_empty() && self.pixels.is_empty() && !self.report
    }
}

/// The places of the answers among a plan's readbacks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct QueryReadbacks {
    pub hits: Option<usize>,
    pub picks: Option<usize>,
}

/// Gives the buffer of the queries, if there are any.
pub(crate) fn upload(
    frame: &mut FrameGraph,
    queries: &[collision::Query],
    eye: DVec3,
) -> Option<BufferId> {
    (!queries.is_empty()).then(|| {
        frame.upload_buffer(&QUERIES, &padded(queries.iter().map(|query| record(query, eye))))
    })
}

/// Picks `pixels` among `surfaces`, and reads back those and the hits that culling has listed.
pub(crate) fn answer(
    frame: &mut FrameGraph,
    surfaces: &impl Inputs,
    lists: &WorkLists,
    pixels: &[UVec2],
    grid: Grid,
) -> QueryReadbacks {
    let span = lists.layout.span(HIT_LIST);
    let [offset, bytes] =
        [span.start, span.capacity].map(|entries| u64::from(entries) * size_of::<UVec4>() as u64);
    let hits = (bytes > 0)
        .then(|| frame.read_back(Readback::Buffer { buffer: lists.lists, offset, bytes }));
    let picks = (!pixels.is_empty()).then(|| {
        let picks = padded(
            pixels.iter().map(|&pixel| Pick { pixel: grid.drawn_pixel(pixel), ..Pick::default() }),
        );
        let buffer = frame.upload_buffer(&PICKS, &picks);
        frame
            .pass("pick", &PICK)
            .with(surfaces)
            .write("picks", buffer)
            .repeat(picks.len() as u32 / GROUP_THREADS);
        frame.read_back(Readback::Buffer {
            buffer,
            offset: 0,
            bytes: (pixels.len() * size_of::<Pick>()) as u64,
        })
    });
    QueryReadbacks { hits, picks }
}

/// To whole workgroups and a power of two, so that the buffer is seldom made again.
fn padded<T: Clone + Default>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.resize(items.len().next_power_of_two().max(GROUP_THREADS as usize), T::default());
    items
}

fn record(&collision::Query { shape, layers, .. }: &collision::Query, eye: DVec3) -> Query {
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
            return Query {
                point: least,
                shape: BOX_QUERY,
                vector: most,
                extent: 0.0,
                cell: cell_of(point),
                layers: layers * u32::from(is_solid),
            };
        }
        _ => return Query::default(),
    };
    let can_meet = point.is_finite() && vector.is_finite() && extent >= 0.0;
    let cell = cell_of(point);
    Query {
        point: (point - cell_origin(cell)).as_vec3(),
        shape,
        vector: vector.as_vec3(),
        extent: extent.min(ENDLESS) as f32,
        cell,
        layers: layers * u32::from(can_meet),
    }
}
