//! Starts an input afresh until one is valid, and asks for less each time that fails.

use std::cell::Cell;
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::settings::{DrawSettings, SizePlan, Strategy};
use super::strings::TextRules;
use super::template::Template;
use super::{Drawer, FULL_SIZE_ATTEMPTS};
use crate::language::check::{self, Extent};
use crate::language::data::Input;
use crate::language::error::{Span, SpecError};
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::Roles;
use crate::solve::interval::Interval;
use crate::solve::system::System;
use crate::solve::{Chooser, Row, Solver, Stuck};
use crate::{reads_back, structures};

/// How often the whole input is started afresh.
const INPUT_ATTEMPTS: usize = 60;
/// Inputs that fail quickly are started afresh until they have cost this many choices.
const EFFORT: usize = 200_000;
/// What starting an attempt costs, in choices.
const ATTEMPT_COST: usize = 50;
/// After a costly failure, no attempt before this one is made: it has given up the strategy.
const AFTER_COSTLY_FAILURE: usize = 4;
/// For `min` and `max`, how many choices of sizes are tried.
const SIZE_CHOICES: usize = 64;
/// What one choice may cost: before each strategy has been tried, and after. Then what all may.
const FIRST_COST_A_SIZE: usize = 200_000;
const COST_A_SIZE: usize = 20_000;
const EXTREME_COST: usize = 800_000;
/// A choice that fails costs about as much as this many that succeed.
const VALUES_A_FAILURE: usize = 16;
/// A size moves away from its extreme this many times by one, and then by steps that double.
const SINGLE_STEPS: u32 = 12;
/// These meet some constraints that chance does not, such as a common factor or a small total.
const OTHER_STRATEGIES: [Strategy; 6] = {
    use Strategy::*;
    [Equal, Smallest, Largest, Crowded, Mixed, Sorted]
};

/// Tells whether the caller no longer wants the input.
pub type Cancel<'a> = &'a dyn Fn() -> bool;

/// All that is needed to draw inputs of one description.
pub struct DrawJob<'a> {
    system: &'a System,
    roles: Arc<Roles>,
    text_rules: Rc<[TextRules]>,
    cancel: Cancel<'a>,
    cancelled: Cell<bool>,
    pub template: Option<Template>,
}

/// The attempts at one input so far.
struct Attempts {
    rng: Rng,
    count: usize,
    /// About how many choices they have made.
    effort: usize,
    /// The same, counted in choices that failed, which is closer to the time that they took.
    cost: usize,
    /// For each, the constraint that refused it most.
    suspects: Vec<Span>,
    /// What the last one left of each name's range, once it had planned the sizes.
    planned: Vec<Interval>,
}

/// An input, and the strategy that it was drawn by in the end.
type DrawResult = Result<Option<(Input, Strategy)>, SpecError>;

/// Draws by the rules of `draw-version = 1`, which need no roles.
pub fn draw(system: &System, settings: DrawSettings, rng: Rng) -> Result<Input, SpecError> {
    DrawJob::new(system, Arc::default(), &|| false).draw_to_the_end(settings, rng)
}

impl<'a> DrawJob<'a> {
    pub fn new(system: &'a System, roles: Arc<Roles>, cancel: Cancel<'a>) -> Self {
        let model = &system.model;
        DrawJob {
            system,
            roles,
            text_rules: (0..model.vars.len())
                .map(|var| TextRules::of(model, var))
                .collect(),
            cancel,
            cancelled: Cell::new(false),
            template: None,
        }
    }

    /// The input alone. Being cancelled is an error.
    pub fn draw_to_the_end(&self, settings: DrawSettings, rng: Rng) -> Result<Input, SpecError> {
        let drawn = self.draw(settings, rng)?.map(|(input, _)| input);
        drawn.ok_or_else(stopped)
    }

