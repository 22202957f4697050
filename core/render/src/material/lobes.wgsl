// The shapes of highlights: distribution × visibility × n·l, for a unit vector halfway between the
// eye and the light.

import package::vectors::PI;

// The cosine of the angle to the eye is kept above this, so that nothing divides by zero.
const MIN_COSINE = 1e-4;

fn facing(normal: vec3f, to_eye: vec3f) -> f32 {
    return max(dot(normal, to_eye), MIN_COSINE);
}

// How far Fresnel has risen from head on to grazing (Schlick, "An Inexpensive BRDF Model").
fn schlick(cosine: f32) -> f32 {
    let grazing = saturate(1.0 - cosine);
    return (grazing * grazing) * (grazing * grazing) * grazing;
}

// GGX with height-correlated Smith masking.
fn round_lobe(normal: vec3f, roughness: f32, n_dot_v: f32, n_dot_l: f32, halfway: vec3f) -> f32 {
    let alpha2 = (roughness * roughness) * (roughness * roughness);
    // 1 - (n·h)² as a cross product, which keeps its digits in a narrow highlight.
    let off_peak = cross(normal, halfway);
    let spread = dot(off_peak, off_peak) + dot(normal, halfway) * dot(normal, halfway) * alpha2;
    let cosines = vec2f(n_dot_v, n_dot_l);
    let masking = dot(sqrt(cosines * cosines * (1.0 - alpha2) + alpha2), cosines.yx);
    return 0.5 * alpha2 * n_dot_l / max(PI * spread * spread * masking, 1e-20);
}

// The same with one α along the first of `axes`, and another along the second (Heitz, "Understanding
// the Masking-Shadowing Function in Microfacet-Based BRDFs").
fn stretched_lobe(axes: mat3x3f, alphas: vec2f, to_eye: vec3f, to_light: vec3f, halfway: vec3f) -> f32 {
    let scale = vec3f(alphas, 1.0);
    let eye = vec3f((to_eye * axes).xy, facing(axes[2], to_eye));
    let light = to_light * axes;
    let slopes = halfway * axes / scale;
    let spread = dot(slopes, slopes);
    let masking = light.z * length(eye * scale) + eye.z * length(light * scale);
    return 0.5 * light.z / max(PI * alphas.x * alphas.y * spread * spread * masking, 1e-20);
}

// Fibres that stand up from the surface, with the fit to their masking that Estevez and Kulla give in
// "Production Friendly Microfacet Sheen BRDF".
fn sheen_lobe(roughness: f32, n_dot_v: f32, n_dot_l: f32, n_dot_h: f32) -> f32 {
    let alpha = roughness * roughness;
    let distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-12), 0.5 / alpha) / (2.0 * PI);

    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    // The curve is fitted up to a half, and turned about that point for the rest.
    let cosines = vec2f(n_dot_v, n_dot_l);
    let x = vec3f(max(min(cosines, 1.0 - cosines), vec2f(1e-12)), 0.5);
    let curve = fit.x / (1.0 + fit.y * pow(x, vec3f(fit.z))) + fit.w * x + mix(-4.32054, -4.85967, smoothness);
    let hidden = exp(select(2.0 * curve.z - curve.xy, curve.xy, cosines < vec2f(0.5)));
    return distribution / (4.0 * n_dot_v * (1.0 + hidden.x + hidden.y));
}
