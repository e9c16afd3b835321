//! The types for guessing an input's constraints from the statement and the cases. A [`Clause`] is
//! a proposed constraint, and [`Knowledge`] is the evidence that clauses are proposed from.

use super::column::ColumnSummary;
use super::layout::{Layout, Place, VarId};
use super::statement::{Name, Statement};

/// This many cases or more are taken for a whole test suite, which reaches the true bounds. Fewer
/// are taken for samples, whose values are small.
const SUITE_CASES: usize = 8;

/// One end of a variable's range, or of a string's length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoundSide {
    Lower,
    Upper,
}

/// Where a clause comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClauseSource {
    /// A formula in the statement's sentence with this index.
    Formula(usize),
    /// The words of that sentence, which are easier to misread.
    Words(usize),
    /// The cases alone. The description marks it with `# guess`.
    Guess,
}

/// A constraint, which stays in the description if every case meets it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub text: String,
    pub origin: ClauseSource,
    /// The ends of variables' ranges that it sets. No further bound is guessed for those.
    pub bounds: Vec<(VarId, BoundSide)>,
    /// If it is one comparison of a chain such as `1 <= l <= r <= n`: the chain's text and its
    /// number of comparisons. The chain is written in one piece if all of them hold.
    pub chain: Option<(String, usize)>,
    /// A looser text that replaces it if a case breaks it.
    pub fallback: Option<String>,
    /// Set if it is part of a graph's header, such as `tree n` or `connected`, and not a line after
    /// `where`. It holds the first variable of the edges.
    pub graph: Option<VarId>,
}

impl Clause {
    pub fn new(origin: ClauseSource, text: String) -> Self {
        Self {
            text,
            origin,
            bounds: Vec::new(),
            chain: None,
            fallback: None,
            graph: None,
        }
    }

    pub fn guess(text: String) -> Self {
        Self::new(ClauseSource::Guess, text)
    }

    /// Records that the clause bounds these `sides` of `var`.
    pub fn bounding(mut self, var: VarId, sides: &[BoundSide]) -> Self {
        self.bounds.extend(sides.iter().map(|side| (var, *side)));
        self
    }
}

pub const BOTH: &[BoundSide] = &[BoundSide::Lower, BoundSide::Upper];

pub fn is_bounded(clauses: &[Clause], var: VarId, side: BoundSide) -> bool {
    clauses.iter().any(|it| it.bounds.contains(&(var, side)))
}

/// The guessed layout of the input's lines, with what the cases and the statement say of its
/// variables. `places` and `columns` have an entry for each: where it stands, and its values.
pub struct Knowledge<'a> {
    pub layout: Layout,
    pub places: Vec<Place>,
    pub columns: Vec<ColumnSummary<'a>>,
    pub statement: &'a Statement,
    /// The number of cases.
    pub cases: usize,
}

impl Knowledge<'_> {
    pub fn vars(&self) -> std::ops::Range<VarId> {
        0..self.places.len()
    }

    pub fn strings(&self) -> impl Iterator<Item = VarId> {
        self.vars().filter(move |&var| self.columns[var].is_string)
    }

    pub fn name(&self, var: VarId) -> &str {
        &self.layout.vars[var].name
    }

    /// The name of a number, or the length of a string.
    pub fn size(&self, var: VarId) -> String {
        if self.columns[var].is_string {
            return format!("len({})", self.name(var));
        }
        self.name(var).to_owned()
    }

    pub fn is_suite(&self) -> bool {
        self.cases >= SUITE_CASES
    }

    pub fn is_count(&self, var: VarId) -> bool {
        Layout::counts(&self.places, var)
    }

    /// Whether `var` adds to the size of the input: it is a count or a string.
    pub fn is_size(&self, var: VarId) -> bool {
        self.is_count(var) || self.columns[var].is_string
    }

    /// The variables on the same line as `var`, itself included.
    pub fn line_of(&self, var: VarId) -> Vec<VarId> {
        self.vars()
            .filter(|it| self.places[*it].line == self.places[var].line)
            .collect()
    }

    /// The integers that are read before `var`, in its own repeat or one around it. Members of
    /// lists are left out, and so are variables that no case has a value for.
    pub fn scalars_before(&self, var: VarId) -> impl Iterator<Item = VarId> {
        (0..var).filter(move |&other| {
            let place = &self.places[other];
            let is_around = self.places[var].scopes.starts_with(&place.scopes);
            is_around
                && !place.is_column
                && self.columns[other].is_integer()
                && !self.columns[other].words.is_empty()
        })
    }

    /// The variables that the statement means by `name`. An exact match is best. Failing that,
    /// `x_i` means all of `x_1`, `x_2` and so on, and an unknown name may differ in letter case.
    pub fn meant_by(&self, name: &Name) -> Vec<VarId> {
        let matching = |is_it: &dyn Fn(&Name) -> bool| {
            let written = |var: &VarId| self.layout.vars[*var].written.as_ref();
            let found = Vec::from_iter(self.vars().filter(|it| written(it).is_some_and(is_it)));
            (!found.is_empty()).then_some(found)
        };
        let fixed = |name: &Name| fixed_index(&name.index);
        let is_general = fixed(name).is_empty();
        let is_known = self
            .layout
            .vars
            .iter()
            .flat_map(|it| &it.written)
            .any(|it| it.stem == name.stem);
        matching(&|it| it.stem == name.stem && fixed(it) == fixed(name))
            .or_else(|| {
                matching(&|it| it.stem == name.stem && is_general && !name.index.is_empty())
            })
            .or_else(|| {
                matching(&|it| {
                    !is_known
                        && it.stem.eq_ignore_ascii_case(&name.stem)
                        && fixed(it) == fixed(name)
                })
            })
            .unwrap_or_default()
    }
}

/// A subscript without the parts that run over rows, such as `i` or `j+1`. So `i,1` gives `1`.
pub fn fixed_index(index: &str) -> String {
    let is_running = |part: &&str| {
        let letters = part.trim_end_matches("+1").trim_end_matches("-1");
        letters.chars().all(|it| "ijkev".contains(it))
    };
    index.split(',').filter(|it| !is_running(it)).collect()
}
