//! Compares the files in `generated/` with the cases that the problem's `generate` rules make, and
//! brings the files up to date.
//!
//! The folder's *manifest* lists a digest of each file that `judge gen` wrote. It also *pins* each
//! case drawn from the description: that case is kept until its rule or the description changes.

use std::fs;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Suite;
use super::drawn::THIS_RELEASE;
use super::manifest::{MANIFEST, Manifest, Pin, digest_of};
use crate::diff::Diff;
use crate::problem::{GENERATED, Problem};
use judge_exec::data::{DRAFT_PREFIX, Data};
use judge_exec::error::{Context, Error, Result, shown};

/// One way in which the disk differs from the rules.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FileChange {
    pub file: String,
    pub change: FileChangeKind,
    /// From the file on disk (`answer`) to what the rules give (`output`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
}

/// How a file differs from the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileChangeKind {
    Missing,
    Differs,
    /// No rule makes it any more.
    Obsolete,
}

/// What it would take to bring `generated/` up to date.
pub struct DiskUpdate {
    folder: PathBuf,
    /// The manifest as it is on disk, and as it should be.
    before: Manifest,
    after: Manifest,
    /// A case's answer comes before its input, since the input is what makes it a case.
    writes: Vec<FileWrite>,
    obsolete: Vec<String>,
}

/// A file that is absent, or is not what it should be.
struct FileWrite {
    name: String,
    wanted: Data,
    found: Option<Data>,
    /// Whether it belongs to a drawn case, and the manifest has its right digest already.
    is_pinned: bool,
}

impl FileWrite {
    /// Whether `gen --check` accepts that the file is absent. Large cases need not be committed,
    /// since the manifest is enough to check a new draw.
    fn may_stay_absent(&self) -> bool {
        self.is_pinned && self.found.is_none()
    }
}

impl DiskUpdate {
    /// `None` for a package, which has no folder to write to.
    pub fn new(problem: &Problem, suite: &Suite) -> Result<Option<Self>> {
        let Some(folder) = problem.cases_dir.as_ref().map(|it| it.join(GENERATED)) else {
            return Ok(None);
        };
        let before = Manifest::read(&folder)?;
        let mut after = Manifest::default();
        after.drawn.clone_from(&suite.pins);
        let mut writes = Vec::new();
        let is_exact = problem.checker.is_exact();
        for case in suite.cases.iter().filter(|case| case.generated) {
            for (extension, wanted) in [("ans", &case.answer), ("in", &case.input)] {
                let name = format!("{}.{extension}", case.name);
                let path = folder.join(&name);
                let found = path.exists().then(|| Data::read_raw(&path)).transpose()?;
                let digest = digest_of(wanted)?;
                let is_current = match &found {
                    Some(found) if is_exact && extension == "ans" => {
                        found.digest().ok() == wanted.digest().ok()
                    }
                    Some(found) => digest_of(found)? == digest,
                    None => false,
                };
                if !is_current {
                    writes.push(FileWrite {
                        is_pinned: suite.pins.contains_key(&*case.name)
                            && before.files.get(&name) == Some(&digest),
                        name: name.clone(),
                        wanted: wanted.clone(),
                        found,
                    });
                }
                after.files.insert(name, digest);
            }
        }
        // With `--cases` and no rules, these files are ordinary cases, and so are not obsolete.
        let is_listed = |name: &str| {
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            let case = format!("{GENERATED}/{stem}");
            suite.cases.iter().any(|ready| *ready.name == case)
        };
        let mut obsolete: Vec<String> = before.files.keys().rev().cloned().collect();
        obsolete.retain(|name| {
            !after.files.contains_key(name) && folder.join(name).exists() && !is_listed(name)
        });
        Ok(Some(Self {
            folder,
            before,
            after,
            writes,
            obsolete,
        }))
    }

    /// What [`Self::apply`] changes. With `all` false, as for `gen --check`, it leaves out files
    /// that may stay absent, and the upgrade of a manifest in the old format.
    pub fn changes(&self, all: bool) -> Result<Vec<FileChange>> {
        let change = |name: &str, change, diff| FileChange {
            file: shown(&self.folder.join(name)),
            change,
            diff,
        };
        let mut changes = Vec::new();
        for write in self.writes.iter().filter(|it| all || !it.may_stay_absent()) {
            changes.push(match &write.found {
                None => change(&write.name, FileChangeKind::Missing, None),
                Some(found) => {
                    let diff = difference(found, &write.wanted)?;
                    change(&write.name, FileChangeKind::Differs, diff)
                }
            });
        }
        for name in &self.obsolete {
            changes.push(change(name, FileChangeKind::Obsolete, None));
        }
        let is_manifest_current = if all || self.before.has_recipes() {
            self.before == self.after
        } else {
            self.before.files == self.after.files
        };
        if changes.is_empty() && !self.after.files.is_empty() && !is_manifest_current {
            let kind = if self.before.files.is_empty() {
                FileChangeKind::Missing
            } else {
                FileChangeKind::Differs
            };
            changes.push(change(MANIFEST, kind, None));
        }
        Ok(changes)
    }

