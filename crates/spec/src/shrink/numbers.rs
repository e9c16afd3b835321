//! The shrinker's passes that make the numbers of a failing input smaller. Faults often depend on
//! ties and on order, so most passes move many numbers at once.
//!
//! A *cell* is one number of the input: a variable and a row. An edit is kept only if the input
//! gets simpler and still fails. Slow passes wait for the later, *thorough* rounds.

use std::collections::BTreeMap;

use super::Shrinker;
use crate::edit::{self, Cell};
use crate::language::model::VarId;
use crate::solve::interval::Interval;

/// Up to this many numbers are few enough to be tried one by one, and in pairs.
const FEW_CELLS: usize = 24;
/// With up to this many variables, every pair of them is also tried as a group.
const FEW_NAMES: usize = 7;

impl Shrinker<'_> {
    fn cells(&self, vars: &[VarId]) -> Vec<Cell> {
        edit::cells(&self.best, vars.iter().copied())
    }

    fn value(&self, (var, row): Cell) -> Option<i128> {
        self.best.columns[var].get(row)
    }

    fn is_node(&self, var: VarId) -> bool {
        self.system.node_count(var).is_some()
    }

    /// Sets of variables to edit together, since a solution may compare their values.
    fn groups(&self) -> Vec<Vec<VarId>> {
        let (model, vars) = (self.model, edit::value_vars(self.system));
        let mut groups: Vec<Vec<VarId>> = Vec::new();
        let mut add = |group: Vec<VarId>| {
            if !group.is_empty() && !groups.contains(&group) {
                groups.push(group);
            }
        };
        let domains = &self.system.initial;
        let is_alike = |a: VarId, b: VarId| model.decimals(a) == model.decimals(b);
        for &var in &vars {
            let alike = || vars.iter().copied().filter(move |&it| is_alike(it, var));
            add(alike().collect());
            add(alike().filter(|&it| !self.is_node(it)).collect());
            add(alike().filter(|&it| domains[it] == domains[var]).collect());
        }
        if self.is_thorough() && vars.len() <= FEW_NAMES {
            for (first, last) in pairs(vars.len()).filter(|&(a, b)| is_alike(vars[a], vars[b])) {
                add(vec![vars[first], vars[last]]);
            }
        }
        for &var in vars.iter().filter(|&&var| !self.is_node(var)) {
            add(vec![var]);
        }
        groups
    }

    /// The values that all of `cells` may take. If there are none, those that any of them may.
    fn domain(&self, cells: &[Cell]) -> Interval {
        let domains = || cells.iter().map(|&(var, _)| self.system.initial[var]);
        let common = domains().fold(Interval::ALL, Interval::meet);
        if common.is_empty() {
            return domains().fold(Interval::EMPTY, Interval::hull);
        }
        common
    }

    /// Applies `change` to each of `cells`, and returns whether the edit was kept.
    fn try_map(&mut self, cells: &[Cell], change: impl Fn(i128) -> i128) -> bool {
        self.try_edit(|input| {
            for &(var, row) in cells {
                input.columns[var].update(row..row + 1, &change);
            }
        })
    }

    /// Replaces values by their ranks, which keeps every order, tie and sign.
    pub(super) fn compress_numbers(&mut self) {
        for group in self.groups() {
            let cells = self.cells(&group);
            let unit = 10i128.pow(self.model.decimals(group[0]));
            let centre = self.domain(&cells).nearest(0);
            for keeps_centre in [false, true] {
                let mut values = Vec::from_iter(cells.iter().filter_map(|&cell| self.value(cell)));
                values.extend(keeps_centre.then_some(centre));
                values.sort_unstable();
                values.dedup();
                let rank = |value: i128| values.partition_point(|&other| other < value) as i128;
                self.try_map(&cells, |value| {
                    centre.saturating_add((rank(value) - rank(centre)) * unit)
                });
            }
            for divisor in [1000, 10, 2] {
                while self.is_thorough() && self.try_map(&cells, |value| value / divisor) {}
            }
        }
    }

    /// Sets whole stretches of a variable's values to the allowed value that is nearest to zero.
    pub(super) fn flatten_numbers(&mut self) {
        for var in edit::value_vars(self.system) {
            if !self.is_node(var) && !self.system.is_distinct(var) {
                let (cells, simplest) = (self.cells(&[var]), self.system.initial[var].nearest(0));
                self.each_chunk(cells.len(), |shrinker, part| {
                    shrinker.try_map(&cells[part], |_| simplest);
                });
            }
        }
    }

    pub(super) fn lower_equal_numbers(&mut self) {
        if !self.is_thorough() {
            return;
        }
        for group in self.groups() {
            let mut by_value: BTreeMap<_, Vec<Cell>> = BTreeMap::new();
            for cell in self.cells(&group) {
                let smallest_first = self.value(cell).map(|it| (it.unsigned_abs(), it));
                by_value.entry(smallest_first).or_default().push(cell);
            }
            if by_value.len() <= 4 * FEW_CELLS {
                let ties = by_value.values().filter(|cells| cells.len() > 1);
                self.each(ties, |shrinker, cells| shrinker.lower(cells));
            }
        }
    }

    pub(super) fn lower_each_number(&mut self) {
        for var in edit::value_vars(self.system) {
            let cells = self.cells(&[var]);
            if cells.len() <= FEW_CELLS || (self.is_thorough() && !self.is_node(var)) {
                self.each(cells, |shrinker, cell| shrinker.lower(&[cell]));
            }
        }
    }

    /// Lowers cells that are equal, and keeps them so. It tries the simplest values, then the
    /// absolute value, then fewer decimals, and last a binary search towards zero.
    fn lower(&mut self, cells: &[Cell]) {
        let (domain, decimals) = (self.domain(cells), self.model.decimals(cells[0].0));
        let Some(value) = self.value(cells[0]) else {
            return;
        };
        let whole = 10i128.pow(decimals);
        let centre = domain.nearest(0);
        let simple =
            [0, 1, -1, 2].map(|step| (centre / whole).saturating_add(step).saturating_mul(whole));
        for simple in [centre].into_iter().chain(simple) {
            if domain.contains(simple) && (simple == value || self.try_map(cells, |_| simple)) {
                return;
            }
        }
        self.try_map(cells, i128::saturating_abs);
        let units = || (0..=decimals).rev().map(|digits| 10i128.pow(digits));
        for unit in units().filter(|&unit| unit > 1) {
            let rounded_outwards = |value: i128| (value / unit + value.signum()) * unit;
            if self.try_map(cells, |it| it / unit * unit) || self.try_map(cells, rounded_outwards) {
                break;
            }
        }
        let Some(value) = self.value(cells[0]) else {
            return;
        };
        let unit = units().find(|unit| value % unit == 0).unwrap_or(1);
        let distance = value.saturating_sub(centre);
        let steps = distance.saturating_abs() / unit;
        self.slide(&[(cells, -distance.signum() * unit)], steps);
    }

    /// Adds to each set of cells in `moves` a multiple of the step that is paired with it. A binary
    /// search finds the largest multiple, up to `most`, with which the input still fails.
    fn slide(&mut self, moves: &[(&[Cell], i128)], most: i128) {
        let start = self.best.clone();
        let mut moved = |steps: i128| {
            let mut input = start.clone();
            for &(cells, step) in moves {
                let distance = step.saturating_mul(steps);
                for &(var, row) in cells {
                    input.columns[var].update(row..row + 1, |old| old.saturating_add(distance));
                }
            }
            self.attempt(input)
        };
        // Most numbers cannot move at all, and a few tries show that. Two steps keep the parity.
        let mut tries = [most, most / 2, 1, 2].into_iter();
        let Some(mut good) = tries.find(|&steps| (1..=most).contains(&steps) && moved(steps))
        else {
            return;
        };
        let stride = if good == 2 && most / 2 != 2 { 2 } else { 1 };
        let mut bad = most;
        while bad - good > stride {
            let middle = good + ((bad - good) / 2 / stride).max(1) * stride;
            if moved(middle) {
                good = middle
            } else {
                bad = middle
            }
        }
    }

    /// Moves a whole group towards zero, or negates it. Both keep the distances between its values.
    pub(super) fn shift_numbers(&mut self) {
        if !self.is_thorough() {
            return;
        }
        for group in self.groups() {
            let cells = self.cells(&group);
            let centre = self.domain(&cells).nearest(0);
            let values = cells.iter().filter_map(|&cell| self.value(cell));
            let span = (values.map(Interval::point)).fold(Interval::EMPTY, Interval::hull);
            if cells.len() > 1 && !span.is_empty() {
                let distance = span.nearest(centre).saturating_sub(centre);
                self.slide(&[(&cells, -distance.signum())], distance.saturating_abs());
                self.try_map(&cells, i128::saturating_neg);
            }
        }
    }

    /// Lowers two numbers by the same amount, which keeps their difference or their sum.
    pub(super) fn lower_pairs(&mut self) {
        let cells = self.cells(&edit::value_vars(self.system));
        if !self.is_thorough() || cells.len() > FEW_CELLS {
            return;
        }
        self.each(pairs(cells.len()), |shrinker, (first, last)| {
            let distance = |cell: Cell| {
                let centre = shrinker.system.initial[cell.0].nearest(0);
                Some(shrinker.value(cell)?.saturating_sub(centre))
            };
            if let (Some(a), Some(b)) = (distance(cells[first]), distance(cells[last])) {
                let (one, other) = (&cells[first..=first], &cells[last..=last]);
                let most = a.saturating_abs().min(b.saturating_abs());
                shrinker.slide(&[(one, -a.signum()), (other, -b.signum())], most);
            }
        });
    }
}

/// All pairs of indices below `count`, each with the lower index first.
fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|last| (0..last).map(move |first| (first, last)))
}
