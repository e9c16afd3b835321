//! Trees, graphs and sequences of well-known shapes. Nothing here knows of descriptions.

pub mod cyclic;
pub mod graphs;
pub mod sequences;
