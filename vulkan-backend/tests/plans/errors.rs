//! Each way to fail has its own error.

use claykiln_golden::contract::{SCALE_WGSL, Script, read};
use claykiln_plan::{
    BufferDescription, BufferId, Format, ImageDescription, ImageShape, ImageUse, TableArray,
    TableEntry, Work,
    backend::{Backend, DeviceError, FrameResults},
};
use claykiln_vulkan::{VulkanBackend, devices};
use pollster::block_on;

/// The error from the plan that `write` makes, which every later call must repeat.
fn failure(write: impl FnOnce(&mut Script<VulkanBackend>)) -> DeviceError {
    let mut script = Script::new(super::open());
    write(&mut script);
    let Script { mut backend, plan, .. } = script;
    let error = backend.submit(&plan).unwrap_err();
    assert_eq!(backend.collect(&mut FrameResults::default()), Err(error.clone()));
    assert_eq!(block_on(backend.finish()), Err(error.clone()));
    error
}

#[test]
fn a_device_is_found_by_index_uuid_or_name_and_an_unknown_one_lists_them() {
    let devices = devices().unwrap();
    let first = &devices[0];
    for wanted in ["0", first.uuid.as_ref().unwrap(), &first.name.to_uppercase()] {
        assert_eq!(VulkanBackend::open(Some(wanted)).unwrap().info().name, first.name);
    }
    let names: Vec<_> = devices.into_iter().map(|device| device.name).collect();
    let error = VulkanBackend::open(Some("abacus")).err();
    let Some(DeviceError::NoMatchingDevice { wanted, available, .. }) = error else {
        panic!("{error:?}")
    };
    assert_eq!((&*wanted, available), ("abacus", names));
}

#[test]
fn plans_out_of_order_and_unknown_ids_are_refused() {
    let late = failure(|script| script.plan.number = 2);
    assert_eq!(late, DeviceError::Driver("plan 2 came in place of plan 0".into()));
    let unknown =
        failure(|script| script.pass("clear", Work::Clear { target: BufferId(7).into() }));
    assert_eq!(
        unknown,
        DeviceError::Driver("the plan names buffer 7, which does not exist".into())
    );
}

#[test]
fn a_table_write_of_the_wrong_kind_or_past_the_end_is_refused() {
    let slots = super::open().info().limits.table_slots[0];
    for (array, slot, expected) in
        [(TableArray::Cube, 0, "does not fit"), (TableArray::Flat, slots, "is past")]
    {
        let error = failure(|script| {
            let texture = script.texture(&[0]);
            script.point(array, slot, TableEntry::Image(texture));
        });
        let expected = if slots == 0 { "no descriptor indexing" } else { expected };
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn resources_past_the_limits_are_refused_by_name() {
    let buffer = failure(|script| {
        let bytes = script.backend.info().limits.buffer_bytes + 4;
        script.plan.buffers.push((BufferId(0), BufferDescription { name: "script", bytes }));
    });
    let image = failure(|script| {
        let side = script.backend.info().limits.image_side + 1;
        script.image(Format::Rgba8Unorm, [side, 1], ImageUse::Texture);
    });
    for error in [buffer, image] {
        assert!(
            matches!(&error, DeviceError::Unsupported(why) if why.contains("`script`")),
            "{error}"
        );
    }
}

#[test]
fn an_image_of_terabytes_is_out_of_memory() {
    let error = failure(|script| {
        let limits = script.backend.info().limits;
        script.described(ImageDescription {
            name: "vast",
            format: Format::Rgba32Float,
            size: [limits.image_side; 2].into(),
            levels: 1,
            shape: ImageShape::Array(limits.image_layers),
            usage: ImageUse::Texture,
        });
    });
    assert!(matches!(&error, DeviceError::OutOfMemory(why) if why.contains("`vast`")), "{error}");
}

/// The plan hides a write from the planner, so a barrier is missing. That the layer notices shows
/// that the other tests run with its synchronisation checks on.
#[test]
#[ignore = "needs the validation layer: CLAYKILN_VALIDATE=1"]
fn a_missing_barrier_is_an_error_under_validation() {
    let error = failure(|script| {
        let scale = script.pipeline(SCALE_WGSL, None);
        let (a, b) = (script.buffer(&[0; 4]), script.buffer(&[0; 4]));
        let factors = script.constants([1; 4]);
        script.dispatch(scale, &[factors, read(a), read(b)]);
        script.dispatch(scale, &[factors, read(b), read(a)]);
    });
    assert!(matches!(&error, DeviceError::Driver(why) if why.contains("SYNC-HAZARD")), "{error}");
}
