//! A surface's response to light: a stack of layers, each of which passes down what it does not reflect.

use std::f32::consts::PI;

use glam::{FloatExt, Mat3, Vec2, Vec3};

use crate::{
    layers::Layers,
    lobes::{Directions, facing, schlick},
    sky,
    surface::Surface,
};

/// What a rough mirror reflects toward the eye.
#[derive(Clone, Copy, Default)]
struct Reflectance {
    /// Fresnel head on and at a grazing angle, raised by what later bounces add.
    fresnel: [Vec3; 2],
    /// The shares of an even light that leave after one bounce, and after more.
    single: Vec3,
    multiple: Vec3,
}

impl Reflectance {
    fn new([f0, f90]: [Vec3; 2], [of_f0, of_f90, _]: [f32; 3]) -> Self {
        let (single, blocked) = (f0 * of_f0 + f90 * of_f90, 1.0 - of_f0 - of_f90);
        let again = (f0 + (f90 - f0) / 21.0) * blocked;
        let fresnel = [f0, f90].map(|it| it / (1.0 - again));
        Self { fresnel, single, multiple: single * again / (1.0 - again) }
    }

    fn most(self) -> f32 {
        (self.single + self.multiple).max_element()
    }

    fn plus(self, other: Self, share: f32) -> Self {
        Self {
            fresnel: [0, 1].map(|at| self.fresnel[at] + other.fresnel[at] * share),
            single: self.single + other.single * share,
            multiple: self.multiple + other.multiple * share,
        }
    }
}

/// A GGX highlight.
struct Gloss {
    /// The direction in which it stretches, the one across that, and the normal.
    axes: Mat3,
    roughness: f32,
    anisotropy: f32,
    reflectance: Reflectance,
}

impl Gloss {
    /// A round one that reflects nothing yet.
    fn black(normal: Vec3, roughness: f32) -> Self {
        let (along, across) = normal.any_orthonormal_pair();
        let axes = Mat3::from_cols(along, across, normal);
        Self { axes, roughness, anisotropy: 0.0, reflectance: Reflectance::default() }
    }

    fn alphas(&self) -> Vec2 {
        let alpha = self.roughness * self.roughness;
        Vec2::new(alpha.lerp(1.0, self.anisotropy * self.anisotropy), alpha)
    }

    /// Those of a round highlight with the same mean square slope.
    fn split_sum(&self, toward_eye: Vec3) -> [f32; 3] {
        let roughness = (self.alphas().length_squared() / 2.0).sqrt().sqrt();
        sky::split_sum(facing(self.axes.z_axis, toward_eye), roughness)
    }

    fn direct(&self, directions: Directions) -> Vec3 {
        let [f0, f90] = self.reflectance.fresnel;
        let fresnel = f0.lerp(f90, schlick(directions.eye.dot(directions.half)));
        fresnel * directions.ggx(self.axes, self.alphas())
    }

    /// The normal whose mirror direction stands for the whole highlight.
    fn mirroring_normal(&self, toward_eye: Vec3) -> Vec3 {
        let Mat3 { y_axis: groove, z_axis: normal, .. } = self.axes;
        let kept = (1.0 - self.anisotropy * (1.0 - self.roughness)).powi(4);
        toward_eye.reject_from_normalized(groove).lerp(normal, kept).normalize_or(normal)
    }
}

struct Sheen {
    color: Vec3,
    roughness: f32,
    /// The share of an even light that a white one reflects.
    albedo: f32,
}

/// The response for one direction of view. Each part is dimmed by the layers above it.
pub(super) struct Brdf {
    pub normal: Vec3,
    pub toward_eye: Vec3,
    coat: Option<Gloss>,
    sheen: Option<Sheen>,
    gloss: Gloss,
    diffuse: Vec3,
    pub transmitted: Vec3,
    /// The share of the emission that the coat lets out.
    pub emitted: f32,
}

