//! `claykiln pipelines`: fills the cache, so that a later run compiles nothing.

use std::{num::NonZeroUsize, path::PathBuf, time::Instant};

use anyhow::Result;
use clap::{Args, value_parser};
use claykiln::{Backend, Renderer};
use claykiln_plan::pipeline_sort::{BuildOptions, BuildReport, Order};
use serde::Serialize;

use crate::{
    options::{DeviceOptions, Names, Reading, SWITCH, one_of},
    outputs,
    progress::Terminal,
};

const ORDERS: Names<Order> = &[("clones-last", Order::ClonesLast), ("adjacent", Order::Adjacent)];
/// Ten times Detroit's. The list of them takes about half a gigabyte.
const MAX_SYNTHETIC: i64 = 1_000_000;
const MAX_THREADS: i64 = 1024;

#[derive(Args)]
pub struct Arguments {
    /// A .gltf or .glb file, or demo:NAME.
    #[arg(value_name = "SCENE", required_unless_present = "synthetic")]
    source: Option<PathBuf>,
    /// Request this many for made-up material graphs, with a new shape of graph for every 48.
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_SYNTHETIC))]
    synthetic: Option<u32>,
    /// Where to build those that differ from another only in their render state.
    #[arg(long, default_value = "clones-last", value_parser = one_of(ORDERS))]
    order: Order,
    /// How many to build at once [default: one for each core].
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS))]
    threads: Option<u32>,
    /// `off` builds one for each render state, even where the device can set that as it draws.
    #[arg(long, default_value = "on", value_parser = one_of(SWITCH), action = clap::ArgAction::Set)]
    dynamic_state: bool,
    /// Print the figures as JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Serialize)]
struct Figures<'a> {
    /// Rises when a key changes its meaning or goes. Keys may be added without that.
    version: u32,
    backend: &'a str,
    device: &'a str,
    #[serde(flatten)]
    report: &'a BuildReport,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let progress = Terminal::start();
    let read = |source: &PathBuf| {
        claykiln::load::scene(source, &arguments.reading.for_import(), &progress)
    };
    let scene = arguments.source.as_ref().map(read).transpose()?;

    progress.stage("opening the device");
    let mut wanted = arguments.device.for_renderer();
    // No other backend keeps what it builds.
    wanted.backend.get_or_insert(Backend::Vulkan);
    let mut renderer = Renderer::new(&wanted)?;

    let mut options = BuildOptions::default();
    options.threads = arguments.threads.and_then(|count| NonZeroUsize::new(count as usize));
    (options.order, options.static_state) = (arguments.order, !arguments.dynamic_state);
    options.discard = true;
    let show = progress.stage("building pipelines");
    let (synthetic, started) = (arguments.synthetic.unwrap_or(0) as usize, Instant::now());
    let mut report =
        renderer.build_pipelines(scene.as_ref(), synthetic, &options, &|done, all| {
            show(done as f32 / all as f32);
        })?;
    // With the time that it took to list them.
    report.seconds = started.elapsed().as_secs_f64();
    drop(progress);

    let device = renderer.device();
    let figures =
        Figures { version: 1, backend: device.backend, device: &device.name, report: &report };
    outputs::print(&if arguments.json { outputs::json(&figures)? } else { in_words(&figures) })
}

fn in_words(Figures { device, report, .. }: &Figures) -> String {
    let BuildReport { requested, created, unique_shaders, threads, seconds, cache, .. } = report;
    let cache = format!("{cache:?}").to_lowercase();
    format!(
        "{requested} pipelines requested, {created} created from {unique_shaders} shaders on {device}\n\
         {seconds:.2} s on {threads} threads; the cache was {cache}\n"
    )
}
