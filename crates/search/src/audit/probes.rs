//! The part of `judge audit` that tests the problem's checker and validators.
//!
//! A *probe* shows one of them a right output or a valid input with some *damage*, such as a
//! changed token. It is a finding if the program then decides wrongly, crashes or hangs.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rayon::prelude::*;

use super::context::AuditContext;
use super::damage::{Damage, DamageKind, Substitute, damaged};
use super::wrong_outputs::audit_described;
use super::{Finding, FindingKind, ProblemAudit, Skipped, spread};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::End;
use judge_exec::verdict::Verdict;
use judge_judging::suite::ReadyCase;
use judge_judging::trial::Harness;
use judge_spec::Spacing;

/// How many cases are damaged.
const CASES: usize = 8;
/// Larger cases are used only where the suite has no other.
const LARGEST_CASE: u64 = 256 << 10;
/// How much of each input is read, to see what numbers the suite holds.
const SCANNED_BYTES: usize = 64 << 10;

/// One probe: a case's right output or its input, after the damage.
struct DamagedText<'a> {
    case: &'a ReadyCase,
    damage: Damage,
    text: Data,
}

/// What the checker or validator did wrong on a probe, if anything, and a message about it.
type Mistake = Option<(FindingKind, String)>;

pub fn audit_checker(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let harness = &context.harness;
    if harness.problem.interactor.is_some() || harness.problem.passes > 1 {
        let reason = "a dialogue or a chain of passes has no one output to damage";
        audit.skipped.push(Skipped::new("the checker", reason));
        return Ok(());
    }
    let mut probes = Vec::new();
    let mut rights = Vec::new();
    for case in chosen_cases(context) {
        let trial = harness.trial(&case.input, &case.options);
        // An answer file need not have the form of an output, so a real output is better.
        let right = match context.accepted.first() {
            Some(it) => (harness.attempt(&it.runnable, trial, case.answer.len())?).output,
            None => case.answer.clone(),
        };
        if harness.check(trial, &right, &case.answer)?.accepts() {
            probes.extend(probes_of(case, &right)?);
            rights.push((case, right));
        }
    }
    if probes.is_empty() {
        let reason = "it accepts no answer file, and no solution gives a right output to damage";
        audit.skipped.push(Skipped::new("the checker", reason));
    }
    context.stage("probing the checker", probes.len());
    let mut count = run_probes(context, &probes, checker_mistake, audit)?;
    let has_hung = (audit.findings.iter()).any(|it| it.kind == FindingKind::CheckerHangs);
    if !has_hung {
        // Also try changed outputs that still meet the output's description, if there is one.
        count += audit_described(harness, &rights, audit)?;
    }
    audit.checker_probes = Some(count);
    Ok(())
}

pub fn audit_validators(context: &AuditContext, audit: &mut ProblemAudit) -> Result<()> {
    let harness = &context.harness;
    if harness.validators.iter().flatten().next().is_none() {
        return Ok(());
    }
    let mut probes = Vec::new();
    for case in chosen_cases(context) {
        probes.extend(probes_of(case, &case.input)?);
    }
    let numbers = Numbers::seen_in(context)?;
    let mistake =
        |harness: &Harness, probe: &DamagedText| validator_mistake(harness, probe, numbers);
    context.stage("probing the validators", probes.len());
    audit.validator_probes = Some(run_probes(context, &probes, mistake, audit)?);
    Ok(())
}

/// Cases of all sizes, smallest first.
fn chosen_cases<'a>(context: &'a AuditContext) -> Vec<&'a ReadyCase> {
    let size = |case: &ReadyCase| case.input.len() + case.answer.len();
    let mut cases = Vec::from_iter(&context.suite.cases);
    cases.sort_by_key(|case| size(case));
    let small = cases.partition_point(|case| size(case) <= LARGEST_CASE);
    cases.truncate(small.max(1));
    spread(&cases, CASES).copied().collect()
}

fn probes_of<'a>(case: &'a ReadyCase, right: &Data) -> Result<Vec<DamagedText<'a>>> {
    let right = right.to_vec().context("cannot read a case")?;
    let probe = |(damage, bytes): (Damage, Vec<u8>)| {
        let text = Data::spool(|sink| sink.write_all(&bytes)).context("cannot keep a text")?;
        Ok(DamagedText { case, damage, text })
    };
    damaged(&right).into_iter().map(probe).collect()
}

