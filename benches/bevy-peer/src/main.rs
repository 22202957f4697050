//! Renders a benchmark scene with Bevy, without a window, and prints its timings as one JSON line.

mod meter;
mod options;
mod stage;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use bevy::{
    app::PluginsState,
    asset::AssetMetaCheck,
    light::{DirectionalLightShadowMap, GlobalAmbientLight},
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        extract_resource::ExtractResourcePlugin,
        renderer::{RenderAdapterInfo, RenderDevice, RenderGraph, RenderGraphSystems},
        settings::WgpuSettings,
        view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
    },
    time::TimeUpdateStrategy,
    transform::systems::StaticTransformOptimizations,
    window::ExitCondition,
};

use meter::{Frame, Meter, Results, end_frame, report, write_timestamp};
use options::{Options, USAGE};
use stage::{load_scene, seek};

const STEP_SECONDS: f32 = 1.0 / 60.0;

fn main() {
    let started = Instant::now();
    let result = Options::parse(std::env::args().skip(1))
        .map_err(|error| format!("{error}\n{USAGE}"))
        .and_then(|options| run(&options, started));
    if let Err(error) = result {
        eprintln!("error: {error}");
        // Pipelines may still be compiling, so the driver's exit handlers must not run.
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(1) };
    }
}

fn run(options: &Options, started: Instant) -> Result<(), String> {
    let results = Results::default();
    let mut app = build_app(options, results.clone())?;

    let target = Image::new_target_texture(
        options.size.x,
        options.size.y,
        wgpu::TextureFormat::Rgba8UnormSrgb,
        None,
    );
    let target = app.world_mut().resource_mut::<Assets<Image>>().add(target);
    let duration = load_scene(&mut app, options, target.clone())?;
    let step = |app: &mut App, frame: Frame, seconds: f32| {
        seek(app.world_mut(), seconds % duration);
        app.insert_resource(frame);
        update(app)
    };

    while results.first_frame.get().is_none() {
        step(&mut app, Frame::Settling, 0.0)?;
    }
    // The warm-up runs the animation backwards, so it sees everything and ends at time 0.
    for remaining in (0..options.warmup).rev() {
        let seconds = duration * remaining as f32 / options.warmup as f32;
        step(&mut app, Frame::Warmup { remaining }, seconds)?;
    }
    for index in 0..options.frames {
        step(&mut app, Frame::Timed { index }, index as f32 * STEP_SECONDS)?;
    }
    let end = options.frames as f32 * STEP_SECONDS;
    while results.timings.get().is_none() {
        step(&mut app, Frame::Untimed, end)?;
    }
    let adapter = app.world().resource::<RenderAdapterInfo>();
    report(options, adapter, started, &results);

    if let Some(path) = &options.png {
        step(&mut app, Frame::Untimed, options.png_time)?;
        let saved = Arc::new(AtomicBool::new(false));
        let flag = saved.clone();
        app.world_mut()
            .spawn(Screenshot::image(target))
            .observe(save_to_disk(path.clone()))
            .observe(move |_: On<ScreenshotCaptured>| flag.store(true, Ordering::Relaxed));
        while !saved.load(Ordering::Relaxed) {
            step(&mut app, Frame::Untimed, options.png_time)?;
        }
    }
    Ok(())
}

fn update(app: &mut App) -> Result<(), String> {
    app.update();
    match app.should_exit() {
        Some(exit) => Err(format!("Bevy stopped: {exit:?}")),
        None => Ok(()),
    }
}

fn build_app(options: &Options, results: Results) -> Result<App, String> {
    let mut gpu = WgpuSettings { backends: Some(wgpu::Backends::VULKAN), ..default() };
    // Only Direct3D 12 needs this pass over the indirect draws.
    gpu.instance_flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);

    let mut pools = TaskPoolOptions::default();
    if options.threads > 0 {
        pools.compute.min_threads = options.threads;
        pools.compute.max_threads = options.threads;
    }
    let folder = options.scene.parent().ok_or("the scene is not a file")?;

    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins
            .set(LogPlugin { level: Level::WARN, ..default() })
            .set(TaskPoolPlugin { task_pool_options: pools })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(AssetPlugin {
                file_path: folder.to_string_lossy().into_owned(),
                meta_check: AssetMetaCheck::Never,
                ..default()
            })
            .set(RenderPlugin { render_creation: gpu.into(), ..default() }),
        ExtractResourcePlugin::<Frame>::default(),
    ))
    .insert_resource(Frame::Untimed)
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP_SECONDS)))
    .insert_resource(ClearColor(Color::linear_rgb(0.35, 0.55, 0.85)))
    .insert_resource(GlobalAmbientLight { brightness: 0.3, ..default() })
    .insert_resource(DirectionalLightShadowMap { size: 2048 })
    .insert_resource(if options.static_transforms {
        StaticTransformOptimizations::Enabled
    } else {
        StaticTransformOptimizations::Disabled
    });

    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();

    let render_app = app.sub_app_mut(RenderApp);
    let device = render_app.world().resource::<RenderDevice>();
    let meter = Meter::new(device, options.frames, results)?;
    render_app
        .insert_resource(meter)
        .add_systems(
            RenderGraph,
            (
                write_timestamp::<0>
                    .after(RenderGraphSystems::Begin)
                    .before(RenderGraphSystems::Render),
                write_timestamp::<1>
                    .after(RenderGraphSystems::Render)
                    .before(RenderGraphSystems::Submit),
            ),
        )
        .add_systems(Render, end_frame.in_set(RenderSystems::Cleanup));
    app.cleanup();
    Ok(app)
}
