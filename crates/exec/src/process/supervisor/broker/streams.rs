//! Lets a guest (a sandboxed program) open /dev/stdout and /dev/stderr as if they were pipes.
//!
//! They are really files in memory. Opening one anew would empty it, or write over it from its
//! start. So the broker, which intercepts the `open`, answers with a duplicate of the guest's own
//! descriptor, which shares its offset in the file.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{FileType, fstat};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::call::PendingCall;

/// A copy of the caller's stdout or stderr, if `path` names one and it is a file. `None` leaves the
/// call to the kernel.
pub fn output_named(call: &PendingCall, path: &Path) -> Option<OwnedFd> {
    let descriptor = match path.to_str()? {
        "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => libc::STDOUT_FILENO,
        "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => libc::STDERR_FILENO,
        _ => return None,
    };
    let process = pidfd_open(process_of(call)?, PidfdFlags::empty()).ok()?;
    let copy = pidfd_getfd(process, descriptor, PidfdGetfdFlags::empty()).ok()?;
    let kind = FileType::from_raw_mode(fstat(&copy).ok()?.st_mode);
    (kind == FileType::RegularFile).then_some(copy)
}

/// The process that the calling thread belongs to.
fn process_of(call: &PendingCall) -> Option<Pid> {
    let status = std::fs::read_to_string(call.proc_path("status")).ok()?;
    let id = status.lines().find_map(|line| line.strip_prefix("Tgid:"))?;
    Pid::from_raw(id.trim().parse().ok()?)
}
