//! `judge diff --outputs`: two files, or the files of two folders.

use std::path::{Path, PathBuf};

use super::{Args, INPUTS_ONLY};
use crate::check::Checker;
use crate::cli::session::{Session, owner};
use crate::data::Data;
use crate::diff::{Diff, Pair};
use crate::error::{Error, Result, shown};
use crate::judging::comparison::{Comparison, Difference, disagreement};
use crate::problem::{self, Problem, natural};
use crate::suite::{ReadyCase, Suite};
use crate::trial::{Harness, Needs, Trial};

/// The rows shown where there are just two files to compare.
const ROWS_OF_TWO_FILES: usize = 200;

pub fn compare(args: &Args, session: &Session, comparison: &mut Comparison) -> Result<()> {
    let pairs = pair_files(args)?;
    let problem = problem_of_outputs(args, session)?;
    let needs_cases =
        matches!(problem.checker, problem::CheckerConfig::Programs(..)) && args.input.is_none();
    let engine = session.engine(std::slice::from_ref(&problem))?;
    let needs = Needs {
        reference: false,
        validators: needs_cases,
        generators: needs_cases,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(&engine, &problem, needs, &[])?;
    let suite = needs_cases
        .then(|| Suite::prepare(&harness, INPUTS_ONLY))
        .transpose()?;
    let input = args
        .input
        .as_deref()
        .map(Data::read_text)
        .transpose()?
        .unwrap_or_default();
    let options = problem.options_for(args.input.as_deref().unwrap_or(&args.a));

    let rows = if pairs.len() == 1 {
        ROWS_OF_TWO_FILES
    } else {
        Diff::BRIEF
    };
    for files in &pairs {
        let rows = if comparison.wants_detail() { rows } else { 0 };
        let trial = harness.trial(&input, &options);
        let difference = match suite.as_ref().map(|suite| files.case_in(suite)) {
            None => files.compare(&harness, trial, rows),
            Some(Some(case)) => {
                files.compare(&harness, harness.trial(&case.input, &case.options), rows)
            }
            Some(None) => files.compare(&by_tokens(&harness)?, trial, rows),
        };
        comparison.differences.extend(difference?);
        comparison.compared += 1;
    }
    Ok(())
}

/// For files whose input is not known.
fn by_tokens<'a>(harness: &Harness<'a>) -> Result<Harness<'a>> {
    let warning = Error::new("files that are named after no case are compared by tokens");
    harness
        .engine
        .warn(&warning.help("the checker needs their input: name it with --input FILE"));
    let mut harness = harness.clone();
    harness.checker = Checker::Builtin("tokens".parse().map_err(Error::new)?);
    Ok(harness)
}

/// Among several problems, the one that the files belong to; failing that, only the flags count.
fn problem_of_outputs(args: &Args, session: &Session) -> Result<Problem> {
    let mut problems = session.problems()?;
    let mut hints = args.input.iter().chain([&args.a, &args.b]);
    let index = hints.find_map(|path| owner(&problems, path).ok());
    let mut problem = problems.swap_remove(index.unwrap_or(0));
    if index.is_none() && session.global.overrides.checker.is_none() {
        let warning =
            Error::new("there are several problems here, so the files are compared by tokens");
        session.warn(&warning.help("choose a problem's checker with -p NAME"));
        problem = Problem::new(problem.name, &problem.root);
    }
    Ok(problem)
}

/// The two files of one name.
struct Files {
    name: String,
    paths: Pair<PathBuf>,
    /// If so, a missing file is a difference rather than a slip of the user's.
    in_folders: bool,
}

fn pair_files(args: &Args) -> Result<Vec<Files>> {
    let roots = Pair {
        answer: &args.a,
        output: &args.b,
    };
    match (args.a.is_dir(), args.b.is_dir()) {
        (true, true) => {}
        (false, false) => {
            let paths = roots.map(PathBuf::clone);
            return Ok(vec![Files {
                name: shown(&args.b),
                paths,
                in_folders: false,
            }]);
        }
        _ => {
            return Err(Error::new(format!(
                "only one of {} and {} is a folder",
                shown(&args.a),
                shown(&args.b)
            )));
        }
    }
    let listed = roots.try_map(|root| problem::files(root))?;
    let mut names = Vec::from_iter(
        listed
            .answer
            .into_iter()
            .chain(listed.output)
            .map(|file| file.name),
    );
    names.sort_by(|a, b| natural(a, b).then(a.cmp(b)));
    names.dedup();
    if names.is_empty() {
        return Err(Error::new("nothing to compare: both folders are empty"));
    }
    let files = |name: String| Files {
        paths: roots.map(|root| root.join(&name)),
        name,
        in_folders: true,
    };
    Ok(names.into_iter().map(files).collect())
}

impl Files {
    /// The case `secret/3` for `secret/3.out`, for `old/secret/3.out`, or failing those for `3.out`.
    fn case_in<'a>(&self, suite: &'a Suite) -> Option<&'a ReadyCase> {
        let stem = Path::new(&self.name).with_extension("");
        let mut cases = suite.cases.iter();
        let within_name = cases.clone().filter(|case| stem.ends_with(&*case.name));
        (within_name.max_by_key(|case| case.name.len()))
            .or_else(|| cases.find(|case| Path::new(&*case.name).ends_with(&stem)))
    }

    fn compare(&self, harness: &Harness, trial: Trial, rows: usize) -> Result<Option<Difference>> {
        let difference = |message, diff| Difference {
            name: self.name.clone(),
            message,
            input: None,
            diff,
        };
        let paths = self.paths.as_ref();
        if let Some(missing) = [paths.answer, paths.output]
            .into_iter()
            .find(|path| !path.exists())
            && self.in_folders
        {
            return Ok(Some(difference(
                format!("{} is missing", shown(missing)),
                None,
            )));
        }
        // These are files that someone saved, so they may have been through an editor.
        let texts = paths.try_map(|path| harness.as_answer(Data::read_raw(path)?, trial))?;
        let message = disagreement(harness, trial, texts.as_ref());
        let message = message.map_err(|error| error.during(&self.name))?;
        let diff = || {
            harness
                .checker
                .diff_of_rows(texts.as_ref(), &trial.options.checker_args, rows)
        };
        Ok(message.map(|message| difference(message, (rows > 0).then(diff).flatten())))
    }
}
