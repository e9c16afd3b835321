//! The part of `judge audit` that reports bounds which no case reaches, such as `n = 200` under `n
//! <= 200`. The bounds come from the input's description, or else from the log of a testlib
//! validator. A *group* is a subtask, which may have tighter bounds of its own.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::context::AuditContext;
use super::{Bounds, Finding, FindingKind, ProblemAudit, Skipped};
use crate::candidate::read;
use judge_exec::error::{Context, Result};
use judge_exec::store::{Key, Section};
use judge_judging::problem::{CaseOptions, Description, Subtask, ValidatorProtocol};
use judge_judging::suite::ReadyCase;
use judge_judging::trial::Harness;
use judge_spec::Bound;

/// Makes a testlib validator print which bounds an input reaches. Only recent versions of testlib
/// know the plain name `stdout`.
const LOG_ARGS: [&str; 2] = ["--testOverviewLogFileName", "/dev/stdout"];
const LONGEST_LOG: usize = 1 << 20;

/// Whether each bound is reached. The key is its text: `n = 200`, or `max n`.
pub type ReachedBounds = BTreeMap<String, bool>;

/// Tells which bounds an input reaches.
pub struct BoundTracker<'a> {
    harness: &'a Harness<'a>,
    /// The description and its bounds. If there is none, the validators are asked instead.
    description: Option<(&'a Description, Vec<Bound>)>,
    /// The group whose bounds and cases count, or `None` for the whole problem.
    pub group: Option<&'a Subtask>,
}

impl<'a> BoundTracker<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Self {
        let description = harness.problem.description.as_ref();
        Self {
            harness,
            description: description.map(|it| (it, it.spec.bounds())),
            group: None,
        }
    }

    /// A tracker of one group's bounds. `None` unless the group has constraints and is worth
    /// points.
    pub fn of_group(harness: &'a Harness<'a>, group: &'a Subtask) -> Option<Self> {
        let description = group.description.as_ref()?;
        (group.points > 0.0).then(|| Self {
            harness,
            description: Some((description, description.spec.bounds())),
            group: Some(group),
        })
    }

    pub fn of_case(&self, case: &ReadyCase) -> Result<ReachedBounds> {
        let Some((description, bounds)) = &self.description else {
            return self.by_validators(case);
        };
        let bytes = read(&case.input)?;
        let reached = description.spec.reached(bounds, &bytes).unwrap_or_default();
        let texts = bounds.iter().map(|bound| bound.text.clone());
        Ok(texts.zip(reached).collect())
    }

    /// The bounds that any case reaches, of the group or of the whole suite.
    pub fn of_suite(&self, context: &AuditContext) -> Result<ReachedBounds> {
        let engine = self.harness.engine;
        let validators = self.harness.validators.iter().flatten().map(|it| it.key);
        let text = self.description.as_ref().map(|(it, _)| &it.text);
        let key = validators.fold(Key::new("reach").with_settings(text), Key::with);
        let key = key.with(self.group.map_or("", |it| &it.constraints));
        let log = engine.store.log(Section::Results, key);
        let members = self
            .group
            .map(|it| self.harness.problem.cases_of_group(&it.name));
        let members = members.transpose()?;
        let counts = |case: &&ReadyCase| members.as_ref().is_none_or(|it| it.contains(&*case.name));
        let cases = Vec::from_iter(context.suite.cases.iter().filter(counts));
        let reach = |case: &ReadyCase| {
            context.advance(1);
            context.cached(&log, case.key, || self.of_case(case))
        };
        context.stage("measuring bounds", cases.len());
        let reaches = cases.into_par_iter().map(reach);
        let mut reached = reaches.try_reduce(ReachedBounds::new, |a, b| Ok(merged(a, b)))?;
        // A group with no cases has missed all its bounds.
        if let (Some((_, bounds)), Some(_)) = (&self.description, self.group) {
            for bound in bounds {
                reached.entry(bound.text.clone()).or_default();
            }
            // Its constraints together may rule out a bound that none of them does alone.
            reached.retain(|text, is_reached| *is_reached || self.draw_reaching(text, 0).is_some());
        }
        Ok(reached)
    }

    /// A small input that reaches the bound, where the description can give one.
    pub fn draw_reaching(&self, text: &str, seed: u64) -> Option<Vec<u8>> {
        let (description, bound) = self.described(text)?;
        description.spec.draw_reaching(bound, seed)
    }

    /// The audit's finding that no case reaches the bound `text`.
    pub fn finding(&self, text: &str) -> Finding {
        if let Some(Subtask { name, .. }) = self.group {
            let subject = format!("{}@{name}", text.replace(' ', ""));
            let message = format!("no case of group {name} has {text}");
            return Finding::new(FindingKind::Bound, &subject, message);
        }
        let message = format!("no case has {text}");
        let mut finding = Finding::new(FindingKind::Bound, &text.replace(' ', ""), message);
        if let Some((description, bound)) = self.described(text) {
            let (path, root) = (&description.path, &self.harness.problem.root);
            let path = path.strip_prefix(root).unwrap_or(path);
            let above = description.text.get(..bound.span.start).unwrap_or_default();
            finding.file = Some(path.to_string_lossy().into_owned());
            finding.line = Some(above.matches('\n').count() + 1);
        }
        finding
    }

    fn described(&self, text: &str) -> Option<(&Description, &Bound)> {
        let (description, bounds) = self.description.as_ref()?;
        Some((description, bounds.iter().find(|it| it.text == text)?))
    }

    fn by_validators(&self, case: &ReadyCase) -> Result<ReachedBounds> {
        let validators = &self.harness.problem.validators;
        let mut options = CaseOptions::clone(&case.options);
        options.validator_args.resize(validators.len(), Vec::new());
        for args in &mut options.validator_args {
            args.extend(LOG_ARGS.map(String::from));
        }
        let trial = self.harness.trial(&case.input, &options);
        let mut reach = ReachedBounds::new();
        for (index, validator) in validators.iter().enumerate() {
            // One that is not built on testlib ignores the arguments or fails, and leaves no log.
            if validator.protocol == ValidatorProtocol::Testlib
                && let Some((run, true)) = self.harness.run_validator(index, trial)?
            {
                let log = run.stdout.head(LONGEST_LOG).context("cannot read a log")?;
                reach = merged(reach, read_log(&String::from_utf8_lossy(&log)));
            }
        }
        Ok(reach)
    }
}

