//! Opens a scene as the program does: with its animation, its camera and its light, ready to draw.

pub(crate) mod sky;
pub(crate) mod source;

use std::{
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use self::{
    sky::PreparedSky,
    source::{Choice, choose, file_name},
};
use anyhow::Result;
use claykiln_render::inspect::Origin;
pub use sky::Sky;
#[doc(hidden)]
pub use source::demo_name;

use crate::{
    Backend, DeviceError, Error, Renderer, RendererOptions,
    cameras::Placement,
    glam::Vec3,
    import::{self, ImportOptions},
    progress::{Event, Progress},
    scene::{Aabb, ClipId, NodeId, Scene, Track},
    view::{Camera, Effects, Environment, View},
};

/// What to say of a picture that [shows nothing](crate::Picture::shows_nothing).
pub const SHOWS_NOTHING: &str = "the picture shows nothing: no surface is in view, or no light";

/// How to open a scene and look at it. The default gives the picture of [`View::of`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// How to read the file.
    pub import: ImportOptions,
    /// The index or name of a clip. `None` takes the first.
    pub animation: Option<String>,
    /// The time in that clip. With none, it plays only if it `loops`.
    pub time_s: Option<f32>,
    /// Whether it plays round and round.
    pub loops: bool,
    /// Whether the scene's own lights shine.
    pub file_lights: bool,
    /// The index or name of one of the file's cameras, or `fit` for none of them. `None` takes the first, if
    /// it sees anything and `placement` has no eye or intrinsics.
    pub camera: Option<String>,
    /// The camera, where it is not the file's.
    pub placement: Placement,
    /// The surrounding light.
    pub sky: Sky,
    /// All else: the size, the effects, and so on. Its camera, clock and environment are replaced.
    pub view: View,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let view = View::lit_by(
            Environment::uniform(Vec3::ZERO),
            Camera::framing(Aabb::EMPTY, 1.0),
            [1280, 720],
        );
        let (import, animation, time_s, camera, placement, sky) = Default::default();
        Self {
            import,
            animation,
            time_s,
            loops: false,
            file_lights: true,
            camera,
            placement,
            sky,
            view,
        }
    }
}

impl LoadOptions {
    /// Every file that opening `source` reads.
    pub fn inputs(&self, source: &Path) -> Vec<PathBuf> {
        let named = claykiln_import::listing::files_of(source, &self.import).into_iter();
        named.chain([source.into()]).chain(self.sky.file().map(Into::into)).collect()
    }
}

/// A scene, and a view of it at any time.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedScene {
    /// What there is.
    pub scene: Scene,
    /// How it is looked at.
    pub view: View,
    /// What a capture needs to load it again. It names no device.
    #[doc(hidden)]
    pub origin: Origin,
    /// The node that the camera rides on.
    carrier: Option<NodeId>,
}

impl LoadedScene {
    /// Opens a `.gltf` or `.glb` file, or `demo:NAME`. Warnings go to `progress`.
    pub fn open(source: &Path, options: &LoadOptions, progress: &Progress) -> Result<Self, Error> {
        progress.stage("preparing the environment");
        let times_s = |_: &Scene, _| vec![options.time_s.unwrap_or(0.0)];
        Ok(Self::under(&PreparedSky::new(&options.sky)?, source, options, &times_s, progress)?)
    }

    /// Opens it beside a renderer, and builds its meshlets. Opening a large GPU takes as long as importing a large
    /// scene, so the two go on side by side.
    pub fn open_with_renderer(
        source: &Path,
        options: &LoadOptions,
        wanted: &RendererOptions,
        progress: &Progress,
    ) -> Result<(Self, Renderer), Error> {
        // Scoped, so that the process never exits while a driver is starting.
        let (loaded, renderer) = thread::scope(|scope| -> Result<_, Error> {
            let opening = scope.spawn(|| Renderer::new(wanted));
            let loaded = Self::open(source, options, progress)?;
            // The reference needs no meshlets, but a device that is this slow to open is a GPU.
            if wanted.backend != Some(Backend::Reference) && !opening.is_finished() {
                loaded.prepare(wanted, progress);
            }
            progress.stage("opening the device");
            Ok((loaded, opening.join().unwrap_or_else(|panic| resume_unwind(panic))?))
        })?;
        note_shortcomings(&renderer, options.view.effects, progress);
        if renderer.tier().is_some() {
            loaded.prepare(wanted, progress);
        }
        Ok((loaded, renderer))
    }

