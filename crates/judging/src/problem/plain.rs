//! Loads a problem that is just a folder of cases, by pairing each input file with its answer. A
//! *naming* is a convention for those files' names, such as `1.in` with `1.ans`. A *loose* one only
//! has a word such as `in` somewhere in the name, so it is trusted less.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::call::{ARGS, Calls, STATUS, describes_call, has_ending};
use super::naming::{Likelihood, Naming, looks_like_answer};
use super::tree::{self, TreeEntry, natural_key};
use super::{Case, InputSource, Problem, Unstated};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};

/// Where `gen` writes, below a problem's folder of cases.
pub const GENERATED: &str = "generated";
/// Where `--save` and `harden` write.
pub const FOUND: &str = "found";
/// The subfolders in which a folder with no settings may keep its cases, in the order tried.
const USUAL_FOLDERS: [&str; 6] = ["cases", "test", "tests", "testcases", "data", "samples"];

/// Where a folder with no settings is searched for cases and packages.
#[derive(Clone, Copy, PartialEq)]
pub enum FolderSearch {
    /// Only where cases usually lie. It is for the current folder, which may be a whole home.
    UsualFolders,
    /// In all subfolders too. It is for a folder that the user named.
    Everywhere,
}

/// The cases in a folder.
#[derive(Default)]
pub struct CaseListing {
    pub cases: Vec<Case>,
    /// Warnings about files that look like inputs, and like answers, but are part of no case.
    unanswered: Option<Error>,
    orphans: Option<Error>,
}

/// The cases in and below `folder`, but for the subfolder `except`. Those of `found/` come last.
pub fn list(folder: &Path, except: Option<&str>) -> Result<CaseListing> {
    let mut files = tree::files(folder)?;
    files.retain(|file| except.is_none_or(|it| !lies_in(&file.name, it)));
    pair(files)
}

/// A problem made of the cases in `root`, maybe none.
pub fn load(name: &str, root: &Path, search: FolderSearch) -> Result<Problem> {
    let mut problem = Problem::new(name, root);
    let (mut folder, mut listing) = discover(root)?;
    if search == FolderSearch::Everywhere && listing.cases.is_empty() {
        let all = list(root, None)?;
        if !all.cases.is_empty() {
            (folder, listing) = (root.to_owned(), all);
        }
    }
    problem.cases_dir = Some(folder);
    listing.give_to(&mut problem);
    problem.verify_answers = true;
    problem.unstated = Unstated::ALL;
    Ok(problem)
}

/// Finds the cases in the first of [`USUAL_FOLDERS`] that has any, or else in `root` itself.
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
        match entry.name.to_lowercase().as_str() {
            _ if !entry.is_dir => files.extend((!is_leftover(&entry)).then_some(entry)),
            "in" | "out" | "input" | "output" | "sample" | "secret" | FOUND => {
                files.extend(tree::files(&entry.path)?.into_iter().map(|file| TreeEntry {
                    name: format!("{}/{}", entry.name, file.name),
                    ..file
                }));
            }
            _ => {}
        }
    }
    let mut listing = pair(files)?;
    // Here a stray `a.out` is not an answer that lacks an input, and a `build.args` is no case.
    listing.orphans = None;
    (listing.cases).retain(|case| case.made.is_none() || case.answer.is_some());
    if listing.cases.is_empty() {
        return Ok((root.join(USUAL_FOLDERS[0]), CaseListing::default()));
    }
    Ok((root.to_owned(), listing))
}

/// Whether a file beside the sources only looks like an input: a scratch `input.txt`, or a
/// program `a` whose output went to `a.out`.
fn is_leftover(file: &TreeEntry) -> bool {
    Naming::of(&file.name).is_some_and(|naming| {
        let is_numbered = file.name.contains(|it: char| it.is_ascii_digit());
        naming.is_loose
            && naming.likelihood != Likelihood::Certain
            && (!is_numbered || tree::is_script_or_binary(&file.path))
    })
}

fn lies_in(name: &str, folder: &str) -> bool {
    name.split_once('/').is_some_and(|(top, _)| top == folder)
}

