//! Judges one submission on a suite, with several threads at once.
//!
//! Workers claim its cases in order and finish them in any order. The *frontier* is the first case
//! whose result has not been counted. Results are counted only as it passes them, in suite order,
//! so the outcome is the same for any number of jobs.
//!
//! A result is *doubtful* if a busy machine may have caused it. The frontier stops there until the
//! case has been run again alone. A result's *evidence* is excerpts of its input and output, for
//! the report. A *warm* run forks a loaded copy of the program, and a *cold* one starts afresh.
//!
//! A *stranger's* program must gain nothing by a warm start. So it gets one only where none of its
//! code runs in the loaded copy, and a warm pass counts only if it is far from the limits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::evidence::{bare_result, case_result, result_with_evidence, run_unchecked};
use super::tracker::Tracker;
use super::{CaseResult, Event, Options, Status, SubmissionResult};
use super::{counted, duration, milliseconds, show_ms};
use crate::check::Ruling;
use crate::problem::Submission;
use crate::suite::Suite;
use crate::trial::{Harness, Judged, Trial};
use judge_exec::data::EMBED_LIMIT;
use judge_exec::error::Result;
use judge_exec::process::{Breach, Cancel, Start, interrupted};
use judge_exec::program::{Owner, Runnable};
use judge_exec::store::{Key, Log, Section};
use judge_exec::verdict::Verdict;

/// How many failures of one submission keep their evidence, unless an HTML page is being made.
const FAILURES_WITH_EVIDENCE: usize = 20;
/// For a page, passing cases keep their evidence too, up to about this many in all submissions.
const PASSES_WITH_EVIDENCE: usize = 20_000;
/// Once this many reruns have also hit the wall-clock limit, later such cases are not run again.
const SLEEPS_CONFIRMED: usize = 2;
/// More memory than loading a program takes, which a warm run's peak may leave out.
const LOADING_MEMORY: u64 = 64 << 20;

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
    is_strangers: bool,
    /// Set once a stranger's warm run has come near a limit. All later runs are then cold.
    is_near_limits: AtomicBool,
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
    /// How many reruns have hit the wall-clock limit again.
    sleeps: usize,
}

/// A case's result that has not been counted yet.
struct FinishedCase {
    result: CaseResult,
    /// It must be run again alone before it counts.
    doubtful: bool,
    /// It hit the wall-clock limit.
    slept: bool,
    /// Whether it is stored as a warm or as a cold result. `None` does not store it.
    store_as: Option<Start>,
}

impl FinishedCase {
    /// A result that needs neither to be run again nor to be stored.
    fn settled(result: CaseResult) -> Self {
        Self {
            result,
            doubtful: false,
            slept: false,
            store_as: None,
        }
    }
}

