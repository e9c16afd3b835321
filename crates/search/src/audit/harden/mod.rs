//! `judge harden`: adds the test cases that make a suite strongest, within a budget.
//!
//! A search fills a [`Pool`] with inputs, each with its *features*: how the right solutions behave
//! on it, and the bounds that it reaches. The *suspects*, which are mutants and wrong submissions,
//! are then tried on the pool, and catching one is a feature too. Last, one weighted cover chooses
//! the inputs that add the most to the suite's own features.

mod choice;
mod packing;
mod pool;
mod results;
mod suspects;
mod written;

use std::time::{Duration, Instant};

pub use results::*;

use super::context::{AuditContext, Judging};
use super::gaps::Explorer;
use crate::feedback::seed::{self, SEED};
use crate::{Corpus, Dictionary, Domain, Guess, Pacing, SearchLimits, Signals, Sources, timed};
use judge_exec::error::{Error, Result};
use judge_judging::problem::{Problem, Subtask};
use judge_judging::trial::Engine;
use pool::Pool;
use suspects::Suspects;
use written::Written;

/// The most small inputs of a search, unless the user says otherwise.
const DEFAULT_RUNS: u64 = 30_000;
/// The most large inputs for the whole problem, and for each subtask.
const LARGE_RUNS: u64 = 64;
/// How many accepted solutions are traced to guide the search. Each slows it, and a few show most.
const MOST_TRACED: usize = 3;
/// Each round makes small inputs and tries the suspects on them. The next one builds on the inputs
/// that caught the hardest.
const ROUNDS: u64 = 3;
/// The parts of the time for the first round, and the most for the large inputs that follow it.
/// The later rounds share what is left.
const FIRST_ROUND: f64 = 0.25;
const LARGE_INPUTS: f64 = 0.3;
const LARGE_TRIES: f64 = 0.2;
/// The part of a round that goes to making inputs.
const MAKING: f64 = 0.3;

/// The settings of `harden`.
#[derive(Debug, Clone, Copy)]
pub struct Hardening {
    pub seed: u64,
    /// The search ends after about this time or after `runs` inputs, whichever comes first.
    pub budget: Option<Duration>,
    pub runs: Option<u64>,
    /// The most cases and bytes of the whole suite, with its answers.
    pub max_cases: usize,
    pub max_size: u64,
    pub dry_run: bool,
}

impl Hardening {
    /// When a stage that starts now and has this part of the time must end.
    fn deadline(self, part: f64) -> Option<Instant> {
        self.budget.map(|it| Instant::now() + it.mul_f64(part))
    }
}

/// Hardens one problem. `guess` is present if the description of its input was guessed.
pub fn harden(
    engine: &Engine,
    problem: &Problem,
    guess: Option<Guess>,
    plan: Hardening,
) -> Result<ProblemHardening> {
    if problem.cases_dir.is_none() && !plan.dry_run {
        let error = Error::new("this is a package, and `judge` never changes one");
        return Err(error.help("--dry-run shows the cases that it lacks"));
    }
    let written = Written::find(problem)?;
    let judge = |it| timed("judging", || AuditContext::new(engine, it, Judging::All));
    let without_written = written.left_out_of(problem);
    let mut context = judge(&without_written)?;
    let settings = written::settings(&context, plan);
    let is_unchanged = written.were_chosen_under(settings);
    if is_unchanged {
        context = judge(problem)?;
    }

    let domain = Domain::new(&context.harness);
    let narrowed = domain.learn_constraints(context.suite.cases.iter().map(|it| &it.input));
    let drawn_from = domain.under(narrowed.as_ref());
    let accepted = context.accepted.iter().take(MOST_TRACED);
    let programs = Vec::from_iter(accepted.map(|it| it.submission.program.clone()));
    let dictionary = Dictionary::of(&programs);
    let sources = Sources::new(&drawn_from, plan.seed, None, &dictionary)?;
    let guess = guess.map(|it| Guess {
        validated: domain.has_validators(),
        ..it
    });
    check_requirements(&context, &sources, guess.as_ref(), plan.dry_run)?;

    let explorer = Explorer::new(&domain, &sources, programs)?;
    let build = || Suspects::new(&context, plan.seed, plan.deadline(1.0));
    let mut suspects = timed("building mutants", build)?;
    let mut pool = timed("the suite", || Pool::of_suite(&context, &explorer))?;
    if is_unchanged {
        suspects.try_small(&mut pool, None)?;
        suspects.try_large(&mut pool, plan.deadline(1.0))?;
    } else {
        pool.offer(written.candidates(&domain)?)?;
        pool.offer(pool.at_bounds(plan.seed)?)?;
        search(&mut pool, &mut suspects, &sources, plan)?;
        packing::pack_tests(&mut pool, &suspects)?;
    }

    let mut report = ProblemHardening {
        name: problem.name.clone(),
        mutants: suspects.counts(),
        inputs_tried: pool.entries.iter().filter(|it| !it.is_in_suite).count() as u64,
        is_unchanged,
        skipped: [&context.skipped[..], &suspects.skipped].concat(),
        guess,
        ..ProblemHardening::default()
    };
    let choose = || choice::choose(&pool, &suspects, plan, &mut report);
    let chosen = timed("choosing", choose)?;
    let indices = Vec::from_iter(chosen.iter().map(|it| it.0));
    suspects.try_chosen(&mut pool, &indices, plan.deadline(LARGE_TRIES))?;
    report.resisted = choice::resisted(&pool, &suspects, &indices);
    match is_unchanged {
        true => report.kept = problem.cases.len() - without_written.cases.len(),
        false => written.replace(&pool, &chosen, settings, plan.dry_run, &mut report)?,
    }
    Ok(report)
}

