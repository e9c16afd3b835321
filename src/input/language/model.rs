//! A parsed description.
//!
//! Every name lives in a *scope*: the whole file, the body of a `repeat`, or an array. A scope
//! has *rows*, one for each repetition, and the rows under one row of the parent scope form a
//! *run*. Siblings with the same count are one scope, so `a[n]` and `b[n]` pair up.

use super::error::Span;
use super::expr::{Expr, Op, Text};
use super::pattern::Pattern;

pub type VarId = usize;
pub type ScopeId = usize;

/// The scope of the whole file. It has one row, and is its own parent.
pub const ROOT: ScopeId = 0;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub source: String,
    pub layout: Vec<Block>,
    /// In the order in which the file gives them.
    pub vars: Vec<Var>,
    /// Parents come before their children.
    pub scopes: Vec<Scope>,
    pub cases: Vec<Case>,
    pub graphs: Vec<Graph>,
    pub rules: Vec<Rule>,
    pub listings: Vec<Listing>,
    pub patterns: Vec<(VarId, Pattern)>,
    pub tallies: Vec<Tally>,
    pub aggregates: Vec<Aggregate>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Line(Vec<Item>),
    Repeat(ScopeId, Vec<Block>),
    /// Repeats up to a closing line, or to the end of the file. The file omits the count.
    Until {
        count: VarId,
        scope: ScopeId,
        closing: Option<Vec<u8>>,
        body: Vec<Block>,
    },
    Case(usize),
}

#[derive(Clone, Debug)]
pub enum Item {
    Value(VarId),
    Array(VarId),
    Literal(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub span: Span,
    pub scope: ScopeId,
    pub kind: VarKind,
    pub guard: Option<Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    /// An integer if it has no decimals.
    Number {
        decimals: u32,
    },
    Text,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: ScopeId,
    pub depth: usize,
    /// The length of a run, evaluated in the parent's row.
    pub count: Expr,
    pub span: Span,
    pub guard: Option<Guard>,
    pub vars: Vec<VarId>,
    pub children: Vec<ScopeId>,
}

/// Marks a name or an array that only some forms of a `case` line have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub case: usize,
    /// One bit for each form.
    pub forms: u64,
}

/// A line whose first token picks one of several forms.
#[derive(Clone, Debug)]
pub struct Case {
    pub tag: VarId,
    pub forms: Vec<Form>,
}

#[derive(Clone, Debug)]
pub struct Form {
    pub label: Vec<u8>,
    /// The label's value, if the tag is a number.
    pub number: Option<i128>,
    pub items: Vec<Item>,
}

/// Each run of `scope` lists the edges of a graph.
#[derive(Clone, Debug)]
pub struct Graph {
    pub scope: ScopeId,
    pub ends: [VarId; 2],
    pub nodes: Expr,
    /// The lowest node number.
    pub first: i128,
    pub traits: Traits,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    pub tree: bool,
    pub simple: bool,
    pub connected: bool,
    pub acyclic: bool,
    pub directed: bool,
}

impl Traits {
    pub const WORDS: [&'static str; 4] = ["simple", "connected", "acyclic", "directed"];

    /// Turns on the trait named `word`, if there is one.
    pub fn set(&mut self, word: &str) -> bool {
        match word {
            "simple" => self.simple = true,
            "connected" => self.connected = true,
            "acyclic" => self.acyclic = true,
            "directed" => self.directed = true,
            _ => return false,
        }
        true
    }
}

/// A condition that holds in every row of `scope`.
#[derive(Clone, Debug)]
pub struct Rule {
    pub test: Expr,
    pub scope: ScopeId,
    /// The constraint, or the piece of layout, that it comes from.
    pub span: Span,
    /// Whether the author wrote it out, rather than implied it.
    pub written: bool,
}

/// A demand on all rows of `scope` that lie under one row of `group`.
#[derive(Clone, Debug)]
pub struct Listing {
    pub demand: Demand,
    pub key: Vec<KeyPart>,
    pub scope: ScopeId,
    pub group: ScopeId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Distinct,
    Sorted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyPart {
    Number(Expr),
    Text(VarId),
}

impl KeyPart {
    /// An expression that depends on the same names.
    pub fn as_expr(&self) -> Expr {
        match self {
            KeyPart::Number(expr) => expr.clone(),
            KeyPart::Text(var) => Expr::Var(*var),
        }
    }
}

/// How often `needle` occurs in a string, without overlaps.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub var: VarId,
    pub needle: Vec<u8>,
}

/// `term`, folded over the rows of `scope` that lie under one row of `group`.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub fold: Op,
    pub term: Expr,
    pub decimals: u32,
    pub scope: ScopeId,
    pub group: ScopeId,
    pub span: Span,
}

