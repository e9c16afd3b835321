//! Judges submissions on a suite of cases in parallel, and gives each its verdict and score. A
//! *submission* is a solution with the result that it should get. The `Engine` holds the sandbox
//! and the cache, and a `Harness` is a problem whose own programs, such as its checker, are built.
//!
//! [`judge_problem`] is the way in. `schedule` hands out the cases to threads, `submission_run`
//! runs them or finds their results in the cache, and `tracker` knows when a result is decided.

pub mod baseline;
mod case_notes;
pub mod comparison;
mod evidence;
mod explain;
mod merge;
mod pictures;
mod results;
mod retiming;
mod schedule;
mod score;
mod shard;
mod submission_run;
mod summary;
mod time_limit;
mod tracker;
mod update;
mod warnings;
pub mod watch;

pub use crate::trial::Event;
pub use evidence::case_result;
pub use explain::{locate_crash, name_failed_test};
pub use judge_exec::data::Excerpt;
pub use pictures::Visualizer;
pub use results::*;
pub use score::rounded as round_score;
pub use shard::Shard;
pub use summary::{counted, duration, show_kib, show_ms, show_score};
pub use time_limit::infer_time_limit;
pub use update::update_answers;
pub use warnings::check_generated_files;

use crate::problem::{Problem, Submission};
use crate::suite::{Preparation, Suite};
use crate::trial::{Engine, Harness, Needs};
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::{Start, catch_interrupts, interrupted};
use judge_exec::program::{BuildError, Built, Runnable};
use judge_exec::verdict::{Expectation, Verdict};
use submission_run::SubmissionRun;

/// How to judge.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Run a submission's remaining cases even after its result is decided.
    pub all: bool,
    /// Give up on a submission that has failed twice, once its failures have taken this long.
    pub patience: Option<std::time::Duration>,
    /// Whether programs start preloaded (warm) or afresh (cold). A warm failure is confirmed cold.
    pub start: Start,
    /// Whether only some of the problem's cases were selected.
    pub some_cases: bool,
    /// Whatever is skipped, unchecked or stale is an error, rather than a warning.
    pub strict: bool,
    /// Ctrl-C gives the results so far, with an error.
    pub reports_interrupt: bool,
    /// For an HTML page: keep short excerpts of passing cases too, and run the problem's
    /// visualizer.
    pub for_page: bool,
    /// Says, given the index of a submission and of a case, whether to run it. `None` runs all.
    pub share: Option<&'a (dyn Fn(usize, usize) -> bool + Sync)>,
    /// An error of our own on one case gives that case a judge error (JE), and the others go on.
    pub outlasts_errors: bool,
    /// Says by name which cases are reported uncut, whatever their verdict. Those at the start of
    /// the suite all end before any other begins, so that a run on a hidden case cannot leak its
    /// input to a run whose output is shown.
    pub shown_in_full: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    /// Name the test and locate the crash in the deciding case of a submission that is not as
    /// expected. That may take a further build.
    pub explains: bool,
    pub replay: Option<Replay<'a>>,
    /// An earlier run. Cases that seem slower than they were in it are timed again.
    pub baseline: Option<&'a RunResult>,
}

/// Gives the command that runs a submission on the named case again.
type Replay<'a> = &'a (dyn Fn(&Submission, &str) -> String + Sync);

/// A problem's results, and the errors that left submissions without a verdict.
pub struct Judgement {
    pub result: ProblemResult,
    pub errors: Vec<Error>,
}

