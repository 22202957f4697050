//! Samples 3D and cube textures, whose images are vertical strips of square slices.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

use super::texture::{filtered, wrapped};
use crate::scene::{Encoding, Filter, Image, Sampler};

/// For each face of a cube: its outward direction, and those of its rows and of its columns.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

/// Linear RGBA at `uvw`.
pub fn volume(image: &Image, sampler: Sampler, encoding: Encoding, uvw: Vec3) -> Vec4 {
    let (side, slices) = (image.size().x, image.size().y / image.size().x);
    let slice = |depth: f32| {
        let first = wrapped(depth.floor() as i64, slices, sampler.wrap[1]) * side.pow(2) as usize;
        let texel = |index: usize| encoding.decode(image.pixels()[first + index]);
        filtered(UVec2::splat(side), sampler.wrap, sampler.magnify, uvw.truncate(), texel)
    };
    let depth = Some(uvw.z * slices as f32).filter(|depth| depth.is_finite()).unwrap_or(0.0);
    match sampler.magnify {
        Filter::Nearest => slice(depth),
        Filter::Linear => {
            slice(depth - 0.5).lerp(slice(depth + 0.5), (depth - 0.5).rem_euclid(1.0))
        }
    }
}

/// Linear RGBA in `direction`, or toward +Z if that is no direction.
pub fn cube(image: &Image, sampler: Sampler, encoding: Encoding, direction: Vec3) -> Vec4 {
    let cube = Cube { image, encoding, side: image.size().x as i32 };
    let direction =
        if direction.as_dvec3().try_normalize().is_some() { direction } else { Vec3::Z };
    if sampler.magnify == Filter::Nearest {
        return cube.nearest(direction);
    }
    let (face, place) = cube.locate(direction);
    let (first, share) = ((place - 0.5).floor().as_ivec2(), (place - 0.5).fract_gl());
    let tap = |x, y| cube.tap(face, first + IVec2::new(x, y));
    let row = |y| tap(0, y).lerp(tap(1, y), share.x);
    row(0).lerp(row(1), share.y)
}

struct Cube<'a> {
    image: &'a Image,
    encoding: Encoding,
    side: i32,
}

impl Cube<'_> {
    /// The face that `direction` meets, of which the last wins a tie, and where, in texels.
    fn locate(&self, direction: Vec3) -> (usize, Vec2) {
        let toward = |face: usize| direction.dot(FACES[face][0]);
        let face =
            (1..6).fold(0, |best, face| if toward(face) >= toward(best) { face } else { best });
        let [outward, right, down] = FACES[face].map(|axis| direction.dot(axis));
        (face, (Vec2::new(right, down) / outward + 1.0) * 0.5 * self.side as f32)
    }

    fn nearest(&self, direction: Vec3) -> Vec4 {
        let (face, place) = self.locate(direction);
        let IVec2 { x, y } = self.inside(place.floor().as_ivec2());
        let index = (face as i32 * self.side + y) * self.side + x;
        self.encoding.decode(self.image.pixels()[index as usize])
    }

    /// A texel of `face`. One step past an edge it is the next face's, and past a corner it is the
    /// mean of the three that meet there.
    fn tap(&self, face: usize, texel: IVec2) -> Vec4 {
        let inside = self.inside(texel);
        if texel.cmpne(inside).all() {
            let three = [inside, inside.with_x(texel.x), inside.with_y(texel.y)];
            return three.map(|texel| self.tap(face, texel)).iter().sum::<Vec4>() / 3.0;
        }
        let [outward, right, down] = FACES[face];
        let centre = (inside.as_vec2() + 0.5) * 2.0 / self.side as f32 - 1.0;
        if texel == inside {
            return self.nearest(outward + right * centre.x + down * centre.y);
        }
        // Folded over the edge, the centre is on the next face, half a texel back from this one.
        let (step, half_texel) = ((texel - inside).as_vec2(), 1.0 / self.side as f32);
        let on_edge = centre + step * half_texel;
        self.nearest(outward * (1.0 - half_texel) + right * on_edge.x + down * on_edge.y)
    }

    fn inside(&self, texel: IVec2) -> IVec2 {
        texel.clamp(IVec2::ZERO, IVec2::splat(self.side - 1))
    }
}
