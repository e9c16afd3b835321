//! Verdicts, the limits of a run, and expectations: which verdicts a submission should get.

mod expectation;
mod limits;
pub mod unbounded;

use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use expectation::{CaseSet, Expectation, Requirement};
pub use limits::{Limits, parse_duration, parse_size, show_duration, show_size};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// A wrong or malformed answer.
    Wa,
    /// Over the time limit.
    Tle,
    /// Over the memory limit.
    Mle,
    /// Over the output limit.
    Ole,
    /// A crash, or an exit status other than 0.
    Re,
    /// The source does not compile.
    Ce,
    /// An error of the problem's own programs. It marks a case, never a submission.
    Je,
}

impl Verdict {
    /// The verdicts that a submission can get: all but JE.
    pub const EARNED: [Self; 7] = [
        Self::Ac,
        Self::Wa,
        Self::Tle,
        Self::Mle,
        Self::Ole,
        Self::Re,
        Self::Ce,
    ];

    pub fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Je => "JE",
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl FromStr for Verdict {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::EARNED
            .into_iter()
            .find(|verdict| verdict.code().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                let known = Self::EARNED.map(Self::code).join(", ");
                format!("`{text}` is not a verdict; use one of {known}")
            })
    }
}

/// A set of verdicts, with one bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Verdict>", into = "Vec<Verdict>")]
pub struct VerdictSet(u8);

impl VerdictSet {
    /// Every verdict that a run on one case can get. That leaves out CE and JE.
    pub const ANY: Self = Self::of(&[Verdict::Ac]).union(Self::FAILURES);
    /// All the ways to fail a case.
    pub const FAILURES: Self = Self::of(&[
        Verdict::Wa,
        Verdict::Tle,
        Verdict::Mle,
        Verdict::Ole,
        Verdict::Re,
    ]);

    pub const fn of(verdicts: &[Verdict]) -> Self {
        match verdicts {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, verdict: Verdict) -> bool {
        self.covers(Self::of(&[verdict]))
    }

    pub fn covers(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl FromIterator<Verdict> for VerdictSet {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        Self::of(&Vec::from_iter(verdicts))
    }
}

impl From<Vec<Verdict>> for VerdictSet {
    fn from(verdicts: Vec<Verdict>) -> Self {
        Self::of(&verdicts)
    }
}

impl From<VerdictSet> for Vec<Verdict> {
    fn from(set: VerdictSet) -> Self {
        Verdict::EARNED
            .into_iter()
            .filter(|verdict| set.contains(*verdict))
            .collect()
    }
}

impl Display for VerdictSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let codes = Vec::from(*self).into_iter().map(Verdict::code);
        f.pad(&codes.collect::<Vec<_>>().join("|"))
    }
}
