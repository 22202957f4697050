//! How near the default picture is to a path tracer's, on the corpus. `cargo xtask fidelity` draws every case.

use claykiln_golden::inputs::sweep;
use image::{Rgba, RgbaImage, imageops};

use crate::corpus::{Case, RASTERISERS};

/// The published pictures are reductions, and the corpus asks for one of at least this much.
const SCALE: u64 = 2;

/// Laid over white by its encoded values, as the published distances are.
fn over_white(image: &RgbaImage) -> RgbaImage {
    let mut white = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
    for (target, &Rgba([r, g, b, alpha])) in white.pixels_mut().zip(image.pixels()) {
        let laid = |value: u8| 255.0 - f32::from(255 - value) * f32::from(alpha) / 255.0;
        target.0[..3].copy_from_slice(&[r, g, b].map(|value| laid(value).round() as u8));
    }
    white
}

fn flip(truth: &RgbaImage, picture: &RgbaImage) -> f32 {
    let (width, height) = truth.dimensions();
    let reduced = imageops::resize(&over_white(picture), width, height, imageops::Lanczos3);
    claykiln_compare::images(truth, &reduced).unwrap().distances.mean_flip
}

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn print_row(name: &str, distances: [Option<f32>; 4]) {
    let cells = distances.map(|it| it.map_or("-".into(), |distance| format!("{distance:.4}")));
    println!("| {name} | {} |", cells.join(" | "));
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn on_the_corpus_the_median_distance_to_the_path_tracer_is_below_every_published_rasterisers() {
    let cases = Case::all();
    println!("\n| Mean FLIP | Claykiln | {} |\n{}|", RASTERISERS.join(" | "), "| --- ".repeat(5));
    let mut rows = Vec::new();
    for case in sweep(cases.iter().filter(|case| case.json["path_tracer"].is_string()), 7) {
        let truth = over_white(&case.path_traced());
        let [viewer, three, filament] = RASTERISERS.map(|peer| {
            case.json["references"].get(peer).map(|_| flip(&truth, &case.published(peer)))
        });
        let row = [Some(flip(&truth, &case.draw(SCALE, "--exposure 0"))), viewer, three, filament];
        print_row(case.json["name"].as_str().unwrap(), row);
        rows.push(row);
    }
    let medians =
        [0, 1, 2, 3].map(|column| median(rows.iter().filter_map(|row| row[column]).collect()));
    print_row("**Median**", medians.map(Some));
    assert!(medians[1..].iter().all(|&published| medians[0] < published));
}
