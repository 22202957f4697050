//! Where a view's shadow maps look. The reference and the GPU both go by this.

pub mod cascades;
pub mod punctual_maps;
