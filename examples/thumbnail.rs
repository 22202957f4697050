//! A glTF file becomes a picture: `cargo run --example thumbnail -- model.glb model.png`.

use claykiln::{
    Renderer,
    import::{self, Imported},
    view::{Background, View},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, png] = &arguments[..] else { return Err("usage: thumbnail MODEL OUT.png".into()) };

    let Imported { scene, warnings, .. } = import::from_path(model, &Default::default())?;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let mut view = View::of(&scene, [512, 512]);
    view.background = Background::Transparent;
    let picture = Renderer::new(&Default::default())?.render(&scene, &view)?;
    std::fs::write(png, claykiln::encode_png(&picture)?)?;
    Ok(())
}
