//! Measures frames, on the render thread, and prints the figures.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use bevy::{
    prelude::*,
    render::{
        batching::gpu_preprocessing::GpuPreprocessingSupport,
        extract_resource::ExtractResource,
        render_resource::PipelineCache,
        renderer::{PendingCommandBuffers, RenderDevice, RenderQueue},
    },
};

use crate::options::Options;

const FRAMES_IN_FLIGHT: usize = 2;
/// Loading is over once no pipeline has been pending for this many frames.
const SETTLED_FRAMES: usize = 8;

/// What a frame is for. It travels to the render world with the frame.
#[derive(Resource, ExtractResource, Clone, Copy)]
pub enum Frame {
    Untimed,
    Settling,
    Warmup { remaining: u32 },
    Timed { index: u32 },
}

/// What the render thread tells the main thread.
#[derive(Clone, Default)]
pub struct Results {
    pub first_frame: Arc<OnceLock<Instant>>,
    pub timings: Arc<OnceLock<Timings>>,
}

pub struct Timings {
    frame_ms: Vec<f64>,
    gpu_ms: Vec<f64>,
    gpu_wait: Duration,
    cpu: Duration,
    gpu_culling: bool,
    frames_with_pending_pipelines: u32,
}

#[derive(Resource)]
pub struct Meter {
    results: Results,
    frames: u32,
    queries: wgpu::QuerySet,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// When the GPU finished each frame of the current run without pending pipelines.
    settled: Vec<Instant>,
    /// The end of the warm-up, then the end of each timed frame.
    frame_ends: Vec<Instant>,
    cpu_at_start: Duration,
    gpu_wait: Duration,
    /// CPU time that the driver burns while waiting for the GPU; not counted as Bevy's.
    gpu_wait_cpu: Duration,
    frames_with_pending_pipelines: u32,
}

impl Meter {
    pub fn new(device: &RenderDevice, frames: u32, results: Results) -> Result<Self, String> {
        let timestamps = wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        if !device.features().contains(timestamps) {
            return Err("the adapter has no timestamp queries".into());
        }
        let queries = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * frames,
        };
        Ok(Self {
            results,
            frames,
            queries: device.wgpu_device().create_query_set(&queries),
            in_flight: VecDeque::new(),
            settled: Vec::new(),
            frame_ends: Vec::new(),
            cpu_at_start: Duration::ZERO,
            gpu_wait: Duration::ZERO,
            gpu_wait_cpu: Duration::ZERO,
            frames_with_pending_pipelines: 0,
        })
    }

    /// Waits until at most `limit` frames are unfinished on the GPU.
    fn throttle(&mut self, device: &RenderDevice, limit: usize) {
        let (start, cpu) = (Instant::now(), cpu_time(libc::CLOCK_THREAD_CPUTIME_ID));
        while self.in_flight.len() > limit {
            wait(device, self.in_flight.pop_front());
        }
        self.gpu_wait += start.elapsed();
        self.gpu_wait_cpu += cpu_time(libc::CLOCK_THREAD_CPUTIME_ID) - cpu;
    }

    fn read_gpu_ms(&self, device: &RenderDevice, queue: &RenderQueue) -> Vec<f64> {
        let size = 16 * u64::from(self.frames);
        let buffer = |usage| {
            device.wgpu_device().create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let resolved = buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let readable = buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let mut encoder = device.create_command_encoder(&default());
        encoder.resolve_query_set(&self.queries, 0..2 * self.frames, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);
        queue.submit([encoder.finish()]);
        readable.map_async(wgpu::MapMode::Read, .., |result| {
            result.expect("mapping the timestamps");
        });
        wait(device, None);

        let ms_per_tick = f64::from(queue.get_timestamp_period()) / 1e6;
        let bytes = readable.get_mapped_range(..);
        let (ticks, _) = bytes.as_chunks::<8>();
        ticks
            .chunks_exact(2)
            .map(|pair| u64::from_ne_bytes(pair[1]).wrapping_sub(u64::from_ne_bytes(pair[0])))
            .map(|elapsed| elapsed as f64 * ms_per_tick)
            .collect()
    }
}

fn wait(device: &RenderDevice, submission_index: Option<wgpu::SubmissionIndex>) {
    let until = wgpu::PollType::Wait { submission_index, timeout: None };
    device.poll(until).expect("waiting for the GPU");
}

/// Puts a timestamp before (0) or after (1) the frame's passes, in the same submission.
pub fn write_timestamp<const EDGE: u32>(
    frame: Res<Frame>,
    meter: Res<Meter>,
    device: Res<RenderDevice>,
    mut pending: ResMut<PendingCommandBuffers>,
) {
    if let Frame::Timed { index } = *frame {
        let mut encoder = device.create_command_encoder(&default());
        encoder.write_timestamp(&meter.queries, 2 * index + EDGE);
        let earlier = pending.take();
        pending.push(earlier.into_iter().chain([encoder.finish()]));
    }
}

