//! Gives each of a frame's passes a name of its own, by which timings and captures tell it from the rest.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, PoisonError},
};

use claykiln_plan::Pass;

/// The second `bloom sum` becomes `bloom sum #2`.
pub(super) fn make_unique(passes: &mut [Pass]) {
    for index in (1..passes.len()).rev() {
        let name = passes[index].name;
        let earlier = passes[..index].iter().filter(|pass| pass.name == name).count();
        if earlier > 0 {
            passes[index].name = numbered(name, earlier + 1);
        }
    }
}

/// Each is made once and never freed. The source has few names, and a frame repeats one a dozen times at most.
fn numbered(name: &'static str, number: usize) -> &'static str {
    static NAMES: LazyLock<Mutex<HashMap<(&str, usize), &str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.entry((name, number)).or_insert_with(|| format!("{name} #{number}").leak())
}
