//! What `judge stress` and `judge shrink` do alike.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::guess::{Clues, guess_description};
use super::session::{Report, Session, argument_for};
use crate::report::terminal;
use judge_exec::error::{Error, Result};
use judge_exec::process::{catch_interrupts, interrupted};
use judge_exec::program::BuildError;
use judge_judging::problem::Problem;
use judge_judging::run::Visualizer;
use judge_judging::trial::{Harness, Needs};
use judge_search::{Domain, ShrinkLimits, Stress, StressResult, choose_reference};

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
    /// Builds the programs, and hands over to `work` unless the solution does not compile.
    pub fn run(
        self,
        session: &Session,
        mut problem: Problem,
        result: &mut StressResult,
        work: impl FnOnce(&Stress, &mut StressResult) -> Result<()>,
    ) -> Result<()> {
        let submission = problem.submission_at(self.solution)?;
        (result.problem, result.solution) = (problem.name.clone(), submission.name.clone());
        let engine = session.start(&mut problem)?;
        if let Some(group) = self.group {
            problem.restrict_to_group(group)?;
        }
        if let Some(clues) = self.clues {
            result.guess = guess_description(session, &mut problem, clues)?;
        }
        choose_reference(&engine, &mut problem, self.needs, &submission.program)?;
        let (harness, mut builds) =
            Harness::new(&engine, &problem, self.needs, &[&submission.program])?;
        let solution = match builds.remove(0) {
            Err(BuildError::Compile(words)) => {
                result.compile_error = Some(words);
                return Ok(());
            }
            built => built.map_err(|error| error.into_error(&submission.name))?,
        };
        let stress = Stress {
            domain: &Domain::new(&harness, self.input),
            program: &submission.program,
            solution: &solution,
            shrinking: self.shrinking,
            save: self.save,
            status: &|line| session.progress.status(line),
            replay: &|path| {
                session.replay(
                    &problem,
                    &["shrink", &argument_for(&submission), path, "--runs", "0"],
                )
            },
        };
        if let Some(guess) = &mut result.guess {
            guess.vouched = stress.domain.has_validators();
        }
        for skipped in harness.skipped_validators() {
            engine.left_undone(&skipped);
        }
        catch_interrupts();
        let outcome = work(&stress, result);
        result
            .shortfalls
            .iter()
            .for_each(|it| engine.left_undone(it));
        let is_clean = result.counterexample.is_none();
        if is_clean && session.global.strict {
            result
                .unchecked_outputs()
                .inspect(|it| engine.left_undone(it));
        }
        result.fell_short = is_clean && session.progress.has_undone();
        (result.interrupted, result.aborted) = (interrupted(), outcome.is_err());
        let found = result.counterexample.as_mut().map(|found| &mut found.shown);
        if let Some(shown) = found.or(result.slowest.as_mut())
            && self.illustrate
            && !shown.truncated
            && let Some(visualizer) = Visualizer::of(&harness)
        {
            let texts = [&shown.input, &shown.output, &shown.answer];
            visualizer.illustrate_one(texts.map(String::as_str), &mut shown.case);
        }
        outcome?;
        match result.interrupted && result.counterexample.is_none() && result.slowest.is_none() {
            // A search that CI has killed must not pass.
            true => Err(Error::new("interrupted before the search was over")),
            false => Ok(()),
        }
    }
}
