//! The surrounding light that the options ask for.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use claykiln_render::inspect::Surroundings;

use super::source::file_name;
use crate::view::Environment;

/// The light that comes from far away.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Sky {
    /// The studio, or a demo's own sky.
    #[default]
    Usual,
    /// The built-in studio.
    Studio,
    /// This radiance from every direction.
    Uniform(f32),
    /// A Radiance `.hdr` panorama.
    File(PathBuf),
}

impl Sky {
    pub(crate) fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// Made once for any number of scenes. `None` leaves the choice to each.
pub struct PreparedSky(Option<Lit>);

/// An environment, and what a capture calls it.
type Lit = (Arc<Environment>, Surroundings);

impl PreparedSky {
    pub fn new(sky: &Sky) -> Result<Self> {
        let chosen = match sky {
            Sky::Usual => return Ok(Self(None)),
            Sky::Studio => built_in(Surroundings::Studio),
            &Sky::Uniform(radiance) => built_in(Surroundings::Uniform(radiance)),
            Sky::File(path) => read(path),
        };
        Ok(Self(Some(chosen?)))
    }

    /// What lights a file, or the demo of this name.
    pub fn over(&self, demo: Option<&str>) -> Result<Lit> {
        let own = demo.map_or(Surroundings::Studio, |name| Surroundings::Demo(name.into()));
        self.0.clone().map_or_else(|| built_in(own), Ok)
    }
}

fn built_in(surroundings: Surroundings) -> Result<Lit> {
    Ok((surroundings.environment().context("the environment is not built in")?, surroundings))
}

fn read(path: &Path) -> Result<Lit> {
    let name = path.display();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let environment = Environment::from_hdr(&bytes).context(name.to_string())?;
    Ok((environment, Surroundings::File(file_name(path))))
}
