//! The governor on simulated devices, whose costs follow from each view and not from the levels' guesses.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Mutex},
    time::Duration,
};

use claykiln_plan::backend::FRAMES_IN_FLIGHT;
use claykiln_scene::{
    environment::Environment,
    view::{Camera, Effects, Focus, Occlusion, Projection, ShadowDetail, View},
};
use glam::{DMat3, DVec3, Vec3};

use super::{levels::LEVELS, *};

const BUDGET_MS: f64 = 1e3 / 60.0;
const TOP: u32 = Preset::Ultra.level();

fn lavish() -> View {
    let camera =
        Camera::look_at(DVec3::Z, DVec3::ZERO, DVec3::Y, Projection::perspective(1.0, 0.1));
    let mut view = View::lit_by(Environment::uniform(Vec3::ONE), camera, [16, 9]).plain();
    view.effects = Effects::STANDARD;
    (view.effects.shutter_s, view.effects.focus) = (0.01, Some(Focus::new(2.0, 2.0)));
    (view.shadowed_lamps, view.draw_distance, view.lod_error_px) = (8, Some(100.0), 0.5);
    view
}

/// Every knob, as a number that is greater for a better picture.
fn knobs(view: &View) -> [f32; 12] {
    let Effects { ambient_occlusion, subsurface, bloom, shutter_s, focus, .. } = view.effects;
    [
        view.render_scale,
        view.lod_error_px.recip(),
        (view.shadow_detail as u8).into(),
        (view.shadow_interval as f32).recip(),
        view.shadowed_lamps as f32,
        view.density,
        view.draw_distance.unwrap_or(f32::MAX),
        (ambient_occlusion as u8).into(),
        subsurface.into(),
        bloom,
        shutter_s,
        focus.is_some().into(),
    ]
}

/// The shares of a full frame that go to what no knob moves, to pixels, to geometry and to lamps.
type Mix = [f64; 4];
const MIXES: [Mix; 4] =
    [[0.1, 0.5, 0.3, 0.1], [0.05, 0.95, 0.0, 0.0], [0.3, 0.1, 0.6, 0.0], [0.1, 0.3, 0.1, 0.5]];