    /// `None` if it is cancelled.
    pub fn draw(&self, mut settings: DrawSettings, rng: Rng) -> DrawResult {
        let mut attempts = Attempts {
            rng,
            count: 0,
            effort: 0,
            cost: 0,
            suspects: Vec::new(),
            planned: Vec::new(),
        };
        let (mut attempt, mut effort) = (0, 0);
        if settings.sizes.is_strict() {
            if let Some(drawn) = self.draw_extreme(settings, &mut attempts)? {
                return Ok(Some(drawn));
            }
            (settings.sizes, attempt) = (SizePlan::Sampled, FULL_SIZE_ATTEMPTS);
        }
        while attempt < INPUT_ATTEMPTS || effort <= EFFORT {
            let before = attempts.effort;
            let drawn = self.attempt(settings, attempt, &[], &mut attempts)?;
            if drawn.is_some() || self.cancelled.get() {
                return Ok(drawn);
            }
            effort += attempts.effort - before;
            attempt += 1;
            if attempts.effort - before > ATTEMPT_COST + EFFORT {
                attempt = (attempt + 1).max(AFTER_COSTLY_FAILURE);
            }
        }
        Err(self.failure(&attempts))
    }

    /// Tries the least or the greatest sizes, and then those next to them, nearest first.
    fn draw_extreme(&self, settings: DrawSettings, attempts: &mut Attempts) -> DrawResult {
        let is_least = settings.sizes == SizePlan::Least;
        // A row that fails lowers its own sizes, but never raises them.
        let mut sizes = self.roles.sizes.clone();
        sizes.retain(|&var| is_least || self.system.model.vars[var].scope == ROOT);
        sizes.extend(self.roles.stand_in_size(self.system));
        let mut queue = VecDeque::from([Vec::new()]);
        let mut tried = HashSet::new();
        while let Some(limits) = queue.pop_front() {
            let first = self.attempt(settings, 0, &limits, attempts)?;
            if first.is_some() || self.cancelled.get() || attempts.cost > EXTREME_COST {
                return Ok(first);
            }
            let extreme = |it: &Interval| if is_least { it.lo } else { it.hi };
            let chosen = sizes
                .iter()
                .map(|&var| attempts.planned.get(var).map(extreme));
            // Other limits may have led to the same sizes.
            let Some(chosen) = chosen
                .collect::<Option<Vec<_>>>()
                .filter(|it| tried.insert(it.clone()))
            else {
                continue;
            };
            if let Some(drawn) = self.retry(settings, &limits, attempts)? {
                return Ok(Some(drawn));
            }
            let step = 1 << (limits.len() as u32).saturating_sub(SINGLE_STEPS);
            for (&var, size) in sizes
                .iter()
                .zip(chosen)
                .filter(|_| tried.len() < SIZE_CHOICES)
            {
                let beyond = match is_least {
                    true => Interval::at_least(size.saturating_add(step)),
                    false => Interval::at_most(size.saturating_sub(step)),
                };
                queue.push_back([&limits[..], &[(var, beyond)]].concat());
            }
        }
        Ok(None)
    }

    /// More attempts at the same sizes, in the end with other strategies.
    fn retry(
        &self,
        mut settings: DrawSettings,
        limits: &[(VarId, Interval)],
        attempts: &mut Attempts,
    ) -> DrawResult {
        let start = attempts.cost;
        for turn in 1..INPUT_ATTEMPTS {
            let (mut attempt, mut budget) = (turn, FIRST_COST_A_SIZE);
            if let Some(later) = turn.checked_sub(FULL_SIZE_ATTEMPTS) {
                let round = later / OTHER_STRATEGIES.len();
                settings.strategy = OTHER_STRATEGIES[later % OTHER_STRATEGIES.len()];
                attempt = round % FULL_SIZE_ATTEMPTS;
                budget = if round > 0 { COST_A_SIZE } else { budget };
            }
            if attempts.cost - start > budget {
                break;
            }
            if let Some(drawn) = self.attempt(settings, attempt, limits, attempts)? {
                return Ok(Some(drawn));
            }
        }
        Ok(None)
    }

