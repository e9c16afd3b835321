//! The address of a cache entry: a digest of all that it depends on.

use std::fmt::{self, Debug, Display};

/// A 128-bit digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key([u8; 16]);

impl Key {
    /// `purpose` keeps apart keys that are made of the same parts.
    pub fn new(purpose: &str) -> Self {
        Self([0; 16]).with(purpose)
    }

    pub fn with(self, part: impl AsRef<[u8]>) -> Self {
        let mut key = [0; 16];
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.0).update(part.as_ref());
        hasher.finalize_xof().fill(&mut key);
        Self(key)
    }

    /// Adds settings by their `Debug` form, which may change between releases.
    pub fn with_settings(self, settings: impl Debug) -> Self {
        self.with(format!("{} {settings:?}", env!("CARGO_PKG_VERSION")))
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
