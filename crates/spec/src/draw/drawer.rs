//! Makes the random choices of one attempt at an input, as the constraint solver asks for them.
//!
//! A *scope* is the whole file, a `repeat` or an array. It has a *row* for each repetition, and its
//! rows under one outer row are a *run*. The drawer plans the sizes of each row and the values of
//! each run. It then hands each single value to the part that draws sizes, numbers or strings.

use super::columns::{self, Cells};
use super::context::{ColumnPlan, Context, Run, SIZE_ATTEMPTS, STRATEGY_ATTEMPTS};
use super::goal::{SizeGoal, Sizes};
use super::sampler::{Arrangement, Distribution, Style, ValueSampler};
use super::strategies::{MIX, Strategy};
use super::strings::{StringDrawer, TextRules};
use super::template::Template;
use super::values::{self, ValueDrawer};
use super::{families, sizes};
use crate::language::error::SpecError;
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::{self, Role};
use crate::solve::{Chooser, Row, Side, Solver, Stuck};
use crate::spec::Spec;

/// How often the first row of a run is tried. Later rows get a few more tries.
const ROW_ATTEMPTS: usize = 20;

/// Tells whether the caller no longer wants the input.
pub type Cancel<'a> = &'a dyn Fn() -> bool;

pub fn check_cancel(cancel: Cancel) -> Result<(), SpecError> {
    if cancel() {
        return Err(SpecError::new(0..0, "drawing was interrupted"));
    }
    Ok(())
}

/// How one input is to be drawn.
#[derive(Clone)]
pub struct Recipe<'a> {
    pub(super) strategy: Strategy,
    /// Which form of the strategy is drawn. Variant 0 is the likeliest to expose a fault.
    variant: u64,
    pub(super) goal: SizeGoal,
    /// A small input whose pattern is to be drawn at a larger size.
    pub(super) template: Option<Template<'a>>,
}

impl Recipe<'_> {
    pub fn new(strategy: Strategy, variant: u64, goal: SizeGoal) -> Self {
        Recipe {
            strategy,
            variant,
            goal,
            template: None,
        }
    }

    /// A random general-purpose strategy, which aims at no special shape, with counts up to `cap`.
    pub fn plain(cap: i128, rng: &mut Rng) -> Self {
        Recipe::new(rng.pick(&MIX), 1, SizeGoal::capped(Sizes::Random, cap))
    }
}

pub struct Drawer<'a> {
    cx: Context<'a>,
    values: ValueDrawer,
    strings: StringDrawer<'a>,
    /// For each scope, the unused values of a `distinct` tuple that nearly fills its range.
    cells: Vec<Cells>,
    cancel: Cancel<'a>,
}

impl<'a> Drawer<'a> {
    pub fn new(
        spec: &'a Spec,
        recipe: Recipe<'a>,
        text_rules: &'a [TextRules],
        rng: &'a mut Rng,
        cancel: Cancel<'a>,
    ) -> Self {
        let (model, method) = (spec.model(), recipe.strategy.method());
        let (vars, scopes) = (model.vars.len(), model.scopes.len());
        let cx = Context {
            roles: &spec.roles,
            method,
            variant: recipe.variant,
            goal: recipe.goal,
            focus: method.aim.focus(recipe.variant, rng),
            template: recipe.template,
            sampler: ValueSampler::new(recipe.goal.cap, recipe.variant == 0, rng),
            rng,
            runs: vec![Run::default(); scopes],
            styles: vec![Style::new(Distribution::Uniform, Arrangement::Free); vars],
            plans: vec![ColumnPlan::None; vars],
            special_numbers: vec![Vec::new(); vars],
        };
        Drawer {
            cx,
            values: ValueDrawer::new(model),
            strings: StringDrawer::new(text_rules),
            cells: vec![Cells::default(); scopes],
            cancel,
        }
    }

    /// Plans what lies outside all repeats, after `attempt` failures of the whole input.
    pub fn start_input(&mut self, solver: &mut Solver, attempt: usize) -> Result<(), SpecError> {
        self.cx.runs[ROOT] = Run {
            length: 1,
            attempt,
            room: self.cx.goal.room,
            ..Run::default()
        };
        self.choose_styles(solver.model, ROOT, attempt);
        sizes::limit_counts(&self.cx.goal, solver)?;
        sizes::plan_row(&mut self.cx, solver, ROOT);
        families::plan(&mut self.cx, solver, ROOT);
        Ok(())
    }

