//! Finds the boxes that a view may see, on the CPU.
//!
//! A [`Bvh`] tests four boxes at a time in single precision, erring toward keeping them, and gives
//! what is left to the exact test. So its answer is that of testing every box.

mod bvh;
mod frustum;
#[cfg(test)]
pub(crate) mod tests;

pub use bvh::Bvh;
pub use frustum::Frustum;
