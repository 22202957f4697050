//! Scenes about materials and how they read textures.

use std::f32::consts::{PI, TAU};

use claykiln_scene::{
    demo::shapes,
    glam::{Affine2, DVec3, Quat, UVec2, Vec2, Vec3},
    scene::{AlphaMode, Filter, Material, Scene, Texture, Transform, Wrap},
    view::{Shadows, ToneMap, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material, matte};

const BLACK_AND_WHITE: [[u8; 4]; 2] = [[10, 10, 10, 255], [245, 245, 245, 255]];

/// The middle of a cell in a wall of unit squares, counted from the top left.
pub(super) fn cell(index: usize, [columns, rows]: [usize; 2]) -> [f64; 3] {
    let centred = |index: usize, count: usize| 1.1 * (index as f64 - (count - 1) as f64 / 2.0);
    [centred(index % columns, columns), -centred(index / columns, rows), 0.0]
}

/// Slightly askew, so that no texel's edge runs along a row of pixel centres.
pub(super) fn facing_the_wall(stage: SceneBuilder, distance: f64) -> (Scene, View) {
    stage.seen_from([0.31, 0.17, distance], [0.0; 3])
}

/// Shows unlit texels as they are. The toe of a tone curve would magnify a device's rounding as it
/// decodes sRGB.
fn with_no_curve((scene, mut view): (Scene, View)) -> (Scene, View) {
    view.tone_map = ToneMap::None;
    (scene, view)
}

/// Red grows to the right and green downward, and blue alternates, so no two texels are alike.
fn chart(stage: &mut SceneBuilder, size: [u32; 2]) -> Texture {
    stage.texture(size, |texel| {
        let ramp = 70 + 185 * texel / (UVec2::from(size) - 1).max(UVec2::ONE);
        [ramp.x as u8, ramp.y as u8, 40 + 200 * (texel.element_sum() % 2) as u8, 255]
    })
}

fn unlit(texture: Texture) -> Material {
    material(|material| (material.base_color_texture, material.unlit) = (Some(texture), true))
}

/// Makes the coordinates run from -0.75 to 1.75.
fn overhanging(texture: &mut Texture) {
    texture.transform =
        Affine2::from_scale_angle_translation(Vec2::splat(2.5), 0.0, Vec2::splat(-0.75));
}

/// Roughness grows to the right and metalness downward.
pub fn metal_rough() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    for index in 0..12 {
        let surface = Material::plain(YELLOW, (index / 4) as f32 / 2.0, (index % 4) as f32 / 3.0);
        stage.object(shapes::sphere(0.5, 24), surface, cell(index, [4, 3]));
    }
    facing_the_wall(stage, 5.0)
}

/// Base colour, metallic-roughness, occlusion, emission, one image as all four, and unlit.
pub fn maps() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let map = Some(chart(&mut stage, [8, 8]));
    let squares = Some(stage.texture([32, 16], checker(4, BLACK_AND_WHITE)));
    let surfaces = [
        material(|m| m.base_color_texture = map),
        material(|m| (m.metallic_roughness_texture, m.metallic, m.roughness) = (map, 1.0, 0.8)),
        material(|m| (m.occlusion_texture, m.occlusion_strength) = (squares, 0.8)),
        material(|m| {
            (m.emissive_texture, m.emissive, m.base_color) = (squares, RED, BLUE.extend(1.0));
        }),
        material(|m| {
            (m.base_color_texture, m.metallic_roughness_texture, m.metallic) = (map, map, 1.0);
            (m.occlusion_texture, m.emissive_texture, m.emissive) = (map, map, Vec3::splat(0.2));
        }),
        material(|m| (m.base_color, m.unlit) = (GREEN.extend(1.0), true)),
    ];
    for (index, surface) in surfaces.into_iter().enumerate() {
        stage.object(shapes::sphere(0.52, 24), surface, cell(index, [3, 2]));
    }
    facing_the_wall(stage, 3.8)
}

/// Bumps on a plane, a mirrored plane, a back face, a ball, at low scale, and with no tangents.
pub fn normal_map() -> (Scene, View) {
    bumps(Vec2::ONE)
}

