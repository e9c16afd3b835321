//! The part of `judge audit` that tests whether the checker rejects wrong outputs. It changes right
//! outputs in ways that keep their described format, such as swapping two rows, and has them
//! checked.
//!
//! Where there are several answers, a changed output may be right by chance. So a change is
//! reported only if the checker accepts it on every case, or if it beats an answer.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::FindingKind::{CheckerAccepts, CheckerCrashes};
use super::{Finding, ProblemAudit};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::Start;
use judge_exec::verdict::Verdict;
use judge_judging::check::Ruling;
use judge_judging::check::described::BEATS_ANSWER;
use judge_judging::suite::ReadyCase;
use judge_judging::trial::{Harness, Trial};
use judge_spec::{ChangeKind, OutputChange, output_changes};

/// A changed output of a case, and the checker's ruling on it.
struct ChangedOutput<'a> {
    case: &'a ReadyCase,
    text: Data,
    ruling: Ruling,
}

/// The results of one kind of change to one name of the output, over all cases.
#[derive(Default)]
struct ChangeCounts<'a> {
    probes: Vec<ChangedOutput<'a>>,
    /// Whether on some case the change could not be made without breaking the description.
    was_malformed: bool,
}

impl ChangeCounts<'_> {
    fn has(&self, verdict: Verdict) -> bool {
        self.probes.iter().any(|it| it.ruling.verdict == verdict)
    }
}

/// Adds a finding to `audit` for each change that the checker mishandles. `rights` pairs some cases
/// with a right output. Returns how many outputs the checker was shown.
pub fn audit_described(
    harness: &Harness,
    rights: &[(&ReadyCase, Data)],
    audit: &mut ProblemAudit,
) -> Result<usize> {
    let tallies = tally(harness, rights)?;
    // With no checker program, a change that breaks the description counts as rejected.
    let has_no_program = harness.problem.checker.is_empty();
    let rejects_any = tallies.values().any(|it| it.has(Verdict::Wa));
    for ((name, kind), tally) in &tallies {
        // Many problems allow any order, so that is suspect only if nothing else is rejected.
        let is_order = matches!(kind, ChangeKind::RowsSwapped | ChangeKind::Reversed);
        let is_excused = tally.has(Verdict::Wa)
            || has_no_program && tally.was_malformed
            || is_order && rejects_any;
        let fault = tally
            .probes
            .iter()
            .find(|it| it.ruling.verdict == Verdict::Je);
        let Some(probe) = fault.or(tally.probes.first()) else {
            continue;
        };
        let (finding, mistake) = match fault {
            Some(_) if probe.ruling.message.contains(BEATS_ANSWER) => {
                (CheckerAccepts, "prefers to the answer an output")
            }
            Some(_) => (CheckerCrashes, "gives JE on an output"),
            None if is_excused => continue,
            None => (CheckerAccepts, "accepts every output tried"),
        };
        let (id, phrase) = words(name, *kind);
        let finding = Finding::new(finding, &id, format!("the checker {mistake} with {phrase}"));
        audit
            .findings
            .push(finding.with_example(probe.case, &probe.text, &probe.ruling.message));
    }
    Ok(tallies.values().map(|it| it.probes.len()).sum())
}

/// Runs the checker on each change to each right output. The key is the changed name and the kind.
fn tally<'a>(
    harness: &Harness,
    rights: &[(&'a ReadyCase, Data)],
) -> Result<BTreeMap<(String, ChangeKind), ChangeCounts<'a>>> {
    let mut tallies = BTreeMap::<_, ChangeCounts>::new();
    let Some(description) = &harness.problem.output else {
        return Ok(tallies);
    };
    let read = |text: &Data| text.to_vec().context("cannot read a case");
    for &(case, ref right) in rights {
        let changes = output_changes(&description.model, &read(&case.input)?, &read(right)?);
        let show = |OutputChange { name, kind, text }| -> Result<_> {
            let trial = Trial {
                start: Start::Warm,
                ..harness.trial(&case.input, &case.options)
            };
            let probe = text.map(Data::from).map(|text| {
                let ruling = harness.check(trial, &text, &case.answer);
                ruling.map(|ruling| ChangedOutput { case, text, ruling })
            });
            Ok(((name, kind), probe.transpose()?))
        };
        // Skip a change that has given a judge error: it will be reported, and a hang costs
        // seconds.
        let is_open = |it: &OutputChange| {
            let earlier = tallies.get(&(it.name.clone(), it.kind));
            !earlier.is_some_and(|tally| tally.has(Verdict::Je))
        };
        let open = Vec::from_iter(changes.into_iter().filter(is_open));
        for (key, probe) in open.into_par_iter().map(show).collect::<Result<Vec<_>>>()? {
            let tally = tallies.entry(key).or_default();
            tally.was_malformed |= probe.is_none();
            tally.probes.extend(probe);
        }
    }
    Ok(tallies)
}

/// The change's id in a finding, such as `a-reversed`, and its phrase for the finding's message.
fn words(name: &str, kind: ChangeKind) -> (String, String) {
    let (id, which, what) = match kind {
        ChangeKind::Changed => ("changed", "its", "changed"),
        ChangeKind::FirstChanged => ("first-changed", "its first", "changed"),
        ChangeKind::MiddleChanged => ("middle-changed", "its middle", "changed"),
        ChangeKind::LastChanged => ("last-changed", "its last", "changed"),
        ChangeKind::RowDropped => ("dropped", "one", "left out"),
        ChangeKind::RowRepeated => ("repeated", "one", "given twice"),
        ChangeKind::RowsSwapped => ("swapped", "two values of", "swapped"),
        ChangeKind::Reversed => ("reversed", "its", "in reverse order"),
    };
    (format!("{name}-{id}"), format!("{which} `{name}` {what}"))
}
