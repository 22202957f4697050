// The running sum of a picture's samples.

import package::records::Display;
import package::scene::frame;

var<uniform> display: Display;
// The bits of the premultiplied sum, before this sample and with it.
var earlier_sums: texture_2d<u32>;
var sample_sums: texture_storage_2d<rgba32uint, write>;

// The share of a pixel that hides the background's colour.
fn coverage_of(light: vec4f) -> f32 {
    return select(saturate(light.a), 1.0, frame.shows_sky != 0u);
}

fn with_earlier_samples(pixel: vec2u, sample: vec4f) -> vec4f {
    if display.sample_index == 0u {
        return sample;
    }
    return sample + bitcast<vec4f>(textureLoad(earlier_sums, pixel, 0));
}

fn keep_sum(pixel: vec2u, sum: vec4f) {
    textureStore(sample_sums, pixel, bitcast<vec4u>(sum));
}
