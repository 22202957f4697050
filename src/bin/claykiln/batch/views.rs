//! The views of each scene: every camera, at every time.

use std::{
    f64::consts::TAU,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::TypedValueParser, value_parser};
use claykiln::{
    glam::{DAffine3, DQuat, DVec3},
    scene::{Aabb, ClipId, Scene, Track},
    view::Camera,
};
use claykiln_scene::json::Document;
use serde::{Deserialize, de::IgnoredAny};

use super::text;
use crate::{
    camera,
    options::{Settings, WrongUsage, finite},
    progress::Progress,
    shot::{Play, Shot},
    stored_camera::StoredCamera,
};

/// The most views of one scene. Their numbers have six digits, so that their names sort.
const MAX_VIEWS: u32 = 1_000_000;
/// How many poses of an animation, and how many angles of a turntable, a camera makes room for. What
/// sticks out between them falls in the margin round the picture.
const FRAMED_SAMPLES: u32 = 32;

#[derive(Args)]
#[command(next_help_heading = "Views of each scene")]
pub struct ViewOptions {
    /// A list of cameras: {"version": 1, "cameras": [{"eye": [0, 1, 4]}, ...]}.
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["turntable", "camera", "eye"])]
    cameras: Option<PathBuf>,
    /// N views round the scene, from --eye or from where all of it shows.
    #[arg(long, value_name = "N", value_parser = count(), conflicts_with = "camera")]
    turntable: Option<u32>,
    /// N evenly spaced times of the animation, from --time on, for each camera.
    #[arg(long, value_name = "N", value_parser = count())]
    frames: Option<u32>,
    /// The time that would follow the last frame [default: the animation's end].
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = finite)]
    #[arg(requires = "frames")]
    until: Option<f32>,
}

fn count() -> impl TypedValueParser<Value = u32> {
    value_parser!(u32).range(1..=i64::from(MAX_VIEWS))
}

enum Cameras {
    /// The one that `render` would take.
    One,
    Turntable(u32),
    Listed(Vec<StoredCamera>),
}

pub struct Views<'a> {
    cameras: Cameras,
    frames: Option<u32>,
    until_s: Option<f32>,
    settings: &'a Settings,
}

/// What the views of one scene share.
pub struct Course {
    /// Round the scene at every time.
    bounds: Aabb,
    /// Where a turntable starts.
    first: Camera,
    times_s: [f32; 2],
}

impl<'a> Views<'a> {
    pub fn new(options: &ViewOptions, settings: &'a Settings) -> Result<Self> {
        let cameras = match (&options.cameras, options.turntable) {
            (Some(path), _) => Cameras::Listed(read_list(path, settings)?),
            (_, Some(count)) => Cameras::Turntable(count),
            (None, None) => Cameras::One,
        };
        let views = Self { cameras, frames: options.frames, until_s: options.until, settings };
        if views.count() > MAX_VIEWS.into() {
            let problem = format!("a scene may have {MAX_VIEWS} views, not {}", views.count());
            return Err(WrongUsage(problem).into());
        }
        Ok(views)
    }

    pub fn count(&self) -> u64 {
        let cameras = match &self.cameras {
            Cameras::One => 1,
            Cameras::Turntable(count) => u64::from(*count),
            Cameras::Listed(list) => list.len() as u64,
        };
        cameras * u64::from(self.frames.unwrap_or(1))
    }

    /// Whether the options say where every camera is, so that the file's own plays no part.
    pub fn have_own_cameras(&self) -> bool {
        !matches!(self.cameras, Cameras::One)
    }

    pub fn max_pixels(&self) -> u32 {
        let listed = if let Cameras::Listed(list) = &self.cameras { &list[..] } else { &[] };
        let sizes = listed.iter().map(|camera| camera.size(self.settings).element_product());
        sizes.max().unwrap_or(self.settings.size.element_product())
    }

    pub fn play(&self) -> Play {
        (self.frames.is_some() || self.settings.content.time.is_some()).then_some(Track::once)
    }

    /// `None` where a scene has only its one picture.
    pub fn name(&self, view: u32) -> Option<String> {
        let [camera, frame] = self.camera_and_frame(view);
        match (&self.cameras, self.frames) {
            (Cameras::One, None) => None,
            (Cameras::One, Some(_)) => Some(format!("{frame:06}")),
            (_, None) => Some(format!("{camera:06}")),
            (_, Some(_)) => Some(format!("{camera:06}-{frame:06}")),
        }
    }

    /// All that decides a view beside its name and the settings. The rest of a list is no part of it, so
    /// a list may grow between runs.
    pub fn describe(&self, view: u32) -> String {
        let camera = match &self.cameras {
            Cameras::One => String::new(),
            Cameras::Turntable(count) => count.to_string(),
            Cameras::Listed(list) => format!("{:?}", list[self.camera_and_frame(view)[0] as usize]),
        };
        format!("{:?}", (camera, self.frames, self.until_s))
    }

    /// The times that a camera makes room for.
    pub fn framed_times_s(&self, scene: &Scene, clip: Option<ClipId>) -> Vec<f32> {
        let poses = self.frames.unwrap_or(1).min(FRAMED_SAMPLES);
        let times_s = self.times_s(scene, clip.map(ClipId::index));
        (0..poses).map(|pose| time_at(times_s, pose, poses)).collect()
    }

