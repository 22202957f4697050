//! The colour before the tone curve.

use claykiln_golden::scenes;
use claykiln_scene::{glam::Vec4, view::Background};

use crate::device::{Draw, Renderer};

on_every_device!(linear_colour_is_the_references, only_a_frame_that_asks_has_the_pass);

fn linear_colour_is_the_references(renderer: &mut Renderer) {
    for (name, background, samples) in [
        ("tone_aces", Background::Environment, 1),
        ("blending", Background::Transparent, 2),
        ("blending", Background::Color([200, 30, 90]), 3),
    ] {
        let (scene, mut view) = (scenes::find(name).unwrap().build)();
        (view.background, view.samples) = (background, samples);
        (view.linear_color, view.exposure_stops) = (true, 3.0);
        let expected = claykiln_reference::render(&scene, &view).unwrap().linear_color;
        let actual = renderer.draw(&scene, &view).linear_color;
        assert!(actual.len() == expected.len() && actual.iter().any(|pixel| pixel.x > 2.0));

        // Radiance is kept as half floats, and a sample on an outline may fall to either side.
        let agree = |(a, b): &(&Vec4, &Vec4)| (*a - *b).abs().cmple(0.01 * (*b + 0.1)).all();
        let agreeing = actual.iter().zip(&expected).filter(agree).count();
        assert!(agreeing * 100 >= expected.len() * 99, "{name}: {agreeing} of {}", expected.len());
    }
}

fn only_a_frame_that_asks_has_the_pass(renderer: &mut Renderer) {
    let (scene, mut view) = (scenes::find("tone_aces").unwrap().build)();
    let [(asked, more), (plain, dispatches)] = [true, false].map(|linear_color| {
        view.linear_color = linear_color;
        (renderer.draw(&scene, &view), renderer.stats().dispatches)
    });
    assert_eq!(more, dispatches + 1);
    assert!(plain.linear_color.is_empty() && plain.color == asked.color);
}
