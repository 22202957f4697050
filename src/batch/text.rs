//! Text files as editors and shells save them.

use std::path::Path;

use anyhow::{Context, Result};

/// UTF-8, or UTF-16 with a byte-order mark, as Windows PowerShell writes.
pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The lines that hold anything, less the spaces round them and the quotes of "Copy as path".
pub fn entries(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(line))
}
