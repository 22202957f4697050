//! Gets programs and libraries from Debian and conda-forge. Standard output is left to the chore.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// The folder for the tool called `name`.
pub fn folder(sh: &Shell, name: &str) -> PathBuf {
    sh.current_dir().join("target/tools").join(name)
}

pub fn is_on_path(sh: &Shell, program: &str) -> bool {
    cmd!(sh, "{program} --version").ignore_stderr().read().is_ok()
}

/// The version of a Debian package, if it is installed.
pub fn debian_version(sh: &Shell, package: &str) -> Option<String> {
    let format = "--showformat=${db:Status-Status} ${Version}";
    let status = cmd!(sh, "dpkg-query --show {format} {package}").ignore_stderr().read().ok()?;
    status.strip_prefix("installed ").map(str::to_owned)
}

/// Installs those of `packages` that are missing. A user who is not root is told the command.
pub fn debian(sh: &Shell, packages: &[&str]) -> Result<()> {
    let missing = packages.iter().copied().filter(|it| debian_version(sh, it).is_none());
    let missing = &Vec::from_iter(missing);
    if missing.is_empty() {
        return Ok(());
    }
    let install = || {
        cmd!(sh, "apt-get update -qq").run()?;
        cmd!(sh, "apt-get install -qq -y --no-install-recommends {missing...}")
            .env("DEBIAN_FRONTEND", "noninteractive")
            .ignore_stdout()
            .run()
    };
    install().with_context(|| format!("run `sudo apt-get install {}`", missing.join(" ")))
}

/// Gives the folder `name`, with `packages` from conda-forge in it.
pub fn conda(sh: &Shell, name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(sh, name, &packages.join("\n"), |prefix| {
        let create = cmd!(sh, "micromamba create -q -y -p {prefix} -c conda-forge {packages...}");
        Ok(create.ignore_stdout().run()?)
    })
}

/// Gives the folder `name`, which `fill` makes anew unless it has already finished for `contents`.
pub fn once(
    sh: &Shell,
    name: &str,
    contents: &str,
    fill: impl FnOnce(&PathBuf) -> Result<()>,
) -> Result<PathBuf> {
    let folder = folder(sh, name);
    let receipt = folder.join("installed.txt");
    if sh.read_file(&receipt).ok().as_deref() != Some(contents) {
        sh.remove_path(&folder)?;
        fill(&folder)?;
        sh.write_file(receipt, contents)?;
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_tool_is_installed_again_only_after_a_failure_or_a_change() {
        let sh = Shell::new().unwrap();
        let root = sh.create_temp_dir().unwrap();
        sh.change_dir(root.path());
        let installs = |contents| {
            let mut ran = false;
            let fill = |_: &PathBuf| {
                ran = true;
                Ok(())
            };
            once(&sh, "tool", contents, fill).unwrap();
            ran
        };
        assert!(once(&sh, "tool", "1", |_| bail!("cut off")).is_err());
        assert_eq!(["1", "1", "2"].map(installs), [true, false, true]);
    }
}
