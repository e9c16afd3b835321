//! Counts the CPU time of a sandboxed program's children that the kernel reaps by itself.
//!
//! A process that ignores SIGCHLD leaves no zombies, and its children's time is added to nobody's.
//! A traced child does stay until its tracer has seen it, so such a process is traced with ptrace.

use libc::{PTRACE_CONT, PTRACE_EVENT_STOP, PTRACE_LISTEN, PTRACE_SEIZE, SIGTRAP};

use super::notes::Notes;
use crate::process::procfs::{self, Pid};

/// Traces a thread and all that it starts from now on. Where the system forbids that, such children
/// are counted only by `monitor`, which samples the running processes.
pub fn trace(thread: Pid) {
    let options = libc::PTRACE_O_TRACEFORK | libc::PTRACE_O_TRACEVFORK | libc::PTRACE_O_TRACECLONE;
    ptrace(PTRACE_SEIZE as _, thread, options);
}

/// Handles one pending event of a tracee or child, if there is one, and returns its pid. If it has
/// ended, its CPU time is added to `notes`. If it has stopped for the tracer, it is resumed.
pub fn take_event(notes: &Notes) -> Option<Pid> {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: an all-zero `siginfo_t` is valid, and has a `si_pid` of 0 if nothing fills it.
    let pid = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &mut info, flags);
        Some(info.si_pid()).filter(|&pid| pid > 0)?
    };
    // The time must be read before the process is reaped.
    let cpu = procfs::own_cpu(pid);
    let mut status = 0;
    // SAFETY: the pointer is to a live local.
    if unsafe { libc::waitpid(pid, &mut status, libc::WNOHANG | libc::__WALL) } != pid {
        return Some(pid);
    }
    if !libc::WIFSTOPPED(status) {
        notes.add_traced_cpu(cpu.unwrap_or_default());
        return Some(pid);
    }
    let signal = libc::WSTOPSIG(status);
    match status >> 16 {
        // No ptrace event, only a signal on its way to the tracee: pass it on.
        0 => ptrace(PTRACE_CONT as _, pid, signal),
        // Stopped by a signal, so it has to stay so until SIGCONT.
        PTRACE_EVENT_STOP if signal != SIGTRAP => ptrace(PTRACE_LISTEN as _, pid, 0),
        _ => ptrace(PTRACE_CONT as _, pid, 0),
    }
    Some(pid)
}

fn ptrace(request: libc::c_long, pid: Pid, data: libc::c_int) {
    let pid = libc::c_long::from(pid);
    // SAFETY: the requests used here touch no memory.
    unsafe { libc::syscall(libc::SYS_ptrace, request, pid, 0usize, data as usize) };
}
