//! From the options to a scene, and a view of it at any time.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, anyhow};
use claykiln::{
    import::{self, ImportError, ImportOptions, Warning},
    scene::{ClipId, NodeId, Scene, Track},
    view::{Camera, Shadows, View},
};
use claykiln_import::offered;
use claykiln_render::inspect::Origin;
use claykiln_scene::{demo, text::quoted};

use crate::{
    camera,
    options::{Drawing, Reading, Settings},
    progress::Progress,
    sky::Sky,
};

/// How a clip is played, or `None` to leave the scene still.
pub type Play = Option<fn(ClipId) -> Track>;

pub struct Shot {
    pub scene: Scene,
    pub view: View,
    /// What a capture needs to make the same shot again. It names no device.
    pub origin: Origin,
    /// The node that the camera rides on.
    carrier: Option<NodeId>,
}

/// What a command adds to its options.
pub struct Staging<'a> {
    pub play: Play,
    /// The times that the camera has to serve for, in a scene that plays a clip.
    pub times_s: &'a dyn Fn(&Scene, Option<ClipId>) -> Vec<f32>,
    /// Whether the file's own camera plays no part.
    pub has_own_cameras: bool,
    pub import: ImportOptions,
}

/// Something that an option chooses by its index or by any of its names.
struct Choice<T> {
    index: usize,
    names: Vec<String>,
    value: T,
}

impl Shot {
    pub fn load(options: &Drawing, play: Play, progress: &Progress) -> Result<Self> {
        progress.stage("preparing the environment");
        let sky = Sky::new(&options.settings.look)?;
        let time_s = options.settings.content.time.unwrap_or(0.0);
        let import = options.settings.reading.for_import();
        let staging =
            Staging { play, times_s: &|_, _| vec![time_s], has_own_cameras: false, import };
        Self::under(&sky, &options.source, &options.settings, staging, progress)
    }

    /// The same, where many shots share a sky.
    pub fn under(
        sky: &Sky,
        source: &Path,
        options: &Settings,
        Staging { play, times_s, has_own_cameras, import }: Staging,
        progress: &Progress,
    ) -> Result<Self> {
        let Settings { size, reading, content, look, work, .. } = options;
        let demo = demo_name(source);
        let (mut scene, cameras) = open(source, import, progress)?;

        let clips = scene.clips().map(|(id, clip)| Choice {
            index: id.index(),
            names: clip.name.iter().cloned().collect(),
            value: id,
        });
        let clip = choose("animation", &clips.collect::<Vec<_>>(), content.animation.as_deref())?;
        // A demo has its own playbacks.
        let clip = clip.filter(|_| demo.is_none() || content.animation.is_some());
        let track = clip.zip(play).map(|(clip, play)| play(clip));
        if let Some(track) = track {
            scene.play_all(track)?;
        }

        let time_s = content.time.unwrap_or(0.0);
        if !look.file_lights {
            scene.remove_lights();
        }
        let times_s = times_s(&scene, track.map(|track| track.clip));
        let carrier = match options.camera.camera.as_deref() {
            _ if has_own_cameras
                || options.camera.eye.is_some()
                || options.camera.intrinsics.is_some() =>
            {
                None
            }
            Some("fit") => None,
            named @ Some(_) => choose("camera", &cameras, named)?,
            None => {
                let working = scene.working_camera(&times_s, camera::aspect(*size));
                if working.is_none() && !cameras.is_empty() {
                    progress.warn("the file's camera sees nothing, so the view frames the scene");
                }
                working
            }
        };
        let camera = match carrier.and_then(|node| scene.camera(node, time_s)) {
            Some(carried) => carried,
            None => camera::fixed(&options.camera, &scene.subject(&times_s), *size)?,
        };

        progress.stage("preparing the environment");
        let (environment, surroundings) = sky.over(demo)?;
        let mut view = View::lit_by(environment, camera, *size);
        (view.background, view.tone_map) = (look.background, look.tonemap);
        view.exposure_stops = look.exposure.unwrap_or_else(|| scene.auto_exposure_stops());
        view.auto_exposure = false;
        (view.effects, view.render_scale) = (look.effects(view.effects), look.render_scale);
        view.shadows = match look.shadow_distance {
            _ if !look.shadows => Shadows::Off,
            Some(distance) => Shadows::Within(distance),
            None => Shadows::Fitted,
        };
        (view.culling, view.exact_labels) = (work.cull, work.lod_error.is_none());
        view.lod_error_px = work.lod_error.unwrap_or(view.lod_error_px);
        view.shadowed_lamps = look.lamp_shadows.unwrap_or(view.shadowed_lamps);
        view.samples = if look.post { view.samples } else { 1 };
        view.draw_distance = work.draw_distance;
        let origin = Origin {
            scene: file_name(source),
            file_scene: reading.scene.as_ref().map(import::Choice::to_string),
            variant: reading.variant.as_ref().map(import::Choice::to_string),
            clip: track.map(|track| track.clip.index()),
            loops: track.is_some_and(|track| track.looping),
            surroundings,
            ..Origin::default()
        };
        let mut shot = Self { scene, view, origin, carrier };
        shot.seek(time_s);
        Ok(shot)
    }

