//! The `claykiln` command. `docs/reference/command-line.md` is its manual.

mod batch;
mod bench;
mod capture;
mod compare;
mod completions;
mod doctor;
mod inspect;
mod options;
mod outputs;
mod picture_files;
mod pipelines;
mod process;
mod progress;
mod quality;
mod render;
mod statistics;
mod view;

use std::{process::ExitCode, time::Instant};

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  claykiln render demo:plaza -o plaza.png                 a first picture, with no file
  claykiln render model.glb -o a.png --depth depth.npy    a picture and its depth
  claykiln batch models --out thumbnails --size 256x256   every model in a folder
  claykiln view model.glb                                 look round it in a window
  claykiln doctor                                         is the GPU found?

`claykiln COMMAND --help` lists a command's options.";

/// Draws glTF scenes from the GPU, with or without a display.
#[derive(Parser)]
#[command(name = "claykiln", version, after_help = EXAMPLES)]
enum Command {
    /// Draw one finished picture, and its labels.
    #[command(after_help = render::EXAMPLES)]
    Render(render::Arguments),
    /// Draw many scenes or cameras in one process; a rerun skips what is finished.
    #[command(after_help = batch::EXAMPLES)]
    Batch(batch::Arguments),
    /// Time frames.
    Bench(bench::Arguments),
    /// Show a scene in a window.
    View(view::Arguments),
    /// Look inside a frame, in a browser.
    Inspect(inspect::Arguments),
    /// Build every pipeline ahead of time, into the cache.
    Pipelines(pipelines::Arguments),
    /// Measure how far two pictures differ; exit 1 past the threshold.
    Compare(compare::Arguments),
    /// List the devices, and say what to install.
    Doctor(doctor::Arguments),
    /// Print a shell's completions.
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Arguments),
}

/// Mesa's layer that orders devices looks for a Wayland display, and prints an error on a server that has
/// no place for one. With no desktop and no wish of the user's, it has nothing to order them by.
#[allow(unsafe_code, reason = "the layer can be turned off only through the environment")]
fn keep_mesa_from_seeking_a_desktop() {
    let reasons = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if cfg!(target_os = "linux") && reasons.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: it is called before any other thread is started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    let started = Instant::now();
    keep_mesa_from_seeking_a_desktop();
    let outcome = match Command::parse() {
        Command::Render(arguments) => render::run(&arguments, started),
        Command::Batch(arguments) => batch::run(&arguments, started),
        Command::Bench(arguments) => bench::run(&arguments, started),
        Command::View(arguments) => view::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Pipelines(arguments) => pipelines::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    progress::say(format_args!("error: {error:#}"));
    ExitCode::from(if matches!(error.downcast_ref(), Some(claykiln::Error::Usage(_))) {
        2
    } else {
        1
    })
}
