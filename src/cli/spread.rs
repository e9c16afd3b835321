//! The flags that spread a command over many machines. Each does one part of the work, a *shard*,
//! and writes a JSON report. These reports are then merged.

use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::session::{Report, Session};
use crate::cluster::{self, ShardReport, Sharded, Slurm};
use crate::report::Document;
use crate::report::stored::StoredReport;
use judge_exec::error::{Error, Result};
use judge_judging::run::Shard;

/// The flags that are not passed on to shards, since they concern the cluster or the merged report.
const NOT_FOR_SHARDS: &str = "on shards sbatch shared format html json junit markdown csv feedback gradebook column baseline";

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Many machines")]
pub struct Spread {
    /// Do only part K of N of the work; `judge merge` joins the JSON reports
    #[arg(long, value_name = "K/N", conflicts_with = "on")]
    pub shard: Option<Shard>,
    /// Run the shards on a cluster, and merge their reports
    #[arg(long, value_name = "CLUSTER", value_enum)]
    pub on: Option<Cluster>,
    /// How many shards to submit
    #[arg(long, value_name = "N", default_value_t = 4, requires = "on")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=100_000))]
    shards: u64,
    /// Options for sbatch, such as '--partition=short --cpus-per-task=8'; may be repeated
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    #[arg(requires = "on")]
    sbatch: Vec<String>,
    /// A folder that every node can write, for the shards' reports [default: the current one]
    #[arg(long, value_name = "DIR", requires = "on")]
    shared: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Cluster {
    Slurm,
}

impl Spread {
    /// Runs this command line as shards on the cluster, and merges their reports into `document`.
    pub fn on_cluster<T: Report + Sharded + DeserializeOwned>(
        &self,
        session: &Session,
        document: &mut Document<T>,
    ) -> Result<()> {
        // A mistake in the problem should show now, and not after a wait in the queue.
        session.problems()?;
        let mut sbatch_options = Vec::new();
        for options in &self.sbatch {
            let unclosed = || Error::new(format!("--sbatch: a quote is not closed in `{options}`"));
            sbatch_options.extend(shlex::split(options).ok_or_else(unclosed)?);
        }
        let slurm = Slurm {
            shards: self.shards,
            command_line: &session.command_line.without(NOT_FOR_SHARDS),
            sbatch_options: &sbatch_options,
            shared: self.shared.as_deref().unwrap_or(".".as_ref()),
            listener: &|event| session.progress.handle(event),
        };
        let parts = slurm.run(|path| StoredReport::read(path)?.parse(T::KIND))?;
        join(parts, session, document)
    }
}

/// Merges the reports of shards, and passes on their warnings.
pub fn join<T: Sharded>(
    parts: Vec<ShardReport<T>>,
    session: &Session,
    document: &mut Document<T>,
) -> Result<()> {
    let outcome = cluster::merge(parts, document);
    document.warnings.iter().for_each(|it| session.warn(it));
    outcome
}
