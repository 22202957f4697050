//! The names that an output folder has given. A name never changes, and never goes to another scene.
//!
//! They are kept in numbered pages that are written once. Whoever has new scenes to name adds the next
//! page, and if another shard was quicker, reads that one and tries again. So shards need no lock.

use std::{
    collections::{HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use serde::{Deserialize, Serialize};

use super::{
    RECORDS,
    inputs::{Source, absolute, names_in},
};
use crate::files::output::{self, cannot_write};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Page {
    version: u32,
    names: Vec<Given>,
}

#[derive(Serialize, Deserialize)]
struct Given {
    name: String,
    scene: String,
    /// The way to it from the output folder, by which it is still known once the two have moved together.
    from_out: Option<String>,
}

pub struct Names {
    out: PathBuf,
    pages: u32,
    by_scene: HashMap<String, String>,
    by_way: HashMap<String, String>,
    taken: HashSet<String>,
}

/// Any path as text, with no two alike.
fn key(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

impl Names {
    pub fn read(out: &Path) -> Result<Self> {
        let (by_scene, by_way, taken) = Default::default();
        let mut names = Self { out: absolute(out)?, pages: 0, by_scene, by_way, taken };
        loop {
            let path = names.next_page();
            let read = || -> Result<Page> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
            if !path.exists() {
                return Ok(names);
            }
            let page = read().with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(page.version == VERSION, "a later release wrote {}", path.display());
            page.names.iter().for_each(|given| names.note(given));
            names.pages += 1;
        }
    }

    /// Whether no run has kept names in this folder.
    pub fn are_missing(&self) -> bool {
        self.pages == 0
    }

    fn next_page(&self) -> PathBuf {
        self.out.join(RECORDS).join(format!("names/{:06}.json", self.pages))
    }

    fn note(&mut self, Given { name, scene, from_out }: &Given) {
        self.by_scene.insert(scene.clone(), name.clone());
        self.by_way.extend(from_out.clone().map(|way| (way, name.clone())));
        self.taken.insert(name.clone());
    }

    fn given(&self, name: String, whole: &Path) -> Given {
        let from_out =
            whole.is_absolute().then(|| pathdiff::diff_paths(whole, &self.out)).flatten();
        Given { name, scene: key(whole), from_out: from_out.as_deref().map(key) }
    }

    /// Gives each source its lasting name, and puts them in the order of those. `inherited` are the names,
    /// and their scenes, of a folder that has pictures and kept no names.
    pub fn settle(mut self, sources: &mut [Source], inherited: &[(String, PathBuf)]) -> Result<()> {
        loop {
            let inherited = inherited.iter().filter(|_| self.are_missing());
            let mut new =
                Vec::from_iter(inherited.map(|(name, whole)| self.given(name.clone(), whole)));
            new.iter().for_each(|given| self.note(given));
            let names = self.names_of(sources, &mut new);
            if new.is_empty()
                || self.add_page(new).with_context(|| cannot_write(&self.next_page()))?
            {
                sources.iter_mut().zip(names).for_each(|(source, name)| source.name = name.into());
                sources.sort_by(|a, b| a.name.cmp(&b.name));
                return Ok(());
            }
            self = Self::read(&self.out)?;
        }
    }

    fn names_of(&mut self, sources: &[Source], new: &mut Vec<Given>) -> Vec<String> {
        let known = |source: &Source| self.by_scene.get(&key(&source.whole)).cloned();
        let known = Vec::from_iter(sources.iter().map(known));
        let mut in_use: HashSet<_> = known.iter().flatten().cloned().collect();
        let name = |(source, known): (&Source, Option<String>)| {
            known.unwrap_or_else(|| {
                let mut given = self.given(source.name.to_string_lossy().into(), &source.whole);
                if !source.is_there() {
                    return given.name;
                }
                let moved = given.from_out.as_ref().and_then(|way| self.by_way.get(way));
                given.name = moved
                    .filter(|it| !in_use.contains(*it))
                    .cloned()
                    .unwrap_or_else(|| self.free_name(source));
                self.note(&given);
                in_use.insert(given.name.clone());
                new.push(given);
                new[new.len() - 1].name.clone()
            })
        };
        sources.iter().zip(known).map(name).collect()
    }

    /// Its own if that is free; else with as many of its folders before it as make it so; else with a number.
    fn free_name(&self, source: &Source) -> String {
        let folders = names_in(&source.whole).rev().skip(names_in(&source.name).count());
        let longer = folders.scan(source.name.clone(), |name, folder| {
            *name = Path::new(&folder).join(&name);
            Some(name.clone())
        });
        let numbered = (2_u64..).map(|number| Path::new(&number.to_string()).join(&source.name));
        let names = [source.name.clone()].into_iter().chain(longer).chain(numbered);
        let mut names = names.map(|name| name.to_string_lossy().into_owned());
        names.find(|name| !self.taken.contains(name)).unwrap_or_default()
    }

    /// Says whether it was the first to.
    fn add_page(&self, names: Vec<Given>) -> Result<bool> {
        let path = self.next_page();
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let page =
            output::temporary(&folder, &serde_json::to_vec(&Page { version: VERSION, names })?)?;
        page.as_file().sync_all()?;
        match page.persist_noclobber(path).map_err(io::Error::from) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            added => Ok(added.map(|_| true)?),
        }
    }
}
