//! Draws inputs that are likely to expose faults.
//!
//! The bytes that a `generate` rule draws are promised for ever. Whatever changes the
//! sequence of random numbers here or in `solve` needs a new `draw-version`.

mod attempts;
mod columns;
mod families;
pub mod graphs;
mod members;
mod patterns;
mod planned_sizes;
mod rules;
pub mod sampler;
mod search;
mod settings;
mod shortfall;
mod sizes;
mod strings;
mod template;

use std::rc::Rc;
use std::sync::Arc;

pub use self::attempts::draw;
use self::columns::Cells;
use self::families::{FAMILY_ATTEMPTS, Focus, Vocabulary};
pub use self::rules::RuleCase;
use self::sampler::{Arrangement, Distribution, Style, ValueSampler, jittered};
pub use self::search::SearchSize;
use self::settings::SizePlan;
pub use self::settings::{Draw, DrawSettings, Scale, Size, Strategy};
use self::strings::TextRules;
use self::template::Template;
use super::language::model::{Model, ROOT, ScopeId, VarId};
use super::rng::Rng;
use super::roles::{Role, Roles};
use super::solve::interval::Interval;
use super::solve::{Chooser, Refusal, Row, Side, Solver, Stuck};

/// How often a row is started afresh, and a single value.
const ROW_ATTEMPTS: usize = 20;
const VALUE_ATTEMPTS: usize = 5;
/// For this many attempts at an input, the strategy is changed and the size is kept.
const FULL_SIZE_ATTEMPTS: usize = 6;
/// How many planned values are looked at for one that fits. Looking at all would be quadratic.
const SWAP_DISTANCE: usize = 256;
/// From this attempt on, every other one ignores the size that was asked for.
const ANY_SIZE_ATTEMPT: usize = 24;

fn tries_any_size(attempt: usize) -> bool {
    attempt >= ANY_SIZE_ATTEMPT && attempt.is_multiple_of(2)
}

/// The values meant for one name throughout a run.
pub enum ColumnPlan {
    None,
    /// Any that does not fit is replaced.
    Preferred(Vec<i128>),
    /// One that does not fit may change places with a later one.
    Swappable(Vec<i128>),
    /// The row fails if one does not fit.
    Required(Vec<i128>),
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
    share_factor: i128,
    cells: Cells,
}

/// Makes the choices of one attempt at an input.
pub struct Drawer {
    pub rng: Rng,
    pub settings: DrawSettings,
    pub sampler: ValueSampler,
    pub styles: Vec<Style>,
    pub plans: Vec<ColumnPlan>,
    /// For each name whose distinct values run short, those that may be left.
    leftovers: Vec<Vec<i128>>,
    /// For each lookup, the entry that the current needle is copied from.
    copied: Vec<Option<usize>>,
    scopes: Vec<RunState>,
    text_rules: Rc<[TextRules]>,
    /// The rest is for `draw-version = 2` and the search.
    roles: Arc<Roles>,
    focus: Focus,
    vocabulary: Vocabulary,
    /// For each name, the results of looking for primes and the like so far.
    special_numbers: Vec<Vec<Option<i128>>>,
    template: Option<Template>,
}

impl Drawer {
    fn new(
        model: &Model,
        mut settings: DrawSettings,
        attempt: usize,
        mut rng: Rng,
        text_rules: Rc<[TextRules]>,
        roles: Arc<Roles>,
    ) -> Drawer {
        if tries_any_size(attempt) {
            // Perhaps no input of the size that was asked for exists.
            settings = DrawSettings {
                version: settings.version,
                ..DrawSettings::varied(1 << rng.below(11), &mut rng)
            };
        }
        if attempt >= FAMILY_ATTEMPTS && settings.strategy.is_new() {
            settings.strategy = Strategy::Uniform;
        }
        if attempt >= FULL_SIZE_ATTEMPTS {
            settings.sizes = SizePlan::Sampled;
        }
        let typical = match settings.scale {
            Scale::UpTo(cap) => cap,
            _ => i128::MAX,
        };
        let mut drawer = Drawer {
            sampler: ValueSampler::new(typical, &mut rng),
            styles: vec![
                Style {
                    distribution: Distribution::Uniform,
                    order: Arrangement::Free,
                    spread: 0
                };
                model.vars.len()
            ],
            plans: model.vars.iter().map(|_| ColumnPlan::None).collect(),
            leftovers: vec![Vec::new(); model.vars.len()],
            copied: vec![None; model.lookups.len()],
            scopes: model.scopes.iter().map(|_| RunState::default()).collect(),
            focus: Focus::of(&settings, &mut rng),
            vocabulary: Vocabulary::default(),
            special_numbers: vec![Vec::new(); model.vars.len()],
            template: None,
            rng,
            settings,
            text_rules,
            roles,
        };
        if settings.has_families() && settings.variant == 0 {
            drawer.sampler.keep_to_bounds();
        }
        drawer.scopes[ROOT] = RunState {
            attempt,
            room: settings.room,
            ..RunState::default()
        };
        drawer.choose_styles(model, ROOT, attempt);
        drawer
    }

    /// Plans what lies outside all repeats.
    fn start_input(&mut self, solver: &mut Solver) -> Result<(), Stuck> {
        self.cap_sizes(solver)?;
        super::structures::limit_sizes(solver);
        self.plan_sizes(solver, ROOT);
        self.plan_family(solver, ROOT, 1);
        Ok(())
    }

