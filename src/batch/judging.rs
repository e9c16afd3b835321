//! Judges one request, as `run` would judge a student's file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use super::Request;
use crate::grade::Scrubber;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::Start;
use judge_exec::program::{Built, Owner, Program};
use judge_exec::verdict::{Expectation, Verdict, parse_duration, parse_size};
use judge_judging::problem::{CheckerConfig, Problem, Submission};
use judge_judging::run::{self, Options, SubmissionResult, infer_time_limit};
use judge_judging::suite::{Preparation, Suite, assign_groups};
use judge_judging::trial::{Engine, Harness, Needs};

const CHECKER_ONLY: Needs = Needs {
    checker: true,
    validators: false,
    reference: false,
    generators: false,
};

/// What the requests of one round share.
pub struct Round {
    pub engine: Engine,
    /// The settings of a request that brings its own cases.
    blank: Problem,
    /// The problems that a request may name, or why there are none.
    problems: Result<Vec<NamedProblem>>,
    /// Whether to run all cases, even after a failure.
    runs_all: bool,
}

struct NamedProblem {
    loaded: Problem,
    /// Made for the first request that names it.
    ready: OnceLock<Result<(Problem, Suite)>>,
}

impl Round {
    pub fn new(
        engine: Engine,
        blank: Problem,
        problems: Result<Vec<Problem>>,
        runs_all: bool,
    ) -> Self {
        let named = |loaded| NamedProblem {
            loaded,
            ready: OnceLock::new(),
        };
        Self {
            engine,
            blank,
            problems: problems.map(|all| all.into_iter().map(named).collect()),
            runs_all,
        }
    }

    pub fn judge(&self, mut request: Request) -> Result<SubmissionResult> {
        match (request.cases.take(), &request.problem) {
            (Some(cases), None) if !cases.is_empty() => {
                let problem = with_settings(&self.blank, &request)?;
                let cases = cases.into_iter().map(|it| (it.input, it.answer));
                self.judge_on(&problem, &Suite::of_texts(&problem, cases)?, &request)
            }
            (None, Some(name)) => {
                let (problem, suite) = self.problem(name)?;
                self.judge_on(&*with_settings(problem, &request)?, suite, &request)
            }
            (Some(_), None) => Err(Error::new("`cases` is empty")),
            _ => Err(Error::new("a request needs either `cases` or `problem`")),
        }
    }

    fn problem(&self, name: &str) -> Result<&(Problem, Suite)> {
        let problems = self.problems.as_ref().map_err(Error::clone)?;
        let Some(named) = problems.iter().find(|it| it.loaded.name == name) else {
            let names = Vec::from_iter(problems.iter().map(|it| &*it.loaded.name));
            let help = format!("the problems are {}", names.join(", "));
            return Err(Error::new(format!("there is no problem `{name}`")).help(help));
        };
        let ready = named
            .ready
            .get_or_init(|| self.prepare(named.loaded.clone()));
        ready.as_ref().map_err(|error| error.clone().during(name))
    }

    fn prepare(&self, mut problem: Problem) -> Result<(Problem, Suite)> {
        if let Some(left_out) = problem.left_out.first() {
            return Err(left_out.clone());
        }
        if problem.cases.is_empty() {
            return Err(Error::new("it has no cases"));
        }
        assign_groups(&self.engine, &mut problem)?;
        infer_time_limit(&self.engine, &mut problem)?;
        problem.refuse_empty_groups()?;
        let (harness, _) = Harness::new(&self.engine, &problem, Needs::ALL, &[])?;
        let suite = Suite::prepare(&harness, Preparation::FOR_JUDGING)?;
        Ok((problem, suite))
    }

    fn judge_on(
        &self,
        problem: &Problem,
        suite: &Suite,
        request: &Request,
    ) -> Result<SubmissionResult> {
        // The source lies alone in a folder, and may import nothing from outside it.
        let folder = tempfile::tempdir_in(&self.blank.root).context("cannot save the source")?;
        let mut submission = submission(problem, request, folder.path())?;
        let build = |submission: &Submission| {
            Harness::new(&self.engine, problem, CHECKER_ONLY, &[&submission.program])
        };
        let options = Options {
            all: self.runs_all,
            start: Start::Warm,
            ..Options::default()
        };
        let judge = |submission: &Submission, (harness, builds): (Harness, Vec<Built>)| {
            let submissions = std::slice::from_ref(submission);
            let mut judgement = run::judge(&harness, suite, submissions, &builds, options)?;
            let result = judgement.result.submissions.remove(0);
            judgement.errors.pop().map_or(Ok(result), Err)
        };
        // A script that passes its first case has no syntax error, so only the others are checked.
        submission.program.skips_syntax_check = true;
        let mut result = judge(&submission, build(&submission)?)?;
        if result
            .cases
            .first()
            .is_some_and(|it| it.verdict != Verdict::Ac)
        {
            submission.program.skips_syntax_check = false;
            let (harness, builds) = build(&submission)?;
            if builds[0].is_err() {
                result = judge(&submission, (harness, builds))?;
            }
        }
        let scrubber = Scrubber::new(self.engine.store.root(), &self.blank.root);
        scrubber.scrub(&mut result.message);
        result
            .cases
            .iter_mut()
            .for_each(|it| scrubber.scrub_case(it));
        Ok(result)
    }
}

/// `problem` with the limits and the checker that the request sets.
fn with_settings<'a>(problem: &'a Problem, request: &Request) -> Result<Cow<'a, Problem>> {
    let of_field = |field: &'static str| move |cause| Error::new(cause).during(field);
    let mut problem = Cow::Borrowed(problem);
    if let Some(time) = &request.time_limit {
        problem.to_mut().limits.time =
            parse_duration(&time.text()).map_err(of_field("time_limit"))?;
    }
    if let Some(memory) = &request.memory_limit {
        problem.to_mut().limits.memory =
            parse_size(&memory.text()).map_err(of_field("memory_limit"))?;
    }
    if let Some(name) = &request.checker {
        let comparer = name.parse().map_err(of_field("checker"))?;
        problem.to_mut().checker = CheckerConfig::Builtin(comparer);
    }
    Ok(problem)
}

/// Saves the request's source in `folder`.
fn submission(problem: &Problem, request: &Request, folder: &Path) -> Result<Submission> {
    let language = problem.languages.named(&request.language)?;
    let extension = language.extensions.first().unwrap_or(&language.name);
    let name = format!("solution.{extension}");
    let path = folder.join(&name);
    Data::from(request.source.as_str()).save(&path)?;
    let program = Program {
        language: Some(language.name.clone()),
        owner: Owner::Student(folder.to_owned()),
        ..Program::at(path)
    };
    Ok(Submission {
        name,
        program: problem.attachments.attach(program),
        expectation: Expectation::verdict(Verdict::Ac),
        declared: false,
    })
}
