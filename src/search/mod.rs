//! Searches for an input on which something fails, and shrinks it.
//!
//! [`hunt`] and [`reduce`] take any test of failure. [`Stress`] gives them the usual one: a
//! solution against the reference.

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
mod specimen;
mod stress;
mod supply;

pub use crate::judging::Shard;
pub use generator::Generator;
pub use hunt::{Plan, hunt};
pub use oracle::{Oracle, Patience};
pub use reduce::{Effort, reduce};
pub use results::*;
pub use specimen::{Offer, Specimen};
pub use stress::Stress;
pub use supply::Supply;
