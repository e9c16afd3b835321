//! Keeps a worker thread on one core with the processes that serve it: its supervisor, which starts
//! sandboxed programs (*guests*), and the fork servers, which hold such programs ready loaded.
//!
//! Only one of them works at a time, and each wakes the next. Left alone, the scheduler scatters
//! them over the cores, and on a virtual machine a wake-up across cores can cost more than a short
//! run. A guest starts on its worker's core, but is free to use all.

use std::cell::Cell;
use std::io;

use rustix::process::{getpid, getppid};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

thread_local! {
    static PINNED_CORE: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Pins the calling thread, worker `index` of `workers`, to a core. That is done only where there
/// is one worker for each core, since otherwise two commands could crowd the same few.
pub fn settle_worker(index: usize, workers: usize) {
    let Ok(all) = sched_getaffinity(Some(getpid())) else {
        return;
    };
    let cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&core| all.is_set(core)));
    if cores.len() == workers && sched_setaffinity(None, &only(cores[index])).is_ok() {
        PINNED_CORE.set(Some(cores[index]));
    }
}

/// The core that the calling thread is pinned to.
pub(super) fn pinned_core() -> Option<usize> {
    PINNED_CORE.get()
}

/// The number of cores that the calling thread may use.
pub(super) fn count() -> usize {
    sched_getaffinity(None).map_or(CpuSet::MAX_CPU, |set| set.count() as usize)
}

fn only(core: usize) -> CpuSet {
    let mut set = CpuSet::new();
    set.set(core);
    set
}

/// The cores that a supervisor runs on.
pub struct Affinity {
    /// Every core it may use. `None` if there are too many for a `CpuSet`; nothing is pinned then.
    all: Option<CpuSet>,
    core: Option<usize>,
}

impl Affinity {
    /// Undoes the pinning that a supervisor inherits from the worker that starts it.
    pub fn unpin_from_worker() {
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

    /// Pins the supervisor to `core`, or unpins it. A failure, as when the core has gone offline,
    /// costs only speed.
    pub fn move_to(&mut self, core: Option<usize>) {
        if core != self.core
            && let Some(all) = self.all
        {
            let _ = sched_setaffinity(None, &core.map_or(all, only));
            self.core = core;
        }
    }

    /// Lets the calling process, a new guest, use all cores.
    pub fn release(&self) -> io::Result<()> {
        match (&self.all, self.core) {
            (Some(all), Some(_)) => Ok(sched_setaffinity(None, all)?),
            _ => Ok(()),
        }
    }
}
