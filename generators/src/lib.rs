//! Adversarial generators for the fridge and Mirrors problems.
//!
//! Each binary prints one input, which depends only on its arguments.

pub mod args;
pub mod fridge;
pub mod mirrors;

/// Gives the same stream on every machine, which `rand`'s default generators do not promise.
pub type Rng = rand_chacha::ChaCha8Rng;
