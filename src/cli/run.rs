//! `judge run`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::reports::Reports;
use super::session::{Exit, Report, Session, argument_for, owner};
use super::spread::Spread;
use super::stored::against_baseline;
use super::watch::Rounds;
use crate::error::{Error, Result, nearest, shown};
use crate::exec::Start;
use crate::judging::{self, Judgement, Options, RunResult, Status, Visualizer, cautions};
use crate::problem::{Case, Problem, Submission};
use crate::report::{Document, terminal};
use crate::suite::{Preparation, Suite};
use crate::trial::{Engine, Harness, Needs};

/// Judge the declared submissions against their expected verdicts, or given solutions against AC
#[derive(Clone, clap::Args)]
#[command(after_help = "\
Examples:
  judge run                                       every declared submission
  judge run a.cpp --cases tests/ --time-limit 2s  one solution, with no judge.toml
  judge run -C package.zip --all                  a package, on every case")]
pub struct Args {
    /// Source files, folders or executables
    #[arg(value_name = "SOLUTION")]
    solutions: Vec<PathBuf>,
    /// Run every case, even once the verdict is decided
    #[arg(long)]
    all: bool,
    /// Only this case, or those of this folder or rule; may be repeated
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    case_names: Vec<String>,
    /// Load each program once and fork it for each case; failures are confirmed cold
    #[arg(long)]
    warm: bool,
    /// List what changed since this JSON report, and fail only on regressions
    #[arg(long, value_name = "REPORT", conflicts_with = "shard")]
    baseline: Option<PathBuf>,
    /// Judge again whenever a file is saved, last failures first
    #[arg(long, conflicts_with_all = ["on", "shard"])]
    watch: bool,
    #[command(flatten)]
    spread: Spread,
    #[command(flatten)]
    reports: Reports,
}

impl Report for RunResult {
    const KIND: &str = "run";

    fn as_expected(&self) -> bool {
        self.is_as_expected()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.problems.is_empty() {
            true => Ok(()),
            false => terminal::write_run(out, self),
        }
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    let judge = |case_names: Option<Vec<String>>| match case_names {
        None => session.document(|document| {
            against_baseline(
                args.baseline.as_deref(),
                document,
                |document, baseline| match args.spread.on {
                    Some(_) => args.spread.on_cluster(session, document),
                    None => judge_all(args, session, baseline, document),
                },
            )
        }),
        Some(case_names) => {
            let only_those = Args {
                case_names,
                all: true,
                reports: Reports::default(),
                ..args.clone()
            };
            session.document(|document| judge_all(&only_those, session, None, document))
        }
    };
    let (solutions, reports) = (&args.solutions, &args.reports);
    match args.watch {
        true => Rounds {
            session,
            solutions,
            reports,
            judge: &judge,
        }
        .run(),
        false => reports.deliver(session, judge(None)),
    }
}

/// An error in one problem does not keep the others from being judged.
fn judge_all(
    args: &Args,
    session: &Session,
    baseline: Option<&RunResult>,
    document: &mut Document<RunResult>,
) -> Result<()> {
    document.body.shard = args.spread.shard;
    let mut problems = session.problems()?;
    let engine = session.engine(&problems)?;
    if !args.solutions.is_empty() {
        enter_solutions(&mut problems, &args.solutions)?;
    }
    problems.retain(|problem| !problem.submissions.is_empty());
    if problems.is_empty() {
        let help = "name a solution, as in `judge run a.cpp`, or declare submissions in judge.toml";
        return Err(Error::new("nothing to judge: there are no submissions").help(help));
    }
    // On the whole suite, whichever cases are then chosen.
    problems.retain_mut(|problem| {
        let error = judging::infer_time_limit(&engine, problem).err();
        let is_sound = error.is_none();
        document
            .errors
            .extend(error.map(|error| error.during(&problem.name)));
        is_sound
    });
    select_cases(&mut problems, &args.case_names)?;
    for problem in &problems {
        let in_problem = |error: Error| {
            if problems.len() > 1 {
                error.during(&problem.name)
            } else {
                error
            }
        };
        match judge_problem(args, session, baseline, &engine, problem) {
            Ok(judgement) => {
                document.body.problems.push(judgement.result);
                document
                    .errors
                    .extend(judgement.errors.into_iter().map(in_problem));
            }
            Err(error) => document.errors.push(in_problem(error)),
        }
    }
    let all_skipped = document
        .body
        .submissions()
        .all(|(_, it)| it.status == Status::Skipped);
    if all_skipped && document.errors.is_empty() {
        return Err(Error::new("nothing to judge: every submission was skipped"));
    }
    Ok(())
}

/// Puts the given solutions in place of the declared submissions.
fn enter_solutions(problems: &mut [Problem], solutions: &[PathBuf]) -> Result<()> {
    let mut entered: Vec<Vec<Submission>> = vec![Vec::new(); problems.len()];
    for path in solutions {
        let index = owner(problems, path)?;
        entered[index].push(problems[index].submission_at(path)?);
    }
    for (problem, submissions) in problems.iter_mut().zip(entered) {
        problem.submissions = submissions;
    }
    Ok(())
}

fn select_cases(problems: &mut Vec<Problem>, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let all = || {
        (problems.iter()).flat_map(|problem| problem.cases.iter().map(move |case| (problem, case)))
    };
    let is_known = |name: &String| all().any(|(problem, case)| selects(name, problem, case));
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        let error = Error::new(format!("there is no case `{name}`"));
        let near = nearest(name, all().map(|(_, case)| &*case.name));
        let help = near.map(|near| format!("did you mean `{near}`?"));
        return Err(help.into_iter().fold(error, Error::help));
    }
    for problem in problems.iter_mut() {
        let mut cases = std::mem::take(&mut problem.cases);
        cases.retain(|case| names.iter().any(|name| selects(name, problem, case)));
        problem.cases = cases;
        problem.forget_groups();
    }
    problems.retain(|problem| !problem.cases.is_empty());
    Ok(())
}

