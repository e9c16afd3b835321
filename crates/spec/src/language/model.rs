//! A parsed description: its layout, its names and its constraints.
//!
//! Every name lives in a *scope*: the whole file, the body of a `repeat`, or an array. A scope has
//! *rows*, one for each repetition, and the rows under one row of the parent scope form a *run*. In
//! `repeat t: n a[n]`, the array is a scope with one run for each test and one row for each
//! element. Siblings with the same count are one scope, so `a[n]` and `b[n]` pair up.

use std::borrow::Cow;
use std::sync::Arc;

use super::check::Check;
use super::error::Span;
use super::expr::{Cmp, Expr, Op, Text};
pub use super::expr::{ScopeId, VarId};
use super::pattern::Pattern;

/// The scope of the whole file. It has one row, and is its own parent.
pub const ROOT: ScopeId = 0;

/// In an output's fixed text, this stands for the position in the innermost repeat, from 1.
pub const POSITION: &str = "{i}";

pub fn has_position(text: &[u8]) -> bool {
    let mut parts = text.windows(POSITION.len());
    parts.any(|part| part == POSITION.as_bytes())
}

/// The layout, names and constraints of a description.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub source: String,
    /// Whether it describes an output, after the names of the input.
    pub is_output: bool,
    /// Whether fixed text and tags may have either letter case, which only an output's may.
    pub ignores_case: bool,
    /// The scopes whose rows are test cases: the input's outermost repeats, except for grids.
    pub tests: Vec<ScopeId>,
    pub layout: Vec<Block>,
    /// In the order in which the file gives them.
    pub vars: Vec<Var>,
    /// Parents come before their children.
    pub scopes: Vec<Scope>,
    pub cases: Vec<CaseLine>,

    pub rules: Vec<RowRule>,
    /// Graphs, `distinct` and the like, in the order in which they are written.
    pub structures: Vec<Arc<dyn Check>>,
    pub patterns: Vec<(VarId, Pattern)>,
    pub text_counts: Vec<TextCount>,
    pub aggregates: Vec<Aggregate>,
    pub running_sums: Vec<Aggregate>,
    pub lookups: Vec<Lookup>,
    /// Patterns for parts of strings. They say nothing of a string's alphabet.
    pub part_patterns: Vec<Pattern>,
    /// The names of the variables that `for` and `exists` bind.
    pub bound_names: Vec<String>,
}

/// One or more lines of the layout.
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
    /// A `case` line, by its index in `Model::cases`.
    Case(usize),
    /// Each alternative is a `Repeat` of an optional scope. `selector` numbers them from 1.
    Either {
        selector: VarId,
        alternatives: Vec<Block>,
    },
}

/// One part of a line.
#[derive(Clone, Debug)]
pub enum Item {
    Value(VarId),
    Array(VarId),
    /// An array whose count the file omits.
    List {
        count: VarId,
        var: VarId,
    },
    Literal(Vec<u8>),
}

/// A name that the layout declares, such as `n` or `a`.
#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub span: Span,
    pub scope: ScopeId,
    pub kind: VarKind,
    pub guard: Option<Guard>,
    /// Whether the parser made it up: the count of a list, or the selector of an `either`.
    pub hidden: bool,
}

/// The type of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    /// An integer if it has no decimals.
    Number {
        decimals: u32,
    },
    Text,
}

/// The whole file, the body of a `repeat`, or an array.
#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: ScopeId,
    pub depth: usize,
    /// The length of a run, evaluated in the parent's row.
    pub count: Expr,
    pub span: Span,
    pub guard: Option<Guard>,
    /// Whether it is an alternative of an `either`, and so has one row or none.
    pub optional: bool,
    /// The first scope that has the same counts at every level. Scopes of one shape have matching
    /// rows, even if they lie in different alternatives: see `forms`.
    pub shape: ScopeId,
    pub vars: Vec<VarId>,
    pub children: Vec<ScopeId>,
}

impl Scope {
    pub fn new(parent: ScopeId, depth: usize, count: Expr, span: Span) -> Scope {
        Scope {
            parent,
            depth,
            count,
            span,
            guard: None,
            optional: false,
            shape: ROOT,
            vars: Vec::new(),
            children: Vec::new(),
        }
    }
}

/// Marks a name or an array that only some forms of a `case` line have. `case` indexes `cases`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub case: usize,
    /// One bit for each form.
    pub forms: u64,
}

impl Guard {
    /// Whether the form with this index has the name or the array.
    #[inline]
    pub fn includes(self, form: usize) -> bool {
        self.forms >> form & 1 == 1
    }
}

/// A line whose first token picks one of several forms.
#[derive(Clone, Debug)]
pub struct CaseLine {
    pub tag: VarId,
    pub forms: Vec<Form>,
}

