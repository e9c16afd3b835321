//! Builds many *mutants* (copies of an accepted solution, each with one small fault) in one
//! compilation, to catch the easy ones cheaply. A case *catches* a mutant that fails it.
//!
//! The merged source is a *schema*. Its failure counts only on a case that it passes with no
//! mutation: that run is the *control*. A mutant that is not caught here gets a build of its own.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Mutant;
use super::timeout::{Baseline, MutantTimeout};
use crate::audit::context::AuditContext;
use crate::audit::mutation::schema::{self, CHOICE, Piece, Schema};
use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::program::{BuildError, Runnable};
use judge_exec::verdict::Verdict;
use judge_judging::run::duration;
use judge_judging::trial::{Judged, Trial};

/// How many bytes of copied code a batch may hold. Compilers slow down on much larger functions.
const MAX_BYTES: usize = 24 << 10;
/// With fewer mutants than this, it is quicker to build them one by one.
const MIN_MUTANTS: usize = 4;

/// Mutants of one source that are built together, when the first of them is needed.
pub struct Batch<'a> {
    /// Each mutant's index among all mutants, the mutant, and the code that is copied for it.
    members: Vec<(usize, &'a Mutant<'a>, Piece)>,
    builds: OnceLock<Result<Vec<BatchBuild>>>,
}

/// One compiled [`Schema`]: a program that holds many mutants, and is told which one to be.
pub struct BatchBuild {
    runnable: Arc<Runnable>,
    /// The mutants in it, by their indices among all mutants.
    indices: Vec<usize>,
    /// For each case, its time with no mutation, if it passes the case then.
    controls: Vec<OnceLock<Option<Duration>>>,
}

/// A mutant, as a choice within a build.
pub struct BatchedMutant<'a> {
    build: &'a BatchBuild,
    mutant: &'a Mutant<'a>,
    pub program: Arc<Runnable>,
}

impl<'a> Batch<'a> {
    /// Groups the `mutants` that fit into a schema. Those of one source must be next to each other.
    pub fn plan(mutants: &[(usize, &'a Mutant<'a>)]) -> Vec<Self> {
        let mut batches = Vec::new();
        for alike in mutants.chunk_by(|a, b| Arc::ptr_eq(&a.1.source, &b.1.source)) {
            let source = &alike[0].1.source;
            let mutations = Vec::from_iter(alike.iter().map(|it| &it.1.mutation));
            let pieces = schema::pieces(&source.text, source.grammar, &mutations);
            // Starting as if a batch were full makes each source open a new one.
            let mut bytes = MAX_BYTES;
            for (&(index, mutant), piece) in alike.iter().zip(pieces) {
                let Some(piece) = piece.filter(|it| it.range.len() < MAX_BYTES / MIN_MUTANTS)
                else {
                    continue;
                };
                if bytes + piece.range.len() > MAX_BYTES {
                    batches.push(Vec::new());
                    bytes = 0;
                }
                bytes += piece.range.len();
                let last = batches.len() - 1;
                batches[last].push((index, mutant, piece));
            }
        }
        batches.retain(|members| members.len() >= MIN_MUTANTS);
        let batch = |members| Self {
            members,
            builds: OnceLock::new(),
        };
        batches.into_iter().map(batch).collect()
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.0)
    }

    pub fn is_built(&self) -> bool {
        self.builds.get().is_some()
    }

    /// A measure of how long it takes to build.
    pub fn size(&self) -> usize {
        self.members.iter().map(|member| member.2.range.len()).sum()
    }

    /// The mutant with this index, in the batch's build. `None` if it does not compile there.
    pub fn choice(
        &self,
        context: &AuditContext,
        index: usize,
    ) -> Result<Option<BatchedMutant<'_>>> {
        let builds = self.builds.get_or_init(|| self.build(context));
        let member = self.members.iter().find(|member| member.0 == index);
        let mut builds = builds.as_ref().map_err(Clone::clone)?.iter();
        Ok(builds.find_map(|build| {
            let number = 1 + build.indices.iter().position(|it| *it == index)?;
            Some(BatchedMutant {
                program: build
                    .runnable
                    .with_variable(CHOICE, &number.to_string())
                    .into(),
                mutant: member?.1,
                build,
            })
        }))
    }

    /// Compiles the batch. If that fails, it leaves out the mutants that the compiler's errors
    /// point to and tries again. Where they point to none, it tries each half.
    fn build(&self, context: &AuditContext) -> Result<Vec<BatchBuild>> {
        let first = self.members[0].1;
        let schema_of =
            |mutations: &[_]| Schema::new(&first.source.text, first.source.grammar, mutations);
        let compile = |schema: Schema| first.build_text(&context.harness, schema.text);
        let mut builds = Vec::new();
        let mut pending = vec![Vec::from_iter(&self.members)];
        while let Some(mut members) = pending.pop() {
            if members.len() < MIN_MUTANTS {
                continue;
            }
            let schema = schema_of(&Vec::from_iter(
                members.iter().map(|it| (&it.1.mutation, &it.2)),
            ));
            let copies = schema.lines.clone();
            match compile(schema) {
                Ok(runnable) => builds.push(BatchBuild {
                    runnable,
                    indices: members.iter().map(|member| member.0).collect(),
                    controls: vec![OnceLock::new(); context.suite.cases.len()],
                }),
                Err(BuildError::Compile(message)) => {
                    let errors = error_lines(&message);
                    let count = members.len();
                    let is_faulty = |copy: Range<usize>| errors.iter().any(|it| copy.contains(it));
                    let mut are_faulty = copies.into_iter().map(is_faulty);
                    members.retain(|_| are_faulty.next() == Some(false));
                    if members.len() == count {
                        if compile(schema_of(&[])).is_err() {
                            break;
                        }
                        pending.push(members.split_off(count / 2));
                    }
                    pending.push(members);
                }
                Err(error) => return Err(error.into_error(first.path())),
            }
        }
        Ok(builds)
    }
}

