//! From the options to a scene, and a view of it at any time.

use std::{collections::HashMap, path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use claykiln::{
    import::{self, ImportError, ImportOptions, Warning},
    scene::{ClipId, NodeId, Scene, Track},
    view::{Camera, Environment, Projection, Shadows, View},
};
use claykiln_core::{
    demo,
    inspect::{Origin, Surroundings},
};

use crate::{
    options::{CameraOptions, Drawing, Look, Reading, WrongUsage},
    progress::Progress,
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

/// Something that an option chooses by its index or by any of its names.
struct Choice<T> {
    index: usize,
    names: Vec<String>,
    value: T,
}

impl Shot {
    pub fn load(options: &Drawing, play: Play, progress: &Progress) -> Result<Self> {
        let Drawing { source, size, reading, content, look, work, .. } = options;
        let demo = demo_name(source);
        let (mut scene, cameras) = open(source, reading, progress)?;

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
        let carrier = choose("camera", &cameras, options.camera.camera.as_deref())?;
        let carrier = carrier.filter(|_| options.camera.eye.is_none());
        let camera = match carrier.and_then(|node| scene.camera(node, time_s)) {
            Some(carried) => carried,
            None => fixed_camera(&options.camera, &scene, time_s, size.as_dvec2().to_array())?,
        };

        progress.stage("preparing the environment");
        let (environment, surroundings) = environment(look, demo)?;
        let mut view = View::lit_by(environment, camera, *size);
        (view.background, view.tone_map) = (look.background, look.tonemap);
        view.exposure_stops = look.exposure;
        view.shadows = match look.shadow_distance {
            _ if !look.shadows => Shadows::Off,
            Some(distance) => Shadows::Within(distance),
            None => Shadows::Fitted,
        };
        (view.culling, view.lod_error_px) = (work.cull, work.lod_error);
        let origin = Origin {
            scene: file_name(source),
            scene_index: reading.scene.as_ref().and_then(import::Choice::index),
            clip: track.map(|track| track.clip.index()),
            loops: track.is_some_and(|track| track.looping),
            surroundings,
            ..Origin::default()
        };
        let mut shot = Self { scene, view, origin, carrier };
        shot.seek(time_s);
        Ok(shot)
    }

    /// Sets the view's clock, and moves its camera along with the node that carries it.
    pub fn seek(&mut self, time_s: f32) {
        let camera_at = |time_s| self.scene.camera(self.carrier?, time_s);
        self.view.time_s = time_s;
        self.view.camera = camera_at(time_s).unwrap_or(self.view.camera);
        if self.view.labels.motion {
            self.view.earlier_camera = camera_at(time_s - View::MOTION_INTERVAL_S);
        }
    }
}

type Cameras = Vec<Choice<NodeId>>;

/// The scene alone.
pub fn scene(source: &Path, reading: &Reading, progress: &Progress) -> Result<Scene> {
    Ok(open(source, reading, progress)?.0)
}

pub fn demo_name(source: &Path) -> Option<&str> {
    source.to_str()?.strip_prefix("demo:")
}

/// A capture may be passed on, so it names none of the user's folders.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn open(source: &Path, reading: &Reading, progress: &Progress) -> Result<(Scene, Cameras)> {
    match demo_name(source) {
        Some(name) => generate(name, progress),
        None => read(source, reading, progress),
    }
}

fn generate(name: &str, progress: &Progress) -> Result<(Scene, Cameras)> {
    progress.stage("generating the scene");
    let scene = demo::scene(name)?;
    let cameras = scene.cameras().iter().enumerate();
    let cameras = cameras.map(|(index, &node)| camera_choice(&scene, index, None, node)).collect();
    Ok((scene, cameras))
}

fn read(source: &Path, reading: &Reading, progress: &Progress) -> Result<(Scene, Cameras)> {
    let mut how = ImportOptions::default();
    (how.scene, how.variant) = (reading.scene.clone(), reading.variant.clone());
    how.confine_to_folder = reading.confine;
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
            Some(1) => progress.say(format_args!("warning: {warning}")),
            Some(count) => {
                progress.say(format_args!("warning: {place} and {} more: {problem}", count - 1));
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
    /// Enough to recognise the file by.
    const MOST_LISTED: usize = 20;
    let Some(wanted) = wanted else { return Ok(choices.first().map(|choice| choice.value)) };
    let by_index = choices.iter().find(|choice| wanted.parse() == Ok(choice.index));
    let by_name = || choices.iter().find(|choice| choice.names.iter().any(|name| name == wanted));
    let chosen = by_index.or_else(by_name).with_context(|| {
        let describe = |choice: &Choice<T>| match choice.names.first() {
            Some(name) => format!("{} {name:?}", choice.index),
            None => choice.index.to_string(),
        };
        let listed: Vec<_> = choices.iter().take(MOST_LISTED).map(describe).collect();
        let rest = match choices.len() {
            0 => "none",
            1..=MOST_LISTED => "",
            _ => " and more",
        };
        format!("the scene has no {what} {wanted:?}; it has {}{rest}", listed.join(", "))
    })?;
    Ok(Some(chosen.value))
}

fn fixed_camera(
    options: &CameraOptions,
    scene: &Scene,
    time_s: f32,
    [width, height]: [f64; 2],
) -> Result<Camera> {
    /// The near plane's share of the scene's radius or of the way to the target, whichever is less.
    /// Depth is reversed, so a close one costs no precision.
    const NEAR_SHARE: f64 = 1e-3;
    let bounds = scene.bounds(time_s);
    let Some(eye) = options.eye else { return Ok(Camera::framing(bounds, width / height)) };
    let middle = if bounds.is_empty() { Default::default() } else { bounds.centre() };
    let target = options.target.unwrap_or(middle);
    if eye == target {
        return Err(WrongUsage("--eye is at the target; give another --target".into()).into());
    }
    let radius = Some(bounds.radius()).filter(|radius| radius.is_normal());
    let near = NEAR_SHARE * eye.distance(target).min(radius.unwrap_or(f64::INFINITY));
    let projection = Projection::perspective(options.fov.to_radians(), near);
    Ok(Camera::look_at(eye, target, options.up, projection))
}

fn environment(look: &Look, demo: Option<&str>) -> Result<(Arc<Environment>, Surroundings)> {
    let built_in = match (look.ambient, look.env.as_deref()) {
        (Some(radiance), _) => Surroundings::Uniform(radiance),
        (_, None) => demo.map_or(Surroundings::Studio, |name| Surroundings::Demo(name.into())),
        (_, Some(name)) if name == Path::new("studio") => Surroundings::Studio,
        (_, Some(name)) if name == Path::new("none") => Surroundings::Uniform(0.0),
        (_, Some(path)) => {
            let name = path.display();
            let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
            let environment = Environment::from_hdr(&bytes).context(name.to_string())?;
            return Ok((environment, Surroundings::File(file_name(path))));
        }
    };
    Ok((built_in.environment().context("the environment is not built in")?, built_in))
}
