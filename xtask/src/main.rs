//! Chores.

mod web;

fn main() -> anyhow::Result<()> {
    let sh = xshell::Shell::new()?;
    sh.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    web::set_up(&sh)?;
    web::lint(&sh)?;
    web::test(&sh)
}
