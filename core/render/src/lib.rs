//! The frame on a GPU: it keeps a scene on a device, and turns each view into a plan for a backend.
//!
//! Start at `frame.rs`, which lists a frame's passes. Each feature has a folder with its Rust, its WGSL and the
//! structs that those share. [`frame_graph`] turns passes into a plan, and [`renderer`] sends plans.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

pub mod batch;
mod bloom;
pub mod choices;
mod cull;
pub mod debug;
mod depth_of_field;
pub mod descriptor_delta;
mod display;
mod draw_lists;
pub mod error;
mod forward;
mod frame;
pub mod frame_graph;
mod frame_setup;
mod gpu_scene;
mod gtao;
mod hzb;
pub mod inspect;
mod labels;
mod layout;
mod motion;
mod motion_blur;
mod post;
pub mod quality;
mod queries;
mod raster;
pub mod renderer;
mod resident;
mod shade;
mod shaders;
mod shadows;
mod sky;
mod subsurface;
mod taa;
mod transparency;
mod variants;
mod views;

pub use variants::every_variant;
