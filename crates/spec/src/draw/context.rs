//! The state of one attempt to *draw* a random input, shared by all the code that picks its values.
//! A *strategy* says how values are picked. A *family* is a strategy that builds a special shape,
//! such as a kind of tree or a list of primes.
//!
//! A *run* is the rows that one repeat or array has under one row of its parent. Before a run is
//! drawn, its names may get a *plan*: the values meant for its rows. The solver checks each planned
//! value, and another is drawn where it does not fit, so a plan need not know all the constraints.

use std::collections::HashSet;

use super::goal::SizeGoal;
use super::sampler::{Arrangement, Distribution, Style, ValueSampler};
use super::shapes::curves::Curve;
use super::shapes::cyclic::GraphFamily;
use super::shapes::graphs::TreeShape;
use super::shapes::sequences::SequenceFamily;
use super::template::Template;
use crate::language::model::{Model, ScopeId, VarId};
use crate::rng::Rng;
use crate::roles::{Role, Roles};
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// After this many failures, a row or an input is drawn without its strategy.
pub const STRATEGY_ATTEMPTS: usize = 3;
/// After this many failures, an input gives up its planned sizes.
pub const SIZE_ATTEMPTS: usize = 6;
/// From this attempt at an input on, every other one takes a random size, since perhaps no input
/// of the wanted size exists.
const ANY_SIZE_ATTEMPT: usize = 24;

pub fn tries_any_size(attempt: usize) -> bool {
    attempt >= ANY_SIZE_ATTEMPT && attempt.is_multiple_of(2)
}

/// What a strategy does. `strategies.rs` has one for each.
pub struct Method {
    pub is_family: bool,
    /// Each name that has no plan takes one of these distributions, and one of these orders.
    pub values: &'static [Distribution],
    pub orders: &'static [Arrangement],
    /// Which nodes or ranges the input's queries favour.
    pub aim: Aim,
    /// The shape of trees, and of the tree that a graph is built on. `None` is a random choice.
    pub tree: Option<TreeShape>,
    /// The shape of graphs that may have cycles.
    pub graph: Option<GraphFamily>,
    /// The pattern of strings and arrays.
    pub sequence: Option<SequenceFamily>,
    /// The curve on which points lie.
    pub curve: Option<Curve>,
    /// Gives the plan for one name that holds free integers.
    pub column: Option<ColumnPlanner>,
    /// Plans any names of a run together.
    pub rows: Option<fn(&mut Context, &Solver, ScopeId)>,
    /// Whether it needs its sizes in some proportion, and so may keep one below its bound.
    pub sets_sizes: bool,
}

type ColumnPlanner = fn(&mut Context, Column) -> Option<Vec<i128>>;

impl Method {
    pub fn style(&self, rng: &mut Rng) -> Style {
        Style::new(rng.pick(self.values), rng.pick(self.orders))
    }

    /// Whether it is a family of trees or graphs.
    pub fn shapes_links(&self) -> bool {
        self.is_family && (self.tree.is_some() || self.graph.is_some())
    }

    /// Whether it is a family of numbers that are special one by one, such as primes.
    pub fn picks_numbers(&self) -> bool {
        self.sets_sizes && self.column.is_some()
    }
}

/// Which nodes or ranges the queries of an input aim at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Anywhere,
    /// At the nodes with the most edges.
    Hubs,
    /// At the nodes farthest from the first.
    Deepest,
    /// At what came before.
    Repeats,
    ShortRanges,
    LongRanges,
}

/// How firmly a strategy keeps to a focus.
#[derive(Clone, Copy)]
pub enum Aim {
    Always(Focus),
    /// The first variant of the strategy has this focus, and later ones often take another.
    AtFirst(Focus),
}

impl Aim {
    pub fn focus(self, variant: u64, rng: &mut Rng) -> Focus {
        use Focus::*;
        match self {
            Aim::AtFirst(_) if variant > 0 && rng.one_in(3) => {
                rng.pick(&[Hubs, Deepest, ShortRanges, LongRanges])
            }
            Aim::AtFirst(_) if variant > 0 && rng.coin() => Anywhere,
            Aim::Always(focus) | Aim::AtFirst(focus) => focus,
        }
    }
}

/// The values planned for one name in a run. The kinds differ in what happens to a value that the
/// constraints refuse.
#[derive(Clone, Default)]
pub enum ColumnPlan {
    #[default]
    None,
    /// Any that does not fit is replaced.
    Preferred(Vec<i128>),
    /// One that does not fit may change places with a later one.
    Swappable(Vec<i128>),
    /// The row fails if one does not fit.
    Required(Vec<i128>),
}

