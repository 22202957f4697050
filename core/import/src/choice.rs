//! Picks one of a file's scenes or variants.

use std::fmt;

use claykiln_scene::text::quoted;

use crate::{ImportError, Result};

/// An item of one of a file's lists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// The one at this position.
    Index(usize),
    /// The first of this name.
    Name(String),
}

impl From<usize> for Choice {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Choice {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

/// As a person types it: a number is an index, and anything else a name.
impl std::str::FromStr for Choice {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Ok(text.parse().map_or_else(|_| text.into(), Self::Index))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(formatter, "{index}"),
            Self::Name(name) => write!(formatter, "{name:?}"),
        }
    }
}

impl Choice {
    /// Its position among the `names` of the file's list of `what`.
    pub(super) fn among(&self, names: &[Option<String>], what: &'static str) -> Result<usize> {
        let named = |wanted: &str| names.iter().position(|name| name.as_deref() == Some(wanted));
        let found = match self {
            Self::Index(index) if *index < names.len() => Some(*index),
            // A variant may well be called "2024".
            Self::Index(number) => named(&number.to_string()),
            Self::Name(name) => named(name),
        };
        let wanted = self.clone();
        found.ok_or_else(|| ImportError::NoSuchChoice { what, wanted, available: names.to_vec() })
    }
}

/// What there is to choose from, for a message: `choose index 0 ("day"), 1 or 2 ("night")`.
pub fn offered<'a>(choices: impl IntoIterator<Item = (usize, Option<&'a str>)>) -> String {
    /// Enough to recognise the file by.
    const MAX_LISTED: usize = 12;
    let describe = |(index, name): (usize, Option<&str>)| match name {
        Some(name) => format!("{index} ({})", quoted(name)),
        None => index.to_string(),
    };
    let mut choices = choices.into_iter();
    let mut listed: Vec<_> = choices.by_ref().take(MAX_LISTED).map(describe).collect();
    let others = choices.count();
    listed.extend((others > 0).then(|| format!("one of {others} more")));
    match &listed[..] {
        [] => "it has none".into(),
        [only] => format!("the only one is index {only}"),
        [first @ .., last] => format!("choose index {} or {last}", first.join(", ")),
    }
}
