//! Samples a running program every few milliseconds, and reports a *breach* of any of its limits.
//!
//! rlimits cannot do this: `RLIMIT_RSS` does nothing, `RLIMIT_AS` breaks the JVM, Go and ASan,
//! `RLIMIT_NPROC` does not bind root, and `RLIMIT_FSIZE` holds for one file at a time.

use std::collections::BTreeMap;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use super::children::{Reaped, signal};
use super::clock::Clock;
use super::notes::Notes;
use crate::process::procfs::{self, Pid, Process};
use crate::process::wire::{Job, is_session};
use crate::process::{Breach, Budget, End, Outcome, Profile, Start, folder};

/// The time between samples. Most runs end before the first.
const TICK: Duration = Duration::from_millis(5);
/// The time between samples of a compiler, whose many threads are costly to look at, and of a
/// session that runs many cases in one process (see `in_place`). No verdict rests on their limits.
const LONG_TICK: Duration = Duration::from_millis(25);
/// What is slow to read, such as the size of the working folder, is read once in this many samples.
const SLOW_TICKS: u32 = 4;
/// From this many processes on, a run is paused while they are counted. Otherwise a fork bomb could
/// multiply faster than the count.
const FREEZE_THRESHOLD: usize = 12;
const MAX_PROCESSES: usize = 64;
const MAX_THREADS: usize = 512;
const MAX_FILES: usize = 2_000;
/// Go fills a cache with thousands of files.
const MAX_BUILD_FILES: usize = 50_000;
/// Waiting for a core or the disk does not count as wall time, up to this multiple of the limit.
const WALL_STRETCH: u32 = 30;

/// The measurements of the current run.
pub struct Monitor<'a> {
    pub tick: Duration,
    budget: Budget,
    max_file_bytes: u64,
    max_files: usize,
    stdio: &'a [BorrowedFd<'a>],
    notes: &'a Notes,
    clock: Clock,
    samples: u32,
    /// The numbers of processes and threads in the last sample.
    processes: usize,
    threads: usize,
    peak_memory: u64,
    /// The last reading of the memory of all processes together, with shared pages counted once.
    last_total: u64,
    /// Whether the working folder held any files when it was last read.
    pub left_files: bool,
    /// Whether the run reached [`WALL_STRETCH`] while it was waiting for a core.
    pub starved: bool,
}

