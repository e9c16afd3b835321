//! Draws inputs that hunt for faults.
//!
//! The bytes that a `generate` rule draws are promised for ever. Whatever changes the
//! sequence of dice rolls here or in `solve` needs a new `draw-version`.

mod columns;
mod composer;
mod graphs;
mod recipe;
mod sampler;
mod sizes;
mod strings;

use std::rc::Rc;

use self::columns::Cells;
pub use self::recipe::{Draw, DrawVersion, Recipe, Scale, Size, Strategy};
use self::sampler::{Distribution, Order, Style, ValueSampler, scattered};
use self::strings::Material;
use super::edit;
use super::language::check;
use super::language::data::Input;
use super::language::error::{Span, SpecError};
use super::language::model::{Demand, Model, ROOT, ScopeId, VarId};
use super::rng::Rng;
use super::solve::interval::Interval;
use super::solve::system::System;
use super::solve::{Refusal, Row, Solver, Source, Stuck};

/// How often the whole input is started afresh, and a row, and a single value.
const INPUT_ATTEMPTS: usize = 60;
const ROW_ATTEMPTS: usize = 20;
const VALUE_ATTEMPTS: usize = 5;
/// For this many attempts at an input, the strategy gives way rather than the size.
const FULL_SIZE_ATTEMPTS: usize = 6;
/// How many planned values are looked at for one that fits. Looking at all would be quadratic.
const EXCHANGE_REACH: usize = 256;
/// Inputs that fail quickly are started afresh until they have cost this many choices.
const EFFORT: usize = 200_000;

/// The values meant for one name throughout a run.
enum Plan {
    None,
    /// Any that does not fit is replaced.
    Loose(Vec<i128>),
    /// One that does not fit may change places with a later one.
    Exchangeable(Vec<i128>),
    Rigid(Vec<i128>),
}

/// The state of the current run of a scope.
#[derive(Default)]
struct RunState {
    length: usize,
    position: usize,
    attempt: usize,
    /// How many values one row should hold at most.
    room: i128,
    /// How many times its even share of a sum a row may take.
    generosity: i128,
    cells: Cells,
}

struct Drawer {
    rng: Rng,
    recipe: Recipe,
    sampler: ValueSampler,
    styles: Vec<Style>,
    plans: Vec<Plan>,
    /// For each name whose distinct values run short, those that may be left.
    leftovers: Vec<Vec<i128>>,
    scopes: Vec<RunState>,
    materials: Rc<[Material]>,
}

pub fn draw(system: &System, recipe: Recipe, mut rng: Rng) -> Result<Input, SpecError> {
    let model = &system.model;
    let material = |var| {
        if model.is_text(var) {
            Material::of(model, var)
        } else {
            Material::default()
        }
    };
    let materials: Rc<[Material]> = (0..model.vars.len()).map(material).collect();
    let mut suspects: Vec<Span> = Vec::new();
    let (mut attempt, mut effort) = (0, 0);
    while attempt < INPUT_ATTEMPTS || effort <= EFFORT {
        let mut solver = Solver::new(system);
        let mut drawer = Drawer::new(model, recipe, attempt, rng, materials.clone());
        let filled = drawer
            .cap_sizes(&mut solver)
            .and_then(|()| solver.fill(&mut drawer));
        effort += 50 + solver.effort();
        attempt += 1;
        if solver.effort() > EFFORT {
            // After a costly failure, the next attempt gives way further.
            attempt = (attempt + 1).max(4);
        }
        match filled {
            Err(Stuck::Hopeless(error)) => return Err(error),
            Err(Stuck::DeadEnd) => suspects.extend(solver.most_blamed()),
            Ok(()) => {
                let input = edit::sort_rows(system, solver.input);
                let broken = check::violations(model, &input, true).next();
                match broken {
                    Some(violation) => suspects.push(violation.span),
                    None if super::reads_back(model, &input) => return Ok(input),
                    None => {}
                }
            }
        }
        rng = drawer.rng;
    }
    let likeliest = suspects
        .iter()
        .max_by_key(|&span| suspects.iter().filter(|&other| other == span).count());
    let span = likeliest.cloned().unwrap_or_default();
    Err(SpecError::new(
        span.clone(),
        format!(
            "found no input that meets `{}` along with the other constraints",
            model.text(&span)
        ),
    )
    .help(
        "they may contradict each other; if not, narrow the bounds, or write a generator program",
    ))
}

