//! The surrounding light that the options ask for.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use claykiln::view::Environment;
use claykiln_render::inspect::Surroundings;

use crate::{options::Look, shot::file_name};

/// Made once for any number of scenes. `None` leaves the choice to each.
pub struct Sky(Option<Lit>);

/// An environment, and what a capture calls it.
type Lit = (Arc<Environment>, Surroundings);

impl Sky {
    pub fn new(look: &Look) -> Result<Self> {
        let chosen = match (look.ambient, look.env.as_deref()) {
            (Some(radiance), _) => built_in(Surroundings::Uniform(radiance)),
            (_, None) => return Ok(Self(None)),
            (_, Some(name)) if name == Path::new("studio") => built_in(Surroundings::Studio),
            (_, Some(name)) if name == Path::new("none") => built_in(Surroundings::Uniform(0.0)),
            (_, Some(path)) => read(path),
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
