//! The cold runs that every report rests on.
//!
//! A warm run leaves out the program's start and end, where time may go and faults may lie. So a
//! failure is run again from a cold start, and so are a few passes of a search that found nothing.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;

use super::tester::{Outcome, Run, Tester};
use crate::{Candidate, Wait};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::{NEVER, Start, interrupted};
use judge_exec::verdict::Verdict;
use judge_judging::check::Checker;
use judge_judging::trial::{Trial, confirm_failure};

/// Passes of up to this many bytes are grouped by their answers, and longer ones by their length.
const TINY_BYTES: u64 = 64;
/// How many groups the answers of tiny inputs are hashed into.
const ANSWER_GROUPS: u64 = 3;
/// The longest input of a group is this many times as long as the shortest.
const LENGTH_RATIO: u64 = 32;

/// A failure that cold runs have confirmed.
pub struct Failure {
    pub candidate: Candidate,
    pub run: Run,
    /// Whether some cold runs got another verdict.
    pub flaky: bool,
}

/// Runs a failing input again, cold and alone, and the reference too. `None` if it passes then.
pub fn confirm(tester: &Tester, candidate: Candidate, seen: &Run) -> Result<Option<Failure>> {
    let harness = tester.domain.harness;
    let trial = tester.domain.trial(&candidate.input, Start::Cold, NEVER);
    let with_input = |error| tester.with_input(trial.input, error);
    let answer = cold_answer(tester, &candidate, seen, trial).map_err(with_input)?;
    // The run that was seen may owe its verdict to a warm reference or checker. If the solution
    // itself started cold and its output is still rejected, the failure stands though no rerun fails.
    let mut seen = seen.judged.clone();
    if seen.attempt.failure.is_none() {
        let has_one_output = seen.attempt.success.is_none() && harness.problem.passes == 1;
        if seen.attempt.outcome.start == Start::Cold && has_one_output {
            seen = tester.check(seen.attempt, trial, answer.clone())?.judged;
        }
        seen.attempt.doubtful |= !has_one_output || seen.ruling.accepts();
    }
    let rerun = || Ok(tester.rerun(trial, answer.clone())?.judged);
    let Some(confirmation) = confirm_failure(&seen, rerun)? else {
        return Ok(None);
    };
    let judged = confirmation.judged;
    let may_be_unfair = matches!(
        harness.checker,
        Checker::Programs(..) | Checker::Described(_)
    ) && judged.ruling.verdict == Verdict::Wa
        && harness.problem.passes == 1;
    if may_be_unfair && let Some(answer) = &answer {
        let complaint = "the checker rejects the reference's own output";
        harness
            .insist(trial, answer, answer, complaint)
            .map_err(with_input)?;
    }
    Ok(Some(Failure {
        candidate,
        run: Run { judged, answer },
        flaky: confirmation.flaky,
    }))
}

/// The answer that a failure is confirmed against: a case's own, or that of a cold reference.
fn cold_answer(
    tester: &Tester,
    candidate: &Candidate,
    seen: &Run,
    trial: Trial,
) -> Result<Option<Data>> {
    let Some(answer) = &seen.answer else {
        return Ok(None);
    };
    let Some(path) = candidate.answer_file() else {
        return Ok(tester.reference.cold_answer(trial, Wait::Long)?.given());
    };
    // Shrinking will go by the reference, which must then be right here.
    let harness = tester.domain.harness;
    let wait = Wait::Brief(trial.limits.time);
    if let Some(output) = tester.reference.cold_answer(trial, wait)?.given()
        && harness.problem.passes == 1
    {
        let complaint = "the answer file and the reference disagree";
        let agreement = harness.insist(trial, &output, answer, complaint);
        agreement.map_err(|error| error.in_file(path))?;
    }
    Ok(Some(answer.clone()))
}

/// The slowest passing input of each group, and so the slowest of all among them.
#[derive(Default)]
pub struct Passes(Mutex<BTreeMap<Group, Pass>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    ByAnswer(u64),
    ByLength(u32),
}

struct Pass {
    candidate: Candidate,
    answer: Option<Data>,
    cpu: Duration,
}

/// What the cold runs of the passes showed.
pub enum Recheck {
    Agrees,
    Fails(Box<Failure>),
    /// A warm answer was not the cold one, so the warm search has compared the wrong things.
    Disagrees,
}

impl Passes {
    pub fn note(&self, candidate: &Candidate, answer: Option<&Data>, cpu: Duration) {
        let length = candidate.input.len();
        let group = if length <= TINY_BYTES {
            let start = answer.and_then(|it| it.head(8).ok()).unwrap_or_default();
            Group::ByAnswer(start.into_iter().map(u64::from).sum::<u64>() % ANSWER_GROUPS)
        } else {
            Group::ByLength(length.ilog(LENGTH_RATIO))
        };
        let mut passes = self.0.lock();
        if passes.get(&group).is_none_or(|known| known.cpu < cpu) {
            let pass = Pass {
                candidate: candidate.clone(),
                answer: answer.cloned(),
                cpu,
            };
            passes.insert(group, pass);
        }
    }

    /// Tries the passes cold, smallest first.
    pub fn recheck(&self, tester: &Tester) -> Result<Recheck> {
        for pass in self.0.lock().values().take_while(|_| !interrupted()) {
            match pass.recheck(&tester.for_input(&pass.candidate))? {
                Recheck::Agrees => {}
                other => return Ok(other),
            }
        }
        Ok(Recheck::Agrees)
    }
}

impl Pass {
    fn recheck(&self, tester: &Tester) -> Result<Recheck> {
        // The search may have skipped the validators.
        if !tester.domain.is_valid(&self.candidate.input, NEVER)? {
            return Ok(Recheck::Agrees);
        }
        let trial = tester
            .domain
            .trial(&self.candidate.input, Start::Cold, NEVER);
        let mut answer = self.answer.clone();
        if answer.is_some() && self.candidate.answer_file().is_none() {
            answer = tester.reference.cold_answer(trial, Wait::Long)?.given();
        }
        let run = tester.rerun(trial, answer)?;
        if !run.judged.ruling.accepts() {
            let Outcome::Failed(run) = tester.blame(run, trial)? else {
                return Ok(Recheck::Agrees);
            };
            let failure = confirm(tester, self.candidate.clone(), &run)?;
            return Ok(failure.map_or(Recheck::Agrees, |it| Recheck::Fails(it.into())));
        }
        if run.answer.is_none() {
            return Ok(Recheck::Agrees);
        }
        // The output is right by the cold answer, so it must be right by the warm one too.
        match tester.check(run.judged.attempt, trial, self.answer.clone()) {
            Ok(run) if run.judged.ruling.accepts() => Ok(Recheck::Agrees),
            _ => Ok(Recheck::Disagrees),
        }
    }
}
