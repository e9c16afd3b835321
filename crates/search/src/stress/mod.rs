//! `stress` and `shrink`, phase by phase.

mod conclusion;
mod confirm;
mod minimize;
mod plan;
mod screen;
mod shortfall;
mod tester;
mod variety;

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub use plan::{Stress, StressPlan};

use crate::source::{enumeration, own_cases};
use crate::{
    Candidate, Corpus, Counterexample, Dictionary, Domain, Guidance, Mode, Pacing, Reference,
    Search, SearchLimits, Source, Sources, StressResult, Tracers, timed,
};
use conclusion::Found;
use confirm::{Recheck, confirm};
use judge_exec::error::{Error, Result};
use judge_exec::process::{Cancel, NEVER, Start, interrupted};
use judge_exec::program::Origin;
use judge_exec::verdict::Verdict;
use judge_judging::run::{Shard, counted, milliseconds};
use minimize::shrink_hang;
use screen::{Notes, Screen};
use shortfall::Effort;
use tester::{AnswerFrom, Outcome, Run, Tester};

/// How long after its budget a search may go on making the inputs of full size that it has not yet
/// tried. Some descriptions are so hard to draw from that it would otherwise never end.
const OVERTIME: Duration = Duration::from_secs(10);

/// One part in this many of a search goes to inputs that break the guesses of its description.
const BEYOND_SHARE: u32 = 4;

/// Whether the result of a search stands.
enum Ending {
    Stands,
    /// Cold runs give other answers than the warm ones did.
    Misled,
}

