//! Builds elements in one expression.

use web_sys::Element;

use super::{document, set_attribute};

/// An element that is not yet in the document.
#[must_use]
pub struct El(pub Element);

/// An HTML element from a tag and an optional class, as in `p.note`.
pub fn el(selector: &str) -> El {
    create("http://www.w3.org/1999/xhtml", selector)
}

/// Like [`el`], for SVG.
pub fn svg(selector: &str) -> El {
    create("http://www.w3.org/2000/svg", selector)
}

fn create(namespace: &str, selector: &str) -> El {
    let (tag, class) = selector.split_once('.').unwrap_or((selector, ""));
    let element = El(document().create_element_ns(Some(namespace), tag).expect("a valid tag"));
    if class.is_empty() { element } else { element.attribute("class", class) }
}

impl El {
    pub fn attribute(self, name: &str, value: impl ToString) -> Self {
        set_attribute(&self.0, name, value);
        self
    }

    pub fn text(self, text: impl ToString) -> Self {
        self.0.append_with_str_1(&text.to_string()).expect("an element takes text");
        self
    }

    pub fn child(self, child: Self) -> Self {
        self.0.append_child(&child.0).expect("an element takes a new element");
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, Self::child)
    }
}
