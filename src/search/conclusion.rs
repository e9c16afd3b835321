//! From a failure to its report: confirm it, shrink it, keep it.

use std::time::{Duration, Instant};

use super::examine::{Examiner, Observation, RunMode};
use super::oracle::Patience;
use super::{Candidate, Counterexample, Effort, Exhibit, Shrinking, Stress, StressResult, reduce};
use crate::data::{Data, EMBED_LIMIT, Excerpt};
use crate::error::{Result, shown};
use crate::exec::{Cancel, NEVER, Start, interrupted};
use crate::judging::case_result;
use crate::store::Key;
use crate::suite::{ReadyCase, save_found};
use crate::trial::Trial;
use crate::verdict::{Verdict, show_size};

/// A TLE on an input of up to this many bytes is likely a hang, which a tenth of the time limit
/// shows as well as the whole.
const HANG_BYTES: u64 = 8 << 10;

/// How many of the last steps of shrinking are kept, in case the very last is not borne out.
const STEPS_KEPT: usize = 64;

/// A confirmed failure.
pub(super) struct Find {
    candidate: Candidate,
    observation: Observation,
    flaky: bool,
}

impl Stress<'_> {
    /// Shrinks a find and puts it in the result. Returns how many smaller inputs were tried.
    pub(super) fn conclude(
        &self,
        examiner: &Examiner,
        index: u64,
        original: Find,
        result: &mut StressResult,
    ) -> Result<u64> {
        let (origin, original_bytes) = (
            original.candidate.origin.clone(),
            original.candidate.input.len(),
        );
        let (mut find, shrinking, runs) = self.smallest(examiner, original)?;
        let input = &find.candidate.input;
        if find.observation.answer.is_none() && !examiner.needs_no_answer() && !interrupted() {
            let patience = if self.save {
                Patience::Long
            } else {
                Patience::Brief(Duration::ZERO)
            };
            let trial = Trial {
                start: Start::Cold,
                ..self.sources.trial(input, &interrupted)
            };
            find.observation.answer = examiner.oracle.answer(trial, patience).unwrap_or_default();
        }
        let exhibit = self.exhibit(examiner, input, find.observation.clone())?;
        let found = result.counterexample.insert(Counterexample {
            exhibit,
            index,
            origin,
            original_bytes,
            shrinking,
            flaky: find.flaky,
        });
        found.exhibit.saved = self.saved(examiner, input, &find.observation, "stress")?;
        Ok(runs)
    }

    /// Shrinks with the quickest stand-in for a real run, and falls back on truer ones for as
    /// long as cold runs do not bear its result out.
    fn smallest(&self, examiner: &Examiner, original: Find) -> Result<(Find, Shrinking, u64)> {
        let (model, started) = (original.observation.clone(), Instant::now());
        let may_hang =
            model.verdict() == Verdict::Tle && original.candidate.input.len() <= HANG_BYTES;
        let (mut best, mut runs) = (original, 0);
        for mode in [RunMode::Hasty, RunMode::Warm, RunMode::Cold]
            .into_iter()
            .skip(usize::from(!may_hang))
        {
            let mut steps = Vec::new();
            let mut fails = |input: &Data, cancel: Cancel| {
                let failure = examiner
                    .fails_like(&model, mode, input, cancel)?
                    .filter(|_| !cancel());
                let fails = failure.is_some();
                steps.extend(failure.map(|failure| (input.clone(), failure)));
                if steps.len() > 2 * STEPS_KEPT {
                    steps.drain(..STEPS_KEPT);
                }
                Ok(fails)
            };
            let progress = |runs: u64, bytes: u64| {
                (self.status)(&format!(
                    "shrinking {}: {}, {runs} tried",
                    model.verdict(),
                    show_size(bytes)
                ))
            };
            let time = self.effort.time.saturating_sub(started.elapsed())
                / if mode == RunMode::Hasty { 2 } else { 1 };
            let effort = Effort {
                time,
                runs: self.effort.runs.saturating_sub(runs),
                progress: &progress,
            };
            let reduced = reduce(self.sources, &best.candidate, effort, &mut fails)?;
            runs += reduced.runs;
            let (find, is_last) = last_sound_step(examiner, &steps, mode, &best)?;
            best = find.unwrap_or(best);
            if is_last || steps.is_empty() || mode == RunMode::Cold {
                return Ok((best, reduced.shrinking, runs));
            }
        }
        Ok((best, Shrinking::Stopped, runs))
    }

    pub(super) fn exhibit(
        &self,
        examiner: &Examiner,
        input: &Data,
        observation: Observation,
    ) -> Result<Exhibit> {
        let (answer, path) = (
            observation.answer.unwrap_or_default(),
            examiner.keep(input)?,
        );
        let texts = [input, &observation.judged.attempt.output, &answer]
            .map(|data| Excerpt::head(data, EMBED_LIMIT));
        let truncated = texts.iter().any(|excerpt| excerpt.truncated);
        let options = self.sources.options.clone();
        let ready = ReadyCase {
            name: "found".into(),
            options,
            input: input.clone(),
            answer,
            key: Key::new("found"),
            generated: true,
        };
        let (mut case, replay) = (
            case_result(self.sources.harness, &ready, observation.judged),
            (self.replay)(&path),
        );
        if let Some(evidence) = &mut case.evidence {
            evidence.replay.clone_from(&replay);
        }
        let [input, output, answer] = texts.map(|excerpt| excerpt.text);
        Ok(Exhibit {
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
        let harness = self.sources.harness;
        let answer = match &run.answer {
            Some(answer) => answer.clone(),
            None if examiner.needs_no_answer() => Data::default(),
            None => harness
                .answer(harness.trial(input, &self.sources.options))
                .map_err(|error| error.during("the input is not saved, for want of an answer"))?,
        };
        let note = match run.verdict() {
            Verdict::Ac => format!("The slowest input found for {}.", self.solution.name),
            verdict => format!("{} gets {verdict}.", self.solution.name),
        };
        save_found(harness.problem, label, input, &answer, &note).map(|path| Some(shown(&path)))
    }
}

pub(super) fn confirmed(
    examiner: &Examiner,
    candidate: Candidate,
    seen: &Observation,
) -> Result<Option<Find>> {
    let confirmed = examiner.confirm(&candidate.input, seen)?;
    Ok(confirmed.map(|(observation, flaky)| Find {
        candidate,
        observation,
        flaky,
    }))
}

/// A late step of shrinking that cold runs bear out, and whether it is the very last. Shrinking
/// ends on the edge of the fault, where a few stack frames or pages can tip the verdict.
fn last_sound_step(
    examiner: &Examiner,
    steps: &[(Data, Observation)],
    mode: RunMode,
    start: &Find,
) -> Result<(Option<Find>, bool)> {
    let mut varying = None;
    let backs = std::iter::successors(Some(1), |back| Some(back * 2))
        .take_while(|&back| back <= steps.len());
    for back in backs.take(if mode == RunMode::Hasty {
        1
    } else {
        usize::MAX
    }) {
        let (input, seen) = &steps[steps.len() - back];
        let seen = match mode {
            RunMode::Hasty => examiner.fails_like(seen, RunMode::Cold, input, NEVER)?,
            RunMode::Warm | RunMode::Cold => Some(seen.clone()),
        };
        let find = seen
            .map(|seen| confirmed(examiner, Candidate::new(input.clone(), ""), &seen))
            .transpose()?
            .flatten();
        match find.filter(|find| find.observation.verdict() == start.observation.verdict()) {
            Some(find) if start.flaky => {
                return Ok((
                    Some(Find {
                        flaky: true,
                        ..find
                    }),
                    true,
                ));
            }
            Some(find) if !find.flaky => return Ok((Some(find), back == 1 || varying.is_some())),
            find => varying = varying.or(find),
        }
    }
    let is_final = varying.is_some();
    Ok((varying, is_final))
}