/// One name in the run that is being planned.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub model: &'a Model,
    pub var: VarId,
    pub domain: Interval,
    pub length: usize,
    pub is_distinct: bool,
}

/// The state of the current run of a scope.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub length: usize,
    /// The place of the current row in it, from 0.
    pub position: usize,
    /// How often the current row has been tried in vain.
    pub attempt: usize,
    /// How often the rows around the run have been tried in vain.
    pub outer_failures: usize,
    /// How many values one row should hold at most.
    pub room: i128,
    /// How many times its even share of a sum a row may take.
    pub share_factor: i128,
}

impl Run {
    pub fn failures(&self) -> usize {
        self.outer_failures + self.attempt
    }
}

pub struct Context<'a> {
    pub roles: &'a Roles,
    pub method: &'static Method,
    /// Which variant of the strategy is drawn, from 0. The first is the likeliest to expose a
    /// fault.
    pub variant: u64,
    pub goal: SizeGoal,
    pub focus: Focus,
    /// The small input whose pattern is drawn at a larger size, if any.
    pub template: Option<Template<'a>>,
    pub rng: &'a mut Rng,
    pub sampler: ValueSampler,
    /// The current run of each scope (the file, a repeat or an array).
    pub runs: Vec<Run>,
    /// The distribution and order of each name's values. `plans` is indexed by name too.
    pub styles: Vec<Style>,
    pub plans: Vec<ColumnPlan>,
    /// For each name, the results so far of searching for primes and the like, which is slow.
    pub special_numbers: Vec<Vec<Option<i128>>>,
}

impl Context<'_> {
    /// Whether what lies in the current row of `scope` still follows the family or the template.
    pub fn follows_family(&self, scope: ScopeId) -> bool {
        self.runs[scope].failures() < STRATEGY_ATTEMPTS
    }

    /// Whether the family chooses this size: a lone number that is to be prime, say, or the length
    /// of a string that copies another.
    pub fn family_sets_size(&self, model: &Model, var: VarId) -> bool {
        let is_chosen = match self.roles.of(var) {
            Role::Limit => self.method.picks_numbers() && model.scopes.len() == 1,
            Role::Text => self.copies() && self.roles.earlier_text(model, var).is_some(),
            _ => false,
        };
        is_chosen && !self.goal.sizes.is_extreme()
    }

    /// Whether later strings and arrays are made from earlier ones.
    pub fn copies(&self) -> bool {
        self.method.sequence.is_some_and(SequenceFamily::copies)
    }

    pub fn column<'s>(&self, solver: &Solver<'s>, var: VarId) -> Column<'s> {
        Column {
            model: solver.model,
            var,
            domain: solver.domains[var],
            length: self.runs[solver.model.vars[var].scope].length,
            is_distinct: solver.system.is_distinct(var),
        }
    }

    /// Random values in the style of the column's name.
    pub fn sample(&mut self, column: Column) -> Vec<i128> {
        let style = self.styles[column.var];
        let decimals = column.model.decimals(column.var);
        let value = |_| (self.sampler).value(&style, column.domain, decimals, self.rng);
        let mut values = Vec::from_iter((0..column.length).map(value));
        style.arrange(&mut values, self.rng);
        values
    }

    /// Like [`Context::sample`], but strictly ascending. The domain must have enough values.
    pub fn sample_distinct(&mut self, mut column: Column) -> Vec<i128> {
        // Sorted values with repeats become distinct when each is raised by its position.
        column.domain.hi = (column.domain.hi - column.length as i128 + 1).max(column.domain.lo);
        let mut values = self.sample(column);
        values.sort_unstable();
        for (value, position) in values.iter_mut().zip(0..) {
            *value += position;
        }
        values
    }

    /// Whether `var` can take a plan, and has none yet.
    pub fn is_unplanned(&self, solver: &Solver, var: VarId) -> bool {
        matches!(self.plans[var], ColumnPlan::None) && solver.domains[var].is_bounded()
    }

    /// Makes `values` the plan for `var`, unless they repeat where they must not.
    pub fn adopt(&mut self, solver: &Solver, var: VarId, values: impl IntoIterator<Item = i128>) {
        let domain = solver.domains[var];
        let mut values = Vec::from_iter(values.into_iter().map(|value| domain.nearest(value)));
        let is_distinct = solver.system.is_distinct(var);
        if is_distinct && HashSet::<_>::from_iter(&values).len() < values.len() {
            return;
        }
        self.plans[var] = if solver.system.is_sorted(var) {
            values.sort_unstable();
            ColumnPlan::Preferred(values)
        } else if is_distinct {
            ColumnPlan::Swappable(values)
        } else {
            ColumnPlan::Preferred(values)
        };
    }
}
