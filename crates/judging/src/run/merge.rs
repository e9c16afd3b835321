//! Joins the results of *shards*, which each judge a part of the cases, into what a single run
//! would have found.

use std::collections::HashMap;
use std::sync::Arc;

use super::tracker::Tracker;
use super::{CaseResult, MergeInfo, Options, Status, SubmissionResult};
use crate::problem::{CheckerConfig, Problem, Submission};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{Limits, Verdict};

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

    /// The limits, I/O file names and checker as one string, on which all shards must agree. It
    /// holds no path, build or time multiplier, since those differ between machines.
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
        let limits = problem.limits;
        let files = &problem.files;
        let time = (!problem.time_is_inferred).then_some(limits.time.as_millis());
        let Limits { memory, output, .. } = limits;
        serde_json::json!([time, memory, output, files.input, files.output, checker]).to_string()
    }

    /// What one run would have found for submission `index`, from each shard's result for it.
    pub fn join(&self, index: usize, mut parts: Vec<SubmissionResult>) -> Result<SubmissionResult> {
        let damaged = |what: String| Error::new(format!("the shards' reports lack {what}"));
        // If any shard could not build it, that shard's result stands. An error is preferred to a
        // skip, and a skip to CE.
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
        // Replay the results in suite order, leaving out the cases that a single run would skip.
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