/// A normal map of three bumps each way, whose x and y are multiplied by `signs`.
pub(super) fn bump_map(stage: &mut SceneBuilder, signs: Vec2) -> Texture {
    stage.texture([64, 64], |texel| {
        let slope = (texel.as_vec2() * (3.0 * TAU / 64.0)).map(f32::sin) * Vec2::new(0.6, -0.6);
        let encoded = (slope * signs).extend(1.0).normalize() * 127.0 + 128.0;
        encoded.extend(255.0).to_array().map(|value| value as u8)
    })
}

/// [`normal_map`], with the map's red and green multiplied by `signs`.
pub fn bumps(signs: Vec2) -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let bumps = bump_map(&mut stage, signs);
    let plane = shapes::quad([1.0, 1.0]);
    let mut without_tangents = plane.clone();
    without_tangents.tangents.clear();
    let exhibits = [
        (plane.clone(), Vec3::ONE, 1.0),
        (plane.clone(), Vec3::new(-1.0, 1.0, 1.0), 1.0),
        (plane.clone(), Vec3::new(-1.0, 1.0, -1.0), 1.0),
        (shapes::sphere(0.5, 24), Vec3::ONE, 1.0),
        (plane, Vec3::ONE, 0.3),
        (without_tangents, Vec3::ONE, 1.0),
    ];
    for (index, (shape, scale, strength)) in exhibits.into_iter().enumerate() {
        let mut surface = matte(WHITE);
        (surface.normal_texture, surface.normal_scale) = (Some(bumps), strength);
        surface.double_sided = true;
        let mesh = stage.mesh(shape, surface);
        stage.place(mesh, Transform::new(cell(index, [3, 2]).into(), Quat::IDENTITY, scale));
    }
    facing_the_wall(stage, 3.8)
}

/// The wrap modes across, magnified linearly above and by the nearest texel below.
pub fn samplers() -> (Scene, View) {
    use Wrap::{Clamp, Mirror, Repeat};
    let mut stage = SceneBuilder::default();
    let mut texture = chart(&mut stage, [4, 4]);
    overhanging(&mut texture);
    let wraps = [[Repeat; 2], [Clamp; 2], [Mirror; 2], [Clamp, Mirror]];
    for index in 0..8 {
        texture.sampler.wrap = wraps[index % 4];
        texture.sampler.magnify = [Filter::Linear, Filter::Nearest][index / 4];
        stage.object(shapes::quad([1.0, 1.0]), unlit(texture), cell(index, [4, 2]));
    }
    with_no_curve(facing_the_wall(stage, 4.8))
}

/// Chequered roads to the horizon: trilinear, from the nearest level, from the nearest texel of two
/// levels, and with no mips.
pub fn mips() -> (Scene, View) {
    use Filter::{Linear, Nearest};
    let mut stage = SceneBuilder::default();
    let mut texture = stage.texture([64, 64], checker(16, BLACK_AND_WHITE));
    texture.transform = Affine2::from_scale(Vec2::new(1.0, 12.0));
    let filters =
        [(Linear, Some(Linear)), (Linear, Some(Nearest)), (Nearest, Some(Linear)), (Linear, None)];
    for (x, filters) in [-1.65, -0.55, 0.55, 1.65].into_iter().zip(filters) {
        (texture.sampler.minify, texture.sampler.mip) = filters;
        stage.object(shapes::grid([1.0, 12.0], [1, 3]), unlit(texture), [x, 0.0, -6.0]);
    }
    with_no_curve(stage.seen_from([0.1, 1.8, 2.6], [0.0, 0.0, -2.5]))
}

/// Sizes that are not powers of two, repeated: magnified above, and minified below.
pub fn odd_textures() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    let sizes = [[1, 1], [3, 5], [1, 7], [13, 2], [37, 91], [255, 129], [300, 1], [127, 127]];
    for (index, size) in sizes.into_iter().enumerate() {
        let mut texture = chart(&mut stage, size);
        overhanging(&mut texture);
        stage.object(shapes::quad([1.0, 1.0]), unlit(texture), cell(index, [4, 2]));
    }
    with_no_curve(facing_the_wall(stage, 4.8))
}

