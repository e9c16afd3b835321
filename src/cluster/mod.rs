//! Runs the *shards* (parts) of a command's work on a Slurm cluster, and merges their reports.

mod merge;
mod slurm;

pub use merge::{ShardReport, Sharded, merge};
pub use slurm::{Slurm, allotted_cores};
