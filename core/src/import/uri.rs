//! The bytes behind a URI: inline data or a local file, and never anything from a network.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{
    ImportError, ImportOptions,
    container::refuse_lfs_pointer,
    error::{Place, invalid},
};

const LEAVES_FOLDER: &str = "it leads out of the scene's folder";

/// Why a URI gave no bytes.
pub(super) enum Refusal {
    Unreadable(io::Error),
    Forbidden(&'static str),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

pub(super) type Fetch = Result<Vec<u8>, Refusal>;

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

/// The files that a glTF may refer to.
pub(super) struct Files<'a> {
    pub read: &'a mut dyn FnMut(&str) -> Fetch,
    pub confined: bool,
}

impl Files<'_> {
    /// Fails with `Forbidden` for a URI that may not be followed, and `Invalid` for any other.
    pub fn fetch(&mut self, place: Place, uri: &str) -> Result<Vec<u8>, ImportError> {
        let fetched = match Target::of(uri) {
            Target::Inline => return inline_data(place, uri),
            Target::File(path) => self.read_file(&path),
            Target::Network => Err(Refusal::Forbidden("nothing is fetched from a network")),
        };
        fetched.map_err(|refusal| match refusal {
            Refusal::Unreadable(cause) => invalid(place, format!("cannot read {uri:?}: {cause}")),
            Refusal::Forbidden(reason) => {
                ImportError::Forbidden { place: place.to_string(), uri: uri.into(), reason }
            }
        })
    }

    fn read_file(&mut self, path: &str) -> Fetch {
        if self.confined && leaves_folder(path) {
            return Err(Refusal::Forbidden(LEAVES_FOLDER));
        }
        let bytes = (self.read)(path)?;
        refuse_lfs_pointer(&bytes).map_err(io::Error::other)?;
        Ok(bytes)
    }
}

fn inline_data(place: Place, uri: &str) -> Result<Vec<u8>, ImportError> {
    let data = data_url::DataUrl::process(uri).map_err(|error| invalid(place, error))?;
    let problem = |error| invalid(place, format!("its data URI is not base64: {error}"));
    Ok(data.decode_to_vec().map_err(problem)?.0)
}

/// Goes by the text alone, so that a refusal does not tell whether the file exists.
fn leaves_folder(path: &str) -> bool {
    let step = |depth: usize, part| match part {
        ".." => depth.checked_sub(1),
        "." | "" => Some(depth),
        _ => Some(depth + 1),
    };
    path.starts_with('/') || path.contains(':') || path.split('/').try_fold(0, step).is_none()
}

pub(super) fn read_in_folder(folder: &Path, name: &str, options: &ImportOptions) -> Fetch {
    let path = folder.join(name);
    // A symbolic link can lead out of the folder under any name.
    if options.confine_to_folder && !path.canonicalize()?.starts_with(folder.canonicalize()?) {
        return Err(Refusal::Forbidden(LEAVES_FOLDER));
    }
    // A device or a pipe may never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file").into());
    }
    Ok(read_within(&path, options.max_decoded_bytes)?)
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
