//! The release archive: all that a machine needs to run the program, with no Rust on it.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use xshell::{Shell, cmd};

use crate::{notices, step, web};

const FOLDER: &str = "target/dist";
const DOCUMENTS: [&str; 5] =
    ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"];
/// Each shell, and the name under which it looks for the completions.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "claykiln.bash"),
    ("fish", "claykiln.fish"),
    ("powershell", "_claykiln.ps1"),
    ("zsh", "_claykiln"),
];

/// Builds the program with its page, and packs it. `sh` is in the workspace's root.
pub fn dist(sh: &Shell) -> Result<()> {
    step("the inspector's page", || web::page(sh))?;
    let build = cmd!(sh, "cargo build --release --locked --bin claykiln --target-dir target");
    let build = build.env("CLAYKILN_PAGE", sh.current_dir().join(web::PAGE_FOLDER));
    step("the program", || Ok(build.run()?))?;
    let program = Path::new("target/release").join(program_name());
    package(sh, &program)
}

/// Packs a program that is already built, tries the archive, and prints its path.
pub fn package(sh: &Shell, program: &Path) -> Result<()> {
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let name = format!("claykiln-{}-{host}", env!("CARGO_PKG_VERSION"));
    let folder = sh.current_dir().join(FOLDER).join(&name);
    step("gathering", || gather(sh, &sh.current_dir().join(program), &host, &folder))?;
    let archive = step("packing", || pack(&folder))?;
    step("a picture from the archive", || try_out(&archive, &name))?;
    println!("{}", archive.display());
    Ok(())
}

fn program_name() -> String {
    format!("claykiln{}", std::env::consts::EXE_SUFFIX)
}

fn gather(sh: &Shell, program: &Path, host: &str, folder: &Path) -> Result<()> {
    sh.remove_path(folder)?;
    sh.create_dir(folder)?;
    sh.copy_file(program, folder.join(program_name()))?;
    DOCUMENTS.iter().try_for_each(|file| sh.copy_file(file, folder))?;
    for entry in walkdir::WalkDir::new(sh.current_dir().join("docs")) {
        let path = entry?.into_path();
        let copy = folder.join(path.strip_prefix(sh.current_dir())?);
        if path.is_dir() { sh.create_dir(copy).map(drop)? } else { sh.copy_file(path, copy)? }
    }
    for (shell, file) in COMPLETIONS {
        let script = cmd!(sh, "{program} completions {shell}").read()?;
        sh.write_file(folder.join("completions").join(file), script + "\n")?;
    }
    Ok(sh.write_file(folder.join("THIRD-PARTY.txt"), notices::of_program(sh, host)?)?)
}

/// Writes `FOLDER.tar.gz`, which unpacks to a folder of that name and names no user of this machine.
fn pack(folder: &Path) -> Result<PathBuf> {
    let path = folder.with_added_extension("tar.gz");
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(folder.file_name().unwrap_or_default(), folder)?;
    archive.into_inner()?.finish()?;
    Ok(path)
}

/// As a user would: unpacked by the system's `tar`, far from the checkout.
fn try_out(archive: &Path, name: &str) -> Result<()> {
    let sh = Shell::new()?;
    let elsewhere = sh.create_temp_dir()?;
    sh.change_dir(elsewhere.path());
    cmd!(sh, "tar -xzf {archive}").run()?;
    let program = elsewhere.path().join(name).join(program_name());
    Ok(cmd!(sh, "{program} render demo:plaza -o plaza.png --size 64x36 --backend reference")
        .run()?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_archive_unpacks_to_one_folder_whose_program_still_runs() {
        let sh = Shell::new().unwrap();
        let root = sh.create_temp_dir().unwrap();
        sh.change_dir(root.path());
        sh.write_file("claykiln-0.1.0/claykiln", "#!/bin/sh\necho fired").unwrap();
        sh.write_file("claykiln-0.1.0/docs/a.md", "a page").unwrap();
        cmd!(sh, "chmod +x claykiln-0.1.0/claykiln").run().unwrap();
        let archive = pack(&root.path().join("claykiln-0.1.0")).unwrap();
        assert!(archive.ends_with("claykiln-0.1.0.tar.gz"));

        sh.change_dir(sh.create_dir("elsewhere").unwrap());
        cmd!(sh, "tar -xzf {archive}").run().unwrap();
        let program = sh.current_dir().join("claykiln-0.1.0/claykiln");
        assert_eq!(cmd!(sh, "{program}").read().unwrap(), "fired");
        assert_eq!(sh.read_file("claykiln-0.1.0/docs/a.md").unwrap(), "a page");
    }
}
