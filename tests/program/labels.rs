//! `render`'s labels, linear colour and metadata, read back by each format's own library.

use claykiln::glam::{DMat4, DVec3};
use exr::prelude::read_first_flat_layer_from_file;
use serde_json::{Value, json};

use crate::folder::*;

/// Half a second in, the square covers columns 24 to 31 and rows 12 to 19, and moves 8 pixels a second.
const INSIDE: usize = 13 * 48 + 30;
const OUTSIDE: usize = 13 * 48 + 22;

fn assert_label(values: &[f64], expected: &[f64]) {
    assert_eq!(values.len(), 48 * 32 * expected.len());
    let pixel = |index: usize| &values[index * expected.len()..][..expected.len()];
    let is_near = pixel(INSIDE).iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3);
    assert!(is_near, "{:?} is not {expected:?}", pixel(INSIDE));
    assert!(pixel(OUTSIDE).iter().all(|&value| value == 0.0));
}

fn npy<T: npyz::Deserialize + Into<f64>>(folder: &Folder, name: &str, shape: &[u64]) -> Vec<f64> {
    let bytes = folder.read(name);
    let array = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(array.shape(), shape);
    array.into_vec::<T>().unwrap().into_iter().map(Into::into).collect()
}

fn exr(folder: &Folder, name: &str, channels: &[&str]) -> Vec<f64> {
    let layer = read_first_flat_layer_from_file(folder.path(name)).unwrap().layer_data;
    assert_eq!((layer.size.width(), layer.channel_data.list.len()), (48, channels.len()));
    let value = |name: &str, pixel| {
        let channel = layer.channel_data.list.iter().find(|channel| channel.name.eq(name));
        f64::from(channel.unwrap().sample_data.value_by_flat_index(pixel).to_f32())
    };
    (0..48 * 32).flat_map(|pixel| channels.iter().map(move |name| value(name, pixel))).collect()
}

#[test]
fn npy_labels_hold_the_planes_depth_id_normal_and_motion_on_every_backend() {
    let folder = Folder::new();
    for backend in ["reference", "vulkan", "wgpu"] {
        folder.run(&format!(
            "render square.gltf -o a.png --backend {backend} --size 48x32 --time 0.5 --samples 2 \
             --depth d.npy --ids i.npy --normals n.NPY --motion m.npy --stats a.json"
        ));
        assert_eq!(folder.json("a.json")["backend"], backend);
        assert_label(&npy::<f32>(&folder, "d.npy", &[32, 48]), &[4.0]);
        assert_label(&npy::<u32>(&folder, "i.npy", &[32, 48]), &[2.0]);
        assert_label(&npy::<f32>(&folder, "n.NPY", &[32, 48, 3]), &[0.0, 0.0, 1.0]);
        assert_label(&npy::<f32>(&folder, "m.npy", &[32, 48, 2]), &[8.0 / 60.0, 0.0]);
    }
}

#[test]
fn exr_labels_hold_the_same() {
    let folder = Folder::new();
    folder
        .draw("square.gltf", "--time 0.5 --depth d.exr --ids i.exr --normals n.exr --motion m.exr");
    assert_label(&exr(&folder, "d.exr", &["Z"]), &[4.0]);
    assert_label(&exr(&folder, "i.exr", &["id"]), &[2.0]);
    assert_label(&exr(&folder, "n.exr", &["R", "G", "B"]), &[0.0, 0.0, 1.0]);
    assert_label(&exr(&folder, "m.exr", &["R", "G"]), &[8.0 / 60.0, 0.0]);
}

#[test]
fn a_rising_camera_moves_the_picture_down() {
    let folder = Folder::new();
    folder.draw("square.gltf", "--time 0.5 --animation rise --motion m.npy");
    let motion = npy::<f32>(&folder, "m.npy", &[32, 48, 2]);
    let [right, down] = motion.as_chunks().0[22 * 48 + 24];
    assert!(right.abs() < 1e-3 && (down - 8.0 / 60.0).abs() < 1e-3, "{right} {down}");
}

#[test]
fn depth_unprojects_onto_a_known_plane_through_off_centre_non_square_intrinsics() {
    let folder = Folder::new();
    for backend in ["reference", "vulkan", "wgpu"] {
        folder.run(&format!(
            "render square.gltf -o a.png --backend {backend} --size 48x32 --post off \
             --eye 2,1,3 --target 0.3,0.2,0 --intrinsics 52,31,17.25,11.5 \
             --depth d.npy --metadata m.json --stats a.json"
        ));
        assert_eq!(folder.json("a.json")["backend"], backend);
        let camera = &folder.json("m.json")["camera"];
        assert_eq!(camera["intrinsics"], json!({"fx": 52.0, "fy": 31.0, "cx": 17.25, "cy": 11.5}));
        let rows = serde_json::from_value(camera["world_from_camera"].clone()).unwrap();
        let world_from_camera = DMat4::from_cols_array_2d(&rows).transpose();

        let mut covered = 0;
        for (at, depth) in npy::<f32>(&folder, "d.npy", &[32, 48]).into_iter().enumerate() {
            let [x, y] = [at % 48, at / 48].map(|place| place as f64 + 0.5);
            let ray = DVec3::new((x - 17.25) / 52.0, (11.5 - y) / 31.0, -1.0);
            let ray = world_from_camera.transform_vector3(ray);
            let eye = DVec3::new(2.0, 1.0, 3.0);
            let within_square = 1.0 - (eye - ray * eye.z / ray.z).abs().max_element();
            assert!(within_square.abs() < 0.01 || (depth > 0.0) == (within_square > 0.0), "{at}");
            if depth > 0.0 {
                covered += 1;
                let point = eye + depth * ray;
                assert!(point.z.abs() < 1e-4, "{backend}: pixel {at} is at {point}");
            }
        }
        assert!(covered > 300, "{backend}: {covered}");
    }
}

#[test]
fn the_metadata_is_version_1() {
    let (folder, mut scene) = (Folder::new(), square());
    scene["nodes"][1]["name"] = "tile \"é\"\n".into();
    scene["nodes"].as_array_mut().unwrap().push(json!({"mesh": 0}));
    folder.write("named.gltf", scene.to_string());
    let camera = "--eye 0.5,0,4 --target 0.5,0,3 --intrinsics 32,16,20,9";
    folder.draw("named.gltf", &format!("{camera} --time 0.5 --metadata m.json"));
    let mut fixture: Value =
        serde_json::from_str(include_str!("fixtures/metadata-1.json")).unwrap();
    // A version may gain keys.
    fixture["exposure"] = 0.0.into();
    assert_eq!(folder.json("m.json"), fixture);
}

#[test]
fn an_exr_picture_is_exposed_linear_light_with_premultiplied_alpha() {
    let folder = Folder::new();
    for backend in ["reference", "vulkan"] {
        folder.run(&format!(
            "render square.gltf -o a.exr --backend {backend} --size 48x32 --samples 4 --bloom 0 \
             --eye 1,1,4 --exposure 3 --tonemap aces --background transparent"
        ));
        let values = exr(&folder, "a.exr", &["R", "G", "B", "A"]);
        let pixels = values.as_chunks::<4>().0;
        assert!(pixels.iter().all(|&pixel| pixel == [8.0 * pixel[3], 0.0, 0.0, pixel[3]]));
        let has_alpha = |alpha| pixels.iter().any(|pixel| pixel[3] == alpha);
        assert!([0.0, 0.5, 1.0].into_iter().all(has_alpha), "{backend}");
    }
}