impl Model {
    /// The description's own words.
    pub fn text(&self, span: &Span) -> &str {
        &self.source[span.clone()]
    }

    pub fn is_text(&self, var: VarId) -> bool {
        self.vars[var].kind == VarKind::Text
    }

    pub fn decimals(&self, var: VarId) -> u32 {
        match self.vars[var].kind {
            VarKind::Number { decimals } => decimals,
            VarKind::Text => 0,
        }
    }

    /// The `case` line whose tag `var` is.
    pub fn case_of(&self, var: VarId) -> Option<usize> {
        self.cases.iter().position(|case| case.tag == var)
    }

    /// The blocks of the layout at all depths.
    pub fn blocks(&self) -> Vec<&Block> {
        let mut blocks: Vec<&Block> = self.layout.iter().collect();
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            if let Block::Repeat(_, body) | Block::Until { body, .. } = block {
                blocks.extend(body);
            }
            next += 1;
        }
        blocks
    }

    pub fn parent(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope].parent
    }

    /// Whether `inner` is `outer` or lies within it.
    pub fn encloses(&self, outer: ScopeId, mut inner: ScopeId) -> bool {
        while inner > outer {
            inner = self.parent(inner);
        }
        inner == outer
    }

    pub fn patterns_of(&self, var: VarId) -> impl Iterator<Item = &Pattern> {
        self.patterns
            .iter()
            .filter(move |(owner, _)| *owner == var)
            .map(|(_, pattern)| pattern)
    }

    /// The names whose current values `expr` reads, in the file's order.
    pub fn vars_in(&self, expr: &Expr) -> Vec<VarId> {
        let mut vars = Vec::new();
        expr.walk(&mut |part| match part {
            Expr::Var(var) | Expr::Prev(var) => vars.push(*var),
            Expr::Tally(tally) => vars.push(self.tallies[*tally].var),
            Expr::Matches(var, pattern) => {
                vars.push(*var);
                for count in self.patterns[*pattern].1.counts() {
                    vars.extend(self.vars_in(count));
                }
            }
            Expr::CompareText(_, a, b) => {
                for side in [a, b] {
                    if let Text::Var(var) = side {
                        vars.push(*var);
                    }
                }
            }
            _ => {}
        });
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The scopes whose current rows decide the value of `expr`.
    pub fn scopes_in(&self, expr: &Expr) -> Vec<ScopeId> {
        let mut scopes: Vec<_> = self
            .vars_in(expr)
            .iter()
            .map(|&var| self.vars[var].scope)
            .collect();
        expr.walk(&mut |part| match part {
            Expr::Index(scope) => scopes.push(*scope),
            Expr::Element(var, _) => scopes.push(self.parent(self.vars[*var].scope)),
            Expr::Aggregate(id) => scopes.push(self.aggregates[*id].group),
            _ => {}
        });
        scopes
    }

    /// The innermost scope that `expr` depends on.
    pub fn scope_of(&self, expr: &Expr) -> ScopeId {
        self.scopes_in(expr).into_iter().max().unwrap_or(ROOT)
    }
}
