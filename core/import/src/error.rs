//! What the importer says about a file. A place is a path into its JSON, such as `meshes[2]`.

use std::{fmt, io, path::PathBuf};

use claykiln_scene::text;

use crate::{Choice, choice};

const BEST_EFFORT: &str = "; --best-effort draws the file without it";

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The file itself cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is not glTF, is damaged, or lacks a buffer.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// Where in the file.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// The file needs a version or an extension that is not read.
    #[error("the file needs {feature}, which is not supported{}", if *can_be_ignored { BEST_EFFORT } else { "" })]
    #[non_exhaustive]
    Unsupported {
        /// Its name.
        feature: String,
        /// Whether [`best_effort`](super::ImportOptions::best_effort) would go on without it.
        can_be_ignored: bool,
    },
    /// The options ask for a scene or a variant that the file lacks.
    #[error("the file has no {what} {wanted}; {}", choice::offered((0..).zip(available.iter().map(Option::as_deref))))]
    #[non_exhaustive]
    NoSuchChoice {
        /// `scene` or `variant`.
        what: &'static str,
        /// What was asked for.
        wanted: Choice,
        /// The names of those that there are.
        available: Vec<Option<String>>,
    },
    /// The file is past a limit.
    #[error("{place} is too large: {problem}")]
    #[non_exhaustive]
    TooLarge {
        /// Where in the file.
        place: String,
        /// The size, and the limit.
        problem: String,
    },
    /// A URI leads to a network, or out of the folder that the import is confined to.
    #[error("{place}: the URI {} is refused, as {reason}", text::quoted(uri))]
    #[non_exhaustive]
    Forbidden {
        /// Where in the file.
        place: String,
        /// The URI.
        uri: String,
        /// Why.
        reason: &'static str,
    },
}

/// Something in a file that was left out or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Where in the file.
    pub place: String,
    /// What is wrong there, and what was done about it.
    pub problem: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.problem)
    }
}

/// An item of one of the file's lists. It becomes text only when there is something to say.
#[derive(Clone, Copy)]
pub(super) struct Place(pub &'static str, pub usize);

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]", self.0, self.1)
    }
}

pub(super) fn invalid(place: impl fmt::Display, problem: impl fmt::Display) -> ImportError {
    ImportError::Invalid { place: text::line(place), problem: text::line(problem) }
}

pub(super) fn too_large(place: impl fmt::Display, problem: impl fmt::Display) -> ImportError {
    ImportError::TooLarge { place: text::line(place), problem: text::line(problem) }
}

pub(super) fn warning(place: impl fmt::Display, problem: impl fmt::Display) -> Warning {
    Warning { place: text::line(place), problem: text::line(problem) }
}
