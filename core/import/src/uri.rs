//! The bytes behind a URI: inline data or a local file, and never anything from a network.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::Path,
};

use claykiln_scene::text::quoted;

use crate::{
    ImportError,
    container::refuse_lfs_pointer,
    error::{Place, invalid, too_large},
    folder::{SceneFolder, Unreached},
    work::Work,
};

/// What a URI points at.
pub(super) enum Target {
    Inline,
    /// With forward slashes and no percent escapes.
    File(String),
    Network,
}

impl Target {
    pub fn of(uri: &str) -> Self {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return Self::Inline;
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let path =
            path.strip_prefix("file://").filter(|rest| rest.starts_with('/')).unwrap_or(&path);
        // Windows opens `//host/share` over the network. One letter before a colon is a drive.
        let has_scheme = path.find("://").is_some_and(|scheme_length| scheme_length > 1);
        if path.starts_with("//") || has_scheme { Self::Network } else { Self::File(path.into()) }
    }
}

/// Where the files that a glTF refers to come from.
pub(super) enum Files<'a> {
    OnDisk(SceneFolder),
    /// The caller's function. If it `is_confined`, it is never given a name that leaves the folder.
    Resolved {
        resolver: &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
        is_confined: bool,
    },
}

impl Files<'_> {
    /// Fails with `Forbidden` for a URI that may not be followed, and `Invalid` for any other.
    pub fn fetch(&mut self, place: Place, uri: &str, work: &Work) -> Result<Vec<u8>, ImportError> {
        let forbidden =
            |reason| ImportError::Forbidden { place: place.to_string(), uri: uri.into(), reason };
        let name = match Target::of(uri) {
            Target::Inline => return inline_data(place, uri),
            Target::File(name) => name,
            Target::Network => return Err(forbidden("nothing is fetched from a network")),
        };
        self.read(&name, work.spare_bytes()).map_err(|unreached| match unreached {
            Unreached::Missing(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                too_large(place, cause)
            }
            Unreached::Missing(cause) => {
                invalid(place, format!("cannot read {}: {cause}", quoted(uri)))
            }
            Unreached::Outside => {
                forbidden("it leads out of the scene's folder; --confine=DIR allows a wider one")
            }
        })
    }

    fn read(&mut self, name: &str, max_bytes: u64) -> Result<Vec<u8>, Unreached> {
        let bytes = match self {
            Self::OnDisk(folder) => read_within(&folder.locate(name)?, max_bytes)?,
            Self::Resolved { is_confined: true, .. } if leaves_folder(name) => {
                return Err(Unreached::Outside);
            }
            Self::Resolved { resolver, .. } => resolver(name)?,
        };
        refuse_lfs_pointer(&bytes).map_err(io::Error::other)?;
        Ok(bytes)
    }
}

fn inline_data(place: Place, uri: &str) -> Result<Vec<u8>, ImportError> {
    let data = data_url::DataUrl::process(uri).map_err(|error| invalid(place, error))?;
    let problem = |error| invalid(place, format!("its data URI is not base64: {error}"));
    Ok(data.decode_to_vec().map_err(problem)?.0)
}

fn leaves_folder(path: &str) -> bool {
    let step = |depth: usize, part| match part {
        ".." => depth.checked_sub(1),
        "." | "" => Some(depth),
        _ => Some(depth + 1),
    };
    path.starts_with('/') || path.contains(':') || path.split('/').try_fold(0, step).is_none()
}

/// Refuses a longer file by its length alone, and a pipe once it has given too much.
pub(super) fn read_within(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = |length: &dyn Display| {
        let problem = format!("it has {length} bytes; the limit is {limit}");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, problem))
    };
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return too_large(&length);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { too_large(&"too many") } else { Ok(bytes) }
}
