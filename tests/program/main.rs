//! The program and the library, used as people use them. The tests need a Vulkan driver, which may
//! be a software one.

mod bench;
mod corpus;
mod failures;
mod folder;
mod labels;
mod library;
mod pictures;
mod pipelines;
mod tools;
