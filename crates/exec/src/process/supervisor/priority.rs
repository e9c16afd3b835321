//! Keeps a fork bomb from crowding the *supervisor*, the process that watches a sandboxed program,
//! off the cores. It both limits threads and raises the supervisor's priority, since neither works
//! everywhere: the limit does not bind root, and only root may raise its priority.

use rustix::process::{Resource, getrlimit};

use super::spawn::set_limit;
use super::warm::MAX_SERVER_THREADS;
use crate::process::cores;

/// How many threads sandboxed programs may add to those that the machine has now. The servers that
/// keep programs loaded between runs have an allowance on top of this.
const THREAD_HEADROOM: u64 = 4096;
/// The shortest time slice that the scheduler grants.
const SHORTEST_SLICE_NS: u64 = 100_000;

pub fn limit_threads() {
    // The limit counts all of the user's threads, so it starts from the number that the machine has
    // now, which /proc/loadavg gives after the slash.
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    if let Some(Ok(threads)) = load.split([' ', '/']).nth(4).map(str::parse::<u64>) {
        let current = getrlimit(Resource::Nproc).current.unwrap_or(u64::MAX);
        let servers = (MAX_SERVER_THREADS * cores::count()) as u64;
        let limit = current.min(threads + servers + THREAD_HEADROOM);
        let _ = set_limit(Resource::Nproc, limit);
    }
}

/// Raises the priority of the calling process, but not of its children.
pub fn raise() {
    // Do nothing if the user has set a nice value. If -20 is refused, still ask for short slices.
    if rustix::process::getpriority_process(None) == Ok(0) && !schedule(-20) {
        schedule(0);
    }
}

/// Asks for the `nice` value and short time slices, and says whether that worked. From Linux 6.12
/// on anyone may have short slices, which are served first on waking.
fn schedule(nice: i32) -> bool {
    let request = libc::sched_attr {
        size: size_of::<libc::sched_attr>() as u32,
        sched_policy: libc::SCHED_OTHER as u32,
        sched_flags: libc::SCHED_FLAG_RESET_ON_FORK as u64,
        sched_nice: nice,
        sched_priority: 0,
        sched_runtime: SHORTEST_SLICE_NS,
        sched_deadline: 0,
        sched_period: 0,
    };
    // SAFETY: the request is a whole `sched_attr` that outlives the call.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const request, 0) == 0 }
}
