//! Plain folders of cases, in the namings of oj, USACO, CMS and others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tree::{self, TreeEntry, natural_key};
use super::{Case, InputSource, Problem};
use crate::error::{Error, Result, shown};

/// Where `gen` writes, below a problem's folder of cases.
pub const GENERATED: &str = "generated";
/// Where `--save` and `harden` write.
pub const FOUND: &str = "found";
/// Where a bare folder is taken to keep its cases, if it holds none itself.
const USUAL_FOLDERS: [&str; 6] = ["cases", "test", "tests", "testcases", "data", "samples"];

/// Where a folder with no settings is searched for cases and packages.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// For the shell's folder, which may be a whole home.
    UsualFolders,
    /// For a folder that the user named.
    Everywhere,
}

/// The cases in a folder.
pub struct CaseListing {
    pub cases: Vec<Case>,
    pub warnings: Vec<Error>,
}

/// The cases in and below `folder`, but for the subfolder `except`. Those of `found/` come last.
pub fn list(folder: &Path, except: Option<&str>) -> Result<CaseListing> {
    let mut files = tree::files(folder)?;
    files.retain(|file| except.is_none_or(|it| !lies_in(&file.name, it)));
    pair(files)
}

/// A problem made of the cases in `root`, maybe none.
pub fn load(name: &str, root: &Path, search: Search) -> Result<Problem> {
    let mut problem = Problem::new(name, root);
    let (mut folder, mut listing) = discover(root)?;
    if search == Search::Everywhere && listing.cases.is_empty() {
        let all = list(root, None)?;
        if !all.cases.is_empty() {
            (folder, listing) = (root.to_owned(), all);
        }
    }
    problem.cases_dir = Some(folder);
    problem.cases = listing.cases;
    problem.warnings = listing.warnings;
    problem.verify_answers = true;
    Ok(problem)
}

fn discover(root: &Path) -> Result<(PathBuf, CaseListing)> {
    for folder in USUAL_FOLDERS.map(|name| root.join(name)) {
        if folder.is_dir() {
            let listing = list(&folder, None)?;
            if !listing.cases.is_empty() {
                return Ok((folder, listing));
            }
        }
    }
    // Only subfolders that are named like those of cases are entered.
    let mut files = Vec::new();
    for entry in tree::children(root)? {
        match entry.name.as_str() {
            _ if !entry.is_dir => files.push(entry),
            "in" | "out" | "input" | "output" | "sample" | "secret" | FOUND => {
                files.extend(tree::files(&entry.path)?.into_iter().map(|file| TreeEntry {
                    name: format!("{}/{}", entry.name, file.name),
                    ..file
                }));
            }
            _ => {}
        }
    }
    // Its warnings are dropped: here a stray `a.out` is not an answer that lacks an input.
    let cases = pair(files)?.cases;
    let folder = match cases.is_empty() {
        true => root.join(USUAL_FOLDERS[0]),
        false => root.to_owned(),
    };
    let warnings = Vec::new();
    Ok((folder, CaseListing { cases, warnings }))
}

fn lies_in(name: &str, folder: &str) -> bool {
    name.split_once('/').is_some_and(|(top, _)| top == folder)
}

fn pair(files: Vec<TreeEntry>) -> Result<CaseListing> {
    let mut unused: HashMap<&str, &Path> = files.iter().map(|f| (&*f.name, &*f.path)).collect();
    let options = Arc::default();
    let mut cases = Vec::new();
    for file in &files {
        let Some(naming) = Naming::of(&file.name) else {
            continue;
        };
        let answers = naming.answers.iter();
        let answers = Vec::from_iter(answers.filter_map(|name| unused.remove(name.as_str())));
        if naming.certain || !answers.is_empty() {
            let mut case = Case::new(&naming.case, InputSource::File(file.path.clone()), &options);
            case.answer = answers.first().map(|path| path.to_path_buf());
            cases.push(case);
        }
    }
    cases.sort_by_cached_key(|case| (lies_in(&case.name, FOUND), natural_key(&case.name)));
    if let Some(both) = cases.windows(2).find(|pair| pair[0].name == pair[1].name) {
        let message = format!("two files give the case `{}`", both[0].name);
        return Err(Error::new(message).help("rename one of them"));
    }
    unused.retain(|name, _| name.ends_with(".ans") || name.ends_with(".out"));
    let warnings = Vec::from_iter(unused.values().min().map(|first| {
        let more = match unused.len() {
            1 => String::new(),
            count => format!(", like {} more", count - 1),
        };
        Error::new(format!(
            "{} has no input and is left out{more}",
            shown(first)
        ))
    }));
    Ok(CaseListing { cases, warnings })
}

