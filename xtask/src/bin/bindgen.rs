//! Writes the JavaScript that loads a WebAssembly module: `bindgen MODULE.wasm FOLDER`.
//!
//! This is the library inside the `wasm-bindgen` command. It must be the same version as the
//! `wasm-bindgen` crate, which sharing one `Cargo.lock` with it guarantees.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.remove_name_section(true);
    bindgen.input_path(module).web(true)?.omit_default_module_path(false).generate(folder)?;
    Ok(())
}
