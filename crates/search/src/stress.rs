//! `stress` and `shrink`, up to the first failure that a cold run confirms.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::examine::{Examiner, Failure, Observation};
use super::feedback::{cost::COST, time::TIME};
use super::recheck::{Passes, Recheck};
use super::shortfall::{Draws, Effort, too_narrow};
use super::source::{enumeration, own_cases};
use super::tally::{MOST_COUNTED, Tally};
use super::tester::Tester;
use super::variety::Variety;
use super::{
    Candidate, Corpus, Dictionary, Domain, Generator, Guidance, Mode, Oracle, Pacing, Search,
    SearchLimits, ShrinkLimits, Source, Sources, StressResult, Tracers, Wait,
};
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, NEVER, Start, interrupted};
use judge_exec::program::{Origin, Program, Runnable};
use judge_exec::verdict::Verdict;
use judge_judging::run::{counted, milliseconds};
use judge_judging::suite::{Preparation, Suite};
use judge_judging::trial::retime;

/// How long after its budget a search may go on making the inputs of full size that it has not yet
/// tried. Some descriptions are so hard to draw from that it would otherwise never end.
const OVERTIME: Duration = Duration::from_secs(10);

/// A search for the failures of one solution.
pub struct Stress<'a> {
    pub domain: &'a Domain<'a>,
    pub program: &'a Program,
    pub solution: &'a Runnable,
    pub shrinking: ShrinkLimits<'a>,
    /// Whether the find goes into the suite.
    pub save: bool,
    /// Shows progress, in one or more lines.
    pub status: &'a (dyn Fn(&str) + Sync),
    /// The command that runs the solution on the input at a path.
    pub replay: &'a (dyn Fn(&str) -> String + Sync),
}

/// How `stress` searches.
pub struct StressPlan<'a> {
    pub mode: Mode,
    pub guidance: Guidance,
    pub generator: Option<&'a Generator>,
    pub runs: Option<u64>,
    /// It starts once the problem's own cases have been tried.
    pub budget: Option<Duration>,
}

/// Whether the result of a search stands.
#[derive(PartialEq, Eq)]
enum Ending {
    Stands,
    /// Cold runs give other answers than the warm ones did.
    Misled,
}

