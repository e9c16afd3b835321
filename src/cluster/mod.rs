//! Work on many machines: joining shards' reports, and running the shards on Slurm.

mod merge;
mod slurm;

pub use merge::{ShardReport, Sharded, merge};
pub use slurm::{Slurm, allotted_cores};
