//! A [`Clause`] is a constraint on the input that the statement or the cases suggest.

use super::layout::VarId;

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
    /// The answers of the problem's validator.
    Validator,
    /// The cases alone. The description marks it with `# guess`.
    Guess,
}

impl ClauseSource {
    pub fn sentence(self) -> Option<usize> {
        match self {
            Self::Formula(index) | Self::Words(index) => Some(index),
            Self::Validator | Self::Guess => None,
        }
    }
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
    /// The clause that replaces it if a case breaks it.
    pub fallback: Option<Box<Clause>>,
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

/// A subscript without the parts that run over rows, such as `i` or `j+1`. So `i,1` gives `1`.
pub fn fixed_index(index: &str) -> String {
    let is_running = |part: &&str| {
        let letters = part.trim_end_matches("+1").trim_end_matches("-1");
        letters.chars().all(|it| "ijkev".contains(it))
    };
    index.split(',').filter(|it| !is_running(it)).collect()
}
