//! `judge harden`: adds the test cases that an audit shows to be missing.
//!
//! A *goal* is a weakness of the suite that a new case could remove, such as a *mutant* (a right
//! solution with one small fault) that passes every case. A search finds inputs that meet the
//! goals. A few of those that together meet them all are changed to meet more, and then shrunk.
//!
//! A real wrong solution is seldom just one line off, so further cases follow: variants of those
//! inputs, rare random inputs, and cases for *gaps*, the behaviours that no case shows.

mod additions;
mod choice;
mod goal_search;
mod goals;
mod near_miss;
mod rarity;
mod results;
mod variants;

use std::time::Duration;

pub use results::*;

use super::context::{AuditContext, Judging};
use super::gaps::Explorer;
use super::{Sampling, mutants};
use crate::{Dictionary, Domain, Guess, SearchLimits, Sources, timed};
use additions::Additions;
use choice::CaseChoice;
use goals::{GoalSet, Goals};
use judge_exec::error::{Error, Result};
use judge_exec::process::NEVER;
use judge_judging::problem::{Problem, Subtask};
use judge_judging::trial::Engine;
use rarity::RareDraws;
use variants::Variation;

/// The most inputs that a goal is tried on, unless the user says otherwise.
const DEFAULT_RUNS: u64 = 20_000;
/// How many accepted solutions are traced to guide the search. Each slows it, and a few show most.
const MOST_TRACED: usize = 3;

/// The settings of `harden`.
#[derive(Debug, Clone, Copy)]
pub struct Hardening {
    pub sampling: Sampling,
    /// Each search ends after this time or after `runs` inputs, whichever comes first.
    pub budget: Duration,
    pub runs: Option<u64>,
    pub dry_run: bool,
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
    let judge = || AuditContext::new(engine, problem, Judging::All);
    let context = timed("judging", judge)?;
    let domain = Domain::new(&context.harness);
    let seed = plan.sampling.seed;
    let narrowed = domain.learn_constraints(context.suite.cases.iter().map(|it| &it.input));
    let drawn_from = domain.under(narrowed.as_ref());
    // Fail now if there is no reference solution, since new cases need its answers.
    context.harness.reference()?;
    if !context.has_reference()
        && let Some(skipped) = context.skipped.first()
    {
        let message = format!("the reference cannot be used: {}", skipped.reason);
        return Err(Error::new(message));
    }
    let accepted = context.accepted.iter().take(MOST_TRACED);
    let programs = Vec::from_iter(accepted.map(|it| it.submission.program.clone()));
    let dictionary = Dictionary::of(&programs);
    let sources = Sources::new(&drawn_from, seed, None, &dictionary)?;
    if sources.is_empty() && (!domain.has_validators() || problem.cases.is_empty()) {
        return Err(Sources::missing(&problem.root));
    }
    let guess = guess.map(|it| Guess {
        validated: domain.has_validators(),
        ..it
    });
    if guess.as_ref().is_some_and(|it| !it.validated) && !plan.dry_run {
        return Err(Sources::unvalidated(&problem.root).during("no case is written"));
    }
    if let Some(skipped) = context.harness.skipped_validators().pop() {
        if !plan.dry_run {
            return Err(skipped.during("no case is written"));
        }
        engine.left_undone(&skipped);
    }
    let takes_found = |subtask: &Subtask| subtask.is_open || subtask.lists_found;
    if !problem.subtasks.is_empty() && !problem.subtasks.iter().any(takes_found) {
        let warning = Error::new("no group takes new cases, so none can cost a solution points");
        engine.warn(&warning.help("give a group a `where`, or add \"found\" to its `cases`"));
    }

    let outcomes = timed("mutants", || mutants::try_all(&context, plan.sampling))?;
    let goals = Goals::new(&context, &domain, &outcomes)?;
    let runs = plan.runs.unwrap_or(DEFAULT_RUNS);
    // Each search has the whole budget, from its own start.
    let limits = || SearchLimits {
        runs,
        ..SearchLimits::new(goals.jobs(), plan.runs, Some(plan.budget))
    };
    context.stage("exploring", 1);
    let explorer = Explorer::new(&domain, &sources, programs)?;
    // `in_suite` records how the solutions behave on each case, and grows as cases are added.
    let (corpus, mut in_suite) = timed("exploring", || explorer.explore(&context, limits()))?;
    if corpus.inputs().is_empty() {
        return Err(Error::new("the reference finished on none of the inputs"));
    }
    context.stage("drawing rare cases", 1);
    let draws = timed("rare draws", || {
        RareDraws::new(&sources, &explorer, limits())
    })?;
    let search = || goal_search::search_for(&goals, &sources, &corpus, &draws, limits());
    let searched = timed("the search for the goals", search)?;

    let mut additions = Additions {
        goals: &goals,
        sources: &sources,
        dry_run: plan.dry_run,
        added: Vec::new(),
        skipped: [&context.skipped[..], &outcomes.skipped].concat(),
    };
    let mut open = GoalSet::from_iter(0..goals.list.len());
    let mut choice = CaseChoice::new(&goals, &sources, &searched.finds)?;
    while let Some((answered, met)) = timed("choosing a case", || choice.next_case())? {
        let answer = Some(&answered.case.answer);
        in_suite.push(explorer.signals(&answered.candidate, answer, NEVER)?);
        let settles = met.iter().map(|&goal| goals.list[goal].finding.clone());
        additions.add(&answered.case, settles.collect())?;
        open = &open - &met;
    }
    let near_misses = || near_miss::find(&goals, &sources, plan.budget);
    for (answered, finding) in timed("near misses", near_misses)? {
        additions.add(&answered.case, vec![finding])?;
    }
    let variation = Variation {
        goals: &goals,
        sources: &sources,
        explorer: &explorer,
        runs,
    };
    let variants = || variation.find(&searched, &corpus, &in_suite, plan.budget);
    additions.add_extras(timed("variants", variants)?, &mut in_suite)?;
    additions.add_extras(draws.extras(&explorer, &in_suite)?, &mut in_suite)?;
    timed("gaps", || {
        additions.fill_gaps(explorer.gaps(&corpus, &in_suite)?)
    })?;
    timed("families", || additions.add_families(seed))?;
    Ok(ProblemHardening {
        name: problem.name.clone(),
        mutants: outcomes.counts(),
        inputs_tried: searched.tried.iter().copied().max().unwrap_or(0),
        resisted: Vec::from_iter(open.into_iter().map(|goal| Resisted {
            finding: goals.list[goal].finding.clone(),
            inputs_tried: searched.tried[goal],
        })),
        skipped: additions.skipped,
        added: additions.added,
        guess,
    })
}