/// The cases that `files` make, in suite order.
fn pair(files: Vec<TreeEntry>) -> Result<CaseListing> {
    let mut listing = find_answers(&files)?;
    // With many cases the keys are large, so they take the place of the listing of files.
    drop(files);
    let order = |case: &Case| (lies_in(&case.name, FOUND), natural_key(&case.name));
    listing.cases.sort_by_cached_key(order);
    Ok(listing)
}

/// Finds each input's answer among `files`.
fn find_answers(files: &[TreeEntry]) -> Result<CaseListing> {
    let mut inputs = Vec::new();
    let present = HashSet::<String>::from_iter(files.iter().map(|file| file.name.to_lowercase()));
    let calls = Calls::among(files);
    let mut taken_args = HashSet::new();
    // A file of arguments stands in for the input of a case that has none, so those come last.
    let lone_args = files.iter().filter(|it| has_ending(&it.name, ARGS));
    for file in (files.iter().filter(|it| !describes_call(&it.name))).chain(lone_args) {
        if let Some(mut naming) = Naming::of(&file.name)
            && !taken_args.contains(&*file.path)
        {
            // Keeping all the names that an answer might have would take 600 bytes a case.
            let is_present = |name: &&String| present.contains(&name.to_lowercase());
            naming.answers = naming.answers.iter().filter(is_present).cloned().collect();
            naming.answers.shrink_to_fit();
            if let Some(args) = calls.file(&naming.case, &file.name, ARGS) {
                naming.likelihood = Likelihood::Certain;
                taken_args.insert(args);
            }
            inputs.push((file, naming, None));
        }
    }
    drop(present);
    let mut unused: HashMap<&str, &Path> = files.iter().map(|f| (&*f.name, &*f.path)).collect();
    // Inputs with a usual naming get the first pick of answers and case names, before loose ones.
    inputs.sort_by_key(|(_, naming, _)| naming.is_loose);
    for (_, naming, answer) in &mut inputs {
        // It takes the first. Any others are used up too, so that none is reported as an orphan.
        let answers = Vec::from_iter(naming.answers.iter().filter_map(|it| unused.remove(&**it)));
        *answer = answers.first().copied();
    }
    // An input that still has no answer may take one whose name differs only in letter case.
    let mut by_lowercase = BTreeMap::new();
    if inputs.iter().any(|(.., answer)| answer.is_none()) {
        by_lowercase.extend(unused.keys().map(|&it| (it.to_lowercase(), it)));
    }
    for (_, naming, answer) in inputs.iter_mut().filter(|(.., answer)| answer.is_none()) {
        let name = (naming.answers.iter()).find_map(|it| by_lowercase.remove(&it.to_lowercase()));
        *answer = name.and_then(|name| unused.remove(name));
    }

    let mut cases = Vec::new();
    let mut names = HashSet::new();
    let mut unanswered = Vec::new();
    let mut own_options = HashMap::new();
    // The files that belong to a call: its exit status, and the data that its arguments name.
    let mut in_calls = HashSet::<PathBuf>::new();
    for (file, naming, _) in &inputs {
        if let Some(options) = calls.of(&naming.case, &file.name)? {
            in_calls.extend(
                calls
                    .file(&naming.case, &file.name, STATUS)
                    .map(Path::to_owned),
            );
            in_calls.extend(options.files.iter().map(|(_, path)| path.clone()));
            own_options.insert(&file.name, Arc::new(options));
        }
    }
    unused.retain(|_, path| !in_calls.contains(*path));
    let options = Arc::default();
    for (file, naming, answer) in &inputs {
        let own_options = own_options.get(&file.name);
        let may_be_data = naming.is_loose || answer.is_none_or(|it| in_calls.contains(it));
        if may_be_data && own_options.is_none() && in_calls.contains(&file.path) {
            continue;
        }
        if answer.is_none() && naming.likelihood != Likelihood::Certain {
            if naming.likelihood == Likelihood::Likely && unused.contains_key(&*file.name) {
                unanswered.push(&*file.path);
            }
            continue;
        }
        let name = if names.insert(&naming.case) {
            &naming.case
        } else if naming.is_loose && names.insert(&file.name) {
            &file.name
        } else {
            let message = format!("two files give the case `{}`", naming.case);
            return Err(Error::new(message).help("rename one of them"));
        };
        let options = own_options.unwrap_or(&options);
        let mut case = Case::new(name, InputSource::File(file.path.clone()), options);
        case.made = has_ending(&file.name, ARGS).then(Data::default);
        case.answer = answer.map(Path::to_owned);
        unused.remove(&*file.name);
        cases.push(case);
    }
    unused.retain(|name, _| looks_like_answer(name) || has_ending(name, STATUS));
    Ok(CaseListing {
        cases,
        unanswered: left_out(unanswered, "looks like an input, but has no answer"),
        orphans: left_out(unused.into_values().collect(), "has no input"),
    })
}

