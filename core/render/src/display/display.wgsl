// From radiance to the bytes of the picture. See "Display" in docs/internals/shading.md.

import package::halo::through_lens;
import package::lists::counters;
import package::post::radiance;
import package::records::{ACES_CURVE, AGX_CURVE, GROUP_SIDE, NEUTRAL_CURVE, SURFACE_COUNTER};
import package::scene::frame;
import package::sums::{coverage_of, display, keep_sum, with_earlier_samples};
import package::vectors::{cofactors, largest};

var picture: texture_storage_2d<rgba8unorm, write>;

// White under every curve, and small enough to square.
const BLINDING = 1e12;

fn neutral(light: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    // Takes away the 4% that a dielectric reflects, so that its base colour is what shows.
    let least = min(-largest(-light), 0.08);
    let color = light - (least - 6.25 * least * least);
    let peak = largest(color);
    if peak < KNEE {
        return color;
    }
    let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    let whiteness = 1.0 - 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    return mix(color * (compressed / peak), vec3f(compressed), whiteness);
}

// The matrices of both curves are written row by row.
fn aces(light: vec3f) -> vec3f {
    let inward = mat3x3f(0.59719, 0.35458, 0.04823, 0.076, 0.90834, 0.01566, 0.0284, 0.13383, 0.83777);
    let outward = mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    let x = (light / 0.6) * inward;
    return ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081)) * outward;
}

fn agx(light: vec3f) -> vec3f {
    const DARKEST_STOP = -12.47393;
    const BRIGHTEST_STOP = 4.026069;
    let inset = mat3x3f(0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143);
    let stops = log2(max(light * inset, vec3f(1e-10)));
    let x = saturate((stops - DARKEST_STOP) / (BRIGHTEST_STOP - DARKEST_STOP));
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(cofactors(inset) * curved / determinant(inset), vec3f(1e-10)), vec3f(2.2));
}

fn tone_mapped(light: vec3f) -> vec3f {
    switch display.curve {
        case NEUTRAL_CURVE: { return neutral(light); }
        case ACES_CURVE: { return aces(light); }
        case AGX_CURVE: { return agx(light); }
        default: { return light; }
    }
}

fn displayed(light: vec3f) -> vec3f {
    return saturate(tone_mapped(min(light * display.exposure, vec3f(BLINDING))));
}

fn srgb_encoded(color: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(color, vec3f(1e-10)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * color, color <= vec3f(0.0031308));
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(radiance)) {
        return;
    }
    let light = through_lens(thread.xy);
    let coverage = coverage_of(light.direct);
    var sum = display.background;
    if coverage < 1.0 && largest(light.halo) > 0.0 {
        // Alpha is coverage, so a halo shows only over a background that is there. It is as thin a layer
        // as can have its colour, and so darkens nothing.
        let halo = displayed(light.halo);
        sum = vec4f(halo * sum.a + sum.rgb * (1.0 - largest(halo)), sum.a);
    }
    if frame.is_still != 0u && light.direct.a > 0.0 && atomicLoad(&counters[SURFACE_COUNTER]) == 0u {
        atomicStore(&counters[SURFACE_COUNTER], 1u);
    }
    sum *= 1.0 - coverage;
    if coverage > 0.0 {
        sum += vec4f(displayed(light.direct.rgb / coverage + light.halo), 1.0) * coverage;
    }
    sum = with_earlier_samples(thread.xy, sum);
    if display.samples > 1u {
        keep_sum(thread.xy, sum);
    }
    let color = srgb_encoded(sum.rgb / max(sum.a, 1e-30));
    // Devices may round either way as they store.
    let bytes = floor(255.0 * vec4f(color, sum.a / f32(display.sample_index + 1u)) + 0.5);
    textureStore(picture, thread.xy, bytes / 255.0);
}
