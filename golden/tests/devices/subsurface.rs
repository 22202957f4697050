//! Light spreads below a surface as far as its profile says, and none is made or lost.

use std::f32::consts::PI;

use claykiln_golden::scenes::{self, SceneBuilder};
use claykiln_scene::{
    demo::shapes,
    glam::{Vec3, Vec4},
    scene::Scene,
};

use crate::device::{Draw, Renderer, head_on};

on_every_device!(
    an_edge_of_light_spreads_by_the_profile_and_keeps_its_energy,
    light_does_not_cross_to_a_surface_far_behind,
    the_pass_runs_only_where_it_is_needed_and_builds_no_pipeline,
);

const SIDE: u32 = 96;
const DISTANCES_PX: Vec3 = Vec3::new(4.0, 2.0, 0.0);

/// A matte wall that is lit on the left and dark on the right, where it lies `setback` further away.
fn half_lit_wall(distances_px: Vec3, setback: f64) -> Scene {
    let mut stage = SceneBuilder::default();
    let dark = Some(stage.texture([1, 1], |_| [0; 4]));
    for (occlusion, at) in [(None, [-1.0, 0.0, 0.0]), (dark, [1.0, 0.0, -setback])] {
        let wax = scenes::material(|m| {
            (m.occlusion_texture, m.specular.strength) = (occlusion, 0.0);
            m.scattering_distance_m = distances_px * 2.0 / SIDE as f32;
        });
        stage.object(shapes::quad([2.0, 3.0]), wax, at);
    }
    stage.scene
}

fn middle_row(renderer: &mut Renderer, scene: &Scene, samples: u32, is_on: bool) -> Vec<Vec4> {
    let mut view = head_on(SIDE, 1.0);
    (view.samples, view.effects.subsurface) = (samples, is_on);
    renderer.draw(scene, &view).linear_color[(SIDE * SIDE / 2) as usize..][..SIDE as usize].into()
}

/// The share of the profile that lies beyond a straight edge, this many scattering distances away.
fn share_beyond(edge: f32) -> f32 {
    const STEP: f32 = 0.01;
    let ring = |index: u32| {
        let radius = edge + (index as f32 + 0.5) * STEP;
        ((-radius).exp() + (-radius / 3.0).exp()) / 4.0 * (edge / radius).acos() / PI * STEP
    };
    (0..4000).map(ring).sum()
}

fn an_edge_of_light_spreads_by_the_profile_and_keeps_its_energy(renderer: &mut Renderer) {
    let scene = half_lit_wall(DISTANCES_PX, 0.0);
    // Shares come in steps of a tap, which in green weighs up to 0.06. More samples have more taps.
    for (samples, limit) in [(1, 0.07), (8, 0.02)] {
        let [sharp, spread] = [false, true].map(|on| middle_row(renderer, &scene, samples, on));
        let mut worst = 0.0_f32;
        for step in 0..SIDE as usize / 2 {
            let (lit, dark) =
                (spread[SIDE as usize / 2 - 1 - step], spread[SIDE as usize / 2 + step]);
            for channel in 0..2 {
                let share = share_beyond((step as f32 + 0.5) / DISTANCES_PX[channel]);
                worst = worst.max((dark[channel] - share).abs());
                worst = worst.max((1.0 - lit[channel] - share).abs());
            }
        }
        let energy = spread.iter().sum::<Vec4>() / sharp.iter().sum::<Vec4>();
        println!(
            "{}, {samples} samples: {worst:.4} from the profile, energy {energy:.4}",
            renderer.label()
        );
        assert!(worst < limit && energy.abs_diff_eq(Vec4::ONE, 0.002));
        assert!(spread.iter().zip(&sharp).all(|(a, b)| (a.z - b.z).abs() < 0.002), "blue stays");
    }
}

fn light_does_not_cross_to_a_surface_far_behind(renderer: &mut Renderer) {
    let scene = half_lit_wall(DISTANCES_PX, 3.0);
    let [sharp, spread] = [false, true].map(|is_on| middle_row(renderer, &scene, 1, is_on));
    assert!(spread.iter().zip(&sharp).all(|(a, b)| a.abs_diff_eq(*b, 0.002)));
}

fn the_pass_runs_only_where_it_is_needed_and_builds_no_pipeline(renderer: &mut Renderer) {
    for (distances_px, passes) in [(Vec3::ZERO, 0), (DISTANCES_PX, 1)] {
        let scene = half_lit_wall(distances_px, 0.0);
        let [_, (dispatches, built), on] = [false, false, true].map(|is_on| {
            middle_row(renderer, &scene, 1, is_on);
            (renderer.stats().dispatches, renderer.totals().pipelines_created)
        });
        assert_eq!(on, (dispatches + passes, built));
    }
}