    /// One attempt, with some names kept within `limits`. `None` if it fails.
    fn attempt(
        &self,
        settings: DrawSettings,
        attempt: usize,
        limits: &[(VarId, Interval)],
        attempts: &mut Attempts,
    ) -> DrawResult {
        let (system, model) = (self.system, &self.system.model);
        let mut solver = Solver::new(system);
        attempts.planned.clear();
        if self.is_cancelled() || !limits.iter().all(|&(var, to)| solver.try_restrict(var, to)) {
            return Ok(None);
        }
        let rng = std::mem::replace(&mut attempts.rng, Rng::new(0, 0));
        let mut drawer = Drawer::new(
            model,
            settings,
            attempt,
            rng,
            self.text_rules.clone(),
            self.roles.clone(),
        );
        drawer.template.clone_from(&self.template);
        let filled = drawer.start_input(&mut solver).and_then(|()| {
            attempts.planned.extend(&solver.domains);
            solver.fill(&mut Cancellable {
                drawer: &mut drawer,
                job: self,
            })
        });
        let filled = filled.map(|()| structures::finish(&mut drawer, system, &mut solver.input));
        attempts.rng = drawer.rng;
        attempts.count += 1;
        attempts.effort += ATTEMPT_COST + solver.effort();
        let values: usize = solver.input.columns.iter().map(|it| it.rows()).sum();
        attempts.cost +=
            ATTEMPT_COST + solver.effort().saturating_sub(values) + values / VALUES_A_FAILURE;
        match filled {
            _ if self.is_cancelled() => {}
            Err(Stuck::Fatal(error)) => return Err(error),
            Err(Stuck::DeadEnd) => attempts.suspects.extend(solver.most_blamed()),
            Ok(()) => {
                let input = solver.input;
                let broken = check::violations(model, &input, Extent::Whole).next();
                match broken {
                    Some(violation) => attempts.suspects.push(violation.span),
                    None if reads_back(model, &input) => {
                        return Ok(Some((input, drawer.settings.strategy)));
                    }
                    None => {}
                }
            }
        }
        Ok(None)
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.set(self.cancelled.get() || (self.cancel)());
        self.cancelled.get()
    }

    /// Says how many attempts failed, and on which constraints.
    fn failure(&self, attempts: &Attempts) -> SpecError {
        const NAMED: usize = 3;
        let mut counted: Vec<(usize, &Span)> = Vec::new();
        for span in &attempts.suspects {
            match counted.iter_mut().find(|it| it.1 == span) {
                Some((count, _)) => *count += 1,
                None => counted.push((1, span)),
            }
        }
        counted.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        let (model, tries) = (&self.system.model, attempts.count);
        let refusal =
            |&(count, span): &(usize, &Span)| format!("`{}` refused {count}", model.text(span));
        let refusals = Vec::from_iter(counted.iter().take(NAMED).map(refusal)).join(", ");
        let Some(&(_, span)) = counted.first() else {
            let message =
                format!("found no input in {tries} tries that reads back as it was drawn");
            return SpecError::new(0..0, message)
                .help("a test may start like the closing line of its `until`");
        };
        let message = format!(
            "found no input that meets `{}` along with the other constraints: of {tries} tries, {refusals}",
            model.text(span)
        );
        let help = "they may contradict each other; if not, narrow the bounds, or write a generator program";
        SpecError::new(span.clone(), message).help(help)
    }
}

fn stopped() -> SpecError {
    SpecError::new(0..0, "drawing was interrupted")
}

/// A drawer that stops before its next value once the job is cancelled.
struct Cancellable<'a> {
    drawer: &'a mut Drawer,
    job: &'a DrawJob<'a>,
}

impl Cancellable<'_> {
    fn check(&self) -> Result<(), Stuck> {
        match self.job.is_cancelled() {
            true => Err(stopped().into()),
            false => Ok(()),
        }
    }
}

impl Chooser for Cancellable<'_> {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        self.check()?;
        self.drawer.choose(solver, var)
    }

    fn attempts(&self, scope: ScopeId) -> usize {
        self.drawer.attempts(scope)
    }

    fn start_run(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<bool, Stuck> {
        self.check()?;
        self.drawer.start_run(solver, scope, length)
    }

    fn start_row(&mut self, solver: &mut Solver, row: &Row) {
        self.drawer.start_row(solver, row);
    }
}
