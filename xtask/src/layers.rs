//! Finds circles of imports among the modules at the top of a crate, in Rust and in WGSL. The compiler
//! already refuses them among crates.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

const SOURCES: [&str; 10] = [
    "core/compare/src",
    "core/import/src",
    "core/meshlets/src",
    "core/plan/src",
    "core/reference/src",
    "core/render/src",
    "core/scene/src",
    "src",
    "vulkan-backend/src",
    "web-viewer/src",
];

/// What each module imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

pub fn check(workspace: &Path) -> Result<()> {
    for source in SOURCES {
        for imports in imports_in(&workspace.join(source))? {
            let circling = in_circles(imports);
            ensure!(circling.is_empty(), "in {source}, imports circle among {circling:?}");
        }
    }
    Ok(())
}

/// Those of the Rust, without its tests, and those of the WGSL.
fn imports_in(source: &Path) -> Result<[Imports; 2]> {
    let (mut rust, mut wgsl, mut owners) = (Imports::new(), Imports::new(), BTreeMap::new());
    for entry in WalkDir::new(source).min_depth(1) {
        let path = entry?.into_path();
        let within = path.strip_prefix(source)?.with_extension("");
        let names = Vec::from_iter(within.iter().map(|name| name.to_string_lossy().into_owned()));
        let (imports, root) = match path.extension().and_then(|it| it.to_str()) {
            Some("rs") if !names.iter().any(|name| name == "tests") => (&mut rust, "crate::"),
            Some("wgsl") => {
                owners.insert(names[names.len() - 1].clone(), names[0].clone());
                (&mut wgsl, "package::")
            }
            _ => continue,
        };
        imports
            .entry(names[0].clone())
            .or_default()
            .extend(modules_after(root, &fs::read_to_string(&path)?));
    }
    for modules in wgsl.values_mut() {
        *modules = modules.iter().filter_map(|module| owners.get(module).cloned()).collect();
    }
    Ok([rust, wgsl])
}

/// The first name of each path that starts with `root`, in braces too.
fn modules_after(root: &str, text: &str) -> BTreeSet<String> {
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    let code = String::from_iter(lines.flat_map(|line| line.split("//").next()));
    let name = |path: &str| {
        String::from_iter(
            path.trim_start().chars().take_while(|&it| it.is_alphanumeric() || it == '_'),
        )
    };
    let mut modules = BTreeSet::new();
    for path in code.split(root).skip(1) {
        modules.insert(name(path));
        let mut depth = 0;
        for (at, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (..=0, _) => break,
                (1, '{' | ',') => _ = modules.insert(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    modules
}

/// What is left when modules that import none of the rest, or that none of the rest import, are taken away.
fn in_circles(mut imports: Imports) -> Vec<String> {
    imports.iter_mut().for_each(|(module, used)| _ = used.remove(module));
    let is_at_an_end = |imports: &Imports, module: &String| {
        !imports[module].iter().any(|it| imports.contains_key(it))
            || !imports.values().any(|it| it.contains(module))
    };
    while let Some(end) = imports.keys().find(|it| is_at_an_end(&imports, it)).cloned() {
        imports.remove(&end);
    }
    imports.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_is_found_through_nested_imports_and_not_through_comments() {
        let circling = |last: &str| {
            let files = [
                ("top", "use crate::a;"),
                ("a", "use crate::{leaf::{x, top},\n b::Y};"),
                ("b", last),
                ("leaf", ""),
            ];
            in_circles(
                files.map(|(name, text)| (name.into(), modules_after("crate::", text))).into(),
            )
        };
        assert_eq!(circling("fn f() { crate::a::g() }"), ["a", "b"]);
        assert!(circling("// crate::a").is_empty());
    }
}