/// Runs the probes and returns how many ran. Each pair of mistake and damage gives one finding.
fn run_probes(
    context: &AuditContext,
    probes: &[DamagedText],
    mistake_on: impl Fn(&Harness, &DamagedText) -> Result<Mistake> + Sync,
    audit: &mut ProblemAudit,
) -> Result<usize> {
    // Each hang costs many seconds, so one is enough.
    let hung = AtomicBool::new(false);
    let run = |probe| {
        if hung.load(Ordering::Relaxed) {
            return None;
        }
        let mistake = mistake_on(&context.harness, probe);
        if let Ok(Some((FindingKind::CheckerHangs | FindingKind::ValidatorHangs, _))) = mistake {
            hung.store(true, Ordering::Relaxed);
        }
        context.advance(1);
        Some(mistake.map(|mistake| (probe, mistake)))
    };
    let results: Vec<_> = probes.par_iter().filter_map(run).collect::<Result<_>>()?;
    let mut ids = HashSet::new();
    for (probe, mistake) in &results {
        if let Some((kind, message)) = mistake
            && ids.insert(kind.id(probe.damage.name))
        {
            audit.findings.push(probe.finding(*kind, message));
        }
    }
    Ok(results.len())
}

fn checker_mistake(harness: &Harness, probe: &DamagedText) -> Result<Mistake> {
    let trial = harness.trial(&probe.case.input, &probe.case.options);
    let start = Instant::now();
    let ruling = harness.check(trial, &probe.text, &probe.case.answer)?;
    let is_right = probe.damage.kind == DamageKind::Spacing;
    let kind = match ruling.verdict {
        Verdict::Je if start.elapsed() >= harness.helper_time(trial.limits) => {
            FindingKind::CheckerHangs
        }
        Verdict::Je => FindingKind::CheckerCrashes,
        Verdict::Ac if !is_right => FindingKind::CheckerAccepts,
        Verdict::Wa if is_right => FindingKind::CheckerRejects,
        _ => return Ok(None),
    };
    Ok(Some((kind, ruling.message)))
}

fn validator_mistake(harness: &Harness, probe: &DamagedText, numbers: Numbers) -> Result<Mistake> {
    let trial = harness.trial(&probe.text, &probe.case.options);
    for index in 0..harness.validators.len() {
        let Some((run, false)) = harness.run_validator(index, trial)? else {
            continue;
        };
        // A failed assertion is a usual way to reject.
        let kind = match (run.outcome.breach, run.outcome.end) {
            (Some(_), _) => FindingKind::ValidatorHangs,
            (None, End::Signaled(signal)) if signal != libc::SIGABRT => {
                FindingKind::ValidatorCrashes
            }
            _ => return Ok(None),
        };
        return Ok(Some((kind, format!("it {}", run.outcome.describe()))));
    }
    let is_invalid = match harness.problem.description {
        Some(_) => (harness.validate_by_description(&probe.text, Spacing::Strict)?).is_some(),
        None => numbers.rule_out(probe.damage),
    };
    Ok(is_invalid.then(|| (FindingKind::ValidatorAccepts, String::new())))
}

/// The kinds of number that a suite's inputs hold. Without a description, nothing else is known of
/// the legal ones.
#[derive(Clone, Copy, Default)]
struct Numbers {
    negative: bool,
    most_digits: usize,
}

impl Numbers {
    fn seen_in(context: &AuditContext) -> Result<Self> {
        let mut seen = Self::default();
        for case in &context.suite.cases {
            let head = case
                .input
                .head(SCANNED_BYTES)
                .context("cannot read an input")?;
            let runs = head.split(|byte| !byte.is_ascii_digit()).map(<[u8]>::len);
            seen.negative |= head.contains(&b'-');
            seen.most_digits = runs.fold(seen.most_digits, usize::max);
        }
        Ok(seen)
    }

    /// Whether an input with this damage is almost surely illegal, because the suite holds nothing
    /// like it. A token that is merely changed or set to zero may well be legal.
    fn rule_out(self, damage: Damage) -> bool {
        match damage.kind {
            DamageKind::Token(Substitute::Changed | Substitute::Zero) => false,
            DamageKind::Token(Substitute::Negative) => !self.negative,
            DamageKind::Token(Substitute::Large) => self.most_digits < 9,
            DamageKind::Token(Substitute::Huge) => self.most_digits < 30,
            _ => true,
        }
    }
}

impl DamagedText<'_> {
    fn finding(&self, kind: FindingKind, message: &str) -> Finding {
        let mistake = match kind {
            FindingKind::CheckerAccepts => "the checker accepts an output",
            FindingKind::CheckerRejects => "the checker rejects a right output",
            FindingKind::CheckerCrashes => "the checker crashes or gives JE on an output",
            FindingKind::CheckerHangs => "the checker hangs on an output",
            FindingKind::ValidatorCrashes => "a validator crashes on an input",
            FindingKind::ValidatorHangs => "a validator hangs or runs wild on an input",
            _ => "the validators accept an input",
        };
        let Damage { name, phrase, .. } = self.damage;
        Finding::new(kind, name, format!("{mistake} with {phrase}"))
            .with_example(self.case, &self.text, message)
    }
}
