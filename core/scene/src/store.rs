//! Where things that are slow to build are kept from one run to the next.

use xxhash_rust::xxh3::xxh3_128;

/// Bytes by key. It may lose or damage what it is given, so whoever reads them checks them.
pub trait Store: Send + Sync {
    /// What was put under `key`.
    fn get(&self, key: u128) -> Option<Vec<u8>>;
    /// Keeps `bytes` under `key`.
    fn put(&self, key: u128, bytes: &[u8]);
}

/// Each list after its length, and at the end a checksum that also ties them to `key`.
pub fn seal(key: u128, lists: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for list in lists {
        bytes.extend((list.len() as u64).to_ne_bytes());
        bytes.extend_from_slice(list);
    }
    bytes.extend((xxh3_128(&bytes) ^ key).to_ne_bytes());
    bytes
}

/// The lists again. `None` unless `bytes` are whole, and were sealed for `key`.
pub fn unseal<const N: usize>(key: u128, bytes: &[u8]) -> Option<[&[u8]; N]> {
    let (mut rest, checksum) = bytes.split_last_chunk()?;
    if xxh3_128(rest) ^ key != u128::from_ne_bytes(*checksum) {
        return None;
    }
    let mut lists = [&[][..]; N];
    for list in &mut lists {
        let (length, after) = rest.split_first_chunk()?;
        (*list, rest) = after.split_at_checked(u64::from_ne_bytes(*length).try_into().ok()?)?;
    }
    Some(lists)
}