/// Builds a problem's programs, prepares its suite, and judges its submissions.
pub fn judge_problem(engine: &Engine, problem: &Problem, options: Options) -> Result<Judgement> {
    if problem.cases.is_empty() {
        let folder = shown(problem.cases_dir.as_ref().unwrap_or(&problem.root));
        let help = "a case is NAME.in with NAME.ans or NAME.out; name their folder with --cases";
        let message = format!("nothing to judge: there are no cases in {folder}");
        return Err(Error::new(message).help(help));
    }
    problem.refuse_empty_groups()?;
    warnings::unscored_find(problem).inspect(|warning| engine.warn(warning));
    let programs = Vec::from_iter(problem.submissions.iter().map(|it| &it.program));
    let (harness, builds) = Harness::new(engine, problem, Needs::ALL, &programs)?;
    let preparation = Preparation {
        allows_unanswered: true,
        is_whole: !options.some_cases,
        ..Preparation::FOR_JUDGING
    };
    let suite = Suite::prepare(&harness, preparation)?;
    if !options.some_cases {
        check_generated_files(&harness, &suite, options.strict);
    }
    // No verdict depends on a skipped validator, so it counts only under `strict`.
    if options.strict {
        for skipped in harness.skipped_validators() {
            engine.left_undone(&skipped);
        }
    }
    let mut errors = Vec::new();
    if let Some(unanswered) = warnings::unanswered(problem, &suite) {
        // With no answer at all, nothing is judged.
        if suite.unanswered.len() == suite.cases.len() && !options.some_cases {
            errors.push(unanswered);
        } else {
            engine.left_undone(&unanswered);
        }
    }
    let mut judgement = judge(&harness, &suite, &problem.submissions, &builds, options)?;
    if options.for_page
        && !interrupted()
        && let Some(visualizer) = Visualizer::of(&harness)
    {
        visualizer.illustrate(&suite, &builds, &mut judgement.result);
    }
    judgement.errors.extend(errors);
    Ok(judgement)
}

/// Judges `submissions`, whose `builds` are in the same order.
pub fn judge(
    harness: &Harness,
    suite: &Suite,
    submissions: &[Submission],
    builds: &[Built],
    options: Options,
) -> Result<Judgement> {
    let mut runs = Vec::new();
    for (index, (submission, built)) in submissions.iter().zip(builds).enumerate() {
        if let Ok(runnable) = built {
            let run = SubmissionRun::new(harness, suite, index, submission, runnable, options);
            runs.push(run);
        }
    }
    let engine = harness.engine;
    let problem = harness.problem;
    engine.stage(&problem.name, "judging", runs.len() * suite.cases.len());
    if options.reports_interrupt {
        catch_interrupts();
    }
    if let Some(is_shown) = options.shown_in_full {
        let shown = suite.cases.iter().take_while(|case| is_shown(&case.name));
        schedule::run(&runs, shown.count())?;
    }
    schedule::run(&runs, suite.cases.len())?;
    let mut errors = Vec::new();
    if interrupted() {
        let error = Error::new("interrupted");
        if !options.reports_interrupt {
            return Err(error);
        }
        errors.push(error);
    }

    let mut runs = runs.into_iter();
    let mut results = Vec::new();
    for (submission, built) in submissions.iter().zip(builds) {
        let result = match built {
            Ok(runnable) => runs.next().map(|run| {
                let mut result = run.into_result();
                if options.explains && !result.as_expected && !interrupted() {
                    explain_surprise(harness, suite, submission, runnable, &mut result);
                }
                result
            }),
            Err(error) => Some(unbuilt(harness, submission, error, options, &mut errors)),
        };
        errors.extend(result.iter().flat_map(SubmissionResult::judge_error));
        results.extend(result);
    }
    let mut result = ProblemResult {
        name: problem.name.clone(),
        suite: suite.fingerprint(),
        case_count: suite.cases.len(),
        time_limit_ms: milliseconds(harness.limits.time) * engine.settings.time_multiplier,
        memory_limit_kib: harness.limits.memory >> 10,
        submissions: results,
        case_notes: case_notes::of(problem, suite),
        terms: (options.share).map(|_| MergeInfo::new(problem, submissions, options)),
    };
    if let Some(baseline) = options.baseline
        && !interrupted()
    {
        retiming::retime(harness, suite, builds, baseline, &mut result)?;
    }
    Ok(Judgement { result, errors })
}