    fn choose_styles(&mut self, model: &Model, scope: ScopeId, failures: usize) {
        let strategy = match failures {
            0..3 => self.settings.strategy,
            3..FULL_SIZE_ATTEMPTS => Strategy::Uniform,
            _ => self.rng.pick(&[Strategy::Mixed, Strategy::Uniform]),
        };
        for &var in &model.scopes[scope].vars {
            self.styles[var] = Style::new(strategy, &mut self.rng);
            self.plans[var] = ColumnPlan::None;
            // Large weights along a long path overflow a sum.
            let is_shaped = self.settings.has_families() && strategy.is_shape();
            if is_shaped && self.roles.of(var) == Role::Value && self.rng.coin() {
                self.styles[var].distribution = Distribution::High;
            }
        }
    }

    /// How often the current row of `scope`, or one around it, has been tried in vain.
    pub fn failures(&self, solver: &Solver, scope: ScopeId) -> usize {
        let outer = if scope == ROOT {
            0
        } else {
            self.failures(solver, solver.model.parent(scope))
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
        let followed = self
            .template
            .as_ref()
            .and_then(|it| it.form(solver.model, case));
        let first = match &self.plans[tag] {
            _ if retried => self.rng.below(forms),
            _ if let Some(form) = followed => form,
            ColumnPlan::Preferred(values) => values[position] as usize,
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
            ColumnPlan::None => false,
            ColumnPlan::Required(values) => solver
                .try_number(var, values[position])
                .map(|()| true)
                .or(Err(Stuck::DeadEnd))?,
            ColumnPlan::Preferred(values) if solver.system.is_sorted(var) => {
                attempt < 2 && solver.try_near(var, values[position], Side::Above)
            }
            ColumnPlan::Preferred(values) if attempt == 0 && domain.contains(values[position]) => {
                let value = jittered(
                    values[position],
                    self.styles[var].spread,
                    domain,
                    &mut self.rng,
                );
                solver.try_number(var, value).is_ok()
            }
            ColumnPlan::Preferred(_) => false,
            ColumnPlan::Swappable(values) => (0..4 * VALUE_ATTEMPTS)
                .map_while(|step| {
                    if step + attempt > 0 {
                        let start = position + self.rng.below(values.len() - position);
                        let fitting = (start..values.len())
                            .chain(position..start)
                            .take(SWAP_DISTANCE)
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
        match self.failures(solver, solver.model.parent(scope)) % 3 {
            0 => domain,
            1 => Interval::new(domain.lo, domain.lo + part),
            _ => Interval::new(domain.hi - part, domain.hi),
        }
    }

    fn number(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let domain = solver.bounded(var)?;
        let (scope, decimals) = (solver.model.vars[var].scope, solver.model.decimals(var));
        let window = self.window(solver, scope, domain);
        let followed = self.value_from_template(solver, var);
        if followed.is_some_and(|value| solver.try_near(var, value, Side::Below)) {
            return Ok(());
        }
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
                    distribution: Distribution::Any,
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
        let side = self.rng.pick(&[Side::Above, Side::Below]);
        let found = solver.try_near(var, value, side)
            || [domain.lo, domain.hi]
                .iter()
                .any(|&end| solver.try_number(var, end).is_ok());
        found.then_some(()).ok_or(Stuck::DeadEnd)
    }
}

impl Chooser for Drawer {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let model = solver.model;
        if let Some(case) = model.case_of(var) {
            return self.form(solver, case);
        }
        if self.copy_member(solver, var) {
            return Ok(());
        }
        if model.is_text(var) {
            return self.text(solver, var, &self.text_rules.clone()[var]);
        }
        if solver.system.sizes[var] && !matches!(self.plans[var], ColumnPlan::Required(_)) {
            let size = self.size(solver, var)?;
            solver
                .try_near(var, size, Side::Below)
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
        let share_factor = self.rng.pick(&[1, 2, 2, 4, length as i128]);
        self.scopes[scope] = RunState {
            length,
            room,
            share_factor,
            ..RunState::default()
        };
        self.choose_styles(model, scope, self.failures(solver, parent));
        let mut tagged = false;
        for case in model
            .cases
            .iter()
            .filter(|case| model.vars[case.tag].scope == scope)
        {
            tagged = true;
            // All updates first and all questions after, or the two in turn.
            let forms = Interval::new(0, case.forms.len() as i128 - 1);
            let mut values: Vec<i128> = (0..length).map(|_| self.rng.within(forms)).collect();
            if self.settings.variant > 0 && self.rng.one_in(3) {
                // Nearly all of one kind.
                let common = self.rng.within(forms);
                values
                    .iter_mut()
                    .filter(|_| !self.rng.one_in(16))
                    .for_each(|it| *it = common);
            }
            self.styles[case.tag].arrange(&mut values, &mut self.rng);
            self.plans[case.tag] = ColumnPlan::Preferred(values);
        }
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
            for share in row.shares {
                self.share_out(solver, row, share);
            }
            self.plan_sizes(solver, row.scope);
        }
        self.vocabulary.start_row();
        if let Some(template) = &mut self.template {
            template.start_row(solver.model, row.scope, row.position, row.length);
        }
        let vars = &solver.model.scopes[row.scope].vars;
        if row.attempt > 0 && vars.iter().any(|&var| self.styles[var].spread > 0) {
            vars.iter().for_each(|&var| self.styles[var].widen());
        }
    }
}
