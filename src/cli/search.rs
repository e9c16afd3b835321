//! What `judge stress` and `judge shrink` do alike.

use std::io::{self, Write};
use std::mem::take;
use std::path::Path;
use std::time::{Duration, Instant};

use super::guess::{Clues, guess_description};
use super::session::{Report, Session, argument_for};
use crate::report::terminal;
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};
use judge_exec::process::{catch_interrupts, interrupted};
use judge_exec::program::BuildError;
use judge_exec::store::Key;
use judge_judging::problem::Problem;
use judge_judging::run::Visualizer;
use judge_judging::run::milliseconds;
use judge_judging::trial::{Harness, Needs};
use judge_search::{Guess, ShrinkLimits, Stress, StressResult, choose_reference};

/// How long shrinking may take, unless `--budget` is longer.
pub const SHRINK_BUDGET: Duration = Duration::from_secs(30);

impl Report for StressResult {
    const KIND: &str = "stress";

    fn as_expected(&self) -> bool {
        self.counterexample.is_none() && self.compile_error.is_none()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        terminal::write_stress(out, self)
    }
}

/// One solution, and how to search for its failures.
pub struct StressJob<'a> {
    pub solution: &'a Path,
    /// The file whose options the inputs get, if it is a case of the suite.
    pub input: &'a Path,
    /// The subtask that the inputs must belong to.
    pub group: Option<&'a str>,
    /// `None` if no description is to be guessed.
    pub clues: Option<Clues<'a>>,
    pub needs: Needs,
    pub shrinking: ShrinkLimits<'a>,
    pub save: bool,
    /// Whether the input that it ends with gets a picture.
    pub illustrate: bool,
}

impl StressJob<'_> {
    /// Builds the programs, and hands over to `work` unless the solution does not compile. `report`
    /// is filled in as far as it gets.
    pub fn run(
        self,
        session: &Session,
        mut problem: Problem,
        report: &mut StressResult,
        work: impl FnOnce(&Stress, Option<&Guess>) -> StressResult,
    ) -> Result<()> {
        let started = Instant::now();
        let submission = problem.submission_at(self.solution)?;
        report.problem = problem.name.clone();
        report.solution = submission.name.clone();
        let engine = session.start(&mut problem)?;
        engine.executor.allow_runs_in_place(true);
        if let Some(group) = self.group {
            problem.restrict_to_group(group)?;
        }
        if let Some(clues) = self.clues {
            report.guess = guess_description(session, &engine, &mut problem, clues)?;
        }
        if let Some(guess) = &report.guess
            && !report.suite.is_empty()
        {
            // Shards that have guessed different descriptions are not parts of one search. Only
            // `stress` has a fingerprint to add this to.
            report.suite = Key::new(&report.suite).with(&guess.description).to_string();
        }
        choose_reference(&engine, &mut problem, self.needs, &submission.program)?;
        let (harness, mut builds) =
            Harness::new(&engine, &problem, self.needs, &[&submission.program])?;
        let solution = match builds.remove(0) {
            Err(BuildError::Compile(words)) => {
                report.compile_error = Some(words);
                return Ok(());
            }
            built => built.map_err(|error| error.into_error(&submission.name))?,
        };
        let solution_argument = argument_for(&submission);
        let replay = |path: &str| {
            let words = ["shrink", &solution_argument, path, "--runs", "0"];
            session.replay(&problem, &words)
        };
        let stress = Stress {
            harness: &harness,
            options: problem.options_for(self.input),
            program: &submission.program,
            solution: &solution,
            shrinking: self.shrinking,
            save: self.save,
            has_guess: report.guess.is_some(),
            locates_crash: true,
            status: &|line| session.progress.status(line),
            replay: &replay,
        };
        if let Some(guess) = &mut report.guess {
            guess.validated = harness.validators.iter().any(Option::is_some);
        }
        for skipped in harness.skipped_validators() {
            engine.left_undone(&skipped);
        }
        catch_interrupts();
        let result = work(&stress, report.guess.as_ref());
        *report = StressResult {
            problem: take(&mut report.problem),
            solution: take(&mut report.solution),
            suite: take(&mut report.suite),
            guess: report.guess.take(),
            interrupted: interrupted(),
            total_ms: milliseconds(started.elapsed()),
            ..result
        };

        if let (Some(guess), Some(found)) = (&mut report.guess, &report.counterexample) {
            guess.note_broken(&read_document(found.shown.path.as_ref()).unwrap_or_default());
        }
        for shortfall in &report.shortfalls {
            engine.left_undone(shortfall);
        }
        if report.counterexample.is_none() {
            if session.global.strict
                && let Some(unchecked) = report.unchecked_outputs()
            {
                engine.left_undone(&unchecked);
            }
            report.fell_short = session.progress.has_undone();
        }
        let found = report.counterexample.as_mut().map(|found| &mut found.shown);
        if let Some(shown) = found.or(report.slowest.as_mut())
            && self.illustrate
            && !shown.truncated
            && let Some(visualizer) = Visualizer::of(&harness)
        {
            let texts = [&shown.input, &shown.output, &shown.answer];
            visualizer.illustrate_one(texts.map(String::as_str), &mut shown.case);
        }
        if let Some(error) = &report.error {
            return Err(error.clone());
        }
        // A search that CI has killed must not pass.
        if report.interrupted && report.shown().is_none() {
            return Err(Error::new("interrupted before the search was over"));
        }
        Ok(())
    }
}
