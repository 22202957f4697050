//! Render passes: orientation, winding, indirect counts and depth.

use claykiln_plan::{
    Attachment, BufferId, ColorTargets, Cull, DepthState, Draw, DrawCount, Format, ImageId,
    ImageUse, Load, PipelineDescription, PipelineId, RasterState, Readback,
    backend::{Backend, FrameResults},
};
use claykiln_scene::glam::UVec2;

use super::{Script, read, request, words, write};

/// Pulls clip positions from a buffer, and paints `paint.x` plus the instance's index.
pub(super) const PAINT_WGSL: &str = "
    @group(0) @binding(0) var<storage> corners: array<vec4f>;
    @group(0) @binding(1) var<uniform> paint: vec4u;
    struct Corner { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) instance: u32 }
    @vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Corner {
        return Corner(corners[i], instance);
    }
    @fragment fn fill(corner: Corner) -> @location(0) u32 { return paint.x + corner.instance; }";

pub(super) const PLAIN: RasterState = RasterState {
    colors: ColorTargets::new(&[Format::R32Uint]),
    depth: None,
    cull: Cull::None,
    blend: false,
};

/// Anticlockwise, over all of clip space.
pub(super) const EVERYWHERE: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

pub(super) fn triangle(
    script: &mut Script<impl Backend>,
    corners: [[f32; 2]; 3],
    depth: f32,
) -> BufferId {
    script.buffer(corners.map(|[x, y]| [x, y, depth, 1.0].map(f32::to_bits)).as_flattened())
}

/// Draws one triangle into the texel at `x` of the top row.
pub(super) fn dot(
    script: &mut Script<impl Backend>,
    pipeline: PipelineId,
    corners: BufferId,
    x: u32,
    paint: u32,
) -> Draw {
    let paint = script.constants([paint; 4]);
    Draw {
        pipeline,
        bindings: script.bindings(&[read(corners), paint]),
        origin: UVec2::new(x, 0),
        size: UVec2::ONE,
        count: DrawCount::Direct { vertices: 3, instances: 1 },
    }
}

pub(super) fn target(image: ImageId, load: Load) -> Option<Attachment> {
    Some(Attachment { image, load })
}

pub(super) async fn texels(script: &mut Script<impl Backend>, image: ImageId) -> Vec<u32> {
    script.plan.readbacks.push(Readback::Image(image));
    words(&script.run().await, 0)
}

/// A triangle over the quadrant of -X and +Y paints the viewport's top left, and nothing past it.
pub async fn clip_y_is_up_within_the_viewport(backend: impl Backend) {
    let mut script = Script::new(backend);
    let pipeline = script.pipeline(PAINT_WGSL, Some(PLAIN));
    let image = script.image(Format::R32Uint, [4, 4], ImageUse::Target);
    let quadrant = triangle(&mut script, [[0.0, 0.0], [0.0, 9.0], [-9.0, 0.0]], 0.5);
    let draw = dot(&mut script, pipeline, quadrant, 0, 7);
    let draw = Draw { origin: UVec2::new(1, 2), size: UVec2::splat(2), ..draw };
    script.render(target(image, Load::Clear), None, &[draw]);
    let rows = [[0; 4], [0; 4], [0, 7, 0, 0], [0; 4]];
    assert_eq!(texels(&mut script, image).await, rows.as_flattened());
}

/// They are dropped only by a pipeline that culls.
pub async fn clockwise_triangles_are_back_faces(backend: impl Backend) {
    let mut script = Script::new(backend);
    let plain = script.pipeline(PAINT_WGSL, Some(PLAIN));
    let culling = script.pipeline(PAINT_WGSL, Some(RasterState { cull: Cull::Back, ..PLAIN }));
    let image = script.image(Format::R32Uint, [3, 1], ImageUse::Target);
    let [a, b, c] = EVERYWHERE;
    let [front, back] = [[a, b, c], [a, c, b]].map(|corners| triangle(&mut script, corners, 0.5));
    let draws = [
        dot(&mut script, culling, front, 0, 1),
        dot(&mut script, culling, back, 1, 2),
        dot(&mut script, plain, back, 2, 3),
    ];
    script.render(target(image, Load::Clear), None, &draws);
    assert_eq!(texels(&mut script, image).await, [1, 0, 3]);
}

