//! What a frame says of itself, held against answers worked out here.

use std::collections::HashSet;

use claykiln_golden::{
    inputs::sweep,
    scenes::{SceneBuilder, material},
};
use claykiln_render::{
    debug::{DebugView, Debugging, Subject},
    inspect::{Fate, FrameReport},
};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, UVec2},
    picture::Picture,
    scene::{NodeId, Scene},
    view::{Camera, Shadows, View},
};
use pollster::block_on;

use crate::{
    device::{Draw, Renderer, assert_identical},
    forward, pictures,
};

on_every_device!(
    each_object_has_the_fate_that_its_place_gives_it,
    a_clear_pane_is_said_to_cast_no_shadow,
    a_pixel_names_its_meshlet_or_its_batch,
    a_frozen_camera_shows_what_it_would_draw,
    overdraw_counts_the_layers,
    each_debug_view_and_image_is_a_picture_of_its_own,
);

struct Yard {
    scene: Scene,
    view: View,
    wall: NodeId,
    hidden: NodeId,
    aside: NodeId,
    speck: NodeId,
    turned: NodeId,
    pane: NodeId,
}

/// Seen from 10 m up +Z, with a wall at the origin.
fn yard() -> Yard {
    let mut stage = SceneBuilder::sunlit();
    let mut object = |shape, at| stage.object(shape, material(|_| ()), at);
    let wall = object(shapes::quad([5.0, 4.0]), [0.0; 3]);
    let hidden = object(shapes::cuboid([1.0; 3]), [0.0, 0.0, -4.5]);
    let aside = object(shapes::cuboid([1.0; 3]), [12.0, 0.0, 0.0]);
    let speck = object(shapes::cuboid([0.001; 3]), [0.0, 0.0, 2.0]);
    let mut away = shapes::quad([1.0; 2]);
    away.indices.reverse();
    let turned = object(away, [-3.5, 0.0, 0.0]);
    let pane = stage.object(shapes::quad([1.0; 2]), forward::glass(), [3.5, 0.0, 0.0]);
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 10.0], [0.0; 3]);
    view.shadows = Shadows::Within(30.0);
    Yard { scene, view, wall, hidden, aside, speck, turned, pane }
}

/// The report of a frame that follows others of the same view.
pub fn report(
    renderer: &mut Renderer,
    scene: &Scene,
    view: &View,
    subject: Option<Subject>,
) -> FrameReport {
    (0..2).for_each(|_| renderer.submit(scene, view).unwrap());
    renderer.inspect(subject);
    renderer.submit(scene, view).unwrap();
    block_on(renderer.finish()).unwrap();
    renderer.take_report(scene).unwrap()
}

fn debugged(renderer: &mut Renderer, scene: &Scene, view: &View, debugging: Debugging) -> Picture {
    renderer.set_debugging(debugging);
    let picture = renderer.draw(scene, view);
    renderer.set_debugging(Debugging::default());
    picture
}

fn showing(show: DebugView) -> Debugging {
    Debugging { show: Some(show), ..Debugging::default() }
}

fn each_object_has_the_fate_that_its_place_gives_it(renderer: &mut Renderer) {
    let yard = yard();
    let mut fates = |node| {
        let mut subjects =
            report(renderer, &yard.scene, &yard.view, Some(Subject::Node(node))).subjects;
        assert_eq!(
            (subjects.len(), subjects[0].node, subjects[0].views.len()),
            (1, node.index(), 5)
        );
        subjects.remove(0).views.into_iter().map(|view| view.fate).collect::<Vec<_>>()
    };
    assert_eq!(fates(yard.wall)[0].to_string(), "Drawn, with 2 triangles. Meshlets: 1 drawn.");
    assert_eq!(fates(yard.pane)[0], Fate::DrawnForward);
    assert_eq!(fates(yard.speck)[0], Fate::TooSmall);
    assert_eq!(
        fates(yard.turned)[0].to_string(),
        "Its box passed, but no meshlet did. Meshlets: 1 facing away."
    );
    let Fate::Occluded { nearest_m, occluder_m, .. } = fates(yard.hidden)[0] else {
        panic!("not occluded")
    };
    assert!((nearest_m - 14.0).abs() < 0.01 && (occluder_m - 10.0).abs() < 0.01);

    let aside = fates(yard.aside);
    let Fate::OutsideFrustum { plane, by_m } = &aside[0] else { panic!("{aside:?}") };
    // Its nearest corner is 11.5 m to the right and 10.5 m ahead.
    let half_angle = (20_f32.to_radians().tan() * 4.0 / 3.0).atan();
    assert!(
        plane == "right"
            && (by_m - (11.5 * half_angle.cos() - 10.5 * half_angle.sin())).abs() < 0.01
    );
    assert!(aside.iter().any(|fate| matches!(fate, Fate::ShadowsNothing { .. })), "{aside:?}");
}

