//! Finds an input on which a student's solution fails, and which can be shown to the student
//! because it is not one of the secret cases.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::interrupted;
use judge_exec::store::{Key, Section};
use judge_exec::verdict::Verdict;
use judge_judging::problem::{CaseOptions, Problem, Submission};
use judge_judging::run::CaseResult;
use judge_judging::suite::{Preparation, Suite};
use judge_judging::trial::{Engine, Harness, Needs};
use judge_search::{ShrinkLimits, Stress, StressPlan};

/// The time for one search, and again for shrinking. It is short because a class has many students.
const BUDGET: Duration = Duration::from_secs(5);
/// How many searches follow if the first ends on a secret case. They do not shrink, since that
/// would lead to the same case again.
const FURTHER_SEARCHES: u64 = 4;

/// Searches a problem without its secret cases.
pub struct Searcher<'a> {
    engine: &'a Engine,
    /// The problem with only its samples, so that no search starts from a secret case.
    problem: Problem,
    /// The arguments for the checker and the validators, taken from the whole suite's last case.
    options: Arc<CaseOptions>,
    /// The [`digest_of_tokens`] of each secret case.
    secrets: HashSet<blake3::Hash>,
    /// The fingerprint of the whole suite.
    suite: String,
}

impl<'a> Searcher<'a> {
    pub fn new(engine: &'a Engine, problem: &Problem) -> Result<Self> {
        let (harness, _) = Harness::new(engine, problem, Needs::ALL, &[])?;
        harness.reference()?;
        let suite = Suite::prepare(&harness, Preparation::INPUTS_ONLY)?;
        let secret = suite
            .cases
            .iter()
            .filter(|it| !problem.metadata.is_sample(&it.name));
        let secrets = secret.map(|it| digest_of_tokens(&it.input));
        let samples = (problem.cases.iter()).filter(|it| problem.metadata.is_sample(&it.name));
        Ok(Self {
            engine,
            options: problem.options_for(Path::new("")),
            secrets: secrets.collect::<Result<_>>()?,
            suite: suite.fingerprint(),
            problem: Problem {
                cases: samples.cloned().collect(),
                ..problem.clone()
            },
        })
    }

    /// The run of `submission` on a counterexample, if one is found. No grade rests on it, so an
    /// error is only a warning.
    pub fn search(&self, submission: &Submission) -> Option<CaseResult> {
        if interrupted() {
            return None;
        }
        self.stored_or_found(submission).unwrap_or_else(|error| {
            self.engine
                .warn(&error.during(format!("{} gets no counterexample", submission.name)));
            None
        })
    }

    fn stored_or_found(&self, submission: &Submission) -> Result<Option<CaseResult>> {
        let engine = self.engine;
        let program = &submission.program;
        let (harness, mut builds) = Harness::new(engine, &self.problem, Needs::ALL, &[program])?;
        let solution = builds
            .remove(0)
            .map_err(|error| error.into_error(&submission.name))?;
        let key = harness
            .key()
            .with("counterexamples")
            .with(harness.reference()?.key);
        let description = self.problem.description.as_ref().map_or("", |it| &it.text);
        let log = engine
            .store
            .log(Section::Results, key.with(&self.suite).with(description));
        let key = Key::new("solution").with(solution.key);
        if !engine.settings.fresh
            && let Some(stored) = log.get(key)
        {
            return Ok(stored);
        }
        let mut shown = None;
        for seed in 0..=FURTHER_SEARCHES {
            let stress = Stress {
                harness: &harness,
                options: self.options.clone(),
                program,
                solution: &solution,
                shrinking: ShrinkLimits {
                    runs: if seed == 0 { u64::MAX } else { 0 },
                    ..ShrinkLimits::new(BUDGET)
                },
                save: false,
                has_guess: false,
                locates_crash: false,
                status: &|_| {},
                replay: &|_| String::new(),
            };
            let result = stress.search(&StressPlan {
                seed,
                budget: Some(BUDGET),
                ..StressPlan::default()
            });
            if let Some(error) = result.error {
                return Err(error);
            }
            let Some(found) = result.counterexample else {
                break;
            };
            let digest = digest_of_tokens(&Data::read_raw(found.shown.path.as_ref())?)?;
            if !self.secrets.contains(&digest) {
                shown = Some(found.shown.case);
                break;
            }
        }
        // A time-out is not cached, since a stall of the machine may have caused it.
        let is_timeout = shown.as_ref().is_some_and(|it| it.verdict == Verdict::Tle);
        if !interrupted() && !is_timeout {
            log.put(key, &shown);
        }
        Ok(shown)
    }
}

/// A hash of `input` that ignores differences in whitespace.
fn digest_of_tokens(input: &Data) -> Result<blake3::Hash> {
    let bytes = input.to_vec().context("cannot read an input")?;
    let mut hasher = blake3::Hasher::new();
    let tokens = bytes.split(u8::is_ascii_whitespace);
    for token in tokens.filter(|it| !it.is_empty()) {
        hasher.update(token).update(b" ");
    }
    Ok(hasher.finalize())
}
