//! Joins the reports of shards into that of an unsharded command.

use std::collections::BTreeMap;
use std::iter::zip;
use std::mem::take;
use std::path::PathBuf;

use crate::grade::GradeResult;
use crate::report::Document;
use judge_exec::error::{Error, Result, shown};
use judge_judging::run::{ProblemResult, RunResult, Shard};
use judge_search::StressResult;

/// The most missing shards that an error lists.
const MISSING_NAMED: usize = 10;

/// A shard's report, and where it was read from.
pub struct ShardReport<T> {
    pub path: PathBuf,
    pub document: Document<T>,
}

/// A result that can be made in parts.
pub trait Sharded: Sized {
    fn shard(&self) -> Option<Shard>;

    /// Whether a signal ended it early.
    fn was_interrupted(&self) -> bool {
        false
    }

    /// What shows that `other` is no part of the same work.
    fn mismatch(&self, other: &Self) -> Option<String>;

    /// `parts` are all there and match. `errors` are theirs, and become those of the whole.
    fn join(parts: Vec<Self>, errors: &mut Vec<Error>) -> Result<Self>;
}

/// Fills in `whole`. The shards' own errors are kept even where they cannot be joined.
pub fn merge<T: Sharded>(parts: Vec<ShardReport<T>>, whole: &mut Document<T>) -> Result<()> {
    for part in &parts {
        add_new(&mut whole.errors, &part.document.errors);
        add_new(&mut whole.warnings, &part.document.warnings);
    }
    let parts = in_order(parts)?;
    for part in &parts[1..] {
        if let Some(difference) = parts[0].document.body.mismatch(&part.document.body) {
            let message = format!(
                "not a shard of the same work as {}: {difference}",
                shown(&parts[0].path)
            );
            return Err(Error::new(message).in_file(&part.path));
        }
    }
    let bodies = parts.into_iter().map(|part| part.document.body);
    whole.body = T::join(bodies.collect(), &mut whole.errors)?;
    Ok(())
}

fn add_new(errors: &mut Vec<Error>, more: &[Error]) {
    for error in more {
        if !errors.contains(error) {
            errors.push(error.clone());
        }
    }
}

/// Exactly one report for each shard, from the first to the last.
fn in_order<T: Sharded>(parts: Vec<ShardReport<T>>) -> Result<Vec<ShardReport<T>>> {
    let shard_of = |part: &ShardReport<T>| part.document.body.shard().unwrap_or(Shard::WHOLE);
    let count = parts.first().map_or(1, |part| shard_of(part).count);
    let mut by_index: BTreeMap<u64, ShardReport<T>> = BTreeMap::new();
    for part in parts {
        let shard = shard_of(&part);
        let message = match by_index.get(&shard.index) {
            _ if part.document.body.was_interrupted() => format!("shard {shard} was interrupted"),
            _ if shard.count != count || !(1..=count).contains(&shard.index) => {
                format!("this is shard {shard}, but the first report is one of {count}")
            }
            Some(same) => format!("this is shard {shard}, and so is {}", shown(&same.path)),
            None => {
                by_index.insert(shard.index, part);
                continue;
            }
        };
        return Err(Error::new(message).in_file(&part.path));
    }
    let missing = (1..=count).filter(|index| !by_index.contains_key(index));
    let missing = missing
        .take(MISSING_NAMED)
        .map(|index| Shard { index, count }.to_string());
    match missing.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() && count > 0 => Ok(by_index.into_values().collect()),
        list => Err(Error::new(format!("shards are missing: {list}"))
            .help("give the reports of all shards")),
    }
}

impl Sharded for RunResult {
    fn shard(&self) -> Option<Shard> {
        self.shard
    }

    fn mismatch(&self, other: &Self) -> Option<String> {
        let names = |run: &Self| Vec::from_iter(run.problems.iter().map(|it| it.name.clone()));
        if names(self) != names(other) {
            return Some("they judged different problems".into());
        }
        let paths =
            |it: &ProblemResult| Vec::from_iter(it.submissions.iter().map(|it| it.path.clone()));
        zip(&self.problems, &other.problems).find_map(|(ours, theirs)| {
            let what = match () {
                () if ours.suite != theirs.suite => "a different suite",
                () if paths(ours) != paths(theirs) => "different submissions",
                () if ours.terms != theirs.terms => {
                    "a different limit, checker, expectation or --all"
                }
                () => return None,
            };
            Some(format!("for {}, it has {what}", ours.name))
        })
    }

