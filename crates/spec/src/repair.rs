//! Turns an edited input into the nearest one that meets the input description. The solver fills
//! the input anew, value by value, and takes the edited values wherever they are allowed.
//!
//! A *scope* is the whole file, a repeat or an array, with a *row* for each repetition. A *run* is
//! its rows under one row of the parent scope.

use crate::language::check::{self, Extent};
use crate::language::data::Input;
use crate::language::model::{Block, Model, ROOT, VarId};
use crate::language::read::{self, Spacing};
use crate::rng::Rng;
use crate::solve::system::System;
use crate::solve::{Chooser, Row, Side, Solver, Stuck};
use crate::{edit, letters, print, structures};

/// How many values of `a` are tried for `x`, under a constraint such as `x in values(a)`.
const MEMBERS_TRIED: usize = 8;
/// How many of the simplest letters are tried at the end of a string that is refused.
const LETTERS_TRIED: usize = 4;
/// The longest string that a repair makes, in bytes.
const LONGEST_TEXT: i128 = 1 << 24;

/// Whether `input` meets the description. Each run must already be as long as its count says.
pub fn is_valid(model: &Model, input: &Input) -> bool {
    let mut violations = check::violations(model, input, Extent::Whole);
    violations.next().is_none() && reads_back(model, input)
}

/// Whether the printed input is read as it was meant. Where the file gives no count or tag, it
/// may not be: a test that starts like the closing line of its `until` ends the input early.
pub fn reads_back(model: &Model, input: &Input) -> bool {
    let is_closed =
        |block: &&Block| matches!(block, Block::Until { closing, .. } if closing.is_some());
    let has_hidden = model.vars.iter().any(|var| var.hidden);
    if !has_hidden && !model.blocks().iter().any(is_closed) {
        return true;
    }
    let read = read::read(model, &print::print(model, input), Spacing::Strict);
    read.is_ok_and(|read| !has_hidden || read.run_ends == input.run_ends)
}

/// `edited` if it is valid, or else a valid input that departs from it only where it must.
pub fn repaired(system: &System, edited: Input) -> Option<Input> {
    let model = &system.model;
    if edit::counts_agree(model, &edited) && is_valid(model, &edited) {
        return Some(edited);
    }
    let mut solver = Solver::new(system);
    let mut rows = vec![None; model.scopes.len()];
    rows[ROOT] = Some(0);
    let guide = &edited;
    solver.fill(&mut Guided { guide, rows }).ok()?;
    structures::repair(system, &mut solver.input, &mut Rng::new(0, "repair", 0));
    Some(solver.input).filter(|input| is_valid(model, input))
}

/// Chooses the values of another input wherever they are allowed.
struct Guided<'a> {
    guide: &'a Input,
    /// For each scope, the guide's row that the current one follows.
    rows: Vec<Option<usize>>,
}

/// Gives `var` the `wanted` string, and returns whether it got a value. If that is refused, it
/// tries the string cut or repeated to an allowed length, and then with other last letters.
fn try_text_near(solver: &mut Solver, var: VarId, wanted: &[u8]) -> bool {
    if solver.try_text(var, wanted).is_ok() {
        return true;
    }
    let letters = letters::of(solver.model, var);
    let length = solver.domains[var].nearest(wanted.len() as i128);
    let endless = wanted.iter().cycle().chain(letters.iter().take(1).cycle());
    let mut text = Vec::from_iter(
        endless
            .copied()
            .take(length.clamp(0, LONGEST_TEXT) as usize),
    );
    solver.try_text(var, &text).is_ok()
        || letters.iter().take(LETTERS_TRIED).any(|&letter| {
            if let Some(last) = text.last_mut() {
                *last = letter;
            }
            solver.try_text(var, &text).is_ok()
        })
}

impl Chooser for Guided<'_> {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let (model, column) = (solver.model, &self.guide.columns[var]);
        let row = self.rows[model.vars[var].scope];
        let is_near = if let Some(case) = model.case_of(var) {
            let forms = model.cases[case].forms.len();
            let wanted = row.and_then(|row| self.guide.form(model, case, row));
            let first = wanted.unwrap_or(0);
            (0..forms).any(|step| solver.try_form(case, (first + step) % forms).is_ok())
        } else if model.is_text(var) {
            let wanted = row.and_then(|row| column.text(row));
            try_text_near(solver, var, wanted.unwrap_or_default())
        } else {
            let wanted = row.and_then(|row| column.get(row)).unwrap_or(0);
            let towards_zero = if wanted < 0 { Side::Above } else { Side::Below };
            solver.try_near(var, wanted, towards_zero)
        };
        let chosen = is_near
            || solver.lookups_for(var).any(|id| {
                let mut entries = solver.members(id).unwrap_or_default().take(MEMBERS_TRIED);
                entries.any(|at| solver.try_member(id, at, var))
            });
        chosen.then_some(()).ok_or(Stuck::DeadEnd)
    }

    fn start_row(&mut self, solver: &mut Solver, row: &Row) {
        let parent = self.rows[solver.model.parent(row.scope)];
        let run = parent.map_or(0..0, |parent| self.guide.run(row.scope, parent));
        // If the guide's run is too short, its rows are used again from the start.
        self.rows[row.scope] = (!run.is_empty()).then(|| run.start + row.position % run.len());
    }
}
