//! What is particular to wgpu. The contract that every backend keeps is tested in `tests/`.

use claykiln_plan::{BufferDescription, BufferId, Pass, Readback, Work};
use pollster::block_on;

use super::*;

fn open() -> WgpuBackend {
    block_on(WgpuBackend::open(None)).expect("a device is needed")
}

/// Clears a new buffer of 16 bytes, and reads `read_bytes` of it.
fn clear_and_read(read_bytes: u64) -> FramePlan {
    let buffer = BufferId(0);
    FramePlan {
        buffers: vec![(buffer, BufferDescription { name: "words", bytes: 16 })],
        passes: vec![Pass { name: "clear", work: Work::Clear { target: buffer.into() } }],
        readbacks: vec![Readback::Buffer { buffer, offset: 0, bytes: read_bytes }],
        retired: vec![buffer.into()],
        ..Default::default()
    }
}

#[test]
fn a_backend_draws_on_another_thread_than_opened_it() {
    let mut backend = open();
    let drawn = std::thread::spawn(move || {
        let mut results = FrameResults::default();
        backend.submit(&clear_and_read(16)).unwrap();
        block_on(backend.finish()).unwrap();
        assert!(backend.collect(&mut results).unwrap());
        results.readbacks
    });
    assert_eq!(drawn.join().unwrap(), [[0; 16]]);
}

#[test]
fn a_refused_plan_fails_that_call_and_every_later_one() {
    let mut backend = open();
    let error = backend.submit(&clear_and_read(32)).unwrap_err();
    assert!(matches!(&error, DeviceError::Driver(why) if why.contains("overrun")), "{error}");
    assert_eq!(backend.submit(&clear_and_read(16)), Err(error.clone()));
    assert_eq!(backend.collect(&mut FrameResults::default()), Err(error.clone()));
    assert_eq!(block_on(backend.finish()), Err(error));
}

#[test]
fn a_device_lost_with_a_frame_in_flight_is_an_error() {
    let mut backend = open();
    backend.submit(&clear_and_read(16)).unwrap();
    backend.device.destroy();
    assert!(matches!(block_on(backend.finish()), Err(DeviceError::Lost(_))));
    assert!(matches!(backend.submit(&clear_and_read(16)), Err(DeviceError::Lost(_))));
}

#[test]
fn a_device_lost_between_frames_is_an_error() {
    let mut backend = open();
    backend.device.destroy();
    let drawn = backend.submit(&clear_and_read(16)).and_then(|()| block_on(backend.finish()));
    assert!(matches!(drawn, Err(DeviceError::Lost(_))), "{drawn:?}");
}