/// One form of a `case` line.
#[derive(Clone, Debug)]
pub struct Form {
    pub label: Vec<u8>,
    /// The label's value, if the tag is a number.
    pub number: Option<i128>,
    pub items: Vec<Item>,
}

/// A condition that holds in every row of `scope`.
#[derive(Clone, Debug)]
pub struct RowRule {
    pub test: Expr,
    pub scope: ScopeId,
    /// The constraint, or the piece of layout, that it comes from.
    pub span: Span,
    pub origin: Origin,
}

/// Whether the author wrote a rule out, or it follows from the layout or a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Written,
    Implied,
}

/// The value or tuple by which `distinct`, `sorted` and lookups compare the rows of `scope`. Only
/// rows under the same row of `group` are compared with each other.
#[derive(Clone, Debug)]
pub struct Key {
    pub parts: Vec<KeyPart>,
    pub scope: ScopeId,
    pub group: ScopeId,
    pub span: Span,
}

impl Key {
    /// An expression that depends on the same names.
    pub fn as_expr(&self) -> Expr {
        Expr::All(self.parts.iter().map(KeyPart::as_expr).collect())
    }

    /// The name, if the key is just one number.
    pub fn var(&self) -> Option<VarId> {
        match self.parts[..] {
            [KeyPart::Number(Expr::Var(var))] => Some(var),
            _ => None,
        }
    }

    /// The two names, if the key is their unordered pair.
    pub fn unordered_names(&self) -> Option<[VarId; 2]> {
        let (a, b) = match self.parts.first()? {
            KeyPart::Number(Expr::Binary(Op::Min, a, b)) => (&**a, &**b),
            _ => return None,
        };
        match (a, b) {
            (Expr::Var(u), Expr::Var(v)) if self.parts == KeyPart::unordered(a, b) => {
                Some([*u, *v])
            }
            _ => None,
        }
    }

    /// The name, if the key is just one number, and only rows of the same run are compared.
    pub fn column(&self, model: &Model) -> Option<VarId> {
        if self.group != model.parent(self.scope) {
            return None;
        }
        self.var()
    }
}

/// One member of a key.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyPart {
    Number(Expr),
    Text(VarId),
}

impl KeyPart {
    /// The members of a key that is the same for `a b` and for `b a`.
    pub fn unordered(a: &Expr, b: &Expr) -> Vec<KeyPart> {
        let part = |op| KeyPart::Number(Expr::binary(op, a.clone(), b.clone()));
        vec![part(Op::Min), part(Op::Max)]
    }

    /// An expression that depends on the same names.
    pub fn as_expr(&self) -> Expr {
        match self {
            KeyPart::Number(expr) => expr.clone(),
            KeyPart::Text(var) => Expr::Var(*var),
        }
    }
}

/// `x in values(a)` or `x in earlier(a)`: a search for `needle` among the values of `key`.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub needle: Vec<Expr>,
    pub key: Key,
    pub among: Among,
}

/// Which rows of the key's group a lookup searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    All,
    /// Those before the current one.
    Earlier,
}

impl Lookup {
    /// The innermost scope whose current row decides what is searched.
    pub fn base(&self) -> ScopeId {
        match self.among {
            Among::All => self.key.group,
            Among::Earlier => self.key.scope,
        }
    }
}

/// How often `needle` occurs in a string, without overlaps.
#[derive(Clone, Debug, PartialEq)]
pub struct TextCount {
    pub var: VarId,
    pub needle: Vec<u8>,
}

