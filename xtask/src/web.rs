//! Everything for the browser: a compiler for WebAssembly, Chromium, the page and its tests.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use xshell::{Cmd, Shell};

use crate::compiler::{Compiler, Platform};
use crate::install;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// conda-forge has no WebAssembly library for our oldest Rust.
const WASM: Platform = Platform { target: TARGET, conda_version: "1.96.0", tool: "rust-wasm" };

/// Two compilers cannot share a folder without rebuilding each other's work.
const BUILD_FOLDER: &str = "target/wasm";
const TEST_PROFILE: &str = "browser-test";
/// What the browser tests serve.
const TEST_SITE: &str = "target/wasm/site";
pub const PAGE_FOLDER: &str = "target/page";
const PAGE_PROFILE: &str = "page";
/// The most that a visitor should have to download before the page starts.
const MAX_GZIPPED_MB: f64 = 3.0;

/// Installs what [`lint`] and the tests need and is missing. `sh` is in the workspace's root.
pub fn set_up(sh: &Shell) -> Result<()> {
    if !install::is_on_path(sh, "chromium") {
        install::debian(sh, &["chromium"]).context("there is no `chromium` on the PATH")?;
    }
    Compiler::get(sh, &WASM).map(drop)
}

/// Builds the tests' WebAssembly with clippy as the compiler of our own crates. `cargo clippy`
/// would go through every dependency a second time.
pub fn lint(sh: &Shell) -> Result<()> {
    let build = cargo(sh, "build", TEST_PROFILE)?
        .args(["--target", TARGET, "--package", "claykiln-page", "--package", "claykiln-harness"])
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
        .env("RUSTFLAGS", "--deny warnings");
    Ok(build.run()?)
}

/// Builds what the tests in Chromium serve.
pub fn build_test_site(sh: &Shell) -> Result<()> {
    lint(sh)?;
    for name in ["page", "harness"] {
        bundle(sh, name, TEST_PROFILE, &Path::new(TEST_SITE).join(name))?;
    }
    Ok(())
}

/// Builds the page for use, as static files.
pub fn page(sh: &Shell) -> Result<()> {
    let build = cargo(sh, "build", PAGE_PROFILE)?;
    build.args(["--target", TARGET, "--package", "claykiln-page"]).run()?;
    bundle(sh, "page", PAGE_PROFILE, Path::new(PAGE_FOLDER))?;
    let module = sh.read_binary_file(format!("{PAGE_FOLDER}/claykiln_page_bg.wasm"))?;
    let size_mb = gzipped_mb(&module)?;
    eprintln!("The WebAssembly is {size_mb:.2} MB gzipped.");
    ensure!(size_mb <= MAX_GZIPPED_MB, "the limit is {MAX_GZIPPED_MB} MB");
    Ok(())
}

fn gzipped_mb(bytes: &[u8]) -> Result<f64> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len() as f64 / 1e6)
}

/// Puts the built crate `web-viewer/{name}` into `folder`, with its loader and its static files.
fn bundle(sh: &Shell, name: &str, profile: &str, folder: &Path) -> Result<()> {
    cargo(sh, "run", TEST_PROFILE)?
        .args(["--quiet", "--package", "xtask", "--features", "bindgen", "--bin", "bindgen"])
        .arg(format!("{BUILD_FOLDER}/{TARGET}/{profile}/claykiln_{name}.wasm"))
        .arg(folder)
        .run()?;
    let files = sh.read_dir(format!("web-viewer/{name}/static"))?;
    Ok(files.iter().try_for_each(|file| sh.copy_file(file, folder))?)
}

fn cargo<'a>(sh: &'a Shell, command: &str, profile: &str) -> Result<Cmd<'a>> {
    let cargo = Compiler::get(sh, &WASM)?.cargo(sh)?;
    Ok(cargo.args([command, "--locked", "--profile", profile, "--target-dir", BUILD_FOLDER]))
}
