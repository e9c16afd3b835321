//! Keeps the supervisor ahead of a guest that forks without end, whose processes would otherwise
//! crowd it off the cores. Each measure covers a case in which the others are not to be had.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// How far the system's number of threads may grow through this user's guests.
const THREAD_HEADROOM: u64 = 4096;
const SHORTEST_SLICE_NS: u64 = 100_000;

pub fn claim() {
    // A hard stop for any user but root. It counts all of the user's threads, so it must be loose.
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let threads = load
        .split([' ', '/'])
        .nth(4)
        .and_then(|count| count.parse::<u64>().ok());
    if let Some(limit) = threads.map(|threads| threads + THREAD_HEADROOM) {
        let limit = Some(limit.min(getrlimit(Resource::Nproc).current.unwrap_or(limit)));
        let _ = setrlimit(
            Resource::Nproc,
            Rlimit {
                current: limit,
                maximum: limit,
            },
        );
    }
    // A user who lowered `judge`'s priority keeps it so.
    if rustix::process::getpriority_process(None) == Ok(0) && !schedule(-20) {
        schedule(0);
    }
}

/// Only root may raise its priority, but from Linux 6.12 anyone may ask for short slices, which are
/// served first on waking. Children inherit neither.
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
