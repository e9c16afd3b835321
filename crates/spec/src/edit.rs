//! Edits a parsed input, for mutating and shrinking. The result may break the constraints.
//!
//! An input has a *column* of values for each name. A *scope* (a repeat or an array) has a *row*
//! for each repetition, and its rows under one row of its parent are a *run*. A `case` line has
//! several *forms*, and its first value, the *tag*, picks one.

use std::ops::Range;

use crate::language::data::{Column, Input};
use crate::language::eval::Cursor;
use crate::language::model::{Model, ScopeId, VarId};
use crate::solve::system::System;

/// A value in an input: its name and its row.
pub type Cell = (VarId, usize);

/// The cells of `vars` that hold a value.
pub fn cells(input: &Input, vars: impl IntoIterator<Item = VarId>) -> Vec<Cell> {
    let of_var = |var: VarId| (0..input.columns[var].rows()).map(move |row| (var, row));
    let is_present = |&(var, row): &Cell| input.columns[var].get(row).is_some();
    Vec::from_iter(vars.into_iter().flat_map(of_var).filter(is_present))
}

/// Drops, repeats or reorders the rows of `scope`, each with all that is nested in it. For each
/// run, `pick` is given the parent's row and the run's rows, and pushes the rows that it is to
/// have.
pub fn select(
    model: &Model,
    input: &mut Input,
    scope: ScopeId,
    mut pick: impl FnMut(usize, Range<usize>, &mut Vec<usize>),
) {
    let mut rows = Vec::with_capacity(input.rows(scope));
    input.run_ends[scope] = (0..input.run_ends[scope].len())
        .map(|parent| {
            pick(parent, input.run(scope, parent), &mut rows);
            rows.len()
        })
        .collect();
    gather(model, input, scope, &rows);
}

/// Adds the value in `row` of one column to another.
pub fn copy_cell(from: &Column, row: usize, to: &mut Column) {
    match (from.text(row), from.get(row)) {
        (Some(text), _) => to.push_text(text),
        (None, Some(number)) => to.push(number),
        (None, None) => to.push_absent(),
    }
}

/// Rebuilds the columns of `scope`, and of the scopes in it, from the listed `rows` in that order.
fn gather(model: &Model, input: &mut Input, scope: ScopeId, rows: &[usize]) {
    for &var in &model.scopes[scope].vars {
        let (old, mut new) = (&input.columns[var], Column::default());
        rows.iter().for_each(|&row| copy_cell(old, row, &mut new));
        let places = rows.iter().map_while(|&row| old.places.get(row).copied());
        new.places = places.collect();
        input.columns[var] = new;
    }
    for &child in &model.scopes[scope].children {
        let mut below = Vec::new();
        let ends = rows.iter().map(|&row| {
            below.extend(input.run(child, row));
            below.len()
        });
        input.run_ends[child] = ends.collect();
        gather(model, input, child, &below);
    }
}

/// Replaces the run of `scope` under the row `parent` by the rows listed in `order`.
pub fn reorder(model: &Model, input: &mut Input, scope: ScopeId, parent: usize, order: &[usize]) {
    select(model, input, scope, |at, run, rows| {
        if at == parent {
            rows.extend(order)
        } else {
            rows.extend(run)
        }
    });
}

/// Replaces the strings of `var` for which `change` gives a new one.
pub fn rewrite_texts(
    input: &mut Input,
    var: VarId,
    mut change: impl FnMut(usize, &[u8]) -> Option<Vec<u8>>,
) {
    let old = std::mem::take(&mut input.columns[var]);
    let new = &mut input.columns[var];
    for row in 0..old.rows() {
        match old.text(row) {
            Some(text) => new.push_text(change(row, text).as_deref().unwrap_or(text)),
            None => new.push_absent(),
        }
    }
}

/// Replaces the string of `var` in one row.
pub fn set_text(input: &mut Input, var: VarId, row: usize, text: &[u8]) {
    rewrite_texts(input, var, |at, _| (at == row).then(|| text.to_vec()));
}

/// Whether each run is as long as its count says, and each line has the values of its form.
pub fn counts_agree(model: &Model, input: &Input) -> bool {
    let mut cursor = Cursor::new(model);
    for (id, scope) in model.scopes.iter().enumerate().skip(1) {
        for row in 0..input.rows(scope.parent) {
            cursor.go(input, scope.parent, row);
            let is_present = input.admits(model, scope.guard, row);
            let count = if is_present {
                cursor.eval(input, &scope.count)
            } else {
                Ok(0)
            };
            if count != Ok(input.run(id, row).len() as i128) {
                return false;
            }
        }
    }
    model.vars.iter().zip(&input.columns).all(|(var, column)| {
        let agrees = |row| column.get(row).is_some() == input.admits(model, var.guard, row);
        var.guard.is_none() || (0..column.rows()).all(agrees)
    })
}

/// How many values and characters an input holds.
pub fn weight(model: &Model, input: &Input) -> usize {
    let of_column = |(var, column): (VarId, &Column)| -> usize {
        let present = column.numbers();
        if model.is_text(var) && model.case_of(var).is_none() {
            present.map(|length| 1 + length as usize).sum()
        } else {
            present.count()
        }
    };
    input.columns.iter().enumerate().map(of_column).sum()
}

/// The names that hold plain numbers: no counts, and no tags.
pub fn value_vars(system: &System) -> Vec<VarId> {
    (0..system.model.vars.len())
        .filter(|&var| !system.sizes[var] && system.model.case_of(var).is_none())
        .collect()
}

/// The names that hold strings other than tags.
pub fn text_vars(model: &Model) -> Vec<VarId> {
    (0..model.vars.len())
        .filter(|&var| model.is_text(var) && model.case_of(var).is_none())
        .collect()
}

/// Gives a `case` line the tag of another form. The caller must then repair the line's values.
pub fn set_form(model: &Model, input: &mut Input, case: usize, row: usize, form: usize) {
    let case = &model.cases[case];
    match case.forms[form].number {
        Some(number) => input.columns[case.tag].set(row, number),
        None => set_text(input, case.tag, row, &case.forms[form].label),
    }
}
