//! `judge run`: judges solutions on the test suite, once or (with `--watch`) after every save.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::path::PathBuf;

use super::reports::Reports;
use super::session::{Exit, Report, Session, argument_for};
use super::spread::Spread;
use super::watch::Rounds;
use crate::report::stored::against_baseline;
use crate::report::{Document, terminal};
use judge_exec::error::{Error, Result};
use judge_exec::process::Start;
use judge_judging::problem::{Problem, Submission};
use judge_judging::run::{self, Options, RunResult, Status};
use judge_judging::suite::selection::{CaseFilter, use_solutions};

/// Judge the declared submissions against their expected verdicts, or given solutions against AC
#[derive(Clone, clap::Args)]
#[command(after_help = "\
Examples:
  judge run                                       every declared submission
  judge run a.cpp --cases tests/ --time-limit 2s  one solution, with no judge.toml
  judge run -C package.zip --all                  a package, on every case
  judge run tool.sh --update                      record its outputs as the answers")]
pub struct Args {
    /// Source files, folders or executables
    #[arg(value_name = "SOLUTION")]
    solutions: Vec<PathBuf>,
    /// Run every case, even once the verdict is decided
    #[arg(long)]
    all: bool,
    /// Only this case, or those of this folder, rule or glob; may be repeated
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    case_names: Vec<String>,
    /// Show the output and stderr of the cases that pass, too
    #[arg(long, conflicts_with = "on")]
    show_output: bool,
    /// Write the solution's outputs as the answers of the hand-written cases, and show what changed
    #[arg(long, requires = "solutions", conflicts_with_all = ["on", "shard", "watch", "baseline"])]
    update: bool,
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
        if let Some(updates) = &self.updates {
            terminal::write_updates(out, updates)?;
        }
        if self.problems.is_empty() {
            return Ok(());
        }
        terminal::write_run(out, self)
    }
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    let work = |document: &mut _, baseline: Option<&_>| match args.spread.on {
        Some(_) => args.spread.on_cluster(session, document),
        None => judge_all(args, session, baseline, document),
    };
    let judge = || session.document(|it| against_baseline(args.baseline.as_deref(), it, work));
    if !args.watch {
        return args.reports.deliver(session, judge());
    }
    let judge_cases = |case_names| {
        let args = Args {
            case_names,
            all: true,
            reports: Reports::default(),
            ..args.clone()
        };
        session.document(|document| judge_all(&args, session, None, document))
    };
    let rounds = Rounds {
        session,
        solutions: &args.solutions,
        reports: &args.reports,
        judge: &judge,
        judge_cases: &judge_cases,
    };
    rounds.run()
}

/// Judges the chosen submissions of every problem on this machine, and fills in `document`.
fn judge_all(
    args: &Args,
    session: &Session,
    baseline: Option<&RunResult>,
    document: &mut Document<RunResult>,
) -> Result<()> {
    if args.update && args.solutions.len() > 1 {
        return Err(Error::new("--update takes one solution"));
    }
    let result = &mut document.body;
    let filter = OnceCell::new();
    result.shard = args.spread.shard;
    result.shows_output = args.show_output;
    let choose = |mut problems: Vec<Problem>| {
        use_solutions(&mut problems, &args.solutions)?;
        let idle = Vec::from_iter(problems.extract_if(.., |it| it.submissions.is_empty()));
        if problems.is_empty() {
            let error = Error::new("nothing to judge: there are no submissions");
            return Err(error.help(
                "name a solution, as in `judge run a.cpp`, or declare submissions in judge.toml",
            ));
        }
        if args.solutions.is_empty() {
            for problem in idle {
                let message = format!("{} has no submissions, so it is left out", problem.name);
                session.warn(&Error::new(message));
            }
        }
        let _ = filter.set(CaseFilter::new(&args.case_names, &mut problems)?);
        Ok(problems)
    };
    // Whether this shard (one part of a split run) judges a submission on a case. Submissions start
    // at different shards, so that no shard gets the first case of them all.
    let share = (args.spread.shard)
        .map(|shard| move |submission: usize, case: usize| shard.holds((submission + case) as u64));
    document.errors = session.for_each_problem(choose, |engine, problem| {
        // Cases are dropped only now, so that a time limit is measured on the whole suite.
        if let Some(filter) = filter.get() {
            filter.keep_cases(problem);
        }
        if args.update {
            run::update_answers(engine, problem, result.updates.get_or_insert_default())?;
        }
        if session.global.strict {
            for check in &problem.unchecked {
                session.left_undone(check);
            }
        }
        let replay = |submission: &Submission, case: &str| {
            session.replay(problem, &["run", &argument_for(submission), "--case", case])
        };
        let options = Options {
            share: share.as_ref().map(|share| share as _),
            all: args.all || args.update,
            start: if args.warm { Start::Warm } else { Start::Cold },
            some_cases: !args.case_names.is_empty(),
            strict: session.global.strict,
            for_page: args.reports.html.is_some(),
            // `--watch` must end at once, and an interrupted shard must leave no report.
            reports_interrupt: !args.watch && share.is_none(),
            shown_in_full: args.show_output.then_some(&|_| true),
            explains: true,
            replay: Some(&replay),
            baseline,
            ..Options::default()
        };
        let judgement = run::judge_problem(engine, problem, options)?;
        result.problems.push(judgement.result);
        Ok(judgement.errors)
    })?;
    let all_skipped = (result.submissions()).all(|(_, it)| it.status == Status::Skipped);
    if all_skipped && document.errors.is_empty() {
        return Err(Error::new("nothing to judge: every submission was skipped"));
    }
    Ok(())
}