impl Drawer {
    fn new(
        model: &Model,
        mut recipe: Recipe,
        attempt: usize,
        mut rng: Rng,
        materials: Rc<[Material]>,
    ) -> Drawer {
        if attempt >= 24 && attempt.is_multiple_of(2) {
            // Perhaps no input of the size that was asked for exists.
            recipe = Recipe::varied(1 << rng.below(11), &mut rng);
        }
        let typical = if let Scale::UpTo(cap) = recipe.scale {
            cap
        } else {
            i128::MAX
        };
        let mut drawer = Drawer {
            sampler: ValueSampler::new(typical, &mut rng),
            styles: vec![
                Style {
                    distribution: Distribution::Uniform,
                    order: Order::Free,
                    spread: 0
                };
                model.vars.len()
            ],
            plans: model.vars.iter().map(|_| Plan::None).collect(),
            leftovers: vec![Vec::new(); model.vars.len()],
            scopes: model.scopes.iter().map(|_| RunState::default()).collect(),
            rng,
            recipe,
            materials,
        };
        drawer.scopes[ROOT] = RunState {
            attempt,
            room: recipe.room,
            ..RunState::default()
        };
        drawer.choose_styles(model, ROOT, attempt);
        drawer
    }

    fn choose_styles(&mut self, model: &Model, scope: ScopeId, trouble: usize) {
        let strategy = match trouble {
            0..3 => self.recipe.strategy,
            3..FULL_SIZE_ATTEMPTS => Strategy::Uniform,
            _ => self.rng.pick(&[Strategy::Mixed, Strategy::Uniform]),
        };
        for &var in &model.scopes[scope].vars {
            self.styles[var] = Style::new(strategy, &mut self.rng);
            self.plans[var] = Plan::None;
        }
    }

    /// How often the current row of `scope`, or one around it, has been tried in vain.
    fn trouble(&self, solver: &Solver, scope: ScopeId) -> usize {
        let outer = if scope == ROOT {
            0
        } else {
            self.trouble(solver, solver.model.parent(scope))
        };
        outer + self.scopes[scope].attempt
    }

    /// One of `options` alternatives that have no order of size.
    fn choice(&mut self, style: &Style, options: usize) -> usize {
        match style.distribution {
            Distribution::High | Distribution::Low | Distribution::Magnitudes
                if style.spread == 0 && !self.rng.one_in(8) =>
            {
                (self.sampler.radius as usize + style.distribution as usize) % options
            }
            _ => self.rng.below(options),
        }
    }

    fn form(&mut self, solver: &mut Solver, case: usize) -> Result<(), Stuck> {
        let (tag, forms) = (
            solver.model.cases[case].tag,
            solver.model.cases[case].forms.len(),
        );
        let run = &self.scopes[solver.model.vars[tag].scope];
        let (position, retried) = (run.position, run.attempt > 0);
        let style = self.styles[tag];
        let first = match &self.plans[tag] {
            _ if retried => self.rng.below(forms),
            Plan::Loose(values) => values[position] as usize,
            _ => self.choice(&style, forms),
        };
        let chosen = (0..forms).any(|step| solver.try_form(case, (first + step) % forms).is_ok());
        chosen.then_some(()).ok_or(Stuck::DeadEnd)
    }

    /// Takes the planned value, if there is one and it fits.
    fn follow_plan(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        domain: Interval,
    ) -> Result<bool, Stuck> {
        let RunState {
            position, attempt, ..
        } = self.scopes[solver.model.vars[var].scope];
        Ok(match &mut self.plans[var] {
            Plan::None => false,
            Plan::Rigid(values) => solver
                .try_number(var, values[position])
                .map(|()| true)
                .or(Err(Stuck::DeadEnd))?,
            Plan::Loose(values) if solver.system.demands(Demand::Sorted, var) => {
                attempt < 2 && solver.try_near(var, values[position], true)
            }
            Plan::Loose(values) => {
                attempt == 0
                    && domain.contains(values[position])
                    && solver
                        .try_number(
                            var,
                            scattered(
                                values[position],
                                self.styles[var].spread,
                                domain,
                                &mut self.rng,
                            ),
                        )
                        .is_ok()
            }
            Plan::Exchangeable(values) => (0..4 * VALUE_ATTEMPTS)
                .map_while(|step| {
                    if step + attempt > 0 {
                        let start = position + self.rng.below(values.len() - position);
                        let fitting = (start..values.len())
                            .chain(position..start)
                            .take(EXCHANGE_REACH)
                            .find(|&at| domain.contains(values[at]))?;
                        values.swap(position, fitting);
                    }
                    Some(values[position])
                })
                .any(|value| solver.try_number(var, value).is_ok()),
        })
    }

    /// Where each row must exceed the one before, free choices soon reach the end of the
    /// range. So after a failure, each row takes only its part of what is left.
    fn window(&self, solver: &Solver, scope: ScopeId, domain: Interval) -> Interval {
        if scope == ROOT || solver.system.scopes[scope].positional.is_empty() {
            return domain;
        }
        let run = &self.scopes[scope];
        let values_left = (run.length - run.position + 1) * solver.model.scopes[scope].vars.len();
        let part = domain.size() / values_left.max(1) as i128;
        match self.trouble(solver, solver.model.parent(scope)) % 3 {
            0 => domain,
            1 => Interval::new(domain.lo, domain.lo + part),
            _ => Interval::new(domain.hi - part, domain.hi),
        }
    }

