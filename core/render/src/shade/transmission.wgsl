// What shows through a transmissive surface. See "Transmission" in docs/reference/materials.md.

import package::brdf::{Brdf, black_brdf, gloss_of, sky_radiance, split_sums};
import package::records::Layers;
import package::scene::{frame, projected, stage};
import package::surface::MIN_ROUGHNESS;
import package::vectors::unit_or;
import package::visibility::sample_point;

// The opaque surfaces' radiance, premultiplied by their coverage; and its smaller levels in a column.
var backdrop: texture_2d<f32>;
var backdrop_levels: texture_2d<f32>;

// A lobe is about 2α wide, a picture about a radian high, and what lies behind is taken to be a
// quarter of the way from there to the eye. So the blur is α times this share of the height.
const BLUR_HEIGHTS = 0.5;

fn backdrop_size(level: u32) -> vec2u {
    return (frame.views[stage.view].size + (1u << level) - 1u) >> vec2u(level);
}

// Where a level from 1 on starts, in a column whose height is a power of two.
fn backdrop_corner(level: u32, column_height: u32) -> vec2u {
    return vec2u(0u, column_height - (column_height >> (level - 1u)));
}

fn backdrop_texel(level: u32, at: vec2f) -> vec4f {
    let texel = vec2u(clamp(at, vec2f(), vec2f(backdrop_size(level) - 1u)));
    if level == 0u {
        return textureLoad(backdrop, texel, 0);
    }
    return textureLoad(backdrop_levels, backdrop_corner(level, textureDimensions(backdrop_levels).y) + texel, 0);
}

// Filtered within and between levels, at a place in pixels.
fn backdrop_at(place: vec2f, level: f32) -> vec4f {
    var sum = vec4f();
    for (var index = u32(level); index <= u32(ceil(level)); index++) {
        let point = place / f32(1u << index) - 0.5;
        let low = floor(point);
        let share = point - low;
        let above = mix(backdrop_texel(index, low), backdrop_texel(index, low + vec2f(1.0, 0.0)), share.x);
        let below = mix(backdrop_texel(index, low + vec2f(0.0, 1.0)), backdrop_texel(index, low + 1.0), share.x);
        sum += mix(above, below, share.y) * (1.0 - abs(level - f32(index)));
    }
    return sum;
}

// A facet turns light that passes it by `ior - 1` of its tilt, so a surface of air blurs nothing.
fn transmitted_roughness(brdf: Brdf, layers: Layers) -> f32 {
    return brdf.roughness * sqrt(saturate(layers.ior - 1.0));
}

// The radiance of the surfaces and the environment behind a point.
fn seen_through(view: u32, pixel: vec2u, brdf: Brdf, layers: Layers, point: vec3f) -> vec3f {
    let path = refract(-brdf.to_eye, brdf.normal, 1.0 / layers.ior) * layers.thickness;
    let entry = projected(frame.views[view].clip_from_frame, point);
    let exit = projected(frame.views[view].clip_from_frame, point + path);
    let shift = exit.xy / max(exit.w, frame.views[view].min_w) - entry.xy / entry.w;

    let roughness = transmitted_roughness(brdf, layers);
    let width = roughness * roughness * BLUR_HEIGHTS * f32(frame.views[view].size.y);
    let behind = backdrop_at(sample_point(pixel) + shift, log2(max(width, 1.0)));
    let eye = frame.views[view].eye;
    let onward = unit_or((point + path) * eye.w - eye.xyz, -brdf.to_eye);
    return behind.rgb + (1.0 - behind.a) * sky_radiance(onward, roughness);
}

// Punctual lights behind a surface show in it as they would in a white mirror on its far side.
fn far_side(brdf: Brdf, layers: Layers) -> Brdf {
    let roughness = max(transmitted_roughness(brdf, layers), MIN_ROUGHNESS);
    var far = black_brdf(-brdf.normal, reflect(brdf.to_eye, brdf.normal), roughness);
    let white = gloss_of(vec3f(1.0), vec3f(1.0), split_sums(far.n_dot_v, roughness));
    far.gloss.f0 = white.f0;
    far.gloss.f90 = white.f90;
    return far;
}
