//! The random numbers of a search.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A random generator for one `turn` of the input source named `label`. Other arguments give
/// unrelated numbers, so no source repeats another's choices, whichever thread makes the input.
pub fn stream(seed: u64, label: &str, turn: u64) -> ChaCha8Rng {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes());
    hasher.update(&turn.to_le_bytes());
    hasher.update(label.as_bytes());
    ChaCha8Rng::from_seed(hasher.finalize().into())
}
