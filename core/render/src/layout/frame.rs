//! What the shaders are told of one frame.
//!
//! They work in *frame space*: the world, less the cell that the eye is in. Their clip space is
//! scaled so that x/w and y/w count pixels from the top left.

use claykiln_scene::{
    shadows::{cascades, punctual_maps},
    view::{ShadowDetail, View},
};
use glam::{IVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::{constants, records};

constants! {
    /// The rows of [`Frame::views`]: a camera, its mirror image, its shadow maps, and the camera of its HZB.
    MAX_VIEWS: u32 = 3 + SHADOW_MAPS;
    /// In place of a row.
    NO_VIEW: u32 = u32::MAX;
    /// A value of [`Viewpoint::kind`].
    CAMERA_KIND: u32 = 0;
    MIRROR_KIND: u32 = 1;
    CASCADE_KIND: u32 = 2;
    PUNCTUAL_KIND: u32 = 3;

    /// What the camera draws first: all that the last frame's depth does not hide.
    EARLY_STAGE: u32 = 0;
    /// What that hid wrongly.
    LATE_STAGE: u32 = 1;
    MIRROR_STAGE: u32 = 2;
    /// Every shadow map. The hardware draws each on its own, so further stages hold its lists.
    SHADOW_STAGE: u32 = 3;
    STAGES: u32 = SHADOW_STAGE + SHADOW_MAPS;

    /// A stage's list of meshlets to test: instance, first meshlet, a bit for each, view.
    JOB_LIST: u32 = 0;
    /// Meshlets to draw: instance, first triangle, count and view, the word of the first index.
    DRAWN_LIST: u32 = 1;
    /// Vertices to deform: instance, chunk.
    CHUNK_LIST: u32 = 2;
    /// Parts of large triangles: instance, triangle, corner, size and view.
    TILE_LIST: u32 = 3;
    /// The same, for squares of `BLOCK_TILES` tiles a side.
    BLOCK_LIST: u32 = 4;
    STAGE_LISTS: u32 = 5;
    /// What collision queries met: instance, query, distance.
    HIT_LIST: u32 = STAGES * STAGE_LISTS;
    LISTS: u32 = HIT_LIST + 1;

    /// The counters begin with a draw's four arguments for each list. Its length is the second.
    LIST_COUNTERS: u32 = 4;
    INSTANCES_COUNTER: u32 = LISTS * LIST_COUNTERS;
    TRIANGLES_COUNTER: u32 = INSTANCES_COUNTER + 1;
    /// Whether any pixel of a still's sample shows a surface.
    SURFACE_COUNTER: u32 = TRIANGLES_COUNTER + 1;
    /// How many counters are read back.
    COUNTERS: u32 = SURFACE_COUNTER + 1;

    /// The threads in a workgroup of instances. An actor takes a whole one, and most have few joints.
    INSTANCE_THREADS: u32 = 32;
    /// The threads in a workgroup that works through a list.
    GROUP_THREADS: u32 = 64;
    /// The side of a workgroup that covers an image.
    GROUP_SIDE: u32 = 8;
    /// The most meshlets that one thread tests. More would lengthen the pass's longest thread.
    JOB_MESHLETS: u32 = 4;
    /// The fewest threads that share a meshlet's triangles. Distant objects have few, and would idle more.
    MESHLET_LANES: u32 = 16;
    /// The most threads that share a tile of a large triangle.
    TILE_LANES: u32 = 16;
    BLOCK_TILES: u32 = 4;
    /// The words of marks that each thread puts in order.
    THREAD_MARK_WORDS: u32 = 4;
    GROUP_MARK_WORDS: u32 = GROUP_THREADS * THREAD_MARK_WORDS;

    /// One workgroup reduces this many cells a side to one.
    PYRAMID_GROUP_SIDE: u32 = 16;
    PYRAMID_LEVELS: u32 = PYRAMID_GROUP_SIDE.ilog2() + 1;
    /// The side of the camera's finest cells, in pixels.
    CAMERA_CELL_SIDE: u32 = 4;
    /// A shadow map's. A lookup in a cascade strays half of this each way, and reads 2x2 cells at most.
    SHADOW_CELL_SIDE: u32 = 2 * SHADOW_REACH;
    /// The most cells along a side of a cascade, and of a punctual light's map.
    CASCADE_CELLS: u32 = ShadowDetail::High.cascade_side() / SHADOW_CELL_SIDE;
    PUNCTUAL_CELLS: u32 = ShadowDetail::High.punctual_side() / SHADOW_CELL_SIDE;

    CASCADES: u32 = cascades::CASCADES as u32;
    SHADOW_REACH: u32 = cascades::REACH_TEXELS;
    CASCADE_OVERLAP: f32 = cascades::OVERLAP;
    PUNCTUAL_MAPS: u32 = punctual_maps::MAPS as u32;
    PUNCTUAL_LIFT: f32 = punctual_maps::LIFT_TEXELS;
    SHADOW_MAPS: u32 = CASCADES + PUNCTUAL_MAPS;

    /// A value of [`Frame::shadow_reuse`]: the shadow maps serve this frame alone.
    REUSE_NOTHING: u32 = 0;
    /// They start afresh, and later frames may add to them.
    REUSE_ANEW: u32 = 1;
    /// They are an earlier frame's, and get the cells that no frame has read yet.
    REUSE_ADDING: u32 = 2;

    /// Why a view's draw distance or density leaves an instance out.
    NOT_LEFT_OUT: u32 = 0;
    TOO_FAR: u32 = 1;
    DENSITY_CULLED: u32 = 2;

    /// Lights are binned into this many columns, rows and slices of the view.
    LIGHT_SLABS: u32 = 64;
    /// The slices halve in depth this many times from the last to the first.
    LIGHT_OCTAVES: f32 = 12.0;
    RADIANCE_LEVELS: u32 = claykiln_scene::environment::RADIANCE_LEVELS as u32;
    SPLIT_SUM_SIDE: u32 = claykiln_scene::environment::SPLIT_SUM_SIDE;

    /// A value of [`Frame::culling`].
    CULL_NOTHING: u32 = 0;
    CULL_FRUSTUM: u32 = 1;
    CULL_FULLY: u32 = 2;

}

records! {
    /// A camera, its mirror image, or a shadow map.
    struct Viewpoint {
        clip_from_frame: Mat4,
        frame_from_clip: Mat4,
        /// The eye with w = 1; or where rays are parallel, the direction toward it with w = 0.
        eye: Vec4,
        /// The plane that gives the distance along the view axis.
        ahead: Vec4,
        /// A plane in clip space. Nothing behind it is drawn.
        kept: Vec4,
        size: UVec2,
        /// Where it lies in its image.
        corner: UVec2,
        /// Its depth pyramid: the cells of the finest level, log₂ of their side, and its start.
        cells: UVec2,
        cell_shift: u32,
        pyramid: u32,
        /// The length that may go unseen at w = 1.
        unseen_error: f32,
        /// The least w that is drawn.
        min_w: f32,
        /// For a shadow map, the width of a texel at w = 1.
        texel_size: f32,
        /// For a cascade, where it ends along the camera's axis.
        end: f32,
        /// For a shadow map, the place of its first cell among those of all the maps.
        first_cell: u32,
        /// How many cells a lookup may read each way, beyond its first.
        further_cells: u32,
        /// Where the pyramids say which of its cells have been drawn, while it is kept.
        drawn_cells: u32,
        /// For a shadow map, its slot in the atlas.
        slot: u32,
        kind: u32,
        /// The rows that go with it, each of which may be [`NO_VIEW`]: its mirror image, the first of its
        /// cascades, and the camera that drew its HZB.
        mirror: u32,
        first_cascade: u32,
        earlier: u32,
    }

    /// A light with shadow maps of its own.
    struct ShadowedLight {
        light: u32,
        first_view: u32,
        /// One, or six for a cube.
        maps: u32,
        unused: u32,
    }

    /// Where a list lies among the others.
    struct ListSpan {
        start: u32,
        capacity: u32,
        unused: UVec2,
    }

    struct Frame {
        views: [Viewpoint; MAX_VIEWS as usize],
        spans: [[ListSpan; STAGE_LISTS as usize]; STAGES as usize + 1],
        /// The cell at the origin of frame space.
        origin: IVec3,
        time_s: f32,
        /// How many of the views are drawn.
        view_count: u32,
        culling: u32,
        instance_count: u32,
        query_count: u32,
        /// The instances that deform, and the word at which the heap lists them.
        actor_count: u32,
        actors_word: u32,
        /// A triangle's id is its instance above this many bits of its own index.
        triangle_bits: u32,
        /// The bits of the id that lie in the same word as the depth.
        high_id_mask: u32,
        /// Where the counters have a bit for each instance that the camera draws.
        seen_counters: u32,
        /// Where they count the chunks of each actor that are deformed.
        chunk_counters: u32,
        /// Where they hold the deepest point that reads each cell of each shadow map.
        receiver_counters: u32,
        /// The workgroups that put a stage's marks in order.
        mark_groups: u32,
        directional_lights: u32,
        light_count: u32,
        /// Where the last slice of lights begins.
        light_depth: f32,
        /// Whether the camera sees the environment.
        shows_sky: u32,
        /// Whether Clay draws anything, and whether it draws the instances that wait for their own
        /// pipelines.
        has_clay: u32,
        stands_in: u32,
        /// Whether the forward passes have labelled what they drew.
        has_forward_labels: u32,
        /// The share of a pixel's width that one sample of a texture stands for.
        sample_width: f32,
        /// How far a tilt of the normal along each axis shifts a reflection, in pixels.
        ripple_right: Vec4,
        ripple_down: Vec4,
        shadowed_lamps: [ShadowedLight; View::MAX_SHADOWED_LAMPS as usize],
        shadowed_count: u32,
        shadow_reuse: u32,
        /// A texel's share of the image that holds every shadow map.
        shadow_texel: Vec2,
        /// If `culls_by_density` is set, the fields of a [`DensityCulling`](claykiln_scene::density_culling::DensityCulling).
        density_eye: Vec3,
        draw_distance: f32,
        small_radius: Vec2,
        kept_ranks: u32,
        culls_by_density: u32,
        /// The share of the exposure that applies to the scene's own lights alone.
        light_scale: f32,
        is_still: u32,
        unused: UVec2,
    }

    /// Which part of the frame a pass works on.
    struct Stage {
        index: u32,
        view: u32,
        /// Where the counters hold its marks: a count for each group, and then the bits.
        marks: u32,
        unused: u32,
    }

    /// A list that the host has put in the ring.
    struct Listed {
        first_word: u32,
        count: u32,
        unused: UVec2,
    }

}
