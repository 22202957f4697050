//! Lists each feature's WGSL, shaders and shared structs, so that adding one changes no table.

use std::{collections::HashMap, env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    let sorted = |folder: &Path| -> std::io::Result<Vec<_>> {
        let mut paths = fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    };
    let [mut modules, mut shaders, mut records, mut constants] = [const { String::new() }; 4];
    let mut files_by_stem = HashMap::new();
    for folder in
        sorted(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))?.iter().filter(|it| it.is_dir())
    {
        for file in
            sorted(folder)?.iter().filter(|it| it.extension().is_some_and(|it| it == "wgsl"))
        {
            let stem = file.file_stem().unwrap_or_default().to_owned();
            modules += &format!("({stem:?}, include_str!({file:?})),");
            if let Some(other) = files_by_stem.insert(stem, file.clone()) {
                return Err(format!("{file:?} and {other:?} would be one WGSL module").into());
            }
        }
        for file in sorted(folder)?.iter().filter(|it| it.is_file() && !it.ends_with("mod.rs")) {
            if fs::read_to_string(file)?.lines().any(|line| line == "shaders! {") {
                return Err(format!("the shaders of {file:?} belong in its folder's mod.rs").into());
            }
        }
        let name = folder.file_name().unwrap_or_default().display();
        // A folder may have WGSL alone.
        for line in fs::read_to_string(folder.join("mod.rs")).unwrap_or_default().lines() {
            match line {
                "shaders! {" => shaders += &format!("&crate::{name}::SHADERS,"),
                "records! {" => records += &format!("crate::{name}::wgsl_records,"),
                "constants! {" => constants += &format!("crate::{name}::wgsl_constants,"),
                _ => {}
            }
        }
    }
    let registry = format!(
        "pub static MODULES: &[(&str, &str)] = &[{modules}];
        pub static SHADERS: &[&&[&crate::shaders::Shader]] = &[{shaders}];
        pub static RECORDS: &[fn() -> Vec<crate::layout::Record>] = &[{records}];
        pub static CONSTANTS: &[fn() -> String] = &[{constants}];"
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("registry.rs"), registry)?)
}
