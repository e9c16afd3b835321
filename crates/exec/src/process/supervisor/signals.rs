//! The signals of a supervisor, the process that starts and watches sandboxed programs (its
//! *guests*). It has no handlers: it blocks signals, and reads SIGCHLD from a `signalfd`.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

fn set_of(signals: &[libc::c_int]) -> libc::sigset_t {
    // SAFETY: `sigemptyset` initialises the set that the other calls then use.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

fn block_only(signals: &[libc::c_int]) {
    // SAFETY: the set is valid, and the old one is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &set_of(signals), std::ptr::null_mut()) };
}

/// Gives every signal its default action, or guests would inherit what `nohup` or Rust's runtime
/// ignores. It also blocks the requests to terminate, since a supervisor must outlive `judge` to
/// clean up.
pub fn reset_and_block() {
    block_only(&[libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP]);
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the default action needs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

pub fn unblock_all() {
    block_only(&[]);
}

/// Consumes the pending SIGCHLD of a [`child_ended`] descriptor, so that a poll waits for the next.
pub fn acknowledge(child_ended: &OwnedFd) {
    let _ = rustix::io::read(child_ended, &mut [0; size_of::<libc::signalfd_siginfo>()]);
}

/// A descriptor that becomes readable when a child process has ended.
pub fn child_ended() -> io::Result<OwnedFd> {
    let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
    // SAFETY: the set is valid.
    match unsafe { libc::signalfd(-1, &set_of(&[libc::SIGCHLD]), flags) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and nothing else owns it.
        fd => Ok(unsafe { OwnedFd::from_raw_fd(fd) }),
    }
}
