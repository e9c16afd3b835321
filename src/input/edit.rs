//! Changes to the rows of an input. The result may be invalid.

use std::ops::Range;

use super::language::data::{Column, Input};
use super::language::eval::Cursor;
use super::language::model::{Model, ScopeId};
use super::solve::system::System;

/// Replaces each run of `scope` by the rows that `pick` lists for it, given the parent's row
/// and the run. Rows take all that lies under them along, and may be listed twice.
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

fn gather(model: &Model, input: &mut Input, scope: ScopeId, rows: &[usize]) {
    for &var in &model.scopes[scope].vars {
        let (old, mut new) = (&input.columns[var], Column::default());
        for &row in rows {
            match (old.get(row), old.text(row)) {
                (_, Some(text)) => new.push_text(text),
                (Some(number), _) => new.push(number),
                (None, _) => new.push_absent(),
            }
        }
        new.places = rows
            .iter()
            .map_while(|&row| old.places.get(row).copied())
            .collect();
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

/// Puts rows in the order that `sorted` demands, where the solver leaves that for last.
pub fn sort_rows(system: &System, mut input: Input) -> Input {
    let model = &system.model;
    for listing in system
        .sorted_afterwards
        .iter()
        .map(|&id| &model.listings[id])
    {
        let mut cursor = Cursor::new(model);
        let mut order: Vec<usize> = (0..input.rows(listing.scope)).collect();
        for parent in 0..input.run_ends[listing.scope].len() {
            order[input.run(listing.scope, parent)].sort_by_cached_key(|&row| {
                let mut key = Vec::new();
                cursor.go(&input, listing.scope, row);
                cursor.key(&input, &listing.key, &mut key);
                key
            });
        }
        select(model, &mut input, listing.scope, |_, run, rows| {
            rows.extend(&order[run])
        });
    }
    input
}
