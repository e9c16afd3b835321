//! What each name of a description is for, as far as its constraints tell: a size, a position, a
//! node or a plain value. The families and the sizes of `draw-version = 2` go by this.

use super::language::expr::{Cmp, Expr};
use super::language::model::{Model, ROOT, ScopeId, VarId};
use super::solve::system::System;
use super::structures::graph::Graph;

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
    /// It is bounded by its own index, so it gives each node a parent.
    Parent,
    /// It lies between 0 or 1 and a size.
    Position,
    Value,
}

/// Rows that are the edges of a graph, or could be.
#[derive(Clone, Copy, Debug)]
pub struct EdgeColumns {
    pub scope: ScopeId,
    pub ends: [VarId; 2],
    pub nodes: Option<VarId>,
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
    pub fn new(system: &System) -> Roles {
        let model = &system.model;
        let vars = 0..model.vars.len();
        let upper = upper_bounds(model);
        let above = Vec::from_iter(vars.clone().map(|var| names_above(&upper, var)));
        let is_size = |&var: &VarId| system.sizes[var] || is_limit(system, &above, var);
        let bounded_by = Vec::from_iter(above.iter().map(|it| it.iter().copied().find(is_size)));
        let role = |var: VarId| {
            let (scope, domain) = (model.vars[var].scope, system.initial[var]);
            let by_own_index = |(name, bound): &(VarId, &Expr)| {
                *name == var && bound.contains(|part| *part == Expr::Index(scope))
            };
            let is_lone_class =
                scope == ROOT && model.patterns_of(var).all(|it| it.as_class().is_some());
            match () {
                _ if model.case_of(var).is_some() => Role::Tag,
                _ if model.is_text(var) && (domain.hi > LONGEST_TOKEN || is_lone_class) => {
                    Role::Text
                }
                _ if model.is_text(var) => Role::Token,
                _ if system.sizes[var] => Role::Count,
                _ if model.vars[var].hidden => Role::Tag,
                _ if is_size(&var) => Role::Limit,
                _ if system.node_count(var).is_some() => Role::EdgeEnd,
                _ if !model.is_integer(var) || !(-1..=2).contains(&domain.lo) => Role::Value,
                _ if upper.bounds.iter().any(by_own_index) => Role::Parent,
                _ if bounded_by[var].is_some() => Role::Position,
                _ => Role::Value,
            }
        };
        let roles = Vec::from_iter(vars.clone().map(role));
        // Each alternative of a pattern has a greatest length of its own.
        let can_vary = |&var: &VarId| {
            system.initial[var].value().is_none()
                && model.patterns_of(var).all(|it| it.choices.len() == 1)
        };
        let sizes =
            vars.filter(|&var| matches!(roles[var], Role::Count | Role::Limit | Role::Text));
        let mut found = Roles {
            sizes: sizes.filter(can_vary).collect(),
            roles,
            bounded_by,
            ..Roles::default()
        };
        found.ranges = found.find_ranges(model, &upper);
        found.edge_lists = found.find_edge_lists(system);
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

    /// What `min` and `max` go by in a description with no size: its first natural number.
    pub fn stand_in_size(&self, system: &System) -> Option<VarId> {
        let (model, mut values) = (&system.model, self.all(Role::Value));
        values
            .find(|&var| {
                model.vars[var].scope == ROOT
                    && model.is_integer(var)
                    && system.initial[var].lo >= 0
            })
            .filter(|_| self.sizes.is_empty() && model.scopes.len() == 1)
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

    fn find_ranges(&self, model: &Model, upper: &UpperBounds) -> Vec<[VarId; 2]> {
        let is_plain = |var| matches!(self.of(var), Role::Position | Role::Value);
        let mut ranges: Vec<[VarId; 2]> = Vec::new();
        for &(left, bound) in &upper.bounds {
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

    /// The graphs. With none, and no parents, the first two positions that share a row and a size.
    fn find_edge_lists(&self, system: &System) -> Vec<EdgeColumns> {
        let model = &system.model;
        let list = |ends: [VarId; 2], nodes, may_have_cycles| {
            let scope = model.vars[ends[0]].scope;
            let mut others = model.scopes[scope].vars.iter().copied();
            let is_weight = |&var: &VarId| {
                self.of(var) == Role::Value
                    || (self.of(var) == Role::Position && self.bounded_by(var) != nodes)
            };
            EdgeColumns {
                scope,
                ends,
                nodes,
                weight: others.find(is_weight),
                may_have_cycles,
            }
        };
        let declared = Vec::from_iter(model.all().map(|graph: &Graph| {
            let nodes = model.vars_in(&graph.nodes).pop();
            list(graph.ends, nodes, !graph.traits.is_forest())
        }));
        if !declared.is_empty() || self.all(Role::Parent).next().is_some() {
            return declared;
        }
        let is_end =
            |&var: &VarId| self.of(var) == Role::Position && model.vars[var].guard.is_none();
        let mut pairs = model.scopes[1..]
            .iter()
            .flat_map(|scope| scope.vars.windows(2));
        let pair = pairs
            .find(|it| it.iter().all(is_end) && self.bounded_by(it[0]) == self.bounded_by(it[1]));
        // Arrays of one length share a scope, but lie on lines of their own.
        let pair = pair.filter(|it| !self.points_into_itself(model, it[0]));
        // `l <= r` is a range, but `u < v` is a usual way to list an edge.
        let may_meet = |it: &[VarId]| system.initial[it[0]].lo == system.initial[it[1]].lo;
        let pair = pair.filter(|it| !(self.is_range_end(it[0]) && may_meet(it)));
        Vec::from_iter(pair.map(|it| list([it[0], it[1]], self.bounded_by(it[0]), true)))
    }
}

/// Each name that a comparison keeps below something, with that something.
struct UpperBounds<'a> {
    model: &'a Model,
    bounds: Vec<(VarId, &'a Expr)>,
}

fn upper_bounds(model: &Model) -> UpperBounds<'_> {
    let mut bounds = Vec::new();
    for rule in &model.rules {
        let (less, more) = match &rule.test {
            Expr::Compare(Cmp::Lt | Cmp::Le, a, b) | Expr::Compare(Cmp::Gt | Cmp::Ge, b, a) => {
                (a, b)
            }
            _ => continue,
        };
        let less = match &**less {
            Expr::Abs(inner) => inner,
            _ => less,
        };
        if let Expr::Var(var) = **less {
            bounds.push((var, &**more));
        }
    }
    UpperBounds { model, bounds }
}

/// The names that bound `var`, directly or through others, nearest first.
fn names_above(upper: &UpperBounds, var: VarId) -> Vec<VarId> {
    let (model, mut found, mut next) = (upper.model, vec![var], 0);
    while let Some(&name) = found.get(next) {
        for (_, bound) in upper.bounds.iter().filter(|it| it.0 == name) {
            bound.walk(&mut |part| {
                let names = match *part {
                    Expr::Var(other) => vec![other],
                    Expr::Index(scope) => model.vars_in(&model.scopes[scope].count),
                    _ => Vec::new(),
                };
                for other in names {
                    let is_outer = model.encloses(model.vars[other].scope, model.vars[var].scope);
                    if is_outer && !found.contains(&other) {
                        found.push(other);
                    }
                }
            });
        }
        next += 1;
    }
    found.split_off(1)
}

/// Whether `var` bounds values that repeat under it, or is the greatest name at the head of a test.
fn is_limit(system: &System, above: &[Vec<VarId>], var: VarId) -> bool {
    let (model, scope) = (&system.model, system.model.vars[var].scope);
    let heads_a_test = scope == ROOT || !model.scopes[scope].children.is_empty();
    let mut below = (0..above.len()).filter(|&other| above[other].contains(&var));
    model.is_integer(var)
        && model.case_of(var).is_none()
        && model.vars[var].guard.is_none()
        && system.initial[var].lo >= 0
        && heads_a_test
        && below.any(|other| model.vars[other].scope != scope || above[var].is_empty())
}
