//! Lists, kills and reaps the children of a *supervisor*, the helper process that runs programs. It
//! is a subreaper, so every orphan of a run becomes its child too.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use crate::process::End;
use crate::process::procfs::{self, Pid};
use crate::process::sandbox::PASSWORD;

/// A child that has ended, and what it used.
pub struct Reaped {
    pub pid: Pid,
    pub end: End,
    pub cpu: Duration,
    /// Its peak resident memory, in bytes.
    pub memory: u64,
}

/// Waits for a child to end.
pub fn reap(pid: Pid) -> Option<Reaped> {
    wait4(pid, libc::__WALL)
}

/// Collects a child if it has ended; -1 takes any.
pub fn try_reap(pid: Pid) -> Option<Reaped> {
    wait4(pid, libc::__WALL | libc::WNOHANG)
}

fn wait4(pid: Pid, flags: libc::c_int) -> Option<Reaped> {
    let mut status = 0;
    // SAFETY: an all-zero `rusage` is valid, and both pointers are to live locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &mut status, flags, &mut usage), usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (pid > 0).then(|| Reaped {
        pid,
        end: if libc::WIFEXITED(status) {
            End::Exited(libc::WEXITSTATUS(status))
        } else {
            End::Signaled(libc::WTERMSIG(status))
        },
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        memory: (usage.ru_maxrss as u64) << 10,
    })
}

/// Signals a process, or with a negative number a group. The secret `PASSWORD` lets the call past
/// the seccomp filter that the supervisor shares with the programs.
pub fn signal(target: Pid, signal: libc::c_int) {
    // SAFETY: the call touches no memory.
    unsafe { libc::syscall(libc::SYS_kill, target, signal, *PASSWORD) };
}

pub fn kill(target: Pid) {
    signal(target, libc::SIGKILL);
}

/// Kills a process and the group that it leads. A group is killed atomically, so forking is no
/// escape.
fn kill_with_group(pid: Pid) {
    kill(-pid);
    kill(pid);
}

/// Lists and kills the children of this process.
pub struct Children {
    me: Pid,
    /// The kernel's list of children. It is kept open, since it is read after every run.
    list: Option<File>,
}

impl Children {
    pub fn new() -> Self {
        let me = std::process::id() as Pid;
        let list = File::open(format!("/proc/{me}/task/{me}/children")).ok();
        Self { me, list }
    }

    /// The children other than `kept`. It lists as many as one read gives, which is several
    /// hundred.
    pub fn all_but(&self, kept: &[Pid]) -> Vec<Pid> {
        let mut buffer = [0; 4096];
        let mut pids = match self.list.as_ref().map(|list| list.read_at(&mut buffer, 0)) {
            Some(Ok(len)) => {
                // A full buffer may end in half a number.
                let whole = memchr::memrchr(b' ', &buffer[..len]).unwrap_or(0);
                procfs::parse_pids(&String::from_utf8_lossy(&buffer[..whole])).collect()
            }
            _ => procfs::children_by_scan(self.me),
        };
        pids.retain(|pid| !kept.contains(pid));
        pids
    }

    /// Kills and reaps all descendants. It waits for any child and not for a certain one, since a
    /// traced process does not end until its threads are reaped.
    pub fn kill_all(&self) {
        loop {
            self.all_but(&[]).into_iter().for_each(kill_with_group);
            if reap(-1).is_none() {
                return;
            }
            while try_reap(-1).is_some() {}
        }
    }

    /// Kills and reaps the children other than `kept`, and their descendants. The orphans of one
    /// round are children in the next, so none is missed.
    pub fn kill_all_but(&self, kept: &[Pid]) -> Vec<Reaped> {
        let mut reaped = Vec::new();
        loop {
            let pids = self.all_but(kept);
            if pids.is_empty() {
                return reaped;
            }
            pids.iter().copied().for_each(kill_with_group);
            reaped.extend(pids.into_iter().filter_map(reap));
        }
    }
}
