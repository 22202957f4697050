//! The workspace's chores. Each installs what it needs under `target/tools`, or says what to
//! install. `docs/internals/testing.md` describes them.

mod android;
mod compiler;
mod display;
mod dist;
mod drivers;
mod environment;
mod install;
mod layers;
mod notices;
mod python;
mod test;
mod web;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use environment::Environment;
use test::Effort;

const USAGE: &str = "usage: cargo xtask CHORE
  test             every check: the linters, then the tests, natively and in a browser
  test --full      the same, with every scene of each sweep on every device
  lint             the formatters, linters and type checker alone
  bless [FILTER]   stores new golden pictures and snapshots
  browser          the browser tests alone
  fidelity FOLDER  prints the distances to a path tracer, for the corpus in FOLDER
  android          the type check for Android alone
  page             builds the web page into target/page
  inspect [SCENE]  builds that page, and opens it on a scene; it takes claykiln inspect's options
  dist [PROGRAM]   makes the release archive in target/dist, from a new build or from PROGRAM
  env              prints the tests' variables, for: eval \"$(cargo xtask env)\"";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["test"] => in_workspace(|sh| test::all(sh, Effort::Sample)),
        ["test", "--full"] => in_workspace(|sh| test::all(sh, Effort::Full)),
        ["lint"] => in_workspace(lint),
        ["bless", ref filter @ ..] => in_workspace(|sh| bless(sh, filter)),
        ["browser"] => in_workspace(browser),
        ["fidelity", corpus] => fidelity(corpus),
        ["android"] => in_workspace(android::check),
        ["page"] => in_workspace(web::page),
        ["inspect", ref arguments @ ..] => in_workspace(|sh| inspect(sh, arguments)),
        ["dist"] => in_workspace(dist::dist),
        ["dist", program] => in_workspace(|sh| dist::package(sh, &std::path::absolute(program)?)),
        ["env"] => in_workspace(|sh| Environment::set_up(sh).map(|it| print!("{it}"))),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn in_workspace(chore: impl FnOnce(&Shell) -> Result<()>) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?);
    chore(&sh)
}

/// Runs one part of a chore, and says how long it took.
fn step<T>(name: &str, run: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {name}");
    let start = Instant::now();
    let value = run().with_context(|| format!("{name} failed"))?;
    eprintln!("==> {name} took {} s", start.elapsed().as_secs());
    Ok(value)
}

/// On the machine's own driver, so that a GPU does the work where there is one.
fn fidelity(corpus: &str) -> Result<()> {
    let corpus =
        Path::new(corpus).canonicalize().with_context(|| format!("cannot open {corpus}"))?;
    in_workspace(|sh| {
        let test =
            test::cargo_test(sh).args(["--test", "program", "fidelity"]).env("CLAYKILN_FULL", "1");
        Ok(test.args(["--", "--ignored", "--nocapture"]).env("CLAYKILN_CORPUS", corpus).run()?)
    })
}

fn browser(sh: &Shell) -> Result<()> {
    web::set_up(sh)?;
    web::build_test_site(sh)?;
    let tests = test::cargo_test(sh).env("CLAYKILN_BENCH_SCENES", python::small_scenes(sh)?);
    let skip = if sh.var_os("CLAYKILN_CORPUS").is_some() { &[][..] } else { &["--skip", "corpus"] };
    Ok(tests.args(["--test", "browser", "--", "--include-ignored"]).args(skip).run()?)
}

fn inspect(sh: &Shell, arguments: &[&str]) -> Result<()> {
    web::page(sh)?;
    let arguments = if arguments.is_empty() { &["demo:plaza"] } else { arguments };
    let (manifest, page) =
        (sh.current_dir().join("Cargo.toml"), sh.current_dir().join(web::PAGE_FOLDER));
    // The scene's path starts from the user's own folder.
    let _user = sh.push_dir(std::env::current_dir()?);
    let program = cmd!(sh, "cargo run --locked --manifest-path {manifest} --bin claykiln --");
    Ok(program.args(["inspect", "--page"]).arg(page).args(arguments).run()?)
}

fn lint(sh: &Shell) -> Result<()> {
    test::lint_text(sh)?;
    step("clippy", || {
        let targets = ["--workspace", "--all-targets", "--features", test::FEATURES];
        Ok(cmd!(sh, "cargo clippy {targets...} --locked --keep-going -- --deny warnings").run()?)
    })?;
    step("clippy for WebAssembly", || web::lint(sh))
}

fn bless(sh: &Shell, filter: &[&str]) -> Result<()> {
    let tests = cmd!(sh, "cargo test --workspace --locked --no-fail-fast {filter...}");
    let tests = Environment::set_up(sh)?.apply(tests)?;
    Ok(tests.env("CLAYKILN_BLESS", "1").env("INSTA_UPDATE", "always").run()?)
}
