//! What every part of an audit of a test suite starts from: the suite, and the results of the
//! problem's own solutions (its *submissions*) on it. A *warm* run is forked from a copy of the
//! program that is already loaded, and a *cold* run starts afresh.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Skipped;
use judge_exec::error::{Error, Result};
use judge_exec::process::Start;
use judge_exec::program::{BuildError, Built, Program, Runnable};
use judge_exec::store::{Key, Log};
use judge_exec::verdict::{Expectation, Verdict, VerdictSet};
use judge_judging::problem::{Problem, Submission};
use judge_judging::run::{self, CaseResult, Options, SubmissionResult, duration};
use judge_judging::suite::{Preparation, Suite};
use judge_judging::trial::{Engine, Event, Harness, Needs};

/// Once a submission has failed twice and its failing runs have taken this long in all, its
/// remaining cases are skipped.
const FAILING_TIME: Duration = Duration::from_secs(1);

/// Which of a problem's submissions are judged: only those meant to pass every case, or all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judging {
    Accepted,
    All,
}

/// A problem's suite, and its own solutions' results on it.
pub struct AuditContext<'a> {
    pub harness: Harness<'a>,
    pub suite: Suite,
    /// The reference and the accepted submissions, each of which passes every case.
    pub accepted: Vec<Solution>,
    /// The submissions that are declared to fail somewhere.
    pub wrong: Vec<Solution>,
    pub skipped: Vec<Skipped>,
}

/// A submission that builds, with its results.
pub struct Solution {
    pub submission: Submission,
    pub runnable: Arc<Runnable>,
    /// In suite order.
    pub cases: Vec<CaseResult>,
    /// Caches the result of [`AuditContext::cold_start`].
    cold_start: OnceLock<Duration>,
}

impl Solution {
    pub fn name(&self) -> &str {
        &self.submission.name
    }

    /// The index of its quickest case, and that time.
    pub fn quickest(&self) -> (usize, Duration) {
        let times = self.cases.iter().map(|run| duration(run.cpu_ms));
        times.enumerate().min_by_key(|it| it.1).unwrap_or_default()
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict != Verdict::Ac)
    }
}

