//! Indexed draws, and the ring that holds their commands and data.

use claykiln_plan::{
    Bound, ColorTargets, Draw, DrawCount, Format, ImageUse, IndexedDraw, Load, RasterState,
    Readback,
    backend::{Backend, DeviceError},
};
use claykiln_scene::glam::UVec2;

use super::{
    Script, read,
    render::{PLAIN, target},
    words, write,
};

/// An index holds a corner in two bits, a column in the next two, and a tag above. Each column
/// shows its tag, its instance, that instance's word of the ring, and the first index of all.
const COLUMNS_WGSL: &str = "
    @group(0) @binding(0) var<storage> ring: array<u32>;
    @group(0) @binding(1) var<storage> indices: array<u32>;
    struct Corner { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) shown: vec4u }
    @vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Corner {
        let x = f32((i >> 2) & 3) + 1.25 * f32(i & 1);
        let clip = vec4f(x / 2 - 1, f32(4 * (i & 2)) - 1, 0, 1);
        return Corner(clip, vec4u(i >> 4, instance, ring[instance], indices[0]));
    }
    @fragment fn fill(corner: Corner) -> @location(0) vec4u { return corner.shown; }";

const SIZE: UVec2 = UVec2::new(4, 1);
const TRIANGLE: IndexedDraw = IndexedDraw {
    index_count: 3,
    instance_count: 1,
    first_index: 0,
    base_vertex: 0,
    first_instance: 0,
};

/// Adds a pass of [`COLUMNS_WGSL`], and reads back what it draws.
fn draw_columns(script: &mut Script<impl Backend>, counts: &[DrawCount]) {
    let pipeline = script.pipeline(
        COLUMNS_WGSL,
        Some(RasterState { colors: ColorTargets::new(&[Format::Rgba32Uint]), ..PLAIN }),
    );
    let image = script.image(Format::Rgba32Uint, SIZE.into(), ImageUse::Target);
    let first = counts[0].buffer().expect("an indexed draw has a buffer");
    let bindings = script.bindings(&[Bound::Ring, read(first)]);
    let draw = |&count| Draw { pipeline, bindings, origin: UVec2::ZERO, size: SIZE, count };
    script.render(target(image, Load::Clear), None, &Vec::from_iter(counts.iter().map(draw)));
    script.plan.readbacks.push(Readback::Image(image));
}

/// The indices are too large for 24 bits, and the draws read their buffer as storage too.
pub async fn indexed_draws_read_indices_that_a_compute_pass_wrote(backend: impl Backend) {
    let mut script = Script::new(backend);
    let fill = script.pipeline(
        "@group(0) @binding(0) var<storage, read_write> indices: array<u32>;
        @compute @workgroup_size(6) fn main(@builtin(local_invocation_index) i: u32) {
            indices[i] = 0x90000000u + i % 3 + i / 3 * 20;
        }",
        None,
    );
    let (written, uploaded) = (script.buffer(&[0; 6]), script.buffer(&[12, 13, 14]));
    script.dispatch(fill, &[write(written)]);
    script.ring(&[10u32, 11, 12, 13, 14, 15]);
    let draws = [
        (written, IndexedDraw { first_instance: 2, instance_count: 3, ..TRIANGLE }),
        (uploaded, TRIANGLE),
        (written, IndexedDraw { first_index: 3, first_instance: 5, ..TRIANGLE }),
        (written, IndexedDraw { base_vertex: 40, first_instance: 1, ..TRIANGLE }),
    ];
    draw_columns(&mut script, &draws.map(|(indices, draw)| DrawCount::Indexed { indices, draw }));
    let results = script.run().await;
    let (first, tag) = (0x9000_0000, 0x0900_0000);
    let columns =
        [[tag, 4, 14, first], [tag + 1, 5, 15, first], [tag + 2, 1, 11, first], [0, 0, 10, first]];
    assert_eq!((words(&results, 0), results.draw_calls), (columns.concat(), 4));
}

/// They share their bindings. All but four have no instance, which keeps a software device quick.
pub async fn a_pass_holds_a_hundred_thousand_draws(backend: impl Backend) {
    const EACH: u32 = 25_000;
    let mut script = Script::new(backend);
    let indices = script.buffer(&[0, 1, 2]);
    script.ring(&Vec::from_iter((0..4 * EACH).rev()));
    let counts = (0..4 * EACH).map(|first_instance| {
        let instance_count = (first_instance % EACH == EACH - 1).into();
        let base_vertex = (first_instance / EACH * 4) as i32;
        let draw = IndexedDraw { instance_count, base_vertex, first_instance, ..TRIANGLE };
        DrawCount::Indexed { indices, draw }
    });
    draw_columns(&mut script, &Vec::from_iter(counts));
    let results = script.run().await;
    let columns = [1, 2, 3, 4].map(|done| [0, done * EACH - 1, (4 - done) * EACH, 0]);
    assert_eq!((words(&results, 0), results.draw_calls), (columns.concat(), 4 * EACH));
}

/// A device that has no multi-draw refuses the plan.
pub async fn one_call_draws_many_commands_from_the_ring(backend: impl Backend) {
    let mut script = Script::new(backend);
    let indices = script.buffer(&[1, 2, 0]);
    script.ring(&[10u32, 11, 12]);
    let commands = script.ring(&[
        IndexedDraw { first_instance: 2, ..TRIANGLE },
        IndexedDraw { base_vertex: 4, instance_count: 0, ..TRIANGLE },
        IndexedDraw { base_vertex: 28, instance_count: 2, ..TRIANGLE },
    ]);
    draw_columns(&mut script, &[DrawCount::Many { indices, commands }]);
    if !script.backend.info().limits.multi_draw {
        let refusal = script.backend.submit(&script.plan);
        return assert!(matches!(refusal, Err(DeviceError::Unsupported(_))), "{refusal:?}");
    }
    let results = script.run().await;
    let columns = [[0, 2, 12, 1], [0; 4], [0; 4], [1, 1, 11, 1]];
    assert_eq!((words(&results, 0), results.draw_calls), (columns.concat(), 1));
}

/// Rings of megabytes, with frames in flight, beside a uniform block of the same ring.
pub async fn shaders_read_all_of_their_own_plans_ring(backend: impl Backend) {
    let mut script = Script::new(backend);
    let ends = script.pipeline(
        "@group(0) @binding(0) var<storage> ring: array<u32>;
        @group(0) @binding(1) var<uniform> last: vec4u;
        @group(0) @binding(2) var<storage, read_write> found: vec2u;
        @compute @workgroup_size(1) fn main() { found = vec2u(ring[0], ring[last.x]); }",
        None,
    );
    let found = script.buffer(&[0; 2]);
    let lengths = [1, 1 << 20, 3, 3 << 20, 5, 1 << 20];
    for length in lengths {
        script.ring(&Vec::from_iter(length..2 * length));
        let last = script.constants::<u32>([length - 1; 4]);
        script.dispatch(ends, &[Bound::Ring, last, write(found)]);
        script.read_back(found, 2);
        script.submit();
    }
    let found = Vec::from_iter(script.collect().await.iter().map(|results| words(results, 0)));
    assert_eq!(found, lengths.map(|length| [length, 2 * length - 1]));
}
