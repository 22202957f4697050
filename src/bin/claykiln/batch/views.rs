//! The views of each scene: every camera, at every time.

use std::{
    f64::consts::TAU,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::TypedValueParser, value_parser};
use claykiln::{
    glam::{DAffine3, DQuat, DVec3},
    scene::{Aabb, Clip, Track},
    view::Camera,
};
use claykiln_core::json::Document;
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
const MOST_VIEWS: u32 = 1_000_000;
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
    value_parser!(u32).range(1..=i64::from(MOST_VIEWS))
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
        if views.count() > MOST_VIEWS.into() {
            let problem = format!("a scene may have {MOST_VIEWS} views, not {}", views.count());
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

    pub fn most_pixels(&self) -> u32 {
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

    /// Fits the views to a scene. A camera that is not the scene's own holds still through the frames.
    pub fn course(&self, shot: &mut Shot, progress: &Progress) -> Result<Course> {
        let Settings { size, camera: options, .. } = self.settings;
        let times_s = self.times_s(shot, progress);
        let poses = self.frames.unwrap_or(1).min(FRAMED_SAMPLES);
        let bounds = (0..poses).map(|pose| shot.scene.bounds(time_at(times_s, pose, poses)));
        let bounds = bounds.fold(Aabb::EMPTY, Aabb::union);

        let is_turntable = matches!(self.cameras, Cameras::Turntable(_));
        if is_turntable || !shot.is_carried() {
            shot.fix_camera(camera::fixed(options, bounds, *size)?);
        }
        let mut course = Course { bounds, first: shot.view.camera, times_s };
        if is_turntable && options.eye.is_none() {
            let holding = |step: u32| {
                let turns = f64::from(step) / f64::from(FRAMED_SAMPLES);
                let there = self.turned(course.first, bounds, turns);
                self.turned(there.moved_to_hold(bounds, camera::aspect(*size)), bounds, -turns)
            };
            let distance = |it: &Camera| it.eye().distance(camera::middle(bounds));
            let farthest =
                (0..FRAMED_SAMPLES).map(holding).max_by(|a, b| distance(a).total_cmp(&distance(b)));
            course.first = farthest.unwrap_or(course.first);
        }
        Ok(course)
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

    fn times_s(&self, shot: &Shot, progress: &Progress) -> [f32; 2] {
        let clip = shot.scene.clips().nth(shot.origin.clip.unwrap_or(0));
        if clip.is_none() && self.frames.is_some() {
            progress.warn("it has no animation, so its frames are all alike");
        }
        let end_s = self.until_s.or(clip.map(|(_, clip)| clip.duration_s()));
        let is_over = |(_, clip): (_, &Clip)| shot.view.time_s >= clip.duration_s();
        if self.frames.is_some() && self.until_s.is_none() && clip.is_some_and(is_over) {
            progress.warn("its animation is over by --time, so its frames are all alike");
        }
        [shot.view.time_s, end_s.unwrap_or(shot.view.time_s)]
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
