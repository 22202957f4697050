//! A scene with more textures than the arrays of descriptors hold.

use std::num::NonZeroU32;

use claykiln_golden::scenes::{SceneBuilder, material};
use claykiln_render::{
    choices::{Choices, Descriptors, DrawPath},
    error::RenderError,
};
use claykiln_scene::{
    demo::shapes,
    glam::Vec3,
    graph::{Graph, Op, Output},
    scene::Scene,
    view::View,
};
use pollster::block_on;

use crate::device::{Device, Draw, assert_identical};

const PANELS: u8 = 24;
/// A view shows at most three panels.
const SLOTS: u32 = 4;

/// Panels along +X, each of its own colour. Half have a graph that reads a volume and a cube too.
fn gallery() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    for index in 0..PANELS {
        let mut texture = |height, blue| {
            stage.texture([1, height], |_| [10 * index, 255 - 10 * index, blue, 255])
        };
        let mut surface = material(|m| m.base_color_texture = Some(texture(1, 0)));
        if index % 2 == 1 {
            let graph = Graph::builder()
                .node("volume", Op::Image3d, [("file", "volume".into())])
                .node("cube", Op::ImageCube, [("file", "cube".into())])
                .node(
                    "both",
                    Op::Mix,
                    [
                        ("fg", "volume".into()),
                        ("bg", "cube".into()),
                        ("mix", Vec3::splat(f32::from(index) / f32::from(PANELS)).into()),
                    ],
                )
                .output(Output::Emissive, "both");
            surface.graph = Some(graph.build().unwrap());
            surface.graph_textures =
                [("volume".into(), texture(2, 0)), ("cube".into(), texture(6, 255))].into();
        }
        stage.object(shapes::quad([0.9; 2]), surface, [f64::from(index), 0.0, 0.0]);
    }
    stage.seen_from([0.0, 0.0, 2.0], [0.0; 3])
}

#[test]
fn it_draws_as_if_they_all_fitted_while_those_in_view_do() {
    let (scene, mut view) = gallery();
    for (device, path, descriptors) in [
        (Device::Compute, DrawPath::Clay, Descriptors::Delta),
        (Device::Hardware, DrawPath::Batched, Descriptors::Full),
    ] {
        let roomy = Choices { path: Some(path), ..Choices::default() };
        let tight = Choices { descriptors, descriptor_capacity: NonZeroU32::new(SLOTS), ..roomy };
        let [mut roomy, mut tight] = [roomy, tight].map(|choices| device.open_with(choices));
        // Steps and jumps, with frames in flight between the pictures.
        for places in [
            [0.0, 0.4, 0.9, 1.6],
            [2.5, 20.0, 9.3, 9.8],
            [21.0, 1.0, 21.0, 1.0],
            [5.0, 6.0, 7.0, 8.0],
        ] {
            for x in places {
                view.camera.world_from_view.translation.x = x;
                tight.submit(&scene, &view).unwrap();
            }
            let actual = block_on(tight.picture()).unwrap();
            assert_identical(&roomy.draw(&scene, &view), &actual, "with few slots");

            let mut wide = view.clone();
            wide.camera.world_from_view.translation.z = 20.0;
            assert!(matches!(tight.submit(&scene, &wide), Err(RenderError::TooLarge { .. })));
        }
    }
}
