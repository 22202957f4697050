//! The `claykiln` command. `docs/command-line.md` is its manual.

#![forbid(unsafe_code)]

mod bench;
mod capture;
mod compare;
mod doctor;
mod inspect;
mod labels;
mod options;
mod outputs;
mod pipelines;
mod process;
mod progress;
mod render;
mod session;
mod shot;
mod statistics;
mod view;

use std::{process::ExitCode, time::Instant};

use clap::Parser;

/// Draws glTF scenes from the GPU, with or without a display.
#[derive(Parser)]
#[command(name = "claykiln", version, after_help = "Try: claykiln render demo:plaza -o plaza.png")]
enum Command {
    /// Draw one finished picture, and its labels.
    Render(render::Arguments),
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
}

fn main() -> ExitCode {
    let started = Instant::now();
    let outcome = match Command::parse() {
        Command::Render(arguments) => render::run(&arguments, started),
        Command::Bench(arguments) => bench::run(&arguments, started),
        Command::View(arguments) => view::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Pipelines(arguments) => pipelines::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<options::WrongUsage>() { 2 } else { 1 })
}
