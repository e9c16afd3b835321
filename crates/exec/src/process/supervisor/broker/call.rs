//! A system call that seccomp has suspended in a guest (a sandboxed program): its arguments, and
//! the ways to answer it. The broker, a part of the guest's supervisor process, gives the answer.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::process::procfs::Pid;

/// A system call in which a guest's thread waits.
pub struct PendingCall<'a> {
    listener: BorrowedFd<'a>,
    notification: libc::seccomp_notif,
}

/// How the broker lets a call succeed.
pub enum Answer {
    /// The kernel carries the call out.
    Continue,
    /// The broker has carried it out, with this result.
    Return(i64),
}

impl<'a> PendingCall<'a> {
    /// Takes the next waiting call. `None` if its thread has ended in the meantime.
    pub fn receive(listener: BorrowedFd<'a>) -> Option<Self> {
        // SAFETY: the kernel asks for an all-zero structure.
        let mut notification = unsafe { std::mem::zeroed() };
        ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification).ok()?;
        Some(Self {
            listener,
            notification,
        })
    }

    pub fn reply(self, answer: Result<Answer, Errno>) {
        let (val, error, flags) = match answer {
            Ok(Answer::Continue) => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Answer::Return(value)) => (value, 0, 0),
            Err(errno) => (0, -errno.raw_os_error(), 0),
        };
        let mut response = libc::seccomp_notif_resp {
            id: self.notification.id,
            val,
            error,
            flags,
        };
        // A failure means that the thread has gone.
        let _ = ioctl(self.listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    pub fn number(&self) -> libc::c_long {
        self.notification.data.nr.into()
    }

    pub fn thread(&self) -> Pid {
        self.notification.pid as Pid
    }

    /// An entry of the calling thread's folder in /proc.
    pub fn proc_path(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new(&format!("/proc/{}", self.thread())).join(name)
    }

    pub fn argument(&self, index: u8) -> u64 {
        self.notification.data.args[usize::from(index)]
    }

    pub fn int(&self, index: u8) -> i32 {
        self.argument(index) as i32
    }

    /// What argument `index` points to, as far as that is mapped, and then zeros.
    pub fn memory<const N: usize>(&self, index: u8) -> Option<[u8; N]> {
        let memory = File::open(self.proc_path("mem")).ok()?;
        let mut bytes = [0; N];
        memory.read_at(&mut bytes, self.argument(index)).ok()?;
        Some(bytes)
    }

    pub fn path(&self, index: u8) -> Option<PathBuf> {
        let bytes = self.memory::<{ libc::PATH_MAX as usize }>(index)?;
        let path = CStr::from_bytes_until_nul(&bytes).ok()?;
        Some(OsStr::from_bytes(path.to_bytes()).into())
    }

    /// Gives the guest a copy of `file`, in place of its descriptor `replaced` or as a new one.
    /// Of the guest's `flags`, only `O_CLOEXEC` counts. Returns the descriptor's number.
    pub fn give(&self, file: &OwnedFd, replaced: Option<i32>, flags: i32) -> Result<i64, Errno> {
        let mut request = libc::seccomp_notif_addfd {
            id: self.notification.id,
            flags: replaced.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
            srcfd: file.as_raw_fd() as u32,
            newfd: replaced.unwrap_or(0) as u32,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        ioctl(self.listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }
}

fn ioctl<T>(listener: BorrowedFd, request: libc::Ioctl, argument: &mut T) -> Result<i64, Errno> {
    // SAFETY: each caller gives the structure that its request reads or fills.
    match unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
        -1 => Err(errno_of(std::io::Error::last_os_error())),
        result => Ok(result.into()),
    }
}

pub fn errno_of(error: std::io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::IO)
}
