// What shading leaves for the subsurface pass, packed.

import package::vectors::largest;

// A pixel of a surface that scatters.
struct Scatterer {
    // As shading left it, with nothing spread.
    radiance: vec3f,
    // What its diffuse light is multiplied by.
    albedo: vec3f,
    material: u32,
}

fn packed_scatterer(it: Scatterer) -> vec4u {
    let halves = mat3x2f(it.radiance.rg, vec2f(it.radiance.b, it.albedo.r), it.albedo.gb);
    return vec4u(pack2x16float(halves[0]), pack2x16float(halves[1]), pack2x16float(halves[2]), it.material);
}

fn unpacked_scatterer(words: vec4u) -> Scatterer {
    let middle = unpack2x16float(words.y);
    return Scatterer(vec3f(unpack2x16float(words.x), middle.x), vec3f(middle.y, unpack2x16float(words.z)), words.w);
}

// Nine bits a channel and five of a shared exponent, so that a tap gets light and depth in one load.
fn packed_light(light: vec3f) -> u32 {
    let exponent = clamp(floor(log2(max(largest(light), 1e-30))) + 1.0, -15.0, 16.0);
    let digits = vec3u(clamp(light * exp2(9.0 - exponent) + 0.5, vec3f(), vec3f(511.0)));
    return digits.r | (digits.g << 9u) | (digits.b << 18u) | (u32(exponent + 15.0) << 27u);
}

fn unpacked_light(word: u32) -> vec3f {
    // The bits of 2 to the power of the exponent less 9.
    let scale = bitcast<f32>(((word >> 27u) + 127u - 15u - 9u) << 23u);
    return vec3f((vec3u(word) >> vec3u(0u, 9u, 18u)) & vec3u(511u)) * scale;
}
