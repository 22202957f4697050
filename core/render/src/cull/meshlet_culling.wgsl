// The tests that choose a meshlet by its level of detail, and cull it.

import package::culling::{DRAW, DROP, instance_centre, rounding_of, unseen_error, verdict};
import package::records::{
    MESHLET_QUADS, CULL_FULLY, Meshlet, DEFORMS, GEOMETRY_QUADS, IS_DOUBLE_SIDED, Instance, LEVEL_QUADS, Level,
    read_meshlet, read_geometry, read_level,
};
import package::scene::{frame, frame_from_mesh, has, placed};
import package::vectors::{box_axes, cofactors, linear_part};

// Added to the sine of a cone's spread. Snapping can turn over a triangle that is nearly edge on.
const CONE_SLACK = 0.05;

fn is_chosen(view: u32, instance: Instance, rows: mat3x4f, meshlet: Meshlet) -> bool {
    var own = vec4f(placed(rows, meshlet.sphere.xyz), meshlet.sphere.w * instance.scale);
    var parent = vec4f(placed(rows, meshlet.parent_sphere.xyz), meshlet.parent_sphere.w * instance.scale);
    if has(instance.flags, DEFORMS) {
        own = vec4f(instance_centre(instance), length(instance.half_size));
        parent = own;
    }
    return meshlet.error * instance.scale <= unseen_error(view, own.xyz, own.w)
        && meshlet.parent_error * instance.scale > unseen_error(view, parent.xyz, parent.w);
}

// Facing is the same in every affine space, so the eye is taken into the mesh's own.
fn faces_away(view: u32, instance: Instance, turn: mat3x3f, centre: vec3f, meshlet: Meshlet) -> bool {
    let eye = frame.views[view].eye;
    // Without its scale, the matrix's products stay in range for a tiny or vast instance.
    let unscaled = turn * (1.0 / instance.scale);
    let from_eye = (centre * eye.w - eye.xyz) * cofactors(unscaled);
    let volume = determinant(unscaled);
    let cone = unpack4x8snorm(meshlet.cone);
    let radius = length(meshlet.half_size) * instance.scale * abs(volume) * eye.w;
    return !has(instance.flags, IS_DOUBLE_SIDED)
        && sign(volume) * dot(from_eye, cone.xyz) > (cone.w + CONE_SLACK) * length(from_eye) + radius;
}

fn meshlet_axes(instance: Instance, turn: mat3x3f, meshlet: Meshlet) -> mat3x3f {
    return turn * box_axes(meshlet.half_size + rounding_of(instance) / instance.scale);
}

fn meshlet_verdict(view: u32, pyramid: u32, instance: Instance, meshlet: Meshlet) -> u32 {
    let rows = frame_from_mesh(instance);
    if !is_chosen(view, instance, rows, meshlet) {
        return DROP;
    }
    // A deformed meshlet may be anywhere in its instance's box, which has passed.
    if has(instance.flags, DEFORMS) {
        return DRAW;
    }
    let turn = linear_part(rows);
    let centre = placed(rows, meshlet.centre);
    if frame.culling == CULL_FULLY && faces_away(view, instance, turn, centre, meshlet) {
        return DROP;
    }
    return verdict(view, pyramid, centre, meshlet_axes(instance, turn, meshlet));
}

fn meshlet_of(instance: Instance, index: u32) -> Meshlet {
    return read_meshlet(read_geometry(instance.geometry).meshlets + index * MESHLET_QUADS);
}

// Zero is the finest, whose meshlets come last.
fn level_of(geometry_at: u32, lod: u32) -> Level {
    return read_level(geometry_at + GEOMETRY_QUADS + (read_geometry(geometry_at).levels - 1u - lod) * LEVEL_QUADS);
}
