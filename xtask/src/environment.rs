//! The variables through which tests find what is outside the repository.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::{display, drivers, python};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub struct Environment {
    /// `None` if the user has chosen a driver, or the system's has every feature.
    full_driver: Option<drivers::Full>,
    pub old_driver: Option<PathBuf>,
    pub scenes: PathBuf,
    x_server: PathBuf,
}

impl Environment {
    /// Installs or generates whatever is missing.
    pub fn set_up(sh: &Shell) -> Result<Self> {
        let is_chosen = sh.var_os("VK_DRIVER_FILES").is_some();
        let old_driver = drivers::old(sh)?;
        let has_one = is_chosen || old_driver.is_none();
        if has_one && !is_chosen {
            drivers::validation_layer(sh)?;
        }
        Ok(Self {
            full_driver: (!has_one).then(|| drivers::full(sh)).transpose()?,
            old_driver,
            scenes: python::small_scenes(sh)?,
            x_server: display::server(sh)?.into(),
        })
    }

    /// All but the library path, which is added to and not replaced.
    fn variables(&self) -> Vec<(&str, &Path)> {
        let mut variables = vec![
            ("CLAYKILN_VALIDATE", Path::new("1")),
            // On small pictures, lavapipe takes longer to optimise a shader than to run it.
            ("GALLIVM_PERF", Path::new("nopt")),
            ("CLAYKILN_BENCH_SCENES", &self.scenes),
            ("CLAYKILN_XVFB", &self.x_server),
        ];
        variables.extend(self.old_driver.as_deref().map(|old| ("CLAYKILN_OLD_DRIVER", old)));
        if let Some(full) = &self.full_driver {
            variables.push(("VK_DRIVER_FILES", &full.driver));
            variables.push(("VK_ADD_LAYER_PATH", &full.layers));
        }
        variables
    }

    /// Gives `command` the variables.
    pub fn apply<'a>(&self, command: Cmd<'a>) -> Result<Cmd<'a>> {
        let command = command.envs(self.variables());
        let Some(full) = &self.full_driver else { return Ok(command) };
        let others = std::env::var_os(LIBRARY_PATH);
        let others = others.iter().flat_map(std::env::split_paths);
        let folders = [full.libraries.clone()].into_iter().chain(others);
        Ok(command.env(LIBRARY_PATH, std::env::join_paths(folders)?))
    }
}

/// Commands for a POSIX shell.
impl fmt::Display for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        for (name, value) in self.variables() {
            writeln!(out, "export {name}={}", quoted(value))?;
        }
        if let Some(full) = &self.full_driver {
            let others = format!("${{{LIBRARY_PATH}:+:${LIBRARY_PATH}}}");
            writeln!(out, "export {LIBRARY_PATH}={}\"{others}\"", quoted(&full.libraries))?;
        }
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_odd_paths_back_and_keeps_its_own_libraries() {
        let odd = || PathBuf::from("/it's $HOME/a b");
        let full_driver = Some(drivers::Full { driver: odd(), layers: odd(), libraries: odd() });
        let environment =
            Environment { full_driver, old_driver: None, scenes: odd(), x_server: odd() };
        let script = format!("{environment} echo \"$VK_DRIVER_FILES|$LD_LIBRARY_PATH\"");
        let sh = Shell::new().unwrap();
        let echoed = xshell::cmd!(sh, "sh -c {script}").env(LIBRARY_PATH, "/mine").read().unwrap();
        assert_eq!(echoed, "/it's $HOME/a b|/it's $HOME/a b:/mine");
    }
}
