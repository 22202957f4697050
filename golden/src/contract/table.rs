//! The table, where the device has one.

use claykiln_plan::{
    BLOCK_ALIGNMENT, ColorTargets, Draw, DrawCount, Format, ImageDescription, ImageId, ImageRegion,
    ImageShape, ImageUse, Load, RasterState, SamplerDescription, TableArray, TableEntry,
    UploadTarget, backend::Backend,
};
use claykiln_scene::{
    glam::UVec2,
    scene::{Filter, Wrap},
};

use super::{
    Script, read,
    render::{PLAIN, target, texels},
    words, write,
};

/// Replaces each of four pairs of a slot and a sampler's index with the texel at u = 1.25.
pub(super) const TABLE_WGSL: &str = "
    enable wgpu_binding_array;
    @group(0) @binding(0) var<storage> wanted: array<vec2u>;
    @group(0) @binding(1) var<storage, read_write> found: array<u32>;
    @group(1) @binding(0) var textures: binding_array<texture_2d<f32>>;
    @group(1) @binding(4) var samplers: binding_array<sampler>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
        let texel = textureSampleLevel(textures[wanted[i].x], samplers[wanted[i].y], vec2f(1.25, 0.5), 0.0);
        found[i] = pack4x8unorm(texel);
    }";

const BLOCKS_WGSL: &str = "
    enable wgpu_binding_array;
    struct Block { quads: array<vec4u> }
    @group(1) @binding(3) var<storage> blocks: binding_array<Block>;";

/// Most of its slots stay unwritten.
pub async fn each_invocation_samples_its_own_table_slot(backend: impl Backend) {
    let Some(last) = backend.info().limits.table_slots[0].checked_sub(1) else { return };
    let mut script = Script::new(backend);
    let sample = script.pipeline(TABLE_WGSL, None);
    for (slot, texels) in [(0, [1, 2]), (5, [3, 4]), (last, [5, 6])] {
        let texture = script.texture(&texels);
        script.point(TableArray::Flat, slot, TableEntry::Image(texture));
    }
    let [repeat, clamp] = [Wrap::Repeat, Wrap::Clamp]
        .map(|wrap| SamplerDescription::new(Filter::Nearest, [wrap; 2]).index() as u32);
    let wanted = script.buffer(&[last, repeat, 0, clamp, 5, repeat, last, clamp]);
    let found = script.buffer(&[0; 4]);
    script.dispatch(sample, &[read(wanted), write(found)]);
    script.read_back(found, 4);
    let results = script.run().await;
    assert_eq!((words(&results, 0), results.descriptor_writes), (vec![5, 2, 3, 6], 3));
}

/// A texture of one texel in each slice or face, counting up from `first`.
fn layered(script: &mut Script<impl Backend>, shape: ImageShape, first: u32) -> ImageId {
    let (format, size, usage) = (Format::Rgba8Unorm, UVec2::ONE, ImageUse::Texture);
    let image = script.described(ImageDescription {
        name: "layered",
        format,
        size,
        levels: 1,
        shape,
        usage,
    });
    for layer in 0..shape.layers() {
        let region = ImageRegion { level: 0, layer, origin: UVec2::ZERO, size };
        script.upload(UploadTarget::Image(image, region), &[first + layer]);
    }
    image
}

