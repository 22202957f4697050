//! The views of each scene: every camera, at every time.

use std::{f64::consts::TAU, path::Path};

use anyhow::{Context, Result, ensure};
use claykiln_scene::json::Document;
use serde::{Deserialize, de::IgnoredAny};

use super::{BatchOptions, text};
use crate::{
    Error,
    cameras::{Placement, StoredCamera},
    glam::{DAffine3, DQuat, DVec3},
    load::{LoadOptions, LoadedScene},
    progress::Progress,
    scene::{Aabb, ClipId, Scene},
    view::{Camera, View},
};

/// The most views of one scene. Their numbers have six digits, so that their names sort.
pub const MAX_VIEWS: u32 = 1_000_000;
/// How many poses of an animation, and how many angles of a turntable, a camera makes room for. What
/// sticks out between them falls in the margin round the picture.
const FRAMED_SAMPLES: u32 = 32;

/// The cameras that each scene is drawn through.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Cameras {
    /// The one that the options for loading choose.
    #[default]
    One,
    /// This many round the scene, from the placement's eye or from where all of it shows.
    Turntable(u32),
    /// These, as [`read_cameras`] gives them.
    Listed(Vec<StoredCamera>),
}

pub struct Views<'a> {
    cameras: &'a Cameras,
    frames: Option<u32>,
    until_s: Option<f32>,
    load: &'a LoadOptions,
}

/// What the views of one scene share.
pub struct CameraPath {
    /// Round the scene at every time.
    bounds: Aabb,
    /// Where a turntable starts.
    first: Camera,
    times_s: [f32; 2],
}

impl<'a> Views<'a> {
    pub fn new(options: &'a BatchOptions) -> Result<Self> {
        let &BatchOptions { ref cameras, frames, until_s, ref load, .. } = options;
        let views = Self { cameras, frames, until_s, load };
        if !(1..=MAX_VIEWS.into()).contains(&views.count()) {
            return Err(Error::Usage(format!(
                "a scene may have {MAX_VIEWS} views, not {}",
                views.count()
            ))
            .into());
        }
        if let Cameras::Listed(list) = cameras {
            check_each(list, load)?;
        }
        Ok(views)
    }

    pub fn count(&self) -> u64 {
        let cameras = match self.cameras {
            Cameras::One => 1,
            Cameras::Turntable(count) => u64::from(*count),
            Cameras::Listed(list) => list.len() as u64,
        };
        cameras * u64::from(self.frames.unwrap_or(1))
    }

    pub fn max_pixels(&self) -> u32 {
        let listed = if let Cameras::Listed(list) = self.cameras { &list[..] } else { &[] };
        let sizes = listed.iter().map(|camera| camera.size(self.load.view.size).element_product());
        sizes.max().unwrap_or(self.load.view.size.element_product())
    }

    /// `None` where a scene has only its one picture.
    pub fn name(&self, view: u32) -> Option<String> {
        let [camera, frame] = self.camera_and_frame(view);
        match (self.cameras, self.frames) {
            (Cameras::One, None) => None,
            (Cameras::One, Some(_)) => Some(format!("{frame:06}")),
            (_, None) => Some(format!("{camera:06}")),
            (_, Some(_)) => Some(format!("{camera:06}-{frame:06}")),
        }
    }

    /// All that decides a view beside its name and the settings. The rest of a list is no part of it, so
    /// a list may grow between runs.
    pub fn describe(&self, view: u32) -> String {
        let camera = match self.cameras {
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
    pub fn path(&self, loaded: &LoadedScene, progress: &Progress) -> Result<CameraPath> {
        let LoadOptions { placement, view, .. } = self.load;
        self.warn_if_alike(loaded, progress);
        let times_s = self.times_s(&loaded.scene, loaded.origin.clip);
        if let Cameras::One = self.cameras {
            return Ok(CameraPath { bounds: Aabb::EMPTY, first: loaded.view.camera, times_s });
        }
        let clip =
            loaded.origin.clip.and_then(|index| loaded.scene.clips().nth(index)).map(|(id, _)| id);
        let subject = loaded.scene.subject(&self.framed_times_s(&loaded.scene, clip));
        let (bounds, mut first) = (subject.bounds(), placement.camera(&subject, view.size)?);
        if matches!(self.cameras, Cameras::Turntable(_)) && placement.eye.is_none() {
            let distance = |step: u32| {
                let there = self.turned(first, bounds, f64::from(step) / f64::from(FRAMED_SAMPLES));
                subject.orbit_distance(&there, view.aspect())
            };
            let distance = (0..FRAMED_SAMPLES).map(distance).fold(0.0, f64::max);
            first = first.aimed_at(Placement::default().target_in(bounds), distance);
        }
        Ok(CameraPath { bounds, first, times_s })
    }

    /// The view of this number.
    pub fn view(&self, loaded: &LoadedScene, path: &CameraPath, number: u32) -> Result<View> {
        let [index, frame] = self.camera_and_frame(number);
        let mut view = loaded.view_at(time_at(path.times_s, frame, self.frames.unwrap_or(1)));
        match self.cameras {
            Cameras::One => {}
            &Cameras::Turntable(count) => {
                view.camera =
                    self.turned(path.first, path.bounds, f64::from(index) / f64::from(count))
            }
            Cameras::Listed(list) => {
                let listed = &list[index as usize];
                let made = listed.camera(&self.load.placement, view.size, path.bounds);
                view.camera = made.with_context(|| format!("cameras[{index}]"))?;
                view.size = listed.size(view.size);
            }
        }
        Ok(view)
    }

    fn camera_and_frame(&self, view: u32) -> [u32; 2] {
        let frames = self.frames.unwrap_or(1);
        [view / frames, view % frames]
    }

    /// That of the first frame, and the one that would follow the last.
    fn times_s(&self, scene: &Scene, clip: Option<usize>) -> [f32; 2] {
        let (start_s, clip) =
            (self.load.time_s.unwrap_or(0.0), scene.clips().nth(clip.unwrap_or(0)));
        [start_s, self.until_s.or(clip.map(|(_, clip)| clip.duration_s())).unwrap_or(start_s)]
    }

    fn warn_if_alike(&self, loaded: &LoadedScene, progress: &Progress) {
        let [start_s, end_s] = self.times_s(&loaded.scene, loaded.origin.clip);
        match self.frames {
            Some(_) if loaded.scene.clips().len() == 0 => {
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
        let placement = &self.load.placement;
        let pivot = placement.target_in(bounds);
        let turn = DQuat::from_axis_angle(placement.up.normalize_or(DVec3::Y), TAU * turns);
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

fn check_each(cameras: &[StoredCamera], load: &LoadOptions) -> Result<()> {
    let check = |(index, camera): (usize, &StoredCamera)| {
        camera.check(&load.placement, load.view.size).with_context(|| format!("cameras[{index}]"))
    };
    cameras.iter().enumerate().try_for_each(check)
}

/// Reads a file of `{"version": 1, "cameras": [...]}`. What a camera leaves out will come from `load`.
pub fn read_cameras(path: &Path, load: &LoadOptions) -> Result<Vec<StoredCamera>, Error> {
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
        check_each(&cameras, load)?;
        Ok(cameras)
    };
    Ok(parse().with_context(|| path.display().to_string())?)
}
