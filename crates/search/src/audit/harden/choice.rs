//! Chooses the inputs of the pool that add the most to the suite, within its budget.
//!
//! Each feature has a worth, which is higher for a rarer one. A further case with the same feature
//! is worth less and less. The choice is greedy, by worth for each part of the budget.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::pool::{Entry, Feature, Pool};
use super::suspects::{EASY, Suspects};
use super::{Hardening, ProblemHardening, Resisted};
use crate::audit::cover::GreedyCover;
use crate::audit::{Finding, FindingKind, gaps};
use crate::feedback::loops::LOOPS;
use judge_exec::error::{Error, Result};
use judge_exec::process::Start;

/// The worth of catching a suspect or reaching a bound that the suite misses.
const REQUIRED: f64 = 1e5;
/// The worth of all corners together, however many names there are.
const ALL_CORNERS: f64 = 150.0;
/// A behaviour is rare if fewer than one input in this many shows it.
const RARE: f64 = 5.0;
/// How many inputs [`ranked`] puts in order. The others follow as they are.
const RANKED: usize = 300;

/// A new case: its index in the pool, and the findings that it settles.
pub type Chosen = (usize, Vec<Finding>);

/// A feature within a scope.
type Goal = (usize, Feature);

/// The goals that some entries of the pool meet.
struct Goals {
    list: Vec<Goal>,
    /// How many of the entries meet each goal.
    counts: Vec<usize>,
    /// For each entry, the indices of its goals.
    sets: Vec<Vec<usize>>,
    corner_worth: f64,
}

impl Goals {
    fn of(entries: &[&Entry]) -> Self {
        let mut best = HashMap::<Goal, u64>::new();
        for entry in entries {
            for (&scope, &(feature, value)) in pairs(&entry.scopes, &entry.values) {
                let highest = best.entry((scope, feature)).or_default();
                *highest = value.max(*highest);
            }
        }
        let mut places = HashMap::new();
        let (mut list, mut counts) = (Vec::new(), Vec::new());
        let mut set_of = |entry: &&Entry| {
            let own = pairs(&entry.scopes, &entry.features).map(|(scope, it)| (*scope, *it));
            // A catch and a bound have their scope in them.
            let own = own
                .filter(|it| it.0 == 0 || !matches!(it.1, Feature::Catch(_) | Feature::Bound(_)));
            let values = pairs(&entry.scopes, &entry.values);
            let near_best = values.filter_map(|(&scope, &(feature, value))| {
                let best = best[&(scope, feature)];
                (value >= best - best / 4).then_some((scope, feature))
            });
            let mut set = Vec::from_iter(own.chain(near_best).map(|goal| {
                *places.entry(goal).or_insert_with(|| {
                    list.push(goal);
                    counts.push(0);
                    list.len() - 1
                })
            }));
            set.sort_unstable();
            set.dedup();
            set.iter().for_each(|&goal| counts[goal] += 1);
            set
        };
        let sets = entries.iter().map(&mut set_of).collect();
        let is_corner = |it: &&Goal| matches!(it.1, Feature::Corner(_));
        let corner_worth = (ALL_CORNERS / list.iter().filter(is_corner).count() as f64).min(3.0);
        Goals {
            list,
            counts,
            sets,
            corner_worth,
        }
    }

    /// How unusual it is to meet a goal, from 1 up.
    fn rarity(&self, goal: usize) -> f64 {
        self.sets.len() as f64 / self.counts[goal] as f64
    }
}

fn pairs<'a, A, B>(first: &'a [A], second: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    first
        .iter()
        .flat_map(move |a| second.iter().map(move |b| (a, b)))
}

/// These entries of the pool: first the suite's, and then the most unusual.
pub fn ranked(pool: &Pool, indices: Vec<usize>) -> Vec<usize> {
    let entries = Vec::from_iter(indices.iter().map(|&at| &pool.entries[at]));
    let goals = Goals::of(&entries);
    let worth = |goal: usize| match goals.list[goal].1 {
        Feature::Extreme(_) if entries[0].is_large => RARE,
        Feature::Corner(_) => goals.corner_worth,
        _ => goals.rarity(goal).sqrt() - 1.0,
    };
    let worths = (0..goals.list.len()).map(|goal| (worth(goal), true));
    let mut cover = GreedyCover::new(&goals.sets, worths.collect(), |_| 1.0);
    let mut order = Vec::from_iter((0..entries.len()).filter(|&at| entries[at].is_in_suite));
    order.extend(std::iter::from_fn(|| cover.take_best(|_| true)).take(RANKED));
    order.extend(0..entries.len());
    let mut seen = HashSet::new();
    order.retain(|at| seen.insert(*at));
    order.into_iter().map(|at| indices[at]).collect()
}