impl<'a> AuditContext<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem, judged: Judging) -> Result<Self> {
        let mut submissions = submissions_to_judge(problem);
        submissions.retain(|it| judged == Judging::All || it.expectation.passes_all());
        submissions.sort_by_key(|it| !it.expectation.passes_all());
        let programs: Vec<_> = submissions.iter().map(|it| &it.program).collect();
        let (harness, builds) = Harness::new(engine, problem, Needs::ALL, &programs)?;
        let suite = Suite::prepare(&harness, Preparation::FOR_JUDGING)?;
        let mut context = Self {
            harness,
            suite,
            accepted: Vec::new(),
            wrong: Vec::new(),
            skipped: Vec::new(),
        };
        // A warm start is quicker, but each warm failure must be confirmed by a cold run. So
        // submissions that are meant to fail start cold, to avoid running their failures twice.
        let split = submissions.partition_point(|it| it.expectation.passes_all());
        let suite = &context.suite;
        let (right, wrong) = submissions.split_at(split);
        let mut results = context.judge(suite, right, &builds[..split], Start::Warm)?;
        results.extend(context.judge(suite, wrong, &builds[split..], Start::Cold)?);
        for ((submission, built), result) in submissions.into_iter().zip(builds).zip(results) {
            if submission.expectation.passes_all()
                && let Some(error) = result.judge_error()
            {
                return Err(error);
            }
            context.add(submission, built, result);
        }
        Ok(context)
    }

    /// Runs `submissions` on every case of `suite`, ignoring their declared expectations. One whose
    /// failures take longer than `FAILING_TIME` is stopped early.
    pub fn judge(
        &self,
        suite: &Suite,
        submissions: &[Submission],
        builds: &[Built],
        start: Start,
    ) -> Result<Vec<SubmissionResult>> {
        let submissions: Vec<_> = (submissions.iter().cloned())
            .map(|submission| Submission {
                expectation: Expectation::verdict(Verdict::Ac),
                ..submission
            })
            .collect();
        let options = Options {
            all: true,
            start,
            patience: Some(FAILING_TIME),
            ..Options::default()
        };
        let judgement = run::judge(&self.harness, suite, &submissions, builds, options)?;
        // A checker that chokes on a wrong output is for the audit to find, and no reason to stop.
        for error in &judgement.errors {
            self.harness.engine.warn(error);
        }
        Ok(judgement.result.submissions)
    }

    /// Records a judged submission in `accepted`, `wrong` or `skipped`, or drops it if it is only
    /// meant to lose points and fails no case.
    fn add(&mut self, submission: Submission, built: Built, result: SubmissionResult) {
        let is_accepted = submission.expectation.passes_all();
        let name = submission.name.clone();
        let runnable = match built {
            Ok(runnable) => runnable,
            Err(error) => {
                let is_at_fault = !matches!(error, BuildError::NoToolchain(_));
                let reason = error.into_error("it").message.clone();
                return self.skip(name, reason, is_at_fault);
            }
        };
        // Where the checker gives points, a solution can lose some without failing a case. If it
        // was not declared to fail one, it has done as declared, and is neither accepted nor wrong.
        let is_outscored = result.verdict == Some(Verdict::Ac) && result.score < result.max_score;
        if is_outscored && !is_accepted && !submission.expectation.requires(VerdictSet::FAILURES) {
            return;
        }
        let solution = Solution {
            submission,
            runnable,
            cases: result.cases,
            cold_start: OnceLock::new(),
        };
        let failure = solution.failures().next().cloned();
        if !is_accepted {
            self.wrong.push(solution);
        } else if let Some(case) = failure {
            let reason = format!(
                "it should pass, but gets {} on case {}",
                case.verdict, case.name
            );
            self.skip(name, reason, true);
        } else {
            self.accepted.push(solution);
        }
    }

    /// Leaves a submission out of the audit. `is_at_fault` means that the submission is to blame,
    /// rather than a toolchain that this machine lacks. The skip then counts as work left undone,
    /// which rules out exit status 0.
    fn skip(&mut self, name: String, reason: String, is_at_fault: bool) {
        let skipped = Skipped::new(name, reason);
        if is_at_fault {
            self.harness.engine.left_undone(&skipped.error());
        }
        self.skipped.push(skipped);
    }

    /// How much more CPU time an accepted solution takes when started cold. Its recorded times are
    /// from warm runs, so this runs its quickest case again cold and takes the difference.
    pub fn cold_start(&self, solution: &Solution) -> Result<Duration> {
        if let Some(known) = solution.cold_start.get() {
            return Ok(*known);
        }
        let (index, warm_time) = solution.quickest();
        let case = &self.suite.cases[index];
        let trial = self.harness.trial(&case.input, &case.options);
        let cold = self
            .harness
            .judge(&solution.runnable, trial, &case.answer)?;
        let extra = cold.attempt.outcome.cpu.saturating_sub(warm_time);
        Ok(*solution.cold_start.get_or_init(|| extra))
    }

    /// The value stored in `log` under `key`. If there is none, or `--fresh` is given, it computes
    /// the value and stores it.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        log: &Log,
        key: Key,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !self.harness.engine.settings.fresh
            && let Some(stored) = log.get(key)
        {
            return Ok(stored);
        }
        compute().inspect(|value| log.put(key, value))
    }

    /// Whether the reference builds and passes every case.
    pub fn has_reference(&self) -> bool {
        let first = self.accepted.first().map(|it| &it.submission.program);
        first.is_some() && first == self.harness.problem.reference.as_ref()
    }

    /// An error for each submission that the audit has to do without.
    pub fn unjudged(&self) -> Vec<Error> {
        self.skipped.iter().map(Skipped::error).collect()
    }

    /// Begins a stage in the display of progress.
    pub fn stage(&self, activity: &str, steps: usize) {
        let name = &self.harness.problem.name;
        self.harness.engine.stage(name, activity, steps);
    }

    /// Tells that display that these steps of the stage are done.
    pub fn advance(&self, steps: usize) {
        self.harness.engine.tell(Event::Advanced(steps as u64));
    }

    pub fn is_waived(&self, id: &str) -> bool {
        self.harness.problem.waiver_of(id).is_some()
    }
}

/// The reference first, and then the submissions that are meant to pass every case, to fail one or
/// to lose points. Each program appears once.
fn submissions_to_judge(problem: &Problem) -> Vec<Submission> {
    let declared = |program: &Program| problem.submissions.iter().find(|it| it.program == *program);
    let reference = problem.reference.iter().map(|program| Submission {
        name: declared(program).map_or_else(|| problem.name_of(program), |it| it.name.clone()),
        program: program.clone(),
        expectation: Expectation::verdict(Verdict::Ac),
        declared: true,
    });
    let submissions = problem.submissions.iter().filter(|it| {
        let expectation = &it.expectation;
        expectation.passes_all()
            || expectation.requires(VerdictSet::FAILURES)
            || run::must_lose_points(problem, expectation)
    });
    let mut all: Vec<_> = reference.chain(submissions.cloned()).collect();
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.program.clone()));
    all
}

impl Skipped {
    fn error(&self) -> Error {
        Error::new(format!("{} is not audited: {}", self.name, self.reason))
    }
}
