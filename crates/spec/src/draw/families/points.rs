//! Finds the pairs of names that could be the coordinates of a point, and puts such points on a
//! curve. The convex hull of random points has only some dozens of corners, however many they are.

use crate::draw::context::Context;
use crate::draw::shapes::curves::Curve;
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::roles::{Role, Roles};
use crate::solve::Solver;
use crate::solve::system::System;

/// Two ranges are alike if neither has more than this many times the values of the other.
const LIKE_RANGE: i128 = 100;
/// Curves are built with 64 bits, which must also hold the sum of two sides.
const LONGEST_SIDE: i128 = 1 << 61;

/// The points in a row of `scope`: neighbouring numbers of like range, in the order of the row.
pub fn pairs(system: &System, roles: &Roles, scope: ScopeId) -> Vec<[VarId; 2]> {
    let model = &system.model;
    let nodes = roles.all(Role::EdgeEnd).chain(roles.all(Role::Parent));
    let node_counts = Vec::from_iter(nodes.filter_map(|var| roles.bounded_by(var)));
    let is_coordinate = |var: VarId| match roles.of(var) {
        _ if scope == ROOT || roles.is_range_end(var) => false,
        Role::Position => !node_counts
            .iter()
            .any(|&it| roles.bounded_by(var) == Some(it)),
        role => role == Role::Value,
    };
    let is_alike = |&[x, y]: &[VarId; 2]| {
        let [a, b] = [x, y].map(|var| system.initial[var].size());
        let is_cell = [x, y].map(|var| roles.of(var)) == [Role::Position; 2];
        is_coordinate(x)
            && is_coordinate(y)
            && model.vars[x].guard == model.vars[y].guard
            && (is_cell || a.max(b) / LIKE_RANGE <= a.min(b))
    };
    let neighbours = model.scopes[scope].vars.array_windows().copied();
    let mut candidates = Vec::from_iter(neighbours.filter(is_alike));
    // Equal ranges pair up first, so that a weight before `x y` is not taken for a coordinate.
    candidates.sort_by_key(|&[x, y]| system.initial[x] != system.initial[y]);
    let mut pairs: Vec<[VarId; 2]> = Vec::new();
    for pair in candidates {
        if !pairs.as_flattened().iter().any(|var| pair.contains(var)) {
            pairs.push(pair);
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Proposes places on `curve` for the points of `scope`. The solver replaces any that are invalid.
pub(super) fn plan(cx: &mut Context, solver: &Solver, scope: ScopeId, curve: Curve) {
    let (system, count) = (solver.system, cx.runs[scope].length);
    for pair in pairs(system, cx.roles, scope) {
        if count < 2 || !pair.iter().all(|&var| cx.is_unplanned(solver, var)) {
            continue;
        }
        let domains = pair.map(|var| solver.domains[var]);
        let size = domains.map(|it| (it.size() - 1).clamp(0, LONGEST_SIDE) as i64);
        let mut points = curve.points(count, size, cx.variant, cx.rng);
        if let Some(axis) = pair.iter().position(|&var| system.is_sorted(var)) {
            points.sort_unstable_by_key(|point| point[axis]);
        } else if cx.variant % 3 == 2 {
            points.sort_unstable();
        } else {
            cx.rng.shuffle(&mut points);
        }
        for (axis, var) in pair.into_iter().enumerate() {
            let values = points
                .iter()
                .map(|it| domains[axis].lo + i128::from(it[axis]));
            cx.adopt(solver, var, values);
        }
    }
}