/// The line numbers in the errors of GCC, Clang, javac and rustc.
fn error_lines(message: &str) -> Vec<usize> {
    let lines = Vec::from_iter(message.lines());
    let before = [""].into_iter().chain(lines.iter().copied());
    let places = lines.iter().zip(before).filter(|(line, before)| {
        line.contains("error: ") || line.contains("from here") || before.starts_with("error")
    });
    let number = |line: &str| line.split(':').find_map(|part| part.parse().ok());
    places.filter_map(|(line, _)| number(line)).collect()
}

impl BatchedMutant<'_> {
    /// The verdict on case `index`, and the timeout that it had. `None` if the control fails that
    /// case or is too slow on it, so that a failure would show nothing.
    pub fn verdict(
        &self,
        context: &AuditContext,
        index: usize,
        start: Start,
    ) -> Result<Option<(Verdict, MutantTimeout)>> {
        let original = self.mutant.original;
        let time = duration(original.cases[index].cpu_ms);
        let credit = original.cases[index].credit;
        let control = self.build.controls[index].get_or_init(|| {
            let limit = context.harness.limits.time;
            let judged = judge(context, &self.build.runnable, index, Start::Warm, limit).ok()?;
            let is_alike = judged.ruling.accepts() && judged.ruling.credit == credit;
            // A schema is slower than its original, and must stay well clear of the time limit.
            let time = judged.attempt.outcome.cpu;
            (is_alike && time < context.harness.limits.time / 2).then_some(time)
        });
        let Some(control) = *control else {
            return Ok(None);
        };
        // A run may have to load the program afresh, and that time must not look like a loop.
        let cold_start = context.cold_start(original)?;
        let timeout = MutantTimeout {
            baseline: Some(Baseline {
                time: control.max(cold_start + time),
                quickest: cold_start + original.quickest().1,
                credit,
            }),
            start,
        };
        let judge = |time| judge(context, &self.program, index, start, time);
        let verdict = timeout.verdict_by(&context.harness, judge)?;
        Ok(Some((verdict, timeout)))
    }

    /// The batch's build with no mutation.
    pub fn control(&self) -> Arc<Runnable> {
        self.build.runnable.clone()
    }
}

/// Runs a build on case `index`. A warm failure needs no fresh start to confirm it, since the
/// control passed warm.
fn judge(
    context: &AuditContext,
    program: &Runnable,
    index: usize,
    start: Start,
    time: Duration,
) -> Result<Judged> {
    let case = &context.suite.cases[index];
    let mut trial = Trial {
        start,
        ..context.harness.trial(&case.input, &case.options)
    };
    trial.limits.time = time;
    context.harness.judge(program, trial, &case.answer)
}
