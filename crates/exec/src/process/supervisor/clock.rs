//! Measures the CPU time of a run, and the time that it spends asleep. The *supervisor*, the
//! process that starts and watches the run, calls this at intervals to take a *sample* from /proc.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::process::procfs::{self, Pid, Process};

/// The most sleep that one sample may add. A supervisor that wakes late does not know what the run
/// did in the meantime.
const MAX_INTERVAL: Duration = Duration::from_millis(200);

/// The times of the current run.
pub struct Clock {
    started: Instant,
    /// The CPU time already used by the process, if it is one that runs case after case (a host).
    earlier_cpu: Duration,
    /// The CPU time of the processes that the supervisor has reaped.
    reaped_cpu: Duration,
    /// The highest total that a sample has shown.
    sampled_cpu: Duration,
    /// The latest CPU time of each process, without its children. It is kept when the process ends.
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

    /// Updates the run's CPU time to the largest of three lower bounds, since none is complete. The
    /// kernel's total misses children that nobody waits for, the total of the traced processes
    /// misses all others, and the samples in `own_cpu` miss short-lived processes.
    ///
    /// `traced` is the time of the traced processes that have ended. It must be read before
    /// `processes`, or one that ends in between would count twice.
    pub fn sample_cpu(&mut self, processes: &[Process], traced: Duration) {
        let (mut by_kernel, mut by_tracer) = (self.reaped_cpu, traced);
        for process in processes {
            let Some(own) = procfs::own_cpu(process.pid) else {
                continue;
            };
            self.own_cpu.insert(process.pid, own);
            by_kernel += own + process.children_cpu;
            if !process.is_zombie() {
                by_tracer += own;
            }
        }
        let by_samples: Duration = self.own_cpu.values().sum();
        let largest = by_kernel.max(by_tracer).max(by_samples);
        self.sampled_cpu = self.sampled_cpu.max(largest);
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
        let total = self.reaped_cpu.max(self.sampled_cpu);
        total.saturating_sub(self.earlier_cpu)
    }

    pub fn wall(&self) -> Duration {
        self.started.elapsed()
    }

    /// The wall time that the run would have taken on an idle machine.
    pub fn unloaded_wall(&self) -> Duration {
        self.wall().min(self.cpu() + self.asleep)
    }
}