fn selects(name: &str, problem: &Problem, case: &Case) -> bool {
    Path::new(&*case.name).starts_with(name) || problem.rule_of(case) == Some(name)
}

fn judge_problem(
    args: &Args,
    session: &Session,
    baseline: Option<&RunResult>,
    engine: &Engine,
    problem: &Problem,
) -> Result<Judgement> {
    if problem.cases.is_empty() {
        let place = shown(problem.cases_dir.as_ref().unwrap_or(&problem.root));
        let help = "a case is NAME.in with NAME.ans or NAME.out; name their folder with --cases";
        return Err(
            Error::new(format!("nothing to judge: there are no cases in {place}")).help(help),
        );
    }
    cautions::unscored_find(problem).inspect(|warning| engine.warn(warning));
    let programs: Vec<_> = problem.submissions.iter().map(|it| &it.program).collect();
    let (harness, builds) = Harness::new(engine, problem, Needs::ALL, &programs)?;
    for warning in cautions::borrowed_solutions(problem, &builds) {
        engine.warn(&warning);
    }
    let suite = Suite::prepare(&harness, Preparation::FOR_JUDGING)?;
    let staleness = args
        .case_names
        .is_empty()
        .then(|| cautions::staleness(problem, &suite))
        .flatten();
    if let Some(warning) = staleness.as_ref().filter(|_| !session.global.strict) {
        engine.warn(warning);
    }
    let replay = |submission: &Submission, case: &str| {
        session.replay(problem, &["run", &argument_for(submission), "--case", case])
    };
    // Submissions start at different shards, so that none gets the first case of them all.
    let share = (args.spread.shard)
        .map(|shard| move |submission: usize, case: usize| shard.holds((submission + case) as u64));
    let options = Options {
        share: share.as_ref().map(|share| share as _),
        all: args.all,
        start: if args.warm { Start::Warm } else { Start::Cold },
        some_cases: !args.case_names.is_empty(),
        strict: session.global.strict,
        evidence_of_passes: args.reports.html.is_some(),
        replay: Some(&replay),
        baseline,
        ..Options::default()
    };
    let mut judgement = judging::judge(&harness, &suite, &problem.submissions, &builds, options)?;
    if let Some(visualizer) = args
        .reports
        .html
        .as_ref()
        .and_then(|_| Visualizer::of(&harness))
    {
        visualizer.illustrate(&suite, &builds, &mut judgement.result);
    }
    judgement
        .errors
        .extend(staleness.filter(|_| session.global.strict));
    Ok(judgement)
}
