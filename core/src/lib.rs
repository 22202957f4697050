//! Every decision that Claykiln makes, with no GPU API and no `unsafe`.
//!
//! A [`scene::Scene`] and a [`view::View`] go in. Out comes either a [`plan::FramePlan`], which a
//! backend carries out, or a [`picture::Picture`] from the software reference.
//!
//! **This crate is internal.** It is the seam between Claykiln's own crates and changes with any
//! release. Programs depend on `claykiln`, which re-exports the stable part.

#![forbid(unsafe_code)]

pub mod backend;
pub mod batch;
pub mod bounds;
pub mod cascades;
mod clusters;
pub mod collision;
pub mod cull;
pub mod demo;
pub mod descriptor_delta;
pub mod environment;
mod frame;
pub mod graph;
pub mod import;
pub mod inspect;
pub mod json;
mod lamp_maps;
mod layout;
pub mod mips;
mod passes;
pub mod picture;
pub mod pipeline_sort;
pub mod plan;
mod pose;
pub mod quality;
pub mod reference;
pub mod renderer;
mod resident;
pub mod scene;
pub mod shaders;
pub mod store;
pub mod subject;
pub mod text;
mod thinning;
pub mod view;

pub use glam;
