//! The files in `generated/`, and the manifest of those that `gen` wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Suite;
use crate::diff::Diff;
use crate::problem::{CheckerConfig, GENERATED, Problem};
use judge_exec::data::{DRAFT_PREFIX, Data, read_document};
use judge_exec::error::{Context, Error, Result, shown};

const MANIFEST: &str = "manifest.json";
const VERSION: u32 = 1;

/// The contents of `manifest.json`. A file that is not listed here is the user's, and is
/// never replaced or deleted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct FileList {
    version: u32,
    /// Names, and the start of the BLAKE3 digest of the mended text.
    files: BTreeMap<String, String>,
}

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
    before: FileList,
    after: FileList,
    /// A case's answer comes before its input: the input is what makes it a case.
    writes: Vec<(String, Data, Option<Data>)>,
    obsolete: Vec<String>,
}

impl DiskUpdate {
    /// `None` for a package, which has no folder to write to.
    pub fn new(problem: &Problem, suite: &Suite) -> Result<Option<Self>> {
        let Some(folder) = problem.cases_dir.as_ref().map(|it| it.join(GENERATED)) else {
            return Ok(None);
        };
        let before = FileList::read(&folder.join(MANIFEST))?;
        let (mut after, mut writes) = (FileList::empty(), Vec::new());
        let is_exact = matches!(&problem.checker, CheckerConfig::Builtin(it) if it.is_exact());
        for case in suite.cases.iter().filter(|case| case.generated) {
            for (extension, wanted) in [("ans", &case.answer), ("in", &case.input)] {
                let name = format!("{}.{extension}", case.name);
                let (found, digest) = (read_if_there(&folder.join(&name))?, digest_of(wanted)?);
                let is_current = match &found {
                    Some(found) if is_exact && extension == "ans" => {
                        found.digest().ok() == wanted.digest().ok()
                    }
                    Some(found) => digest_of(found)? == digest,
                    None => false,
                };
                if !is_current {
                    writes.push((name.clone(), wanted.clone(), found));
                }
                after.files.insert(name, digest);
            }
        }
        // A folder that is judged by flags alone lists these files as cases of its own.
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

    pub fn changes(&self) -> Result<Vec<FileChange>> {
        let change = |name: &str, change, diff| FileChange {
            file: shown(&self.folder.join(name)),
            change,
            diff,
        };
        let mut changes = Vec::new();
        for (name, wanted, found) in &self.writes {
            changes.push(match found {
                None => change(name, FileChangeKind::Missing, None),
                Some(found) => {
                    // Line ends are shown only where nothing else differs.
                    let is_respaced = digest_of(found)? == digest_of(wanted)?;
                    let found = if is_respaced {
                        Ok(found.clone())
                    } else {
                        found.mended()
                    };
                    let diff = found.and_then(|found| Diff::between(&found, wanted));
                    let diff = diff.context("cannot compare a case")?;
                    change(name, FileChangeKind::Differs, diff)
                }
            });
        }
        changes.extend((self.obsolete.iter()).map(|it| change(it, FileChangeKind::Obsolete, None)));
        if changes.is_empty() && !self.after.files.is_empty() && self.before != self.after {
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
        let differing = self.writes.iter().filter(|(_, _, found)| found.is_some());
        let names = differing.map(|(name, ..)| name).chain(&self.obsolete);
        names.map(|name| shown(&self.folder.join(name))).collect()
    }

    /// The inputs that are there, though no rule makes them and `gen` did not write them.
    pub fn foreign(&self) -> Vec<String> {
        let is_ours = |name: &String| {
            [&self.before, &self.after]
                .iter()
                .any(|it| it.files.contains_key(name))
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
        let mut during = self.after.clone();
        during.files.extend(self.before.files.clone());
        during.write(&self.folder)?;
        for (name, wanted, _) in &self.writes {
            // A new answer must not stand beside an old input.
            let input = name.strip_suffix(".ans").map(|case| format!("{case}.in"));
            if let Some(input) =
                input.filter(|input| self.writes.iter().any(|(name, ..)| name == input))
            {
                let _ = fs::remove_file(self.folder.join(input));
            }
            wanted.save(&self.folder.join(name))?;
        }
        let kept = (self.obsolete.iter()).filter_map(|name| self.remove(name).transpose());
        let kept = kept.collect::<Result<_>>()?;
        self.remove_drafts();
        self.after.write(&self.folder)?;
        Ok(kept)
    }

    fn refuse_to_replace_others(&self) -> Result<()> {
        for (name, _, found) in &self.writes {
            if found.is_some() && !self.before.files.contains_key(name) {
                let message = "a rule makes a file of this name, but `gen` did not write this one";
                let error = Error::new(message).in_file(&self.folder.join(name));
                return Err(error.help(format!("move it out of {GENERATED}/, or delete it")));
            }
        }
        Ok(())
    }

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

impl FileList {
    fn empty() -> Self {
        Self {
            version: VERSION,
            files: BTreeMap::new(),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::empty());
        }
        let remedy = "restore it, or delete its folder and run `judge gen`";
        let refuse = |message: String| Error::new(message).in_file(path).help(remedy);
        let manifest: Self = serde_json::from_str(&read_document(path)?).map_err(|cause| {
            refuse(format!("the manifest is damaged: {cause}")).at_line(cause.line())
        })?;
        if manifest.version > VERSION {
            return Err(Error::new("a later release of `judge` wrote this manifest").in_file(path));
        }
        let is_foreign = |name: &&String| name.contains('/') || name.starts_with('.');
        match manifest.files.keys().find(is_foreign) {
            Some(name) => Err(refuse(format!(
                "the manifest lists `{name}`, which is not a case's file"
            ))),
            None => Ok(manifest),
        }
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(MANIFEST);
        if Self::read(&path).is_ok_and(|found| found == *self) {
            return Ok(());
        }
        let text = serde_json::to_string_pretty(self).context("cannot write the manifest")? + "\n";
        Data::from(text.as_str()).save(&path)
    }
}

fn read_if_there(path: &Path) -> Result<Option<Data>> {
    path.exists().then(|| Data::read_raw(path)).transpose()
}

/// Of the mended text, since a checkout may have changed its line ends.
fn digest_of(data: &Data) -> Result<String> {
    let digest = data.mended().and_then(|text| text.digest());
    Ok(digest.context("cannot read a case")?.to_hex()[..16].to_owned())
}
