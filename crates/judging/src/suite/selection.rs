//! Narrows problems to the solutions, inputs or cases that a command line names.

use std::path::{Path, PathBuf};

use globset::GlobMatcher;

use crate::problem::{Case, InputSource, Problem, glob, matches_within};
use judge_exec::error::{Error, Result, nearest, shown};
use judge_exec::program::Origin;

/// The index of the problem that `paths` are about. The first path that belongs to one decides.
pub fn problem_of(problems: &[Problem], paths: &[&Path]) -> Result<usize> {
    let index = paths.iter().find_map(|path| owner(problems, path));
    index.ok_or_else(|| {
        let names = Vec::from_iter(problems.iter().map(|it| &*it.name)).join(", ");
        Error::new(format!("there are several problems here: {names}"))
            .help("choose one with -p NAME")
    })
}

/// The problem that the file `path` belongs to. The first test that just one problem passes
/// decides: it is the only one, it declares the file, its `cases_dir` holds it, or its `root` does.
fn owner(problems: &[Problem], path: &Path) -> Option<usize> {
    let real = path.canonicalize().unwrap_or_default();
    let is_reference = |problem: &Problem| {
        let origin = problem.reference.as_ref().map(|program| &program.origin);
        matches!(origin, Some(Origin::Path(own)) if own.canonicalize().is_ok_and(|own| own == real))
    };
    let tests: [&dyn Fn(&Problem) -> bool; 4] = [
        &|_| true,
        &|problem| problem.declared_at(path).is_some() || is_reference(problem),
        &|problem| problem.cases_dir.iter().any(|it| real.starts_with(it)),
        &|problem| real.starts_with(&problem.root),
    ];
    tests.iter().find_map(|test| {
        let passing = Vec::from_iter((0..problems.len()).filter(|&index| test(&problems[index])));
        (passing.len() == 1).then(|| passing[0])
    })
}

/// For each problem, those of `paths` that belong to it.
fn by_problem<'a>(problems: &[Problem], paths: &'a [PathBuf]) -> Result<Vec<Vec<&'a Path>>> {
    let mut shares = vec![Vec::new(); problems.len()];
    for path in paths {
        shares[problem_of(problems, &[path])?].push(path.as_path());
    }
    Ok(shares)
}

/// Puts `solutions`, if there are any, in place of the declared submissions.
pub fn use_solutions(problems: &mut [Problem], solutions: &[PathBuf]) -> Result<()> {
    if solutions.is_empty() {
        return Ok(());
    }
    let shares = by_problem(problems, solutions)?;
    for (problem, paths) in problems.iter_mut().zip(shares) {
        let submissions = paths.iter().map(|path| problem.submission_at(path));
        problem.submissions = submissions.collect::<Result<_>>()?;
    }
    Ok(())
}

/// Puts the files `inputs`, if there are any, in place of the suites.
pub fn use_inputs(problems: &mut [Problem], inputs: &[PathBuf]) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    let shares = by_problem(problems, inputs)?;
    for (problem, paths) in problems.iter_mut().zip(shares) {
        let mut cases = Vec::new();
        let mut groups = problem.subtasks.clone();
        groups.iter_mut().for_each(|it| it.listed.clear());
        for path in paths {
            let input = InputSource::File(path.to_owned());
            let mut case = Case::new(&shown(path), input, &problem.options_for(path));
            // Read here, since a file that the user names may be a pipe.
            case.made = Some(problem.read_input(path)?);
            // One of the suite's own files stays in its groups.
            let own = problem.case_at(path);
            for (group, before) in groups.iter_mut().zip(&problem.subtasks) {
                let is_listed = own.is_some_and(|own| before.listed.contains(&own.name));
                group.listed.extend(is_listed.then(|| case.name.clone()));
            }
            cases.push(case);
        }
        (problem.cases, problem.subtasks) = (cases, groups);
        problem.rules.clear();
        problem.self_tests.clear();
    }
    Ok(())
}

/// Selects cases by their names, folders or rules. Each entry is a name as typed, with its glob if
/// it selects nothing when taken literally. An empty filter keeps every case.
pub struct CaseFilter(Vec<(String, Option<GlobMatcher>)>);

impl CaseFilter {
    /// Also drops the `problems` with no selected case. A name that selects nothing is an error.
    pub fn new(names: &[String], problems: &mut Vec<Problem>) -> Result<Self> {
        let mut all = Vec::new();
        for name in names {
            let selects_some = |filter: &Self| problems.iter().any(|it| filter.has_case_in(it));
            let mut filter = Self(vec![(name.clone(), None)]);
            // A case may have `*` or `[` in its name, so the name as it stands is tried first.
            if !selects_some(&filter) {
                filter.0[0].1 = glob(name).ok();
            }
            if !selects_some(&filter) {
                let error = Error::new(format!("there is no case `{name}`"));
                let cases = problems.iter().flat_map(|problem| &problem.cases);
                return Err(match nearest(name, cases.map(|case| &*case.name)) {
                    Some(near) => error.help(format!("did you mean `{near}`?")),
                    None => error,
                });
            }
            all.extend(filter.0);
        }
        let filter = Self(all);
        problems.retain(|problem| names.is_empty() || filter.has_case_in(problem));
        Ok(filter)
    }

    pub fn keep_cases(&self, problem: &mut Problem) {
        if !self.0.is_empty() {
            let all = std::mem::take(&mut problem.cases);
            let selected = all.iter().filter(|case| self.selects(problem, case));
            problem.cases = selected.cloned().collect();
            problem.unfiltered_cases = Some(all);
            problem.forget_groups();
        }
    }

    fn has_case_in(&self, problem: &Problem) -> bool {
        problem.cases.iter().any(|case| self.selects(problem, case))
    }

    fn selects(&self, problem: &Problem, case: &Case) -> bool {
        let rule = problem.rule_of(case);
        self.0.iter().any(|(name, glob)| match glob {
            None => Path::new(&*case.name).starts_with(name) || rule == Some(name),
            Some(glob) => {
                matches_within(glob, &case.name) || rule.is_some_and(|it| glob.is_match(it))
            }
        })
    }
}
