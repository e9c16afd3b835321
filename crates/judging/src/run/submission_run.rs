//! One submission on its way through a suite.
//!
//! Workers claim its cases in order and finish them in any order. Results count only as the
//! frontier passes them, in suite order, so the outcome is the same for any number of jobs.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;

use super::evidence::{bare_result, case_result, failed_result, full_result, run_unchecked};
use super::tracker::Tracker;
use super::{CaseResult, Event, Options, Status, SubmissionResult, counted, milliseconds};
use crate::problem::Submission;
use crate::suite::Suite;
use crate::trial::{Harness, Trial};
use judge_exec::error::Result;
use judge_exec::process::{Breach, Cancel, Start, interrupted};
use judge_exec::program::{Owner, Runnable};
use judge_exec::store::{Key, Log, Section};
use judge_exec::verdict::Verdict;

/// Past this many failures of one submission, evidence is kept only if passes keep theirs.
const FAILURES_WITH_EVIDENCE: usize = 20;
/// Submissions keep evidence of their passes until there is about this much of it.
const PASSES_WITH_EVIDENCE: usize = 20_000;
/// Once this many reruns have also hit the wall-clock limit, later such cases are not run again.
const SLEEPS_CONFIRMED: usize = 2;

/// The judging of one submission, shared by the worker threads.
pub struct SubmissionRun<'a> {
    harness: &'a Harness<'a>,
    suite: &'a Suite,
    /// Its place among the problem's submissions.
    index: usize,
    submission: &'a Submission,
    runnable: &'a Runnable,
    options: Options<'a>,
    stored: Log,
    /// A warm run's results are kept apart, so that none is ever taken for a cold one.
    stored_warm: Log,
    state: Mutex<SuiteProgress<'a>>,
}

struct SuiteProgress<'a> {
    tracker: Tracker<'a>,
    /// The first case that no worker has claimed.
    unclaimed: usize,
    /// The first case that has not been counted.
    frontier: usize,
    /// Finished, but beyond the frontier.
    ahead: BTreeMap<usize, FinishedCase>,
    counted: Vec<CaseResult>,
    failures: usize,
    failing_time: Duration,
    sleeps: usize,
}

/// A case's result that has not been counted yet.
struct FinishedCase {
    result: CaseResult,
    /// It must be run again alone before it counts.
    doubtful: bool,
    slept: bool,
    /// The log that it belongs in, if it is to be stored.
    start: Option<Start>,
}

