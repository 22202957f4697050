//! The row of tabs above the panels.

use web_sys::{Event, KeyboardEvent};

use crate::action::{Action, Actions};
use crate::dom::{self, by_id};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Object,
    Passes,
    Batches,
    Descriptors,
    Pipelines,
    Quality,
    Compare,
}

impl Tab {
    pub const ALL: [Self; 7] = [
        Self::Object,
        Self::Passes,
        Self::Batches,
        Self::Descriptors,
        Self::Pipelines,
        Self::Quality,
        Self::Compare,
    ];

    /// The id of its panel.
    pub fn id(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Passes => "passes",
            Self::Batches => "batches",
            Self::Descriptors => "descriptors",
            Self::Pipelines => "pipelines",
            Self::Quality => "quality",
            Self::Compare => "compare",
        }
    }

    /// Shows this tab's panel and hides the others.
    pub fn raise(self) {
        for tab in Self::ALL {
            let is_raised = tab == self;
            dom::set_attribute(&tab.button(), "aria-selected", is_raised);
            tab.button().set_tab_index(if is_raised { 0 } else { -1 });
            by_id(tab.id()).set_hidden(!is_raised);
        }
    }

    fn button(self) -> web_sys::HtmlElement {
        by_id(&format!("tab-{}", self.id()))
    }
}

pub fn listen(actions: &Actions) {
    for (index, tab) in Tab::ALL.into_iter().enumerate() {
        actions.on(&tab.button(), "click", move |_: Event| {
            // At once, though its contents wait for the frame that is being drawn.
            tab.raise();
            Some(Action::Raise(tab))
        });
        dom::on(&tab.button(), "keydown", move |event: KeyboardEvent| {
            let steps = match &*event.key() {
                "ArrowRight" => 1,
                "ArrowLeft" => Tab::ALL.len() - 1,
                _ => return,
            };
            let next = Tab::ALL[(index + steps) % Tab::ALL.len()].button();
            _ = next.focus();
            next.click();
        });
    }
}
