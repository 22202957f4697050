//! Meshlets as the device reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// The most triangles in a meshlet: the size of the one mesh that every draw instances.
pub const MESHLET_TRIANGLES: u32 = 64;
/// Vertices are deformed in runs of this many.
pub const CHUNK_VERTICES: u32 = 32;

/// A run of meshlets of about the same detail.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Level {
    pub min_error: f32,
    pub max_parent_error: f32,
    pub first: u32,
    pub end: u32,
}

/// It is drawn where `error` is too small to see from `sphere`, and its parent's is not.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Meshlet {
    pub centre: Vec3,
    pub first_triangle: u32,
    pub half_size: Vec3,
    pub triangles: u32,
    pub sphere: Vec4,
    pub parent_sphere: Vec4,
    pub error: f32,
    pub parent_error: f32,
    /// The axis of its normals and the sine of their spread, as four signed bytes.
    pub cone: u32,
    /// It uses no vertex beyond this many chunks.
    pub chunks: u32,
}