impl Stress<'_> {
    /// Searches for a failure, and shrinks it. After an error or Ctrl-C, the result tells how far
    /// it got.
    ///
    /// A guess never fences the search. What only the cases suggest is kept at first, since those
    /// inputs are the likeliest to be legal, and is then broken on purpose.
    pub fn search(&self, plan: &StressPlan) -> StressResult {
        let loose = plan.guess.and_then(|it| it.loose.as_ref());
        if loose.is_none() || plan.mode != Mode::Random {
            return self.search_within(plan);
        }
        let beyond = StressPlan {
            runs: plan.runs.map(|it| it / u64::from(BEYOND_SHARE)),
            budget: plan.budget.map(|it| it / BEYOND_SHARE),
            description: loose,
            ..*plan
        };
        let mut result = self.search_within(&StressPlan {
            runs: plan.runs.zip(beyond.runs).map(|(all, later)| all - later),
            budget: plan
                .budget
                .zip(beyond.budget)
                .map(|(all, later)| all - later),
            ..*plan
        });
        if result.counterexample.is_some() || interrupted() {
            return result;
        }
        // Many of these inputs are illegal, so only a counterexample among them is of interest.
        let later = self.search_within(&beyond);
        result.counterexample = later.counterexample.map(|found| Counterexample {
            index: found.index + result.runs,
            ..found
        });
        if result.counterexample.is_some() {
            result.error = later.error;
            result.shortfalls.clear();
        }
        result.runs += later.runs;
        result.different_runs = None;
        result.elapsed_ms += later.elapsed_ms;
        result.answers = result.answers.joined(later.answers);
        result
    }

    fn search_within(&self, plan: &StressPlan) -> StressResult {
        let mut result = StressResult {
            mode: Some(plan.mode),
            seed: plan.seed,
            shard: plan.shard,
            own_reference: self.harness.judges_by_answers()
                && (self.harness.reference()).is_ok_and(|it| it.key == self.solution.key),
            ..StressResult::default()
        };
        let mut ending = self.search_from(Start::Warm, plan, &mut result);
        if let Ok(Ending::Misled) = ending {
            ending = self.search_from(Start::Cold, plan, &mut result);
        }
        result.error = ending.err();
        result
    }

    /// Shrinks the input in a file, if the solution fails on it.
    pub fn shrink(&self, path: &Path) -> StressResult {
        let mut result = StressResult::default();
        result.error = self.shrink_file(path, &mut result).err();
        result
    }

    fn search_from(
        &self,
        start: Start,
        plan: &StressPlan,
        result: &mut StressResult,
    ) -> Result<Ending> {
        let harness = self.harness;
        let reference = &Reference::new(harness)?;
        let mut tester = self.tester(reference);
        tester.domain = tester.domain.under(plan.description);
        let tester = &tester;
        let domain = &tester.domain;

        // Gather what there is to make inputs from. `--exhaustive` needs only the description.
        let is_exhaustive = plan.mode == Mode::Exhaustive;
        let mut programs = vec![self.program.clone()];
        if plan.mode == Mode::Random {
            programs.extend(harness.problem.reference.clone());
        }
        let dictionary = &Dictionary::of(&programs);
        let mut cases = Vec::new();
        let mut narrowed = None;
        if !is_exhaustive {
            cases = own_cases(domain)?;
            if plan.generator.is_none() {
                narrowed = domain.learn_constraints(cases.iter().map(|it| &it.input));
            }
        }
        let mut drawn_from = domain.under(narrowed.as_ref());
        // Which inputs skip the validators depends on timing, which a counted search must not.
        // `--slowest` reports an input that passes, and no failure would prompt a look at it.
        if plan.mode == Mode::Random && plan.runs.is_none() && plan.uses("trust") {
            drawn_from.trust = Some(Default::default());
        }
        let mut sources = None;
        let mut sample = None;
        if !is_exhaustive {
            let new = Sources::new(&drawn_from, plan.seed, plan.generator, dictionary)?;
            let sources = sources.insert(new);
            if narrowed.is_some() {
                sources.add_unnarrowed(domain);
            }
            if plan.guidance == Guidance::Feedback {
                sample = sources.sample()?;
            }
        }
        let has_no_source = sources.as_ref().is_some_and(Sources::is_empty);
        let screen = &Screen {
            plan,
            tester,
            drawn_from: &drawn_from,
            tracers: &Tracers::new(domain, programs, sample, self.limits(plan).pacing),
            dictionary,
            notes: Notes::default(),
        };

        // Try the problem's own cases. They count towards neither the runs nor the budget.
        let all_cases = SearchLimits {
            runs: u64::MAX,
            deadline: None,
            pacing: Pacing::Counted,
            ..self.limits(plan)
        };
        let list = vec![Source::list("OwnCases", &cases)];
        let search = Search::new(all_cases, list, Corpus::default());
        let mut found = self.first_failure("the own cases", screen, &search, start, result)?;
        let mut corpus = search.finish();
        result.own_cases = result.runs;
        let mut effort = Effort {
            screen,
            compared_before: result.answers.compared,
            has_draws: sources.as_ref().is_some_and(Sources::has_draws),
            lacks_full_size: false,
        };

        // Search among new inputs.
        if found.is_none() && !has_no_source {
            result.runs = 0;
            let limits = self.limits(plan);
            let mut list = match &sources {
                None => vec![enumeration(domain, limits.shard)?],
                Some(sources) if plan.mode == Mode::Slowest => sources.for_slowest(limits),
                Some(sources) => sources.for_faults(limits, plan.guidance),
            };
            list.retain(|source| plan.uses(&source.name));
            let search = Search::new(limits, list, corpus).skipping_repeats(&reference.cache);
            let run = || self.first_failure("the search", screen, &search, start, result);
            found = screen.tracers.built_beside(run)?;
            effort.lacks_full_size = search.has_starved_a_source();
            if is_exhaustive {
                result.exhausted = search.is_exhausted();
                let illegal = screen.notes.illegal.load(Relaxed);
                result.runs = result.runs.saturating_sub(illegal);
            }
            corpus = search.finish();
        }

        // Before success is reported, try some passes again cold.
        if found.is_none() && start == Start::Warm {
            match timed("the cold recheck", || screen.notes.passes.recheck(tester))? {
                Recheck::Agrees => {}
                Recheck::Disagrees => return Ok(Ending::Misled),
                Recheck::Fails(failure) => {
                    found = Some(Found::new(*failure, result.runs, Start::Cold));
                }
            }
        }

        let deferred = screen.notes.deferred.get().cloned();
        if let Some(found) = found {
            result.exhausted = false;
            self.report_failure(tester, found, result)?;
            if let Some(error) = deferred {
                harness
                    .engine
                    .warn(&error.during("an input was passed over"));
            }
            return Ok(Ending::Stands);
        }

        // Nothing was found. That is a success only if enough was tested.
        if has_no_source {
            result.runs = 0;
            return Err(self.no_source(result.own_cases));
        }
        if plan.mode == Mode::Slowest {
            self.report_slowest(tester, &corpus, result)?;
        }
        if let Some(error) = deferred {
            return Err(error);
        }
        if !interrupted() {
            effort.assess(result)?;
        }
        Ok(Ending::Stands)
    }

    /// Runs a search up to the lowest case whose failure cold runs confirm, or else to its end.
    fn first_failure(
        &self,
        phase: &str,
        screen: &Screen,
        search: &Search<Run>,
        start: Start,
        result: &mut StressResult,
    ) -> Result<Option<Found>> {
        let started = Instant::now();
        let progress = |runs: u64| {
            let rate = runs as f64 / started.elapsed().as_secs_f64();
            let cases = counted(runs as usize, "case");
            (self.status)(&format!("searching: {cases}, {rate:.0} a second"));
        };
        let mut screening = start;
        loop {
            let test =
                |candidate: &Candidate, cancel: Cancel| screen.test(candidate, screening, cancel);
            let find = timed(phase, || search.next_find_with_progress(&test, &progress));
            result.answers = screen.tester.reference.counts();
            result.runs = search.runs();
            result.elapsed_ms = milliseconds(started.elapsed());
            let Some(find) = find? else {
                return Ok(None);
            };

            // The validators run cold too. A case of the suite meets them only here.
            let tester = &screen.tester.for_input(&find.candidate);
            let input = &find.candidate.input;
            if let Some(objection) = tester.domain.objection(input, Start::Cold, NEVER)? {
                let origin = &find.candidate.origin;
                let activity = format!("an input from {origin} is invalid, and is left out");
                self.harness.engine.left_undone(&objection.during(activity));
                continue;
            }
            if find.found.verdict() == Verdict::Tle && self.shrinking.is_brisk() {
                let shrink = || shrink_hang(tester, &find.candidate, self.shrinking);
                if let Some((failure, shrinking, _)) = timed("shrinking a hang", shrink)? {
                    let mut found = Found::new(failure, find.index, start);
                    found.shrunk_from = Some((find.candidate, shrinking));
                    return Ok(Some(found));
                }
            }
            let cold_runs = || confirm(tester, find.candidate.clone(), &find.found);
            if let Some(failure) = timed("cold confirmation", cold_runs)? {
                return Ok(Some(Found::new(failure, find.index, start)));
            }
            let verdict = find.found.verdict();
            if verdict == Verdict::Tle {
                continue;
            }
            // Some program behaves differently when it is warm, or fails only now and then. Go on
            // with a fork for each case, and if this happens again, with cold starts.
            let engine = self.harness.engine;
            if !engine.executor.allow_runs_in_place(false) {
                screening = Start::Cold;
            }
            let warning = Error::new(format!(
                "a warm run got {verdict}, but no cold run on that input did"
            ));
            let help = "the solution may depend on chance, or on memory that it never set";
            engine.warn(&tester.with_input(input, warning.help(help)));
        }
    }

    fn shrink_file(&self, path: &Path, result: &mut StressResult) -> Result<()> {
        let reference = &Reference::new(self.harness)?;
        let tester = &self.tester(reference);
        let candidate = tester.domain.read(path)?;
        let trial = tester
            .domain
            .trial(&candidate.input, Start::Cold, &interrupted);
        let failure = match tester.test(trial, AnswerFrom::Reference) {
            _ if interrupted() => None,
            Err(error) => return Err(error),
            Ok(Outcome::Illegal) => {
                return Err(Error::new(
                    "invalid input: `skip-answer` rules out its answer",
                ));
            }
            Ok(Outcome::Failed(run)) => confirm(tester, candidate, &run)?,
            Ok(_) => None,
        };
        result.answers = reference.counts();
        result.mode = Some(Mode::Shrink);
        let Some(failure) = failure else {
            return Ok(());
        };
        self.report_failure(tester, Found::new(failure, 0, Start::Warm), result)
    }

    fn tester<'t>(&'t self, reference: &'t Reference) -> Tester<'t> {
        let mut domain = Domain::new(self.harness);
        domain.options = self.options.clone();
        Tester {
            domain,
            solution: self.solution,
            reference,
        }
    }

    /// The budget starts with this call.
    fn limits(&self, plan: &StressPlan) -> SearchLimits {
        let settings = &self.harness.engine.settings;
        let mut limits = SearchLimits::new(settings.jobs, plan.runs, plan.budget);
        limits.shard = plan.shard.unwrap_or(Shard::WHOLE);
        limits.overtime = OVERTIME.mul_f64(settings.time_multiplier);
        if plan.mode == Mode::Exhaustive {
            limits.pacing = Pacing::Counted;
        }
        limits
    }

    /// Where a description may lie that the user forgot to name.
    fn folder(&self) -> &Path {
        match &self.program.origin {
            Origin::Path(path) => path.parent().unwrap_or(path),
            _ => &self.harness.problem.root,
        }
    }

    fn no_source(&self, own_cases: u64) -> Error {
        let error = Sources::missing(self.folder());
        if own_cases == 0 {
            return error;
        }
        let cases = counted(own_cases as usize, "case");
        error.during(format!(
            "it passes the problem's {cases}, but no search was made"
        ))
    }
}
