//! Chooses the *sizes* of a drawn input, such as counts and string lengths, to meet a [`SizeGoal`].
//!
//! A *scope* is the whole file, a `repeat` or an array, and has a *row* for each repetition. A
//! row's *room* is the most values that it should hold. Sizes *compete* if they cannot all be at
//! their largest, as under `n*m <= 10^6`. A *family* is a special shape of input, such as a grid.
//!
//! [`plan_row`] settles the sizes of a row that must be weighed against each other, before any of
//! its values. [`choose`] gives each size that is still open a value when the solver reaches it.

use super::context::{Context, SIZE_ATTEMPTS, tries_any_size};
use super::goal::{SizeGoal, Sizes};
use super::sampler::Distribution;
use crate::language::error::SpecError;
use crate::language::expr::{Expr, Op};
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::rng::{Rng, cycled};
use crate::roles::{self, Role};
use crate::solve::interval::Interval;
use crate::solve::{Row, Side, Solver, Stuck, SumShare};
use crate::structures;

/// The room of an input whose counts cannot all be at their largest, in values.
const SHARED_ROOM: i128 = 2_000_000;
/// So many characters cost about as much as one number.
const LETTERS_A_VALUE: i128 = 4;
/// No input with more values is drawn, since it would not fit in memory.
const MAX_VALUES: i128 = 100_000_000;

/// The least and the most values that one row of `scope` can hold, with the scopes inside it.
fn weight(solver: &mut Solver, scope: ScopeId) -> Interval {
    let model = solver.model;
    let vars = &model.scopes[scope].vars;
    let mut total = Interval::point(vars.len().max(1) as i128);
    for &var in vars.iter().filter(|&&var| model.is_text(var)) {
        total = total.plus(solver.domains[var].apply(Op::Div, Interval::point(LETTERS_A_VALUE)));
    }
    for &child in &model.scopes[scope].children {
        total = total.plus(solver.length(child).times(weight(solver, child)));
    }
    total
}

/// Lowers the upper bound of `var` to `wanted`, or as near as the constraints allow.
fn at_most(solver: &mut Solver, var: VarId, wanted: i128) {
    solver.seek(var, wanted, Side::Above, &mut |solver, top| {
        solver.try_restrict(var, Interval::at_most(top))
    });
}

fn upper_half(range: Interval, rng: &mut Rng) -> i128 {
    rng.between(range.hi - (range.hi - range.lo) / 2, range.hi)
}

/// Keeps each count within the goal's cap, and within what its structure can be drawn with.
pub fn limit_counts(goal: &SizeGoal, solver: &mut Solver) -> Result<(), SpecError> {
    cap_counts(goal, solver)?;
    // Points whose count has no bound get a moderate room, at two values each.
    if structures::limit_sizes(solver, goal.room.min(SHARED_ROOM) / 2) {
        cap_counts(goal, solver)?;
    }
    Ok(())
}

/// Lowers each count's upper bound to the goal's cap, if it has one. This comes before any value is
/// chosen, or else a large `k` under `k <= n` could force a large `n`.
fn cap_counts(goal: &SizeGoal, solver: &mut Solver) -> Result<(), SpecError> {
    let model = solver.model;
    if weight(solver, ROOT).lo > MAX_VALUES {
        let span = model.scopes[model.scopes.len() - 1].span.clone();
        let message = format!("every input has more than {MAX_VALUES} values, too many to draw");
        return Err(SpecError::new(span, message));
    }
    for var in 0..model.vars.len() {
        let domain = solver.domains[var];
        // A choice of words keeps its longer ones, and a count without an upper bound is left for
        // the error that names it.
        let is_choice = model.patterns_of(var).any(|it| it.as_class().is_none());
        if goal.cap.is_some() && solver.system.sizes[var] && !is_choice && domain.is_bounded() {
            at_most(solver, var, goal.top(domain.lo));
        }
    }
    Ok(())
}