    /// Picks a style (a distribution and an order) for each name of `scope`, and forgets its
    /// planned values. After several `failures`, the recipe's strategy gives way to plainer ones.
    fn choose_styles(&mut self, model: &Model, scope: ScopeId, failures: usize) {
        let cx = &mut self.cx;
        let method = match failures {
            0..STRATEGY_ATTEMPTS => cx.method,
            STRATEGY_ATTEMPTS..SIZE_ATTEMPTS => Strategy::Uniform.method(),
            _ => cx.rng.pick(&[Strategy::Mixed, Strategy::Uniform]).method(),
        };
        for &var in &model.scopes[scope].vars {
            cx.styles[var] = method.style(cx.rng);
            cx.plans[var] = ColumnPlan::None;
            // Large weights along a long path overflow a sum.
            if method.shapes_links() && cx.roles.of(var) == Role::Value && cx.rng.coin() {
                cx.styles[var].distribution = Distribution::High;
            }
        }
    }
}

impl Chooser for Drawer<'_> {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        check_cancel(self.cancel)?;
        let (cx, model) = (&mut self.cx, solver.model);
        if let Some(case) = model.case_of(var) {
            return values::draw_form(cx, solver, case);
        }
        if self.values.copy_member(cx, solver, var) {
            return Ok(());
        }
        if model.is_text(var) {
            return self.strings.draw(cx, solver, var);
        }
        if solver.system.sizes[var] && !matches!(cx.plans[var], ColumnPlan::Required(_)) {
            let size = sizes::choose(cx, solver, var)?;
            if !solver.try_near(var, size, Side::Below) {
                return Err(Stuck::DeadEnd);
            }
        } else {
            self.values.draw_number(cx, solver, var)?;
        }
        // Let later values sometimes equal those at the top of a test, such as its `n` or `k`.
        if roles::heads_a_test(model, var) {
            cx.sampler.remember(solver.domains[var].lo);
        }
        Ok(())
    }

    fn attempts(&self, scope: ScopeId) -> usize {
        if self.cells[scope].has_unused() {
            return usize::MAX;
        }
        // A row that succeeds only now and then must not bring down a long run before it.
        ROW_ATTEMPTS + 3 * (self.cx.runs[scope].position + 1).ilog2() as usize
    }

    fn start_run(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<bool, Stuck> {
        check_cancel(self.cancel)?;
        let parent = self.cx.runs[solver.model.parent(scope)];
        self.cx.runs[scope] = Run {
            length,
            outer_failures: parent.failures(),
            room: parent.room / length as i128,
            share_factor: self.cx.rng.pick(&[1, 2, 2, 4, length as i128]),
            ..Run::default()
        };
        self.choose_styles(solver.model, scope, parent.failures());
        let needs_no_checks = columns::plan(&mut self.cx, solver, scope, &mut self.cells[scope])?;
        if needs_no_checks {
            columns::fill(&mut self.cx, solver, scope)?;
        }
        Ok(needs_no_checks)
    }

    fn start_row(&mut self, solver: &mut Solver, row: &Row) {
        let cx = &mut self.cx;
        cx.runs[row.scope].position = row.position;
        cx.runs[row.scope].attempt = row.attempt;
        self.cells[row.scope].plan_next(&mut cx.plans, row.position);
        // A row that has failed twice is left all the freedom that the constraints give it.
        if row.attempt < 2 {
            for share in row.shares {
                sizes::share_out(cx, solver, row, share);
            }
            sizes::plan_row(cx, solver, row.scope);
        }
        self.strings.start_row();
        if let Some(template) = &mut cx.template {
            template.start_row(solver.model, row);
        }
        // If a name of a failed row has run short of distinct values, spread all its names wider.
        let vars = &solver.model.scopes[row.scope].vars;
        if row.attempt > 0 && vars.iter().any(|&var| cx.styles[var].spread > 0) {
            vars.iter().for_each(|&var| cx.styles[var].widen());
        }
    }
}
