//! The address of a cache entry: a digest of all that it depends on.

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

/// A 128-bit digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key([u8; 16]);

impl Key {
    /// Starts a key. `purpose` names its use, so that equal parts give other keys for other uses.
    pub fn new(purpose: &str) -> Self {
        Self([0; 16]).with(purpose)
    }

    /// A key that depends on this one and on `part`.
    pub fn with(self, part: impl AsRef<[u8]>) -> Self {
        let mut key = [0; 16];
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.0).update(part.as_ref());
        hasher.finalize_xof().fill(&mut key);
        Self(key)
    }

    /// Adds settings by their `Hash`, which may differ between builds of `judge` and between
    /// machines. A key that is shown or shared is made with [`Self::with`] alone.
    pub fn with_settings(self, settings: impl Hash) -> Self {
        let mut bytes = HashedBytes(Vec::new());
        settings.hash(&mut bytes);
        self.with(bytes.0)
    }
}

/// Collects all that a value's `Hash` is made of.
struct HashedBytes(Vec<u8>);

impl Hasher for HashedBytes {
    fn write(&mut self, bytes: &[u8]) {
        // Write the length too. A `Path` hashes its components with no separators between them.
        self.0.extend(bytes.len().to_le_bytes());
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("`Hash` only writes")
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