impl<'a> Monitor<'a> {
    pub fn start(
        job: &Job,
        profile: Profile,
        stdio: &'a [BorrowedFd<'a>],
        notes: &'a Notes,
        clock: Clock,
    ) -> Self {
        let (tick, max_files) = match profile {
            // Only a session has a fourth descriptor, its socket to `judge`.
            Profile::Run if is_session(stdio) => (LONG_TICK, MAX_FILES),
            Profile::Run => (TICK, MAX_FILES),
            Profile::Build => (LONG_TICK, MAX_BUILD_FILES),
        };
        notes.clear();
        Self {
            tick,
            budget: job.budget,
            max_file_bytes: job.budget.file_bytes(profile) + job.provided_bytes,
            max_files,
            stdio,
            notes,
            clock,
            samples: 0,
            processes: 0,
            threads: 0,
            peak_memory: 0,
            last_total: 0,
            left_files: false,
            starved: false,
        }
    }

    pub fn add(&mut self, reaped: &Reaped) {
        self.clock.add_reaped(reaped.cpu);
        self.add_memory(reaped.memory);
    }

    pub fn add_memory(&mut self, peak: u64) {
        self.peak_memory = self.peak_memory.max(peak);
    }

    /// Takes a last reading of a server that ran the program inside itself, and so is never reaped.
    pub fn add_host(&mut self, host: &Process) {
        let hosts = std::slice::from_ref(host);
        self.clock.sample_cpu(hosts, Duration::ZERO);
        self.add_memory(host.resident);
    }

    pub fn saw_one_process(&self) -> bool {
        self.processes <= 1
    }

    /// Measures `roots`, the supervisor's children that belong to the run, and their descendants.
    /// `group` is the run's process group.
    pub fn sample(&mut self, group: Pid, roots: Vec<Pid>) -> Option<Breach> {
        self.samples += 1;
        let traced = self.notes.traced_cpu();
        // Finding children means reading a file for each thread, and a JVM has many. So a lone
        // process with several threads is searched for children only on slow ticks.
        let is_one_runtime = self.processes == 1 && self.threads > 1 && roots.len() == 1;
        let mut processes = if is_one_runtime && !self.is_slow_tick() {
            Vec::from_iter(Process::read(roots[0]))
        } else {
            procfs::process_tree(roots.clone(), FREEZE_THRESHOLD)
        };
        let is_crowded = processes.len() == FREEZE_THRESHOLD;
        if self.is_slow_tick() {
            if is_crowded {
                processes = procfs::process_tree(roots.clone(), MAX_PROCESSES);
            }
            // This must come before SIGSTOP, which wakes the processes that sleep.
            self.clock.sample_sleep(&processes);
        }
        if !is_crowded {
            return self.examine(&processes, traced);
        }
        signal(-group, libc::SIGSTOP);
        let breach = self.examine(&procfs::process_tree(roots, MAX_THREADS + 1), traced);
        if breach.is_none() {
            signal(-group, libc::SIGCONT);
        }
        breach
    }

    fn is_slow_tick(&self) -> bool {
        self.samples.is_multiple_of(SLOW_TICKS)
    }

    fn examine(&mut self, processes: &[Process], traced: Duration) -> Option<Breach> {
        self.clock.sample_cpu(processes, traced);
        self.processes = processes.iter().filter(|it| !it.is_zombie()).count();
        self.threads = processes.iter().map(|process| process.threads).sum();
        if self.processes > MAX_PROCESSES || self.threads > MAX_THREADS {
            return Some(Breach::Tasks);
        }
        self.sample_memory(processes);
        if self.peak_memory > self.budget.memory {
            return Some(Breach::Memory);
        }
        self.stream_breach()
            .or_else(|| self.is_slow_tick().then(|| self.file_breach(processes))?)
            .or_else(|| self.time_breach(processes))
    }

    fn sample_memory(&mut self, processes: &[Process]) {
        let sizes = Vec::from_iter(processes.iter().map(Process::resident_in_any_thread));
        let mut memory = sizes.iter().copied().max().unwrap_or(0);
        // A plain sum counts twice the pages that forked processes share. The exact total is slow
        // to read, so it is read only when it could raise the peak.
        let sum: u64 = sizes.iter().sum();
        let due = sum > self.budget.memory || self.is_slow_tick();
        if sum > memory.max(self.peak_memory) && due {
            let owners = processes
                .iter()
                .filter(|it| !processes.iter().any(|other| it.shares_memory_with(other)));
            let total = owners.map(Process::proportional_size).sum();
            // If a process ends during a reading, its shared pages can be counted twice. So take
            // the lower of two readings in a row.
            memory = memory.max(self.last_total.min(total));
            self.last_total = total;
        }
        self.add_memory(memory);
    }

    fn stream_breach(&self) -> Option<Breach> {
        let overflows = |stream: BorrowedFd, limit| {
            rustix::fs::fstat(stream).is_ok_and(|file| file.st_size as u64 > limit)
        };
        if overflows(self.stdio[1], self.budget.output) {
            return Some(Breach::Stdout);
        }
        overflows(self.stdio[2], self.budget.stderr).then_some(Breach::Stderr)
    }

    fn file_breach(&mut self, processes: &[Process]) -> Option<Breach> {
        let here = Path::new(".");
        if folder::is_marked_empty(here) && processes.is_empty() {
            self.left_files = false;
            return None;
        }
        let mut entries_left = self.max_files;
        let listed = folder::total_size(here, &mut entries_left);
        self.left_files = listed.is_none() || entries_left < self.max_files;
        // A deleted file takes up the disk while it is open. Each inode counts once.
        let deleted: BTreeMap<u64, u64> = processes
            .iter()
            .flat_map(|process| process.deleted_files(here.metadata().map_or(0, |dir| dir.dev())))
            .collect();
        let total = listed.map(|bytes| bytes + deleted.values().sum::<u64>());
        let within = total.is_some_and(|bytes| bytes <= self.max_file_bytes);
        (!within).then_some(Breach::Files)
    }

    fn time_breach(&mut self, processes: &[Process]) -> Option<Breach> {
        if self.clock.cpu() > self.budget.cpu {
            return Some(Breach::Cpu);
        }
        if self.clock.unloaded_wall() > self.budget.wall {
            return Some(Breach::Wall);
        }
        let is_given_up = self.clock.wall() > self.budget.wall * WALL_STRETCH;
        self.starved = is_given_up && processes.iter().any(Process::is_runnable);
        is_given_up.then_some(Breach::Wall)
    }

    /// The outcome of a run of which no process is left. It checks the budget once more, since a
    /// short run ends before its first sample.
    pub fn conclude(&mut self, end: End, breach: Option<Breach>, start: Start) -> Outcome {
        let wall = self.clock.wall();
        self.clock.sample_cpu(&[], self.notes.traced_cpu());
        let files = self.file_breach(&[]);
        let memory = (self.peak_memory > self.budget.memory).then_some(Breach::Memory);
        let refused_write = (end == End::Signaled(libc::SIGXFSZ)).then_some(Breach::Files);
        Outcome {
            end,
            breach: breach
                .or(self.stream_breach())
                .or(files)
                .or(refused_write)
                .or(memory),
            cpu: self.clock.cpu(),
            wall,
            memory: self.peak_memory,
            start,
            forbidden: self.notes.forbidden(),
        }
    }
}
