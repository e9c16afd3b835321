//! How strong a suite and its checker are, and the cases that would make them stronger.

mod cover;
mod damage;
mod mutation;
