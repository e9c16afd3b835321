//! Memory that the two processes of a supervisor share. The outer one, the *broker*, handles some
//! system calls of the sandboxed program, and notes here what it sees. The inner one, which starts
//! and measures the program, reads the notes.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use crate::process::Forbidden;

/// What the broker has seen of the current run. Zeroed memory is a valid, empty value.
pub struct Notes {
    /// A bit for each signal that the run has sent.
    signals: AtomicU64,
    /// The last forbidden action, as an index into [`Forbidden::ALL`] plus 1, or 0 for none.
    forbidden: AtomicUsize,
    traced_nanos: AtomicU64,
}

impl Notes {
    /// Empty notes that a forked child will share.
    pub fn shared() -> io::Result<&'static Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is new, zeroed and never unmapped, and holds only atomics.
        unsafe {
            match libc::mmap(std::ptr::null_mut(), size_of::<Self>(), access, kind, -1, 0) {
                libc::MAP_FAILED => Err(io::Error::last_os_error()),
                address => Ok(&*address.cast()),
            }
        }
    }

    pub fn clear(&self) {
        self.signals.store(0, SeqCst);
        self.forbidden.store(0, SeqCst);
        self.traced_nanos.store(0, SeqCst);
    }

    pub fn add_signal(&self, signal: i32) {
        self.signals.fetch_or(bit(signal), SeqCst);
    }

    pub fn has_signal(&self, signal: i32) -> bool {
        self.signals.load(SeqCst) & bit(signal) != 0
    }

    pub fn set_forbidden(&self, action: Forbidden) {
        self.forbidden.store(action as usize + 1, SeqCst);
    }

    pub fn forbidden(&self) -> Option<Forbidden> {
        Some(Forbidden::ALL[self.forbidden.load(SeqCst).checked_sub(1)?])
    }

    pub fn add_traced_cpu(&self, cpu: Duration) {
        self.traced_nanos.fetch_add(cpu.as_nanos() as u64, SeqCst);
    }

    /// The CPU time of the traced processes that have ended, each without its children.
    pub fn traced_cpu(&self) -> Duration {
        Duration::from_nanos(self.traced_nanos.load(SeqCst))
    }
}

fn bit(signal: i32) -> u64 {
    1u64.checked_shl(signal as u32).unwrap_or(0)
}