pub fn end_frame(
    frame: Res<Frame>,
    mut meter: ResMut<Meter>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    pipelines: Res<PipelineCache>,
    preprocessing: Res<GpuPreprocessingSupport>,
) {
    meter.in_flight.push_back(queue.submit([]));
    let pending = pipelines.waiting_pipelines().next().is_some();
    match *frame {
        Frame::Settling => {
            meter.throttle(&device, 0);
            if pending {
                meter.settled.clear();
            } else {
                meter.settled.push(Instant::now());
            }
            if meter.settled.len() == SETTLED_FRAMES {
                // The run's first frame was prepared while pipelines were still pending.
                meter.results.first_frame.get_or_init(|| meter.settled[1]);
            }
        }
        Frame::Warmup { remaining: 0 } => {
            meter.throttle(&device, 0);
            meter.gpu_wait = Duration::ZERO;
            meter.gpu_wait_cpu = Duration::ZERO;
            meter.cpu_at_start = cpu_time(libc::CLOCK_PROCESS_CPUTIME_ID);
            meter.frame_ends.push(Instant::now());
        }
        Frame::Untimed | Frame::Warmup { .. } => meter.throttle(&device, FRAMES_IN_FLIGHT),
        Frame::Timed { index } => {
            let last = index + 1 == meter.frames;
            meter.throttle(&device, if last { 0 } else { FRAMES_IN_FLIGHT });
            meter.frame_ends.push(Instant::now());
            meter.frames_with_pending_pipelines += u32::from(pending);
            if last {
                let cpu = cpu_time(libc::CLOCK_PROCESS_CPUTIME_ID) - meter.cpu_at_start;
                let spans = meter.frame_ends.windows(2);
                meter.results.timings.get_or_init(|| Timings {
                    frame_ms: spans.map(|ends| ms(ends[1] - ends[0])).collect(),
                    gpu_ms: meter.read_gpu_ms(&device, &queue),
                    gpu_wait: meter.gpu_wait,
                    cpu: cpu.saturating_sub(meter.gpu_wait_cpu),
                    gpu_culling: preprocessing.is_culling_supported(),
                    frames_with_pending_pipelines: meter.frames_with_pending_pipelines,
                });
            }
        }
    }
}

fn cpu_time(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writes.
    assert_eq!(unsafe { libc::clock_gettime(clock, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn peak_rss_mib() -> f64 {
    // SAFETY: `rusage` is plain data, and `usage` is valid for writes.
    let kib = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage.ru_maxrss
    };
    kib as f64 / 1024.0
}

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

pub fn report(options: &Options, adapter: &wgpu::AdapterInfo, started: Instant, results: &Results) {
    let timings = results.timings.wait();
    let frames = f64::from(options.frames);
    // The first intervals fill the GPU's queue and the last one drains it. The mean needs them;
    // as single frame times they mean nothing.
    let all = &timings.frame_ms;
    let steady = all.get(FRAMES_IN_FLIGHT..all.len() - 1);
    let mut sorted = steady.filter(|s| !s.is_empty()).unwrap_or(all).to_vec();
    sorted.sort_by(f64::total_cmp);
    let percentile = |share: f64| sorted[(share * sorted.len() as f64).ceil() as usize - 1];
    let mean = |values: &[f64]| values.iter().sum::<f64>() / frames;
    let text = |value: &str| format!("{value:?}");
    let number = |value: f64| format!("{value:.3}");
    let scene = options.scene.file_name().unwrap_or_default();
    let first_frame = *results.first_frame.wait() - started;
    let threads = bevy::tasks::ComputeTaskPool::get().thread_num();
    let incomplete = timings.frames_with_pending_pipelines;

    let fields = [
        ("scene", text(&scene.to_string_lossy())),
        ("adapter", text(&adapter.name)),
        ("driver", text(&adapter.driver_info)),
        ("size", options.size.to_string()),
        ("frames", options.frames.to_string()),
        ("shadows", options.shadows.to_string()),
        ("shadow_distance", options.shadow_distance.to_string()),
        ("occlusion", options.occlusion.to_string()),
        ("shadow_occlusion", options.shadow_occlusion.to_string()),
        ("prepass", options.prepass.to_string()),
        ("cpu_culling", options.cpu_culling.to_string()),
        ("gpu_culling", timings.gpu_culling.to_string()),
        ("static_transforms", options.static_transforms.to_string()),
        ("threads", threads.to_string()),
        ("frames_with_pending_pipelines", incomplete.to_string()),
        ("first_frame_ms", number(ms(first_frame))),
        ("frame_ms_mean", number(mean(all))),
        ("frame_ms_p50", number(percentile(0.5))),
        ("frame_ms_p99", number(percentile(0.99))),
        ("gpu_ms_mean", number(mean(&timings.gpu_ms))),
        ("gpu_wait_ms_mean", number(ms(timings.gpu_wait) / frames)),
        ("cpu_ms_per_frame", number(ms(timings.cpu) / frames)),
        ("peak_rss_mib", number(peak_rss_mib())),
    ];
    let fields = fields.map(|(key, value)| format!("\"{key}\":{value}"));
    println!("{{{}}}", fields.join(","));
}