/// What the name of a file says, if it may be an input.
struct Naming {
    case: String,
    /// The files that may hold its answer, best first.
    answers: Vec<String>,
    /// Whether it is an input even without an answer.
    certain: bool,
}

impl Naming {
    fn of(path: &str) -> Option<Self> {
        let (folder, file) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let beside = answer_folder(folder);
        let numbered = |prefix, suffix| {
            let number = file.strip_prefix(prefix)?.strip_suffix(suffix)?;
            let digits = number.trim_start_matches(['_', '-', '.']);
            digits.parse::<u64>().ok().map(|_| (number, digits))
        };
        let (stem, answers, certain) = if let Some(stem) = file.strip_suffix(".in") {
            let answers = ["ans", "out", "sol", "ok"].map(|end| format!("{stem}.{end}"));
            (stem, answers.into(), true)
        } else if let Some((number, digits)) = numbered("I.", "") {
            (digits, vec![format!("O.{number}")], true)
        } else if let Some((number, digits)) = numbered("input", ".txt") {
            (digits, vec![format!("output{number}.txt")], true)
        } else if beside.is_some() {
            (file.strip_suffix(".txt").unwrap_or(file), vec![], false)
        } else if file.contains('.') {
            return None;
        } else {
            (file, vec![format!("{file}.a")], false)
        };
        let mut paths = Vec::from_iter(answers.iter().map(|name| format!("{folder}{name}")));
        if let Some((parent, beside)) = beside {
            let names = answers.iter().map(String::as_str).chain([file]);
            paths.extend(names.map(|name| format!("{parent}{beside}/{name}")));
        }
        Some(Self {
            case: format!("{}{stem}", beside.map_or(folder, |(parent, _)| parent)),
            answers: paths,
            certain,
        })
    }
}

/// For a folder of inputs alone: its parent, and the name of the answers' folder there.
fn answer_folder(folder: &str) -> Option<(&str, &'static str)> {
    [("in/", "out"), ("input/", "output")]
        .into_iter()
        .filter_map(|(inputs, answers)| Some((folder.strip_suffix(inputs)?, answers)))
        .find(|(parent, _)| parent.is_empty() || parent.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(names: &str) -> (Vec<String>, usize) {
        let entry = |name: &str| TreeEntry {
            name: name.to_owned(),
            path: name.into(),
            is_dir: false,
            is_link: false,
        };
        let listing = pair(names.split(' ').map(entry).collect()).unwrap();
        let told = |case: &Case| {
            let answer = case.answer.clone().unwrap_or_default();
            format!("{}={}", case.name, answer.display())
        };
        let cases = listing.cases.iter().map(told).collect();
        (cases, listing.warnings.len())
    }

    #[test]
    fn every_naming_is_paired() {
        for (files, case) in [
            ("a.in a.out a.ans notes.txt", "a=a.ans"),
            ("x/a.b.in x/a.b.out", "x/a.b=x/a.b.out"),
            ("I.7 O.7", "7=O.7"),
            (
                "input/input0.txt output/output0.txt",
                "0=output/output0.txt",
            ),
            ("input_3.txt output_3.txt", "3=output_3.txt"),
            ("x/in/a.txt x/out/a.txt", "x/a=x/out/a.txt"),
            ("in/a.in out/a.out", "a=out/a.out"),
            ("01 01.a Makefile", "01=01.a"),
            ("alone.in", "alone="),
        ] {
            assert_eq!(paired(files), (vec![case.to_owned()], 0), "{files}");
        }
    }

    #[test]
    fn found_cases_come_last_and_a_lost_answer_is_named() {
        let cases = ["2=", "10=", "z=", "found/1="].map(String::from);
        assert_eq!(
            paired("found/1.in z.in 10.in 2.in 3.ans"),
            (cases.into(), 1)
        );
    }
}
