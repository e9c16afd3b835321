//! Adds the cases that an audit shows to be missing.
//!
//! Each finding that a case could settle is a goal. The fewest finds of a search that meet them all
//! are made to meet more, and shrunk for as long as they still do. Variants of the finds, rare random
//! inputs and cases for the suite's gaps follow, since a wrong solution is seldom one line off.

mod choice;
mod extension;
mod goals;
mod near_miss;
mod pursuit;
mod rarity;
mod results;
mod variants;

use std::path::Path;
use std::time::Duration;

pub use results::*;

use super::context::{AuditContext, Judging};
use super::gaps::Explorer;
use super::{Sampling, mutants};
use crate::{Dictionary, Domain, Guess, SearchLimits, Sources};
use choice::CaseChoice;
use extension::{Extension, NewCase};
use goals::{GoalSet, Goals};
use judge_exec::data::{EMBED_LIMIT, Excerpt};
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::NEVER;
use judge_judging::problem::{Problem, Subtask};
use judge_judging::suite::save_found;
use judge_judging::trial::{Engine, Harness};
use rarity::RareDraws;
use variants::Variation;

/// The most inputs that a goal is tried on, unless the user says otherwise.
const DEFAULT_RUNS: u64 = 20_000;
/// Each accepted solution that gives feedback slows the search, and the first few show the most.
const MOST_TRACED: usize = 3;
/// The most bytes in an input whose neighbours are tried. One change to a larger one seldom matters.
const LARGEST_INPUT: u64 = 4 << 10;

/// The settings of `harden`.
#[derive(Debug, Clone, Copy)]
pub struct Hardening {
    pub sampling: Sampling,
    /// The search ends at whichever of these comes first.
    pub budget: Duration,
    pub runs: Option<u64>,
    pub dry_run: bool,
}

/// `guess` tells of the problem's description, if that was guessed.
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
    let context = AuditContext::new(engine, problem, Judging::All)?;
    let (domain, seed) = (
        Domain::new(&context.harness, Path::new("")),
        plan.sampling.seed,
    );
    let narrowed = domain.learn_constraints(context.suite.cases.iter().map(|it| &it.input))?;
    let drawn_from = domain.under(narrowed.as_ref());
    context.harness.reference()?;
    if let Some(skipped) = context.skipped.first().filter(|_| !context.has_reference()) {
        return Err(Error::new(format!(
            "the reference cannot be used: {}",
            skipped.reason
        )));
    }
    let accepted = context.accepted.iter().take(MOST_TRACED);
    let programs = Vec::from_iter(accepted.map(|it| it.submission.program.clone()));
    let sources = Sources::new(&drawn_from, seed, None, Dictionary::of(&programs))?;
    if sources.is_empty() && (!domain.has_validators() || problem.cases.is_empty()) {
        return Err(Sources::lack(&problem.root));
    }
    let guess = guess.map(|it| Guess {
        vouched: domain.has_validators(),
        ..it
    });
    if guess.as_ref().is_some_and(|it| !it.vouched) && !plan.dry_run {
        return Err(Sources::lack_of_trust(&problem.root).during("no case is written"));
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
    let outcomes = mutants::try_all(&context, plan.sampling)?;
    let goals = Goals::new(&context, &domain, &outcomes)?;
    let runs = plan.runs.unwrap_or(DEFAULT_RUNS);
    // Each search has the whole budget, from its own start.
    let limits = || SearchLimits {
        runs,
        ..SearchLimits::new(goals.jobs(), plan.runs, Some(plan.budget))
    };
    context.stage("exploring", 1);
    let explorer = Explorer::new(&domain, &sources, programs)?;
    let (corpus, mut shown) = explorer.explore(&context, limits())?;
    if corpus.inputs().is_empty() {
        return Err(Error::new("the reference finished on none of the inputs"));
    }
    context.stage("drawing rare cases", 1);
    let draws = RareDraws::new(&sources, &explorer, limits())?;
    let pursuit = pursuit::pursue(&goals, &sources, &corpus, &draws, seed, limits())?;

    let (mut added, mut open) = (Vec::new(), GoalSet::from_iter(0..goals.list.len()));
    let mut add = |case| plan.add(&context.harness, case).map(|it| added.push(it));
    let label = || "harden".to_owned();
    let mut choice = CaseChoice::new(&goals, &sources, &pursuit.finds)?;
    while let Some((answered, met)) = choice.next_case()? {
        shown.push(explorer.signals(&answered.candidate, Some(&answered.case.answer), NEVER)?);
        let settles = met
            .iter()
            .map(|&goal| goals.list[goal].finding.clone())
            .collect();
        add(NewCase {
            label: label(),
            case: answered.case,
            settles,
        })?;
        open = &open - &met;
    }
    for (answered, finding) in near_miss::find(&goals, &sources, plan.budget)? {
        add(NewCase {
            label: label(),
            case: answered.case,
            settles: vec![finding],
        })?;
    }
    let skipped = [&context.skipped[..], &outcomes.skipped].concat();
    let mut extension = Extension {
        goals: &goals,
        sources: &sources,
        add: &mut add,
        skipped,
    };
    let variation = Variation {
        goals: &goals,
        sources: &sources,
        explorer: &explorer,
        runs,
    };
    let variants = variation.find(&pursuit, &corpus, &shown, plan.budget)?;
    extension.extras(variants, &mut shown)?;
    extension.extras(draws.extras(&explorer, &shown)?, &mut shown)?;
    extension.cover(explorer.gaps(&corpus, &shown)?)?;
    extension.families(seed)?;
    Ok(ProblemHardening {
        name: problem.name.clone(),
        mutants: outcomes.counts(),
        inputs_tried: pursuit.tried.iter().copied().max().unwrap_or(0),
        resisted: Vec::from_iter(open.into_iter().map(|goal| Resisted {
            finding: goals.list[goal].finding.clone(),
            inputs_tried: pursuit.tried[goal],
        })),
        skipped: extension.skipped,
        guess,
        added,
    })
}

impl Hardening {
    /// Each case is written whole as soon as it is ready, so an interruption loses only later ones.
    fn add(
        self,
        harness: &Harness,
        NewCase {
            label,
            case,
            settles,
        }: NewCase,
    ) -> Result<Added> {
        let mut note = "Added by `judge harden`, to settle these findings:".to_owned();
        note.extend(settles.iter().map(|it| format!("\n- {}", it.message)));
        let save = || save_found(harness, &label, &case.input, &case.answer, &note);
        Ok(Added {
            path: (!self.dry_run).then(save).transpose()?.map(|it| shown(&it)),
            input: Excerpt::head(&case.input, EMBED_LIMIT),
            answer: Excerpt::head(&case.answer, EMBED_LIMIT),
            catches: settles,
        })
    }
}
