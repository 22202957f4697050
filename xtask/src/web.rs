//! Everything for the browser: a compiler for WebAssembly, Chromium, the page and its tests.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use xshell::{Cmd, Shell, cmd};

use crate::install;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// conda-forge has no WebAssembly library for our oldest Rust.
const CONDA_PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Two compilers cannot share a folder without rebuilding each other's work.
const BUILD_FOLDER: &str = "target/wasm";
const TEST_PROFILE: &str = "browser-test";
/// What the browser tests serve.
const TEST_SITE: &str = "target/wasm/site";
pub const PAGE_FOLDER: &str = "target/page";
const PAGE_PROFILE: &str = "page";
/// The most that a visitor should have to download before the page starts.
const MOST_GZIPPED_MB: f64 = 3.0;

/// Installs what [`lint`] and [`test()`] need and is missing. `sh` is in the workspace's root.
pub fn set_up(sh: &Shell) -> Result<()> {
    if !is_installed(sh, "chromium") {
        install::debian(sh, &["chromium"]).context("there is no `chromium` on the PATH")?;
    }
    Compiler::get(sh).map(drop)
}

/// Builds the tests' WebAssembly with clippy as the compiler of our own crates. `cargo clippy`
/// would go through every dependency a second time.
pub fn lint(sh: &Shell) -> Result<()> {
    let build = Compiler::get(sh)?
        .cargo(sh, "build", TEST_PROFILE)?
        .args(["--target", TARGET, "--package", "claykiln-page", "--package", "claykiln-harness"])
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
        .env("RUSTFLAGS", "--deny warnings");
    Ok(build.run()?)
}

/// Runs the tests in headless Chromium. `scenes` holds the small benchmark scenes.
pub fn test(sh: &Shell, scenes: &Path) -> Result<()> {
    lint(sh)?;
    for name in ["page", "harness"] {
        bundle(sh, name, TEST_PROFILE, &Path::new(TEST_SITE).join(name))?;
    }
    // Naming the whole workspace reuses the build of the native tests.
    let tests = cmd!(sh, "cargo test --workspace --locked --test browser");
    let tests = tests.args(["--features", "claykiln-harness/chromium"]);
    Ok(tests.env("CLAYKILN_BENCH_SCENES", scenes).run()?)
}

/// Builds the page for use, as static files.
pub fn page(sh: &Shell) -> Result<()> {
    let build = Compiler::get(sh)?.cargo(sh, "build", PAGE_PROFILE)?;
    build.args(["--target", TARGET, "--package", "claykiln-page"]).run()?;
    bundle(sh, "page", PAGE_PROFILE, Path::new(PAGE_FOLDER))?;
    let module = sh.read_binary_file(format!("{PAGE_FOLDER}/claykiln_page_bg.wasm"))?;
    let size_mb = gzipped_mb(&module)?;
    eprintln!("The WebAssembly is {size_mb:.2} MB gzipped.");
    ensure!(size_mb <= MOST_GZIPPED_MB, "the limit is {MOST_GZIPPED_MB} MB");
    Ok(())
}

fn gzipped_mb(bytes: &[u8]) -> Result<f64> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len() as f64 / 1e6)
}

/// Puts the built crate `web-viewer/{name}` into `folder`, with its loader and its static files.
fn bundle(sh: &Shell, name: &str, profile: &str, folder: &Path) -> Result<()> {
    Compiler::get(sh)?
        .cargo(sh, "run", TEST_PROFILE)?
        .args(["--quiet", "--package", "xtask", "--features", "bindgen", "--bin", "bindgen"])
        .arg(format!("{BUILD_FOLDER}/{TARGET}/{profile}/claykiln_{name}.wasm"))
        .arg(folder)
        .run()?;
    let files = sh.read_dir(format!("web-viewer/{name}/static"))?;
    Ok(files.iter().try_for_each(|file| sh.copy_file(file, folder))?)
}

fn is_installed(sh: &Shell, program: &str) -> bool {
    cmd!(sh, "{program} --version").ignore_stderr().read().is_ok()
}

/// A Rust toolchain that has the standard library for WebAssembly.
enum Compiler {
    /// The one that builds everything else.
    Own,
    /// A second one, whose programs are in this folder.
    Conda(PathBuf),
}

impl Compiler {
    /// The user's own if it has the target. Otherwise a machine with micromamba gets conda-forge's,
    /// which needs no rustup, and any other has rustup add the target.
    fn get(sh: &Shell) -> Result<Self> {
        if sh.path_exists(cmd!(sh, "rustc --print target-libdir --target {TARGET}").read()?) {
            Ok(Self::Own)
        } else if is_installed(sh, "micromamba") {
            Ok(Self::Conda(install::conda(sh, "rust-wasm", &CONDA_PACKAGES)?.join("bin")))
        } else {
            let added = cmd!(sh, "rustup target add {TARGET}").run();
            added.with_context(|| format!("install Rust's standard library for {TARGET}"))?;
            Ok(Self::Own)
        }
    }

    fn cargo<'a>(&self, sh: &'a Shell, command: &str, profile: &str) -> Result<Cmd<'a>> {
        let cargo = match self {
            Self::Own => sh.cmd("cargo"),
            Self::Conda(programs) => {
                let path = sh.var_os("PATH").unwrap_or_default();
                let folders = std::iter::once(programs.clone()).chain(std::env::split_paths(&path));
                sh.cmd(programs.join("cargo")).env("PATH", std::env::join_paths(folders)?)
            }
        };
        Ok(cargo.args([command, "--locked", "--profile", profile, "--target-dir", BUILD_FOLDER]))
    }
}
