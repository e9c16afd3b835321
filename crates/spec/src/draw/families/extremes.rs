//! Joins the extremes that overflow a sum only together: the largest values, the deepest shape, and
//! the farthest queries.
//!
//! The shape is a path from the first node to the last, which `links.rs` builds. So a query is
//! farthest if it names the lowest position and the highest.

use crate::draw::context::Context;
use crate::draw::sampler::Distribution::{High, Low};
use crate::language::model::ScopeId;
use crate::roles::Role;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// Sends each name of `scope` to one of its bounds. Those that it leaves go to the upper one.
pub fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    let (model, roles) = (solver.model, cx.roles);
    let vars = &model.scopes[scope].vars;
    for &var in vars.iter().filter(|&&var| roles.of(var) == Role::Value) {
        let Interval { lo, hi } = solver.domains[var];
        // The bound that is farther from zero comes first. Odd variants take the other sign.
        let takes_other_sign = lo < 0 && hi > 0 && cx.variant % 2 == 1;
        let is_low = (lo.unsigned_abs() > hi.unsigned_abs()) != takes_other_sign;
        cx.styles[var].distribution = if is_low { Low } else { High };
    }
    let positions = vars.chunk_by(|&a, &b| {
        [a, b].map(|var| roles.of(var)) == [Role::Position; 2]
            && roles.bounded_by(a) == roles.bounded_by(b)
            && model.vars[a].guard == model.vars[b].guard
    });
    let pairs = positions.flat_map(|alike| alike.as_chunks::<2>().0);
    for &[first, second] in pairs.chain(&roles.ranges) {
        if model.vars[first].scope == scope {
            cx.styles[first].distribution = Low;
            cx.styles[second].distribution = High;
        }
    }
}
