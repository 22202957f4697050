//! Brings part of the document up to date in place.
//!
//! Panels describe their whole contents after every frame. Replacing the elements would take away
//! the focus, the selected text and a click that is under way, so only what differs is changed.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::{El, by_id, el, set_attribute};

/// The state of a `details` element, which is the user's.
const USERS_ATTRIBUTE: &str = "open";

/// Makes `contents` the children of the element `id`.
pub fn fill(id: &str, contents: impl IntoIterator<Item = El>) {
    patch_children(&by_id(id), &el("div").children(contents).0);
}

fn patch_children(shown: &Node, wanted: &Node) {
    const MOVED: &str = "the node is a child here, or is new";
    let (mut old, mut new) = (shown.first_child(), wanted.first_child());
    while old.is_some() || new.is_some() {
        let [next_old, next_new] = [&old, &new].map(|node| node.as_ref()?.next_sibling());
        match (&old, &new) {
            (Some(old), Some(new)) if old.is_equal_node(Some(new)) => {}
            (Some(old), Some(new)) if old.node_name() == new.node_name() => patch(old, new),
            (Some(old), Some(new)) => drop(shown.replace_child(new, old).expect(MOVED)),
            (Some(old), None) => drop(shown.remove_child(old).expect(MOVED)),
            (None, Some(new)) => drop(shown.append_child(new).expect(MOVED)),
            (None, None) => {}
        }
        (old, new) = (next_old, next_new);
    }
}

fn patch(shown: &Node, wanted: &Node) {
    let (Some(shown), Some(wanted)) = (shown.dyn_ref::<Element>(), wanted.dyn_ref::<Element>())
    else {
        return shown.set_node_value(wanted.node_value().as_deref());
    };
    let names = shown.get_attribute_names().concat(&wanted.get_attribute_names());
    let names = names.iter().filter_map(|name| name.as_string());
    for name in names.filter(|name| name != USERS_ATTRIBUTE) {
        match wanted.get_attribute(&name) {
            Some(value) => set_attribute(shown, &name, value),
            None => _ = shown.remove_attribute(&name),
        }
    }
    patch_children(shown, wanted);
}