/// Where to write the answer of the input `path`, so that it is named like the problem's others.
pub fn new_answer(problem: &Problem, path: &Path) -> Option<PathBuf> {
    let folder = problem.cases_dir.as_ref()?;
    let choices = |input: &Path| {
        let naming = Naming::of(input.strip_prefix(folder).ok()?.to_str()?)?;
        Some(Vec::from_iter(
            naming.answers.iter().map(|it| folder.join(it)),
        ))
    };
    let own = choices(path)?;
    let mut answered = problem.cases.iter().filter(|it| it.answer.is_some());
    let usual = answered.find_map(|case| {
        let choices = choices(case.files().next()?).filter(|it| it.len() == own.len())?;
        choices
            .iter()
            .position(|it| Some(it) == case.answer.as_ref())
    });
    let in_other_folder = || own.iter().position(|it| it.parent() != path.parent());
    own.get(usual.or_else(in_other_folder).unwrap_or(0))
        .cloned()
}

/// A warning that names the first few of `paths`.
fn left_out(mut paths: Vec<&Path>, reason: &str) -> Option<Error> {
    const NAMED: usize = 10;
    paths.sort();
    let (first, others) = paths.split_first()?;
    let mut names = Vec::from_iter(others.iter().take(NAMED).map(|path| shown(path)));
    names.extend((others.len() > NAMED).then(|| format!("{} more", others.len() - NAMED)));
    let mut message = format!("{} {reason} and is left out", shown(first));
    if !names.is_empty() {
        message += &format!(", like {}", names.join(", "));
    }
    Some(Error::new(message))
}

impl CaseListing {
    /// Makes these the problem's cases.
    pub fn give_to(self, problem: &mut Problem) {
        problem.cases = self.cases;
        problem.left_out = self.unanswered.into_iter().chain(self.orphans).collect();
    }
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
        let name_and_answer = |case: &Case| {
            let answer = case.answer.clone().unwrap_or_default();
            format!("{}={}", case.name, answer.display())
        };
        let cases = listing.cases.iter().map(name_and_answer).collect();
        (
            cases,
            listing.unanswered.iter().chain(&listing.orphans).count(),
        )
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
            ("in_1.txt out_1.txt", "1=out_1.txt"),
            ("in1.txt ans1.txt", "1=ans1.txt"),
            ("a.dummy.in.1a a.dummy.out.1a", "a.dummy.1a=a.dummy.out.1a"),
            ("a_input0.txt a_output0.txt", "a_0=a_output0.txt"),
            ("A.in1 A.ans1", "A.1=A.ans1"),
            ("test_input.txt test_output.txt", "test=test_output.txt"),
            ("x/input.txt x/output.txt", "x/input=x/output.txt"),
            ("T1/SUM.INP T1/sum.Out", "T1/SUM=T1/sum.Out"),
            ("Input/a.txt Output/a.txt", "a=Output/a.txt"),
            ("in/in1.txt out/out1.txt", "in1=out/out1.txt"),
            ("001.dat 001.ans", "001=001.ans"),
            ("1.in 1.in.out", "1=1.in.out"),
            ("in7.txt input.spec in.py main.cpp", "7="),
        ] {
            assert_eq!(paired(files), (vec![case.to_owned()], 0), "{files}");
        }
    }

    #[test]
    fn namings_mix_without_taking_each_others_files() {
        let cases = ["1=1.out", "A=", "a=a.out", "in1.txt=out1.txt"].map(String::from);
        let files = "in1.txt out1.txt 1.in 1.out A.in a.in a.out";
        assert_eq!(paired(files), (cases.into(), 0));
        assert_eq!(paired("my_input.txt 2.in.gz out3.txt"), (Vec::new(), 2));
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