/// Narrows the sizes of the current row of `scope`.
pub fn plan_row(cx: &mut Context, solver: &mut Solver, scope: ScopeId) {
    let is_here = |&var: &VarId| solver.model.vars[var].scope == scope;
    let has_sizes = scope == ROOT || cx.roles.sizes.iter().any(is_here);
    if !has_sizes || cx.runs[ROOT].attempt >= SIZE_ATTEMPTS {
        return;
    }
    let mut own = open_sizes(cx, solver, |it| it == scope);
    if !cx.goal.sizes.is_extreme() {
        fit_graphs(cx, solver, &own);
    }
    match cx.goal.sizes {
        Sizes::Least => {
            // Where sizes compete, another one goes first in each case.
            let first = cx.goal.split % own.len().max(1) as u64;
            own.rotate_left(first as usize);
            for var in own {
                solver.pin_near(var, i128::MIN, Side::Above);
            }
        }
        Sizes::Random | Sizes::UpperHalf => plan_limits(cx, solver, &own),
        Sizes::Lopsided => plan_lopsided(cx, solver, scope, &own),
        Sizes::Full | Sizes::Greatest => plan_greatest(cx, solver, scope, &own),
    }
}

/// The sizes in the wanted scopes that are still to be chosen, and that no family chooses.
fn open_sizes(cx: &Context, solver: &Solver, is_wanted: impl Fn(ScopeId) -> bool) -> Vec<VarId> {
    let mut sizes = if cx.goal.sizes.is_extreme() {
        cx.roles.extreme_sizes(solver.system)
    } else {
        cx.roles.sizes.clone()
    };
    sizes.retain(|&var| {
        let (info, domain) = (&solver.model.vars[var], solver.domains[var]);
        let is_open = domain.is_bounded() && domain.value().is_none() && info.guard.is_none();
        is_wanted(info.scope) && is_open && !cx.family_sets_size(solver.model, var)
    });
    sizes
}

/// Caps a graph's counts of nodes and edges at what suits the family's shape. Here and below, `own`
/// is the open sizes of the row that is being planned.
fn fit_graphs(cx: &Context, solver: &mut Solver, own: &[VarId]) {
    let Some(family) = cx.method.graph else {
        return;
    };
    let countable = |most: i128| Some(u32::try_from(most).ok()? as usize);
    for list in cx.roles.edge_lists.iter().filter(|it| it.may_have_cycles) {
        if let Some(nodes) = list.nodes
            && own.contains(&nodes)
            && let Some(most_edges) = countable(solver.length(list.scope).hi)
            && let Some(suited) = family.nodes_for(most_edges, cx.variant)
        {
            at_most(solver, nodes, suited as i128);
            if let Expr::Var(edges) = solver.model.scopes[list.scope].count
                && let Some(most_nodes) = countable(solver.domains[nodes].hi)
                && let Some(suited) = family.edges_for(most_nodes, cx.variant)
            {
                at_most(solver, edges, suited as i128);
            }
        }
    }
}

/// Chooses the *limits*: sizes that count nothing and only bound other values, like `n` in
/// `-n <= x <= n`. They get the same scale as the counts.
fn plan_limits(cx: &mut Context, solver: &mut Solver, own: &[VarId]) {
    for &var in own.iter().filter(|&&var| cx.roles.of(var) == Role::Limit) {
        let Interval { lo, hi } = solver.domains[var];
        let wanted = match (cx.goal.cap, cx.goal.sizes) {
            (Some(_), _) => upper_half(Interval::new(lo.max(1), cx.goal.top(lo)), cx.rng),
            (None, Sizes::UpperHalf) => upper_half(Interval::new(lo, hi), cx.rng),
            (None, _) => cx.rng.between(lo, hi),
        };
        solver.pin_near(var, wanted, Side::Above);
    }
}

