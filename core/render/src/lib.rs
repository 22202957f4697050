//! The frame on a GPU: it keeps a scene on a device, and turns each view into a plan for a backend.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

pub mod batch;
pub mod descriptor_delta;
mod frame;
pub mod inspect;
mod layout;
mod passes;
pub mod quality;
pub mod renderer;
mod resident;
pub mod shaders;
