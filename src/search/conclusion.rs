//! From a failure to its report: confirm it, shrink it, keep it.

use std::time::{Duration, Instant};

use super::examine::{Confirmation, Examiner, Observation, Rigour};
use super::oracle::Patience;
use super::{Counterexample, Effort, Exhibit, Shrinking, Specimen, Stress, StressResult, reduce};
use crate::data::{Data, EMBED_LIMIT, Excerpt};
use crate::exec::{Cancel, NEVER, interrupted};
use crate::fault::{Result, shown};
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
    specimen: Specimen,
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
            original.specimen.origin.clone(),
            original.specimen.input.len(),
        );
        let (mut find, shrinking, runs) = self.smallest(examiner, original)?;
        let input = &find.specimen.input;
        if find.observation.answer.is_none() && !examiner.needs_no_answer() && !interrupted() {
            let patience = if self.save {
                Patience::Long
            } else {
                Patience::Brief(Duration::ZERO)
            };
            let trial = Trial {
                warm: false,
                ..self.supply.trial(input, &interrupted)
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
            model.verdict() == Verdict::Tle && original.specimen.input.len() <= HANG_BYTES;
        let (mut best, mut runs) = (original, 0);
        for rigour in [Rigour::Hasty, Rigour::Warm, Rigour::Cold]
            .into_iter()
            .skip(usize::from(!may_hang))
        {
            let mut steps = Vec::new();
            let mut fails = |input: &Data, cancel: Cancel| {
                let failure = examiner
                    .fails_like(&model, rigour, input, cancel)?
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
                / if rigour == Rigour::Hasty { 2 } else { 1 };
            let effort = Effort {
                time,
                runs: self.effort.runs.saturating_sub(runs),
                progress: &progress,
            };
            let reduced = reduce(self.supply, &best.specimen, effort, &mut fails)?;
            runs += reduced.runs;
            let (find, is_last) = last_sound_step(examiner, &steps, rigour, &best)?;
            best = find.unwrap_or(best);
            if is_last || steps.is_empty() || rigour == Rigour::Cold {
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
        let options = self.supply.options.clone();
        let ready = ReadyCase {
            name: "found".into(),
            options,
            input: input.clone(),
            answer,
            key: Key::new("found"),
            generated: true,
        };
        let (mut case, replay) = (
            case_result(self.supply.harness, &ready, observation.judged, true),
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
        let harness = self.supply.harness;
        let answer = match &run.answer {
            Some(answer) => answer.clone(),
            None if examiner.needs_no_answer() => Data::default(),
            None => harness
                .answer(harness.trial(input, &self.supply.options))
                .map_err(|fault| fault.during("the input is not saved, for want of an answer"))?,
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
    specimen: Specimen,
    seen: &Observation,
) -> Result<Option<Find>> {
    Ok(match examiner.confirm(&specimen.input, seen)? {
        Confirmation::Steady(observation) => Some(Find {
            specimen,
            observation,
            flaky: false,
        }),
        Confirmation::Varying(observation) => Some(Find {
            specimen,
            observation,
            flaky: true,
        }),
        Confirmation::Passes => None,
    })
}

/// A late step of shrinking that cold runs bear out, and whether it is the very last. Shrinking
/// ends on the edge of the fault, where a few stack frames or pages can tip the verdict.
fn last_sound_step(
    examiner: &Examiner,
    steps: &[(Data, Observation)],
    rigour: Rigour,
    start: &Find,
) -> Result<(Option<Find>, bool)> {
    let mut varying = None;
    let backs = std::iter::successors(Some(1), |back| Some(back * 2))
        .take_while(|&back| back <= steps.len());
    for back in backs.take(if rigour == Rigour::Hasty {
        1
    } else {
        usize::MAX
    }) {
        let (input, seen) = &steps[steps.len() - back];
        let seen = match rigour {
            Rigour::Hasty => examiner.fails_like(seen, Rigour::Cold, input, NEVER)?,
            Rigour::Warm | Rigour::Cold => Some(seen.clone()),
        };
        let find = seen
            .map(|seen| confirmed(examiner, Specimen::new(input.clone(), ""), &seen))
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
