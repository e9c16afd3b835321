//! Keeps a worker, its supervisor and its fork servers on one core.
//!
//! They take turns, and each wakes the next. Left alone, the scheduler scatters them over the cores,
//! and on a virtual machine a wake-up across cores can cost more than a short run. A guest starts on
//! its worker's core, but is free to use all.

use std::cell::Cell;
use std::io;

use rustix::process::{getpid, getppid};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

thread_local! {
    static HOME: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Ties the calling thread, worker `index` of `workers`, to a core. That is done only where there
/// is one worker for each core, since otherwise two commands could crowd the same few.
pub fn settle_worker(index: usize, workers: usize) {
    let Ok(all) = sched_getaffinity(Some(getpid())) else {
        return;
    };
    let cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&core| all.is_set(core)));
    if cores.len() == workers && sched_setaffinity(None, &only(cores[index])).is_ok() {
        HOME.set(Some(cores[index]));
    }
}

/// The core that the calling thread is tied to.
pub(super) fn home() -> Option<usize> {
    HOME.get()
}

fn only(core: usize) -> CpuSet {
    let mut set = CpuSet::new();
    set.set(core);
    set
}

/// Where a supervisor runs.
pub struct Seat {
    /// `None` on a machine with more cores than a set holds. No worker is tied there.
    all: Option<CpuSet>,
    core: Option<usize>,
}

impl Seat {
    /// Undoes the tie that a supervisor inherits from the worker that starts it.
    pub fn leave_workers_core() {
        if let Ok(all) = sched_getaffinity(getppid()) {
            let _ = sched_setaffinity(None, &all);
        }
    }

    pub fn new() -> Self {
        Self {
            all: sched_getaffinity(None).ok(),
            core: None,
        }
    }

    /// A failure, as when the core has gone offline, costs only speed.
    pub fn move_to(&mut self, core: Option<usize>) {
        if let Some(all) = self.all.filter(|_| core != self.core) {
            let _ = sched_setaffinity(None, &core.map_or(all, only));
            self.core = core;
        }
    }

    /// For a new guest to call.
    pub fn release(&self) -> io::Result<()> {
        match (&self.all, self.core) {
            (Some(all), Some(_)) => Ok(sched_setaffinity(None, all)?),
            _ => Ok(()),
        }
    }
}
