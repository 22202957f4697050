// Adds a sample to the linear colour: what the display pass reads, exposed, with no curve.

import package::glare::through_lens;
import package::post::radiance;
import package::records::{Display, GROUP_SIDE};
import package::scene::frame;

var<uniform> display: Display;
// The bits of the sum of the samples, before this one and with it.
var earlier_sums: texture_2d<u32>;
var sample_sums: texture_storage_2d<rgba32uint, write>;

// The sum of the most samples is still finite.
const BRIGHTEST = 1e35;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(radiance)) {
        return;
    }
    let light = through_lens(thread.xy);
    let coverage = select(saturate(light.direct.a), 1.0, frame.shows_sky != 0u);
    let exposed = min((light.direct.rgb + light.halo) * display.exposure, vec3f(BRIGHTEST));
    var sum = vec4f(exposed, coverage) + display.background * (1.0 - coverage);
    if display.sample_index > 0u {
        sum += bitcast<vec4f>(textureLoad(earlier_sums, thread.xy, 0));
    }
    textureStore(sample_sums, thread.xy, bitcast<vec4u>(sum));
}
