//! Draws one input from a description, starting afresh until it is valid. It asks for less as
//! attempts fail: first it gives up the strategy (how values are chosen), and then the sizes.
//!
//! Budgets count *choices*, the values tried in the solver, so that every machine draws the same.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};

use super::context::{SIZE_ATTEMPTS, STRATEGY_ATTEMPTS, tries_any_size};
use super::drawer::{Cancel, Drawer, Recipe, check_cancel};
use super::goal::Sizes;
use super::strategies::Strategy;
use super::strings::TextRules;
use crate::language::check::{self, Extent};
use crate::language::data::Input;
use crate::language::error::{Span, SpecError};
use crate::language::model::{ROOT, VarId};
use crate::repair::reads_back;
use crate::rng::Rng;
use crate::solve::interval::Interval;
use crate::solve::{Solver, Stuck};
use crate::spec::Spec;
use crate::structures;

/// How many attempts at an input are made before it may be given up.
const INPUT_ATTEMPTS: usize = 60;
/// Inputs that fail quickly are started afresh until they have made this many choices. A single
/// attempt that makes more is costly, and the next one skips ahead to give up the strategy.
const EFFORT: usize = 200_000;
/// What starting an attempt costs, in choices.
const ATTEMPT_COST: usize = 50;
/// A choice that fails takes about as long as this many that succeed.
const VALUES_A_FAILURE: usize = 16;

/// How many combinations of sizes are tried for `min` or `max`.
const SIZE_CHOICES: usize = 64;
/// What all of them may cost, in failed choices.
const EXTREME_COST: usize = 800_000;
/// What one of them may cost until each of `OTHER_STRATEGIES` has been tried.
const FIRST_COST_A_SIZE: usize = 200_000;
/// What one of them may cost after that, when success has become unlikely.
const COST_A_SIZE: usize = 20_000;
/// A size moves away from its extreme this many times by one, and then by steps that double.
const SINGLE_STEPS: u32 = 12;
/// Tried in turn where the wanted strategy fails at an extreme size. They meet some constraints
/// that chance does not, such as a common factor or a small total.
const OTHER_STRATEGIES: [Strategy; 6] = {
    use Strategy::*;
    [Equal, Smallest, Largest, Crowded, Mixed, Sorted]
};

/// An input, and the strategy that it was drawn by in the end.
type Found = (Input, Strategy);
/// Ranges to which some sizes are kept.
type Limits = [(VarId, Interval)];

/// The attempts at one input so far.
struct Attempts<'a> {
    spec: &'a Spec,
    text_rules: Vec<TextRules>,
    rng: &'a mut Rng,
    cancel: Cancel<'a>,
    count: usize,
    /// About how many choices they have made.
    effort: usize,
    /// Their effort counted in failed choices, which is closer to the time that they took.
    cost: usize,
    /// Each constraint that was the main obstacle of some attempts, with the number of those.
    suspects: Vec<(Span, usize)>,
    /// The range that each name still had in the last attempt, once the sizes were planned.
    planned: Vec<Interval>,
}

/// Draws a valid input as close to `recipe` as it can. Being cancelled is an error.
pub fn draw(
    spec: &Spec,
    recipe: &Recipe,
    rng: &mut Rng,
    cancel: Cancel,
) -> Result<Found, SpecError> {
    let vars = 0..spec.model().vars.len();
    let mut attempts = Attempts {
        spec,
        text_rules: vars.map(|var| TextRules::of(spec.model(), var)).collect(),
        rng,
        cancel,
        count: 0,
        effort: 0,
        cost: 0,
        suspects: Vec::new(),
        planned: Vec::new(),
    };
    attempts
        .run(recipe)
        .map_err(|error| spec.source.placed(error))
}

