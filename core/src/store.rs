//! Where things that are slow to build are kept from one run to the next.

/// Bytes by key. It may lose or damage what it is given, so whoever reads them checks them.
pub trait Store: Send + Sync {
    /// What was put under `key`.
    fn get(&self, key: u128) -> Option<Vec<u8>>;
    /// Keeps `bytes` under `key`.
    fn put(&self, key: u128, bytes: &[u8]);
}