/// One shader in six states, which a device with dynamic state draws with one pipeline.
pub fn every_state() -> Vec<PipelineDescription> {
    let plain = request(PAINT_WGSL, None);
    let states = [DepthState::Test, DepthState::TestAndWrite].map(|depth| {
        [Cull::None, Cull::Back, Cull::Front].map(|cull| RasterState {
            depth: Some(depth),
            cull,
            ..PLAIN
        })
    });
    let with = |&state| PipelineDescription { raster: Some(state), ..plain.clone() };
    states.as_flattened().iter().map(with).collect()
}

/// Draws with [`every_state`], panics unless each does what it says, and gives the plan's results.
pub async fn draw_every_state(script: &mut Script<impl Backend>) -> FrameResults {
    let pipelines = Vec::from_iter(every_state().into_iter().map(|state| script.requested(state)));
    let color = script.image(Format::R32Uint, [6, 3], ImageUse::Target);
    let depth = script.image(Format::Depth32Float, [6, 3], ImageUse::Target);
    let [a, b, c] = EVERYWHERE;
    let [front, back] = [[a, b, c], [a, c, b]].map(|corners| triangle(script, corners, 0.5));
    let far = triangle(script, EVERYWHERE, 0.25);
    let mut draws = Vec::new();
    for (x, &pipeline) in (0..).zip(&pipelines) {
        // The last row shows whether depth was written, by a farther triangle that only tests it.
        let column = [
            (pipeline, front, 0, 1),
            (pipeline, back, 1, 1),
            (pipeline, front, 2, 1),
            (pipelines[0], far, 2, 2),
        ];
        draws.extend(column.map(|(pipeline, corners, y, paint)| Draw {
            origin: UVec2::new(x, y),
            ..dot(script, pipeline, corners, x, paint)
        }));
    }
    script.render(target(color, Load::Clear), target(depth, Load::Clear), &draws);
    script.plan.readbacks.push(Readback::Image(color));
    let results = script.run().await;
    let rows = [[1, 1, 0, 1, 1, 0], [1, 0, 1, 1, 0, 1], [2, 2, 2, 1, 1, 2]];
    assert_eq!(words(&results, 0), rows.as_flattened());
    results
}

/// Culling and depth writes change from draw to draw within a pass.
pub async fn each_draw_has_its_own_render_state(backend: impl Backend) {
    assert_eq!(draw_every_state(&mut Script::new(backend)).await.draw_calls, 24);
}

/// The last instance paints last, so a texel shows how many there were.
pub async fn indirect_draws_take_their_counts_from_a_compute_pass(backend: impl Backend) {
    let mut script = Script::new(backend);
    let pipeline = script.pipeline(PAINT_WGSL, Some(PLAIN));
    let count = script.pipeline(
        "@group(0) @binding(0) var<uniform> instances: vec4u;
        @group(0) @binding(1) var<storage, read_write> arguments: array<vec4u>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            arguments[i] = vec4u(3, instances[i], 0, 0);
        }",
        None,
    );
    let image = script.image(Format::R32Uint, [2, 1], ImageUse::Target);
    let (corners, buffer) = (triangle(&mut script, EVERYWHERE, 0.5), script.buffer(&[0; 8]));
    for (instances, expected) in [([5, 0, 0, 0], [104, 0]), ([0, 2, 0, 0], [0, 101])] {
        let instances = script.constants::<u32>(instances);
        script.dispatch(count, &[instances, write(buffer)]);
        let draws = [0, 1].map(|x| Draw {
            count: DrawCount::Indirect { buffer, offset: 16 * u64::from(x) },
            ..dot(&mut script, pipeline, corners, x, 100)
        });
        script.render(target(image, Load::Clear), None, &draws);
        script.plan.readbacks.push(Readback::Image(image));
        let results = script.run().await;
        assert_eq!((words(&results, 0), results.draw_calls), (expected.into(), 2));
    }
}

