//! From a confirmed failure to its report: shrink it, show it, save it.

use std::time::{Duration, Instant};

use super::examine::{Examiner, Failure, Observation, RunMode};
use super::{
    Candidate, Counterexample, Mode, ReportedInput, ShrinkLimits, Shrinking, Stress, StressResult,
    Wait, shrink,
};
use judge_exec::data::{Data, EMBED_LIMIT, Excerpt};
use judge_exec::error::{Result, shown};
use judge_exec::process::{Cancel, NEVER, Start, interrupted};
use judge_exec::store::Key;
use judge_exec::verdict::{Verdict, show_size};
use judge_judging::run::case_result;
use judge_judging::suite::{ReadyCase, save_found};

/// A TLE on an input of up to this many bytes is likely a hang, which a short limit shows too.
const HANG_BYTES: u64 = 8 << 10;
/// How many of the last steps of shrinking are kept, in case a cold run passes the very last.
const STEPS_KEPT: usize = 64;
/// The guesses for a fault that showed on the first case, with one more for each later case.
const FEWEST_GUESSES: u64 = 80;
/// About a second of Python.
const MOST_GUESSES: u64 = 300;
/// How much of the best input so far a terminal shows.
const PREVIEW_BYTES: usize = 400;

impl Stress<'_> {
    /// Shrinks a failure that shows from `start`, and puts it in the result. Returns how many
    /// smaller inputs were tried.
    pub(super) fn conclude(
        &self,
        examiner: &Examiner,
        index: u64,
        original: Failure,
        start: Start,
        result: &mut StressResult,
    ) -> Result<u64> {
        let (origin, original_bytes) = (
            original.candidate.origin.clone(),
            original.candidate.input.len(),
        );
        let (failure, shrinking, runs) =
            self.smallest(examiner, original, start, self.guesses(index, result.mode))?;
        let (input, mut run) = (&failure.candidate.input, failure.observation);
        if run.answer.is_none() && !examiner.needs_no_answer() && !interrupted() {
            let wait = if self.save {
                Wait::Long
            } else {
                Wait::Brief(Duration::ZERO)
            };
            let trial = examiner.domain.trial(input, Start::Cold, &interrupted);
            match examiner.oracle.confirmed_answer(trial, wait) {
                Ok(answer) => run.answer = answer,
                // The input may be illegal, or the machine may lack what both programs need.
                Err(error) if !interrupted() => {
                    let error = error.during("the solution may not be at fault");
                    examiner.domain.harness.engine.warn(&error);
                }
                Err(_) => {}
            }
        }
        let found = result.counterexample.insert(Counterexample {
            shown: self.present(examiner, input, run.clone())?,
            index,
            origin,
            original_bytes,
            shrinking,
            flaky: failure.flaky,
        });
        found.shown.saved = self.saved(examiner, input, &run, "stress")?;
        Ok(runs)
    }

    /// A fault that a search met at once shows on many inputs, so a few guesses find any smaller
    /// one. A native program is so quick that it gets all guesses anyway.
    fn guesses(&self, index: u64, mode: Option<Mode>) -> u64 {
        match self.solution.is_native || mode == Some(Mode::Shrink) {
            true => u64::MAX,
            false => index.saturating_add(FEWEST_GUESSES).min(MOST_GUESSES),
        }
    }

    /// Shrinks with fast, approximate runs first. If a cold run does not reproduce the result,
    /// shrinks again in a more exact mode.
    fn smallest(
        &self,
        examiner: &Examiner,
        original: Failure,
        start: Start,
        guesses: u64,
    ) -> Result<(Failure, Shrinking, u64)> {
        let (model, started) = (original.observation.clone(), Instant::now());
        let verdict = model.verdict();
        let may_hang = verdict == Verdict::Tle && original.candidate.input.len() <= HANG_BYTES;
        let progress = |runs: u64, best: &Data| {
            let (size, text) = (
                show_size(best.len()),
                Excerpt::head(best, PREVIEW_BYTES).text,
            );
            (self.status)(&format!(
                "{verdict} on this input of {size}; shrinking, {runs} tried\n{text}"
            ))
        };
        let (mut best, mut runs) = (original, 0);
        let modes: &[RunMode] = match start {
            Start::Cold => &[RunMode::Cold],
            Start::Warm if may_hang => &[RunMode::ShortLimit, RunMode::Warm, RunMode::Cold],
            Start::Warm => &[RunMode::Warm, RunMode::Cold],
        };
        for &mode in modes {
            let mut steps = Vec::new();
            let mut fails = |input: &Data, cancel: Cancel| {
                let failure = examiner.fails_like(&model, mode, input, cancel)?;
                let Some(failure) = failure.filter(|_| !cancel()) else {
                    return Ok(false);
                };
                steps.drain(..steps.len().saturating_sub(STEPS_KEPT));
                steps.push((input.clone(), failure));
                Ok(true)
            };
            let left = self.shrinking.time.saturating_sub(started.elapsed());
            let limits = ShrinkLimits {
                time: if mode == RunMode::ShortLimit {
                    left / 2
                } else {
                    left
                },
                runs: self.shrinking.runs.saturating_sub(runs),
                guesses,
                progress: &progress,
                ..self.shrinking
            };
            let shrunk = shrink(&examiner.domain, &best.candidate, limits, &mut fails)?;
            runs += shrunk.runs;
            let (failure, is_last) = last_confirmed_step(examiner, &steps, mode, &best)?;
            best = failure.unwrap_or(best);
            if is_last || steps.is_empty() || mode == RunMode::Cold {
                return Ok((best, shrunk.shrinking, runs));
            }
        }
        Ok((best, Shrinking::Stopped, runs))
    }

    pub(super) fn present(
        &self,
        examiner: &Examiner,
        input: &Data,
        run: Observation,
    ) -> Result<ReportedInput> {
        let (answer, path) = (run.answer.unwrap_or_default(), examiner.keep(input)?);
        let texts = [input, &run.judged.attempt.output, &answer]
            .map(|data| Excerpt::head(data, EMBED_LIMIT));
        let ready = ReadyCase {
            name: "found".into(),
            options: examiner.domain.options.clone(),
            input: input.clone(),
            answer,
            key: Key::new("found"),
            generated: true,
        };
        let mut case = case_result(examiner.domain.harness, &ready, run.judged);
        let replay = (self.replay)(&path);
        if let Some(evidence) = &mut case.evidence {
            evidence.replay.clone_from(&replay);
        }
        let truncated = texts.iter().any(|excerpt| excerpt.truncated);
        let [input, output, answer] = texts.map(|excerpt| excerpt.text);
        Ok(ReportedInput {
            input,
            output,
            answer,
            verdict: case.verdict,
            path,
            truncated,
            replay,
            saved: None,
            case,
        })
    }

    /// Adds the input to the suite, if that was asked for.
    pub(super) fn saved(
        &self,
        examiner: &Examiner,
        input: &Data,
        run: &Observation,
        label: &str,
    ) -> Result<Option<String>> {
        if !self.save {
            return Ok(None);
        }
        let harness = examiner.domain.harness;
        let answer = match &run.answer {
            Some(answer) => answer.clone(),
            None if examiner.needs_no_answer() => Data::default(),
            None => harness
                .answer(examiner.domain.trial(input, Start::Cold, NEVER))
                .map_err(|error| error.during("the input is not saved, for want of an answer"))?,
        };
        let note = match run.verdict() {
            Verdict::Ac => format!("The slowest input found for {}.", self.solution.name),
            verdict => format!("{} gets {verdict}.", self.solution.name),
        };
        save_found(harness, label, input, &answer, &note).map(|path| Some(shown(&path)))
    }
}

