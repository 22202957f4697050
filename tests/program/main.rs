//! The program and the library, used as people use them. The tests need a Vulkan driver, which may
//! be a software one.

mod batch;
mod bench;
mod capture;
mod corpus;
mod defaults;
mod failures;
mod fidelity;
mod folder;
mod hosts;
mod inspect;
mod keys;
mod labels;
mod library;
mod pictures;
mod pipelines;
#[cfg(target_os = "linux")]
mod screen;
mod tools;
#[cfg(target_os = "linux")]
mod window;
