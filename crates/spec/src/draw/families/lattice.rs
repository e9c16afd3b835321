//! Rows that lie on a regular grid: points that share lines and distances, and ranges side by side.

use super::takes_numbers;
use crate::draw::Drawer;
use crate::draw::sampler::Distribution;
use crate::language::model::{ScopeId, VarId};
use crate::roles::{Role, Roles};
use crate::solve::Solver;
use crate::solve::interval::Interval;
use crate::solve::system::System;

/// In a packed lattice, a range has up to this many positions more than it must.
const PACKED_SLACK: i128 = 3;
/// At each end, a range leaves up to this part of its cell empty, so that there are gaps to pass.
const MARGIN_PARTS: i128 = 8;

/// One direction of a lattice: a coordinate, or the two ends of a range.
#[derive(Clone, Copy)]
pub struct Axis {
    start: VarId,
    end: Option<VarId>,
}

/// One or two axes for the rows of `scope`, or none if they hold neither ranges nor points.
pub fn axes(system: &System, roles: &Roles, scope: ScopeId) -> Vec<Axis> {
    let model = &system.model;
    let coordinate = |start| Axis { start, end: None };
    let vars = model.scopes[scope].vars.iter().copied();
    let numbers = Vec::from_iter(vars.filter(|&var| takes_numbers(model, roles, var)));
    let share_a_line = |a: VarId, b: VarId| model.vars[a].guard == model.vars[b].guard;
    let ranges = roles.ranges.iter();
    let mut ranges = ranges
        .filter(|it| model.vars[it[0]].scope == scope)
        .map(|&[start, end]| Axis {
            start,
            end: Some(end),
        });
    if let Some(first) = ranges.next() {
        let mut others = ranges.chain(numbers.into_iter().map(coordinate));
        let second = others.find(|it| share_a_line(first.start, it.start));
        return Vec::from_iter([first].into_iter().chain(second));
    }
    let is_point = |&&[x, y]: &&[VarId; 2]| {
        let is_cell = [x, y].iter().all(|&it| roles.of(it) == Role::Position);
        share_a_line(x, y) && (is_cell || system.initial[x] == system.initial[y])
    };
    let point = numbers.array_windows().find(is_point);
    point
        .into_iter()
        .flat_map(|it| it.map(coordinate))
        .collect()
}

impl Axis {
    fn vars(self) -> impl Iterator<Item = VarId> {
        [self.start].into_iter().chain(self.end)
    }

    /// The values that it covers, and how many of them a cell needs.
    fn extent(self, solver: &Solver) -> (Interval, i128) {
        let starts = solver.domains[self.start];
        let ends = solver.domains[self.end.unwrap_or(self.start)];
        let least_width = (ends.lo - starts.lo).max(0) + 1;
        (Interval::new(starts.lo, ends.hi), least_width)
    }

    fn most_cells(self, solver: &Solver) -> i128 {
        let (extent, least_width) = self.extent(solver);
        (extent.size() / least_width).max(1)
    }
}

impl Drawer {
    pub(super) fn plan_lattice(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        let axes = axes(solver.system, &self.roles, scope);
        let vars = Vec::from_iter(axes.iter().flat_map(|it| it.vars()));
        if length < 2 || vars.is_empty() || !vars.iter().all(|&it| self.is_unplanned(solver, it)) {
            return;
        }
        let counts = cell_counts(solver, &axes, length);
        let mut cells = Vec::from_iter(0..counts.iter().product::<i128>());
        self.rng.shuffle(&mut cells);
        cells = cells.into_iter().cycle().take(length).collect();
        if self.settings.variant % 4 >= 2 || vars.iter().any(|&it| solver.system.is_sorted(it)) {
            cells.sort_unstable();
        }
        // Points are hardest next to each other, and ranges when they are long.
        let is_packed = self.settings.variant.is_multiple_of(2) == axes[0].end.is_none();
        for (&axis, &count) in axes.iter().zip(&counts).rev() {
            let places = Vec::from_iter(cells.iter().map(|cell| cell % count));
            cells.iter_mut().for_each(|cell| *cell /= count);
            self.plan_axis(solver, axis, count, is_packed, &places);
        }
        // A row that does not fit its cell is drawn anywhere, since the cells nearby are taken.
        for var in vars {
            self.styles[var].distribution = Distribution::Uniform;
        }
    }

    /// Divides the axis into `count` cells, and puts each row in the one that `places` names.
    fn plan_axis(
        &mut self,
        solver: &Solver,
        axis: Axis,
        count: i128,
        is_packed: bool,
        places: &[i128],
    ) {
        let (extent, least_width) = axis.extent(solver);
        let widest = (extent.size() / count).max(1);
        let width = match axis.end {
            _ if !is_packed => widest,
            None => 1,
            Some(_) => widest.min(least_width + self.rng.between(0, PACKED_SLACK)),
        };
        // Centred on zero, as far as the bounds allow.
        let first = (-(count / 2) * width).min(extent.hi + 1 - count * width);
        let corners = places.iter().map(|it| first.max(extent.lo) + it * width);
        let Some(end) = axis.end else {
            return self.adopt(solver, axis.start, corners.collect());
        };
        let most = (width - least_width).max(0) / MARGIN_PARTS;
        let mut margin = || self.rng.between(0, most);
        let range = |corner| (corner + margin(), corner + width - 1 - margin());
        let (starts, ends) = corners.map(range).unzip();
        self.adopt(solver, axis.start, starts);
        self.adopt(solver, end, ends);
    }
}

/// How many cells lie along each axis: enough for the rows, and as near to a square as fits.
fn cell_counts(solver: &Solver, axes: &[Axis], rows: usize) -> Vec<i128> {
    let beside = |axis: Axis, across: i128| {
        let needed = rows.div_ceil(across as usize) as i128;
        axis.most_cells(solver).min(needed)
    };
    match *axes {
        [first, second] => {
            let across = beside(second, beside(first, rows.isqrt() as i128));
            vec![beside(first, across), across]
        }
        _ => vec![beside(axes[0], 1)],
    }
}