impl Brdf {
    pub fn new(surface: &Surface, toward_eye: Vec3) -> Self {
        let layers = surface.layers.as_deref().copied().unwrap_or_else(Layers::plain);
        let (normal, n_dot_v) = (surface.normal, facing(surface.normal, toward_eye));

        let coat = (layers.coat > 0.0).then(|| {
            let mut coat = Gloss::black(layers.coat_normal, layers.coat_roughness);
            let whole = Reflectance::new([Layers::USUAL_F0, Vec3::ONE], coat.split_sum(toward_eye));
            coat.reflectance = coat.reflectance.plus(whole, layers.coat);
            coat
        });
        let emitted = 1.0 - coat.as_ref().map_or(0.0, |coat| coat.reflectance.most());
        let sheen = (layers.sheen_color != Vec3::ZERO).then(|| {
            let (roughness, color) = (layers.sheen_roughness, layers.sheen_color * emitted);
            let [.., albedo] = sky::split_sum(n_dot_v, roughness);
            Sheen { color: color / albedo.max(1.0), roughness, albedo }
        });
        let left = emitted - sheen.as_ref().map_or(0.0, |it| it.color.max_element() * it.albedo);

        let mut gloss = Gloss::black(normal, surface.roughness);
        if let Some(groove) = normal.cross(layers.anisotropy_direction).try_normalize() {
            gloss.axes = Mat3::from_cols(groove.cross(normal), groove, normal);
            gloss.anisotropy = layers.anisotropy;
        }
        let sums = gloss.split_sum(toward_eye);
        let reflectance = |f0: Vec3, strength: f32| {
            let fresnel = layers.iridescence.map_or([f0, Vec3::ONE], |iridescence| {
                let iridescent = iridescence.reflectance(f0, n_dot_v);
                [f0, Vec3::ONE].map(|bare| bare.lerp(iridescent, iridescence.strength))
            });
            Reflectance::new(fresnel.map(|it| it * strength), sums)
        };
        let (dielectric, nonmetal) =
            (reflectance(layers.f0, layers.specular), 1.0 - surface.metallic);
        gloss.reflectance = (gloss.reflectance.plus(dielectric, left * nonmetal))
            .plus(reflectance(surface.base_color, 1.0), left * surface.metallic);

        let inside = surface.base_color * left * nonmetal * (1.0 - dielectric.most());
        let transmitted = inside * layers.transmission;
        let diffuse = inside - transmitted;
        Self { normal, toward_eye, coat, sheen, gloss, diffuse, transmitted, emitted }
    }

    /// Punctual lights behind a surface show in it as they would in a white mirror on its far side.
    pub fn far_side(&self, roughness: f32) -> Self {
        let (normal, toward_eye) = (-self.normal, self.toward_eye.reflect(self.normal));
        let mut gloss = Gloss::black(normal, roughness);
        gloss.reflectance = Reflectance::new([Vec3::ONE; 2], gloss.split_sum(toward_eye));
        let (diffuse, transmitted, emitted) = Default::default();
        Self { normal, toward_eye, coat: None, sheen: None, gloss, diffuse, transmitted, emitted }
    }

    /// The radiance that one lux from a direction above the surface gives.
    pub fn direct(&self, toward_light: Vec3) -> Vec3 {
        let half = (toward_light + self.toward_eye).normalize_or(self.normal);
        let directions = Directions { eye: self.toward_eye, light: toward_light, half };
        let mut sum = self.diffuse / PI * self.normal.dot(toward_light);
        if let Some(sheen) = &self.sheen {
            sum += sheen.color * directions.sheen(self.normal, sheen.roughness);
        }
        self.glosses().fold(sum, |sum, gloss| sum + gloss.direct(directions))
    }

    /// The radiance that the environment gives. `mirrored` is what arrives from the mirror direction
    /// of a normal, at a roughness.
    pub fn ambient(&self, irradiance: Vec3, mirrored: impl Fn(Vec3, f32) -> Vec3) -> Vec3 {
        let seen_in = |it: &Gloss| mirrored(it.mirroring_normal(self.toward_eye), it.roughness);
        let of_sheen = self.sheen.as_ref().map_or(Vec3::ZERO, |it| it.color * it.albedo);
        let of_coat =
            self.coat.as_ref().map_or(Vec3::ZERO, |it| it.reflectance.most() * seen_in(it));
        let Reflectance { single, multiple, .. } = self.gloss.reflectance;
        (self.diffuse + multiple + of_sheen) * irradiance + single * seen_in(&self.gloss) + of_coat
    }

    fn glosses(&self) -> impl Iterator<Item = &Gloss> {
        self.coat.iter().chain([&self.gloss])
    }
}