/// In some inputs, makes one size far smaller than the others, or next to a power of two.
fn plan_lopsided(cx: &mut Context, solver: &mut Solver, scope: ScopeId, own: &[VarId]) {
    // A large limit costs no bytes, and is what brings large values into a small input.
    if !cx.rng.one_in(4) {
        plan_limits(cx, solver, own);
    }
    let counts = Vec::from_iter(own.iter().copied().filter(|&var| solver.system.sizes[var]));
    if counts.is_empty() || !cx.rng.one_in(3) {
        return;
    }
    let (room, var) = (Room::of(cx, scope), cx.rng.pick(own));
    let most = room.greatest(solver, var).max(1);
    if own.len() > 1 && !cx.rng.one_in(4) {
        let few = cx.rng.between(1, most.isqrt().min(64) + 1);
        solver.pin_near(var, few, Side::Above);
        room.fill(solver, counts);
    } else if solver.system.sizes[var] {
        let near_power = (1 << most.ilog2()) + cx.rng.between(-1, 1);
        solver.pin_near(var, near_power.min(most), Side::Above);
    }
}

/// Makes the sizes so large that none can grow. Where they compete, `goal.split` picks one of four
/// ways to divide the room.
fn plan_greatest(cx: &mut Context, solver: &mut Solver, scope: ScopeId, own: &[VarId]) {
    let model = solver.model;
    if let (ROOT, Some((held, wanted))) = (scope, cx.goal.held) {
        // Cap `held` at `wanted`, unless the others need more of it to reach their greatest.
        let mark = solver.mark();
        Room::of(cx, ROOT).fill(solver, own.iter().copied().filter(|&var| var != held));
        let needed = solver.domains[held].lo;
        solver.undo(mark);
        at_most(solver, held, wanted.max(needed));
    }
    if cx.goal.cap.is_some() {
        plan_limits(cx, solver, own);
    }
    let mut inner = open_sizes(cx, solver, |it| it != scope && model.encloses(scope, it));
    // A string whose length other names give, like a row of a grid, competes with nothing.
    inner.retain(|&var| !roles::has_given_length(solver.system, var));
    if scope == ROOT {
        // If the input would not fit with every size at its bound, settle for a moderate room.
        let mark = solver.mark();
        for &var in own.iter().chain(&inner) {
            solver.pin_near(var, i128::MAX, Side::Below);
        }
        if weight(solver, ROOT).lo > cx.runs[ROOT].room {
            cx.runs[ROOT].room = cx.runs[ROOT].room.min(SHARED_ROOM);
        }
        solver.undo(mark);
    }
    let room = Room::of(cx, scope);
    for (at, &var) in own.iter().enumerate() {
        let beside = &own[at + 1..];
        if inner.is_empty() && beside.is_empty() {
            break;
        }
        let most = room.greatest(solver, var);
        let least = room.greatest_after(solver, var, &inner);
        if least < most {
            // It competes with inner sizes. Split 0 gives one huge test, and 1 many small ones.
            let least = least.max(least_to_fill_sums(solver, var)).min(most);
            let [mean, any] = between(least, most, cx.rng);
            solver.pin_near(
                var,
                cycled(&[least, most, mean, any], cx.goal.split),
                Side::Above,
            );
        } else {
            // It may compete with later sizes. Split 0 gives a square, 1 and 2 a row or a column.
            let least = room.greatest_after(solver, var, beside).min(most);
            let [mean, any] = between(least, most, cx.rng);
            let wanted = cycled(&[mean, most, least, any], cx.goal.split);
            solver.try_restrict(var, Interval::at_least(wanted));
        }
    }
    room.fill(solver, own.iter().rev().copied());
}

/// Two values from `least` to `most`: their geometric mean, and a log-uniform random one.
fn between(least: i128, most: i128, rng: &mut Rng) -> [i128; 2] {
    let range = Interval::new(least, most);
    let mean = least.max(1).saturating_mul(most.max(0)).isqrt();
    [range.nearest(mean), rng.log_uniform(range)]
}

