// What GTAO has found, and what that makes of the environment's light.

import package::records::{Gtao, IS_BLENDED};
import package::scene::{has, is_mirror};
import package::surface::Surface;

var<uniform> gtao: Gtao;
var gtao_light: texture_2d<f32>;

// The side that a point sees of its neighbour is shaded too, and an open-air radiance overstates it.
const BOUNCED_SHARE = 0.6;

// What stands in for the environment's light: that light times `open`, plus `bounced`.
struct Ambient {
    open: vec3f,
    bounced: vec3f,
}

// For diffuse light. Surfaces that show what is behind them are not among those that were searched.
fn ambient_at(view: u32, pixel: vec2u, surface: Surface) -> Ambient {
    var is_clear = has(surface.flags, IS_BLENDED);
    @if(LAYERS) {
        is_clear = is_clear || surface.layered.layers.transmission > 0.0;
    }
    if gtao.stride == 0u || is_mirror(view) || is_clear {
        return Ambient(vec3f(surface.occlusion), vec3f());
    }
    let found = textureLoad(gtao_light, pixel, 0);
    // An occlusion map mostly holds the same hollows.
    var open = vec3f(min(found.a, surface.occlusion));
    if gtao.brightest == 0.0 {
        // With no light gathered, the neighbours are taken to be of this colour, and as hemmed in.
        open = min(found.a / (1.0 - BOUNCED_SHARE * saturate(surface.base_color) * (1.0 - found.a)), vec3f(surface.occlusion));
    }
    return Ambient(open, found.rgb);
}

// For reflected light. A narrow lobe that leaves a surface squarely clears more of its neighbours
// (Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering").
fn for_reflection(diffuse: Ambient, n_dot_v: f32, roughness: f32) -> Ambient {
    if gtao.stride == 0u {
        return diffuse;
    }
    let power = exp2(-16.0 * roughness * roughness - 1.0);
    let open = saturate(pow(n_dot_v + diffuse.open, vec3f(power)) - 1.0 + diffuse.open);
    return Ambient(open, diffuse.bounced * min((1.0 - open) / max(1.0 - diffuse.open, vec3f(1e-3)), vec3f(2.0)));
}