pub fn audit(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let tracker = BoundTracker::new(&context.harness);
    let reach = tracker.of_suite(context)?;
    if reach.is_empty() {
        let reason = "neither a description nor a testlib validator gives any";
        audit.skipped.push(Skipped::new("bounds", reason));
        return Ok(());
    }
    let missed = Vec::from_iter(reach.iter().filter(|(_, reached)| !**reached));
    audit.bounds = Some(Bounds {
        reached: reach.len() - missed.len(),
        total: reach.len(),
    });
    (audit.findings).extend(missed.into_iter().map(|(text, _)| tracker.finding(text)));
    let groups = context.harness.problem.subtasks.iter();
    for tracker in groups.filter_map(|it| BoundTracker::of_group(&context.harness, it)) {
        for (text, is_reached) in tracker.of_suite(context)? {
            // A bound that the whole suite misses has been reported once.
            if !is_reached && reach.get(&text) != Some(&false) {
                audit.findings.push(tracker.finding(&text));
            }
        }
    }
    Ok(())
}

fn merged(mut reach: ReachedBounds, other: ReachedBounds) -> ReachedBounds {
    for (bound, reached) in other {
        *reach.entry(bound).or_default() |= reached;
    }
    reach
}

/// Parses testlib's log of one input. A bound is named `min x` or `max x`, and not by its value,
/// which may differ from case to case.
fn read_log(log: &str) -> ReachedBounds {
    let mut reach = ReachedBounds::new();
    for (subject, hits) in log.lines().filter_map(|line| line.rsplit_once("\":")) {
        let hit = |flag| hits.split_whitespace().any(|word| word == flag);
        if let Some(name) = subject.strip_prefix('"') {
            reach.insert(format!("min {name}"), hit("min-value-hit"));
            reach.insert(format!("max {name}"), hit("max-value-hit"));
        } else if let Some(name) = subject.strip_prefix("feature \"") {
            reach.insert(format!("feature {name}"), hit("hit"));
        }
    }
    reach
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_testlib_log_gives_both_ends_of_each_name_and_each_feature() {
        let log = "\"k\": max-value-hit\n\"w\":\nfeature \"is-star\": hit\n\
                   constant-bounds \"k\": 1 50\nvariable \"k\"\nnoise\n";
        let expected = [
            ("feature is-star", true),
            ("max k", true),
            ("max w", false),
            ("min k", false),
            ("min w", false),
        ];
        let expected = expected.map(|(bound, reached)| (bound.to_owned(), reached));
        assert_eq!(read_log(log), ReachedBounds::from(expected));
    }
}