    fn number(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let domain = solver.bounded(var)?;
        let (scope, decimals) = (solver.model.vars[var].scope, solver.model.decimals(var));
        let window = self.window(solver, scope, domain);
        if self.follow_plan(solver, var, window)? {
            return Ok(());
        }
        let retries = self.scopes[scope].attempt;
        let mut value = domain.lo;
        for attempt in 0..VALUE_ATTEMPTS {
            let style = match retries {
                0 | 1 => self.styles[var],
                3..FULL_SIZE_ATTEMPTS if scope == ROOT => self.styles[var],
                _ => Style {
                    distribution: Distribution::Blend,
                    ..self.styles[var]
                },
            };
            value = self.sampler.value(&style, window, decimals, &mut self.rng);
            match solver.try_number(var, value) {
                Ok(()) => return Ok(()),
                Err(Refusal::Repeat) if attempt > 1 && self.take_leftover(solver, var) => {
                    return Ok(());
                }
                Err(Refusal::Repeat) if attempt > 0 => self.styles[var].widen(),
                Err(Refusal::Repeat) => {}
                Err(Refusal::Conflict) => break,
            }
        }
        // Where few values fit, as with the divisors of a number, a bound is often one.
        let found = solver.try_near(var, value, self.rng.coin())
            || [domain.lo, domain.hi]
                .iter()
                .any(|&end| solver.try_number(var, end).is_ok());
        found.then_some(()).ok_or(Stuck::DeadEnd)
    }
}

impl Source for Drawer {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let model = solver.model;
        if let Some(case) = model.case_of(var) {
            return self.form(solver, case);
        }
        if model.is_text(var) {
            return self.text(solver, var, &self.materials.clone()[var]);
        }
        if solver.system.sizes[var] && !matches!(self.plans[var], Plan::Rigid(_)) {
            let size = self.size(solver, var)?;
            solver
                .try_near(var, size, false)
                .then_some(())
                .ok_or(Stuck::DeadEnd)?;
        } else {
            self.number(solver, var)?;
        }
        let scope = model.vars[var].scope;
        if scope == ROOT || !model.scopes[scope].children.is_empty() {
            self.sampler.remember(solver.domains[var].lo);
        }
        Ok(())
    }

    fn attempts(&self, scope: ScopeId) -> usize {
        let run = &self.scopes[scope];
        if run.cells.unused.is_empty() {
            // A row that succeeds only now and then must not bring down a long run before it.
            ROW_ATTEMPTS + 3 * (run.position + 1).ilog2() as usize
        } else {
            usize::MAX
        }
    }

    fn start_run(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<bool, Stuck> {
        let (model, parent) = (solver.model, solver.model.parent(scope));
        let room = self.scopes[parent].room / length as i128;
        let generosity = self.rng.pick(&[1, 2, 2, 4, length as i128]);
        self.scopes[scope] = RunState {
            length,
            room,
            generosity,
            ..RunState::default()
        };
        self.choose_styles(model, scope, self.trouble(solver, parent));
        for case in model
            .cases
            .iter()
            .filter(|case| model.vars[case.tag].scope == scope)
        {
            // All updates first and all questions after, or the two in turn.
            let forms = Interval::new(0, case.forms.len() as i128 - 1);
            let mut values: Vec<i128> = (0..length).map(|_| self.rng.within(forms)).collect();
            self.styles[case.tag].arrange(&mut values, &mut self.rng);
            self.plans[case.tag] = Plan::Loose(values);
        }
        let tagged = model
            .cases
            .iter()
            .any(|case| model.vars[case.tag].scope == scope);
        let valid = self.plan_run(solver, scope, length)? && !tagged;
        if valid {
            self.fill_columns(solver, scope, length)?;
        }
        Ok(valid)
    }

    fn start_row(&mut self, solver: &mut Solver, row: &Row) {
        let run = &mut self.scopes[row.scope];
        (run.position, run.attempt) = (row.position, row.attempt);
        self.take_cell(row.scope, row.position);
        if row.attempt < 2 {
            row.shares
                .iter()
                .for_each(|share| self.share_out(solver, row, share));
        }
        if row.attempt > 0
            && solver.model.scopes[row.scope]
                .vars
                .iter()
                .any(|&var| self.styles[var].spread > 0)
        {
            solver.model.scopes[row.scope]
                .vars
                .iter()
                .for_each(|&var| self.styles[var].widen());
        }
    }
}