    /// Where many scenes share a sky. The camera has to serve for all the times that `times_s` gives.
    pub(crate) fn under(
        sky: &PreparedSky,
        source: &Path,
        options: &LoadOptions,
        times_s: &dyn Fn(&Scene, Option<ClipId>) -> Vec<f32>,
        progress: &Progress,
    ) -> Result<Self> {
        let demo = demo_name(source);
        let (mut scene, cameras) = source::open(source, options.import.clone(), progress)?;
        let track = play(&mut scene, demo.is_some(), options)?;
        if !options.file_lights {
            scene.remove_lights();
        }

        let (time_s, times_s) =
            (options.time_s.unwrap_or(0.0), times_s(&scene, track.map(|it| it.clip)));
        let carrier = match options.camera.as_deref() {
            _ if options.placement.eye.is_some() || options.placement.intrinsics.is_some() => None,
            Some("fit") => None,
            named @ Some(_) => choose("camera", &cameras, named)?,
            None => {
                let working = scene.working_camera(&times_s, options.view.aspect());
                if working.is_none() && !cameras.is_empty() {
                    progress.warn("the file's camera sees nothing, so the view frames the scene");
                }
                working
            }
        };
        let camera = match carrier.and_then(|node| scene.camera(node, time_s)) {
            Some(carried) => carried,
            None => options
                .placement
                .camera(&scene.subject(&times_s), options.view.size)
                .map_err(|error| Error::Usage(error.to_string()))?,
        };

        progress.stage("preparing the environment");
        let (environment, surroundings) = sky.over(demo)?;
        let exposure_stops = options.view.resolved(&scene).exposure_stops;
        let view = View {
            camera,
            environment,
            exposure_stops,
            auto_exposure: false,
            ..options.view.clone()
        };
        let origin = Origin {
            scene: file_name(source),
            file_scene: options.import.scene.as_ref().map(import::Choice::to_string),
            variant: options.import.variant.as_ref().map(import::Choice::to_string),
            clip: track.map(|track| track.clip.index()),
            loops: track.is_some_and(|track| track.looping),
            surroundings,
            ..Origin::default()
        };
        if view.labels.motion && track.is_none() && demo.is_none() && scene.clips().len() > 0 {
            progress.warn("without --time, no animation is applied, so all motion is zero");
        }
        let mut loaded = Self { scene, view, origin, carrier };
        loaded.seek(time_s);
        Ok(loaded)
    }

    /// Builds the scene's meshlets, or reads them from the cache that `wanted` names.
    pub fn prepare(&self, wanted: &RendererOptions, progress: &Progress) {
        progress.stage("building meshlets");
        match &wanted.cache {
            Some(cache) => cache.prepare(&self.scene),
            None => crate::prepare(&self.scene),
        }
    }

    /// The view at another time, with its camera moved along with the node that carries it.
    pub fn view_at(&self, time_s: f32) -> View {
        let camera_at = |time_s| self.scene.camera(self.carrier?, time_s);
        let mut view = View {
            time_s,
            camera: camera_at(time_s).unwrap_or(self.view.camera),
            ..self.view.clone()
        };
        if view.labels.motion || view.effects.shutter_s > 0.0 {
            view.earlier_camera = camera_at(time_s - View::MOTION_INTERVAL_S);
        }
        view
    }

    /// Makes that its own view.
    pub fn seek(&mut self, time_s: f32) {
        self.view = self.view_at(time_s);
    }
}

/// The scene alone.
pub fn scene(source: &Path, import: &ImportOptions, progress: &Progress) -> Result<Scene, Error> {
    Ok(source::open(source, import.clone(), progress)?.0)
}

/// Starts the clip that `options` choose, if it is to play.
fn play(scene: &mut Scene, is_demo: bool, options: &LoadOptions) -> Result<Option<Track>> {
    let clips = scene.clips().map(|(id, clip)| Choice {
        index: id.index(),
        names: clip.name.iter().cloned().collect(),
        value: id,
    });
    let clip = choose("animation", &clips.collect::<Vec<_>>(), options.animation.as_deref())?;
    // A demo has its own playbacks.
    let clip = clip.filter(|_| {
        (options.loops || options.time_s.is_some()) && (!is_demo || options.animation.is_some())
    });
    let track = clip.map(if options.loops { Track::looping } else { Track::once });
    track.map(|track| scene.play_all(track)).transpose()?;
    Ok(track)
}

/// Says so if no GPU draws, and why; and if the reference is asked for more than the standard effects.
pub(crate) fn note_shortcomings(renderer: &Renderer, effects: Effects, progress: &Progress) {
    if let Some(fallback) = renderer.fallback() {
        let reason = match fallback {
            DeviceError::NoLoader(_) => "the Vulkan loader is not installed".into(),
            DeviceError::NoDriver(_) => "no GPU driver was found".into(),
            other => other.to_string(),
        };
        let (backend, name) = (renderer.device().backend, &renderer.device().name);
        progress.tell(Event::Note(&format!(
            "{reason}; falling back to software ({backend} on {name}). See `claykiln doctor`."
        )));
    }
    let blooms = ![0.0, Effects::STANDARD.bloom].contains(&effects.bloom);
    let only_occludes =
        !effects.subsurface && effects.ambient_occlusion != Effects::NONE.ambient_occlusion;
    if renderer.tier().is_none()
        && (effects.focus.is_some() || effects.shutter_s > 0.0 || blooms || only_occludes)
    {
        progress
            .tell(Event::Note("the software reference draws no effects; try --backend vulkan."));
    }
}
