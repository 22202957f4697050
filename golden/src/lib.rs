//! The proof that every backend draws the same picture: small scenes with one
//! stored picture each. `docs/internals/golden.md` describes the method.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#[cfg(feature = "compare")]
pub use claykiln_compare as compare;
pub mod contract;
pub mod inputs;
pub mod scenes;
#[cfg(feature = "compare")]
pub mod stored;
#[cfg(feature = "compare")]
mod verdict;

#[cfg(feature = "compare")]
pub use verdict::{Failure, Table, check, check_against};