impl Stress<'_> {
    /// Searches with the seed and the shard that `result` has, and fills in the rest of it.
    pub fn search(&self, plan: &StressPlan, result: &mut StressResult) -> Result<()> {
        if self.search_from(Start::Warm, plan, result)? == Ending::Misled {
            self.search_from(Start::Cold, plan, result)?;
        }
        Ok(())
    }

    fn search_from(
        &self,
        start: Start,
        plan: &StressPlan,
        result: &mut StressResult,
    ) -> Result<Ending> {
        let (domain, harness) = (self.domain, self.domain.harness);
        let oracle = &Oracle::new(harness)?.excusing_crashes();
        result.own_reference = harness.judges_by_answers()
            && (harness.reference()).is_ok_and(|it| it.key == self.solution.key);
        let examiner = &Examiner {
            domain: domain.clone(),
            solution: self.solution,
            oracle,
        };
        let shard = result.shard.unwrap_or(super::Shard::WHOLE);
        let limits = |runs, budget| SearchLimits {
            shard,
            overtime: OVERTIME,
            ..SearchLimits::new(harness.engine.settings.jobs, runs, budget)
        };
        let reference = harness
            .problem
            .reference
            .iter()
            .filter(|_| plan.mode == Mode::Random);
        let programs = Vec::from_iter([self.program].into_iter().chain(reference).cloned());
        let (mut cases, mut narrowed) = (Vec::new(), None);
        if plan.mode != Mode::Exhaustive {
            let suite = Suite::prepare(harness, Preparation::UNCHECKED_INPUTS)?;
            cases = own_cases(domain, &suite)?;
            if plan.generator.is_none() {
                narrowed = domain.learn_constraints(cases.iter().map(|it| &it.input))?;
            }
        }
        // Which inputs were spared would depend on timing, and `--slowest` reports one that passes.
        let drawn_from = &match (plan.mode, plan.runs) {
            (Mode::Random, None) => domain.under(narrowed.as_ref()).sparing_validators(),
            _ => domain.under(narrowed.as_ref()),
        };
        let sources = match plan.mode {
            Mode::Exhaustive => None,
            _ => Some(Sources::new(
                drawn_from,
                result.seed,
                plan.generator,
                Dictionary::of(&programs),
            )?),
        };
        let guided = sources
            .as_ref()
            .filter(|_| plan.guidance == Guidance::Feedback);
        let sample = guided.map_or(Ok(None), Sources::sample)?;
        let pacing = limits(plan.runs, None).pacing;
        let tracers = &Tracers::new(domain, programs, sample, pacing);
        let no_words = Dictionary::default();
        let dictionary = sources
            .as_ref()
            .map_or(&no_words, |it| &it.mutations.dictionary);
        let tester = Tester {
            examiner,
            drawn_from,
            tracers,
            dictionary,
            mode: plan.mode,
            passes: Passes::default(),
            variety: Variety::default(),
            tried: Tally::default(),
            put_off: result.guess.as_ref().map(|_| OnceLock::new()),
        };
        let Some(sources) = &sources else {
            let inputs = vec![enumeration(domain, shard)?];
            let limits = SearchLimits {
                pacing: Pacing::Counted,
                ..limits(plan.runs, plan.budget)
            };
            let search = Search::new(limits, inputs, Corpus::default());
            self.pursue(&tester, &search, start, result)?;
            if self.recheck(&tester, start, result)? == Ending::Misled {
                return Ok(Ending::Misled);
            }
            result.runs = result.runs.saturating_sub(oracle.illegal_inputs());
            result.exhausted = result.counterexample.is_none() && search.is_exhausted();
            self.account_for(plan, &tester, Draws::None, 0, result)?;
            return Ok(Ending::Stands);
        };

        let search = Search::new(
            limits(Some(u64::MAX), None),
            vec![Source::list(&cases)],
            Corpus::default(),
        );
        self.pursue(&tester, &search, start, result)?;
        result.own_cases = result.runs;
        if sources.is_empty() && self.recheck(&tester, start, result)? == Ending::Misled {
            return Ok(Ending::Misled);
        }
        if result.counterexample.is_some() {
            return Ok(Ending::Stands);
        }
        result.runs = 0;
        let compared = result.answers.compared;
        let folder = match &self.program.origin {
            Origin::Path(path) => path.parent().unwrap_or(path),
            _ => &harness.problem.root,
        };
        if sources.is_empty() {
            let lack = Sources::lack(folder);
            return Err(match result.own_cases {
                0 => lack,
                cases => lack.during(format!(
                    "it passes the problem's {}, but no search was made",
                    counted(cases as usize, "case")
                )),
            });
        }
        let limits = limits(plan.runs, plan.budget);
        let mut inputs = match plan.mode {
            Mode::Slowest => sources.for_slowest(),
            _ => sources.for_faults(&limits, plan.guidance),
        };
        inputs.extend(
            narrowed
                .as_ref()
                .and_then(|_| Sources::unnarrowed(domain, result.seed)),
        );
        let search = Search::new(limits, inputs, search.into_corpus());
        tracers.during(|| self.pursue(&tester, &search, start, result))?;
        let draws = if search.has_starved_a_source() {
            Draws::NoneOfFullSize
        } else if sources.has_draws() {
            Draws::Made
        } else {
            Draws::None
        };
        if self.recheck(&tester, start, result)? == Ending::Misled {
            return Ok(Ending::Misled);
        }
        if plan.mode == Mode::Slowest && result.counterexample.is_none() {
            self.report_slowest(examiner, &search.into_corpus(), result)?;
        }
        if let Some(error) = tester.put_off.as_ref().and_then(|it| it.get().cloned()) {
            match result.counterexample {
                Some(_) => harness
                    .engine
                    .warn(&error.during("an input was passed over")),
                None => return Err(error),
            }
        }
        self.account_for(plan, &tester, draws, compared, result)?;
        let is_unvouched = result.guess.as_ref().is_some_and(|it| !it.vouched);
        match is_unvouched
            && result.counterexample.is_none()
            && result.slowest.is_none()
            && !interrupted()
        {
            true => Err(Sources::lack_of_trust(folder).during("no counterexample was found")),
            false => Ok(Ending::Stands),
        }
    }

    /// Shrinks an input that may or may not fail.
    pub fn shrink(&self, candidate: Candidate, result: &mut StressResult) -> Result<()> {
        let oracle = &Oracle::new(self.domain.harness)?;
        let examiner = Examiner {
            domain: self.domain.clone(),
            solution: self.solution,
            oracle,
        };
        let trial = self
            .domain
            .trial(&candidate.input, Start::Cold, &interrupted);
        let run = examiner.examine(trial, |_| oracle.answer(trial, Wait::Insist));
        result.answers = oracle.answers();
        if oracle.illegal_inputs() > 0 {
            return Err(Error::new(
                "invalid input: `skip-answer` rules out its answer",
            ));
        }
        if !interrupted()
            && let Some(seen) = examiner.failure(run?, trial)?
            && let Some(failure) = examiner.confirm(candidate, &seen)?
        {
            result.runs = self.conclude(&examiner, 0, failure, Start::Warm, result)?;
        }
        Ok(())
    }

    /// Holds a search that found nothing against what it was meant to do.
    fn account_for(
        &self,
        plan: &StressPlan,
        tester: &Tester,
        draws: Draws,
        compared_before: u64,
        result: &mut StressResult,
    ) -> Result<()> {
        if result.counterexample.is_some() || interrupted() {
            return Ok(());
        }
        if let Some(crash) = tester.examiner.oracle.unexcused_crash() {
            return Err(tester.examiner.about(&crash.input, crash.error));
        }
        let different = tester.tried.different();
        let has_repeats = different < MOST_COUNTED && (different as u64) < result.runs;
        result.different_runs = has_repeats.then_some(different);
        let shards = result.shard.map_or(1, |shard| shard.count);
        let effort = Effort {
            planned_runs: plan.runs.map(|runs| runs / shards),
            compared_before,
            domain: self.domain,
            draws,
            different,
        };
        if let Some(lack) = effort.lack_of_tests(result, || self.why_unanswered()) {
            return Err(lack);
        }
        result.shortfalls = effort.shortfalls(result);
        if let Some(guess) = &result.guess {
            result.shortfalls.extend(too_narrow(self.domain, guess)?);
        }
        let harness = self.domain.harness;
        // `--exhaustive` leaves out the problem's own cases, which may have other answers.
        let has_seen_all = plan.mode != Mode::Exhaustive || harness.problem.cases.is_empty();
        if has_seen_all
            && harness.judges_by_answers()
            && let Ok(reference) = harness.reference()
        {
            if let Some(silence) = tester.variety.silence(harness, &reference) {
                return Err(silence);
            }
            if !result.own_reference {
                let sameness = tester.variety.sameness(harness, &reference);
                result.shortfalls.extend(sameness);
            }
        }
        Ok(())
    }

    fn why_unanswered(&self) -> Error {
        let harness = self.domain.harness;
        match (harness.reference(), &harness.problem.skip_answer) {
            (Err(lack), _) => lack,
            (Ok(_), Some(_)) => Error::new(
                "the reference was too slow for every input, or `skip-answer` ruled it out",
            ),
            (Ok(_), None) => Error::new("the reference finished on none of the new inputs")
                .help("it may hang; if it is only slow, make the inputs smaller"),
        }
    }

    /// Runs a search to its end, or to a counterexample, which it shrinks.
    fn pursue(
        &self,
        tester: &Tester,
        search: &Search<Observation>,
        start: Start,
        result: &mut StressResult,
    ) -> Result<()> {
        let found = self.first_failure(tester, search, start, result);
        result.answers = tester.examiner.oracle.answers();
        if let Some((index, failure)) = found? {
            let examiner = tester.examiner.for_input(&failure.candidate);
            self.conclude(&examiner, index, failure, start, result)?;
        }
        Ok(())
    }

    /// Tries some passes of a warm search that found nothing again cold, and shrinks one that fails.
    fn recheck(&self, tester: &Tester, start: Start, result: &mut StressResult) -> Result<Ending> {
        if start == Start::Cold || result.counterexample.is_some() {
            return Ok(Ending::Stands);
        }
        match tester.passes.recheck(tester.examiner)? {
            Recheck::Agrees => {}
            Recheck::Disagrees => return Ok(Ending::Misled),
            Recheck::Fails(failure) => {
                let examiner = tester.examiner.for_input(&failure.candidate);
                self.conclude(&examiner, result.runs, *failure, Start::Cold, result)?;
            }
        }
        Ok(Ending::Stands)
    }

    /// The lowest case whose failure a cold run confirms.
    fn first_failure(
        &self,
        tester: &Tester,
        search: &Search<Observation>,
        mut start: Start,
        result: &mut StressResult,
    ) -> Result<Option<(u64, Failure)>> {
        let started = Instant::now();
        let progress = |runs: u64| {
            let rate = runs as f64 / started.elapsed().as_secs_f64();
            (self.status)(&format!(
                "searching: {}, {rate:.0} a second",
                counted(runs as usize, "case")
            ));
        };
        loop {
            let test =
                |candidate: &Candidate, cancel: Cancel| tester.test(candidate, start, cancel);
            let find = search.next_find(&test, &progress)?;
            (result.runs, result.elapsed_ms) = (search.runs(), milliseconds(started.elapsed()));
            let Some(find) = find else {
                return Ok(None);
            };
            let examiner = tester.examiner.for_input(&find.candidate);
            if !examiner.is_valid_cold(&find.candidate)? {
                continue;
            }
            if let Some(failure) = examiner.confirm(find.candidate, &find.found)? {
                return Ok(Some((find.index, failure)));
            }
            // Unless it was a matter of time, some program behaves differently when it is forked.
            if find.found.verdict() != Verdict::Tle {
                start = Start::Cold;
            }
        }
    }

    /// Times the slowest and the costliest inputs of the corpus again, and reports the slowest.
    fn report_slowest(
        &self,
        examiner: &Examiner,
        corpus: &Corpus,
        result: &mut StressResult,
    ) -> Result<()> {
        let mut finalists = Vec::new();
        let costliest = corpus.ranked(&COST).into_iter().take(1);
        for Candidate { input, .. } in corpus.ranked(&TIME).into_iter().chain(costliest) {
            let trial = self.domain.trial(input, Start::Cold, NEVER);
            if !examiner.has_legal_answer(trial)? {
                continue;
            }
            let judged = retime(|| Ok(examiner.observe(trial, None)?.judged))?;
            finalists.push((
                input,
                Observation {
                    judged,
                    answer: None,
                },
            ));
        }
        if let Some((input, run)) = finalists.into_iter().max_by_key(|(_, run)| run.cpu()) {
            let shown = result
                .slowest
                .insert(self.present(examiner, input, run.clone())?);
            shown.saved = self.saved(examiner, input, &run, "slowest")?;
        }
        Ok(())
    }
}
