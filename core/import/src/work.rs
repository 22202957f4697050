//! The size of an import: counted before decoding to hold it to the limit, and counted off during
//! decoding to report progress.

use std::{fmt::Display, sync::Mutex};

use crate::{ImportOptions, Result, error::too_large};

/// The share of an import that decoding stands for; filling the scene is the rest.
const DECODING_SHARE: f64 = 0.95;

pub(super) struct Work<'a> {
    options: &'a ImportOptions,
    reserved_bytes: u64,
    to_decode_bytes: u64,
    /// Locked while the callback runs, so that it sees the shares in rising order.
    decoded: Mutex<Decoded>,
}

#[derive(Default)]
struct Decoded {
    bytes: u64,
    /// It holds still while a texture's fallback adds to what there is to decode.
    share: f64,
}

impl<'a> Work<'a> {
    pub fn new(options: &'a ImportOptions) -> Self {
        Self { options, reserved_bytes: 0, to_decode_bytes: 0, decoded: Mutex::default() }
    }

    /// Counts memory toward the limit.
    pub fn reserve(&mut self, place: impl Display, bytes: u64) -> Result<()> {
        self.reserved_bytes = self.reserved_bytes.saturating_add(bytes);
        let (needed, limit) = (self.reserved_bytes, self.options.max_decoded_bytes);
        if needed <= limit {
            return Ok(());
        }
        let problem = format!(
            "with it the file needs {needed} bytes of memory; the limit is {limit}, or --max-decoded"
        );
        Err(too_large(place, problem))
    }

    /// What is left under the limit.
    pub fn spare_bytes(&self) -> u64 {
        self.options.max_decoded_bytes.saturating_sub(self.reserved_bytes)
    }

    /// Counts memory that decoding will fill.
    pub fn expect(&mut self, place: impl Display, bytes: u64) -> Result<()> {
        self.to_decode_bytes = self.to_decode_bytes.saturating_add(bytes);
        self.reserve(place, bytes)
    }

    pub fn decoded(&self, bytes: u64) {
        if let Some(progress) = &self.options.progress
            && let Ok(mut decoded) = self.decoded.lock()
        {
            decoded.bytes += bytes;
            let share = decoded.bytes as f64 / self.to_decode_bytes.max(1) as f64;
            decoded.share = decoded.share.max(share);
            progress((DECODING_SHARE * decoded.share) as f32);
        }
    }

    pub fn finish(self) {
        if let Some(progress) = &self.options.progress {
            progress(1.0);
        }
    }
}