/// A `sum`, `min`, `max` or `gcd` of `term`, over the rows of `scope` that lie under one row of
/// `group`. It is also called a total.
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
    /// The name `a`, if `total` is `count(distinct a)`.
    pub fn different_values_in(&self, total: &Aggregate) -> Option<VarId> {
        let (Op::Add, Expr::Not(term)) = (total.fold, &total.term) else {
            return None;
        };
        let Expr::Member(needle, id) = &**term else {
            return None;
        };
        let lookup = &self.lookups[*id];
        let var = lookup.key.column(self)?;
        (lookup.among == Among::Earlier && *needle == [Expr::Var(var)]).then_some(var)
    }

    /// The part of the description's source at `span`.
    pub fn text(&self, span: &Span) -> &str {
        &self.source[span.clone()]
    }

    pub fn is_text(&self, var: VarId) -> bool {
        self.vars[var].kind == VarKind::Text
    }

    pub fn is_integer(&self, var: VarId) -> bool {
        self.vars[var].kind == VarKind::Number { decimals: 0 }
    }

    /// The structures of one kind.
    pub fn all<T: Check>(&self) -> impl Iterator<Item = &T> {
        self.structures
            .iter()
            .filter_map(|it| (**it).as_any().downcast_ref())
    }

    /// How a rule such as `u < v` relates two names. An order wins over `!=`.
    pub fn relation(&self, [u, v]: [VarId; 2]) -> Option<Cmp> {
        let forms = self.rules.iter().flat_map(|it| it.test.solved_for_names());
        let relations = forms.filter(|&(var, _, other)| var == u && *other == Expr::Var(v));
        relations.map(|it| it.1).min_by_key(|&cmp| cmp == Cmp::Ne)
    }

    /// Whether the strings of `var` may hold `letter`.
    pub fn may_hold(&self, var: VarId, letter: u8) -> bool {
        self.patterns_of(var)
            .any(|pattern| pattern.alphabet().contains(letter))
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

    /// Whether the number of some rows depends on `var`.
    pub fn decides_layout(&self, var: VarId) -> bool {
        self.scopes
            .iter()
            .any(|scope| scope.count.contains(|part| *part == Expr::Var(var)))
    }

    /// The blocks of the layout at all depths.
    pub fn blocks(&self) -> Vec<&Block> {
        let mut blocks: Vec<&Block> = self.layout.iter().collect();
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            if let Block::Repeat(_, body)
            | Block::Until { body, .. }
            | Block::Either {
                alternatives: body, ..
            } = block
            {
                blocks.extend(body);
            }
            next += 1;
        }
        blocks
    }

    pub fn parent(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope].parent
    }

    /// The scope that lies `levels` above that of `var`.
    pub fn ancestor(&self, var: VarId, levels: usize) -> ScopeId {
        (0..levels).fold(self.vars[var].scope, |scope, _| self.parent(scope))
    }

    /// The innermost scope, from `scope` outwards, that is not an alternative of an `either`.
    pub fn repeating(&self, mut scope: ScopeId) -> ScopeId {
        while self.scopes[scope].optional {
            scope = self.parent(scope);
        }
        scope
    }

    /// The innermost scope of test cases that lies outside `scope`, or else the whole file.
    pub fn test_around(&self, mut scope: ScopeId) -> ScopeId {
        while scope != ROOT {
            scope = self.repeating(self.parent(self.repeating(scope)));
            if self.tests.contains(&self.scopes[scope].shape) {
                break;
            }
        }
        scope
    }

    /// An output's fixed `text`, with [`POSITION`] replaced by `position`.
    pub fn spelled<'t>(&self, text: &'t [u8], position: usize) -> Cow<'t, [u8]> {
        if !self.is_output || !has_position(text) {
            return Cow::Borrowed(text);
        }
        let text = String::from_utf8_lossy(text).replace(POSITION, &position.to_string());
        Cow::Owned(text.into_bytes())
    }

    /// Whether `found` is the fixed text or the tag `expected`.
    pub fn is_same_word(&self, found: &[u8], expected: &[u8]) -> bool {
        found == expected || (self.ignores_case && found.eq_ignore_ascii_case(expected))
    }

    /// For `a[i]` or `s[i..j]`, the scope whose current row holds the array or string that is read.
    pub fn base_of(&self, expr: &Expr) -> Option<ScopeId> {
        match expr {
            Expr::Element(var, positions) => Some(self.ancestor(*var, positions.len())),
            // The last two positions pick letters, and those before them pick the string.
            Expr::Part(var, positions) => Some(self.ancestor(*var, positions.len() - 2)),
            _ => None,
        }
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

    /// Each `count(var, "text")` of the description, with its index in `text_counts`.
    pub fn text_counts_of(&self, var: VarId) -> impl Iterator<Item = (usize, &TextCount)> {
        let counts = self.text_counts.iter().enumerate();
        counts.filter(move |(_, count)| count.var == var)
    }

    /// The names whose current values `expr` reads, in the file's order.
    pub fn vars_in(&self, expr: &Expr) -> Vec<VarId> {
        let mut vars = Vec::new();
        expr.walk(&mut |part| match part {
            Expr::Var(var) | Expr::Prev(var) => vars.push(*var),
            Expr::Part(var, positions) if positions.len() == 2 => vars.push(*var),
            Expr::TextCount(text_count) => vars.push(self.text_counts[*text_count].var),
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
            Expr::Element(..) | Expr::Part(..) => scopes.extend(self.base_of(part)),
            Expr::RunningSum(id) => scopes.push(self.running_sums[*id].scope),
            Expr::Member(_, id) => scopes.push(self.lookups[*id].base()),
            Expr::Aggregate(id) => scopes.push(self.aggregates[*id].group),
            _ => {}
        });
        scopes
    }

    /// The innermost scope that `expr` depends on.
    pub fn scope_of(&self, expr: &Expr) -> ScopeId {
        let scopes = self.scopes_in(expr);
        let decides_all = |scope| scopes.iter().all(|&other| self.decides(scope, other));
        let innermost = (scopes.iter().copied()).max_by_key(|&scope| (decides_all(scope), scope));
        innermost.unwrap_or(ROOT)
    }
}
