//! Generates rows of an input that lie on a regular grid: points that share lines and distances, or
//! ranges side by side. Each row gets a *cell* of the grid. A *scope* is an array or a repeat.

use super::points;
use crate::draw::context::Context;
use crate::draw::sampler::Distribution;
use crate::language::model::{ScopeId, VarId};
use crate::roles::Roles;
use crate::solve::Solver;
use crate::solve::system::System;

/// In a *packed* lattice cells are small: a range's has at most this many positions to spare.
const PACKED_SLACK: i128 = 3;
/// At each end, a range leaves up to 1/`MARGIN_PARTS` of its cell empty, so that there are gaps.
const MARGIN_PARTS: i128 = 8;

/// The variables along one direction: the two ends of a range, or one coordinate twice.
type Axis = [VarId; 2];

/// One or two axes for the rows of `scope`, or none if they hold neither ranges nor points.
pub fn axes(system: &System, roles: &Roles, scope: ScopeId) -> Vec<Axis> {
    let model = &system.model;
    let mut numbers = model.scopes[scope].vars.clone();
    numbers.retain(|&var| roles.is_free_integer(model, var));
    let share_a_line = |a: VarId, b: VarId| model.vars[a].guard == model.vars[b].guard;
    let ranges = roles.ranges.iter().copied();
    let mut ranges = ranges.filter(|it| model.vars[it[0]].scope == scope);
    if let Some(first) = ranges.next() {
        let mut others = ranges.chain(numbers.iter().map(|&var| [var; 2]));
        let second = others.find(|it| share_a_line(first[0], it[0]));
        return [first].into_iter().chain(second).collect();
    }
    let mut pairs = points::pairs(system, roles, scope).into_iter();
    let point = pairs.find(|pair| pair.iter().all(|var| numbers.contains(var)));
    point.into_iter().flatten().map(|var| [var; 2]).collect()
}

/// Proposes lattice values for the rows of `scope`. The solver replaces any that are invalid.
pub fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let (axes, length) = (axes(solver.system, cx.roles, scope), cx.runs[scope].length);
    let vars = axes.as_flattened();
    if length < 2 || vars.is_empty() || !vars.iter().all(|&var| cx.is_unplanned(solver, var)) {
        return;
    }
    let counts = cell_counts(solver, &axes, length);
    let all = cx.rng.shuffled(0..counts.iter().product::<i128>());
    let mut cells = Vec::from_iter(all.into_iter().cycle().take(length));
    if cx.variant % 4 >= 2 || vars.iter().any(|&var| solver.system.is_sorted(var)) {
        cells.sort_unstable();
    }
    // Even variants are the hardest: points are packed together, and ranges are spread out long.
    let is_of_points = axes[0][0] == axes[0][1];
    let is_packed = cx.variant.is_multiple_of(2) == is_of_points;
    for (&axis, &count) in axes.iter().zip(&counts).rev() {
        let places = Vec::from_iter(cells.iter().map(|cell| cell % count));
        cells.iter_mut().for_each(|cell| *cell /= count);
        plan_axis(cx, solver, axis, count, is_packed, &places);
    }
    // A row that does not fit its cell is drawn anywhere, since the cells nearby are taken.
    for &var in vars {
        cx.styles[var].distribution = Distribution::Uniform;
    }
}

/// How many positions an axis covers, and how many of them a cell needs.
fn extent(solver: &Solver, axis: Axis) -> (i128, i128) {
    let [starts, ends] = axis.map(|var| solver.domains[var]);
    let positions = ends.hi.saturating_sub(starts.lo).saturating_add(1);
    (positions, (ends.lo - starts.lo).max(0) + 1)
}

/// Divides an axis into `count` cells, and proposes for row `i` values in cell `places[i]`.
fn plan_axis(
    cx: &mut Context,
    solver: &Solver,
    [start, end]: Axis,
    count: i128,
    is_packed: bool,
    places: &[i128],
) {
    let (positions, least_width) = extent(solver, [start, end]);
    let mut width = (positions / count).max(1);
    if is_packed {
        let slack = if start == end { 0 } else { PACKED_SLACK };
        width = width.min(least_width + cx.rng.between(0, slack));
    }
    // Centred on zero, as far as the bounds allow.
    let centred = (-(count / 2) * width).min(solver.domains[end].hi + 1 - count * width);
    let first = centred.max(solver.domains[start].lo);
    let corners = places.iter().map(|place| first + place * width);
    if start == end {
        return cx.adopt(solver, start, corners);
    }
    let mut margin = || cx.rng.between(0, (width - least_width) / MARGIN_PARTS);
    let range = |corner| (corner + margin(), corner + width - 1 - margin());
    let (starts, ends): (Vec<_>, Vec<_>) = corners.map(range).unzip();
    cx.adopt(solver, start, starts);
    cx.adopt(solver, end, ends);
}

/// How many cells lie along each axis: enough for the rows, and as near to a square as fits.
fn cell_counts(solver: &Solver, axes: &[Axis], rows: usize) -> Vec<i128> {
    let along = |axis: Axis, across: i128| {
        let (positions, least_width) = extent(solver, axis);
        (positions / least_width).clamp(1, rows.div_ceil(across as usize) as i128)
    };
    match *axes {
        [first, second] => {
            let across = along(second, along(first, rows.isqrt() as i128));
            vec![along(first, across), across]
        }
        _ => vec![along(axes[0], 1)],
    }
}