    /// The files that are there but are not what the rules give.
    pub fn stale(&self) -> Vec<String> {
        let differing = self.writes.iter().filter(|it| it.found.is_some());
        let names = differing.map(|it| &it.name).chain(&self.obsolete);
        names.map(|name| shown(&self.folder.join(name))).collect()
    }

    /// The inputs that are there, though no rule makes them and `gen` did not write them.
    pub fn foreign(&self) -> Vec<String> {
        let is_ours = |name: &str| {
            self.before.files.contains_key(name) || self.after.files.contains_key(name)
        };
        let files = crate::problem::files(&self.folder).into_iter().flatten();
        let foreign = files.filter(|file| file.name.ends_with(".in") && !is_ours(&file.name));
        foreign.map(|file| shown(&file.path)).collect()
    }

    /// Writes the changes, so that a kill at any moment leaves only whole cases, all of them in the
    /// manifest. Returns a warning for each obsolete file that was kept because someone edited it.
    pub fn apply(&self) -> Result<Vec<Error>> {
        self.refuse_to_replace_others()?;
        if self.writes.is_empty() && self.obsolete.is_empty() && self.after.files.is_empty() {
            return Ok(Vec::new());
        }
        let mut warnings = self.set_edited_inputs_aside()?;
        warnings.extend(self.irreplaceable_cases());
        self.manifest_while_writing().write(&self.folder)?;
        for (index, write) in self.writes.iter().enumerate() {
            // A new answer must not stand beside an old input.
            if let Some(case) = write.name.strip_suffix(".ans")
                && let Some(next) = self.writes.get(index + 1)
                && next.name == format!("{case}.in")
            {
                let _ = fs::remove_file(self.folder.join(&next.name));
            }
            write.wanted.save(&self.folder.join(&write.name))?;
        }
        for name in &self.obsolete {
            warnings.extend(self.remove(name)?);
        }
        self.remove_drafts();
        self.after.write(&self.folder)?;
        Ok(warnings)
    }

    /// Copies each input that someone has edited, and that is about to be written over.
    fn set_edited_inputs_aside(&self) -> Result<Vec<Error>> {
        let mut warnings = Vec::new();
        for FileWrite { name, found, .. } in &self.writes {
            if let Some(found) = found
                && name.ends_with(".in")
                && self.before.files.get(name) != Some(&digest_of(found)?)
            {
                found.save(&self.folder.join(format!("{name}.edited")))?;
                let warning = Error::new(format!(
                    "this file was edited; the edit is kept as {name}.edited"
                ));
                let help = format!("a case of your own belongs outside {GENERATED}/");
                warnings.push(warning.in_file(&self.folder.join(name)).help(help));
            }
        }
        Ok(warnings)
    }

    /// A warning if cases are replaced that this release cannot draw again.
    fn irreplaceable_cases(&self) -> Option<Error> {
        let is_lost = |(case, pin): &(&String, &Pin)| {
            pin.release != THIS_RELEASE
                && self.before.input_digest(case) != self.after.input_digest(case)
        };
        let (first, pin) = self.before.drawn.iter().find(is_lost)?;
        let message = format!(
            "cases that judge {} drew, such as {first}, are replaced",
            pin.release
        );
        Some(Error::new(message).help("to get them back, restore the folder from version control"))
    }

    /// Lists the old files and the new ones. It pins no case whose input is about to change, so
    /// that such a case is drawn again after a kill.
    fn manifest_while_writing(&self) -> Manifest {
        let mut during = self.after.clone();
        during.files.extend(self.before.files.clone());
        during.drawn.retain(|case, _| {
            let before = self.before.input_digest(case);
            before.is_none() || before == self.after.input_digest(case)
        });
        during
    }

    fn refuse_to_replace_others(&self) -> Result<()> {
        for FileWrite { name, found, .. } in &self.writes {
            if found.is_some() && !self.before.files.contains_key(name) {
                let message = "a rule makes a file of this name, but `gen` did not write this one";
                let error = Error::new(message).in_file(&self.folder.join(name));
                return Err(error.help(format!("move it out of {GENERATED}/, or delete it")));
            }
        }
        Ok(())
    }

    /// Removes an obsolete file. If it was edited, it stays, and the result is a warning.
    fn remove(&self, name: &str) -> Result<Option<Error>> {
        let path = self.folder.join(name);
        if self.before.files.get(name) != Some(&digest_of(&Data::read_raw(&path)?)?) {
            let warning =
                Error::new("no rule makes this file any more, but it was edited, so it stays");
            return Ok(Some(warning.in_file(&path)));
        }
        fs::remove_file(&path).on_path("remove", &path)?;
        Ok(None)
    }

    fn remove_drafts(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if (entry.file_name().to_string_lossy()).starts_with(DRAFT_PREFIX) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The diff from a file to its right contents. It shows line ends only if nothing else differs.
fn difference(found: &Data, wanted: &Data) -> Result<Option<Diff>> {
    let found = if digest_of(found)? == digest_of(wanted)? {
        Ok(found.clone())
    } else {
        found.mended()
    };
    let diff = found.and_then(|found| Diff::between(&found, wanted));
    diff.context("cannot compare a case")
}
