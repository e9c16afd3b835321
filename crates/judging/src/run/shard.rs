//! Judging a part of the work, and putting the parts together.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tracker::Tracker;
use super::{CaseResult, Options, Status, SubmissionResult};
use crate::problem::{CheckerConfig, Group, Problem, Submission};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{Expectation, Verdict};

/// Part `index` of `count`, from 1. Case `i` belongs to shard `i % count + 1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };

    /// The number of this shard's case at `position`.
    pub fn case(self, position: u64) -> u64 {
        position
            .saturating_mul(self.count)
            .saturating_add(self.index - 1)
    }

    pub fn holds(self, case: u64) -> bool {
        case % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
        let parts = text.split_once('/');
        match parts.and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("it must be K/N, with K from 1 to N".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// All that it takes to get from cases' results to verdicts and scores. A shard's report carries
/// it, so that merging needs neither the problem nor a toolchain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MergeInfo {
    /// In suite order.
    pub cases: Vec<Arc<str>>,
    /// One for each submission.
    pub expectations: Vec<Expectation>,
    pub scoring: Option<Group>,
    /// Whether every case was to be run.
    pub all: bool,
    /// The limits, the named files and the checker's name, which all shards must agree on.
    pub conditions: String,
}

impl MergeInfo {
    pub fn new(problem: &Problem, submissions: &[Submission], options: Options) -> Self {
        Self {
            cases: problem.cases.iter().map(|it| it.name.clone()).collect(),
            expectations: Vec::from_iter(submissions.iter().map(|it| it.expectation.clone())),
            scoring: problem.scoring.clone(),
            all: options.all,
            conditions: Self::conditions_of(problem),
        }
    }

    /// Has no path, build or multiplier in it, since those differ between machines.
    fn conditions_of(problem: &Problem) -> String {
        let mut checker = match &problem.checker {
            CheckerConfig::Builtin(comparer) => comparer.name.clone(),
            CheckerConfig::Programs(programs, _) => {
                let names = programs.iter().map(|program| program.name());
                names
                    .map(|name| name.rsplit('/').next().unwrap_or(&name).to_owned())
                    .collect()
            }
        };
        checker.extend(problem.output.iter().map(|it| &*it.text));
        checker.extend(problem.objective.map(|it| it.to_string()));
        let (limits, files) = (problem.limits, &problem.files);
        let time = (!problem.time_is_inferred).then_some(limits.time.as_millis());
        let (memory, output) = (limits.memory, limits.output);
        serde_json::json!([time, memory, output, files.input, files.output, checker]).to_string()
    }

    /// What one run would have found for submission `index`, from each shard's result for it.
    pub fn join(&self, index: usize, mut parts: Vec<SubmissionResult>) -> Result<SubmissionResult> {
        let damaged = |what: String| Error::new(format!("the shards' reports lack {what}"));
        // If any shard could not build it, there is no verdict. An error outranks a skip, and that CE.
        let unbuilt = |part: &SubmissionResult| match part.status {
            Status::Error if part.cases.is_empty() => Some(0),
            Status::Skipped => Some(1),
            _ => (part.verdict == Some(Verdict::Ce)).then_some(2),
        };
        let ranked = parts.iter().filter_map(|it| Some((unbuilt(it)?, it)));
        if let Some((_, part)) = ranked.min_by_key(|(rank, _)| *rank) {
            return Ok(part.clone());
        }
        let cases = (parts.iter_mut()).flat_map(|it| std::mem::take(&mut it.cases));
        let mut cases: HashMap<Arc<str>, CaseResult> =
            cases.map(|case| (case.name.clone(), case)).collect();
        let (Some(expectation), Some(mut joined)) = (self.expectations.get(index), parts.pop())
        else {
            return Err(damaged("an expectation".into()));
        };
        let mut tracker = Tracker::new(expectation, self.scoring.as_ref());
        for name in &self.cases {
            if self.all || tracker.wants(name) {
                let missing = || damaged(format!("case {name} of {}", joined.path));
                let case = cases.remove(name).ok_or_else(missing)?;
                tracker.record(&case);
                joined.cases.push(case);
            }
        }
        tracker.conclude(&mut joined);
        Ok(joined)
    }
}