/// What a goal is worth, and whether further cases that meet it are worth something too.
fn worth(goals: &Goals, goal: usize, suspects: &Suspects) -> (f64, bool) {
    let rarity = goals.rarity(goal);
    let if_rare = if rarity > RARE { rarity.sqrt() } else { 0.0 };
    match goals.list[goal].1 {
        Feature::Catch(index) => {
            let tries = &suspects.list[index].tries;
            let hardness = tries.count as f64 / tries.catches.len() as f64;
            (8.0 * hardness.sqrt(), hardness > EASY as f64)
        }
        Feature::Bound(_) => (REQUIRED, false),
        Feature::Strategy(_) => (150.0, false),
        Feature::Behaviour(..) => (2.0 + if_rare, rarity > RARE),
        Feature::Count(_) => (0.3 * if_rare, false),
        Feature::Magnitude(..) => (6.0, false),
        Feature::Corner(_) => (goals.corner_worth, false),
        Feature::Record(feedback, _) if feedback == LOOPS.index() => (1.0, false),
        Feature::Record(..) => (8.0, false),
        Feature::Extreme(_) => (10.0, rarity > RARE),
    }
}

/// The weakness of a suite that lacks `feature`.
fn finding(pool: &Pool, suspects: &Suspects, feature: Feature) -> Finding {
    let uncovered = |id, text: &str| Finding::new(FindingKind::Uncovered, id, text.into());
    match feature {
        Feature::Catch(index) => suspects.list[index].finding.clone(),
        Feature::Bound(index) => pool.scopes[pool.bounds[index].0].finding(&pool.bounds[index].1),
        Feature::Behaviour(feedback, _) | Feature::Record(feedback, _) => gaps::finding(feedback),
        Feature::Count(_) => uncovered("rare", "no case takes some branch that often"),
        Feature::Strategy(_) | Feature::Magnitude(..) => uncovered(
            "large",
            "no large case makes the solutions behave like this",
        ),
        Feature::Corner(_) => {
            uncovered("corners", "no case has these values at their ends at once")
        }
        Feature::Extreme(_) => uncovered("extremes", "no case takes an answer or a loop this far"),
    }
}

