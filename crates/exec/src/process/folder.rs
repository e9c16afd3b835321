//! Measures, empties and reads the working folder of a *guest*, the program that runs in the
//! sandbox. The folder's contents cannot be trusted.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::SystemTime;

use crate::data::Data;

/// The bytes below `folder`. `None` if it holds more than `entries_left` entries, or a part of it
/// cannot be read.
pub fn total_size(folder: &Path, entries_left: &mut usize) -> Option<u64> {
    let mut bytes = 0;
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        // The guest is still at work, and has just removed it.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Some(0),
        Err(_) => return None,
    };
    for entry in entries.flatten() {
        *entries_left = entries_left.checked_sub(1)?;
        bytes += match entry.metadata() {
            Ok(metadata) if metadata.is_dir() => total_size(&entry.path(), entries_left)?,
            Ok(metadata) => metadata.size(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
            Err(_) => return None,
        };
    }
    Some(bytes)
}

/// Marks a folder as empty by setting its modification time to 1970. Making an entry in it changes
/// that time, and a confined guest cannot set it back. Reading the time is much cheaper than
/// listing the folder.
pub fn mark_empty(folder: &Path) -> io::Result<()> {
    File::open(folder)?.set_modified(SystemTime::UNIX_EPOCH)
}

pub fn is_marked_empty(folder: &Path) -> bool {
    rustix::fs::stat(folder).is_ok_and(|stat| stat.st_mtime == 0)
}

/// Removes all that is in `folder`, whatever modes the guest gave to it.
pub fn empty(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if !entry.file_type()?.is_dir() {
            fs::remove_file(&path)?;
        } else if fs::remove_dir_all(&path).is_err() {
            fs::set_permissions(&path, Permissions::from_mode(0o700))?;
            empty(&path)?;
            fs::remove_dir(&path)?;
        }
    }
    Ok(())
}

/// The contents of a regular file that the guest left. A symbolic link is not followed, since it
/// could point at the answer. `O_NONBLOCK` keeps a named pipe from blocking the open.
pub fn collect(path: &Path) -> io::Result<Option<Data>> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let Ok(file) = File::options().read(true).custom_flags(flags).open(path) else {
        return Ok(None);
    };
    if !file.metadata()?.is_file() {
        return Ok(None);
    }
    Data::from_open(file).map(Some)
}
