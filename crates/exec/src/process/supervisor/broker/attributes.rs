//! Lets a sandboxed program (a *guest*) change the modes and times of files in its working folder,
//! as `shutil.copy` and `cp -p` do. Landlock cannot confine these system calls. So seccomp hands
//! them to the *broker*, a process outside the guest, which checks them and makes them itself.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use super::Broker;
use super::call::{Answer, PendingCall, errno_of};
use crate::process::Forbidden;
use crate::process::sandbox::brokered::{Attribute, AttributeChange};

impl Broker<'_> {
    pub(super) fn change_attribute(
        &self,
        call: &PendingCall,
        change: AttributeChange,
    ) -> Result<Answer, Errno> {
        // The file is held open from the check to the change, so no other can take its place.
        let file = open_target(call, change)?;
        let held = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let real = held.read_link().map_err(errno_of)?;
        if !real.starts_with(self.folder()) {
            return Err(self.refuse(Forbidden::WriteOutside));
        }
        match change.attribute {
            // Leave the folder itself alone: later runs use it, and its mtime shows if it is empty.
            _ if real == self.folder() => {}
            Attribute::Mode(index) => {
                let mut mode = Mode::from_raw_mode(call.int(index) as u32 & 0o777);
                // A folder must stay accessible, so that the size of its files can be measured.
                if held.is_dir() {
                    mode |= Mode::RWXU;
                }
                rustix::fs::chmod(&held, mode)?;
            }
            Attribute::Times(index) => {
                rustix::fs::utimensat(CWD, &held, &times(call, index)?, AtFlags::empty())?;
            }
            Attribute::Ignored => {}
        }
        Ok(Answer::Return(0))
    }
}

/// Opens the file that the call is about, resolving its path as the guest would.
fn open_target(call: &PendingCall, change: AttributeChange) -> Result<OwnedFd, Errno> {
    let mut target = match change.descriptor.map(|index| call.int(index)) {
        None | Some(libc::AT_FDCWD) => call.proc_path("cwd"),
        Some(descriptor) => call.proc_path(format!("fd/{descriptor}")),
    };
    // With a null or an empty path, the call is about the descriptor itself.
    if let Some(index) = change.path.filter(|&index| call.argument(index) != 0) {
        let path = call.path(index).ok_or(Errno::FAULT)?;
        if let Ok(entry) = path.strip_prefix("/proc/self") {
            target = call.proc_path(entry);
        } else if path != Path::new("") {
            target.push(path);
        }
    }
    rustix::fs::open(target, OFlags::PATH, Mode::empty())
}

/// The pair of `struct timespec` that argument `index` points to. A null pointer means now.
fn times(call: &PendingCall, index: u8) -> Result<Timestamps, Errno> {
    let mut numbers = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW];
    if call.argument(index) != 0 {
        let bytes = call.memory::<32>(index).ok_or(Errno::FAULT)?;
        numbers = std::array::from_fn(|at| i64::from_ne_bytes(bytes.as_chunks().0[at]));
    }
    let time = |at: usize| Timespec {
        tv_sec: numbers[at],
        tv_nsec: numbers[at + 1],
    };
    Ok(Timestamps {
        last_access: time(0),
        last_modification: time(2),
    })
}
