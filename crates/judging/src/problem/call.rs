//! Reads how a plain case calls the solution: `NAME.args` has its arguments, and `NAME.status` the
//! exit status that it must give. Files beside them that the arguments name are laid in its folder.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};
use std::path::Path;

use super::CaseOptions;
use super::tree::{TreeEntry, split_folder};
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};

pub const ARGS: &str = ".args";
pub const STATUS: &str = ".status";

/// The files of a folder of cases, by name. It is empty if none of them describes a call.
pub struct Calls<'a>(BTreeMap<&'a str, &'a Path>);

/// The options of one case, and the names of the files that went into them.
pub struct Call<'a> {
    pub options: CaseOptions,
    pub used: Vec<&'a str>,
}

pub fn describes_call(name: &str) -> bool {
    name.ends_with(ARGS) || name.ends_with(STATUS)
}

impl<'a> Calls<'a> {
    pub fn among(files: &'a [TreeEntry]) -> Self {
        let has_calls = files.iter().any(|it| describes_call(&it.name));
        let files = files.iter().filter(|_| has_calls);
        Self(files.map(|it| (&*it.name, &*it.path)).collect())
    }

    /// The file with this `ending` of the case called `case`, whose input is the file `input`.
    pub fn file(&self, case: &str, input: &str, ending: &str) -> Option<(&'a str, &'a Path)> {
        let input_stem = input.rsplit_once('.').map_or(input, |it| it.0);
        let find = |stem| self.0.get_key_value(&*format!("{stem}{ending}"));
        let (name, path) = find(case).or_else(|| find(input_stem))?;
        Some((name, path))
    }

    /// `None` if the case has neither file.
    pub fn of(&self, case: &str, input: &str) -> Result<Option<Call<'a>>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let (mut options, mut used) = (CaseOptions::default(), Vec::new());
        if let Some((name, path)) = self.file(case, input, STATUS) {
            let error = || Error::new("it must hold an exit status from 0 to 255").in_file(path);
            options.status = read_document(path)?.trim().parse().map_err(|_| error())?;
            used.push(name);
        }
        if let Some((name, path)) = self.file(case, input, ARGS) {
            let error = |cause: &str| Error::new(cause).in_file(path);
            let text = read_document(path)?.replace("\r\n", "\n");
            if text.contains('\0') {
                return Err(error("an argument cannot hold a zero byte"));
            }
            // shlex would make an empty argument of a backslash that continues a line.
            let words = shlex::split(&text.replace(" \\\n", " "));
            options.solution_args = words.ok_or_else(|| error("a quote is not closed"))?;
            used.push(name);
            let folder = split_folder(name).0;
            for (name, path) in (options.solution_args.iter()).flat_map(|it| self.named(folder, it))
            {
                if !used.contains(&name) {
                    used.push(name);
                    let own_name = name[folder.len()..].to_owned();
                    options.files.push((own_name, path.to_owned()));
                }
            }
        }
        Ok((!used.is_empty()).then_some(Call { options, used }))
    }

    /// The file in `folder` that an argument such as `a.csv` or `--from=a.csv` names, or the files
    /// of the subfolder that it names.
    fn named(&self, folder: &str, argument: &str) -> Vec<(&'a str, &'a Path)> {
        let value = argument.split_once('=').map(|it| it.1);
        let mut found = Vec::new();
        for word in value.into_iter().chain([argument]) {
            let word = word.trim_start_matches("./").trim_end_matches('/');
            let name = format!("{folder}{word}");
            let alike = self.0.range::<str, _>((Included(&*name), Unbounded));
            let alike = alike.take_while(|it| !word.is_empty() && it.0.starts_with(&name));
            let inside = alike.filter(|it| Path::new(it.0).starts_with(&name));
            found.extend(inside.map(|(name, path)| (*name, *path)));
        }
        found
    }
}