    fn join(mut parts: Vec<Self>, errors: &mut Vec<Error>) -> Result<Self> {
        if parts[0].shard.is_none() {
            return Ok(parts.swap_remove(0));
        }
        // A checker's failure counts only on a case that an unsharded run would have reached.
        let submissions = parts.iter().flat_map(RunResult::submissions);
        let provisional: Vec<Error> = submissions.filter_map(|(_, it)| it.judge_error()).collect();
        errors.retain(|error| {
            !provisional
                .iter()
                .any(|own| error.message.ends_with(&own.message))
        });
        let problems = transposed(parts.into_iter().map(|part| part.problems));
        let whole = Self {
            problems: problems.map(join_problem).collect::<Result<_>>()?,
            ..Self::default()
        };
        for (problem, submission) in whole.submissions() {
            errors.extend(submission.judge_error().map(|it| it.during(&problem.name)));
        }
        Ok(whole)
    }
}

fn join_problem(mut parts: Vec<ProblemResult>) -> Result<ProblemResult> {
    let submissions = Vec::from_iter(parts.iter_mut().map(|it| take(&mut it.submissions)));
    let mut whole = parts.swap_remove(0);
    let terms = whole
        .terms
        .take()
        .ok_or(Error::new("a shard's report lacks its `terms`"))?;
    let joined = transposed(submissions)
        .enumerate()
        .map(|(index, parts)| terms.join(index, parts));
    whole.submissions = joined.collect::<Result<_>>()?;
    Ok(whole)
}

/// The first item of every list, then the second of every list, and so on.
fn transposed<T>(lists: impl IntoIterator<Item = Vec<T>>) -> impl Iterator<Item = Vec<T>> {
    let mut lists: Vec<_> = lists.into_iter().map(Vec::into_iter).collect();
    std::iter::from_fn(move || lists.iter_mut().map(Iterator::next).collect())
}

impl Sharded for GradeResult {
    fn shard(&self) -> Option<Shard> {
        self.shard
    }

    fn mismatch(&self, other: &Self) -> Option<String> {
        let what = match () {
            () if self.class != other.class => "different students",
            () if self.problems != other.problems => "different problems, cases or limits",
            () => return None,
        };
        Some(format!("it has {what}"))
    }

    fn join(mut parts: Vec<Self>, _: &mut Vec<Error>) -> Result<Self> {
        let mut whole = parts.swap_remove(0);
        whole
            .students
            .extend(parts.into_iter().flat_map(|it| it.students));
        whole.students.sort_by_key(|student| student.index);
        whole.shard = None;
        Ok(whole)
    }
}

impl Sharded for StressResult {
    fn shard(&self) -> Option<Shard> {
        self.shard
    }

    fn was_interrupted(&self) -> bool {
        self.interrupted
    }

    fn mismatch(&self, other: &Self) -> Option<String> {
        let what = match () {
            () if self.problem != other.problem => "problem",
            () if self.solution != other.solution => "solution",
            () if self.seed != other.seed => "seed",
            () if self.mode != other.mode => "mode",
            () if self.suite != other.suite => "description or generator",
            () => return None,
        };
        Some(format!("it has a different {what}"))
    }

    fn join(parts: Vec<Self>, _: &mut Vec<Error>) -> Result<Self> {
        let mut whole = parts.into_iter().reduce(join_searches).unwrap_or_default();
        whole.shard = None;
        if let Some(counterexample) = &whole.counterexample {
            whole.runs = whole.runs.min(counterexample.index.saturating_add(1));
            whole.exhausted = false;
        }
        Ok(whole)
    }
}

/// The lowest failing case wins, as it does within one search.
fn join_searches(a: StressResult, b: StressResult) -> StressResult {
    let counterexamples = a.counterexample.into_iter().chain(b.counterexample);
    let slowest = a.slowest.into_iter().chain(b.slowest);
    StressResult {
        runs: a.runs.saturating_add(b.runs),
        own_cases: a.own_cases.saturating_add(b.own_cases),
        elapsed_ms: a.elapsed_ms.max(b.elapsed_ms),
        answers: a.answers.joined(b.answers),
        fell_short: a.fell_short || b.fell_short,
        exhausted: a.exhausted && b.exhausted,
        compile_error: a.compile_error.or(b.compile_error),
        counterexample: counterexamples.min_by_key(|found| found.index),
        slowest: slowest.max_by(|a, b| a.case.cpu_ms.total_cmp(&b.case.cpu_ms)),
        ..a
    }
}
