//! Answers the system calls that seccomp hands over from guests: see seccomp_unotify(2).
//!
//! It gives guests `tmpfile()` and a private /dev/shm, checks signals on kernels whose Landlock
//! cannot, and notes what was sent and what was refused. A call that it lets through is still
//! subject to Landlock, so a guest gains nothing by changing a path after the broker has read it.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{O_ACCMODE, O_CREAT, O_EXCL, O_TMPFILE, O_TRUNC};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;

use super::notes::Notes;
use super::{Setup, tracer};
use crate::exec::Forbidden;
use crate::exec::procfs::Pid;
use crate::exec::sandbox::OPENS;
use crate::exec::sandbox::brokered::{LINKS, SIGNALS, SYSTEM_V_IPC, UNLINKS, find};

/// How the name of a file of the guest's /dev/shm begins in its working folder.
const SHM_PREFIX: &str = ".shm-";
/// More than /dev/shm/ and a file name take.
const MAX_PATH: usize = 512;

/// Serves the guests of one supervisor.
pub struct Broker<'a> {
    pub listener: OwnedFd,
    pub setup: &'a Setup,
    pub notes: &'a Notes,
}

/// A system call in which a guest's thread waits.
struct PendingCall(libc::seccomp_notif);

enum Answer {
    /// The kernel carries the call out.
    Continue,
    /// The broker has, with this result.
    Return(i64),
}

impl Broker<'_> {
    /// Answers one call. A failure means that its thread has gone.
    pub fn serve_one(&self) {
        // SAFETY: the kernel asks for an all-zero structure.
        let mut call = PendingCall(unsafe { std::mem::zeroed() });
        if self
            .ioctl(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call.0)
            .is_err()
        {
            return;
        }
        let (val, error, flags) = match self.answer(&call) {
            Ok(Answer::Continue) => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Answer::Return(value)) => (value, 0, 0),
            Err(errno) => (0, -errno.raw_os_error(), 0),
        };
        let id = call.0.id;
        let mut response = libc::seccomp_notif_resp {
            id,
            val,
            error,
            flags,
        };
        let _ = self.ioctl(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn answer(&self, call: &PendingCall) -> Result<Answer, Errno> {
        let number = call.0.data.nr.into();
        if let Some(signal) = find(&SIGNALS, number) {
            self.check_target(call)?;
            self.notes.add_signal(call.int(signal));
        } else if let Some(flags) = find(OPENS, number) {
            return self.open(call, flags);
        } else if let Some(names) = find(LINKS, number) {
            if let [Some(old), Some(new)] = names.map(|it| self.shm_file(&call.path(it)?)) {
                rustix::fs::linkat(CWD, old, CWD, new, AtFlags::empty())?;
                return Ok(Answer::Return(0));
            }
        } else if let Some(name) = find(UNLINKS, number) {
            if let Some(file) = call.path(name).and_then(|path| self.shm_file(&path)) {
                return rustix::fs::unlink(file).map(|()| Answer::Return(0));
            }
        } else if number == libc::SYS_rt_sigaction {
            if call.asks_for_no_zombies() {
                tracer::trace(call.thread());
            }
        } else {
            self.notes
                .set_forbidden(match SYSTEM_V_IPC.contains(&number) {
                    true => Forbidden::SystemVIpc,
                    false => Forbidden::Network,
                });
            return Err(Errno::PERM);
        }
        Ok(Answer::Continue)
    }

    /// A run is one process group, which it cannot leave. The target is in a register, where the
    /// guest cannot change it after this check.
    fn check_target(&self, call: &PendingCall) -> Result<(), Errno> {
        if !self.setup.isolation.needs_signal_filter() {
            return Ok(());
        }
        // SAFETY: the call touches no memory.
        let group_of = |pid| Some(unsafe { libc::getpgid(pid) }).filter(|&group| group >= 0);
        let own = group_of(call.thread()).ok_or(Errno::SRCH)?;
        let target = match call.int(0) {
            0 => own,
            -1 => return Err(Errno::PERM),
            group @ ..0 => group.wrapping_neg(),
            pid => group_of(pid).ok_or(Errno::SRCH)?,
        };
        (target == own).then_some(()).ok_or(Errno::PERM)
    }

    /// The path comes just before the flags, which are argument `flags_index`.
    fn open(&self, call: &PendingCall, flags_index: u8) -> Result<Answer, Errno> {
        let (folder, flags) = (Path::new(&self.setup.folder), call.int(flags_index));
        let is_outside = |path: &PathBuf| path.is_absolute() && !path.starts_with(folder);
        let Some(path) = call.path(flags_index - 1).filter(is_outside) else {
            return Ok(Answer::Continue);
        };
        let path = if flags & O_TMPFILE == O_TMPFILE {
            folder.to_owned()
        } else if let Some(file) = self.shm_file(&path) {
            file
        } else {
            if flags & O_CREAT != 0 && !path.starts_with("/dev") && !path.starts_with("/proc") {
                self.notes.set_forbidden(Forbidden::WriteOutside);
            }
            return Ok(Answer::Continue);
        };
        let wanted = flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_TMPFILE);
        // The guest may have put a pipe there, which would otherwise block the broker.
        let wanted = OFlags::from_bits_retain(wanted as u32) | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let file = rustix::fs::open(path, wanted, Mode::RUSR | Mode::WUSR)?;
        let mut request = libc::seccomp_notif_addfd {
            id: call.0.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        self.ioctl(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
            .map(Answer::Return)
    }

    /// The file in the working folder that stands for `path`, if that lies directly in /dev/shm.
    fn shm_file(&self, path: &Path) -> Option<PathBuf> {
        let name = path
            .file_name()
            .filter(|_| path.parent() == Some("/dev/shm".as_ref()))?;
        let name = [SHM_PREFIX.as_ref(), name].join(OsStr::new(""));
        Some(Path::new(&self.setup.folder).join(name))
    }

    fn ioctl<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<i64, Errno> {
        // SAFETY: each caller gives the structure that its request reads or fills.
        match unsafe {
            libc::ioctl(
                self.listener.as_raw_fd(),
                request,
                std::ptr::from_mut(argument),
            )
        } {
            -1 => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
            result => Ok(result.into()),
        }
    }
}

impl AsFd for Broker<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

impl PendingCall {
    fn thread(&self) -> Pid {
        self.0.pid as Pid
    }

    fn int(&self, index: u8) -> i32 {
        self.0.data.args[usize::from(index)] as i32
    }

    /// What argument `index` points to, as far as that is mapped, and then zeros.
    fn memory<const N: usize>(&self, index: u8) -> Option<[u8; N]> {
        let memory = File::open(format!("/proc/{}/mem", self.thread())).ok()?;
        let mut bytes = [0; N];
        memory
            .read_at(&mut bytes, self.0.data.args[usize::from(index)])
            .ok()?;
        Some(bytes)
    }

    fn path(&self, index: u8) -> Option<PathBuf> {
        let bytes = self.memory::<MAX_PATH>(index)?;
        let path = CStr::from_bytes_until_nul(&bytes).ok()?;
        Some(OsStr::from_bytes(path.to_bytes()).into())
    }

    /// The kernel's `struct sigaction` begins with the handler and the flags.
    fn asks_for_no_zombies(&self) -> bool {
        self.memory::<16>(1).is_some_and(|action| {
            let [handler, flags] = [0, 1].map(|at| usize::from_ne_bytes(action.as_chunks().0[at]));
            handler == libc::SIG_IGN || flags & libc::SA_NOCLDWAIT as usize != 0
        })
    }
}
