//! From a confirmed failure, or the slowest input, to its report.

use std::time::Duration;

use super::confirm::Failure;
use super::minimize::minimize;
use super::plan::Stress;
use super::tester::{Run, Tester};
use crate::candidate::digest;
use crate::feedback::{time::TIME, work::WORK};
use crate::{
    Answer, Candidate, Corpus, Counterexample, Mode, ReportedInput, Shrinking, StressResult, Wait,
    timed,
};
use judge_exec::data::{Data, EMBED_LIMIT, Excerpt};
use judge_exec::error::{Result, shown};
use judge_exec::process::{Breach, NEVER, Start, interrupted};
use judge_exec::store::Key;
use judge_exec::verdict::{Verdict, show_size};
use judge_judging::run::{case_result, locate_crash, name_failed_test};
use judge_judging::suite::{ReadyCase, save_found};
use judge_judging::trial::retime;

/// How many random edits in a row may gain nothing, in a language that starts slowly. A fault that
/// the search met at once shows on many inputs, so it gets this many, and one more for each case
/// that the search needed.
const FEWEST_EDITS: u64 = 80;
/// The upper bound on that number. Python takes about a second for this many runs.
const MOST_EDITS: u64 = 300;
/// How much of the best input so far a terminal shows.
const PREVIEW_BYTES: usize = 400;

/// A confirmed failure, and how it was met.
pub struct Found {
    pub failure: Failure,
    /// The number of its case.
    pub index: u64,
    /// Cold if warm runs do not show it.
    pub start: Start,
    /// The input as it was met, and how shrinking ended, if that is over already.
    pub shrunk_from: Option<(Candidate, Shrinking)>,
}

impl Found {
    pub fn new(failure: Failure, index: u64, start: Start) -> Self {
        Found {
            failure,
            index,
            start,
            shrunk_from: None,
        }
    }
}

