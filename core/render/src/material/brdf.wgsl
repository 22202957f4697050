// A surface's response to light. See "Light" in docs/internals/shading.md, and docs/reference/materials.md.
//
// Each layer knows from a table what share of an even light it reflects toward the eye, and passes
// the rest to the one below. So no energy is made or lost, under the environment or under punctual lights.

@if(LAYERS) import package::iridescence::iridescence_reflectance;
@if(LAYERS) import package::layers::MaterialLayers;
import package::lobes::{facing, round_lobe, schlick, sheen_lobe, stretched_lobe};
import package::records::{Layers, RADIANCE_LEVELS, SPLIT_SUM_SIDE};
import package::surface::{Surface, USUAL_F0};
import package::vectors::{PI, largest, unit_or};

var radiance_map: texture_2d<f32>;
var irradiance_map: texture_2d<f32>;
var split_sum_map: texture_2d<f32>;
var panorama_sampler: sampler;
var table_sampler: sampler;

// A rough mirror, for one direction of view.
struct Gloss {
    // Its Fresnel head on and at a grazing angle, raised by what later bounces add.
    f0: vec3f,
    f90: vec3f,
    // The shares of an even light that leave after one bounce, and after more.
    single: vec3f,
    multiple: vec3f,
}

// A surface's response, for one direction of view. Each part is dimmed by the layers above it.
struct Brdf {
    normal: vec3f,
    to_eye: vec3f,
    n_dot_v: f32,
    roughness: f32,
    gloss: Gloss,
    diffuse: vec3f,
    @if(LAYERS) transmitted: vec3f,
    // Across the direction in which the highlight stretches, and from 0 to 1, how far it does.
    @if(LAYERS) groove: vec3f,
    @if(LAYERS) anisotropy: f32,
    // The sheen's colour, and the share of an even light that a white one reflects.
    @if(LAYERS) sheen: vec3f,
    @if(LAYERS) sheen_share: f32,
    @if(LAYERS) sheen_roughness: f32,
    // The same for the coat, and what its highlight is multiplied by.
    @if(LAYERS) coat_share: f32,
    @if(LAYERS) coat_gain: f32,
    @if(LAYERS) coat_roughness: f32,
    @if(LAYERS) coat_normal: vec3f,
}

fn squared(x: f32) -> f32 {
    return x * x;
}

// The scale of F0, the scale of F90, and a white sheen's share.
fn split_sums(n_dot_v: f32, roughness: f32) -> vec3f {
    let row = (roughness * f32(SPLIT_SUM_SIDE - 1u) + 0.5) / f32(SPLIT_SUM_SIDE);
    return textureSampleLevel(split_sum_map, table_sampler, vec2f(n_dot_v, row), 0.0).xyz;
}

// Light that the microfacets block bounces on, and is put back as a geometric series (Fdez-Agüera,
// "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting").
fn gloss_of(f0: vec3f, f90: vec3f, sums: vec3f) -> Gloss {
    let mean_fresnel = mix(f0, f90, 1.0 / 21.0);
    let gain = 1.0 / (1.0 - mean_fresnel * (1.0 - sums.x - sums.y));
    let single = f0 * sums.x + f90 * sums.y;
    return Gloss(f0 * gain, f90 * gain, single, single * (gain - 1.0));
}

fn stretched_alphas(roughness: f32, anisotropy: f32) -> vec2f {
    return vec2f(mix(squared(roughness), 1.0, squared(anisotropy)), squared(roughness));
}

@if(LAYERS)
fn iridescent_gloss(layers: Layers, f0: vec3f, strength: f32, n_dot_v: f32, sums: vec3f) -> Gloss {
    var head_on = f0;
    var grazing = vec3f(1.0);
    if layers.iridescence > 0.0 && layers.iridescence_nm > 0.0 {
        let iridescence = iridescence_reflectance(layers.iridescence_ior, layers.iridescence_nm, f0, n_dot_v);
        head_on = mix(head_on, iridescence, layers.iridescence);
        grazing = mix(grazing, iridescence, layers.iridescence);
    }
    return gloss_of(head_on * strength, grazing * strength, sums);
}

// Adds the sheen and the coat, and gives the share of light that passes both.
@if(LAYERS)
fn cover(brdf: ptr<function, Brdf>, layered: MaterialLayers) -> f32 {
    let layers = layered.layers;
    if layers.coat > 0.0 {
        let sums = split_sums(facing(layered.coat_normal, (*brdf).to_eye), layers.coat_roughness);
        let coat = gloss_of(vec3f(USUAL_F0), vec3f(1.0), sums);
        (*brdf).coat_share = layers.coat * (coat.single.x + coat.multiple.x);
        (*brdf).coat_gain = layers.coat * coat.f90.x;
        (*brdf).coat_roughness = layers.coat_roughness;
        (*brdf).coat_normal = layered.coat_normal;
    }
    let below_coat = 1.0 - (*brdf).coat_share;
    if largest(layers.sheen_color) > 0.0 {
        let share = split_sums((*brdf).n_dot_v, layers.sheen_roughness).z;
        // The fit to its masking lets a smooth sheen exceed 1 at the outline.
        (*brdf).sheen = layers.sheen_color * below_coat / max(share, 1.0);
        (*brdf).sheen_share = share;
        (*brdf).sheen_roughness = layers.sheen_roughness;
    }
    return below_coat - largest((*brdf).sheen) * (*brdf).sheen_share;
}

