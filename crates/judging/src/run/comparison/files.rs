//! Compares two saved outputs, or the files of two folders, with the problem's checker. In each
//! `Pair`, the first file stands for the answer and the second for the output.

use std::path::{Path, PathBuf};

use super::{Comparison, Difference, disagreement};
use crate::check::Checker;
use crate::diff::{Diff, Pair};
use crate::problem::{self, CheckerConfig, Problem, natural};
use crate::suite::{Preparation, ReadyCase, Suite, regular_file};
use crate::trial::{Engine, Harness, Needs, Trial};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};

/// The most rows of diff that are shown when there are just two files to compare.
const ROWS_OF_TWO_FILES: usize = 200;

/// Two files to compare.
pub struct FilePair {
    name: String,
    paths: Pair<PathBuf>,
    /// Whether they come from two folders. A missing file is then a difference, and not an error.
    in_folders: bool,
}

/// The two files `roots`, or the files of the same name in the two folders `roots`.
pub fn pair_files(roots: Pair<&Path>) -> Result<Vec<FilePair>> {
    let (a, b) = (shown(roots.answer), shown(roots.output));
    let in_folders = roots.answer.is_dir();
    if in_folders != roots.output.is_dir() {
        return Err(Error::new(format!("only one of {a} and {b} is a folder")));
    }
    let pair = |paths, name| FilePair {
        name,
        paths,
        in_folders,
    };
    if !in_folders {
        return Ok(vec![pair(roots.map(Path::to_owned), b)]);
    }
    let listed = roots.try_map(problem::files)?;
    let files = listed.answer.into_iter().chain(listed.output);
    let mut names = Vec::from_iter(files.map(|file| file.name));
    names.sort_by(|a, b| natural(a, b).then(a.cmp(b)));
    names.dedup();
    if names.is_empty() {
        return Err(Error::new("nothing to compare: both folders are empty"));
    }
    let in_roots = |name: String| pair(roots.map(|root| root.join(&name)), name);
    Ok(names.into_iter().map(in_roots).collect())
}

impl Comparison {
    /// Compares each of `pairs`. A checker program gets `input`, or else the input of the case that
    /// the files are named after.
    pub fn of_files(
        &mut self,
        engine: &Engine,
        problem: &Problem,
        pairs: &[FilePair],
        input: Option<&Path>,
    ) -> Result<()> {
        let is_builtin = matches!(problem.checker, CheckerConfig::Builtin(_));
        let needs_cases = (!is_builtin || problem.output.is_some()) && input.is_none();
        let needs = Needs {
            reference: false,
            validators: needs_cases,
            generators: needs_cases,
            ..Needs::ALL
        };
        let (harness, _) = Harness::new(engine, problem, needs, &[])?;
        let suite = needs_cases.then(|| Suite::prepare(&harness, Preparation::INPUTS_ONLY));
        let suite = suite.transpose()?;
        let options = problem.options_for(input.unwrap_or(&pairs[0].paths.answer));
        let input = input.map_or(Ok(Data::default()), Data::read_text)?;
        for files in pairs {
            let rows = match pairs.len() {
                1 => ROWS_OF_TWO_FILES,
                _ if self.wants_detail() => Diff::BRIEF,
                _ => 0,
            };
            let trial = harness.trial(&input, &options);
            let difference = match &suite {
                None => files.compare(&harness, trial, rows)?,
                Some(suite) => match files.case_in(suite) {
                    Some(case) => {
                        files.compare(&harness, harness.trial(&case.input, &case.options), rows)?
                    }
                    None => files.compare(&by_tokens(&harness), trial, rows)?,
                },
            };
            self.add(difference);
        }
        Ok(())
    }
}

/// A harness that compares tokens, for files whose input is not known.
fn by_tokens<'a>(harness: &Harness<'a>) -> Harness<'a> {
    let warning =
        Error::new("files that are named after no case, or after several, are compared by tokens");
    let help = "the checker needs their input: name it with --input FILE";
    harness.engine.warn(&warning.help(help));
    let mut harness = harness.clone();
    harness.checker = Checker::Builtin(Default::default());
    harness
}

impl FilePair {
    /// The case that the files are named after. Case `secret/3` matches `secret/3.out` and
    /// `old/secret/3.out`. It also matches `3.out`, unless another folder has a case `3` too.
    fn case_in<'a>(&self, suite: &'a Suite) -> Option<&'a ReadyCase> {
        let stem = Path::new(&self.name).with_extension("");
        let cases = suite.cases.iter();
        let within_name = cases.clone().filter(|case| stem.ends_with(&*case.name));
        if let Some(case) = within_name.max_by_key(|case| case.name.len()) {
            return Some(case);
        }
        match Vec::from_iter(cases.filter(|case| Path::new(&*case.name).ends_with(&stem)))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// How the files differ, with up to `rows` rows of diff. `None` if they count as equal.
    fn compare(&self, harness: &Harness, trial: Trial, rows: usize) -> Result<Option<Difference>> {
        let difference = |message, diff| Difference {
            name: self.name.clone(),
            message,
            input: None,
            diff,
        };
        let paths = self.paths.as_ref();
        if self.in_folders {
            if let Some(missing) = [paths.answer, paths.output].iter().find(|it| !it.exists()) {
                let message = format!("{} is missing", shown(missing));
                return Ok(Some(difference(message, None)));
            }
            paths.try_map(|path| regular_file(path))?;
        }
        // An editor may have touched saved files, so their encoding and line ends are normalised.
        let texts = paths.try_map(|path| harness.as_answer(Data::read_raw(path)?, trial))?;
        let message = disagreement(harness, trial, texts.as_ref());
        let message = message.map_err(|error| error.during(&self.name))?;
        let args = &trial.options.checker_args;
        let diff = || harness.checker.diff_of_rows(texts.as_ref(), args, rows);
        Ok(message.map(|message| difference(message, (rows > 0).then(diff).flatten())))
    }
}
