// The light that reaches a pixel through a lens that scatters some of what is bright.

import package::post::{bilinear_at, radiance};
import package::records::{GLOW_TEXEL_SIDE, Bloom};
import package::vectors::largest;

var<uniform> bloom: Bloom;
// All the bright light, spread out.
var glow: texture_2d<f32>;

struct ThroughLens {
    // Premultiplied by its coverage.
    direct: vec4f,
    // It lies over the background too.
    halo: vec3f,
}

// What is above the threshold, in the light's own hue.
fn bright_part(light: vec3f) -> vec3f {
    let peak = largest(light);
    return light * (max(peak - bloom.threshold, 0.0) / max(peak, 1e-20));
}

// A pixel loses just what it has given to the glow.
fn through_lens(pixel: vec2u) -> ThroughLens {
    let light = textureLoad(radiance, pixel, 0);
    if bloom.share == 0.0 {
        return ThroughLens(light, vec3f());
    }
    let spread = bilinear_at(glow, (vec2f(pixel) + 0.5) / f32(GLOW_TEXEL_SIDE), textureDimensions(glow));
    return ThroughLens(vec4f(light.rgb - bloom.share * bright_part(light.rgb), light.a), bloom.share * spread.rgb);
}
