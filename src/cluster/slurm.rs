//! Runs a command on a Slurm cluster, split into *shards*: parts of its work, numbered from 1. Each
//! shard is a task of one job array, and writes a JSON report to a shared folder. A shard that
//! leaves the queue without a report is *lost*, and is submitted again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{ShardReport, Sharded};
use crate::report::Document;
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::process::{catch_interrupts, interrupted};
use judge_exec::program::IMPORT_VARIABLES;
use judge_judging::trial::Event;

/// The most times that a shard is submitted. If it is lost so often, the nodes are not to blame.
const ATTEMPTS: u32 = 3;
/// How often the shared folder is listed for new reports.
const FILE_POLL: Duration = Duration::from_millis(100);
/// The pause between calls of `squeue` is the time waited so far, divided by this and kept within
/// the bounds below. It grows because a whole cluster shares the controller.
const QUEUE_POLL_DIVISOR: u32 = 20;
const SHORTEST_QUEUE_POLL: Duration = Duration::from_secs(1);
const LONGEST_QUEUE_POLL: Duration = Duration::from_secs(15);
/// The bytes from the end of a lost shard's log that the error quotes.
const LOG_QUOTED: usize = 4096;
/// How long `squeue` may keep failing, as it does while the controller restarts.
const OUTAGE: Duration = Duration::from_secs(300);
/// How long a report may take to show through a network file system once its job has ended.
const FILE_LAG: Duration = Duration::from_secs(2);

/// A command that is to be run in shards on Slurm.
pub struct Slurm<'a> {
    pub shards: u64,
    /// The subcommand, and then its flags and operands.
    pub command_line: &'a [OsString],
    pub sbatch_options: &'a [String],
    /// A folder that all nodes see, in which to make one for reports and logs.
    pub shared: &'a Path,
    pub listener: &'a dyn Fn(Event),
}

/// The jobs of one command. Dropping it cancels those that are left.
struct Jobs {
    name: String,
    folder: tempfile::TempDir,
    submitted: bool,
    /// The clusters that `sbatch --clusters` sent them to. Other commands must be told of those.
    clusters: BTreeSet<String>,
}

/// A shard whose report is awaited.
#[derive(Default)]
struct Awaited {
    resubmissions: u32,
    /// Since when it has been seen neither in the queue nor on the disk.
    missed: Option<Instant>,
}

