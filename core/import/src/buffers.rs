//! Buffers, and the views into them.

use std::{borrow::Cow, collections::HashMap, fmt::Display};

use rayon::prelude::*;

use crate::{
    Result,
    error::{Place, invalid},
    json::{self, Index},
    meshopt,
    uri::Files,
    work::Work,
};

pub(super) struct Buffers<'a> {
    pub file: &'a json::File,
    contents: Vec<Cow<'a, [u8]>>,
    /// The compressed views, decoded.
    decoded: HashMap<usize, Vec<u8>>,
}

impl<'a> Buffers<'a> {
    /// Reads each buffer that a view takes its bytes from. The others are fallbacks for compressed
    /// views, or belong to unknown extensions.
    pub fn load(
        file: &'a json::File,
        binary_chunk: Option<&'a [u8]>,
        files: &mut Files,
        work: &mut Work,
    ) -> Result<Self> {
        let (mut viewed, mut compressed) = (vec![false; file.buffers.len()], Vec::new());
        for (index, view) in file.buffer_views.iter().enumerate() {
            let (place, mut buffer) = (Place("bufferViews", index), view.buffer);
            if let Some(view) = view.extensions.meshopt() {
                work.reserve(place, meshopt::decoded_bytes(view, place)?)?;
                compressed.push((place, &**view));
                buffer = view.buffer;
            }
            buffer.of(&file.buffers, "buffers", place)?;
            viewed[buffer.get()] = true;
        }
        let mut contents = vec![Cow::default(); file.buffers.len()];
        for (index, buffer) in file.buffers.iter().enumerate().filter(|&(index, _)| viewed[index]) {
            let (place, declared) = (Place("buffers", index), buffer.byte_length.0);
            work.reserve(place, declared)?;
            let bytes: Cow<_> = match (&buffer.uri, binary_chunk) {
                (Some(uri), _) => files.fetch(place, uri, work)?.into(),
                (None, Some(chunk)) if index == 0 => chunk.into(),
                _ => return Err(invalid(place, "it has neither a URI nor a binary chunk")),
            };
            let spare = (bytes.len() as u64).checked_sub(declared).ok_or_else(|| {
                invalid(place, format!("it is cut off: it has {} of {declared} bytes", bytes.len()))
            })?;
            work.reserve(place, spare)?;
            contents[index] = bytes;
        }

        let decode = |&(place, view): &(Place, &json::Meshopt)| {
            let buffer = &contents[view.buffer.get()];
            let source = part(buffer, view.byte_offset.0, view.byte_length.0, place)?;
            Ok((place.1, meshopt::decode(view, source, place)?))
        };
        // Collected in two steps, so that the error is the first in the file and not in time.
        let decoded: Vec<_> = compressed.par_iter().map(decode).collect();
        Ok(Self { file, contents, decoded: decoded.into_iter().collect::<Result<_>>()? })
    }

    /// The bytes of a buffer view that `from` refers to.
    pub fn view(&self, index: Index, from: impl Display) -> Result<&[u8]> {
        let view = index.of(&self.file.buffer_views, "bufferViews", from)?;
        if let Some(bytes) = self.decoded.get(&index.get()) {
            return Ok(bytes);
        }
        let place = Place("bufferViews", index.get());
        part(&self.contents[view.buffer.get()], view.byte_offset.0, view.byte_length.0, place)
    }
}

pub(super) fn part(bytes: &[u8], offset: u64, length: u64, place: Place) -> Result<&[u8]> {
    let (end, available) = (offset + length, bytes.len() as u64);
    if end > available {
        return Err(invalid(place, format!("it ends at byte {end}, but its data has {available}")));
    }
    Ok(&bytes[offset as usize..end as usize])
}