/// The least that `var` must be for each bounded sum to reach its bound.
fn least_to_fill_sums(solver: &mut Solver, var: VarId) -> i128 {
    let mut least = i128::MIN;
    for (id, aggregate) in solver.model.aggregates.iter().enumerate() {
        let slot = solver.system.total_slot(id);
        let full = Interval::at_least(solver.domains[slot].hi);
        if aggregate.fold == Op::Add
            && let Some(needed) = solver.assuming(slot, full, |solver| solver.domains[var].lo)
        {
            least = least.max(needed);
        }
    }
    least
}

/// How many values the current row of a scope may hold.
#[derive(Clone, Copy)]
struct Room {
    scope: ScopeId,
    values: i128,
}

impl Room {
    fn of(cx: &Context, scope: ScopeId) -> Room {
        let values = cx.runs[scope].room;
        Room { scope, values }
    }

    /// Whether the row fits with `var` at `size`. `None` if the constraints rule that size out.
    fn fits(self, solver: &mut Solver, var: VarId, size: i128) -> Option<bool> {
        solver.assuming(var, Interval::at_least(size), |solver| {
            weight(solver, self.scope).lo <= self.values
        })
    }

    /// The most that `var` can be in a row that fits.
    fn greatest(self, solver: &mut Solver, var: VarId) -> i128 {
        let Interval { mut lo, mut hi } = solver.domains[var];
        let mut size = hi;
        while lo < hi {
            match self.fits(solver, var, size) {
                Some(true) => lo = size,
                _ => hi = size - 1,
            }
            size = hi - (hi - lo) / 2;
        }
        lo
    }

    /// Sets each of `sizes` in turn to its greatest.
    fn fill(self, solver: &mut Solver, sizes: impl IntoIterator<Item = VarId>) {
        for var in sizes {
            let most = self.greatest(solver, var);
            solver.pin_near(var, most, Side::Below);
        }
    }

    /// The most that `var` can be once its rivals are at their greatest.
    fn greatest_after(self, solver: &mut Solver, var: VarId, rivals: &[VarId]) -> i128 {
        let mark = solver.mark();
        // With no rows at all, the sizes in them would be no rivals.
        solver.try_restrict(var, Interval::at_least(1));
        self.fill(solver, rivals.iter().copied());
        let most = self.greatest(solver, var);
        solver.undo(mark);
        most
    }

    /// Whether `var` at its largest would keep another count from its own largest.
    fn is_contested(self, solver: &mut Solver, var: VarId) -> bool {
        let model = solver.model;
        let is_open = |solver: &Solver, other: VarId| solver.domains[other].value().is_none();
        let mut rivals = Vec::new();
        for other in (0..model.vars.len()).filter(|&it| it != var && solver.system.sizes[it]) {
            if model.encloses(self.scope, model.vars[other].scope) && is_open(solver, other) {
                rivals.push((other, solver.domains[other].hi));
            }
        }
        let squeezes = |solver: &mut Solver| {
            let is_lowered = |&(other, most): &(VarId, i128)| solver.domains[other].hi < most;
            let any_open = rivals.iter().any(|&(other, _)| is_open(solver, other));
            rivals.iter().any(is_lowered)
                || (any_open && weight(solver, self.scope).hi > self.values)
        };
        let largest = Interval::at_least(solver.domains[var].hi);
        !rivals.is_empty() && solver.assuming(var, largest, squeezes).unwrap_or(true)
    }
}