    /// Fits the views to a scene. A camera that is not the scene's own holds still through the frames.
    pub fn course(&self, shot: &Shot, progress: &Progress) -> Result<Course> {
        let Settings { size, camera: options, .. } = self.settings;
        self.warn_if_alike(shot, progress);
        let times_s = self.times_s(&shot.scene, shot.origin.clip);
        if let Cameras::One = self.cameras {
            return Ok(Course { bounds: Aabb::EMPTY, first: shot.view.camera, times_s });
        }
        let clip =
            shot.origin.clip.and_then(|index| shot.scene.clips().nth(index)).map(|(id, _)| id);
        let subject = shot.scene.subject(&self.framed_times_s(&shot.scene, clip));
        let (bounds, mut first) = (subject.bounds(), camera::fixed(options, &subject, *size)?);
        if matches!(self.cameras, Cameras::Turntable(_)) && options.eye.is_none() {
            let distance = |step: u32| {
                let there = self.turned(first, bounds, f64::from(step) / f64::from(FRAMED_SAMPLES));
                subject.orbit_distance(&there, camera::aspect(*size))
            };
            let distance = (0..FRAMED_SAMPLES).map(distance).fold(0.0, f64::max);
            first = first.aimed_at(camera::middle(bounds), distance);
        }
        Ok(Course { bounds, first, times_s })
    }

    /// Gives `shot` the camera, size and time of a view.
    pub fn aim(&self, shot: &mut Shot, course: &Course, view: u32) -> Result<()> {
        let [camera, frame] = self.camera_and_frame(view);
        match &self.cameras {
            Cameras::One => {}
            Cameras::Turntable(count) => {
                let turns = f64::from(camera) / f64::from(*count);
                shot.fix_camera(self.turned(course.first, course.bounds, turns));
            }
            Cameras::Listed(list) => {
                let listed = &list[camera as usize];
                let made = listed.camera(self.settings, course.bounds);
                shot.fix_camera(made.with_context(|| format!("cameras[{camera}]"))?);
                shot.view.size = listed.size(self.settings);
            }
        }
        shot.seek(time_at(course.times_s, frame, self.frames.unwrap_or(1)));
        Ok(())
    }

    fn camera_and_frame(&self, view: u32) -> [u32; 2] {
        let frames = self.frames.unwrap_or(1);
        [view / frames, view % frames]
    }

    /// That of the first frame, and the one that would follow the last.
    fn times_s(&self, scene: &Scene, clip: Option<usize>) -> [f32; 2] {
        let (start_s, clip) =
            (self.settings.content.time.unwrap_or(0.0), scene.clips().nth(clip.unwrap_or(0)));
        [start_s, self.until_s.or(clip.map(|(_, clip)| clip.duration_s())).unwrap_or(start_s)]
    }

    fn warn_if_alike(&self, shot: &Shot, progress: &Progress) {
        let [start_s, end_s] = self.times_s(&shot.scene, shot.origin.clip);
        match self.frames {
            Some(_) if shot.scene.clips().len() == 0 => {
                progress.warn("it has no animation, so its frames are all alike")
            }
            Some(_) if self.until_s.is_none() && start_s >= end_s => {
                progress.warn("its animation is over by --time, so its frames are all alike");
            }
            _ => {}
        }
    }

    /// `camera`, carried round the target. Seen from above, it goes counter-clockwise.
    fn turned(&self, mut camera: Camera, bounds: Aabb, turns: f64) -> Camera {
        let options = &self.settings.camera;
        let pivot = options.target.unwrap_or(camera::middle(bounds));
        let turn = DQuat::from_axis_angle(options.up.normalize_or(DVec3::Y), TAU * turns);
        camera.world_from_view = DAffine3::from_rotation_translation(turn, pivot)
            * DAffine3::from_translation(-pivot)
            * camera.world_from_view;
        camera
    }
}

/// The end is left out, so that the frames of a looping clip loop.
fn time_at(times_s: [f32; 2], step: u32, steps: u32) -> f32 {
    let [start, end] = times_s.map(f64::from);
    (start + (end - start) * f64::from(step) / f64::from(steps)) as f32
}

fn read_list(path: &Path, settings: &Settings) -> Result<Vec<StoredCamera>> {
    #[derive(Deserialize)]
    struct List<Cameras> {
        version: u32,
        cameras: Cameras,
    }

    let text = text::read(path)?;
    let parse = || {
        // A later version's cameras may not parse, which would hide the real trouble.
        const FORM: &str = r#"it must be {"version": 1, "cameras": [...]}"#;
        let document = Document::parse(text.as_bytes()).context(FORM)?;
        let List::<IgnoredAny> { version, .. } = document.read().context(FORM)?;
        ensure!(version == 1, "it is of version {version}, and this release reads version 1");
        let List::<Vec<StoredCamera>> { cameras, .. } = document.read()?;
        ensure!(!cameras.is_empty(), "it lists no camera");
        for (index, camera) in cameras.iter().enumerate() {
            camera.check(settings).with_context(|| format!("cameras[{index}]"))?;
        }
        Ok(cameras)
    };
    parse().with_context(|| path.display().to_string())
}
