//! `render`'s labels, read back by each format's own library.

use exr::prelude::read_first_flat_layer_from_file;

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
