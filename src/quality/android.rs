//! Android's thermal headroom.
//!
//! The `ndk` crate does not bind it. Its functions are looked up as the program runs, since a program
//! that links to them does not start on a version before Android 12.

#![expect(unsafe_code, reason = "the thermal service has only a C interface")]

use std::{
    ffi::{c_int, c_void},
    ptr::NonNull,
};

use libloading::Library;

use super::Thermometer;

/// It asks how hot the device will be by the time that a governor's step shows.
const FORECAST_S: c_int = 5;

// As `android/thermal.h` declares them.
type Acquire = unsafe extern "C" fn() -> *mut c_void;
type GetHeadroom = unsafe extern "C" fn(manager: *mut c_void, forecast_s: c_int) -> f32;
type Release = unsafe extern "C" fn(manager: *mut c_void);

pub(super) struct Headroom {
    manager: NonNull<c_void>,
    get: GetHeadroom,
    release: Release,
    /// It holds those functions.
    _library: Library,
}

// SAFETY: a manager is a client of a system service, which is tied to no thread.
unsafe impl Send for Headroom {}

impl Headroom {
    pub fn open() -> Option<Self> {
        // SAFETY: this is the system's own library, which every app has loaded already.
        let library = unsafe { Library::new("libandroid.so") }.ok()?;
        // SAFETY: each type is that of the function's declaration, and the library outlives the copies.
        let (acquire, get, release) = unsafe {
            (
                *library.get::<Acquire>(b"AThermal_acquireManager\0").ok()?,
                *library.get::<GetHeadroom>(b"AThermal_getThermalHeadroom\0").ok()?,
                *library.get::<Release>(b"AThermal_releaseManager\0").ok()?,
            )
        };
        // SAFETY: it asks nothing of its caller.
        let manager = NonNull::new(unsafe { acquire() })?;
        Some(Self { manager, get, release, _library: library })
    }
}

impl Thermometer for Headroom {
    fn heat(&mut self) -> Option<f32> {
        // SAFETY: the manager is released only on drop.
        let headroom = unsafe { (self.get)(self.manager.as_ptr(), FORECAST_S) };
        // A device that cannot tell gives NaN.
        headroom.is_finite().then_some(headroom)
    }
}

impl Drop for Headroom {
    fn drop(&mut self) {
        // SAFETY: the manager came from `acquire`, and is not used again.
        unsafe { (self.release)(self.manager.as_ptr()) }
    }
}