/// Each set of coordinates, plain and transformed; two maps on different sets; a missing set.
pub fn uv_sets() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let first = chart(&mut stage, [8, 8]);
    let mut second = first;
    second.uv_set = 1;
    let turned = |mut texture: Texture| {
        texture.transform =
            Affine2::from_scale_angle_translation(Vec2::new(1.5, 0.7), 0.5, Vec2::new(0.3, 0.1));
        texture
    };
    let one_set = shapes::quad([1.0, 1.0]);
    let mut two_sets = one_set.clone();
    two_sets.uvs[1] = one_set.uvs[0].iter().map(|uv| Vec2::new(uv.y, 1.0 - uv.x) / 2.0).collect();
    let both = material(|m| {
        (m.base_color_texture, m.emissive_texture) = (Some(first), Some(turned(second)));
        m.emissive = Vec3::splat(0.5);
    });
    let surfaces = [unlit(first), unlit(second), both, unlit(turned(first)), unlit(turned(second))];
    for (index, surface) in surfaces.into_iter().enumerate() {
        stage.object(two_sets.clone(), surface, cell(index, [3, 2]));
    }
    stage.object(one_set, unlit(turned(second)), cell(5, [3, 2]));
    with_no_curve(facing_the_wall(stage, 3.8))
}

/// Colours on vertices: lit, times a texture, and with their alpha as a mask.
pub fn vertex_colors() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let mut ball = shapes::sphere(0.52, 16);
    ball.colors = ball.normals.iter().map(|n| n.extend(n.y) * 0.5 + 0.5).collect();
    let squares = stage.texture([32, 16], checker(4, BLACK_AND_WHITE));
    let masked = material(|m| (m.alpha_mode, m.double_sided) = (AlphaMode::Mask(0.4), true));
    for (index, surface) in [matte(Vec3::ONE), unlit(squares), masked].into_iter().enumerate() {
        stage.object(ball.clone(), surface, cell(index, [3, 1]));
    }
    facing_the_wall(stage, 3.6)
}

/// Sheets with holes at two cutoffs, an object behind them, and their shadows.
pub fn mask() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(7.0);
    let holes = stage.texture([64, 64], |texel| {
        let from_hole = ((texel % 16).as_vec2() - 7.5).length();
        [255, 255, 255, (from_hole * 28.0) as u8]
    });
    for (x, cutoff, color) in [(-1.2, 0.4, GREEN), (0.6, 0.7, YELLOW)] {
        let mut sheet = matte(color);
        (sheet.base_color_texture, sheet.alpha_mode) = (Some(holes), AlphaMode::Mask(cutoff));
        stage.object(shapes::quad([1.6, 1.6]), sheet, [x, 0.9, 0.5]);
    }
    stage.object(shapes::sphere(0.4, 16), matte(RED), [-1.5, 0.4, -0.7]);
    let (scene, mut view) = stage.seen_from([1.2, 2.8, 4.0], [0.0, 0.5, 0.0]);
    view.shadows = Shadows::Within(12.0);
    (scene, view)
}

/// Bowls from outside and inside: single-sided above, double-sided below.
pub fn double_sided() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let bowl = shapes::lathe(&[[0.5, 0.25], [0.45, 0.0], [0.3, -0.2], [0.0, -0.28]], 20);
    for (row, color) in [RED, BLUE].into_iter().enumerate() {
        let mut surface = matte(color);
        surface.double_sided = row == 1;
        let mesh = stage.mesh(bowl.clone(), surface);
        for (column, tilt) in [-0.3, 0.15, 0.35].into_iter().enumerate() {
            let at = DVec3::from(cell(3 * row + column, [3, 2]));
            stage.place(mesh, Transform::new(at, Quat::from_rotation_x(tilt * PI), Vec3::ONE));
        }
    }
    facing_the_wall(stage, 3.8)
}
