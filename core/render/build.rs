//! Lists each feature's WGSL, shaders and shared structs, so that adding one changes no table.

use std::{env, error::Error, fs, path::Path};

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
    for folder in
        sorted(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))?.iter().filter(|it| it.is_dir())
    {
        for file in
            sorted(folder)?.iter().filter(|it| it.extension().is_some_and(|it| it == "wgsl"))
        {
            modules +=
                &format!("({:?}, include_str!({file:?})),", file.file_stem().unwrap_or_default());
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
