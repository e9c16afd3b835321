//! Joins the reports of *shards*, the parts into which `--shard` splits a command's work, into the
//! report that the command would have given in one piece.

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

    /// Says how `other` differs, if it is a shard of some other work than `self` is.
    fn mismatch(&self, other: &Self) -> Option<String>;

    /// Joins a complete set of matching `parts`. `errors` holds the parts' errors, and is edited
    /// into those that an unsharded command would have reported.
    fn join(parts: Vec<Self>, errors: &mut Vec<Error>) -> Result<Self>;
}

/// Joins `parts` into `whole`. Their errors and warnings are copied even if joining fails.
pub fn merge<T: Sharded>(parts: Vec<ShardReport<T>>, whole: &mut Document<T>) -> Result<()> {
    for part in &parts {
        add_new(&mut whole.errors, &part.document.errors);
        add_new(&mut whole.warnings, &part.document.warnings);
    }
    let parts = in_order(parts)?;
    for part in &parts[1..] {
        if let Some(difference) = parts[0].document.body.mismatch(&part.document.body) {
            let first = shown(&parts[0].path);
            let message = format!("not a shard of the same work as {first}: {difference}");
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

/// Sorts the reports by shard, and fails unless each shard has exactly one finished report.
fn in_order<T: Sharded>(parts: Vec<ShardReport<T>>) -> Result<Vec<ShardReport<T>>> {
    let shard_of = |part: &ShardReport<T>| part.document.body.shard().unwrap_or(Shard::WHOLE);
    let count = parts.first().map_or(1, |part| shard_of(part).count);
    let mut by_index: BTreeMap<u64, ShardReport<T>> = BTreeMap::new();
    for part in parts {
        let shard = shard_of(&part);
        let refuse = |message: String| Error::new(message).in_file(&part.path);
        if part.document.body.was_interrupted() {
            return Err(refuse(format!("shard {shard} was interrupted")));
        }
        if shard.count != count || !(1..=count).contains(&shard.index) {
            let message = format!("this is shard {shard}, but the first report is one of {count}");
            return Err(refuse(message));
        }
        if let Some(same) = by_index.get(&shard.index) {
            let other = shown(&same.path);
            return Err(refuse(format!("this is shard {shard}, and so is {other}")));
        }
        by_index.insert(shard.index, part);
    }
    if count > 0 && by_index.len() as u64 == count {
        return Ok(by_index.into_values().collect());
    }
    let missing = (1..=count).filter(|index| !by_index.contains_key(index));
    let named = missing.take(MISSING_NAMED);
    let list = Vec::from_iter(named.map(|index| Shard { index, count }.to_string())).join(", ");
    Err(Error::new(format!("shards are missing: {list}")).help("give the reports of all shards"))
}

/// The name of the first thing that differs. Each pair is whether a thing differs, and its name.
fn first_difference(things: &[(bool, &'static str)]) -> Option<&'static str> {
    let (_, name) = things.iter().find(|(differs, _)| *differs)?;
    Some(*name)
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
            let terms = "a different limit, checker, expectation or --all";
            let what = first_difference(&[
                (ours.suite != theirs.suite, "a different suite"),
                (paths(ours) != paths(theirs), "different submissions"),
                (ours.terms != theirs.terms, terms),
            ])?;
            Some(format!("for {}, it has {what}", ours.name))
        })
    }

    fn join(mut parts: Vec<Self>, errors: &mut Vec<Error>) -> Result<Self> {
        if parts[0].shard.is_none() {
            return Ok(parts.swap_remove(0));
        }
        // A checker's failure counts only on a case that an unsharded run would have reached. So
        // those of the shards are dropped here, and those of the joined result are added below.
        let submissions = parts.iter().flat_map(RunResult::submissions);
        let provisional: Vec<Error> = submissions.filter_map(|(_, it)| it.judge_error()).collect();
        for own in &provisional {
            errors.retain(|error| !error.message.ends_with(&own.message));
        }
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
    let Some(terms) = whole.terms.take() else {
        return Err(Error::new("a shard's report lacks its `terms`"));
    };
    for (index, parts) in transposed(submissions).enumerate() {
        whole.submissions.push(terms.join(index, parts)?);
    }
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
        let problems = "different problems, cases or limits";
        let what = first_difference(&[
            (self.class != other.class, "different students"),
            (self.problems != other.problems, problems),
        ])?;
        Some(format!("it has {what}"))
    }

    fn join(mut parts: Vec<Self>, _: &mut Vec<Error>) -> Result<Self> {
        let mut whole = parts.swap_remove(0);
        for part in parts {
            whole.students.extend(part.students);
        }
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
        let what = first_difference(&[
            (self.problem != other.problem, "problem"),
            (self.solution != other.solution, "solution"),
            (self.seed != other.seed, "seed"),
            (self.mode != other.mode, "mode"),
            (self.suite != other.suite, "description or generator"),
        ])?;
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

/// Joins two shards of a search. As in one search, the counterexample with the lowest index wins.
fn join_searches(a: StressResult, b: StressResult) -> StressResult {
    let counterexamples = a.counterexample.into_iter().chain(b.counterexample);
    let slowest = a.slowest.into_iter().chain(b.slowest);
    StressResult {
        runs: a.runs.saturating_add(b.runs),
        own_cases: a.own_cases.saturating_add(b.own_cases),
        elapsed_ms: a.elapsed_ms.max(b.elapsed_ms),
        total_ms: a.total_ms.max(b.total_ms),
        answers: a.answers.joined(b.answers),
        fell_short: a.fell_short || b.fell_short,
        exhausted: a.exhausted && b.exhausted,
        compile_error: a.compile_error.or(b.compile_error),
        counterexample: counterexamples.min_by_key(|found| found.index),
        slowest: slowest.max_by(|a, b| a.case.cpu_ms.total_cmp(&b.case.cpu_ms)),
        ..a
    }
}
