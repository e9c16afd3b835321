//! Searches for an input on which something fails, and shrinks it.
//!
//! [`hunt`] and [`reduce`] take any test of failure. [`Stress`] gives them the usual one: a
//! solution against the reference.

mod candidate;
mod conclusion;
mod examine;
mod exhaustive;
mod generator;
mod hunt;
mod measure;
mod oracle;
mod reduce;
mod results;
mod slowest;
mod sources;
mod stress;

pub use crate::judging::Shard;
pub use candidate::{Candidate, NextInput};
pub use generator::Generator;
pub use hunt::{Plan, hunt};
pub use oracle::{Oracle, Patience};
pub use reduce::{Effort, reduce};
pub use results::*;
pub use sources::Sources;
pub use stress::Stress;
