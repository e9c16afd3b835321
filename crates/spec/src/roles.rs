//! Infers from the constraints what each name of an input description is for: a size, a position, a
//! node or a plain value. Drawing uses this to choose sizes, and shapes such as a star or a path.
//!
//! A *scope* is the whole file (`ROOT`), a `repeat` or an array. It has a *row* for each
//! repetition.

use crate::language::data::Input;
use crate::language::expr::{Cmp, Expr};
use crate::language::model::{Model, ROOT, ScopeId, VarId};
use crate::solve::implied;
use crate::solve::system::System;

/// A string that repeats and is never longer than this is a word, whose length is not a size.
const LONGEST_TOKEN: i128 = 64;

/// What a name is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It picks the form of a line, or an alternative.
    Tag,
    /// It counts rows, letters or nodes.
    Count,
    /// It counts nothing, but bounds other values, as `n` does in `-n <= x <= n`.
    Limit,
    /// A string whose length is a size.
    Text,
    /// A short string.
    Token,
    /// An end of the edges of a `tree` or a `graph`.
    EdgeEnd,
    /// It is bounded by its own index, as in `p <= index(p)`, so it gives each node a parent.
    Parent,
    /// It lies between about 0 and a size, as `x` does in `1 <= x <= n`.
    Position,
    /// Any other number.
    Value,
}

/// Rows that are the edges of a graph, or could be.
#[derive(Clone, Copy, Debug)]
pub struct EdgeColumns {
    pub scope: ScopeId,
    pub ends: [VarId; 2],
    /// The name that counts the nodes.
    pub nodes: Option<VarId>,
    /// The first other number in the row.
    pub weight: Option<VarId>,
    pub may_have_cycles: bool,
}

/// The roles of all names.
#[derive(Debug, Default)]
pub struct Roles {
    roles: Vec<Role>,
    /// For each name, the nearest size that bounds it.
    bounded_by: Vec<Option<VarId>>,
    /// The counts, limits and lengths that can vary, in the order of the file.
    pub sizes: Vec<VarId>,
    /// Pairs of names in one row, of which the first is at most the second.
    pub ranges: Vec<[VarId; 2]>,
    pub edge_lists: Vec<EdgeColumns>,
}

impl Roles {
    /// `graphs` are those that the description declares.
    pub fn new(system: &System, graphs: Vec<EdgeColumns>) -> Roles {
        let model = &system.model;
        let vars = || 0..model.vars.len();
        let bounds = upper_bounds(model);
        let above = Vec::from_iter(vars().map(|var| names_above(model, &bounds, var)));
        let is_size = |&var: &VarId| system.sizes[var] || is_limit(system, &above, var);
        let bounded_by = Vec::from_iter(above.iter().map(|it| it.iter().copied().find(is_size)));
        let role = |var: VarId| {
            let (scope, domain) = (model.vars[var].scope, system.initial[var]);
            let is_own_index = |&(name, bound): &UpperBound| {
                name == var && bound.contains(|part| *part == Expr::Index(scope))
            };
            // A string that occurs once, and whose pattern is one repeated class such as `[a-z]+`.
            let is_lone_class =
                scope == ROOT && model.patterns_of(var).all(|it| it.as_class().is_some());
            // The first rule that holds decides.
            let rules = [
                (model.case_of(var).is_some(), Role::Tag),
                (
                    model.is_text(var) && (domain.hi > LONGEST_TOKEN || is_lone_class),
                    Role::Text,
                ),
                (model.is_text(var), Role::Token),
                (system.sizes[var], Role::Count),
                (model.vars[var].hidden, Role::Tag),
                (is_size(&var), Role::Limit),
                (system.node_count(var).is_some(), Role::EdgeEnd),
                (
                    !model.is_integer(var) || !(-1..=2).contains(&domain.lo),
                    Role::Value,
                ),
                (bounds.iter().any(is_own_index), Role::Parent),
                (bounded_by[var].is_some(), Role::Position),
            ];
            rules.iter().find(|it| it.0).map_or(Role::Value, |it| it.1)
        };
        let roles = Vec::from_iter(vars().map(role));
        // Each alternative of a pattern has a greatest length of its own, so that is no size.
        let is_varying_size = |&var: &VarId| {
            matches!(roles[var], Role::Count | Role::Limit | Role::Text)
                && system.initial[var].value().is_none()
                && model.patterns_of(var).all(|it| it.choices.len() == 1)
        };
        let mut found = Roles {
            sizes: vars().filter(is_varying_size).collect(),
            roles,
            bounded_by,
            ..Roles::default()
        };
        found.ranges = found.find_ranges(model, &bounds);
        found.edge_lists = found.find_edge_lists(system, graphs);
        found
    }

