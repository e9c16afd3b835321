//! Writes an exported package to a temporary folder, and renames it into place when it is complete.
//! So a failed export leaves nothing at its destination.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::process::{catch_interrupts, interrupted};

/// An export that is being written.
pub struct StagedExport {
    /// Beside the destination, so that a rename completes the export.
    scratch: TempDir,
    destination: PathBuf,
}

impl StagedExport {
    /// `destination` is a zip if its name says so. Nothing that is there is ever replaced.
    pub fn new(destination: &Path) -> Result<Self> {
        // So that a signal ends the export with an error, and the scratch folder is removed.
        catch_interrupts();
        let destination = std::path::absolute(destination).on_path("use", destination)?;
        let is_empty = fs::read_dir(&destination).is_ok_and(|mut entries| entries.next().is_none());
        if destination.symlink_metadata().is_ok() && !is_empty {
            let message = format!("{} already exists", shown(&destination));
            return Err(Error::new(message).help("remove it, or choose another destination"));
        }
        let parent = destination.parent().unwrap_or(&destination);
        let scratch = fs::create_dir_all(parent)
            .and_then(|()| TempDir::with_prefix_in(".judge-export-", parent));
        let scratch = scratch.on_path("write to", parent)?;
        Ok(Self {
            scratch,
            destination,
        })
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("package")
    }

    /// Moves the export to its destination, as a zip if its name says so.
    pub fn publish(self) -> Result<()> {
        let mut finished = self.root();
        if is_zip(&self.destination) {
            finished = self.scratch.path().join("package.zip");
            zip_up(&self.root(), &finished).on_path("write", &self.destination)?;
        }
        if interrupted() {
            return Err(Error::new("interrupted, so nothing is exported"));
        }
        fs::rename(finished, &self.destination).on_path("write", &self.destination)
    }
}

/// Whether the name ends in `.zip` or Kattis's `.kpp`.
fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") || extension == "kpp"
}

/// What a judge calls the package at `path`: the name of its folder, or the stem of its zip.
pub fn package_name(path: &Path) -> String {
    let name = if is_zip(path) {
        path.file_stem()
    } else {
        path.file_name()
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn zip_up(root: &Path, path: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(BufWriter::new(File::create(path)?));
    add_folder(&mut zip, root, "")?;
    zip.finish()?.into_inner()?;
    Ok(())
}

fn add_folder(zip: &mut ZipWriter<BufWriter<File>>, folder: &Path, prefix: &str) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = format!("{prefix}{}", entry.file_name().display());
        let about = entry.metadata()?;
        if about.is_dir() {
            add_folder(zip, &entry.path(), &(name + "/"))?;
            continue;
        }
        let options = SimpleFileOptions::default().unix_permissions(about.permissions().mode());
        // Use ZIP64 from 2 GiB, half of plain zip's limit, since compression may enlarge a file.
        zip.start_file(name, options.large_file(about.len() >= 2 << 30))?;
        io::copy(&mut File::open(entry.path())?, zip)?;
    }
    Ok(())
}

/// A folder of an export.
pub struct OutputFolder(pub PathBuf);

impl OutputFolder {
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self(self.0.join(name))
    }

    pub fn holds(&self, name: impl AsRef<Path>) -> bool {
        self.0.join(name).exists()
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: &Data) -> Result<()> {
        contents.save(&self.0.join(name))
    }

    pub fn write_text(&self, name: impl AsRef<Path>, text: &str) -> Result<()> {
        self.write(name, &text.into())
    }

    pub fn write_bytes(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        self.write(name, &Data::from(bytes.to_vec()))
    }

    /// Scripts and binaries among the files are made executable.
    pub fn write_all(&self, files: &BTreeMap<PathBuf, Data>) -> Result<()> {
        for (name, contents) in files {
            let path = self.0.join(name);
            contents.save(&path)?;
            if contents.is_script_or_binary() {
                fs::set_permissions(&path, Permissions::from_mode(0o755))
                    .on_path("write", &path)?;
            }
        }
        Ok(())
    }

    pub fn remove(&self, name: &Path) -> Result<()> {
        let path = self.0.join(name);
        let removed = if path.is_dir() {
            fs::remove_dir_all(&path)
        } else {
            fs::remove_file(&path)
        };
        removed.on_path("remove", &path)
    }
}