impl<'a> SubmissionRun<'a> {
    pub fn new(
        harness: &'a Harness<'a>,
        suite: &'a Suite,
        (index, submission): (usize, &'a Submission),
        runnable: &'a Runnable,
        mut options: Options<'a>,
    ) -> Self {
        options.start = harness.engine.allowed_start(options.start);
        options.for_page &= index * suite.cases.len() < PASSES_WITH_EVIDENCE;
        let own_settings = (runnable.time_multiplier.to_bits(), runnable.runtime_memory);
        let key = harness.key().with(runnable.key).with_settings(own_settings);
        Self {
            harness,
            suite,
            index,
            submission,
            runnable,
            options,
            stored: harness.engine.store.log(Section::Results, key),
            stored_warm: harness.engine.store.log(Section::Results, key.with("warm")),
            state: Mutex::new(SuiteProgress {
                tracker: Tracker::new(&submission.expectation, harness.problem.scoring.as_ref()),
                unclaimed: 0,
                frontier: 0,
                ahead: BTreeMap::new(),
                counted: Vec::new(),
                failures: 0,
                failing_time: Duration::ZERO,
                sleeps: 0,
            }),
        }
    }

    fn wants(&self, state: &SuiteProgress, case: usize) -> bool {
        let is_patient = |patience| state.failures < 2 || state.failing_time < patience;
        self.options.patience.is_none_or(is_patient)
            && (self.options.share).is_none_or(|is_ours| is_ours(self.index, case))
            && (self.options.all || state.tracker.wants(&self.suite.cases[case].name))
    }

    /// The next case before `end`. None is given out past a doubtful one, which may well decide it all.
    pub fn claim(&self, end: usize) -> Option<usize> {
        let mut state = self.state.lock();
        let next = state.ahead.get(&state.frontier);
        if next.is_some_and(|finished| finished.doubtful) {
            return None;
        }
        let case = (state.unclaimed..end).find(|&case| self.wants(&state, case));
        let unclaimed = case.map_or(end, |case| case + 1);
        let steps = (unclaimed - state.unclaimed) as u64;
        self.harness.engine.tell(Event::Advanced(steps));
        state.unclaimed = unclaimed;
        case
    }

    /// Judges a claimed case, unless it stops mattering meanwhile.
    pub fn judge(&self, case: usize, abandon: Cancel) -> Result<()> {
        let is_needless = || abandon() || !self.wants(&self.state.lock(), case);
        let finished = match self.stored_result(case) {
            Some(finished) => finished,
            None => self.run(case, self.options.start, &is_needless)?,
        };
        if !abandon() {
            self.add_result(case, finished);
        }
        Ok(())
    }

    /// Runs a doubtful case at the frontier again. Returns whether there was one.
    pub fn rerun_if_doubtful(&self) -> Result<bool> {
        let case = self.state.lock().frontier;
        if self.state.lock().ahead.remove(&case).is_none() {
            return Ok(false);
        }
        let mut finished = self.run(case, Start::Cold, &interrupted)?;
        if interrupted() {
            return Ok(false);
        }
        finished.doubtful = false;
        self.state.lock().sleeps += usize::from(finished.slept);
        self.add_result(case, finished);
        Ok(true)
    }

    fn is_in_full(&self, case: usize) -> bool {
        (self.options.shown_in_full).is_some_and(|is_shown| is_shown(&self.suite.cases[case].name))
    }

    /// A result with all its evidence is stored apart from one with less.
    fn key_of(&self, case: usize) -> Key {
        match self.is_in_full(case) {
            true => self.suite.cases[case].key.with("in full"),
            false => self.suite.cases[case].key,
        }
    }

    fn stored_result(&self, case: usize) -> Option<FinishedCase> {
        let (key, case) = (self.key_of(case), &self.suite.cases[case]);
        if self.harness.engine.settings.fresh {
            return None;
        }
        let warm = || (self.options.start == Start::Warm).then(|| self.stored_warm.get(key))?;
        let result: CaseResult = self.stored.get(key).or_else(warm)?;
        // CPU time grows under load too, and a retry must be able to undo a surprise. A
        // student's TLE is none, and grading a class again would take as long as the first time.
        let is_student = matches!(self.submission.program.owner, Owner::Student(_));
        let should_pass = self.submission.expectation.passes_all() && !is_student;
        if result.verdict == Verdict::Tle && should_pass {
            return None;
        }
        let is_first_failure = result.verdict != Verdict::Ac && self.state.lock().failures == 0;
        let needs_evidence = is_first_failure || self.options.for_page;
        (result.evidence.is_some() || !needs_evidence).then(|| FinishedCase {
            result: CaseResult {
                name: case.name.clone(),
                stored: true,
                ..result
            },
            doubtful: false,
            slept: false,
            start: None,
        })
    }

    fn run(&self, index: usize, start: Start, cancel: Cancel) -> Result<FinishedCase> {
        let case = &self.suite.cases[index];
        let trial = Trial {
            start,
            cancel,
            ..self.harness.trial(&case.input, &case.options)
        };
        let is_unchecked = self.suite.unanswered.contains(&case.name);
        let judged = match is_unchecked {
            true => run_unchecked(self.harness, self.runnable, trial),
            false => (self.harness).judge_confirmed(self.runnable, trial, &case.answer),
        };
        let judged = match judged {
            Ok(judged) => judged,
            Err(error) if self.options.outlasts_errors && !cancel() => {
                return Ok(FinishedCase {
                    result: failed_result(case, &error),
                    doubtful: false,
                    slept: false,
                    start: None,
                });
            }
            Err(error) => {
                return Err(error.during(format!("{} on case {}", self.submission.name, case.name)));
            }
        };
        let failed = !judged.ruling.accepts();
        let outcome = judged.attempt.outcome;
        let slept = outcome.breach == Some(Breach::Wall);
        // A module may be installed at any time, and not every runtime's are part of the key.
        let lacked_module = failed && judged.attempt.missing_module().is_some();
        // A machine that stalls can decide a verdict by the wall clock, however often it is tried.
        let depends_on_machine = slept || outcome.seems_killed() || lacked_module;
        let is_repeatable = judged.ruling.verdict != Verdict::Je && !depends_on_machine;
        let is_shown = failed && self.state.lock().failures < FAILURES_WITH_EVIDENCE;
        Ok(FinishedCase {
            doubtful: judged.attempt.doubtful,
            slept,
            start: is_repeatable.then_some(if failed { Start::Cold } else { start }),
            result: match is_shown || is_unchecked || self.options.for_page {
                _ if self.is_in_full(index) => full_result(self.harness, case, judged),
                true => case_result(self.harness, case, judged),
                false => bare_result(case, judged),
            },
        })
    }

    fn add_result(&self, case: usize, finished: FinishedCase) {
        let mut guard = self.state.lock();
        let state = &mut *guard;
        if case >= state.frontier {
            state.ahead.insert(case, finished);
        }
        while state.frontier < self.suite.cases.len() {
            let case = state.frontier;
            let finished = state.ahead.remove(&case);
            if self.wants(state, case) {
                let Some(finished) = finished else { return };
                if finished.doubtful && !(finished.slept && state.sleeps >= SLEEPS_CONFIRMED) {
                    state.ahead.insert(case, finished);
                    return;
                }
                self.count(state, case, finished);
            }
            state.frontier += 1;
        }
    }

    /// Only what counts is stored, so a cancelled or doubtful run never is.
    fn count(&self, state: &mut SuiteProgress, case: usize, finished: FinishedCase) {
        let mut result = finished.result;
        if let Some(start) = finished.start {
            let log = match start {
                Start::Warm => &self.stored_warm,
                Start::Cold => &self.stored,
            };
            log.put(self.key_of(case), &result);
        }
        state.tracker.check_score(&mut result);
        let failed = result.verdict != Verdict::Ac;
        let is_shown = self.is_in_full(case) || failed && state.failures < FAILURES_WITH_EVIDENCE;
        result.unchecked = !failed && self.suite.unanswered.contains(&result.name);
        (result.evidence).take_if(|_| !is_shown && !result.unchecked && !self.options.for_page);
        if let Some(evidence) = &mut result.evidence {
            if state.failures > 0 && !self.is_in_full(case) {
                evidence.abridge();
            }
            if let Some(replay) = self.options.replay.filter(|_| failed) {
                evidence.replay = replay(self.submission, &result.name);
            }
        }
        state.failures += usize::from(failed);
        state.failing_time += super::duration(result.wall_ms) * u32::from(failed);
        state.tracker.record(&result);
        state.counted.push(result);
    }

    pub fn into_result(self) -> SubmissionResult {
        let is_unfinished = {
            let state = self.state.lock();
            interrupted()
                && (state.frontier..self.suite.cases.len()).any(|it| self.wants(&state, it))
        };
        let state = self.state.into_inner();
        let time_limit = self.harness.time_limit(self.runnable, self.harness.limits);
        let mut result = SubmissionResult {
            time_limit_ms: milliseconds(time_limit),
            cases: state.counted,
            ..SubmissionResult::of(self.submission)
        };
        match self.options.share {
            _ if is_unfinished => {
                result.status = Status::Error;
                result.message =
                    format!("interrupted after {}", counted(result.cases.len(), "case"));
            }
            None if self.options.some_cases => state.tracker.conclude_selection(&mut result),
            None => state.tracker.conclude(&mut result),
            Some(_) => state.tracker.conclude_share(&mut result),
        }
        result
    }
}
