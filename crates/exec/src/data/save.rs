//! Writes a file atomically, so that no reader and no crash ever finds half of it.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat};

use super::Data;
use crate::error::{Context, Result};

/// How the name of a file that is about to be renamed into place begins.
pub const DRAFT_PREFIX: &str = ".judge-draft-";

impl Data {
    /// Writes the bytes to `path`, making its folder if need be. A file that is replaced keeps its
    /// mode.
    pub fn save(&self, path: &Path) -> Result<()> {
        let save = || {
            let absolute = std::path::absolute(path)?;
            let folder = absolute.parent().unwrap_or(&absolute);
            fs::create_dir_all(folder)?;
            self.save_unnamed(folder, path)
                .or_else(|_| self.save_by_draft(folder, path))
        };
        save().on_path("write", path)
    }

    /// Writes an `O_TMPFILE` and names it once it is whole, so not even a kill leaves half a file.
    fn save_unnamed(&self, folder: &Path, path: &Path) -> io::Result<()> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666))?);
        keep_mode(path, &file)?;
        self.write_to(&mut file)?;
        let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        // A link cannot replace a file, so in that case link to a temporary name and rename that.
        link(path).or_else(|_: io::Error| {
            let draft = tempfile::Builder::new()
                .prefix(DRAFT_PREFIX)
                .make_in(folder, link)?;
            Ok(draft.persist(path)?)
        })
    }

    /// Writes a temporary file and renames it, for file systems that lack `O_TMPFILE`.
    fn save_by_draft(&self, folder: &Path, path: &Path) -> io::Result<()> {
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        // Some of these file systems have no modes either.
        let _ = keep_mode(path, draft.as_file());
        self.write_to(&mut draft)?;
        draft.persist(path)?;
        Ok(())
    }
}

fn keep_mode(old: &Path, new: &File) -> io::Result<()> {
    match old.metadata() {
        Ok(about) => new.set_permissions(about.permissions()),
        Err(_) => Ok(()),
    }
}
