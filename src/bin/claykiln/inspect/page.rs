//! The inspector's own files: a flat static site.

use std::{collections::HashMap, fs, io, path::Path};

use anyhow::{Context, Result, ensure};
use hyper::body::Bytes;

pub const INDEX: &str = "index.html";

/// Each file's name and contents. `build.rs` says when there are any.
const CARRIED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

const NOT_CARRIED: &str = "\
this claykiln was built without the inspector's page. In a checkout of its source, run

    cargo xtask inspect SCENE

or install it again, with Rust's target for WebAssembly:

    rustup target add wasm32-unknown-unknown
    cargo install --locked --force --path .";

pub struct Page(HashMap<String, Bytes>);

impl Page {
    pub fn carried() -> Result<Self> {
        let files = CARRIED.iter().map(|&(name, bytes)| (name.into(), Bytes::from_static(bytes)));
        let page = Self(files.collect());
        ensure!(page.file(INDEX).is_some(), NOT_CARRIED);
        Ok(page)
    }

    /// Takes every file at once, so that no request ever becomes a path.
    pub fn read(folder: &Path) -> Result<Self> {
        let files = || -> io::Result<_> {
            let mut files = HashMap::new();
            for entry in folder.read_dir()? {
                let entry = entry?;
                if let (true, Ok(name)) = (entry.path().is_file(), entry.file_name().into_string())
                {
                    files.insert(name, fs::read(entry.path())?.into());
                }
            }
            Ok(files)
        };
        let name = folder.display();
        let page = Self(files().with_context(|| format!("cannot read {name}"))?);
        ensure!(page.file(INDEX).is_some(), "{name} has no {INDEX}; `cargo xtask page` builds one");
        Ok(page)
    }

    pub fn file(&self, name: &str) -> Option<Bytes> {
        self.0.get(name).cloned()
    }
}
