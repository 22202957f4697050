//! Finds a Rust toolchain for another platform.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::install;

/// A platform, and how conda-forge serves it.
pub struct Platform {
    pub target: &'static str,
    /// The Rust that it has a standard library for.
    pub conda_version: &'static str,
    /// The name of that toolchain's folder among the tools.
    pub tool: &'static str,
}

/// A toolchain that has the standard library for a platform.
pub enum Compiler {
    /// The one that builds everything else.
    Own,
    /// A second one, whose programs are in this folder.
    Conda(PathBuf),
}

impl Compiler {
    /// The user's own if it has the target. Otherwise a machine with micromamba gets conda-forge's,
    /// which needs no rustup, and any other has rustup add the target.
    pub fn get(sh: &Shell, &Platform { target, conda_version, tool }: &Platform) -> Result<Self> {
        if sh.path_exists(cmd!(sh, "rustc --print target-libdir --target {target}").read()?) {
            Ok(Self::Own)
        } else if install::is_on_path(sh, "micromamba") {
            let [rust, std] = ["rust".into(), format!("rust-std-{target}")]
                .map(|it| format!("{it}={conda_version}"));
            Ok(Self::Conda(install::conda(sh, tool, &[&rust, &std])?.join("bin")))
        } else {
            let added = cmd!(sh, "rustup target add {target}").run();
            added.with_context(|| format!("install Rust's standard library for {target}"))?;
            Ok(Self::Own)
        }
    }

    pub fn cargo<'a>(&self, sh: &'a Shell) -> Result<Cmd<'a>> {
        let Self::Conda(programs) = self else { return Ok(sh.cmd("cargo")) };
        let path = sh.var_os("PATH").unwrap_or_default();
        let folders = std::iter::once(programs.clone()).chain(std::env::split_paths(&path));
        Ok(sh.cmd(programs.join("cargo")).env("PATH", std::env::join_paths(folders)?))
    }
}
