//! `claykiln batch`: many pictures from one process. `docs/guide/batch.md` is its manual.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Result, ensure};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use claykiln::batch::{self, BatchOptions, Cameras, MAX_VIEWS, Shard, Summary};

use crate::{
    options::{Sampling, Settings, finite},
    picture_files::{COLOR_ENDINGS, LABEL_ENDINGS, LABELS_HEADING},
    progress::{Terminal, say},
};

pub const EXAMPLES: &str = "\
Examples:
  claykiln batch models --out thumbnails --size 256x256 --background transparent
  claykiln batch model.glb --out views --turntable 120 --depth --ids --metadata
  claykiln batch room.glb --out views --cameras cameras.json
  claykiln batch walker.glb --out frames --frames 60 --until 2
  claykiln batch files.txt --out views --turntable 24 --shard 0/8";

#[derive(Args)]
pub struct Arguments {
    /// Scenes, folders of .gltf and .glb files at any depth, and .txt files that list either.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Do only part I of N, counted from 0. The parts may share one folder.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Draw one picture of this scene alone, and write nothing.
    #[arg(long, hide = true)]
    trial: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    views: ViewOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
struct Layout {
    /// The folder for the pictures and the report.
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// `exr` is linear, with no tone curve.
    #[arg(long, default_value = "png", value_parser = PossibleValuesParser::new(COLOR_ENDINGS))]
    format: String,
    /// Metres along the view axis, in NAME.depth.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    depth: bool,
    /// The glTF node's index + 1, in NAME.ids.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    ids: bool,
    /// Shading normals in world space, in NAME.normals.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    normals: bool,
    /// Pixels moved since 1/60 s earlier, in NAME.motion.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    motion: bool,
    /// The camera's intrinsics and pose, and the name of each id's node, in NAME.json.
    #[arg(long, help_heading = LABELS_HEADING)]
    metadata: bool,
    /// The labels' ending.
    #[arg(long, value_name = "FORMAT", default_value = "npy", help_heading = LABELS_HEADING)]
    #[arg(value_parser = PossibleValuesParser::new(LABEL_ENDINGS))]
    label_format: String,
}

#[derive(Args)]
#[command(next_help_heading = "Views of each scene")]
struct ViewOptions {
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

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let options = arguments.options()?;
    if let Some(scene) = &arguments.trial {
        return Ok(batch::try_scene(&options, scene)?);
    }
    let Summary { drawn, finished_before, failed, warnings, report, .. } =
        batch::run(&options, &Terminal::start())?;
    say(format_args!(
        "pictures drawn: {drawn}, finished before: {finished_before}, failed: {failed}; \
         warnings: {warnings}; {:.1} s",
        started.elapsed().as_secs_f64()
    ));
    ensure!(failed == 0, "not every picture was drawn; see {}", report.display());
    Ok(())
}

impl Arguments {
    fn options(&self) -> Result<BatchOptions> {
        let Self { layout, views, .. } = self;
        let mut options = BatchOptions::new(self.inputs.clone(), &layout.out);
        (options.load, options.renderer) =
            (self.settings.for_loading(), self.settings.for_renderer());
        self.sampling.apply(&mut options.load.view);
        let view = &mut options.load.view;
        (view.labels.depth, view.labels.ids) = (layout.depth, layout.ids);
        (view.labels.normals, view.labels.motion) = (layout.normals, layout.motion);
        view.linear_color = layout.format == "exr";
        (options.labels_as_exr, options.metadata) = (layout.label_format == "exr", layout.metadata);
        options.cameras = match (&views.cameras, views.turntable) {
            (Some(path), _) => Cameras::Listed(batch::read_cameras(path, &options.load)?),
            (_, Some(count)) => Cameras::Turntable(count),
            (None, None) => Cameras::One,
        };
        (options.frames, options.until_s, options.shard) = (views.frames, views.until, self.shard);
        options.trial = Some(this_command_on);
        Ok(options)
    }
}

/// This command again, to draw one picture of `scene` and write nothing.
fn this_command_on(scene: &Path) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg("batch")
        .arg(OsString::from_iter(["--trial=".as_ref(), scene.as_os_str()]))
        .args(std::env::args_os().skip(2));
    Ok(command)
}
