//! The colour that a thin film reflects: Airy's sum of the waves within it, taken over the spectrum
//! as in Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying
//! Iridescence".

use std::f32::consts::TAU;

use glam::{FloatExt, Mat3, Vec3};

use crate::lobes::schlick;

/// Keeps a perfect mirror's index finite, and the series' ratio below 1.
const MAX_REFLECTED: f32 = 0.9999;

#[derive(Clone, Copy)]
pub(super) struct ThinFilm {
    pub strength: f32,
    pub ior: f32,
    pub thickness_nm: f32,
}

impl ThinFilm {
    /// At an angle with this cosine, over a base that would reflect `f0` head on.
    pub fn reflectance(self, f0: Vec3, cosine: f32) -> Vec3 {
        let inner_sine2 = (1.0 - cosine * cosine) / (self.ior * self.ior);
        let inner_cosine = (1.0 - inner_sine2).clamp(0.0, 1.0).sqrt();
        let fresnel =
            |a: f32, b: f32, cosine| ((a - b) / (a + b)).powi(2).lerp(1.0, schlick(cosine));
        let top = fresnel(self.ior, 1.0, cosine).min(MAX_REFLECTED);
        let path_nm = 2.0 * self.ior * self.thickness_nm * inner_cosine;
        let [first, second] = [path_nm, 2.0 * path_nm].map(fringe);

        let channel = |at: usize| {
            let amplitude = f0[at].min(MAX_REFLECTED).sqrt();
            let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
            let bottom = fresnel(base_ior, self.ior, inner_cosine);
            let returned = (1.0 - top).powi(2) * bottom / (1.0 - top * bottom);
            // A reflection off a denser base turns the wave over.
            let ratio = (top * bottom).sqrt() * if base_ior > self.ior { -1.0 } else { 1.0 };
            let fringes = ratio * first[at] + ratio * ratio * second[at];
            top + returned + 2.0 * (returned + top - 1.0) * fringes
        };
        Vec3::from([0, 1, 2].map(channel)).saturate()
    }
}

/// The linear sRGB of light whose two parts differ in path by `path_nm`. At zero it is white.
fn fringe(path_nm: f32) -> Vec3 {
    let srgb_from_xyz = Mat3::from_cols_array_2d(&[
        [3.2406, -1.5372, -0.4986],
        [-0.9689, 1.8758, 0.0415],
        [0.0557, -0.204, 1.057],
    ])
    .transpose();
    // The paper fits the eye's response with Gaussians in waves a nanometre.
    let phase = TAU * path_nm;
    let peak = |mean: f32, spread: f32| (mean * phase).cos() * (-spread * phase * phase).exp();
    let x = 0.846 * peak(1.681e-3, 4.3278e-9) + 0.154 * peak(2.2399e-3, 4.5282e-9);
    let xyz = Vec3::new(x, peak(1.7953e-3, 9.3046e-9), peak(2.2084e-3, 6.6121e-9));
    srgb_from_xyz * xyz / (srgb_from_xyz * Vec3::ONE)
}