/// The value to aim for, for the count or string length `var`. The caller assigns it.
pub fn choose(cx: &mut Context, solver: &mut Solver, var: VarId) -> Result<i128, Stuck> {
    let domain = solver.bounded(var)?;
    if domain.value().is_some() || cx.goal.sizes == Sizes::Least {
        return Ok(domain.lo);
    }
    let scope = solver.model.vars[var].scope;
    let is_large = cx.goal.cap.is_none() && cx.goal.sizes != Sizes::Random;
    let mut size = if is_large && cx.roles.of(var) == Role::Token {
        // A large input has many words, and not only long ones.
        let is_longest = cx.styles[var].distribution == Distribution::High || cx.rng.one_in(3);
        if is_longest {
            domain.hi
        } else {
            cx.rng.within(domain)
        }
    } else if Room::of(cx, scope).is_contested(solver, var) {
        random_split(cx, scope, domain)
    } else if let Some(cap) = cx.goal.cap {
        let capped = domain.meet(Interval::at_most(domain.lo.saturating_add(cap)));
        cx.rng.within(capped).max(cx.rng.within(capped))
    } else {
        match cx.goal.sizes {
            Sizes::Random => cx.rng.within(domain),
            Sizes::UpperHalf => upper_half(domain, cx.rng),
            _ => domain.hi,
        }
    };
    // Constraints that propagation cannot see through are easier to meet in less space. So each
    // further failure takes a larger part off the size: a 64th at first, and a quarter in the end.
    // The first few failures of the whole input are `forgiven`, and take nothing off.
    let forgiven = match cx.runs[ROOT].attempt {
        attempt if tries_any_size(attempt) => attempt,
        attempt => attempt.min(SIZE_ATTEMPTS - 2),
    };
    for step in 1..(cx.runs[scope].failures() - forgiven).min(40) {
        let parts = 128 >> step.min(5);
        size -= (size - domain.lo).saturating_add(cx.rng.between(0, parts - 1)) / parts;
    }
    let room = Room::of(cx, scope);
    if weight(solver, scope).hi > room.values {
        while size > domain.lo && room.fits(solver, var, size) == Some(false) {
            size -= (size - domain.lo + 3) / 4;
        }
    }
    Ok(size)
}

/// A value for a count that competes: 1 for one huge test, its most for tiny ones, or in between.
fn random_split(cx: &mut Context, scope: ScopeId, domain: Interval) -> i128 {
    let fewest = domain.nearest(1);
    let size = match cx.rng.below(8) {
        0..3 => return fewest,
        3 => domain.hi,
        4 | 5 => domain.nearest(domain.hi.max(0).isqrt()),
        _ => cx.rng.log_uniform(Interval::new(fewest, domain.hi)),
    };
    cx.runs[scope].room = cx.runs[scope].room.min(SHARED_ROOM);
    size
}

/// Keeps a row near its part of a sum, so that the first rows neither use it all up nor leave it
/// all to the last. It does so by bounding what the later rows add.
pub fn share_out(cx: &mut Context, solver: &mut Solver, row: &Row, share: &SumShare) {
    let (id, each) = (share.aggregate, share.each);
    let rows = (row.length - row.position) as i128;
    if rows == 1 || solver.model.aggregates[id].fold != Op::Add || !each.is_bounded() {
        return;
    }
    // `open` is what may still be added to the sum, and `left` the part of that which falls to this
    // array or repeat. `possible` is what its remaining rows could add if the sum had no bounds.
    let open = solver.domains[solver.system.total_slot(id)].minus(solver.done(id));
    let left = open.minus(share.later);
    let possible = each.times(Interval::point(rows));
    let mut part_of = |slack: i128| {
        let scaled = slack.saturating_mul(cx.runs[row.scope].share_factor);
        scaled.saturating_add(cx.rng.between(0, rows - 1)) / rows
    };
    let mut pending = Interval::ALL;
    if left.hi < possible.hi {
        let extra = part_of(left.hi.saturating_sub(possible.lo));
        pending.lo = open.hi.saturating_sub(each.lo.saturating_add(extra));
    }
    if left.lo > possible.lo {
        let spared = part_of(possible.hi.saturating_sub(left.lo));
        pending.hi = open.lo.saturating_sub(each.hi.saturating_sub(spared));
    }
    solver.try_restrict(solver.system.pending_slot(id), pending);
}
