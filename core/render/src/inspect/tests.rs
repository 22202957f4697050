//! Captures of every version.

use std::collections::HashMap;

use claykiln_scene::{
    environment::Environment,
    view::{Camera, Intrinsics, Projection, View},
};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::*;

const VERSION_1: &[u8] = include_bytes!("capture-1.json");

#[test]
fn a_capture_keeps_a_calibrated_lens() {
    let mut view = View::new(
        Camera::look_at(DVec3::Z, DVec3::ZERO, DVec3::Y, Projection::perspective(1.0, 0.1)),
        [64, 64],
    )
    .plain();
    view.size = [32, 16].into();
    let intrinsics = Intrinsics::new([30.0, 12.0], [11.0, 3.0], [32, 16]);
    view.camera.projection = Projection::pinhole(intrinsics, 0.5);
    let text = serde_json::to_string(&CapturedView::from(&view)).unwrap();
    let read: CapturedView = serde_json::from_str(&text).unwrap();
    assert_eq!(read.lit_by(view.environment).unwrap().camera, view.camera);
}

/// `old` is a view of version 1.
fn assert_has_the_cameras_of(old: &Value, view: &CapturedView) {
    let view = view.lit_by(Environment::uniform(Vec3::ZERO)).unwrap();
    let pose = |it: Camera| json!([it.eye(), it.forward() + 0.0, it.world_from_view.y_axis + 0.0]);
    assert_eq!(
        (pose(view.camera), json!(view.size)),
        (json!([old["eye"], old["forward"], old["up"]]), old["size"].clone())
    );
    assert_eq!(json!(view.earlier_camera.map(pose)), old["earlier_pose"]);
    let (lens, (kind, old)) =
        (view.camera.projection, old["lens"].as_object().unwrap().iter().next().unwrap());
    assert_eq!(json!(lens.depth_range()), json!([old["near"], old["far"]]));
    let number = |key: &str| old[key].as_f64().unwrap();
    match &**kind {
        "perspective" => assert!(
            (lens.half_height_at(1.0) - (number("vertical_fov_rad") / 2.0).tan()).abs() < 1e-12
        ),
        "orthographic" => assert_eq!(lens.half_height_at(1.0), number("half_height")),
        _ => assert_eq!(
            json!(lens.intrinsics(view.size).map(|it| [it.focal_px, it.centre_px])),
            json!([old["focal_px"], old["centre_px"]])
        ),
    }
}

#[test]
fn a_capture_of_version_2_opens_whole() {
    let capture = Capture::from_json(include_bytes!("capture-2.json")).unwrap();
    assert_eq!(capture, Capture::from_json(VERSION_1).unwrap());
}

#[track_caller]
fn assert_opens_whole(text: &[u8]) -> Capture {
    let capture = Capture::from_json(text).unwrap();
    let [stored, written] = [text, capture.to_json().unwrap().as_bytes()].map(|text| {
        let mut json: Value = serde_json::from_slice(text).unwrap();
        json["png"].take();
        json["version"].take();
        let view = json["view"].as_object_mut().unwrap();
        view.retain(|key, _| {
            !["size", "eye", "forward", "up", "lens", "earlier_pose", "camera", "earlier_camera"]
                .contains(&&**key)
        });
        json
    });
    assert_eq!(written, stored);
    assert_has_the_cameras_of(
        &serde_json::from_slice::<Value>(text).unwrap()["view"],
        &capture.view,
    );
    capture
}

/// One file can hold only one of each choice, so the others stand beside it, by their places.
#[test]
fn every_choice_in_a_capture_of_version_1_opens_whole() {
    let choices: HashMap<&str, Vec<Value>> =
        serde_json::from_str(include_str!("capture-1-choices.json")).unwrap();
    for (place, choices) in choices {
        for choice in choices {
            let mut file: Value = serde_json::from_slice(VERSION_1).unwrap();
            *file.pointer_mut(place).unwrap() = choice;
            assert_opens_whole(file.to_string().as_bytes());
        }
    }
}

#[test]
fn a_capture_of_version_1_opens_whole() {
    let capture = assert_opens_whole(VERSION_1);
    assert_eq!(capture.picture.color, [[255, 0, 0, 255], [0, 0, 255, 128]]);
    let from_windows =
        format!("\u{feff}{}", String::from_utf8_lossy(VERSION_1).replace('\n', "\r\n"));
    assert_eq!(Capture::from_json(from_windows.as_bytes()).unwrap(), capture);
}

#[test]
fn a_file_that_is_no_capture_or_is_too_new_is_refused_by_its_cause() {
    let text = String::from_utf8_lossy(VERSION_1);
    for (file, expected) in [
        (
            r#"{"asset": {"version": "2.0"}}"#.into(),
            "not a Claykiln capture: missing field `format`",
        ),
        (text[..text.len() / 2].to_owned(), "not a Claykiln capture: EOF"),
        (
            text.replace(r#""version": 1"#, r#""version": 3"#),
            "of version 3, and this release reads up to 2",
        ),
        (text.replace(r#""size": [2, 1]"#, r#""size": [3, 1]"#), "not of the view's size"),
        (text.replace(r#""samples": 4"#, r#""samples": 4096"#), "4096 samples"),
        (text.replace("iVBOR", "*"), "picture is invalid"),
    ] {
        let error = Capture::from_json(file.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
