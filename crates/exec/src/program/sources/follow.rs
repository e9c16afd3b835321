//! Adds to a program's files the local files that they import or `#include`. The compiler runs in a
//! sandbox, so whatever it cannot read in place must be found beforehand and copied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{SourceFiles, normalized};
use crate::error::Result;
use crate::program::cleaning::cleaned;
use crate::program::imports::{self, Import};
use crate::program::language::Family;
use crate::program::lookup::{Lookup, SearchDir};
use crate::program::python::Imports;
use crate::program::reach::{Withheld, is_code};

/// How a folder of the search path reaches the compiler.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FolderAccess {
    /// The compiler may read it where it is.
    InPlace,
    /// The files that are imported from it are copied.
    Copied,
    /// Nothing has been imported from it.
    Unused,
}

impl SourceFiles<'_> {
    /// Normalises each source's encoding and line ends, and adds every local file that one of its
    /// imports could mean, so that the compiler chooses among them by its own rules. `compiled`
    /// lists files to scan whatever their extension. Returns the search folders in use.
    pub(super) fn follow_imports(
        &mut self,
        family: Family,
        compiled: &[PathBuf],
        lookup: &Lookup,
    ) -> Result<Vec<(SearchDir, FolderAccess)>> {
        let placed = |dir: &SearchDir| {
            let path = normalized(&dir.path);
            let access = if lookup.is_readable(&path) {
                FolderAccess::InPlace
            } else {
                FolderAccess::Unused
            };
            (SearchDir { path, ..*dir }, access)
        };
        let mut dirs = Vec::from_iter(lookup.dirs.iter().map(placed));
        let mut pending: Vec<PathBuf> = self.files.keys().cloned().collect();
        pending.retain(|file| is_code(file) || compiled.contains(file));
        let mut scanned = BTreeSet::from_iter(pending.iter().cloned());
        while let Some(file) = pending.pop() {
            let source = cleaned(&self.files[&file], family, &self.program.replacements);
            let mut imports = imports::named_in(family, &file, &source);
            let wanted = lookup.wanted.iter().cloned();
            imports.extend(wanted.map(|path| Import { path, beside: true }));
            for Import { path: name, beside } in imports {
                if name.is_absolute() && lookup.is_readable(&name) {
                    continue;
                }
                let mut found = Vec::new();
                if beside || name.is_absolute() {
                    for folder in [file.parent().unwrap_or(&file), &self.base.clone()] {
                        found.extend(self.import(&folder.join(&name), &file, None, lookup)?);
                    }
                }
                for (dir, access) in dirs.iter_mut().filter(|it| it.1 != FolderAccess::InPlace) {
                    let candidate = dir.path.join(&name);
                    if let Some(path) = self.import(&candidate, &file, Some(dir), lookup)? {
                        found.push(path);
                        *access = FolderAccess::Copied;
                    }
                }
                for path in found {
                    if path != file {
                        self.in_use.insert(path.clone());
                    }
                    // In C, a file with any name can be included, and can include others.
                    if (family == Family::C || is_code(&path)) && scanned.insert(path.clone()) {
                        pending.push(path);
                    }
                }
                self.named.insert(name);
            }
            self.files.insert(file, source);
        }
        dirs.retain(|(_, access)| *access != FolderAccess::Unused);
        if family == Family::Python {
            let added = self.added_to_sys_path(&scanned).into_iter();
            dirs.extend(added.map(|folder| (SearchDir::new(folder), FolderAccess::Copied)));
        }
        Ok(dirs)
    }

    /// The folders that `sources` name as in `sys.path.append("lib")`, and import files from. A run
    /// starts in an empty folder, where that relative path fails, so they join its search path.
    fn added_to_sys_path(&self, sources: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let texts = sources.iter().map(|file| self.text(file));
        let named = texts
            .filter(|text| text.contains("sys.path."))
            .flat_map(|text| Imports::of(&text).relative_folders);
        let is_used = |folder: &PathBuf| {
            *folder != self.base && self.in_use.iter().any(|file| file.starts_with(folder))
        };
        let folders = named.map(|folder| normalized(&self.base.join(folder)));
        folders.filter(is_used).collect()
    }

    /// Adds the file at `path` if it exists and `importer` may import it, or else notes any
    /// refusal. `dir` is the search folder that led to it. Returns the path if the program has the
    /// file.
    fn import(
        &mut self,
        path: &Path,
        importer: &Path,
        dir: Option<&SearchDir>,
        lookup: &Lookup,
    ) -> Result<Option<PathBuf>> {
        let path = normalized(path);
        if !self.files.contains_key(&path) && path.is_file() {
            match lookup.refusal(&path, importer, dir.map(|dir| &*dir.path), &self.reach) {
                None => {
                    self.add(&path)?;
                    self.imported.push(path.clone());
                }
                Some(reason) => {
                    let file = path.clone();
                    self.withheld.push(Withheld { file, reason });
                }
            }
        }
        Ok(self.files.contains_key(&path).then_some(path))
    }
}
