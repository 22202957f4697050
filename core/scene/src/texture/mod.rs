//! Images, their mip levels, and how they are sampled.

mod image;
pub mod mips;
mod sampler;
mod stacking;

pub use image::{BLOCK_SIDE, Block, Image, block_grid};
pub use sampler::{Encoding, Filter, Sampler, Wrap};
pub use stacking::Stacking;
