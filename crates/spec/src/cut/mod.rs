//! A *cut* makes an input smaller by lowering a count together with all that it counts.
//!
//! Taking item 3 from `n` removes element 3 of each array of length `n`, letter 3 of each string
//! and column 3 of each grid, contracts node 3 of each graph, and renumbers the values that point
//! past it.

pub mod cutter;

use std::ops::Range;

use self::cutter::{Cutter, Values, positions_below};
use crate::edit::{self, Cell};
use crate::language::data::Input;
use crate::solve::system::System;
use crate::structures;

/// The input `before`, with `items` (counted from 0) taken from the count or the string `var` in
/// `row`. `values` says whether the values that the count bounds are renumbered as positions.
pub fn cut(
    system: &System,
    before: &Input,
    (var, row): Cell,
    items: Range<usize>,
    values: Values,
) -> Input {
    let model = &system.model;
    let mut cutter = Cutter {
        system,
        model,
        before,
        input: before.clone(),
        var,
        row,
        items,
        values,
    };
    cutter.lower_count();
    // For each row of each scope (array or repeat), whether it is to be removed at the end.
    let mut removed =
        Vec::from_iter((0..model.scopes.len()).map(|it| vec![false; before.rows(it)]));
    // Scope 0 is the whole file. A structure such as a graph may choose for itself which rows go.
    for (scope, removed) in removed.iter_mut().enumerate().skip(1) {
        if model.encloses(model.vars[var].scope, model.parent(scope))
            && !structures::of(model).any(|it| it.cut(&mut cutter, scope, removed))
            && cutter.is_lowered(&model.scopes[scope].count)
        {
            cutter.cut_runs(scope, removed);
        }
    }
    cutter.cut_strings();
    for position in positions_below(model, var) {
        cutter.renumber(position, &removed[model.vars[position].scope]);
    }
    for (scope, removed) in removed.iter().enumerate().rev() {
        if removed.contains(&true) {
            edit::select(model, &mut cutter.input, scope, |_, run, rows| {
                rows.extend(run.filter(|&row| !removed[row]))
            });
        }
    }
    cutter.input
}