/// Explains the deciding case of a submission that is not as expected, which reports show in full.
fn explain_surprise(
    harness: &Harness,
    suite: &Suite,
    submission: &Submission,
    runnable: &Runnable,
    result: &mut SubmissionResult,
) {
    let name = result.deciding_case().map(|case| case.name.clone());
    let ready = suite
        .cases
        .iter()
        .find(|it| Some(&it.name) == name.as_ref());
    let case = result
        .cases
        .iter_mut()
        .find(|it| Some(&it.name) == name.as_ref());
    let (Some(ready), Some(case)) = (ready, case) else {
        return;
    };
    name_failed_test(harness, ready, case);
    let expected = submission.expectation.overall;
    if !expected.is_some_and(|verdicts| verdicts.contains(Verdict::Re)) {
        let trial = harness.trial(&ready.input, &ready.options);
        locate_crash(harness, &submission.program, runnable, trial, case);
    }
}

/// The result of a submission that could not be built: CE, skipped, or an error, which is also
/// added to `errors`.
fn unbuilt(
    harness: &Harness,
    submission: &Submission,
    error: &BuildError,
    options: Options,
    errors: &mut Vec<Error>,
) -> SubmissionResult {
    let result = SubmissionResult::of(submission);
    let (status, cause) = match error {
        BuildError::Compile(words) => {
            let expected = submission.expectation.overall;
            return SubmissionResult {
                verdict: Some(Verdict::Ce),
                as_expected: expected.is_some_and(|verdicts| verdicts.contains(Verdict::Ce)),
                message: words.clone(),
                ..result
            };
        }
        BuildError::NoToolchain(error) if submission.declared && !options.strict => {
            let skipped = format!("{} is skipped", submission.name);
            harness.engine.warn(&error.clone().during(skipped));
            (Status::Skipped, error)
        }
        BuildError::Ambiguous { error: cause, .. }
        | BuildError::NoToolchain(cause)
        | BuildError::Error(cause) => {
            errors.push(error.clone().into_error(&submission.name));
            (Status::Error, cause)
        }
    };
    SubmissionResult {
        status,
        message: cause.message.clone(),
        ..result
    }
}

impl SubmissionResult {
    fn of(submission: &Submission) -> Self {
        Self {
            path: submission.name.clone(),
            source: submission.program.source_paths().into_iter().next(),
            expected: submission.expectation.to_string(),
            ..Self::default()
        }
    }

    /// The error for its first case that is JE, which leaves the submission without a verdict.
    pub fn judge_error(&self) -> Option<Error> {
        let case = self.cases.iter().find(|case| case.verdict == Verdict::Je)?;
        let (headline, detail) = case.message.split_once('\n').unwrap_or((&case.message, ""));
        let message = format!("case {}, judging {}: {headline}", case.name, self.path);
        Some(Error::new(message).detail(detail))
    }
}

/// The best score of a problem that has scores, where that is known before anything has run.
pub fn max_score(problem: &Problem) -> Option<f64> {
    best_scores(problem)?.max_score
}

/// A result that has only the best score of the problem and of each group.
fn best_scores(problem: &Problem) -> Option<SubmissionResult> {
    let mut result = SubmissionResult::default();
    let scorecard = score::Scorecard::new(problem.scoring.as_ref()?);
    scorecard.conclude(&Expectation::default(), &mut result);
    Some(result)
}

/// Whether `expectation` rules out the best score, of the problem or of one of its groups.
pub fn must_lose_points(problem: &Problem, expectation: &Expectation) -> bool {
    let Some(scale) = best_scores(problem) else {
        return false;
    };
    let is_below = |most: f64, best: Option<f64>| best.is_some_and(|best| most < best);
    let loses_in_group = expectation.group_scores.iter().any(|(name, range)| {
        let group = scale.groups.iter().find(|group| group.name == *name);
        is_below(*range.end(), group.and_then(|group| group.max_score))
    });
    let loses_in_all = (expectation.score.iter()).any(|it| is_below(*it.end(), scale.max_score));
    expectation.partial || loses_in_all || loses_in_group
}

/// Rounded to the microsecond, which keeps the JSON short.
pub fn milliseconds(time: std::time::Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