/// Fills the pool with small inputs and then large ones, for the whole problem and each subtask.
fn search(
    pool: &mut Pool,
    suspects: &mut Suspects,
    sources: &Sources,
    plan: Hardening,
) -> Result<()> {
    let (domain, dictionary) = (sources.mutator.domain, sources.mutator.dictionary);
    let descriptions = pool.scopes.iter().map(|it| it.group?.description.as_ref());
    let domains = Vec::from_iter(descriptions.map(|it| domain.under(it)));
    let runs = plan.runs.unwrap_or(DEFAULT_RUNS);
    let jobs = domain.harness.engine.settings.jobs;
    let limits = |runs: u64, part: f64| SearchLimits {
        runs,
        deadline: plan.deadline(part / domains.len() as f64),
        ..SearchLimits::new(jobs, plan.runs, None)
    };
    let sources_of = |domain, round: u64| {
        let seed = plan.seed.wrapping_mul(ROUNDS).wrapping_add(round);
        Sources::new(domain, seed, None, dictionary)
    };
    let mut corpora = Vec::from_iter((0..domains.len()).map(|scope| pool.corpus(scope)));
    let started = Instant::now();
    for round in 0..ROUNDS {
        let spent = plan
            .budget
            .map_or(0.0, |it| started.elapsed().div_duration_f64(it));
        let part = match round {
            0 => FIRST_ROUND,
            _ => (1.0 - spent).max(FIRST_ROUND) / (ROUNDS - round) as f64,
        };
        for (domain, corpus) in domains.iter().zip(&mut corpora) {
            let sources = sources_of(domain, round)?;
            let limits = limits(runs.div_ceil(ROUNDS * domains.len() as u64), part * MAKING);
            let grow = || pool.grow(sources.for_small_cases(limits), limits, corpus.clone());
            *corpus = timed("small inputs", grow)?;
        }
        let try_small = || suspects.try_small(pool, plan.deadline(part * (1.0 - MAKING)));
        timed("trying small inputs", try_small)?;
        for index in suspects.rare_catches() {
            keep(&mut corpora[0], &pool.entries[index].candidate);
        }
        if round > 0 {
            continue;
        }
        for (domain, corpus) in domains.iter().zip(&corpora) {
            let sources = sources_of(domain, round)?;
            // The strategies of full size take their turns in order, however long each one takes.
            let limits = SearchLimits {
                pacing: Pacing::Counted,
                ..limits(runs.div_ceil(8).min(LARGE_RUNS), LARGE_INPUTS)
            };
            let grow = || pool.grow(sources.for_large_cases(limits), limits, corpus.clone());
            timed("large inputs", grow)?;
        }
        let try_large = || suspects.try_large(pool, plan.deadline(LARGE_TRIES));
        timed("trying large inputs", try_large)?;
    }
    if pool.entries.iter().all(|it| it.is_in_suite) && !sources.has_draws() {
        return Err(Error::new("no new valid input was found"));
    }
    Ok(())
}

/// Puts an input into the corpus, so that the search tries its neighbours.
fn keep(corpus: &mut Corpus, candidate: &crate::Candidate) {
    let signals = Signals::of(&SEED, vec![seed::signal(candidate, 0)]);
    corpus.add(crate::Candidate::new(candidate.input.clone(), ""), &signals);
}

/// Fails unless new cases can be made, answered and trusted.
fn check_requirements(
    context: &AuditContext,
    sources: &Sources,
    guess: Option<&Guess>,
    dry_run: bool,
) -> Result<()> {
    let harness = &context.harness;
    let problem = harness.problem;
    harness.reference()?;
    if !context.has_reference()
        && let Some(skipped) = context.skipped.first()
    {
        let message = format!("the reference cannot be used: {}", skipped.reason);
        return Err(Error::new(message));
    }
    let has_validators = sources.mutator.domain.has_validators();
    if sources.is_empty() && (!has_validators || problem.cases.is_empty()) {
        return Err(Sources::missing(&problem.root));
    }
    if guess.is_some_and(|it| !it.validated) && !dry_run {
        return Err(Sources::unvalidated(&problem.root).during("no case is written"));
    }
    if let Some(skipped) = harness.skipped_validators().pop() {
        if !dry_run {
            return Err(skipped.during("no case is written"));
        }
        harness.engine.left_undone(&skipped);
    }
    let takes_found = |subtask: &Subtask| subtask.is_open || subtask.lists_found;
    if !problem.subtasks.is_empty() && !problem.subtasks.iter().any(takes_found) {
        let warning = Error::new("no group takes new cases, so none can cost a solution points");
        let help = "give a group a `where`, or add \"found\" to its `cases`";
        harness.engine.warn(&warning.help(help));
    }
    Ok(())
}
