//! The audit's check for generators and references that print something else when run again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::context::AuditContext;
use super::{Finding, FindingKind, spread};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::{NEVER, Start};
use judge_exec::program::Runnable;
use judge_exec::store::Key;
use judge_judging::problem::{InputSource, Recipe};
use judge_judging::suite::ReadyCase;

/// How many cases of each `generate` rule are generated twice.
const CASES_OF_A_RULE: usize = 2;
/// How many cases the reference answers twice.
const CASES_OF_THE_REFERENCE: usize = 8;
/// `srand(time(0))` gives the same numbers until the clock's second changes.
const CLOCK_TICK: Duration = Duration::from_millis(1010);

/// Digests of what the generators and the reference printed for some cases, the first time.
pub struct FirstOutputs<'a> {
    runs: Vec<ProgramRun<'a>>,
    digests: Vec<Key>,
    taken: Instant,
}

struct ProgramRun<'a> {
    name: String,
    case: &'a ReadyCase,
    /// The generator and its arguments. `None` runs the reference.
    generator: Option<(Arc<Runnable>, &'a [String])>,
}

impl<'a> FirstOutputs<'a> {
    pub fn take(context: &'a AuditContext) -> Result<Self> {
        let runs = [generator_runs(context), reference_runs(context)];
        let runs = Vec::from_iter(runs.into_iter().flatten());
        Ok(Self {
            digests: digests(context, &runs)?,
            runs,
            taken: Instant::now(),
        })
    }

    /// Runs them all again, and names each program that printed anything else.
    pub fn differences(self, context: &AuditContext) -> Result<Vec<Finding>> {
        if !self.runs.is_empty() {
            std::thread::sleep(CLOCK_TICK.saturating_sub(self.taken.elapsed()));
        }
        let again = digests(context, &self.runs)?;
        let mut differing = BTreeMap::new();
        for (index, run) in self.runs.iter().enumerate() {
            if again[index] != self.digests[index] {
                differing.entry(&run.name).or_insert(&run.case.name);
            }
        }
        let finding = |(name, case): (&String, _)| {
            let message = format!("{name} printed something else when run again for case {case}");
            Finding::new(FindingKind::Nondeterministic, name, message)
        };
        Ok(differing.into_iter().map(finding).collect())
    }
}

fn generator_runs<'a>(context: &'a AuditContext) -> Vec<ProgramRun<'a>> {
    let harness = &context.harness;
    let problem = harness.problem;
    let mut by_rule = BTreeMap::<usize, Vec<_>>::new();
    for (case, ready) in problem.cases.iter().zip(&context.suite.cases) {
        if let InputSource::Printed { rule, args, .. } = &case.input {
            by_rule.entry(*rule).or_default().push((ready, args));
        }
    }
    let mut runs = Vec::new();
    for (rule, cases) in by_rule {
        // Skip a generator that cannot be built here. The user has had a warning about it.
        if let Recipe::Printed { program, .. } = &problem.rules[rule].recipe
            && let Ok(generator) = harness.build("generator", program)
        {
            runs.extend(
                spread(&cases, CASES_OF_A_RULE).map(|&(case, args)| ProgramRun {
                    name: problem.name_of(program),
                    case,
                    generator: Some((generator.clone(), args)),
                }),
            );
        }
    }
    runs
}

fn reference_runs<'a>(context: &'a AuditContext) -> Vec<ProgramRun<'a>> {
    let harness = &context.harness;
    let problem = harness.problem;
    let is_usable = harness.reference().is_ok() && problem.interactor.is_none();
    let (Some(reference), true) = (&problem.reference, is_usable) else {
        return Vec::new();
    };
    let cases = spread(&context.suite.cases, CASES_OF_THE_REFERENCE);
    let run = |case| ProgramRun {
        name: problem.name_of(reference),
        case,
        generator: None,
    };
    cases.map(run).collect()
}

fn digests(context: &AuditContext, runs: &[ProgramRun]) -> Result<Vec<Key>> {
    let harness = &context.harness;
    let digest = |run: &ProgramRun| {
        let texts: Vec<Data> = match &run.generator {
            None => vec![harness.answer(harness.trial(&run.case.input, &run.case.options))?],
            Some((generator, args)) => {
                let printed = harness.generate(generator, args, Start::Cold, NEVER)?;
                let files = printed.files.into_iter().map(|(_, text)| text);
                files.chain([printed.stdout]).collect()
            }
        };
        texts.iter().try_fold(Key::new("printout"), |key, text| {
            Ok(key.with(text.digest().context("cannot read an output")?.as_bytes()))
        })
    };
    runs.par_iter().map(digest).collect()
}
