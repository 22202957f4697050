// A point of a surface for forward shading: its attributes come from the graphics pipeline.

import package::records::{CELL_SIDE, IS_DOUBLE_SIDED, Map, USES_UV1};
import package::scene::{frame, has, instances, is_turned_over, is_mirror, stage};

struct Varyings {
    // The same in every pass, so that shading finds the depth that an earlier pass left.
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) instance: u32,
    @location(1) uvs: vec4f,
    // What the vertex colour lacks of white, so that white interpolates exactly.
    @location(2) lack: vec4f,
    @location(3) in_frame: vec3f,
    // Small where pixels are, so its change from one to the next keeps its digits.
    @location(4) from_eye: vec3f,
    // In the mesh's space, before deforming.
    @location(5) at_rest: vec3f,
    // Along the world's axes, and of any length.
    @location(6) normal: vec3f,
    @location(7) tangent: vec4f,
    // In the earlier frame's clip space.
    @if(LABELS) @location(8) then: vec4f,
}

// What a texture's coordinates can be made from.
struct Place {
    uvs: vec4f,
    object: vec3f,
    world: vec3f,
    color: vec4f,
}

// Drivers take the longer to compile a shader the more it passes around, even if it reads little.
struct InstanceInBrief {
    flags: u32,
    material: u32,
}

struct Point {
    instance: InstanceInBrief,
    // At this pixel, and at the next right and down.
    here: Place,
    right: Place,
    down: Place,
    normal: vec3f,
    tangent: vec4f,
    shows_back: bool,
}

fn place_of(in: Varyings, origin: vec3i) -> Place {
    return Place(in.uvs, in.at_rest, in.in_frame + vec3f(origin) * CELL_SIDE, 1.0 - in.lack);
}

// A value's exact change to the next pixel right and down. Over w it is linear in the picture, as is
// 1/w, so their differences hold throughout the quad.
fn changes(value: vec4f, inverse_w: f32) -> mat2x4f {
    let over_w = value * inverse_w;
    let steps = vec2f(dpdx(inverse_w), dpdy(inverse_w));
    return mat2x4f(
        (dpdx(over_w) - value * steps.x) / (inverse_w + steps.x),
        (dpdy(over_w) - value * steps.y) / (inverse_w + steps.y),
    );
}

fn point_of(in: Varyings, is_front: bool) -> Point {
    let here = place_of(in, frame.origin);
    let uvs = changes(in.uvs, in.position.w);
    let object = changes(in.at_rest.xyzz, in.position.w);
    let world = changes(in.in_frame.xyzz, in.position.w);
    let lack = changes(in.lack, in.position.w);
    let right = Place(here.uvs + uvs[0], here.object + object[0].xyz, here.world + world[0].xyz, here.color - lack[0]);
    let down = Place(here.uvs + uvs[1], here.object + object[1].xyz, here.world + world[1].xyz, here.color - lack[1]);
    let instance = InstanceInBrief(instances[in.instance].flags, instances[in.instance].material);
    @if(STROKES) {
        return Point(instance, here, right, down, in.normal, in.tangent, false);
    }
    @else {
        let shows_back = has(instance.flags, IS_DOUBLE_SIDED) && is_front == is_turned_over(instance.flags, stage.view);
        let facing = cross(dpdy(in.from_eye), dpdx(in.from_eye));
        let flat = select(facing, -facing, shows_back != is_mirror(stage.view));
        let normal = select(in.normal, flat, all(in.normal == vec3f()));
        return Point(instance, here, right, down, normal, in.tangent, shows_back);
    }
}

fn uv_of(place: Place, map: Map) -> vec2f {
    return select(place.uvs.xy, place.uvs.zw, has(map.options, USES_UV1));
}

fn point_uvs(point: Point, map: Map) -> mat3x2f {
    let uv = uv_of(point.here, map);
    return mat3x2f(uv, uv_of(point.right, map) - uv, uv_of(point.down, map) - uv);
}

fn point_color(point: Point) -> vec4f {
    return point.here.color;
}

fn point_normal(point: Point) -> vec3f {
    return point.normal;
}

fn point_tangent(point: Point) -> vec4f {
    return point.tangent;
}
