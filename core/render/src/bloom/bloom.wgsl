// Spreads the bright light over a pyramid: select it, halve it again and again, and sum the levels
// from the coarsest back (Jimenez, "Next Generation Post Processing in Call of Duty: Advanced
// Warfare", 2014). Every filter's weights sum to one, so no light is gained or lost.

import package::halo::{bright_part, bloom, glow};
import package::post::{as_halves, bilinear_at, post, radiance};
import package::records::{GLOW_TEXEL_SIDE, GROUP_SIDE};

// `glow` is the level that the pass before has written.
var finer: texture_2d<f32>;
var level: texture_storage_2d<rgba16float, write>;

// The mean of four bilinear taps, each `aside` texels from `place` along both axes.
fn softened(image: texture_2d<f32>, place: vec2f, aside: f32) -> vec3f {
    let size = textureDimensions(image);
    let sum = bilinear_at(image, place + vec2f(-aside, -aside), size)
        + bilinear_at(image, place + vec2f(aside, -aside), size)
        + bilinear_at(image, place + vec2f(-aside, aside), size)
        + bilinear_at(image, place + vec2f(aside, aside), size);
    return 0.25 * sum.rgb;
}

// Pixel by pixel, as the display pass takes it away.
fn selected(texel: vec2u) -> vec3f {
    const PIXELS = GLOW_TEXEL_SIDE * GLOW_TEXEL_SIDE;
    var sum = vec3f();
    for (var index = 0u; index < PIXELS; index++) {
        let pixel = texel * GLOW_TEXEL_SIDE + vec2u(index % GLOW_TEXEL_SIDE, index / GLOW_TEXEL_SIDE);
        sum += bright_part(textureLoad(radiance, min(pixel, post.size - 1u), 0).rgb);
    }
    return sum / f32(PIXELS);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(level)) {
        return;
    }
    let place = vec2f(thread.xy) + 0.5;
    @if(FIRST_STEP) let light = selected(thread.xy);
    // The weights are [1, 3, 3, 1] each way, and in the sum [1, 2, 1].
    @if(!FIRST_STEP && !LAST_STEP) let light = softened(glow, 2.0 * place, 0.75);
    @if(LAST_STEP) let light = mix(softened(glow, 0.5 * place, 0.5), softened(finer, place, 0.5), bloom.level_share);
    textureStore(level, thread.xy, as_halves(vec4f(light, 0.0)));
}
