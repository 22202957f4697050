// Adds a sample to the linear colour: what the display pass reads, exposed, with no curve.

import package::halo::through_lens;
import package::post::radiance;
import package::records::GROUP_SIDE;
import package::sums::{coverage_of, display, keep_sum, with_earlier_samples};

// The sum of the most samples is still finite.
const BRIGHTEST = 1e35;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(radiance)) {
        return;
    }
    let light = through_lens(thread.xy);
    let coverage = coverage_of(light.direct);
    let exposed = min((light.direct.rgb + light.halo) * display.exposure, vec3f(BRIGHTEST));
    let sample = vec4f(exposed, coverage) + display.background * (1.0 - coverage);
    keep_sum(thread.xy, with_earlier_samples(thread.xy, sample));
}
