//! What there is to draw, and how it is looked at. It knows of no file format and no device.
//!
//! A [`scene::Scene`] is checked on the way in, so the layers above can trust it. A [`view::View`] says how
//! to look at it. What is `#[doc(hidden)]` here is for those layers alone.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

pub mod bounds;
pub mod camera;
pub mod collision;
#[doc(hidden)]
pub mod cpu_raster;
pub mod demo;
#[doc(hidden)]
pub mod density_culling;
pub mod environment;
mod error;
pub mod graph;
pub mod json;
pub mod picture;
pub mod placement;
#[doc(hidden)]
pub mod pose;
pub mod scene;
#[doc(hidden)]
pub mod shadows;
pub mod spatial;
pub mod store;
pub mod subject;
pub mod text;
pub mod texture;
pub mod view;

pub use glam;
