//! The scripts in `benches/`: their packages, their checks, and the scenes that they make.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::install;

const REQUIREMENTS: &str = "benches/requirements.txt";

/// Small enough for a software driver.
const SCALE: &str = "0.02";

/// The interpreter of a virtual environment that has the requirements.
fn interpreter(sh: &Shell) -> Result<PathBuf> {
    let folder = install::once(sh, "python", &sh.read_file(REQUIREMENTS)?, |folder| {
        cmd!(sh, "python3 -m venv {folder}")
            .run()
            .context("Python 3.11 or later is needed: run `sudo apt-get install python3-venv`")?;
        let pip = cmd!(sh, "{folder}/bin/pip install -q --disable-pip-version-check");
        Ok(pip.args(["-r", REQUIREMENTS]).ignore_stdout().run()?)
    })?;
    Ok(folder.join("bin/python"))
}

fn run_modules(sh: &Shell, commands: &[&str]) -> Result<()> {
    let python = interpreter(sh)?;
    let _benches = sh.push_dir("benches");
    for command in commands {
        cmd!(sh, "{python} -m").args(command.split(' ')).run()?;
    }
    Ok(())
}

pub fn lint(sh: &Shell) -> Result<()> {
    run_modules(sh, &["ruff format --check", "ruff check", "mypy"])
}

pub fn test(sh: &Shell) -> Result<()> {
    run_modules(sh, &["unittest"])
}

/// Writes each benchmark scene at a small scale, and gives their folder.
pub fn small_scenes(sh: &Shell) -> Result<PathBuf> {
    let (python, folder) = (interpreter(sh)?, sh.create_dir(install::folder(sh, "scenes"))?);
    for scene in ["street", "field", "crowd"] {
        let file = folder.join(format!("{scene}-{SCALE}.glb"));
        let make = cmd!(sh, "{python} benches/make_scene.py {scene} {file} --scale {SCALE}");
        make.quiet().ignore_stdout().run()?;
    }
    Ok(folder)
}
