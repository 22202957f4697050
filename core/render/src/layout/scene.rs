//! The scene as it lives on the device.
//!
//! Instances, vertices and lights have a buffer each. All else is in one heap, which keeps every
//! shader within WebGPU's eight storage buffers. A field that holds a place in the heap counts quads,
//! unless its name ends in `_word`; zero stands for nothing.

use glam::{DAffine3, DVec3, IVec3, Mat4, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::{constants, records};

constants! {
    /// A place in the world is a whole cell and an `f32` offset, which resolves a micrometre.
    CELL_SIDE: f32 = 16.0;
    /// The most triangles in a meshlet: the size of the one mesh that every draw instances.
    MESHLET_TRIANGLES: u32 = claykiln_meshlets::MESHLET_TRIANGLES;
    /// Vertices are deformed in runs of this many.
    CHUNK_VERTICES: u32 = claykiln_meshlets::CHUNK_VERTICES;
    /// A depth leaves this many of a 64-bit sample's bits for the triangle's id.
    FREE_ID_BITS: u32 = 34;
    /// The top byte of an instance's flags is its rank, by which a view's density leaves it out.
    RANK_SHIFT: u32 = u32::BITS - claykiln_scene::density_culling::RANKS.ilog2();
    /// In place of a packed normal. Packing never gives -32768.
    NO_DIRECTION: u32 = 0x8000_8000;

    /// An instance's flag: its geometry has the first set of texture coordinates.
    HAS_UV0: u32 = 1;
    HAS_UV1: u32 = 1 << 1;
    HAS_COLORS: u32 = 1 << 2;
    HAS_TANGENTS: u32 = 1 << 3;
    /// Its matrix has a negative determinant.
    IS_MIRRORED: u32 = 1 << 4;
    /// The device works out its matrix and box each frame, from its [`Rig`].
    MOVES: u32 = 1 << 5;
    /// It has a skin or morph targets, and so its own vertices.
    DEFORMS: u32 = 1 << 6;
    IS_DOUBLE_SIDED: u32 = 1 << 7;
    IS_MASKED: u32 = 1 << 8;
    IS_UNLIT: u32 = 1 << 9;
    SHOWS_REFLECTION: u32 = 1 << 10;
    IS_BLENDED: u32 = 1 << 11;
    /// Its geometry is lines, where the shader draws lines and points.
    IS_LINES: u32 = 1 << 12;
    /// The forward passes draw it for the camera and the mirror, and in the shadow maps.
    IS_FORWARD: u32 = 1 << 13;
    CASTS_FORWARD: u32 = 1 << 14;
    /// Its own pipelines are being built, and Clay draws it until they are.
    NEEDS_STAND_IN: u32 = 1 << 15;

    /// The order of the [`Map`]s that follow a [`Material`].
    BASE_COLOR_MAP: u32 = 0;
    METALLIC_ROUGHNESS_MAP: u32 = 1;
    NORMAL_MAP: u32 = 2;
    OCCLUSION_MAP: u32 = 3;
    EMISSIVE_MAP: u32 = 4;

    /// The order of those that follow [`Layers`].
    SPECULAR_MAP: u32 = 0;
    SPECULAR_COLOR_MAP: u32 = 1;
    COAT_MAP: u32 = 2;
    COAT_ROUGHNESS_MAP: u32 = 3;
    COAT_NORMAL_MAP: u32 = 4;
    SHEEN_COLOR_MAP: u32 = 5;
    SHEEN_ROUGHNESS_MAP: u32 = 6;
    IRIDESCENCE_MAP: u32 = 7;
    IRIDESCENCE_THICKNESS_MAP: u32 = 8;
    ANISOTROPY_MAP: u32 = 9;
    TRANSMISSION_MAP: u32 = 10;
    THICKNESS_MAP: u32 = 11;

    /// A bit of [`Map::options`].
    USES_UV1: u32 = 1;
    IS_SRGB: u32 = 1 << 1;
    BLENDS_LEVELS: u32 = 1 << 2;
    /// From this bit on, the options of a mask's map count the levels that its alpha test reads.
    MASK_LEVELS_BIT: u32 = 8;

    /// A value of [`Channel::interpolation`].
    STEP: u32 = 0;
    LINEAR: u32 = 1;
    CUBIC_SPLINE: u32 = 2;
}

/// The three rows of an affine matrix. In WGSL, `vec4f(point, 1.0) * rows` applies it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Rows(pub [Vec4; 3]);

impl From<DAffine3> for Rows {
    fn from(matrix: DAffine3) -> Self {
        let matrix = Mat4::from(matrix.as_affine3a());
        Self([0, 1, 2].map(|row| matrix.row(row)))
    }
}

/// The cell nearest to `point`.
pub(crate) fn cell_of(point: DVec3) -> IVec3 {
    // Half of what an `i32` holds, so that the difference of two cells fits too.
    let limit = DVec3::splat(f64::from(i32::MAX / 2));
    (point / f64::from(CELL_SIDE)).round().max(-limit).min(limit).as_ivec3()
}

/// Where `cell` is in the world.
pub(crate) fn cell_origin(cell: IVec3) -> DVec3 {
    cell.as_dvec3() * f64::from(CELL_SIDE)
}

records! { bound_records:
    /// One primitive of one node. Culling reads the first half alone.
    struct Instance {
        /// Of its box along the world's axes, from `cell`.
        centre: Vec3,
        flags: u32,
        half_size: Vec3,
        geometry: u32,
        cell: IVec3,
        /// The most that its matrix or skin stretches any length.
        scale: f32,
        /// How many meshlets the instances before it have.
        first_meshlet: u32,
        rig: u32,
        layers: u32,
        label: u32,
        cell_from_mesh: Rows,
        material: u32,
        /// Tangents, if it has them, follow its vertices.
        first_vertex: u32,
        /// Three indices for each triangle, of every level of detail; or those of its lines or points.
        triangles_word: u32,
        /// For each vertex, two words for each of its flags from [`HAS_UV0`] to [`HAS_COLORS`].
        attributes_word: u32,
    }

    /// A position and an octahedral normal; or a tangent and the bits of its sign.
    struct Vertex {
        position: Vec3,
        normal: u32,
    }

    /// A punctual light. Directional ones come first, and the sun first of all.
    struct Light {
        /// From `cell`.
        position: Vec3,
        /// Zero for a light with no range.
        inverse_range: f32,
        cell: IVec3,
        /// A spot's fall-off is `saturate(cone_scale * cos + cone_offset)²`.
        cone_scale: f32,
        /// The opposite of the direction in which it shines.
        backward: Vec3,
        cone_offset: f32,
        /// With the intensity.
        color: Vec3,
        unused: u32,
    }
}

records! { heap_records:
    /// What instances of one geometry share. Its [`Level`]s follow it.
    struct Geometry {
        /// Of its box at rest.
        centre: Vec3,
        /// How far from `centre` its meshlets' spheres reach.
        lod_radius: f32,
        half_size: Vec3,
        levels: u32,
        meshlets: u32,
        /// At rest.
        first_vertex: u32,
        vertices: u32,
        /// For each vertex and set, a quad of four 16-bit joints and four 16-bit weights.
        influences: u32,
        influence_sets: u32,
        /// A [`Reach`] for each joint.
        reaches: u32,
        morphs: u32,
        morph_count: u32,
    }



    /// The bind-space box of the vertices that a joint moves. An unused joint's size is negative.
    struct Reach {
        centre: Vec4,
        half_size: Vec4,
    }

    /// A morph target: the box of its position offsets, and three numbers a vertex for each list.
    struct Morph {
        least: Vec4,
        most: Vec4,
        positions_word: u32,
        normals_word: u32,
        tangents_word: u32,
        unused: u32,
    }

    /// A material's numbers. Its five [`Map`]s follow it.
    struct Material {
        base_color: Vec4,
        emissive: Vec3,
        /// Bit `i` says whether it has map `i`.
        maps: u32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        /// A [`Map`] for each texture that its graph reads.
        graph_maps: u32,
        /// Its graph's parameters; or with a table, the word that holds the slot of their block.
        parameters: u32,
        /// Its [`Layers`], if it has any.
        layers: u32,
    }

    /// What a material has beyond metallic-roughness. Twelve [`Map`]s follow it.
    struct Layers {
        /// What the dielectric reflects head on, before `specular`. It may exceed 1.
        f0: Vec3,
        specular: f32,
        sheen_color: Vec3,
        sheen_roughness: f32,
        coat: f32,
        coat_roughness: f32,
        coat_normal_scale: f32,
        /// Bit `i` says whether it has map `i`.
        maps: u32,
        iridescence: f32,
        iridescence_ior: f32,
        iridescence_nm: f32,
        min_iridescence_nm: f32,
        /// The direction in which highlights stretch, along the tangent and the bitangent.
        anisotropy_direction: Vec2,
        anisotropy: f32,
        ior: f32,
        /// Beer's coefficient, for each metre.
        absorption: Vec3,
        thickness: f32,
        scattering_distance: Vec3,
        transmission: f32,
    }

    /// An image, and how a material reads it.
    struct Map {
        /// The rows of the texture transform.
        u: Vec3,
        /// The word that holds its slot in the table; or at which the places of its levels start.
        image: u32,
        v: Vec3,
        options: u32,
        size: Vec2,
        /// The last level that may be read, or the last slice of a volume.
        last_level: f32,
        /// The index of the sampler that magnifies, and 16 bits up, of the one that minifies.
        samplers: u32,
    }

    /// Where something hangs: below an animated node, or else in a cell of the world.
    struct Anchor {
        /// To the link's space, or the cell's.
        matrix: Rows,
        cell: IVec3,
        link: u32,
    }

    /// An animated node. The [`Anchor`] of its parent follows it.
    struct Link {
        translation: Vec3,
        fade_start_s: f32,
        rotation: Vec4,
        scale: Vec3,
        fade_duration_s: f32,
        /// A track's start, speed and, if it loops, period. It fades into the second.
        first_track: Vec4,
        second_track: Vec4,
        /// A track's [`Channel`]s for translation, rotation, scale and morph weights.
        first_channels: UVec4,
        second_channels: UVec4,
    }

    struct Channel {
        times_word: u32,
        values_word: u32,
        keys: u32,
        components: u32,
        start_s: f32,
        end_s: f32,
        interpolation: u32,
        unused: u32,
    }

    /// What moves an instance. Its node's [`Anchor`] follows it, and then that node's own weights.
    struct Rig {
        /// An [`Anchor`] for each joint, with its inverse bind matrix.
        joints: u32,
        joint_count: u32,
        /// Where its joints' rows start among the poses. Its morph weights follow, one a quad.
        pose: u32,
        /// Its place among the instances that deform.
        actor: u32,
        unused: UVec3,
        /// The node's own link, which may move the weights.
        link: u32,
    }
}

/// The size of a record in the heap.
pub(crate) const fn quads_of<T>() -> u32 {
    (size_of::<T>() / super::QUAD_BYTES) as u32
}