// A surface that reflects nothing, for its parts to be added to.
fn black_brdf(normal: vec3f, to_eye: vec3f, roughness: f32) -> Brdf {
    var brdf: Brdf;
    brdf.normal = normal;
    brdf.to_eye = to_eye;
    brdf.n_dot_v = facing(normal, to_eye);
    brdf.roughness = roughness;
    return brdf;
}

fn brdf_of(surface: Surface, to_eye: vec3f) -> Brdf {
    var brdf = black_brdf(surface.normals.mapped, to_eye, surface.roughness);
    var dielectric: Gloss;
    var metal: Gloss;
    var uncovered = 1.0;
    @if(LAYERS) {
        let layers = surface.layered.layers;
        brdf.groove = unit_or(cross(brdf.normal, surface.layered.anisotropy_direction), vec3f());
        brdf.anisotropy = select(layers.anisotropy, 0.0, all(brdf.groove == vec3f()));
        // A stretched highlight loses about as much as a round one with the same mean square slope.
        let alphas = stretched_alphas(brdf.roughness, brdf.anisotropy);
        let sums = split_sums(brdf.n_dot_v, sqrt(sqrt(0.5 * dot(alphas, alphas))));
        dielectric = iridescent_gloss(layers, min(layers.f0, vec3f(1.0)), layers.specular, brdf.n_dot_v, sums);
        metal = iridescent_gloss(layers, surface.base_color, 1.0, brdf.n_dot_v, sums);
        uncovered = cover(&brdf, surface.layered);
    }
    @else {
        let sums = split_sums(brdf.n_dot_v, brdf.roughness);
        dielectric = gloss_of(vec3f(USUAL_F0), vec3f(1.0), sums);
        metal = gloss_of(surface.base_color, vec3f(1.0), sums);
    }
    let shares = vec2f(1.0 - surface.metallic, surface.metallic) * uncovered;
    brdf.gloss = Gloss(
        mat2x3f(dielectric.f0, metal.f0) * shares,
        mat2x3f(dielectric.f90, metal.f90) * shares,
        mat2x3f(dielectric.single, metal.single) * shares,
        mat2x3f(dielectric.multiple, metal.multiple) * shares,
    );
    brdf.diffuse = surface.base_color * shares.x * (1.0 - largest(dielectric.single + dielectric.multiple));
    @if(LAYERS) {
        brdf.transmitted = brdf.diffuse * surface.layered.layers.transmission;
        brdf.diffuse -= brdf.transmitted;
    }
    return brdf;
}

// The radiance that one lux from a direction above the surface gives.
fn direct_light(brdf: Brdf, to_light: vec3f) -> vec3f {
    let between = to_light + brdf.to_eye;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-20));
    let n_dot_l = dot(brdf.normal, to_light);
    let grazing = schlick(dot(brdf.to_eye, halfway));
    var highlight = round_lobe(brdf.normal, brdf.roughness, brdf.n_dot_v, n_dot_l, halfway);
    var sum = brdf.diffuse * (n_dot_l / PI);
    @if(LAYERS) {
        if brdf.anisotropy > 0.0 {
            let axes = mat3x3f(cross(brdf.groove, brdf.normal), brdf.groove, brdf.normal);
            let alphas = stretched_alphas(brdf.roughness, brdf.anisotropy);
            highlight = stretched_lobe(axes, alphas, brdf.to_eye, to_light, halfway);
        }
        if brdf.sheen_roughness > 0.0 {
            sum += brdf.sheen * sheen_lobe(brdf.sheen_roughness, brdf.n_dot_v, n_dot_l, dot(brdf.normal, halfway));
        }
        if brdf.coat_gain > 0.0 {
            let normal = brdf.coat_normal;
            let lit = max(dot(normal, to_light), 0.0);
            let lobe = round_lobe(normal, brdf.coat_roughness, facing(normal, brdf.to_eye), lit, halfway);
            sum += brdf.coat_gain * mix(USUAL_F0, 1.0, grazing) * lobe;
        }
    }
    return sum + mix(brdf.gloss.f0, brdf.gloss.f90, grazing) * highlight;
}

// The normal whose mirror direction stands for the whole highlight. Grooves reflect a cone, so theirs
// is bent toward the eye (McAuley, "Rendering the World of Far Cry 4").
fn mirroring_normal(brdf: Brdf) -> vec3f {
    @if(LAYERS) if brdf.anisotropy > 0.0 {
        let on_cone = brdf.to_eye - brdf.groove * dot(brdf.groove, brdf.to_eye);
        let kept = squared(squared(1.0 - brdf.anisotropy * (1.0 - brdf.roughness)));
        return unit_or(mix(on_cone, brdf.normal, kept), brdf.normal);
    }
    return brdf.normal;
}

fn panorama_uv(direction: vec3f) -> vec2f {
    // atan2 is not defined at the poles.
    let x = select(direction.x, 1e-20, direction.x == 0.0);
    return vec2f(0.5 + atan2(direction.z, x) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn sky_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let level = f32(RADIANCE_LEVELS - 1u) * sqrt(roughness);
    return textureSampleLevel(radiance_map, panorama_sampler, panorama_uv(direction), level).rgb;
}

fn sky_irradiance(normal: vec3f) -> vec3f {
    return textureSampleLevel(irradiance_map, panorama_sampler, panorama_uv(normal), 0.0).rgb;
}
