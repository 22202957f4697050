//! The program's own side of writing results: the names that it takes, and standard output.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
pub use claykiln::files::{check, write, write_numbered};
use claykiln::files::{has_ending, is_scene};

/// Parses a path that has one of `endings`.
pub fn ending_in(endings: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        let fits = endings.iter().any(|ending| has_ending(&path, ending));
        fits.then_some(path).ok_or_else(|| format!("it must end in .{}", endings.join(" or .")))
    })
}

/// Parses a path that does not end as a scene's does. A wildcard after an option gives it one.
pub fn no_scene() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        (!is_scene(&path)).then_some(path).ok_or("this file is written, and that is a scene's name")
    })
}

/// Writes to standard output, which may be a closed pipe.
pub fn print(text: &str) -> Result<()> {
    io::stdout().write_all(text.as_bytes()).context("cannot write to standard output")
}

/// `value` as a whole JSON file.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
