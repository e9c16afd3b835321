//! The verdicts and scores that a submission is meant to get.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Verdict, VerdictSet};

/// What a submission is meant to get. All parts must hold.
///
/// The default expects nothing but that the source compiles.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    /// The submission's own verdict, that of its first failing case, is one of these.
    pub overall: Option<VerdictSet>,
    pub demands: Vec<Requirement>,
    #[serde(with = "super::unbounded::range")]
    pub score: Option<RangeInclusive<f64>>,
    /// The scores of some groups, by name.
    pub group_scores: Vec<(String, RangeInclusive<f64>)>,
    /// Whether it must earn some points, but not the best score.
    pub partial: bool,
}

/// A condition on the verdicts of some cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    /// `None` covers all cases.
    pub scope: Option<CaseSet>,
    /// Every case gets one of these.
    pub permitted: VerdictSet,
    /// Some case gets one of these, unless the set is empty.
    pub required: VerdictSet,
    /// The message of some case contains this.
    pub message: Option<String>,
}

/// The cases that a requirement is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseSet {
    /// The group or pattern, as its author wrote it.
    pub label: String,
    pub cases: BTreeSet<String>,
}

impl Expectation {
    pub fn verdict(verdict: Verdict) -> Self {
        Self {
            overall: Some(VerdictSet::of(&[verdict])),
            ..Self::default()
        }
    }

    /// Whether every case must be AC.
    pub fn passes_all(&self) -> bool {
        let only_ac = VerdictSet::of(&[Verdict::Ac]);
        let asks_it = |demand: &Requirement| demand.scope.is_none() && demand.permitted == only_ac;
        self.overall == Some(only_ac) || self.demands.iter().any(asks_it)
    }

    /// Whether some case must get a verdict among `verdicts`.
    pub fn requires(&self, verdicts: VerdictSet) -> bool {
        let required = self.demands.iter().map(|demand| demand.required);
        (required.chain(self.overall)).any(|own| !own.is_empty() && verdicts.covers(own))
    }

    /// Adds the demand that the score lies in `range`, to any earlier range.
    pub fn narrow_score(&mut self, range: RangeInclusive<f64>) {
        let own = self.score.take().unwrap_or(range.clone());
        self.score = Some(own.start().max(*range.start())..=own.end().min(*range.end()));
    }
}

impl From<Requirement> for Expectation {
    fn from(demand: Requirement) -> Self {
        Self {
            demands: vec![demand],
            ..Self::default()
        }
    }
}

/// Asks for nothing.
impl Default for Requirement {
    fn default() -> Self {
        Self {
            scope: None,
            permitted: VerdictSet::ANY,
            required: VerdictSet::default(),
            message: None,
        }
    }
}

impl Requirement {
    /// Every failing case gets one of `verdicts`. Some case must fail, unless AC is among them.
    pub fn one_of(verdicts: VerdictSet) -> Self {
        let required = if verdicts.contains(Verdict::Ac) {
            VerdictSet::default()
        } else {
            verdicts
        };
        Self {
            permitted: verdicts.union(VerdictSet::of(&[Verdict::Ac])),
            required,
            ..Self::default()
        }
    }

    pub fn covers(&self, case: &str) -> bool {
        self.scope
            .as_ref()
            .is_none_or(|scope| scope.cases.contains(case))
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::from_iter(self.overall.map(|verdicts| verdicts.to_string()));
        parts.extend(self.demands.iter().map(Requirement::to_string));
        let score = |range: &RangeInclusive<f64>| match range {
            exact if exact.start() == exact.end() => format!("score {}", exact.start()),
            range => format!("score {} to {}", range.start(), range.end()),
        };
        parts.extend(self.score.iter().map(score));
        for (group, range) in &self.group_scores {
            parts.push(format!("{} on {group}", score(range)));
        }
        parts.extend(self.partial.then(|| "partial score".to_owned()));
        parts.dedup();
        if parts.is_empty() {
            return f.pad("any but CE");
        }
        f.pad(&parts.join(", "))
    }
}

impl Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.required, self.permitted) {
            (VerdictSet::FAILURES, _) => write!(f, "not AC")?,
            (required, _) if !required.is_empty() => write!(f, "{required}")?,
            (_, VerdictSet::ANY) if self.message.is_some() => write!(f, "a message")?,
            (_, VerdictSet::ANY) => write!(f, "any")?,
            (_, permitted) => write!(f, "{permitted}")?,
        }
        if let Some(message) = &self.message {
            write!(f, " with `{message}`")?;
        }
        match &self.scope {
            Some(scope) => write!(f, " on {}", scope.label),
            None => Ok(()),
        }
    }
}
