//! The checks, and which tests can run on this machine.

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::{android, environment::Environment, layers, python, step, web};

/// The features that only tests and benchmarks need.
pub const FEATURES: &str = "claykiln-harness/chromium,claykiln-render/criterion";

/// How much of each sweep is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Sample,
    Full,
}

pub fn all(sh: &Shell, effort: Effort) -> Result<()> {
    // Whatever is missing is reported before the long builds.
    let environment = step("set-up", || {
        let environment = Environment::set_up(sh)?;
        web::set_up(sh).map(|()| environment)
    })?;
    lint_text(sh)?;
    step("benchmark script's tests", || python::test(sh))?;
    step("clippy and the tests' build", || {
        Ok(cargo_test(sh).args(["--all-targets", "--no-run"]).run()?)
    })?;
    step("clippy and the build for WebAssembly", || web::build_test_site(sh))?;
    step("type check for Android", || android::check(sh))?;

    let _full = (effort == Effort::Full).then(|| sh.push_env("CLAYKILN_FULL", "1"));
    let tests = || Ok::<_, anyhow::Error>(environment.apply(cargo_test(sh))?.arg("--no-fail-fast"));
    let left_out =
        left_out(effort, sh.var_os("CLAYKILN_CORPUS").is_some(), environment.old_driver.is_some());
    let skips = left_out.iter().flat_map(|(filter, _)| ["--skip", filter]);
    step("tests", || Ok(tests()?.args(["--", "--include-ignored"]).args(skips).run()?))?;
    if let Some(old) = &environment.old_driver {
        let plans = tests()?.args([
            "--test",
            "plans",
            "--",
            "--include-ignored",
            "--skip",
            "bindless_contract",
        ]);
        step("the backend on the old driver", || Ok(plans.env("VK_DRIVER_FILES", old).run()?))?;
    }
    for (filter, reason) in left_out {
        eprintln!("ignored: the tests named `{filter}`, {reason}");
    }
    Ok(())
}

/// The part of their names, and the reason, for each kind of test that does not run.
fn left_out(
    effort: Effort,
    has_corpus: bool,
    has_old_driver: bool,
) -> Vec<(&'static str, &'static str)> {
    let kinds = [
        (effort == Effort::Full, "full_on_", "which only --full runs"),
        (has_corpus, "corpus", "since CLAYKILN_CORPUS is unset"),
        (has_old_driver, "an_old_driver", "since the system's Mesa has descriptor indexing"),
    ];
    kinds
        .into_iter()
        .filter(|(runs, ..)| !runs)
        .map(|(_, filter, reason)| (filter, reason))
        .collect()
}

/// Always with the same packages, features and compiler, so that everything is built once.
pub fn cargo_test(sh: &Shell) -> Cmd<'_> {
    let test = cmd!(sh, "cargo test --workspace --locked --features {FEATURES}");
    test.env("RUSTC_WORKSPACE_WRAPPER", sh.current_dir().join("xtask/clippy-strict"))
}

/// The checks that compile nothing.
pub fn lint_text(sh: &Shell) -> Result<()> {
    step("rustfmt", || {
        cmd!(sh, "cargo fmt --all --check").run()?;
        Ok(cmd!(sh, "rustfmt --check --edition 2024 benches/bevy-peer/src/main.rs").run()?)
    })?;
    step("layers", || layers::check(&sh.current_dir()))?;
    step("ruff and mypy", || python::lint(sh))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_run_or_was_not_asked_for_is_left_out() {
        assert_eq!(left_out(Effort::Full, true, true), []);
        let filters = left_out(Effort::Sample, false, true).into_iter().map(|(filter, _)| filter);
        assert_eq!(Vec::from_iter(filters), ["full_on_", "corpus"]);
    }
}
