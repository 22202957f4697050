//! Carries out Claykiln's frame plans with wgpu: natively on Vulkan, Metal and DirectX 12, and in
//! the browser on WebGPU at its default limits.
//!
//! [`WgpuBackend`] has no texture table and no wide atomics, so it is always given the `compat`
//! tier and the hardware rasteriser. Whatever goes wrong on the device comes back as a
//! [`DeviceError`](claykiln_plan::backend::DeviceError), from that call and every later one.
//!
//! **This crate is internal.** Programs depend on `claykiln`.

#![forbid(unsafe_code)]

mod executor;

pub use executor::{WgpuBackend, devices};