/// A late step of shrinking that cold runs confirm, and whether shrinking again is needless.
/// Shrinking ends on the edge of the fault, where a few stack frames or pages can tip the verdict.
fn last_confirmed_step(
    examiner: &Examiner,
    steps: &[(Data, Observation)],
    mode: RunMode,
    start: &Failure,
) -> Result<(Option<Failure>, bool)> {
    let mut flaky = None;
    let furthest = if mode == RunMode::ShortLimit {
        1
    } else {
        steps.len()
    };
    for back in (0..)
        .map(|power| 1 << power)
        .take_while(|&back| back <= furthest.min(steps.len()))
    {
        let (input, seen) = &steps[steps.len() - back];
        let seen = match mode {
            RunMode::ShortLimit => examiner.fails_like(seen, RunMode::Cold, input, NEVER)?,
            RunMode::Warm | RunMode::Cold => Some(seen.clone()),
        };
        let confirm = |seen| examiner.confirm(Candidate::new(input.clone(), ""), &seen);
        let failure = seen.map_or(Ok(None), confirm)?;
        match failure.filter(|it| it.observation.verdict() == start.observation.verdict()) {
            Some(failure) if start.flaky => {
                return Ok((
                    Some(Failure {
                        flaky: true,
                        ..failure
                    }),
                    true,
                ));
            }
            Some(failure) if !failure.flaky => {
                return Ok((Some(failure), back == 1 || flaky.is_some()));
            }
            failure => flaky = flaky.or(failure),
        }
    }
    let is_final = flaky.is_some();
    Ok((flaky, is_final))
}
