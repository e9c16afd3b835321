//! The crossover mutation: joins a part of the input being mutated ("ours") to a part of another
//! ("theirs"). A *run* is the rows of one array or one `repeat`, and a *cell* is a name in one row.

use super::Mutator;
use crate::edit;
use crate::language::data::Input;
use crate::language::model::ROOT;

impl Mutator<'_> {
    /// Takes some rows, the end of a string or one number from `other`. `None` if nothing fits.
    pub(super) fn splice(&mut self, other: &Input) -> Option<()> {
        let model = &self.system.model;
        let cell @ (var, _) = self.some_value()?;
        if model.vars[var].scope != ROOT && !self.rng.one_in(4) {
            return self.splice_rows(other);
        }
        let row = self.rng.below(other.columns[var].rows().max(1));
        if model.is_text(var) {
            let (ours, theirs) = (self.text(cell)?, other.columns[var].text(row)?);
            let (end, start) = self.split_points(ours.len(), theirs.len());
            let text = [&ours[..end], &theirs[start..]].concat();
            self.fit_count(cell, text.len() as i128);
            self.set_text(cell, &text);
        } else {
            self.set(cell, other.columns[var].get(row)?);
        }
        Some(())
    }

    /// Given two lengths, chooses where our part ends and theirs starts. The parts are both whole,
    /// cut at the same offset, or cut anywhere.
    fn split_points(&mut self, ours: usize, theirs: usize) -> (usize, usize) {
        let (end, start) = (self.rng.below(ours + 1), self.rng.below(theirs + 1));
        self.rng
            .pick(&[(ours, 0), (end, end.min(theirs)), (end, start)])
    }

    /// Ends one of our runs with the last rows of one of theirs.
    fn splice_rows(&mut self, other: &Input) -> Option<()> {
        let model = &self.system.model;
        let (var, ours, parent) = self.some_run()?;
        let scope = model.vars[var].scope;
        let their_parent = self.rng.below(other.run_ends[scope].len().max(1));
        let theirs = other.run(scope, their_parent);
        let (end, start) = self.split_points(ours.len(), theirs.len());
        let offset = self.input.rows(scope);
        let their_rows = theirs.skip(start).map(|row| offset + row);
        let rows = Vec::from_iter(ours.clone().take(end).chain(their_rows));

        // Add all of their rows, pick the wanted ones into our run, and drop the second root again.
        append(&mut self.input, other);
        edit::reorder(model, &mut self.input, scope, parent, &rows);
        edit::reorder(model, &mut self.input, ROOT, 0, &[0]);

        // If a name in the parent row counts the run, adjust it to the new length.
        let count = model.vars_in(&model.scopes[scope].count).pop();
        let is_own =
            |&it: &usize| model.vars[it].scope == model.parent(scope) && !model.is_text(it);
        if let Some(count) = count.filter(is_own) {
            let grown = rows.len() as i128 - ours.len() as i128;
            self.set((count, parent), self.get((count, parent))? + grown);
        }
        Some(())
    }
}

/// Adds all of `other` under a second row of the root, so that rows can move between the two.
fn append(input: &mut Input, other: &Input) {
    for (ours, theirs) in input.columns.iter_mut().zip(&other.columns) {
        (0..theirs.rows()).for_each(|row| edit::copy_cell(theirs, row, ours));
    }
    for (ours, theirs) in input.run_ends.iter_mut().zip(&other.run_ends).skip(1) {
        let offset = ours.last().copied().unwrap_or(0);
        ours.extend(theirs.iter().map(|end| offset + end));
    }
}
