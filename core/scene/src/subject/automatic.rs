//! What a view leaves to the scene to decide. Every renderer and front end goes through here.

use glam::UVec2;

use crate::{
    scene::Scene,
    view::{Camera, Labels, ToneMap, View},
};

impl View {
    /// The usual view of `scene`: through its [own camera](Scene::working_camera) if it has one that
    /// sees anything, and otherwise [framing its subject](Scene::subject).
    pub fn of(scene: &Scene, size: impl Into<UVec2>) -> Self {
        let size = size.into();
        Self::new(Camera::of(scene, f64::from(size.x) / f64::from(size.y)), size)
    }

    /// The same view, with all that is automatic replaced by what it comes to for `scene`: the exposure,
    /// the tone map, the level of detail, and a lens that is fitted to the picture's shape.
    #[must_use]
    pub fn resolved(&self, scene: &Scene) -> Self {
        self.resolved_by(scene, || scene.auto_exposure_stops())
    }

    fn resolved_by(&self, scene: &Scene, auto_stops: impl Fn() -> f32) -> Self {
        let fitted = |camera: Camera| Camera {
            projection: camera.projection.fitted(self.aspect()),
            ..camera
        };
        let is_metered = self.auto_exposure && self.exposure_stops == 0.0;
        let is_exact = self.exact_labels && self.labels != Labels::NONE;
        Self {
            camera: fitted(self.camera),
            earlier_camera: self.earlier_camera.map(fitted),
            exposure_stops: if is_metered { auto_stops() } else { self.exposure_stops },
            auto_exposure: false,
            tone_map: match self.tone_map {
                ToneMap::Auto if scene.is_wholly_unlit() => ToneMap::None,
                ToneMap::Auto => ToneMap::Neutral,
                chosen => chosen,
            },
            lod_error_px: if is_exact { 0.0 } else { self.lod_error_px },
            ..self.clone()
        }
    }

    /// Resolved, with the exposure shared out between the scene's lights and the display.
    ///
    /// The studio has no brightness of its own in lux: it is there to fill in. So in the studio, the stops
    /// that tame the scene's lights dim those lights alone, and what they miss does not go black.
    #[doc(hidden)]
    pub fn for_drawing(&self, scene: &Scene, auto_stops: impl Fn() -> f32) -> Self {
        let mut view = self.resolved_by(scene, &auto_stops);
        if view.environment.is_studio && view.exposure_stops < 0.0 {
            let of_lights = view.exposure_stops.max(auto_stops());
            view.light_scale = of_lights.exp2();
            view.exposure_stops -= of_lights;
        }
        view
    }
}

impl Camera {
    /// The camera of [`View::of`], for a picture of this `aspect`.
    pub fn of(scene: &Scene, aspect: f64) -> Self {
        let own = scene.working_camera(&[0.0], aspect).and_then(|node| scene.camera(node, 0.0));
        own.unwrap_or_else(|| scene.subject(&[0.0]).camera(aspect))
    }
}
