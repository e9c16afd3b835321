//! Output to verdict: comparers and checker protocols.

pub mod builtin;