    pub fn of(&self, var: VarId) -> Role {
        self.roles[var]
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = VarId> {
        (0..self.roles.len()).filter(move |&var| self.roles[var] == role)
    }

    pub fn bounded_by(&self, var: VarId) -> Option<VarId> {
        self.bounded_by[var]
    }

    /// The names that the sizes `min` and `max` push to their bounds: `sizes`, or else the first
    /// integer that cannot be negative, if the description has no repeat or array.
    pub fn extreme_sizes(&self, system: &System) -> Vec<VarId> {
        if !self.sizes.is_empty() || system.model.scopes.len() > 1 {
            return self.sizes.clone();
        }
        let is_natural = |&var: &VarId| system.model.is_integer(var) && system.initial[var].lo >= 0;
        Vec::from_iter(self.all(Role::Value).find(is_natural))
    }

    /// The sizes outside all repeats, with their values in `input`.
    pub fn outer_sizes(&self, model: &Model, input: &Input) -> Vec<(VarId, i128)> {
        let outer = self
            .sizes
            .iter()
            .filter(|&&var| model.vars[var].scope == ROOT);
        Vec::from_iter(outer.filter_map(|&var| Some((var, input.columns[var].get(0)?))))
    }

    /// The names of `scope` that are positions up to `size`.
    pub fn positions_in(&self, model: &Model, scope: ScopeId, size: VarId) -> Vec<VarId> {
        let mut vars = model.scopes[scope].vars.clone();
        vars.retain(|&var| self.of(var) == Role::Position && self.bounded_by(var) == Some(size));
        vars
    }

    pub fn edge_list(&self, scope: ScopeId) -> Option<&EdgeColumns> {
        self.edge_lists.iter().find(|list| list.scope == scope)
    }

    /// The nearest string before `var`, in its row or around it.
    pub fn earlier_text(&self, model: &Model, var: VarId) -> Option<VarId> {
        (0..var).rfind(|&other| {
            matches!(self.of(other), Role::Text | Role::Token)
                && model.encloses(model.vars[other].scope, model.vars[var].scope)
        })
    }

    /// Whether `var` is an integer that counts nothing, and has no part in a graph or a range.
    pub fn is_free_integer(&self, model: &Model, var: VarId) -> bool {
        let is_node = self.edge_lists.iter().any(|list| {
            list.ends.contains(&var) || (list.nodes.is_some() && list.nodes == self.bounded_by(var))
        });
        let is_free = match self.of(var) {
            Role::Value | Role::Position => !is_node && !self.is_range_end(var),
            Role::Limit => model.scopes.len() == 1,
            _ => false,
        };
        is_free && model.is_integer(var)
    }

    pub fn is_range_end(&self, var: VarId) -> bool {
        self.ranges.iter().any(|ends| ends.contains(&var))
    }

    /// Whether `var` is an array whose values are positions in itself, such as a permutation.
    pub fn points_into_itself(&self, model: &Model, var: VarId) -> bool {
        let count = &model.scopes[model.vars[var].scope].count;
        self.of(var) == Role::Position
            && model.vars[var].guard.is_none()
            && self
                .bounded_by(var)
                .is_some_and(|size| *count == Expr::Var(size))
    }

    fn find_ranges(&self, model: &Model, bounds: &[UpperBound]) -> Vec<[VarId; 2]> {
        let is_plain = |var| matches!(self.of(var), Role::Position | Role::Value);
        let mut ranges: Vec<[VarId; 2]> = Vec::new();
        for &(left, bound) in bounds {
            if let Expr::Var(right) = *bound
                && model.vars[left].scope == model.vars[right].scope
                && is_plain(left)
                && is_plain(right)
                && !ranges.iter().flatten().any(|&it| it == left || it == right)
            {
                ranges.push([left, right]);
            }
        }
        ranges
    }

    /// Finds the weight of each declared graph in `lists`. If the description has no graph and no
    /// array of parents, a pair of positions may be taken for the edges of one.
    fn find_edge_lists(&self, system: &System, mut lists: Vec<EdgeColumns>) -> Vec<EdgeColumns> {
        if lists.is_empty() && self.all(Role::Parent).next().is_none() {
            lists.extend(self.find_undeclared_edges(system));
        }
        for list in &mut lists {
            let is_weight = |&var: &VarId| match self.of(var) {
                Role::Position => self.bounded_by(var) != list.nodes,
                role => role == Role::Value,
            };
            list.weight = (system.model.scopes[list.scope].vars.iter().copied()).find(is_weight);
        }
        lists
    }

    /// The first two positions that share a row and a size, if they could be the ends of an edge.
    fn find_undeclared_edges(&self, system: &System) -> Option<EdgeColumns> {
        let model = &system.model;
        let is_end = |var| self.of(var) == Role::Position && model.vars[var].guard.is_none();
        let mut pairs = model.scopes[1..]
            .iter()
            .flat_map(|it| it.vars.array_windows());
        let &[u, v] = pairs
            .find(|&&[u, v]| is_end(u) && is_end(v) && self.bounded_by(u) == self.bounded_by(v))?;
        // Arrays of one length share a scope, but lie on lines of their own.
        let is_array = self.points_into_itself(model, u);
        // `l <= r` is a range, but `u < v` is a usual way to list an edge.
        let is_range = self.is_range_end(u) && system.initial[u].lo == system.initial[v].lo;
        (!is_array && !is_range).then_some(EdgeColumns {
            scope: model.vars[u].scope,
            ends: [u, v],
            nodes: self.bounded_by(u),
            weight: None,
            may_have_cycles: true,
        })
    }
}

/// A name, and an expression that bounds it from above: `(x, n - 1)` for `x <= n - 1`.
type UpperBound<'a> = (VarId, &'a Expr);