/// The vertex and fragment stages each read all three, by a slot that differs between instances.
/// Samplers wrap w as they wrap v.
pub async fn every_stage_reaches_volumes_cubes_and_blocks(backend: impl Backend) {
    assert!(backend.info().limits.has_table());
    let mut script = Script::new(backend);
    let wgsl = "
        @group(0) @binding(0) var<uniform> how: vec4u;
        @group(1) @binding(1) var volumes: binding_array<texture_3d<f32>>;
        @group(1) @binding(2) var cubes: binding_array<texture_cube<f32>>;
        @group(1) @binding(4) var samplers: binding_array<sampler>;
        fn fetch(slot: u32) -> u32 {
            let slice = textureSampleLevel(volumes[slot], samplers[how[slot]], vec3f(0.5, 0.5, 1.4), 0.0);
            let face = textureSampleLevel(cubes[slot], samplers[how[slot]], vec3f(0, -1, 0), 0.0);
            return pack4x8unorm(slice) + 100 * pack4x8unorm(face) + 10000 * blocks[slot].quads[1].y;
        }
        struct Corner {
            @builtin(position) clip: vec4f,
            @location(0) @interpolate(flat) found: u32,
            @location(1) @interpolate(flat) slot: u32,
        }
        @vertex fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) slot: u32) -> Corner {
            let clip = vec4f(f32(slot + 2 * (i & 1)) - 1, f32(2 * (i & 2)) - 1, 0, 1);
            return Corner(clip, fetch(slot), slot);
        }
        @fragment fn fill(corner: Corner) -> @location(0) vec2u {
            return vec2u(corner.found, fetch(corner.slot));
        }";
    let state = RasterState { colors: ColorTargets::new(&[Format::Rg32Uint]), ..PLAIN };
    let pipeline = script.pipeline(&[BLOCKS_WGSL, wgsl].concat(), Some(state));
    let buffer = script.buffer(&Vec::from_iter(0..128));
    for slot in 0..2 {
        let volume = layered(&mut script, ImageShape::Volume(4), 10 + 10 * slot);
        let cube = layered(&mut script, ImageShape::Cube, 30 + 10 * slot);
        let offset = u64::from(slot) * BLOCK_ALIGNMENT;
        script.point(TableArray::Volume, slot, TableEntry::Image(volume));
        script.point(TableArray::Cube, slot, TableEntry::Image(cube));
        script.point(TableArray::Block, slot, TableEntry::Block { buffer, offset, bytes: 32 });
    }
    let how = [Wrap::Repeat, Wrap::Clamp, Wrap::Clamp, Wrap::Clamp]
        .map(|wrap| SamplerDescription::new(Filter::Nearest, [Wrap::Mirror, wrap]).index() as u32);
    let how = script.constants(how);
    let (bindings, size) = (script.bindings(&[how]), UVec2::new(2, 1));
    let count = DrawCount::Direct { vertices: 3, instances: 2 };
    let image = script.image(Format::Rg32Uint, size.into(), ImageUse::Target);
    script.render(
        target(image, Load::Clear),
        None,
        &[Draw { pipeline, bindings, origin: UVec2::ZERO, size, count }],
    );
    assert_eq!(texels(&mut script, image).await, [53_311, 53_311, 694_323, 694_323]);
}

/// A copy keeps its slots from plan to plan, and only a plan that writes some spends time on them.
pub async fn long_runs_of_slots_are_written_and_blocks_follow_their_uploads(backend: impl Backend) {
    const QUAD_STEP: u32 = BLOCK_ALIGNMENT as u32 / 4;
    let slots = backend.info().limits.table_slots[TableArray::Block as usize].min(600);
    assert!(slots > 0);
    let mut script = Script::new(backend);
    let wgsl = "
        @group(0) @binding(0) var<storage, read_write> found: array<u32>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            for (var slot = i; slot < arrayLength(&found); slot += 8) {
                found[slot] = blocks[slot].quads[0].x;
            }
        }";
    let gather = script.pipeline(&[BLOCKS_WGSL, wgsl].concat(), None);
    let buffer = script.buffer(&Vec::from_iter(0..slots * QUAD_STEP));
    let found = script.buffer(&vec![0; slots as usize]);
    script.submit();
    // One slot out of order breaks the run.
    for slot in (0..slots).filter(|&slot| slot != 7).chain([7]) {
        let offset = u64::from(slot) * BLOCK_ALIGNMENT;
        script.point(TableArray::Block, slot, TableEntry::Block { buffer, offset, bytes: 16 });
    }
    let mut expected = Vec::from_iter((0..slots).map(|slot| slot * QUAD_STEP));
    for writes in [slots, 0] {
        script.plan.table_copy = 1;
        script.dispatch(gather, &[write(found)]);
        script.read_back(found, slots.into());
        let results = script.run().await;
        assert_eq!((&words(&results, 0), results.descriptor_writes), (&expected, writes));
        assert_eq!(results.descriptor_update_us == 0.0, writes == 0);
        script.upload(UploadTarget::Buffer(buffer, BLOCK_ALIGNMENT), &[9u32]);
        expected[1] = 9;
    }
}
