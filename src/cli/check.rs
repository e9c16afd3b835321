//! `judge check`

use std::io::{self, Write};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Report, Session};
use crate::report::blocks;
use crate::report::style::{of_verdict, paint};
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::verdict::Verdict;
use judge_judging::diff::Diff;
use judge_judging::trial::{Harness, Needs};
use judge_spec::Spacing;

/// Judge one output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge check 1.in my.out --answer 1.ans --checker float:1e-6
  ./a.out < 1.in | judge check 1.in - -p NAME    the answer comes from the reference")]
pub struct Args {
    /// The input that the output is for
    input: PathBuf,
    /// The output to judge; `-` is stdin
    output: PathBuf,
    /// The right answer [default: the reference's output]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct CheckResult {
    /// Null if the output could not be judged.
    verdict: Option<Verdict>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Diff>,
}

pub fn execute(args: &Args, session: &Session, result: &mut CheckResult) -> Result<()> {
    let problem = session.problem(&[&args.input])?;
    let input = problem.read_input(&args.input)?;
    let output = match args.output.to_str() {
        Some("-") => Data::read_raw("/dev/stdin".as_ref())?,
        _ => Data::read_raw(&args.output)?,
    };
    let engine = session.start_untimed(std::slice::from_ref(&problem))?;
    let needs = Needs {
        reference: args.answer.is_none(),
        generators: false,
        validators: false,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(&engine, &problem, needs, &[])?;
    let options = problem.options_for(&args.input);
    let trial = harness.trial(&input, &options);
    if let Some(objection) = harness.validate_by_description(&input, Spacing::Lenient)? {
        engine.warn(&objection.in_file(&args.input).during("invalid input"));
    }
    let answer = match &args.answer {
        Some(path) => harness.read_answer(path, trial)?,
        None if problem.reference.is_some() => harness.answer(trial)?,
        None if !problem.needs_answers() => Data::default(),
        None => {
            let help = "give the answer with --answer FILE, or a solution with --reference";
            return Err(Error::new("there is no answer to check against").help(help));
        }
    };
    // `read_answer` may have normalised the answer's encoding and line ends. An exact copy of the
    // answer's file could then differ from `answer`, and fail under a checker that compares
    // spacing. A copy must always pass, so judge `answer` in its place.
    let digest = |data: &Data| data.digest().context("cannot read an output");
    let is_copy = match &args.answer {
        Some(path) if path.is_file() => digest(&Data::read_raw(path)?)? == digest(&output)?,
        _ => false,
    };
    let output = if is_copy { answer.clone() } else { output };
    // An editor may have changed the encoding or line ends of a saved output. `as_answer`
    // normalises those, unless the checker compares spacing.
    let output = harness.as_answer(output, trial)?;
    let ruling = harness.check(trial, &output, &answer)?;
    (result.verdict, result.message) = (Some(ruling.verdict), ruling.message.clone());
    if ruling.verdict == Verdict::Wa {
        result.diff = (harness.checker).diff(&answer, &output, &options.checker_args);
    }
    match ruling.verdict {
        Verdict::Je => Err(Error::new("the checker failed").detail(ruling.message)),
        _ => Ok(()),
    }
}

impl Report for CheckResult {
    const KIND: &str = "check";

    fn as_expected(&self) -> bool {
        self.verdict == Some(Verdict::Ac)
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(verdict) = self.verdict else {
            return Ok(());
        };
        writeln!(out, "{}", paint(of_verdict(verdict), verdict))?;
        if verdict != Verdict::Je {
            blocks::text(out, &self.message)?;
        }
        match &self.diff {
            Some(diff) => blocks::diff(out, diff, blocks::ANSWER_AND_OUTPUT, Diff::BRIEF),
            None => Ok(()),
        }
    }
}
