//! The CPU time of a run, and the time that it spends asleep.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::process::procfs::{self, Pid, Process};

/// The most sleep that one sample can prove. A supervisor that wakes late has not seen the rest.
const MAX_INTERVAL: Duration = Duration::from_millis(200);

/// The times of the current run.
pub struct Clock {
    started: Instant,
    /// What a server that hosts the run had used before it.
    earlier_cpu: Duration,
    /// That of the processes which the supervisor has collected.
    reaped_cpu: Duration,
    /// The most that a sample has shown.
    sampled_cpu: Duration,
    /// The latest reading of each process, without its children. It outlasts the process.
    own_cpu: BTreeMap<Pid, Duration>,
    asleep: Duration,
    last_check: Instant,
}

impl Clock {
    pub fn start(earlier_cpu: Duration) -> Self {
        let started = Instant::now();
        Self {
            started,
            earlier_cpu,
            reaped_cpu: Duration::ZERO,
            sampled_cpu: Duration::ZERO,
            own_cpu: BTreeMap::new(),
            asleep: Duration::ZERO,
            last_check: started,
        }
    }

    pub fn add_reaped(&mut self, cpu: Duration) {
        self.reaped_cpu += cpu;
    }

    /// No one sum is complete, and each is a lower bound. The kernel's own misses children that
    /// nobody waits for. `traced` has those that were traced, and must be read before `processes`.
    pub fn sample_cpu(&mut self, processes: &[Process], traced: Duration) {
        let (mut by_kernel, mut by_tracer) = (self.reaped_cpu, traced);
        for process in processes {
            let Some(own) = procfs::own_cpu(process.pid) else {
                continue;
            };
            self.own_cpu.insert(process.pid, own);
            by_kernel += own + process.children_cpu;
            by_tracer += own * u32::from(!process.is_zombie());
        }
        let by_samples = self.own_cpu.values().sum();
        self.sampled_cpu = self
            .sampled_cpu
            .max(by_kernel)
            .max(by_tracer)
            .max(by_samples);
    }

    /// Counts the time since the last call as sleep if no thread wants a core or the disk now.
    ///
    /// /proc/PID/schedstat has exact waiting times, but loses those of threads that have ended,
    /// and leaves out a wait that is still going on.
    pub fn sample_sleep(&mut self, processes: &[Process]) {
        if !procfs::is_busy(processes) {
            self.asleep += self.last_check.elapsed().min(MAX_INTERVAL);
        }
        self.last_check = Instant::now();
    }

    pub fn cpu(&self) -> Duration {
        self.reaped_cpu
            .max(self.sampled_cpu)
            .saturating_sub(self.earlier_cpu)
    }

    pub fn wall(&self) -> Duration {
        self.started.elapsed()
    }

    /// The wall time that the run would have taken on an idle machine.
    pub fn unloaded_wall(&self) -> Duration {
        self.wall().min(self.cpu() + self.asleep)
    }
}
