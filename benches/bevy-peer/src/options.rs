//! The command line.

use std::path::PathBuf;

use bevy::math::UVec2;

pub const USAGE: &str = "usage: bevy-peer SCENE.glb [options]
  --size WxH                  target size (1920x1080)
  --frames N                  timed frames, 1/60 s apart, at most 2048 (600)
  --warmup N                  untimed frames, spread over the whole animation (60)
  --shadows on|off            sun shadows, 4 cascades of 2048 px (on)
  --shadow-distance M         where the last cascade ends (200)
  --occlusion on|off          two-phase occlusion culling for the camera (off)
  --shadow-occlusion on|off   the same for the shadow cascades (off)
  --prepass on|off            depth prepass; --occlusion on implies it (off)
  --cpu-culling on|off        frustum culling on the CPU as well as on the GPU (on)
  --static-transforms on|off  skip unchanged subtrees in transform propagation (on)
  --threads N                 compute threads; 0 is Bevy's default (0)
  --png FILE                  after timing, save one frame
  --png-time S                that frame's animation time (2)";

/// One query set holds two timestamps for every frame.
const MAX_FRAMES: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

#[derive(Clone)]
pub struct Options {
    pub scene: PathBuf,
    pub size: UVec2,
    pub frames: u32,
    pub warmup: u32,
    pub shadows: bool,
    pub shadow_distance: f32,
    pub occlusion: bool,
    pub shadow_occlusion: bool,
    pub prepass: bool,
    pub cpu_culling: bool,
    pub static_transforms: bool,
    pub threads: usize,
    pub png: Option<PathBuf>,
    pub png_time: f32,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let scene = args.next().filter(|arg| !arg.starts_with("--"));
        let scene = scene.ok_or("the first argument must be a scene")?;
        let mut options = Self {
            scene: std::fs::canonicalize(&scene).map_err(|error| format!("{scene}: {error}"))?,
            size: UVec2::new(1920, 1080),
            frames: 600,
            warmup: 60,
            shadows: true,
            shadow_distance: 200.0,
            occlusion: false,
            shadow_occlusion: false,
            prepass: false,
            cpu_culling: true,
            static_transforms: true,
            threads: 0,
            png: None,
            png_time: 2.0,
        };
        while let Some(flag) = args.next() {
            let value = args.next().ok_or(format!("{flag} needs a value"))?;
            options.set(&flag, &value).ok_or(format!("bad option: {flag} {value}"))?;
        }
        options.prepass |= options.occlusion;
        Ok(options)
    }

    fn set(&mut self, flag: &str, value: &str) -> Option<()> {
        let switch = match value {
            "on" => Some(true),
            "off" => Some(false),
            _ => None,
        };
        let positive = |text: &str| text.parse::<u32>().ok().filter(|&n| n > 0);
        match flag {
            "--size" => {
                let (width, height) = value.split_once('x')?;
                self.size = UVec2::new(positive(width)?, positive(height)?);
            }
            "--frames" => self.frames = positive(value).filter(|&n| n <= MAX_FRAMES)?,
            "--warmup" => self.warmup = positive(value)?,
            "--shadows" => self.shadows = switch?,
            "--shadow-distance" => {
                self.shadow_distance = value.parse().ok().filter(|&metres| metres > 10.0)?;
            }
            "--occlusion" => self.occlusion = switch?,
            "--shadow-occlusion" => self.shadow_occlusion = switch?,
            "--prepass" => self.prepass = switch?,
            "--cpu-culling" => self.cpu_culling = switch?,
            "--static-transforms" => self.static_transforms = switch?,
            "--threads" => self.threads = value.parse().ok()?,
            "--png" => self.png = Some(value.into()),
            "--png-time" => self.png_time = value.parse().ok()?,
            _ => return None,
        }
        Some(())
    }
}
