//! Scenes that are generated, so that there is something to draw with no file at hand.

pub mod shapes;
