//! Puts the inspector's page into the program.
//!
//! | `CLAYKILN_PAGE` | The program carries |
//! | --- | --- |
//! | A folder | That folder's files |
//! | `none` | No page |
//! | Unset | A page built here, in a release build that has the WebAssembly target; else none |

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &str = "page";
const STATIC_FILES: &str = "web-viewer/page/static";
const SOURCES: [&str; 4] = ["Cargo.lock", "Cargo.toml", "core", "web-viewer"];
/// The starts of those that describe the program's own build, and would mislead the page's.
const NATIVE_VARIABLES: [&str; 5] =
    ["CARGO_BUILD_TARGET", "CARGO_CFG_", "CARGO_ENCODED_RUSTFLAGS", "CARGO_FEATURE_", "RUSTFLAGS"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=CLAYKILN_PAGE");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let files = match env::var_os("CLAYKILN_PAGE") {
        _ if !cfg!(feature = "program") => Vec::new(),
        Some(folder) if folder == "none" => Vec::new(),
        Some(folder) => {
            let folder = Path::new(&folder);
            watch(folder);
            files_in(folder).map_err(|error| format!("CLAYKILN_PAGE={folder:?}: {error}"))?
        }
        // The program is of use without its page, so this never fails the build.
        None if is_for_use() => build_page(&out).unwrap_or_else(|error| {
            println!("cargo::warning=`claykiln inspect` will have no page: {error}");
            Vec::new()
        }),
        None => Vec::new(),
    };
    let entries = files
        .iter()
        .filter_map(|path| Some(format!("({:?}, include_bytes!({path:?})),\n", path.file_name()?)));
    Ok(fs::write(out.join("page.rs"), format!("&[\n{}]", entries.collect::<String>()))?)
}

/// The page takes minutes to build, which only a program that someone will keep is worth.
fn is_for_use() -> bool {
    env::var("PROFILE").is_ok_and(|it| it == "release") && env::var_os("CLIPPY_ARGS").is_none()
}

/// The steps of `cargo xtask page`, but with this build's compiler, and writing only under `out`.
fn build_page(out: &Path) -> Result<Vec<PathBuf>> {
    require_target()?;
    let mut files = files_in(Path::new(STATIC_FILES))?;
    SOURCES.iter().for_each(|source| watch(Path::new(source)));

    // The outer cargo holds the lock on its own folder.
    let (builds, site) = (out.join("builds"), out.join("site"));
    let program = env::var_os("CARGO").ok_or("cargo sets CARGO")?;
    let cargo = |words: &[&str]| {
        let mut cargo = Command::new(&program);
        cargo.args(words).args(["--locked", "--target-dir"]).arg(&builds);
        cargo.env("CARGO_BUILD_BUILD_DIR", &builds);
        for (name, _) in env::vars_os() {
            if NATIVE_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                cargo.env_remove(name);
            }
        }
        cargo
    };
    run(cargo(&["build", "--package", "claykiln-page"]).args([
        "--profile",
        PROFILE,
        "--target",
        TARGET,
    ]))?;
    let module = builds.join(TARGET).join(PROFILE).join("claykiln_page.wasm");
    let mut bindgen = cargo(&["run", "--package", "xtask", "--profile", "browser-test"]);
    run(bindgen.args(["--features", "bindgen", "--bin", "bindgen"]).args([&module, &site]))?;
    files.extend(files_in(&site)?);
    Ok(files)
}

fn require_target() -> Result<()> {
    let mut rustc = Command::new(env::var_os("RUSTC").ok_or("cargo sets RUSTC")?);
    let libraries = run(rustc.args(["--print", "target-libdir", "--target", TARGET]))?;
    let libraries = Path::new(libraries.trim_end());
    if libraries.exists() {
        return Ok(());
    }
    // The folder of all targets, so that adding one brings the page with the next build.
    libraries.ancestors().nth(2).into_iter().for_each(watch);
    Err(format!("run `rustup target add {TARGET}` and build again").into())
}

/// Gives the command's output. A failure gives its first error.
fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        let error = messages.lines().find(|line| line.starts_with("error"));
        return Err(error.map_or_else(|| output.status.to_string(), String::from).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Absolute, and in the same order each time.
fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = std::path::absolute(folder)?.read_dir()?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|path| path.is_file());
    files.sort();
    Ok(files)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