impl Attempts<'_> {
    fn run(&mut self, recipe: &Recipe) -> Result<Found, SpecError> {
        let mut attempt = 0;
        if recipe.goal.sizes.is_extreme() {
            if let Some(found) = self.near_extreme(recipe)? {
                return Ok(found);
            }
            attempt = SIZE_ATTEMPTS;
        }
        let start = self.effort;
        while attempt < INPUT_ATTEMPTS || self.effort - start <= EFFORT {
            let before = self.effort;
            if let Some(found) = self.attempt(recipe.clone(), attempt, &[])? {
                return Ok(found);
            }
            attempt += 1;
            if self.effort - before > ATTEMPT_COST + EFFORT {
                attempt = attempt.max(STRATEGY_ATTEMPTS) + 1;
            }
        }
        Err(self.failure())
    }

    /// Tries the least or the greatest sizes, and then those next to them, nearest first.
    fn near_extreme(&mut self, recipe: &Recipe) -> Result<Option<Found>, SpecError> {
        let is_least = recipe.goal.sizes == Sizes::Least;
        // A repetition that fails lowers its own sizes, but never raises them. So for `max`, only
        // the sizes outside all repeats are varied here.
        let mut sizes = self.spec.roles.extreme_sizes(&self.spec.system);
        sizes.retain(|&var| is_least || self.spec.model().vars[var].scope == ROOT);
        // A breadth-first search, in which each step moves one size away from its extreme.
        let mut queue = VecDeque::from([Vec::new()]);
        let mut tried = HashSet::new();
        while let Some(limits) = queue.pop_front() {
            let found = self.attempt(recipe.clone(), 0, &limits)?;
            if found.is_some() || self.cost > EXTREME_COST {
                return Ok(found);
            }
            if self.planned.is_empty() {
                continue;
            }
            let domains = sizes.iter().map(|&var| self.planned[var]);
            let chosen = Vec::from_iter(domains.map(|it| if is_least { it.lo } else { it.hi }));
            // Other limits may have led to the same sizes.
            if !tried.insert(chosen.clone()) {
                continue;
            }
            if let Some(found) = self.retry(recipe.clone(), &limits)? {
                return Ok(Some(found));
            }
            if tried.len() >= SIZE_CHOICES {
                continue;
            }
            let step = 1 << (limits.len() as u32).saturating_sub(SINGLE_STEPS);
            for (&var, size) in sizes.iter().zip(chosen) {
                let beyond = if is_least {
                    Interval::at_least(size.saturating_add(step))
                } else {
                    Interval::at_most(size.saturating_sub(step))
                };
                queue.push_back([&limits[..], &[(var, beyond)]].concat());
            }
        }
        Ok(None)
    }

    /// More attempts at the same sizes, in the end with other strategies.
    fn retry(&mut self, mut recipe: Recipe, limits: &Limits) -> Result<Option<Found>, SpecError> {
        let start = self.cost;
        for turn in 1..INPUT_ATTEMPTS {
            let (mut attempt, mut budget) = (turn, FIRST_COST_A_SIZE);
            if let Some(later) = turn.checked_sub(SIZE_ATTEMPTS) {
                let round = later / OTHER_STRATEGIES.len();
                recipe.strategy = OTHER_STRATEGIES[later % OTHER_STRATEGIES.len()];
                attempt = round % SIZE_ATTEMPTS;
                budget = if round > 0 { COST_A_SIZE } else { budget };
            }
            if self.cost - start > budget {
                break;
            }
            if let Some(found) = self.attempt(recipe.clone(), attempt, limits)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// One attempt, which asks for less the higher its number is. `None` if it fails.
    fn attempt(
        &mut self,
        mut recipe: Recipe,
        attempt: usize,
        limits: &Limits,
    ) -> Result<Option<Found>, SpecError> {
        check_cancel(self.cancel)?;
        let (system, model) = (&*self.spec.system, self.spec.model());
        let mut solver = Solver::new(system);
        self.planned.clear();
        if !limits.iter().all(|&(var, to)| solver.try_restrict(var, to)) {
            return Ok(None);
        }
        if tries_any_size(attempt) {
            // Perhaps no input has the wanted size, so cap the counts at a random power of two.
            recipe = Recipe::plain(1 << self.rng.below(11), self.rng);
        } else if attempt >= STRATEGY_ATTEMPTS && recipe.strategy.is_family() {
            recipe.strategy = Strategy::Uniform;
        }
        let strategy = recipe.strategy;
        let mut drawer = Drawer::new(self.spec, recipe, &self.text_rules, self.rng, self.cancel);
        drawer.start_input(&mut solver, attempt)?;
        self.planned.extend(&solver.domains);
        let filled = solver.fill(&mut drawer);

        let values: usize = solver.input.columns.iter().map(|it| it.rows()).sum();
        self.count += 1;
        self.effort += ATTEMPT_COST + solver.effort();
        self.cost +=
            ATTEMPT_COST + solver.effort().saturating_sub(values) + values / VALUES_A_FAILURE;
        let obstacle = match filled {
            Err(Stuck::Fatal(error)) => return Err(error),
            Err(Stuck::DeadEnd) => solver.most_blamed(),
            Ok(()) => {
                let mut input = solver.input;
                structures::finish(strategy.method(), system, &mut input, self.rng);
                check_cancel(self.cancel)?;
                let broken = check::violations(model, &input, Extent::Whole).next();
                if broken.is_none() && reads_back(model, &input) {
                    return Ok(Some((input, strategy)));
                }
                broken.map(|violation| violation.span)
            }
        };
        if let Some(span) = obstacle {
            match self.suspects.iter_mut().find(|(known, _)| *known == span) {
                Some((_, count)) => *count += 1,
                None => self.suspects.push((span, 1)),
            }
        }
        Ok(None)
    }

    /// Says how many attempts failed, and on which constraints.
    fn failure(&mut self) -> SpecError {
        const SUSPECTS_NAMED: usize = 3;
        self.suspects.sort_by_key(|&(_, count)| Reverse(count));
        let (model, tries) = (self.spec.model(), self.count);
        let Some((span, _)) = self.suspects.first() else {
            let message =
                format!("found no input in {tries} tries that reads back as it was drawn");
            return SpecError::new(0..0, message)
                .help("a test may start like the closing line of its `until`");
        };
        let named = self.suspects.iter().take(SUSPECTS_NAMED);
        let refusals = named.map(|(span, count)| format!("`{}` refused {count}", model.text(span)));
        let message = format!(
            "found no input that meets `{}` along with the other constraints: of {tries} tries, {}",
            model.text(span),
            Vec::from_iter(refusals).join(", ")
        );
        let help = "they may contradict each other; if not, narrow the bounds, \
            or write a generator program";
        SpecError::new(span.clone(), message).help(help)
    }
}
