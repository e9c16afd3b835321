//! `judge stress`

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::guess::Clues;
use super::reports::Reports;
use super::search::{SHRINK_BUDGET, StressJob};
use super::session::{Exit, Session};
use super::spread::Spread;
use crate::report::Document;
use judge_exec::error::{Error, Result};
use judge_exec::store::Key;
use judge_exec::verdict::parse_duration;
use judge_judging::problem::{Problem, Recipe};
use judge_judging::trial::Needs;
use judge_search::{Generator, Guidance, Mode, ShrinkLimits, StressPlan, StressResult};

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);

/// Search for an input on which a solution fails, and shrink it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge stress a.cpp --reference brute.py        guesses the input from the samples
  judge stress a.cpp --reference brute.py --spec a.spec
  judge stress a.cpp --reference brute.py --gen 'gen.py 10 {seed}'
  judge stress a.cpp -p NAME --budget 5m --save
  judge stress a.cpp --spec a.spec --slowest")]
pub struct Args {
    /// A source file, folder or executable
    solution: PathBuf,
    /// Take new inputs from this generator alone; its seed is its last argument, or `{seed}`
    #[arg(long = "gen", value_name = "PROGRAM")]
    generator: Option<String>,
    /// Use only inputs that belong to this group
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// The statement to guess a description from [default: statement.txt, or the package's]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generator", "exhaustive"])]
    statement: Option<PathBuf>,
    /// Another seed gives other cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop searching after this long [default: 10s, or no limit with --runs or --exhaustive]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,
    /// Try every legal input, smallest first
    #[arg(long, conflicts_with_all = ["slowest", "generator"])]
    exhaustive: bool,
    /// Climb towards the input that takes longest
    #[arg(long)]
    slowest: bool,
    /// Only draw inputs: mutate none, and make no instrumented build
    #[arg(long, conflicts_with_all = ["exhaustive", "slowest"])]
    blind: bool,
    /// Add the input that is found to the suite, under found/
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    spread: Spread,
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports
        .report(session, |document| stress(args, session, document))
}

fn stress(args: &Args, session: &Session, document: &mut Document<StressResult>) -> Result<()> {
    if args.spread.on.is_some() {
        return args.spread.on_cluster(session, document);
    }
    let mut problem = session.problem(&[&args.solution])?;
    document.body.shard = args.spread.shard;
    document.body.suite = fingerprint(&problem, args);
    let generator = args
        .generator
        .as_deref()
        .map(Generator::parse)
        .transpose()?;
    if problem.reference.is_none() && problem.interactor.is_none() && !args.slowest {
        session.warn(
            &Error::new("there is no reference, so only crashes and broken limits are sought")
                .help("name one with --reference"),
        );
    }
    let mode = match (args.exhaustive, args.slowest) {
        (true, _) => Mode::Exhaustive,
        (_, true) => Mode::Slowest,
        _ => Mode::Random,
    };
    let mut shrinking = ShrinkLimits::new(SHRINK_BUDGET.max(args.budget.unwrap_or_default()));
    if args.runs.is_some() {
        // The same seed must give the same input on a slow machine.
        shrinking.guessing = Duration::MAX;
        problem.possible_references.clear();
    }
    let job = StressJob {
        solution: &args.solution,
        group: args.group.as_deref(),
        input: Path::new(""),
        // A guess cannot say which inputs are all the legal ones.
        clues: (generator.is_none() && !args.exhaustive).then_some(Clues {
            statement: args.statement.as_deref(),
            input: None,
        }),
        needs: Needs {
            generators: generator.is_none() && !args.exhaustive,
            ..Needs::ALL
        },
        shrinking,
        save: args.save,
        illustrate: args.reports.html.is_some(),
    };
    job.run(session, problem, &mut document.body, |stress, result| {
        (result.mode, result.seed) = (Some(mode), args.seed);
        let budget = args
            .budget
            .or((args.runs.is_none() && !args.exhaustive).then_some(DEFAULT_BUDGET));
        let guidance = if args.blind {
            Guidance::Blind
        } else {
            Guidance::Feedback
        };
        let (generator, runs) = (generator.as_ref(), args.runs);
        stress.search(
            &StressPlan {
                guidance,
                mode,
                generator,
                runs,
                budget,
            },
            result,
        )
    })
}

/// Tells the shards of different searches apart. It has no path or build in it, since those differ
/// between machines.
fn fingerprint(problem: &Problem, args: &Args) -> String {
    let description = problem.description.iter().map(|it| it.text.clone());
    let rules = problem.rules.iter().map(|rule| match &rule.recipe {
        Recipe::Drawn { constraints, .. } => constraints.clone(),
        Recipe::Printed { args, .. } => args.concat().join(" "),
    });
    let parts = description
        .chain(rules)
        .chain(args.generator.clone())
        .chain(args.group.clone());
    parts.fold(Key::new("search"), Key::with).to_string()
}
