//! Finds each case's *answer*, the text that outputs are checked against. It is read from the
//! case's file, or else printed by the *reference*, the solution that is trusted to be right.

use std::path::PathBuf;

use super::ReadyCase;
use super::inputs::regular_file;
use super::output_cache::OutputCache;
use crate::problem::{Case, InputSource, Problem};
use crate::trial::{Harness, Trial, is_blank};
use judge_exec::data::{Data, Excerpt};
use judge_exec::error::{Context, Error, Result};
use judge_exec::store::Key;
use judge_exec::verdict::Verdict;

/// How much of a checker's message a warning quotes.
const DETAIL_BYTES: usize = 4096;

/// Finds the answers of a problem's cases.
pub struct Answers<'a> {
    harness: &'a Harness<'a>,
    /// The cache of the reference's outputs, if the reference is needed and can be built.
    outputs: Option<OutputCache<'a>>,
}

impl<'a> Answers<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Result<Self> {
        let problem = harness.problem;
        let is_needed = problem.has_checker()
            && (problem.verify_answers || problem.cases.iter().any(|case| case.answer.is_none()));
        let outputs = match harness.reference() {
            _ if !is_needed || problem.reference.is_none() => None,
            Ok(reference) => {
                let key = harness.key().with(reference.key).with("answers");
                Some(OutputCache::open(harness.engine, key))
            }
            Err(error) if harness.can_build_reference() => return Err(error),
            Err(error) => {
                (harness.engine).warn(&error.during("the answers on disk are not checked"));
                None
            }
        };
        Ok(Self { harness, outputs })
    }

    /// The answer of `case`, whose input is in `trial` and has the [`super::input_key`] `key`.
    /// `on_disk` is an answer file to use in place of a reference that cannot be built here.
    pub fn find(
        &self,
        case: &Case,
        trial: Trial,
        key: Key,
        on_disk: Option<PathBuf>,
    ) -> Result<Data> {
        let problem = self.harness.problem;
        if let Some(path) = case.answer.as_ref().or(on_disk.as_ref()) {
            let answer = self.harness.read_answer(regular_file(path)?, trial)?;
            if let Some(outputs) = &self.outputs
                && problem.verify_answers
            {
                let objection = self.verify(outputs, trial, key, &answer);
                let objection = objection.map_err(|error| error.in_file(path))?;
                if !objection.is_empty() {
                    let warning = Error::new("the checker rejects this answer as an output");
                    let warning = warning.detail(Excerpt::head(&objection, DETAIL_BYTES).text);
                    self.harness.engine.warn(&warning.in_file(path));
                }
            }
            return Ok(answer);
        }
        let remedy = "add a file NAME.ans beside NAME.in, or name a solution with --reference";
        let missing =
            || Error::new("it has no answer file, and there is no reference").help(remedy);
        match (&self.outputs, &case.input) {
            _ if !problem.has_checker() => Ok(Data::default()),
            (Some(outputs), _) => outputs.get_or_make(key, || self.by_reference(trial)),
            _ if problem.reference.is_some() => self.by_reference(trial),
            _ if !problem.needs_answers() => Ok(Data::default()),
            (_, InputSource::File(path)) => Err(missing().in_file(path)),
            _ => Err(missing()),
        }
    }

    fn by_reference(&self, trial: Trial) -> Result<Data> {
        let answer = self.harness.answer(trial)?;
        if !self.harness.checker.is_builtin() {
            let complaint = "the checker rejects the reference's own output";
            self.harness.insist(trial, &answer, &answer, complaint)?;
        }
        Ok(answer)
    }

    /// Fails unless the checker accepts the reference's output against `answer`.
    ///
    /// It also tries the answer itself as an output, and returns the checker's objection, or
    /// nothing. That is no error, since some answer files hold only what their checker needs.
    fn verify(&self, outputs: &OutputCache, trial: Trial, key: Key, answer: &Data) -> Result<Data> {
        let harness = self.harness;
        let digest = answer.digest().context("cannot read an answer")?;
        outputs.get_or_make(key.with("verified").with(digest.as_bytes()), || {
            let output = harness.answer(trial)?;
            let complaint = "the answer file and the reference disagree";
            harness.insist(trial, &output, answer, complaint)?;
            if harness.problem.interactor.is_none() && harness.problem.passes == 1 {
                let ruling = harness.check(trial, answer, &output)?;
                if ruling.verdict == Verdict::Wa {
                    return Ok(format!("{}\n", ruling.message).as_str().into());
                }
            }
            Ok(Data::default())
        })
    }
}

/// Fails if some answers came from the reference, and the answers of all cases are blank.
pub fn refuse_silent_reference(harness: &Harness, cases: &[ReadyCase]) -> Result<()> {
    let is_asked = harness.problem.cases.iter().any(|it| it.answer.is_none());
    if is_asked
        && harness.judges_by_answers()
        && cases.iter().all(|case| is_blank(&case.answer))
        && let Ok(reference) = harness.reference()
    {
        return Err(harness.silence_of(&format!("the reference {}", reference.name), &reference));
    }
    Ok(())
}

/// Whether `case` has no answer file and no reference, but may still be run with its output
/// unchecked. That is ruled out if it earns points, or if the problem is interactive, has several
/// passes, or has a checker that needs no answer.
pub fn can_go_unchecked(problem: &Problem, case: &Case) -> bool {
    let is_plain = problem.interactor.is_none() && problem.passes == 1 && problem.needs_answers();
    let is_scored = || (problem.scoring.iter()).any(|it| it.cases().contains(&&*case.name));
    case.answer.is_none() && problem.reference.is_none() && is_plain && !is_scored()
}
