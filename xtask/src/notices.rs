//! The notices that other people's licences ask us to pass on with the program.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use crate::web;

/// How the names of licence files begin, in capitals.
const FILE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

/// Each crate in the program or its page, and then their licences in full.
pub fn of_program(sh: &Shell, host: &str) -> Result<String> {
    let format = "{p}: {l} {r}";
    let mut crates = BTreeSet::new();
    for (package, target) in [("claykiln", host), ("claykiln-page", web::TARGET)] {
        let tree = cmd!(sh, "cargo tree --locked --package {package} --target {target}")
            .args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--format", format])
            .read()?;
        // Our own crates are listed with the folder that they were built in.
        let others = tree.lines().filter(|line| !line.starts_with("claykiln"));
        crates.extend(others.map(|line| line.trim_end_matches(" (*)").trim_end().to_owned()));
    }
    let scratch = sh.create_temp_dir()?;
    let sources = scratch.path();
    cmd!(sh, "cargo vendor --locked --quiet --respect-source-config --versioned-dirs {sources}")
        .ignore_stdout()
        .run()?;
    gather(&crates, sources)
}

/// Each of `crates` begins `NAME vVERSION:`, and has a folder `NAME-VERSION` in `sources`. A text that
/// several of them share stands once.
fn gather(crates: &BTreeSet<String>, sources: &Path) -> Result<String> {
    let mut notices = String::from("Claykiln holds these crates, under their own licences.\n\n");
    let mut holders = BTreeMap::<String, BTreeSet<&str>>::new();
    for line in crates {
        writeln!(notices, "{line}")?;
        let (name, _) = line.split_once(':').with_context(|| format!("no crate in `{line}`"))?;
        // The C++ that a crate builds may have a licence of its own, farther down.
        for entry in WalkDir::new(sources.join(name.replacen(" v", "-", 1))) {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            if entry.file_type().is_file() && FILE_NAMES.iter().any(|it| file.starts_with(it)) {
                let text = String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned();
                holders.entry(text).or_default().insert(name);
            }
        }
    }
    for (text, names) in holders {
        write!(notices, "\n==== {}\n\n{}\n", Vec::from_iter(names).join(", "), text.trim_end())?;
    }
    Ok(notices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_licence_stands_once_under_the_crates_that_have_it() {
        let sh = Shell::new().unwrap();
        let sources = sh.create_temp_dir().unwrap();
        sh.change_dir(sources.path());
        sh.write_file("clay-1.0.0/LICENSE-MIT", "Shared\n").unwrap();
        sh.write_file("glaze-2.0.0/license.txt", "Shared\n").unwrap();
        sh.write_file("glaze-2.0.0/cpp/COPYING", "Inner\n").unwrap();
        sh.write_file("glaze-2.0.0/src/lib.rs", "Code\n").unwrap();
        sh.write_file("unused-3.0.0/LICENSE", "Unused\n").unwrap();
        let crates = ["clay v1.0.0: MIT", "glaze v2.0.0: Zlib"].map(String::from).into();
        assert_eq!(
            gather(&crates, sources.path()).unwrap(),
            "Claykiln holds these crates, under their own licences.\n\n\
             clay v1.0.0: MIT\nglaze v2.0.0: Zlib\n\
             \n==== glaze v2.0.0\n\nInner\n\
             \n==== clay v1.0.0, glaze v2.0.0\n\nShared\n"
        );
    }
}
