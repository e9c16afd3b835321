//! The shipped problems' own programs, each against an independent oracle.

#[path = "../../../solutions/fridge/reference.rs"]
pub mod fridge_reference;
#[path = "../../../solutions/mirrors/reference.rs"]
pub mod mirrors_reference;

mod fridge;
mod mirrors;
mod support;
