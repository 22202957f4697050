// Spreads the diffuse light of the pixels that scatter. See "Subsurface" in docs/reference/materials.md.

import package::records::{DIFFUSION_PAIRS, Diffusion, GROUP_SIDE, read_layers, read_material};
import package::scattering::{unpacked_light, unpacked_scatterer};
import package::vectors::{for_storing, largest};

var<uniform> diffusion: Diffusion;
// The light and the bits of the depth, or zeros where nothing scatters.
var diffuse_light: texture_2d<u32>;
var scatterers: texture_2d<u32>;
var shaded: texture_storage_2d<rgba16float, write>;

// The weight of a pixel's own light. It tells only where no tap finds the surface, or in a channel that
// does not spread.
const OWN_WEIGHT = 1e-9;
// The narrowest channel's distance over the widest's. It keeps the profile's exponent finite.
const MIN_RATIO = 1e-4;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let size = textureDimensions(diffuse_light);
    let own = textureLoad(diffuse_light, min(thread.xy, size - 1u), 0).xy;
    if any(thread.xy >= size) || own.y == 0u {
        return;
    }
    let scatterer = unpacked_scatterer(textureLoad(scatterers, thread.xy, 0));
    let distances = read_layers(read_material(scatterer.material).layers).scattering_distance;
    let depth = bitcast<f32>(own.y);
    // From here on, lengths count the widest channel's scattering distance.
    let unit = largest(distances);
    let pixels_a_unit = unit / (diffusion.pixel_size.xy + diffusion.pixel_size.zw * depth);
    if all(diffusion.pairs[DIFFUSION_PAIRS - 1u].z * pixels_a_unit < vec2f(0.5)) {
        return;
    }

    let decay = -1.0 / (3.0 * max(distances / unit, vec3f(MIN_RATIO)));
    var sum = OWN_WEIGHT * unpacked_light(own.x);
    var weights = vec3f(OWN_WEIGHT);
    for (var tap = 0u; tap < 2u * DIFFUSION_PAIRS; tap++) {
        let pair = diffusion.pairs[tap / 2u];
        let place = vec2f(thread.xy) + 0.5 + select(pair.xy, -pair.xy, tap % 2u == 1u) * pixels_a_unit;
        let inside = clamp(place, vec2f(), vec2f(size) - 0.25);
        let found = textureLoad(diffuse_light, vec2u(inside), 0).xy;
        let apart = length(vec2f(pair.z, min(abs(bitcast<f32>(found.y) - depth) / unit, 1e9)));
        let far = exp(apart * decay);
        let is_there = found.y != 0u && all(abs(place - inside) < vec2f(0.25));
        let weight = (far + far * far * far) * select(0.0, pair.w / apart, is_there);
        sum += weight * unpacked_light(found.x);
        weights += weight;
    }
    let change = sum / weights - unpacked_light(own.x);
    textureStore(shaded, thread.xy, for_storing(scatterer.radiance + scatterer.albedo * change, 1.0));
}