    /// Says so if the view asks for motion, and a file's animation is left out.
    pub fn warn_if_motionless(&self, progress: &Progress) {
        let plays = self.origin.clip.is_some() || demo_name(self.origin.scene.as_ref()).is_some();
        if self.view.labels.motion && !plays && self.scene.clips().len() > 0 {
            progress.warn("without --time, no animation is applied, so all motion is zero");
        }
    }

    /// Puts the camera where no animation moves it.
    pub fn fix_camera(&mut self, camera: Camera) {
        (self.view.camera, self.view.earlier_camera, self.carrier) = (camera, None, None);
    }

    /// Sets the view's clock, and moves its camera along with the node that carries it.
    pub fn seek(&mut self, time_s: f32) {
        let camera_at = |time_s| self.scene.camera(self.carrier?, time_s);
        self.view.time_s = time_s;
        self.view.camera = camera_at(time_s).unwrap_or(self.view.camera);
        if self.view.labels.motion || self.view.effects.shutter_s > 0.0 {
            self.view.earlier_camera = camera_at(time_s - View::MOTION_INTERVAL_S);
        }
    }
}

type Cameras = Vec<Choice<NodeId>>;

/// The scene alone.
pub fn scene(source: &Path, reading: &Reading, progress: &Progress) -> Result<Scene> {
    Ok(open(source, reading.for_import(), progress)?.0)
}

pub fn demo_name(source: &Path) -> Option<&str> {
    source.to_str()?.strip_prefix("demo:")
}

/// A capture may be passed on, so it names none of the user's folders.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn open(source: &Path, how: ImportOptions, progress: &Progress) -> Result<(Scene, Cameras)> {
    match demo_name(source) {
        Some(name) => generate(name, progress),
        None => read(source, how, progress),
    }
}

fn generate(name: &str, progress: &Progress) -> Result<(Scene, Cameras)> {
    progress.stage("generating the scene");
    let scene = demo::scene(name)?;
    let cameras = scene.cameras().iter().enumerate();
    let cameras = cameras.map(|(index, &node)| camera_choice(&scene, index, None, node)).collect();
    Ok((scene, cameras))
}

fn read(source: &Path, mut how: ImportOptions, progress: &Progress) -> Result<(Scene, Cameras)> {
    how.progress = Some(progress.stage("importing"));
    let imported = import::from_path(source, &how).map_err(|error| match error {
        ImportError::Read { .. } => anyhow!(error),
        _ => anyhow!(error).context(source.display().to_string()),
    })?;
    warn(&imported.warnings, progress);
    let (scene, cameras) = (imported.scene, imported.cameras.into_iter());
    let cameras =
        cameras.map(|camera| camera_choice(&scene, camera.index, camera.name, camera.node));
    let cameras = cameras.collect();
    Ok((scene, cameras))
}

/// A problem that many places have takes one line.
fn warn(warnings: &[Warning], progress: &Progress) {
    let mut counts: HashMap<_, usize> = HashMap::new();
    warnings.iter().for_each(|warning| *counts.entry(&warning.problem).or_default() += 1);
    for warning @ Warning { place, problem, .. } in warnings {
        match counts.remove(problem) {
            Some(1) => progress.warn(warning),
            Some(count) => {
                progress.warn(format_args!("{place} and {} more: {problem}", count - 1));
            }
            None => {}
        }
    }
}

/// Modelling programs show the node's name, and export another for the camera itself.
fn camera_choice(
    scene: &Scene,
    index: usize,
    name: Option<String>,
    node: NodeId,
) -> Choice<NodeId> {
    let node_name = scene.node(node).and_then(|node| node.name.as_deref()).map(String::from);
    Choice { index, names: name.into_iter().chain(node_name).collect(), value: node }
}

/// The choice that is `wanted`, or else the first if there is one.
fn choose<T: Copy>(what: &str, choices: &[Choice<T>], wanted: Option<&str>) -> Result<Option<T>> {
    let Some(wanted) = wanted else { return Ok(choices.first().map(|choice| choice.value)) };
    let by_index = choices.iter().find(|choice| wanted.parse() == Ok(choice.index));
    let by_name = || choices.iter().find(|choice| choice.names.iter().any(|name| name == wanted));
    let chosen = by_index.or_else(by_name).with_context(|| {
        let named = choices.iter().map(|it| (it.index, it.names.first().map(String::as_str)));
        format!("the scene has no {what} {}; {}", quoted(wanted), offered(named))
    })?;
    Ok(Some(chosen.value))
}