fn upper_bounds(model: &Model) -> Vec<UpperBound<'_>> {
    let mut bounds = Vec::new();
    for rule in &model.rules {
        if let Expr::Compare(Cmp::Lt | Cmp::Le, less, more)
        | Expr::Compare(Cmp::Gt | Cmp::Ge, more, less) = &rule.test
        {
            let less = if let Expr::Abs(inner) = &**less {
                inner
            } else {
                less
            };
            if let Expr::Var(var) = **less {
                bounds.push((var, &**more));
            }
        }
    }
    bounds
}

/// The names that bound `var`, directly or through others, nearest first.
fn names_above(model: &Model, bounds: &[UpperBound], var: VarId) -> Vec<VarId> {
    let (mut found, mut next) = (vec![var], 0);
    while let Some(&name) = found.get(next) {
        let mut names = Vec::new();
        for (_, bound) in bounds.iter().filter(|it| it.0 == name) {
            bound.walk(&mut |part| match *part {
                Expr::Var(other) => names.push(other),
                Expr::Index(scope) => names.extend(model.vars_in(&model.scopes[scope].count)),
                _ => {}
            });
        }
        for other in names {
            let is_outer = model.encloses(model.vars[other].scope, model.vars[var].scope);
            if is_outer && !found.contains(&other) {
                found.push(other);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// Whether `var` is a string whose length other names decide, as in `s in [a-z]{n}`.
pub fn has_given_length(system: &System, var: VarId) -> bool {
    let mut patterns = implied::required_patterns(&system.model, var);
    patterns.any(|id| Some(&system.lengths[id].0) == system.lengths[id].1.as_ref())
}

/// Whether `var` is in the header of a test, as `n` is before `a[n]`. That is, it lies outside all
/// repeats, or in a row that has repeats or arrays under it.
pub fn heads_a_test(model: &Model, var: VarId) -> bool {
    let scope = model.vars[var].scope;
    scope == ROOT || !model.scopes[scope].children.is_empty()
}

/// Whether `var` is in a test's header, and bounds a name that repeats under it, or else is the top
/// of a chain such as `k <= n`. `above` lists, for each name, the names that bound it.
fn is_limit(system: &System, above: &[Vec<VarId>], var: VarId) -> bool {
    let (model, scope) = (&system.model, system.model.vars[var].scope);
    let mut below = (0..above.len()).filter(|&other| above[other].contains(&var));
    model.is_integer(var)
        && model.case_of(var).is_none()
        && model.vars[var].guard.is_none()
        && system.initial[var].lo >= 0
        && heads_a_test(model, var)
        && below.any(|other| model.vars[other].scope != scope || above[var].is_empty())
}
