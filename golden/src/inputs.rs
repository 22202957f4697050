//! What tests take from outside the repository, and how much of it.
//!
//! A test that needs a variable is marked `#[ignore]` with that reason. `cargo xtask test` sets the
//! variables and runs those tests too.

use std::{env, path::PathBuf};

/// The path in the variable `name`.
///
/// # Panics
///
/// If it is unset.
pub fn path_in(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| panic!("{name} is unset")).into()
}

/// One of `items` in every `step`, or under `cargo xtask test --full`, all of them.
pub fn sweep<T>(items: impl IntoIterator<Item = T>, step: usize) -> impl Iterator<Item = T> {
    let is_full = env::var_os("CLAYKILN_FULL").is_some();
    items.into_iter().step_by(if is_full { 1 } else { step })
}
