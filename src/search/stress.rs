//! `stress` and `shrink`, up to the first failure that a cold run confirms.

use std::time::Instant;

use super::examine::{Examiner, Failure, Observation};
use super::source::enumeration;
use super::{
    Candidate, Corpus, Domain, Feedback, Generator, Mode, Oracle, Search, SearchLimits,
    ShrinkLimits, Signal, Source, Sources, StressResult, Tested, Wait,
};
use crate::error::{Error, Result};
use crate::exec::{Cancel, NEVER, Start, interrupted};
use crate::judging::counted;
use crate::problem::InputSource;
use crate::program::Runnable;
use crate::trial::{Attempt, Trial, retime};
use crate::verdict::Verdict;

/// A search for the failures of one solution.
pub struct Stress<'a> {
    pub domain: &'a Domain<'a>,
    pub solution: &'a Runnable,
    pub shrinking: ShrinkLimits<'a>,
    /// Whether the find goes into the suite.
    pub save: bool,
    /// Shows a line of progress.
    pub status: &'a (dyn Fn(&str) + Sync),
    /// The command that runs the solution on the input at a path.
    pub replay: &'a (dyn Fn(&str) -> String + Sync),
}

impl<'a> Stress<'a> {
    fn examiner(&self) -> Result<Examiner<'a>> {
        let oracle = Oracle::new(self.domain.harness)?;
        Ok(Examiner {
            domain: self.domain,
            solution: self.solution,
            oracle,
        })
    }

    /// Searches in the mode and with the seed that `result` has, and fills in the rest of it.
    pub fn search(
        &self,
        limits: SearchLimits,
        generator: Option<&Generator>,
        result: &mut StressResult,
    ) -> Result<()> {
        let (examiner, sources, own_cases) = (self.examiner()?, &mut None, &mut Vec::new());
        let chosen = match result.mode {
            Some(Mode::Exhaustive) => vec![enumeration(self.domain, limits.shard)?],
            mode => match sources.insert(Sources::new(self.domain, result.seed, generator)?) {
                sources if sources.is_empty() => {
                    *own_cases = self.own_cases()?;
                    vec![Source::list(own_cases)]
                }
                sources if mode == Some(Mode::Slowest) => {
                    let climbing = [sources.full_size(), Some(sources.mutations(Feedback::Time))];
                    climbing
                        .into_iter()
                        .flatten()
                        .chain(sources.blind())
                        .collect()
                }
                sources => sources.blind(),
            },
        };
        let search = Search::new(limits, chosen, Corpus::default());
        let found = self.first_failure(&examiner, &search, result);
        result.answers = examiner.oracle.answers();
        if let Some((index, failure)) = found? {
            return self.conclude(&examiner, index, failure, result).map(drop);
        }
        result.exhausted = result.mode == Some(Mode::Exhaustive) && search.is_exhausted();
        self.report_slowest(&examiner, &search.into_corpus(), result)?;
        self.insist_on_a_test(result)
    }

    fn own_cases(&self) -> Result<Vec<Candidate>> {
        let harness = self.domain.harness;
        let files = harness
            .problem
            .cases
            .iter()
            .filter_map(|case| match &case.input {
                InputSource::File(path) => Some(self.domain.read(path)),
                _ => None,
            });
        let (cases, lack) = (files.collect::<Result<Vec<_>>>()?, Sources::lack());
        if cases.is_empty() {
            return Err(lack);
        }
        harness
            .engine
            .warn(&lack.during("only the problem's own cases are tried"));
        Ok(cases)
    }

    /// Shrinks an input that may or may not fail.
    pub fn shrink(&self, candidate: Candidate, result: &mut StressResult) -> Result<()> {
        let examiner = self.examiner()?;
        let trial = self
            .domain
            .trial(&candidate.input, Start::Cold, &interrupted);
        let seen = examiner.failure(trial, |_| Some(Wait::Insist));
        result.answers = examiner.oracle.answers();
        if !interrupted()
            && let Some(seen) = seen?
            && let Some(failure) = examiner.confirm(candidate, &seen)?
        {
            result.runs = self.conclude(&examiner, 0, failure, result)?;
        }
        Ok(())
    }

    /// "No counterexample" must not be said of a search that tested nothing.
    fn insist_on_a_test(&self, result: &StressResult) -> Result<()> {
        match result.mode {
            _ if interrupted() || (result.runs == 0 && result.shard.is_some()) => Ok(()),
            _ if result.runs == 0 && self.domain.has_validators() => {
                Err(Error::new("the validators rejected every input")
                    .help("`judge validate` shows why; say more in the description"))
            }
            _ if result.runs == 0 => Err(Error::new("no input was tried")),
            Some(Mode::Random) if result.answers.compared == 0 => {
                let slow = Error::new("the reference finished on none of the inputs")
                    .help("it may hang; if it is only slow, make the inputs smaller");
                let cause = self.domain.harness.reference().err().unwrap_or(slow);
                Err(cause.during("no output was checked"))
            }
            _ => Ok(()),
        }
    }

    /// The lowest case whose failure a cold run confirms.
    fn first_failure(
        &self,
        examiner: &Examiner,
        search: &Search<Observation>,
        result: &mut StressResult,
    ) -> Result<Option<(u64, Failure)>> {
        let (started, mode, mut start) = (Instant::now(), result.mode, Start::Warm);
        let progress = |runs: u64| {
            let rate = runs as f64 / started.elapsed().as_secs_f64();
            (self.status)(&format!(
                "searching: {}, {rate:.0} a second",
                counted(runs as usize, "case")
            ));
        };
        loop {
            let test = |candidate: &Candidate, cancel: Cancel| {
                test(
                    examiner,
                    mode,
                    candidate,
                    self.domain.trial(&candidate.input, start, cancel),
                )
            };
            let find = search.next_find(&test, &progress)?;
            (result.runs, result.elapsed_ms) =
                (search.runs(), started.elapsed().as_secs_f64() * 1000.0);
            let Some(find) = find else {
                return Ok(None);
            };
            if let Some(failure) = examiner.confirm(find.candidate, &find.found)? {
                return Ok(Some((find.index, failure)));
            }
            // Unless a busy machine was to blame, some program behaves differently when it is forked.
            if !(find.found.verdict() == Verdict::Tle && find.found.judged.attempt.doubtful) {
                start = Start::Cold;
            }
        }
    }

    /// Times the slowest inputs of the corpus again, if it has any, and reports the slowest of all.
    fn report_slowest(
        &self,
        examiner: &Examiner,
        corpus: &Corpus,
        result: &mut StressResult,
    ) -> Result<()> {
        let mut finalists = Vec::new();
        for Candidate { input, .. } in corpus.ranked(Feedback::Time) {
            let trial = self.domain.trial(input, Start::Cold, NEVER);
            let judged = retime(|| Ok(examiner.observe(trial, None)?.judged))?;
            finalists.push((
                input,
                Observation {
                    judged,
                    answer: None,
                },
            ));
        }
        if let Some((input, run)) = finalists.into_iter().max_by_key(|(_, run)| run.cpu()) {
            let shown = result
                .slowest
                .insert(self.present(examiner, input, run.clone())?);
            shown.saved = self.saved(examiner, input, &run, "slowest")?;
        }
        Ok(())
    }
}

fn test(
    examiner: &Examiner,
    mode: Option<Mode>,
    candidate: &Candidate,
    trial: Trial,
) -> Result<Tested<Observation>> {
    // A reference as good as the solution should not be cut short where both are slow.
    let rationed = |attempt: &Attempt| {
        Some(Wait::Rationed(
            (attempt.outcome.cpu * 10).min(trial.limits.time * 2),
        ))
    };
    let mut signals = Vec::new();
    let found = match mode {
        Some(Mode::Slowest) => {
            let run = examiner.observe(trial, None)?;
            signals.push(Signal::time(candidate, run.cpu()));
            (!run.judged.ruling.accepts()).then_some(run)
        }
        Some(Mode::Exhaustive) => examiner.failure(trial, |_| Some(Wait::Insist))?,
        _ => examiner.failure(trial, rationed)?,
    };
    Ok(Tested { signals, found })
}