/// Chooses the new cases, and reports what the suite is with them. Each is confirmed cold first.
pub fn choose(
    pool: &Pool,
    suspects: &Suspects,
    plan: Hardening,
    report: &mut ProblemHardening,
) -> Result<Vec<Chosen>> {
    let entries = &pool.entries;
    let goals = Goals::of(&Vec::from_iter(entries));
    let in_suite = &entries[..entries.partition_point(|it| it.is_in_suite)];
    let (mut case_count, mut bytes) = (in_suite.len(), in_suite.iter().map(Entry::bytes).sum());
    let was_over_budget = case_count > plan.max_cases || bytes > plan.max_size;

    let findings = Vec::from_iter(goals.list.iter().map(|it| finding(pool, suspects, it.1)));
    let worths = (0..goals.list.len()).map(|goal| match () {
        () if was_over_budget || pool.context.is_waived(&findings[goal].id) => (0.0, false),
        () => worth(&goals, goal, suspects),
    });
    // A case costs one share of the budget, and more if it takes more than a share of the bytes.
    let share = plan.max_size as f64 / plan.max_cases as f64;
    let cost = |at: usize| 1.0 + (entries[at].bytes() as f64 / share).sqrt();
    let mut cover = GreedyCover::new(&goals.sets, worths.collect(), cost);
    for (goal, &(_, feature)) in goals.list.iter().enumerate() {
        if let Feature::Catch(index) = feature
            && !suspects.list[index].tries.is_caught_by_suite
        {
            let is_mutant = suspects.list[index].is_mutant();
            cover.add_bonus(goal, if is_mutant { REQUIRED } else { 1e3 * REQUIRED });
        }
    }
    (0..in_suite.len()).for_each(|at| cover.take(at));

    let mut cases = Vec::new();
    let has_points = entries[in_suite.len()..].iter().any(|it| it.costs_points);
    (0..entries.len())
        .filter(|&at| has_points && !entries[at].costs_points)
        .for_each(|at| cover.rule_out(at));
    pool.context.stage("choosing cases", 1);
    loop {
        // As many as can be confirmed at once. One that fails leaves room for another.
        let (mut count, mut size) = (case_count, bytes);
        let mut batch = Vec::new();
        let mut trial = cover.clone();
        while let Some(at) = trial.take_best(|at| {
            was_over_budget || count < plan.max_cases && size + entries[at].bytes() <= plan.max_size
        }) {
            (count, size) = (count + 1, size + entries[at].bytes());
            batch.push(at);
        }
        let confirm = |&at: &usize| is_confirmed(pool, suspects, &entries[at]);
        let confirmed: Vec<bool> = batch.par_iter().map(confirm).collect::<Result<_>>()?;
        for (&at, &is_confirmed) in batch.iter().zip(&confirmed) {
            if !is_confirmed {
                cover.rule_out(at);
                continue;
            }
            let mut own = Vec::from_iter(goals.sets[at].iter().filter(|&&it| cover.gains(it)));
            own.sort_by_key(|&&goal| (!cover.is_new(goal), goals.list[goal].1));
            let mut ids = HashSet::new();
            let own = own.into_iter().map(|&goal| &findings[goal]);
            cases.push((at, own.filter(|it| ids.insert(&it.id)).cloned().collect()));
            cover.take(at);
            (case_count, bytes) = (case_count + 1, bytes + entries[at].bytes());
        }
        // If none passes, an accepted solution is wrong on nearly every input.
        if confirmed.iter().all(|it| *it) || !confirmed.contains(&true) {
            break;
        }
    }
    (report.case_count, report.bytes) = (case_count, bytes);
    report.was_over_budget = was_over_budget;
    Ok(cases)
}

/// The suspects and the bounds that the suite misses even with the `chosen` entries.
pub fn resisted(pool: &Pool, suspects: &Suspects, chosen: &[usize]) -> Vec<Resisted> {
    let settled = HashSet::<_>::from_iter(chosen.iter().flat_map(|&at| &pool.entries[at].features));
    let mut left = Vec::new();
    for (index, it) in suspects.list.iter().enumerate() {
        // A type may well be wide enough for a subtask.
        if it.scope == 0 && suspects.has_survived(it) {
            left.push((Feature::Catch(index), it.tries.count));
        }
    }
    let tried = pool.entries.len() as u64;
    left.extend((0..pool.bounds.len()).map(|index| (Feature::Bound(index), tried)));
    let open = left.into_iter().filter(|it| !settled.contains(&it.0));
    let mut resisted = Vec::from_iter(open.map(|(feature, inputs_tried)| Resisted {
        finding: finding(pool, suspects, feature),
        inputs_tried,
        is_beyond_budget: pool.entries.iter().any(|it| it.features.contains(&feature)),
    }));
    resisted.retain(|it| !pool.context.is_waived(&it.finding.id));
    resisted.sort_by_key(|it| {
        let finding = &it.finding;
        (finding.kind.rank(), finding.file.clone(), finding.line)
    });
    resisted
}

/// Whether every accepted solution passes the entry in a fresh process, and every wrong submission
/// that it is said to catch fails it.
fn is_confirmed(pool: &Pool, suspects: &Suspects, entry: &Entry) -> Result<bool> {
    let harness = &pool.context.harness;
    let trial = harness.trial(entry.input(), &entry.case.options);
    for solution in &pool.context.accepted {
        let judged = harness.judge(&solution.runnable, trial, &entry.case.answer)?;
        if !judged.ruling.accepts() {
            let (name, verdict) = (solution.name(), judged.ruling.verdict);
            let message = format!("{name} should pass, but gets {verdict} on a legal input");
            let help = "`judge stress` shrinks such an input; until it passes, none is added";
            harness.engine.warn(&Error::new(message).help(help));
            return Ok(false);
        }
    }
    for feature in &entry.features {
        if let Feature::Catch(index) = *feature
            && let suspect = &suspects.list[index]
            && !suspect.is_mutant()
            && !suspect.fails(harness, entry, Start::Cold)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