impl<'a> SubmissionRun<'a> {
    pub fn new(
        harness: &'a Harness<'a>,
        suite: &'a Suite,
        index: usize,
        submission: &'a Submission,
        runnable: &'a Runnable,
        mut options: Options<'a>,
    ) -> Self {
        options.start = harness.engine.allowed_start(options.start);
        let is_strangers = matches!(submission.program.owner, Owner::Student(_));
        // One pass must not be able to leave anything for the next.
        if is_strangers && (!runnable.loads_without_running || harness.problem.passes > 1) {
            options.start = Start::Cold;
        }
        options.for_page &= index * suite.cases.len() < PASSES_WITH_EVIDENCE;
        let own_settings = (runnable.time_multiplier.to_bits(), runnable.runtime_memory);
        let key = harness.key().with(runnable.key).with_settings(own_settings);
        let warm_key = key.with("warm").with_settings(is_strangers);
        Self {
            harness,
            suite,
            index,
            submission,
            runnable,
            options,
            stored: harness.engine.store.log(Section::Results, key),
            stored_warm: harness.engine.store.log(Section::Results, warm_key),
            is_strangers,
            is_near_limits: AtomicBool::new(false),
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

    /// Whether `case` should still be judged.
    fn wants(&self, state: &SuiteProgress, case: usize) -> bool {
        let is_patient = |patience| state.failures < 2 || state.failing_time < patience;
        self.options.patience.is_none_or(is_patient)
            && (self.options.share).is_none_or(|is_ours| is_ours(self.index, case))
            && (self.options.all || state.tracker.wants(&self.suite.cases[case].name))
    }

    /// Takes the next wanted case before index `end`. It gives none while a doubtful case waits at
    /// the frontier, since that case may decide the result.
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
        let name = &self.suite.cases[case].name;
        tracing::info!("{}: repeating case {name} alone", self.submission.name);
        let mut finished = self.run(case, Start::Cold, &interrupted)?;
        if interrupted() {
            return Ok(false);
        }
        finished.doubtful = false;
        self.state.lock().sleeps += usize::from(finished.slept);
        self.add_result(case, finished);
        Ok(true)
    }

    /// Whether the case's evidence is kept uncut, whatever its verdict.
    fn is_in_full(&self, case: usize) -> bool {
        (self.options.shown_in_full).is_some_and(|is_shown| is_shown(&self.suite.cases[case].name))
    }

    /// The case's cache key. A result with all its evidence is stored apart from one with less.
    fn key_of(&self, case: usize) -> Key {
        let key = self.suite.cases[case].key;
        if self.is_in_full(case) {
            return key.with("in full");
        }
        key
    }

    /// The result of an earlier run, if the cache has one that will do.
    fn stored_result(&self, case: usize) -> Option<FinishedCase> {
        if self.harness.engine.settings.fresh {
            return None;
        }
        let key = self.key_of(case);
        let mut result: CaseResult = match self.stored.get(key) {
            None if self.options.start == Start::Warm => self.stored_warm.get(key)?,
            cold => cold?,
        };
        // An unexpected TLE is run again, since a busy machine adds to CPU time too. A student's
        // TLE is kept, or grading a class again would take as long as the first time.
        let should_pass = self.submission.expectation.passes_all() && !self.is_strangers;
        if result.verdict == Verdict::Tle && should_pass {
            return None;
        }
        let is_first_failure = result.verdict != Verdict::Ac && self.state.lock().failures == 0;
        let needs_evidence = is_first_failure || self.options.for_page;
        if needs_evidence && result.evidence.is_none() {
            return None;
        }
        result.name = self.suite.cases[case].name.clone();
        result.stored = true;
        Some(FinishedCase::settled(result))
    }

    /// Whether a warm run might have broken a limit if it had been cold. `elapsed` includes the time
    /// to load the program, if this run had to.
    fn may_fail_cold(&self, judged: &Judged, elapsed: Duration) -> bool {
        let (outcome, limits) = (judged.attempt.outcome, self.harness.limits);
        let time_limit = self.harness.time_limit(self.runnable, limits);
        let is_slow = 2 * elapsed.max(outcome.cpu) > time_limit;
        outcome.start == Start::Warm && (is_slow || outcome.memory + LOADING_MEMORY > limits.memory)
    }

    fn run(&self, index: usize, start: Start, cancel: Cancel) -> Result<FinishedCase> {
        // One cold run checks that preloading hides no fault. For a lone case it is also quicker.
        let opens_cold = self.runnable.preloads_modules || self.suite.cases.len() == 1;
        let start = match self.is_strangers && index == 0 && opens_cold
            || self.is_near_limits.load(Relaxed)
        {
            true => Start::Cold,
            false => start,
        };
        let started = Instant::now();
        let case = &self.suite.cases[index];
        let trial = Trial {
            start,
            cancel,
            ..self.harness.trial(&case.input, &case.options)
        };
        let is_unchecked = self.suite.unanswered.contains(&case.name);
        let harness = self.harness;
        let judged = if is_unchecked {
            run_unchecked(harness, self.runnable, trial)
        } else {
            harness.judge_confirmed(self.runnable, trial, &case.answer)
        };
        let judged = match judged {
            Ok(judged) => judged,
            Err(error) if self.options.outlasts_errors && !cancel() => {
                let ruling = Ruling::new(Verdict::Je, error.to_string());
                return Ok(FinishedCase::settled(CaseResult::untimed(case, ruling)));
            }
            Err(error) => {
                return Err(error.during(format!("{} on case {}", self.submission.name, case.name)));
            }
        };
        if self.is_strangers && self.may_fail_cold(&judged, started.elapsed()) {
            self.is_near_limits.store(true, Relaxed);
            return self.run(index, Start::Cold, cancel);
        }
        let failed = !judged.ruling.accepts();
        let outcome = judged.attempt.outcome;
        let slept = outcome.breach == Some(Breach::Wall);
        // A missing module may be installed later, which need not change the cache key.
        let lacked_module = failed && judged.attempt.missing_module().is_some();
        // A machine that stalls can decide a verdict by the wall clock, however often it is tried.
        let depends_on_machine = slept || outcome.seems_killed() || lacked_module;
        let is_repeatable = judged.ruling.verdict != Verdict::Je && !depends_on_machine;
        let is_shown = failed && self.state.lock().failures < FAILURES_WITH_EVIDENCE;
        Ok(FinishedCase {
            doubtful: judged.attempt.doubtful,
            slept,
            // A failure is always a cold result, since a warm run that fails is repeated cold.
            store_as: is_repeatable.then_some(if failed { Start::Cold } else { start }),
            result: if self.is_in_full(index) {
                result_with_evidence(harness, case, judged, EMBED_LIMIT)
            } else if is_shown || is_unchecked || self.options.for_page {
                case_result(harness, case, judged)
            } else {
                bare_result(case, judged)
            },
        })
    }

    /// Records a finished case, and moves the frontier as far as the results allow.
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

    /// Counts the case at the frontier, and stores its result. Nothing else is stored, so a
    /// cancelled or doubtful run never is.
    fn count(&self, state: &mut SuiteProgress, case: usize, finished: FinishedCase) {
        let mut result = finished.result;
        if let Some(start) = finished.store_as {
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
        if !is_shown && !result.unchecked && !self.options.for_page {
            result.evidence = None;
        }
        if let Some(evidence) = &mut result.evidence {
            if state.failures > 0 && !self.is_in_full(case) {
                evidence.abridge();
            }
            if failed && let Some(replay) = self.options.replay {
                evidence.replay = replay(self.submission, &result.name);
            }
        }
        if failed {
            state.failures += 1;
            state.failing_time += duration(result.wall_ms);
        }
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
        let ran = || state.counted.iter().filter(|case| !case.stored);
        tracing::info!(
            "{}: {} ran in {}, and {} came from the cache",
            self.submission.name,
            counted(ran().count(), "case"),
            show_ms(ran().map(|case| case.wall_ms).sum()),
            state.counted.len() - ran().count(),
        );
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
