//! Gives a *guest*, a sandboxed program, `tmpfile()` and a private /dev/shm, whose files really lie
//! in its working folder. Seccomp hands the guest's calls to the *broker*, which either makes a
//! call itself (`Answer::Return`) or leaves it to the kernel (`Answer::Continue`).

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use libc::{O_ACCMODE, O_CREAT, O_EXCL, O_TMPFILE, O_TRUNC};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use rustix::io::Errno;

use super::Broker;
use super::call::{Answer, PendingCall};
use super::streams::output_named;
use crate::process::Forbidden;

/// The guest's `/dev/shm/NAME` is kept in its working folder, under this prefix and `NAME`.
const SHM_PREFIX: &str = ".shm-";

impl Broker<'_> {
    /// Answers an `open`. It redirects the guest's own streams, `O_TMPFILE` and /dev/shm, and
    /// leaves all else to Landlock. The path is the argument before `flags_index`.
    pub(super) fn open(&self, call: &PendingCall, flags_index: u8) -> Result<Answer, Errno> {
        let flags = call.int(flags_index);
        let is_outside = |path: &PathBuf| path.is_absolute() && !path.starts_with(self.folder());
        let Some(path) = call.path(flags_index - 1).filter(is_outside) else {
            return Ok(Answer::Continue);
        };
        if let Some(output) = output_named(call, &path) {
            return call.give(&output, None, flags).map(Answer::Return);
        }
        let path = if flags & O_TMPFILE == O_TMPFILE {
            self.folder().to_owned()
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
        call.give(&file, None, flags).map(Answer::Return)
    }

    /// Answers a `link` within /dev/shm. `names` are the indices of the old and new path arguments.
    pub(super) fn link(&self, call: &PendingCall, names: [u8; 2]) -> Result<Answer, Errno> {
        let [Some(old), Some(new)] = names.map(|index| self.shm_file(&call.path(index)?)) else {
            return Ok(Answer::Continue);
        };
        rustix::fs::linkat(CWD, old, CWD, new, AtFlags::empty()).map(|()| Answer::Return(0))
    }

    /// Answers an `unlink` within /dev/shm. `name` is the index of the path argument.
    pub(super) fn unlink(&self, call: &PendingCall, name: u8) -> Result<Answer, Errno> {
        match call.path(name).and_then(|path| self.shm_file(&path)) {
            Some(file) => rustix::fs::unlink(file).map(|()| Answer::Return(0)),
            None => Ok(Answer::Continue),
        }
    }

    /// The file in the working folder that stands for `path`, if that lies directly in /dev/shm.
    fn shm_file(&self, path: &Path) -> Option<PathBuf> {
        if path.parent() != Some("/dev/shm".as_ref()) {
            return None;
        }
        let name = [SHM_PREFIX.as_ref(), path.file_name()?].join(OsStr::new(""));
        Some(self.folder().join(name))
    }
}
