//! Everything for the browser: a compiler for WebAssembly, Chromium, the pages and their tests.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

const TARGET: &str = "wasm32-unknown-unknown";

/// Where conda-forge's compiler goes. It has no WebAssembly library for our oldest Rust.
const CONDA_PREFIX: &str = "target/tools/rust-wasm";
const CONDA_PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Two compilers cannot share a folder without rebuilding each other's work.
const BUILD_FOLDER: &str = "target/wasm";

/// Installs what [`lint`] and [`test`] need and is missing. `sh` is in the workspace's root.
pub fn set_up(sh: &Shell) -> Result<()> {
    if cmd!(sh, "chromium --version").quiet().ignore_stderr().run().is_err() {
        let install = || {
            cmd!(sh, "apt-get update -qq").run()?;
            cmd!(sh, "apt-get install -qq -y --no-install-recommends chromium").run()
        };
        install().context("the browser tests need `chromium` on the PATH; install it")?;
    }
    Compiler::get(sh).map(drop)
}

/// Runs clippy on the code as the browser gets it.
pub fn lint(sh: &Shell) -> Result<()> {
    let clippy = Compiler::get(sh)?.cargo(sh, "clippy")?;
    Ok(clippy.args(["--package", "claykiln-web", "--", "--deny", "warnings"]).run()?)
}

/// Builds the WebAssembly.
pub fn test(sh: &Shell) -> Result<()> {
    Ok(Compiler::get(sh)?.cargo(sh, "build")?.args(["--package", "claykiln-web"]).run()?)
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
            return Ok(Self::Own);
        }
        let prefix = sh.current_dir().join(CONDA_PREFIX);
        if !sh.path_exists(prefix.join("lib/rustlib").join(TARGET)) {
            if cmd!(sh, "micromamba --version").quiet().ignore_stdout().run().is_err() {
                cmd!(sh, "rustup target add {TARGET}")
                    .run()
                    .with_context(|| format!("install Rust's standard library for {TARGET}"))?;
                return Ok(Self::Own);
            }
            cmd!(sh, "micromamba create -q -y -p {prefix} -c conda-forge {CONDA_PACKAGES...}")
                .run()?;
        }
        Ok(Self::Conda(prefix.join("bin")))
    }

    /// A cargo command for WebAssembly.
    fn cargo<'a>(&self, sh: &'a Shell, command: &str) -> Result<Cmd<'a>> {
        let cargo = match self {
            Self::Own => sh.cmd("cargo"),
            Self::Conda(programs) => {
                let path = sh.var_os("PATH").unwrap_or_default();
                let folders = std::iter::once(programs.clone()).chain(std::env::split_paths(&path));
                sh.cmd(programs.join("cargo")).env("PATH", std::env::join_paths(folders)?)
            }
        };
        Ok(cargo.args([command, "--locked", "--target", TARGET, "--target-dir", BUILD_FOLDER]))
    }
}
