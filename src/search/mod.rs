//! Searches for an input on which something fails, and shrinks it.
//!
//! [`hunt`] and [`reduce`] take any test of failure. [`Stress`] gives them the usual one: a
//! solution against the reference.

mod conclusion;
mod examine;
mod exhaustive;
mod hunt;
mod oracle;
mod reduce;
mod results;
mod slowest;
mod stress;
mod supply;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::judging::Shard;
pub use hunt::{Offer, Plan, hunt};
pub use oracle::{Oracle, Patience};
pub use reduce::{Effort, reduce};
pub use results::*;
pub use stress::Stress;
pub use supply::{Generator, Specimen, Supply};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
