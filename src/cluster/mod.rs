//! Work on many machines: joining shards' reports, and running the shards on Slurm.

mod merge;
mod slurm;

pub use merge::{Part, Sharded, merge};
pub use slurm::Slurm;