fn cost_share([fixed, pixels, geometry, lamps]: Mix, view: &View) -> f64 {
    let [scale, lod, detail, rate, lamp_count, density, _, occlusion, skin, ..] =
        knobs(view).map(f64::from);
    let shadows = (0.5 + 0.25 * detail) * (0.4 + 0.6 * rate);
    fixed
        + pixels * scale * scale * (0.7 + 0.1 * occlusion + 0.1 * skin)
        + geometry * (lod / 2.0).powf(0.3) * (0.5 + 0.5 * density) * (0.5 + 0.5 * shadows)
        + lamps * lamp_count.min(4.0) / 4.0
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Device {
    mix: Mix,
    has_timestamps: bool,
    has_vsync: bool,
}

const USUAL: Device = Device { mix: MIXES[0], has_timestamps: true, has_vsync: true };

fn devices() -> impl Iterator<Item = Device> {
    let kinds = [(true, true), (true, false), (false, true), (false, false)];
    let of_mix = move |mix| {
        kinds.map(|(has_timestamps, has_vsync)| Device { mix, has_timestamps, has_vsync })
    };
    MIXES.into_iter().flat_map(of_mix)
}

#[derive(Clone, Default)]
struct Sensor(Arc<Mutex<(f64, u32)>>);

impl Thermometer for Sensor {
    fn heat(&mut self) -> Option<f32> {
        let (heat, readings) = &mut *self.0.lock().unwrap();
        *readings += 1;
        Some(*heat as f32)
    }
}

struct Frame {
    time_s: f64,
    level: u32,
    is_late: bool,
}

struct Simulation {
    device: Device,
    governor: Governor,
    view: View,
    /// The GPU's time and the time until the next, for each frame whose results have yet to come.
    in_flight: VecDeque<[f64; 2]>,
    frames: Vec<Frame>,
    time_s: f64,
    noise: fastrand::Rng,
    /// The heat that a GPU which never idles would come to.
    full_heat: f64,
    sensor: Sensor,
}

impl Simulation {
    fn new(device: Device) -> Self {
        let sensor = Sensor::default();
        Self {
            device,
            governor: Governor::new(60.0, Preset::Ultra).unwrap().with_thermometer(sensor.clone()),
            view: lavish(),
            in_flight: [[0.0; 2]; FRAMES_IN_FLIGHT].into(),
            frames: Vec::new(),
            time_s: 0.0,
            noise: fastrand::Rng::with_seed(1),
            full_heat: 0.0,
            sensor,
        }
    }

    /// `load` is the top level's time over the budget. Gives the view that was drawn.
    fn frame(&mut self, load: f64) -> View {
        const THERMAL_LAG_S: f64 = 30.0;
        let [gpu_ms, wall_ms] = self.in_flight.pop_front().unwrap();
        let gpu_ms = self.device.has_timestamps.then_some(gpu_ms);
        let view = self.governor.adapt(&self.view, Duration::from_secs_f64(wall_ms / 1e3), gpu_ms);
        let budgets = load * cost_share(self.device.mix, &view) * (0.97 + 0.06 * self.noise.f64());
        let waited = if self.device.has_vsync { budgets.ceil() } else { budgets };
        self.in_flight.push_back([budgets, waited].map(|it| it * BUDGET_MS));
        self.frames.push(Frame {
            time_s: self.time_s,
            level: self.governor.level(),
            is_late: waited > 1.1,
        });
        self.time_s += waited * BUDGET_MS / 1e3;
        let heat = &mut self.sensor.0.lock().unwrap().0;
        *heat +=
            (self.full_heat * budgets / waited - *heat) * waited * BUDGET_MS / 1e3 / THERMAL_LAG_S;
        view
    }

    fn run_until(&mut self, end_s: f64, load: f64) {
        while self.time_s < end_s {
            self.frame(load);
        }
    }

    fn during(&self, span: Range<f64>) -> Vec<&Frame> {
        self.frames.iter().filter(|frame| span.contains(&frame.time_s)).collect()
    }

    fn changes(&self, span: Range<f64>) -> usize {
        self.during(span).windows(2).filter(|pair| pair[0].level != pair[1].level).count()
    }

    fn late_share(&self, span: Range<f64>) -> f64 {
        let frames = self.during(span);
        frames.iter().filter(|frame| frame.is_late).count() as f64 / frames.len() as f64
    }

    fn reasons(&self) -> Vec<Reason> {
        self.governor.decisions().map(|decision| decision.reason).collect()
    }

    fn story(&self) -> String {
        let told = self.governor.decisions().map(|it| format!("{:.2} s: {}", it.time_s, it.level));
        format!("{:?} {:?}", self.device, Vec::from_iter(told))
    }
}

/// Each device, after a light load has become each of several heavy ones at 5 s, until `end_s`.
fn after_load_steps(end_s: f64) -> impl Iterator<Item = Simulation> {
    devices().flat_map(move |device| {
        [1.15, 1.4, 1.7, 2.0].map(|load| {
            let mut simulation = Simulation::new(device);
            simulation.run_until(5.0, 0.6);
            simulation.run_until(end_s, load);
            simulation
        })
    })
}

#[test]
fn after_a_step_in_the_load_it_settles_within_a_second() {
    for it in after_load_steps(9.0) {
        assert_eq!(it.changes(0.0..5.0), 0, "{}", it.story());
        assert_eq!((it.late_share(6.0..9.0), it.changes(6.0..9.0)), (0.0, 0), "{}", it.story());
    }
}

#[test]
fn under_a_steady_load_it_does_not_oscillate_and_gives_away_little() {
    for it in after_load_steps(160.0) {
        // Twice a minute it may try the level above, and come back.
        assert!(
            it.changes(100.0..160.0) <= 4 && it.late_share(10.0..160.0) < 0.02,
            "{}",
            it.story()
        );
        let gpu_ms = it.in_flight[0][0];
        assert!(gpu_ms > 0.5 * BUDGET_MS, "{gpu_ms} {}", it.story());
    }
}

#[test]
fn when_the_load_drops_it_recovers() {
    for mut it in after_load_steps(60.0) {
        let is_blind = it.device.has_vsync && !it.device.has_timestamps;
        it.run_until(if is_blind { 96.0 } else { 62.0 }, 0.6);
        assert_eq!(it.governor.level(), TOP, "{}", it.story());
    }
}

#[test]
fn spikes_change_nothing() {
    for device in devices() {
        let mut it = Simulation::new(device);
        for frame in 0..3000 {
            it.frame(if frame % 97 < 2 { 12.0 } else { 0.8 });
        }
        assert_eq!(it.reasons(), [], "{}", it.story());
    }
}

#[test]
fn a_late_frame_in_every_four_is_no_spike() {
    let mut it = Simulation::new(USUAL);
    (0..90).for_each(|frame| _ = it.frame(if frame % 4 == 0 { 1.7 } else { 0.8 }));
    assert_eq!(it.reasons(), [Reason::Slow]);
}

#[test]
fn a_load_that_no_level_carries_leaves_it_at_the_lowest() {
    let mut it = Simulation::new(USUAL);
    it.run_until(60.0, 9.0);
    assert_eq!((it.governor.level(), it.changes(2.0..60.0)), (0, 0));
}

#[test]
fn a_device_that_would_throttle_is_held_below_that_until_it_cools() {
    for has_timestamps in [true, false] {
        let mut it = Simulation::new(Device { has_timestamps, ..USUAL });
        (it.full_heat, it.sensor.0.lock().unwrap().0) = (1.6, 0.5);
        for second in 0..600 {
            it.run_until(second.into(), 0.8);
            assert!(it.sensor.0.lock().unwrap().0 < 1.0, "{}", it.story());
        }
        assert!(it.reasons().contains(&Reason::Heat) && it.governor.level() < TOP);
        assert_eq!(
            (it.changes(200.0..600.0), it.late_share(0.0..600.0)),
            (0, 0.0),
            "{}",
            it.story()
        );
        assert!(it.sensor.0.lock().unwrap().1 <= 600, "it is read once a second");
        it.full_heat = 0.6;
        it.run_until(720.0, 0.8);
        assert_eq!(it.governor.level(), TOP, "{}", it.story());
    }
}

#[test]
fn fast_motion_coarsens_meshes_only_on_a_device_that_is_short_of_time() {
    for (load, factor) in [(0.5, 1.0), (1.5, 2.0)] {
        let mut it = Simulation::new(USUAL);
        it.run_until(2.0, load);
        let mut turn = |rad_s: f64| {
            for _ in 0..60 {
                it.view.camera.world_from_view.matrix3 *= DMat3::from_rotation_y(rad_s / 60.0);
                it.frame(load);
            }
            let of_level = LEVELS[it.governor.level() as usize].limit(&it.view).lod_error_px;
            it.frame(load).lod_error_px / of_level
        };
        assert_eq!([0.3, 2.0, 0.0].map(&mut turn), [1.0, factor, 1.0]);
        assert_eq!(it.reasons().contains(&Reason::Motion), factor > 1.0);
    }
}

#[test]
fn each_level_gives_less_than_the_next_and_none_more_than_the_view_asks_for() {
    let mut modest = lavish();
    (modest.effects, modest.render_scale, modest.density) = (Effects::NONE, 0.6, 0.3);
    (modest.shadow_detail, modest.shadow_interval) = (ShadowDetail::Low, 9);
    (modest.shadowed_lamps, modest.draw_distance, modest.lod_error_px) = (0, None, 5.0);
    for view in [lavish(), modest] {
        let ladder = LEVELS.each_ref().map(|level| knobs(&level.limit(&view)));
        assert_eq!(ladder[TOP as usize], knobs(&view));
        for pair in ladder.windows(2) {
            assert!(pair[0].iter().zip(pair[1]).all(|(&below, above)| below <= above), "{pair:?}");
            assert!(pair[0] != pair[1] || view.effects.ambient_occlusion == Occlusion::Off);
        }
    }
    let [least, most] = [&LEVELS[0].limit(&lavish()), &lavish()].map(knobs);
    assert!(least.iter().zip(most).all(|(&least, most)| least < most), "every knob moves");
}

#[test]
fn it_stays_under_its_ceiling_whatever_it_is_told_and_refuses_a_rate_that_is_none() {
    let (mut governor, view) = (Governor::new(60.0, Preset::Medium).unwrap(), lavish());
    for gpu_ms in [0.0, f64::NAN, -1.0, f64::INFINITY].repeat(200) {
        let limited = governor.adapt(&view, Duration::from_millis(2), Some(gpu_ms));
        assert_eq!(knobs(&limited), knobs(&Preset::Medium.limit(&view)));
    }
    let refusal = |fps| Governor::new(fps, Preset::Low).unwrap_err().to_string();
    assert_eq!(refusal(0.0), "invalid frame rate: 0 is not a number above zero");
    assert!(refusal(f32::NAN).contains("NaN"));
}
