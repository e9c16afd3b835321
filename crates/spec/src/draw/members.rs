//! Draws a name that is looked up in a column by copying one of that column's values.

use super::Drawer;
use super::sampler::Distribution;
use crate::language::expr::{Expr, VarId};
use crate::solve::Solver;

/// How many values are tried for a name that has constraints of its own.
const ATTEMPTS: usize = 12;

impl Drawer {
    /// Says whether `var` got a value. It always tries if the value must be found, and half the
    /// time if it may be.
    pub(super) fn copy_member(&mut self, solver: &mut Solver, var: VarId) -> bool {
        solver.lookups_for(var).any(|id| {
            let (entries, found) = (
                solver.members(id).unwrap_or_default(),
                solver.domains[solver.system.lookup_slot(id)],
            );
            let is_chosen = |part: &Expr| {
                matches!(part, Expr::Var(_)) && solver.cursor.eval(&solver.input, part).is_ok()
            };
            if solver.model.lookups[id].needle.iter().any(is_chosen) {
                // The rest of a tuple follows its first member.
                let entry = self.copied[id].filter(|entry| entries.contains(entry));
                return entry.is_some_and(|entry| solver.try_member(id, entry, var));
            }
            self.copied[id] = None;
            if entries.is_empty() || found.hi == 0 || (found.lo == 0 && self.rng.coin()) {
                return false;
            }
            self.copied[id] = (0..ATTEMPTS).find_map(|attempt| {
                // The latest value makes chains, and the first one makes a hub.
                let entry = match self.styles[var].distribution {
                    Distribution::High if attempt == 0 => entries.end - 1,
                    Distribution::Low if attempt == 0 => entries.start,
                    _ => entries.start + self.rng.below(entries.len()),
                };
                solver.try_member(id, entry, var).then_some(entry)
            });
            self.copied[id].is_some()
        })
    }
}