fn a_clear_pane_is_said_to_cast_no_shadow(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    let clear = material(|it| (it.metallic, it.transmission.strength) = (0.0, 1.0));
    let pane = stage.object(shapes::quad([1.0; 2]), clear, [0.0; 3]);
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 4.0], [0.0; 3]);
    view.shadows = Shadows::Within(30.0);
    let views = report(renderer, &scene, &view, Some(Subject::Node(pane))).subjects.remove(0).views;
    let fates = Vec::from_iter(views.into_iter().map(|view| view.fate));
    assert_eq!(fates[0], Fate::DrawnForward);
    assert_eq!(fates[1..], vec![Fate::CastsNoShadow; 4]);
}

fn a_pixel_names_its_meshlet_or_its_batch(renderer: &mut Renderer) {
    let Yard { scene, view, pane, .. } = yard();
    let mut at = |scene: &Scene, view: &View, x, y| {
        report(renderer, scene, view, Some(Subject::Pixel(UVec2::new(x, y)))).subjects.pop()
    };
    assert_eq!([at(&scene, &view, 1, 1), at(&scene, &view, 9999, 1)], [None, None]);
    let blended = at(&scene, &view, 138, 60).unwrap();
    assert_eq!(
        (blended.node, &*blended.batch, blended.pixel),
        (pane.index(), "camera blended, call 0", None)
    );
    assert!(blended.pipeline.unwrap().contains("ForwardShade"));

    let mut stage = SceneBuilder::default();
    stage.object(shapes::sphere(1.0, 64), material(|_| ()), [0.0; 3]);
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 20.0], [0.0; 3]);
    let [full, coarse] = [0.0, 2.0].map(|error_px| {
        view.lod_error_px = error_px;
        at(&scene, &view, 80, 60).unwrap().pixel.unwrap()
    });
    assert!((full.lod, full.error) == (0, 0.0) && coarse.lod > 0 && coarse.meshlet < full.meshlet);
}

fn a_frozen_camera_shows_what_it_would_draw(renderer: &mut Renderer) {
    let Yard { scene, mut view, wall, hidden, aside, pane, .. } = yard();
    let frozen = Debugging { culling_camera: Some(view.camera), ..Debugging::default() };
    assert_identical(
        &renderer.draw(&scene, &view),
        &debugged(renderer, &scene, &view, frozen.clone()),
        "frozen in place",
    );

    view.camera = Camera::look_at(
        DVec3::new(12.0, 14.0, 16.0),
        DVec3::X * 5.0,
        DVec3::Y,
        view.camera.projection,
    );
    let shows = |picture: Picture| {
        [wall, pane, hidden, aside]
            .map(|node| picture.ids.contains(&scene.node(node).unwrap().label))
    };
    assert_eq!(shows(debugged(renderer, &scene, &view, frozen)), [true, true, false, false]);
    assert_eq!(shows(renderer.draw(&scene, &view)), [true; 4]);
}

fn overdraw_counts_the_layers(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    // Each is too narrow to hide the next, and they all cover the middle.
    for layer in 0..9 {
        stage.object(
            shapes::quad([0.4 + 0.4 * layer as f32; 2]),
            material(|_| ()),
            [0.0, 0.0, -0.01 * f64::from(layer)],
        );
    }
    let (scene, view) = stage.seen_from([0.0, 0.0, 6.0], [0.0; 3]);
    let picture = debugged(renderer, &scene, &view, showing(DebugView::Overdraw));
    let mut colors = picture.color[60 * 160..][..80].to_vec();
    colors.dedup();
    let [_, [r1, _, b1, _], .., [r9, _, b9, _]] = colors[..] else { panic!("{colors:?}") };
    assert!(colors.len() == 10 && b1 > 2 * r1 && r9 > 2 * b9, "{colors:?}");
}

fn each_debug_view_and_image_is_a_picture_of_its_own(renderer: &mut Renderer) {
    let (mut scene, mut view) = pictures::demo_at("plaza", [160, 90]);
    forward::add_ball(&mut scene, forward::glass());
    // The camera has gone left, so all that it sees has moved right.
    let mut earlier = view.camera;
    earlier.world_from_view.translation += 0.3 * earlier.world_from_view.x_axis;
    (view.labels.motion, view.earlier_camera) = (true, Some(earlier));
    let plain = renderer.draw(&scene, &view).color;
    let images = report(renderer, &scene, &view, None).images.into_iter().map(|image| image.name);
    let wanted = ["radiance", "mirror radiance", "shadow_maps", "irradiance_map"];
    let images: Vec<_> =
        images.filter(|name| wanted.contains(&name.as_str())).map(DebugView::Image).collect();
    assert_eq!(images.len(), wanted.len());
    let mut seen = HashSet::from([plain.clone()]);
    for show in sweep(DebugView::ALL.into_iter().chain(images), 4) {
        let picture = debugged(renderer, &scene, &view, showing(show.clone()));
        let [red, green, ..] = picture.color[85 * 160 + 80];
        assert!(
            show != DebugView::Motion || (red > 160 && green.abs_diff(128) < 8),
            "{red} {green}"
        );
        let colors: HashSet<_> = picture.color.iter().collect();
        assert!(colors.len() > 3 && seen.insert(picture.color.clone()), "{show:?}");
    }
    assert!(renderer.draw(&scene, &view).color == plain);
}
