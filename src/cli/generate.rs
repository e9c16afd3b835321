//! `judge gen`

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Exit, Report, Session};
use crate::diff::Pair;
use crate::error::{Error, Result};
use crate::input::Spacing;
use crate::judging::counted;
use crate::problem::Problem;
use crate::report::escape::one_line;
use crate::report::style::{BAD, BOLD, GOOD, paint};
use crate::report::{Document, blocks};
use crate::suite::{Change, ChangeKind, Plan, Preparation, Suite};
use crate::trial::{Engine, Harness, Needs, Settings};

const CHANGES_SHOWN: usize = 20;

/// Write the generated cases and their answers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge gen          bring cases/*/generated/ up to date
  judge gen --check  in CI: fail with a diff if it is not")]
pub struct Args {
    /// Write nothing, and fail if the files on disk differ
    #[arg(long)]
    check: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct GenResult {
    /// Whether the changes were made, or only found.
    written: bool,
    problems: Vec<Generated>,
}

#[derive(Serialize, JsonSchema)]
struct Generated {
    name: String,
    /// The suite's fingerprint.
    suite: String,
    case_count: usize,
    generated_count: usize,
    changes: Vec<Change>,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    session.report(|document| generate(args, session, document))
}

fn generate(args: &Args, session: &Session, document: &mut Document<GenResult>) -> Result<()> {
    let problems = session.problems()?;
    // What gets committed is never taken on the cache's word.
    let settings = Settings {
        fresh: true,
        ..session.global.settings()
    };
    let engine = session.engine_with(&problems, settings)?;
    // Nothing is written until every problem has been made.
    let plan = |problem| plan(&engine, problem).map_err(|error| error.during(&problem.name));
    let plans: Vec<_> = problems.iter().map(plan).collect::<Result<_>>()?;
    if plans
        .iter()
        .all(|(made, _)| made.case_count == 0 && made.changes.is_empty())
    {
        let help = "add a [[problems.NAME.generate]] rule to judge.toml; `judge init` writes one";
        return Err(Error::new("nothing to generate: there are no rules and no cases").help(help));
    }
    document.body.written = !args.check;
    for (generated, plan) in plans {
        if let Some(plan) = plan.filter(|_| !args.check) {
            plan.apply()?
                .iter()
                .for_each(|warning| engine.warn(warning));
        }
        document.body.problems.push(generated);
    }
    Ok(())
}

fn plan(engine: &Engine, problem: &Problem) -> Result<(Generated, Option<Plan>)> {
    let (harness, _) = Harness::new(engine, problem, Needs::ALL, &[])?;
    let preparation = Preparation {
        validation: Some(Spacing::Strict),
        answers: true,
        stand_ins: false,
    };
    let suite = Suite::prepare(&harness, preparation)?;
    let plan = Plan::new(problem, &suite)?;
    let generated = Generated {
        name: problem.name.clone(),
        suite: suite.fingerprint(),
        case_count: suite.cases.len(),
        generated_count: suite.cases.iter().filter(|case| case.generated).count(),
        changes: plan.as_ref().map_or(Ok(Vec::new()), Plan::changes)?,
    };
    Ok((generated, plan))
}

impl Report for GenResult {
    const KIND: &str = "gen";

    fn as_expected(&self) -> bool {
        self.written
            || self
                .problems
                .iter()
                .all(|problem| problem.changes.is_empty())
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for problem in &self.problems {
            let files = counted(problem.changes.len(), "file");
            let state = match (problem.changes.len(), self.written) {
                (0, _) => paint(GOOD, "up to date"),
                (_, true) => paint(GOOD, format!("{files} updated")),
                (_, false) => paint(BAD, format!("{files} out of date")),
            };
            let (name, cases) = (
                paint(BOLD, one_line(&problem.name)),
                counted(problem.case_count, "case"),
            );
            writeln!(
                out,
                "{name}  {cases}, {} generated: {state}",
                problem.generated_count
            )?;
            if !self.written {
                write_changes(out, &problem.changes)?;
            }
        }
        match self.as_expected() {
            true => Ok(()),
            false => writeln!(out, "run `judge gen` to bring the files up to date"),
        }
    }
}

fn write_changes(out: &mut dyn Write, changes: &[Change]) -> io::Result<()> {
    for change in changes.iter().take(CHANGES_SHOWN) {
        let label = match change.change {
            ChangeKind::Missing => "missing",
            ChangeKind::Differs => "differs",
            ChangeKind::Obsolete => "obsolete",
        };
        blocks::field(out, label, &change.file)?;
        if let Some(diff) = &change.diff {
            let names = Pair {
                answer: "on disk",
                output: "generated",
            };
            blocks::diff(out, diff, names, blocks::BRIEF)?;
        }
    }
    match changes.len().saturating_sub(CHANGES_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  … and {more} more"),
    }
}
