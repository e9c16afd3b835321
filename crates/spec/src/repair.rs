//! Turns an edited input into the nearest valid one.

use super::language::data::Input;
use super::language::model::{ROOT, ScopeId, VarId};
use super::rng::Rng;
use super::solve::system::System;
use super::solve::{Chooser, Row, Side, Solver, Stuck};
use super::{edit, is_valid, letters, structures};

/// How many values of a column are tried for a name that must be among them.
const MEMBERS_TRIED: usize = 8;

/// `edited` if it is valid, or else a valid input that departs from it only where it must.
pub fn repaired(system: &System, edited: Input) -> Option<Input> {
    let model = &system.model;
    if edit::counts_agree(model, &edited) && is_valid(model, &edited) {
        return Some(edited);
    }
    let mut solver = Solver::new(system);
    let mut rows = vec![None; model.scopes.len()];
    rows[ROOT] = Some(0);
    solver
        .fill(&mut Guided {
            guide: &edited,
            rows,
        })
        .ok()?;
    structures::repair(system, &mut solver.input, &mut Rng::new(0, 0));
    Some(solver.input).filter(|input| is_valid(model, input))
}

/// Chooses the values of another input wherever they are allowed.
struct Guided<'a> {
    guide: &'a Input,
    /// For each scope, the guide's row that the current one follows.
    rows: Vec<Option<usize>>,
}

impl Guided<'_> {
    fn text(&self, solver: &mut Solver, var: VarId, row: Option<usize>) -> bool {
        let wanted = row
            .and_then(|row| self.guide.columns[var].text(row))
            .unwrap_or_default();
        if solver.try_text(var, wanted).is_ok() {
            return true;
        }
        let letters = letters::of(solver.model, var);
        let length = solver.domains[var]
            .nearest(wanted.len() as i128)
            .clamp(0, 1 << 24) as usize;
        let mut text: Vec<u8> = wanted
            .iter()
            .cycle()
            .chain(letters.iter().take(1).cycle())
            .copied()
            .take(length)
            .collect();
        solver.try_text(var, &text).is_ok()
            || letters
                .iter()
                .take(if length == 0 { 0 } else { 4 })
                .any(|&letter| {
                    text[length - 1] = letter;
                    solver.try_text(var, &text).is_ok()
                })
    }
}

impl Chooser for Guided<'_> {
    fn choose(&mut self, solver: &mut Solver, var: VarId) -> Result<(), Stuck> {
        let model = solver.model;
        let row = self.rows[model.vars[var].scope];
        let chosen = if let Some(case) = model.case_of(var) {
            let forms = model.cases[case].forms.len();
            let wanted = row
                .and_then(|row| self.guide.form(model, case, row))
                .unwrap_or(0);
            (0..forms).any(|step| solver.try_form(case, (wanted + step) % forms).is_ok())
        } else if model.is_text(var) {
            self.text(solver, var, row)
        } else {
            let wanted = row
                .and_then(|row| self.guide.columns[var].get(row))
                .unwrap_or(0);
            let side = if wanted < 0 { Side::Above } else { Side::Below };
            solver.try_near(var, wanted, side)
        };
        let chosen = chosen
            || solver.lookups_for(var).any(|id| {
                let entries = solver.members(id).unwrap_or_default();
                entries
                    .take(MEMBERS_TRIED)
                    .any(|at| solver.try_member(id, at, var))
            });
        chosen.then_some(()).ok_or(Stuck::DeadEnd)
    }

    fn start_row(&mut self, solver: &mut Solver, row: &Row) {
        let run = |scope: ScopeId| {
            Some(
                self.guide
                    .run(scope, self.rows[solver.model.parent(scope)]?),
            )
        };
        // A run that is too short is gone through again.
        self.rows[row.scope] = run(row.scope)
            .filter(|run| !run.is_empty())
            .map(|run| run.start + row.position % run.len());
    }
}