impl Stress<'_> {
    /// Shrinks a failure, and puts it in the result.
    pub(super) fn report_failure(
        &self,
        tester: &Tester,
        found: Found,
        result: &mut StressResult,
    ) -> Result<()> {
        let original = found
            .shrunk_from
            .as_ref()
            .map_or(&found.failure.candidate, |it| &it.0)
            .clone();
        // A hang is shrunk before it is confirmed, so its original has had no cold run.
        let original_run = found
            .shrunk_from
            .is_none()
            .then(|| found.failure.run.clone());
        let tester = &tester.for_input(&original);
        let verdict = found.failure.run.verdict();
        let progress = |runs: u64, best: &Data| {
            let size = show_size(best.len());
            let text = Excerpt::head(best, PREVIEW_BYTES).text;
            (self.status)(&format!(
                "{verdict} on this input of {size}; shrinking, {runs} tried\n{text}"
            ));
        };
        let is_shrink_command = result.mode == Some(Mode::Shrink);
        let mut limits = self.shrinking;
        limits.progress = &progress;
        if !self.solution.is_native && !is_shrink_command {
            limits.edits = found.index.saturating_add(FEWEST_EDITS).min(MOST_EDITS);
        }
        let (mut failure, shrinking, runs) = match found.shrunk_from {
            Some((_, shrinking)) => (found.failure, shrinking, 0),
            // Each step would take more than a time limit. That is left to `judge shrink`.
            None if verdict == Verdict::Tle && self.shrinking.is_brisk() => {
                (found.failure, Shrinking::Stopped, 0)
            }
            None => timed("shrinking", || {
                minimize(tester, found.failure, found.start, limits)
            })?,
        };
        if is_shrink_command {
            result.runs = runs;
        }

        let input = &failure.candidate.input;
        if failure.run.answer.is_none() && !tester.needs_no_answer() && !interrupted() {
            failure.run.answer = self.late_answer(tester, input);
        }
        let shrunk = digest(input)? != digest(&original.input)?;
        let was_given = original.is_own_case() || is_shrink_command;
        let is_doubtful = shrunk && self.has_guess && !tester.domain.has_validators();
        let mut legal = None;
        if was_given && is_doubtful {
            legal = self.present_original(tester, &original.input, original_run)?;
        }
        let mut shown = self.present(tester, input, failure.run.clone())?;
        if self.locates_crash {
            let trial = tester.domain.trial(input, Start::Cold, NEVER);
            locate_crash(
                self.harness,
                self.program,
                self.solution,
                trial,
                &mut shown.case,
            );
        }
        let counterexample = result.counterexample.insert(Counterexample {
            shown,
            index: found.index,
            original_bytes: original.input.len(),
            origin: original.origin,
            shrinking,
            flaky: failure.flaky,
            shrunk,
            given: was_given && !shrunk,
            original: legal,
        });
        counterexample.shown.saved = self.save(tester, input, &failure.run, "stress")?;
        Ok(())
    }

    /// The input that shrinking started from, if a cold run fails on it. Without such a `run`, it
    /// makes one.
    fn present_original(
        &self,
        tester: &Tester,
        input: &Data,
        run: Option<Run>,
    ) -> Result<Option<ReportedInput>> {
        let run = match run {
            Some(run) => run,
            None => tester.rerun(tester.domain.trial(input, Start::Cold, &interrupted), None)?,
        };
        let was_cancelled = run.judged.attempt.outcome.breach == Some(Breach::Cancelled);
        if was_cancelled || run.judged.ruling.accepts() {
            return Ok(None);
        }
        self.present(tester, input, run).map(Some)
    }

    /// The answer to show beside a crash or a broken limit, which needed none to be found.
    fn late_answer(&self, tester: &Tester, input: &Data) -> Option<Data> {
        let wait = if self.save {
            Wait::Long
        } else if self.shrinking.is_brisk() && input.len() > EMBED_LIMIT as u64 {
            // Not even the input is shown whole, so this is not worth a wait.
            return None;
        } else {
            Wait::Brief(Duration::ZERO)
        };
        let trial = tester.domain.trial(input, Start::Cold, &interrupted);
        let warning = match tester.reference.cold_answer(trial, wait) {
            Ok(Answer::Crashed(crash)) => crash.error.during("the counterexample has no answer"),
            Ok(answer) => return answer.given(),
            // The input may be illegal, or the machine may lack what both programs need.
            Err(error) => error.during("the solution may not be at fault"),
        };
        if !interrupted() {
            self.harness.engine.warn(&warning);
        }
        None
    }

    /// Times the slowest inputs of the corpus again, and the one with most work. The slowest of
    /// them goes in the result.
    pub(super) fn report_slowest(
        &self,
        tester: &Tester,
        corpus: &Corpus,
        result: &mut StressResult,
    ) -> Result<()> {
        let mut finalists = Vec::new();
        let most_work = corpus.ranked(&WORK).into_iter().take(1);
        for candidate in corpus.ranked(&TIME).into_iter().chain(most_work) {
            let trial = tester.domain.trial(&candidate.input, Start::Cold, NEVER);
            let may_be_illegal = self.harness.problem.skip_answer.is_some();
            if may_be_illegal && tester.brief_answer(trial)?.given().is_none() {
                continue;
            }
            let judged = retime(|| Ok(tester.rerun(trial, None)?.judged))?;
            finalists.push((
                &candidate.input,
                Run {
                    judged,
                    answer: None,
                },
            ));
        }
        if let Some((input, run)) = finalists.into_iter().max_by_key(|(_, run)| run.cpu()) {
            let reported = self.present(tester, input, run.clone())?;
            let reported = result.slowest.insert(reported);
            reported.saved = self.save(tester, input, &run, "slowest")?;
        }
        Ok(())
    }

    fn present(&self, tester: &Tester, input: &Data, run: Run) -> Result<ReportedInput> {
        let answer = run.answer.unwrap_or_default();
        let path = tester.keep(input)?;
        let texts = [input, &run.judged.attempt.output, &answer];
        let texts = texts.map(|text| Excerpt::head(text, EMBED_LIMIT));
        let ready = ReadyCase {
            name: "found".into(),
            options: tester.domain.options.clone(),
            input: input.clone(),
            answer,
            key: Key::new("found"),
            generated: true,
        };
        let mut case = case_result(self.harness, &ready, run.judged);
        name_failed_test(self.harness, &ready, &mut case);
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

    /// Adds the input to the suite, if that was asked for, and returns its path there.
    fn save(
        &self,
        tester: &Tester,
        input: &Data,
        run: &Run,
        label: &str,
    ) -> Result<Option<String>> {
        if !self.save {
            return Ok(None);
        }
        let answer = match &run.answer {
            Some(answer) => answer.clone(),
            None if tester.needs_no_answer() => Data::default(),
            None => (self.harness)
                .answer(tester.domain.trial(input, Start::Cold, NEVER))
                .map_err(|error| error.during("the input is not saved, for want of an answer"))?,
        };
        let note = match run.verdict() {
            Verdict::Ac => format!("The slowest input found for {}.", self.solution.name),
            verdict => format!("{} gets {verdict}.", self.solution.name),
        };
        let path = save_found(self.harness, label, input, &answer, &note)?;
        Ok(Some(shown(&path)))
    }
}
