//! Type-checks the library for Android. Nothing is linked, so it needs no NDK.

use anyhow::Result;
use xshell::Shell;

use crate::compiler::{Compiler, Platform};

/// This is the newest that conda-forge has. It is older than the Rust that we promise, so where it is
/// used, the library must do without anything newer.
const ANDROID: Platform =
    Platform { target: "aarch64-linux-android", conda_version: "1.93.1", tool: "rust-android" };

/// `claykiln` with its window and without wgpu, as a phone would embed it.
pub fn check(sh: &Shell) -> Result<()> {
    let check = Compiler::get(sh, &ANDROID)?
        .cargo(sh)?
        .args(["check", "--locked", "--ignore-rust-version", "--target", ANDROID.target])
        .args(["--target-dir", "target/android", "--package", "claykiln", "--lib"])
        .args(["--no-default-features", "--features", "window,files"])
        .env("RUSTFLAGS", "--deny warnings");
    Ok(check.run()?)
}