impl Slurm<'_> {
    /// Submits the shards and waits for all their reports, each of which `read` parses.
    pub fn run<T: Sharded>(
        &self,
        read: impl Fn(&Path) -> Result<Document<T>>,
    ) -> Result<Vec<ShardReport<T>>> {
        catch_interrupts();
        let mut jobs = self.prepare()?;
        let mut awaited = BTreeMap::from_iter((1..=self.shards).map(|it| (it, Awaited::default())));
        self.submit(&mut jobs, &format!("1-{}", self.shards))?;
        (self.listener)(Event::Stage {
            problem: "Slurm",
            activity: "waiting for shards",
            steps: self.shards,
        });
        let mut parts = Vec::new();
        let started = Instant::now();
        // When `squeue` was last called, and when it last worked.
        let mut asked = started;
        let mut answered = started;
        while !awaited.is_empty() {
            std::thread::sleep(FILE_POLL);
            if interrupted() {
                return Err(Error::new("interrupted; the Slurm jobs are cancelled"));
            }
            for (index, path) in jobs.reports(&awaited) {
                let document = read(&path)?;
                if document.body.was_interrupted() {
                    // The shard is run again, by Slurm or as a lost one.
                    std::fs::remove_file(&path).on_path("remove", &path)?;
                    continue;
                }
                awaited.remove(&index);
                parts.push(ShardReport { path, document });
                (self.listener)(Event::Advanced(1));
            }
            let pause = started.elapsed() / QUEUE_POLL_DIVISOR;
            if asked.elapsed() >= pause.clamp(SHORTEST_QUEUE_POLL, LONGEST_QUEUE_POLL) {
                asked = Instant::now();
                match jobs.queued() {
                    Ok(queued) => {
                        answered = Instant::now();
                        self.resubmit_lost(&mut jobs, &mut awaited, &queued)?;
                    }
                    Err(error) if answered.elapsed() > OUTAGE => return Err(error),
                    Err(_) => {}
                }
            }
        }
        Ok(parts)
    }

    /// Makes the shared folder, and writes into it the script that runs one shard.
    fn prepare(&self) -> Result<Jobs> {
        let shared = std::path::absolute(self.shared).on_path("find", self.shared)?;
        let folder = tempfile::TempDir::with_prefix_in(".judge-slurm-", &shared);
        let folder = (folder.on_path("make a folder in", &shared))
            .map_err(|error| error.help("name a folder that every node can write with --shared"))?;
        let executable = std::env::current_exe().context("cannot find judge's own executable")?;
        let (subcommand, rest) = self.command_line.split_at(1);
        let own = format!(
            " --shard=\"$SLURM_ARRAY_TASK_ID\"/{} --json=\"$1/$SLURM_ARRAY_TASK_ID.json\"",
            self.shards
        );
        // Without `GITHUB_ACTIONS`, or every shard would write a step summary of its own.
        let script = [
            b"#!/bin/sh\nunset GITHUB_ACTIONS\n".to_vec(),
            exported_settings(),
            b"exec".to_vec(),
            shell_words(&[executable.into(), subcommand[0].clone()]),
            own.into_bytes(),
            shell_words(rest),
            b"\n".to_vec(),
        ];
        Data::from(script.concat()).save(&folder.path().join("shard.sh"))?;
        Ok(Jobs {
            name: format!("judge-{:08x}", rand::random::<u32>()),
            folder,
            submitted: false,
            clusters: BTreeSet::new(),
        })
    }

    /// Submits the shards `indices`, in the syntax of `sbatch --array`, such as `1-8` or `3`.
    fn submit(&self, jobs: &mut Jobs, indices: &str) -> Result<()> {
        let folder = jobs.folder.path();
        let log = format!("{}/%a.log", folder.to_string_lossy().replace('%', "%%"));
        let mut sbatch = Command::new("sbatch");
        // Our options come last so that they override the user's, since this file relies on them.
        sbatch.args(self.sbatch_options).arg("--parsable");
        sbatch.args(["--job-name", &jobs.name, "--array", indices]);
        sbatch.args(["--output", &log]).arg(folder.join("shard.sh"));
        // Even a call that is interrupted may have queued something.
        jobs.submitted = true;
        let receipt = output_of(sbatch.arg(folder), "Slurm refused the job")?;
        if let Some((_job, cluster)) = receipt.trim().split_once(';') {
            jobs.clusters.insert(cluster.to_owned());
        }
        Ok(())
    }

    /// Submits again each shard that has left the queue without a report.
    fn resubmit_lost(
        &self,
        jobs: &mut Jobs,
        awaited: &mut BTreeMap<u64, Awaited>,
        queued: &BTreeSet<u64>,
    ) -> Result<()> {
        for (index, shard) in awaited {
            if queued.contains(index) {
                shard.missed = None;
            } else if shard.missed.get_or_insert_with(Instant::now).elapsed() > FILE_LAG {
                let name = format!("shard {index}/{}", self.shards);
                shard.resubmissions += 1;
                shard.missed = None;
                let attempts = shard.resubmissions + 1;
                if attempts > ATTEMPTS {
                    return Err(jobs.give_up(&name, *index));
                }
                let warning = format!(
                    "{name} was lost, and is submitted again (attempt {attempts} of {ATTEMPTS})"
                );
                (self.listener)(Event::Warning(&Error::new(warning)));
                self.submit(jobs, &index.to_string())?;
            }
        }
        Ok(())
    }
}

