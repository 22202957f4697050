//! The proof that every backend draws the same picture: image comparison, and small scenes with one
//! stored picture each. `docs/golden.md` describes the method.

#[cfg(feature = "compare")]
pub mod compare;
pub mod contract;
