//! Why a scene or a view is refused.

/// Why a scene refused an addition or an edit. The scene is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// An id that names nothing here, such as that of something that was removed.
    #[error("the scene has no {what} {index}")]
    #[non_exhaustive]
    Missing {
        /// The kind of thing.
        what: &'static str,
        /// The index that was asked for.
        index: usize,
    },
    /// Data that cannot be drawn.
    #[error("invalid {what}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The kind of thing.
        what: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// Something that cannot be removed yet.
    #[error("{what} {index} is still used by {user} {user_index}")]
    #[non_exhaustive]
    InUse {
        /// The kind of thing.
        what: &'static str,
        /// Its index.
        index: usize,
        /// The kind of one thing that uses it.
        user: &'static str,
        /// That one's index.
        user_index: usize,
    },
}

impl SceneError {
    #[doc(hidden)]
    pub fn invalid(what: &'static str, problem: String) -> Self {
        Self::Invalid { what, problem }
    }
}
