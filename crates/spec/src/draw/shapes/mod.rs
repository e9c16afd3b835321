//! Trees, graphs and sequences of well-known shapes, such as stars, grids and palindromes. They are
//! plain data: nothing here knows of input descriptions.

pub mod curves;
pub mod cyclic;
pub mod graphs;
pub mod sequences;
