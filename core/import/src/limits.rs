//! How much a file may hold. Each limit is checked before what it counts is allocated.
//!
//! Two more are kept elsewhere: the side of an [`Image`](claykiln_scene::scene::Image), and the caller's
//! [`max_decoded_bytes`](super::ImportOptions::max_decoded_bytes), which bounds their sum.

use std::fmt::Display;

use crate::{Result, error::too_large};

pub(super) struct Limit {
    most: u64,
    unit: &'static str,
}

/// Half of what a GLB can hold. Only data URIs bring a file near it.
pub(super) const JSON_BYTES: Limit = Limit { most: 1 << 31, unit: "bytes" };

/// A node with all its parts is four of them, so this is 8 million nodes. Even an empty one becomes
/// a struct of a hundred bytes or more.
pub(super) const JSON_CONTAINERS: Limit = Limit { most: 1 << 25, unit: "objects and arrays" };

/// In one accessor: 89 million triangles, as indices.
pub(super) const ELEMENTS: Limit = Limit { most: 1 << 28, unit: "elements" };

/// One for each primitive of each node or GPU instance. As many fill a storage buffer of 4 GiB.
pub(super) const INSTANCES: Limit = Limit { most: 1 << 25, unit: "instances of primitives" };

impl Limit {
    pub fn check(&self, place: impl Display, count: u64) -> Result<()> {
        let Self { most, unit } = *self;
        if count > most {
            return Err(too_large(place, format!("{count} {unit}; the limit is {most}")));
        }
        Ok(())
    }
}
