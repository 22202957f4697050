// The colour that a thin film reflects, after Belcour and Barla, "A Practical Extension to Microfacet
// Theory for the Modeling of Varying Iridescence".
//
// The reflections within the film sum to a series of cosines in the wave number. The eye's response
// is close to four Gaussians there, so each term has a closed integral over the spectrum.

import package::lobes::schlick;
import package::vectors::PI;

// The linear sRGB of light whose two parts differ in path by `path_nm`. At zero it is white.
fn fringe(path_nm: f32) -> vec3f {
    // The paper's fits to X, Y, Z and the second peak of X, in waves a nanometre.
    const MEANS = vec4f(1.681e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const HALF_VARIANCES = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const SECOND_PEAK_SHARE = 0.154;
    let srgb_from_xyz = mat3x3f(3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.204, -0.4986, 0.0415, 1.057);

    let phase = 2.0 * PI * path_nm;
    // A device's cosine is exact only within half a turn of zero.
    let turns = MEANS * path_nm;
    let peaks = cos(2.0 * PI * (turns - round(turns))) * exp(-HALF_VARIANCES * phase * phase);
    let xyz = vec3f(mix(peaks.x, peaks.w, SECOND_PEAK_SHARE), peaks.yz);
    return srgb_from_xyz * xyz / (srgb_from_xyz * vec3f(1.0));
}

// What a film reflects at `cosine`, over a base that would reflect `f0` head on.
fn iridescence_reflectance(ior: f32, thickness_nm: f32, f0: vec3f, cosine: f32) -> vec3f {
    // Keeps a perfect mirror's index finite, and the series' ratio below 1.
    const MOST = 0.9999;
    let inner_cosine = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (ior * ior)));
    let root = sqrt(min(f0, vec3f(MOST)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let top_amplitude = (ior - 1.0) / (ior + 1.0);
    let bottom_amplitude = (base_ior - ior) / (base_ior + ior);
    let top = min(mix(top_amplitude * top_amplitude, 1.0, schlick(cosine)), MOST);
    let bottom = mix(bottom_amplitude * bottom_amplitude, vec3f(1.0), schlick(inner_cosine));

    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - top * bottom);
    // A reflection off a denser base turns the wave over.
    let ratio = sqrt(top * bottom) * select(vec3f(1.0), vec3f(-1.0), base_ior > vec3f(ior));
    let path_nm = 2.0 * ior * thickness_nm * inner_cosine;
    let fringes = ratio * (fringe(path_nm) + ratio * fringe(2.0 * path_nm));
    return saturate(top + returned + 2.0 * (returned - (1.0 - top)) * fringes);
}