/// Targets keep their contents from pass to pass, and a pipeline may have no fragment stage.
pub async fn the_greater_depth_wins_and_can_be_sampled(backend: impl Backend) {
    let mut script = Script::new(backend);
    let tested = RasterState { depth: Some(DepthState::TestAndWrite), ..PLAIN };
    let paint = script.pipeline(PAINT_WGSL, Some(tested));
    let depth_only = script.pipeline(
        "@group(0) @binding(0) var<storage> corners: array<vec4f>;
        @group(0) @binding(1) var<uniform> unused: vec4u;
        @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return corners[i]; }",
        Some(RasterState { colors: ColorTargets::NONE, ..tested }),
    );
    let fetch = script.pipeline(
        "@group(0) @binding(0) var depth: texture_depth_2d;
        @group(0) @binding(1) var<storage, read_write> depths: array<f32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) x: u32) {
            depths[x] = textureLoad(depth, vec2u(x, 0), 0);
        }",
        None,
    );
    let color = script.image(Format::R32Uint, [4, 1], ImageUse::Target);
    let depth = script.image(Format::Depth32Float, [4, 1], ImageUse::Target);
    let [far, near] = [0.25, 0.75].map(|depth| triangle(&mut script, EVERYWHERE, depth));
    let depths = script.buffer(&[0; 4]);

    let first = [(near, 0), (far, 1), (far, 2)].map(|(at, x)| dot(&mut script, paint, at, x, 1));
    script.render(target(color, Load::Clear), target(depth, Load::Clear), &first);
    let second = [(far, 0), (far, 1), (near, 2)].map(|(at, x)| dot(&mut script, paint, at, x, 2));
    script.render(target(color, Load::Keep), target(depth, Load::Keep), &second);
    assert_eq!(texels(&mut script, color).await, [1, 2, 2, 0]);

    for (load, expected) in
        [(Load::Keep, [0.75, 0.25, 0.75, 0.25]), (Load::Clear, [0.0, 0.0, 0.0, 0.25])]
    {
        let draw = dot(&mut script, depth_only, far, 3, 0);
        script.render(None, target(depth, load), &[draw]);
        script.dispatch(fetch, &[read(depth), write(depths)]);
        script.read_back(depths, 4);
        assert_eq!(words(&script.run().await, 0), expected.map(f32::to_bits));
    }
}

/// They may differ in format.
pub async fn each_colour_target_gets_its_own_output(backend: impl Backend) {
    let mut script = Script::new(backend);
    let two = PAINT_WGSL.replace(
        "@location(0) u32 { return paint.x + corner.instance; }",
        "Two { return Two(paint.x, vec2u(8, 9)); }",
    ) + "struct Two { @location(0) first: u32, @location(1) second: vec2u }";
    let formats = [Format::R32Uint, Format::Rg32Uint];
    let pipeline =
        script.pipeline(&two, Some(RasterState { colors: ColorTargets::new(&formats), ..PLAIN }));
    let images = formats.map(|format| script.image(format, [1, 1], ImageUse::Target));
    let corners = triangle(&mut script, EVERYWHERE, 0.5);
    let draw = dot(&mut script, pipeline, corners, 0, 7);
    script.render(images.map(Attachment::cleared), None, &[draw]);
    script.plan.readbacks.extend(images.map(Readback::Image));
    let results = script.run().await;
    assert_eq!([words(&results, 0), words(&results, 1)], [vec![7], vec![8, 9]]);
}
