//! The random numbers of a search.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A stream that depends on all three arguments, and is unrelated to that of any others. So no
/// source repeats another's choices, and an input does not depend on which worker makes it.
pub fn stream(seed: u64, label: &str, turn: u64) -> ChaCha8Rng {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes());
    hasher.update(&turn.to_le_bytes());
    hasher.update(label.as_bytes());
    ChaCha8Rng::from_seed(hasher.finalize().into())
}
