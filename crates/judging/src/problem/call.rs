//! Reads how a plain case calls the solution: `NAME.args` has its arguments, and `NAME.status` the
//! exit status that it must give. Files beside them that the arguments name are laid in its folder.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::CaseOptions;
use super::tree::TreeEntry;
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};
use judge_exec::store::children;

pub const ARGS: &str = ".args";
pub const STATUS: &str = ".status";

/// The files of arguments and statuses in a folder of cases, by their stem and their ending.
pub struct Calls<'a>(HashMap<(&'a str, &'a str), &'a Path>);

/// `name` without `ending`, which may be in any letter case.
pub fn without_ending<'n>(name: &'n str, ending: &str) -> Option<&'n str> {
    let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    own.eq_ignore_ascii_case(ending).then_some(stem)
}

pub fn has_ending(name: &str, ending: &str) -> bool {
    without_ending(name, ending).is_some()
}

pub fn describes_call(name: &str) -> bool {
    has_ending(name, ARGS) || has_ending(name, STATUS)
}

impl<'a> Calls<'a> {
    pub fn among(files: &'a [TreeEntry]) -> Self {
        let with_ending = |ending| {
            (files.iter()).filter_map(move |it| {
                Some(((without_ending(&it.name, ending)?, ending), &*it.path))
            })
        };
        Self(with_ending(ARGS).chain(with_ending(STATUS)).collect())
    }

    /// The file with this `ending` of the case called `case`, whose input is the file `input`.
    pub fn file(&self, case: &str, input: &str, ending: &str) -> Option<&'a Path> {
        let input_stem = input.rsplit_once('.').map_or(input, |it| it.0);
        let mut stems = [case, input_stem]
            .into_iter()
            .filter(|_| !self.0.is_empty());
        stems.find_map(|stem| self.0.get(&(stem, ending)).copied())
    }

    /// The options of that case, or `None` if it has neither file.
    pub fn of(&self, case: &str, input: &str) -> Result<Option<CaseOptions>> {
        let [args, status] = [ARGS, STATUS].map(|ending| self.file(case, input, ending));
        let mut options = CaseOptions::default();
        if let Some(path) = status {
            let error = || Error::new("it must hold an exit status from 0 to 255").in_file(path);
            options.status = read_document(path)?.trim().parse().map_err(|_| error())?;
        }
        if let Some(path) = args {
            options.solution_args = read_arguments(path)?;
            options.files = named_files(path.parent().unwrap_or(path), &options.solution_args);
        }
        Ok(args.or(status).map(|_| options))
    }
}

fn read_arguments(path: &Path) -> Result<Vec<String>> {
    let error = |cause: &str| Error::new(cause).in_file(path);
    let text = read_document(path)?.replace("\r\n", "\n");
    if text.contains('\0') {
        return Err(error("an argument cannot hold a zero byte"));
    }
    // shlex would make an empty argument of a backslash that continues a line.
    shlex::split(&text.replace(" \\\n", " ")).ok_or_else(|| error("a quote is not closed"))
}

/// The files in `folder` that arguments such as `a.csv` or `--from=a.csv` name, and those in the
/// subfolders that they name. Each comes with its path from `folder`.
fn named_files(folder: &Path, arguments: &[String]) -> Vec<(String, PathBuf)> {
    let values = arguments
        .iter()
        .filter_map(|it| Some(it.split_once('=')?.1));
    let words = values.chain(arguments.iter().map(String::as_str));
    let mut open = Vec::from_iter(words.filter_map(|word| {
        let parts = Path::new(word).components();
        let name = PathBuf::from_iter(parts.filter(|it| *it != Component::CurDir));
        let is_below = name
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        (is_below && name.file_name().is_some()).then_some(name)
    }));
    let mut files = Vec::new();
    while let Some(name) = open.pop() {
        let path = folder.join(&name);
        if path.is_file() {
            files.push((name.to_string_lossy().into_owned(), path));
        } else if !path.is_symlink() {
            open.extend(children(&path).map(|entry| name.join(entry.file_name())));
        }
    }
    files.sort();
    files.dedup();
    files
}
