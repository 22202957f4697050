//! The GPU renderer on real drivers, held against the reference and against answers worked out here.
//!
//! A test fails if its device is missing. `--nocapture` prints every distance.

/// Makes a test for each [`Device`](device::Device) from each function that takes a renderer.
macro_rules! on_every_device {
    ($($test:ident),* $(,)?) => {$(
        on_every_device!($test:
            on_hardware Hardware,
            on_compute Compute,
            on_wgpu Wgpu,
            #[ignore = "wgpu runs the same shaders; `cargo xtask test --full` runs this too"]
            full_on_compat Compat
        );
    )*};
    ($test:ident: $($(#[$attribute:meta])* $name:ident $device:ident),*) => {
        mod $test {$(
            #[test]
            $(#[$attribute])*
            fn $name() {
                crate::device::Device::$device.with(super::$test);
            }
        )*}
    };
}

mod benchmarks;
mod blurs;
mod churn;
mod compressed;
mod corpus;
mod costs;
mod culling;
mod defaults;
mod descriptors;
mod detail;
mod device;
mod edits;
mod forward;
mod furnace;
mod gtao;
mod inspection;
mod instances;
mod lamps;
mod layers;
mod lenses;
mod linear;
mod motion;
mod pictures;
mod quality;
mod queries;
mod repeatable;
mod subsurface;
mod taa;