impl Jobs {
    /// One of Slurm's commands, about just these jobs.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["--name", &self.name]);
        if !self.clusters.is_empty() {
            let names = Vec::from_iter(self.clusters.iter().map(String::as_str));
            command.arg(format!("--clusters={}", names.join(",")));
        }
        command
    }

    /// The awaited reports that have arrived. It lists the folder instead of asking for each file,
    /// since NFS caches the answer that a file is absent.
    fn reports(&self, awaited: &BTreeMap<u64, Awaited>) -> Vec<(u64, PathBuf)> {
        let entries = std::fs::read_dir(self.folder.path()).into_iter().flatten();
        let report = |entry: std::fs::DirEntry| {
            let name = entry.file_name();
            let index = name.to_str()?.strip_suffix(".json")?.parse().ok()?;
            awaited.contains_key(&index).then(|| (index, entry.path()))
        };
        entries.flatten().filter_map(report).collect()
    }

    /// The shards that are waiting or running.
    fn queued(&self) -> Result<BTreeSet<u64>> {
        let mut squeue = self.command("squeue");
        squeue.args(["--all", "--noheader", "--array", "--format=%K"]);
        // The user's own defaults, such as SQUEUE_STATES, would change the answer.
        for (name, _) in std::env::vars_os() {
            if name.as_bytes().starts_with(b"SQUEUE_") {
                squeue.env_remove(name);
            }
        }
        let listing = output_of(&mut squeue, "cannot ask Slurm about the jobs")?;
        let indices = listing.lines().filter_map(|line| line.trim().parse().ok());
        Ok(indices.collect())
    }

    /// The error for a shard that was lost too often. The folder is kept, for its logs.
    fn give_up(&mut self, shard: &str, index: u64) -> Error {
        self.folder.disable_cleanup(true);
        let log =
            Data::read_raw(&self.folder.path().join(format!("{index}.log"))).unwrap_or_default();
        let help = format!(
            "every node must see judge, the problem and {}, which has the logs",
            shown(self.folder.path())
        );
        Error::new(format!("{shard} was lost {ATTEMPTS} times"))
            .detail(Excerpt::tail(&log, LOG_QUOTED).text)
            .help(help)
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        if self.submitted {
            let _ = output_of(&mut self.command("scancel"), "");
        }
    }
}

/// Runs a Slurm command and returns its stdout. `failure` is the message if it does not succeed.
fn output_of(command: &mut Command, failure: &str) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        }
        Ok(output) => Err(Error::new(failure).detail(String::from_utf8_lossy(&output.stderr))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(Error::new(format!(
            "Slurm is not installed: there is no `{program}` on the PATH"
        ))
        .help("run this on a cluster's login node, or split the work with --shard K/N")),
        Err(cause) => Err(Error::new(format!("cannot run `{program}`: {cause}"))),
    }
}

/// The lines of a script that give it this shell's settings. Under `--export=NONE`, which a site
/// may have made the default, Slurm passes on no variable.
fn exported_settings() -> Vec<u8> {
    let mut lines = Vec::new();
    for (name, value) in std::env::vars_os() {
        let Some(name) = name.to_str() else {
            continue;
        };
        let is_setting = name.starts_with("JUDGE_") || IMPORT_VARIABLES.contains(&name);
        // The shell would end at a name that it cannot export.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if is_setting && name.chars().all(is_plain) {
            let assignment = OsString::from_iter([name.as_ref(), "=".as_ref(), &*value]);
            lines.extend_from_slice(b"export");
            lines.extend(shell_words(&[assignment]));
            lines.push(b'\n');
        }
    }
    lines
}

/// Each word quoted, after a space.
fn shell_words(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b' ');
        text.extend_from_slice(&shlex::bytes::try_quote(word.as_bytes()).unwrap_or_default());
    }
    text
}

/// The cores that Slurm gave this job. Not every cluster binds a job to them.
pub fn allotted_cores() -> Option<usize> {
    let count = |name| std::env::var(name).ok()?.parse().ok().filter(|it| *it > 0);
    count("SLURM_CPUS_PER_TASK").or_else(|| count("SLURM_CPUS_ON_NODE"))
}
