//! `judge stress`: its flags, and the plan that they make.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::guess::Clues;
use super::implied::{only_solution, use_brute_force};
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

/// How long a search lasts if no flag ends it.
const DEFAULT_BUDGET: Duration = Duration::from_secs(10);
/// What `--without` calls shrinking.
const SHRINKING: &str = "shrinking";

/// Search for an input on which a solution fails, and shrink it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge stress                                   the only solution here, against brute.*
  judge stress a.cpp --reference brute.py        guesses the input from the samples
  judge stress a.cpp --reference brute.py --spec a.spec
  judge stress a.cpp --reference brute.py --gen 'gen.py 10 {seed}'
  judge stress a.cpp -p NAME --budget 5m --save
  judge stress a.cpp --spec a.spec --slowest")]
pub struct Args {
    /// A source file, folder or executable [default: the only one here, beside brute.*]
    solution: Option<PathBuf>,
    /// Take new inputs from this generator alone; its seed is its last argument, or `{seed}`
    #[arg(long = "gen", value_name = "PROGRAM")]
    generator: Option<String>,
    /// Stop searching after this long [default: 10s, or no limit with --runs or --exhaustive]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Add the input that is found to the suite, under found/
    #[arg(long)]
    save: bool,
    /// Another seed gives other cases
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    seed: u64,
    /// Use only inputs that belong to this group
    #[arg(long, value_name = "NAME", help_heading = "Search")]
    group: Option<String>,
    /// The statement to guess a description from [default: statement.txt, or the package's]
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    #[arg(conflicts_with_all = ["generator", "exhaustive"])]
    pub statement: Option<PathBuf>,
    /// Try every legal input, smallest first
    #[arg(long, conflicts_with_all = ["slowest", "generator"], help_heading = "Search")]
    exhaustive: bool,
    /// Climb towards the input that takes longest
    #[arg(long, help_heading = "Search")]
    slowest: bool,
    /// Only draw inputs: mutate none, and make no instrumented build
    #[arg(long, conflicts_with_all = ["exhaustive", "slowest"], help_heading = "Search")]
    blind: bool,
    /// Turn off these sources and feedbacks, or shrinking, to measure what they are worth
    #[arg(long, hide = true, value_delimiter = ',', value_parser = part)]
    without: Vec<String>,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    spread: Spread,
}

fn part(name: &str) -> Result<String, String> {
    let mut parts = StressPlan::parts();
    parts.push(SHRINKING.to_owned());
    let known = parts.iter().find(|it| *it == name).cloned();
    known.ok_or_else(|| format!("it must be one of {}", parts.join(", ")))
}

pub fn execute(args: &Args, session: &Session) -> Exit {
    args.reports
        .report(session, |document| stress(args, session, document))
}

fn stress(args: &Args, session: &Session, document: &mut Document<StressResult>) -> Result<()> {
    if args.spread.on.is_some() {
        return args.spread.on_cluster(session, document);
    }
    let about = args.solution.as_ref().unwrap_or(&session.global.directory);
    let mut problem = session.problem(&[about])?;
    let solution = match &args.solution {
        Some(path) => path.clone(),
        None => only_solution(&problem)?,
    };
    use_brute_force(&mut problem, &solution)?;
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
                .help("name one with --reference, or call it brute.py or brute.cpp"),
        );
    }
    let mode = match (args.exhaustive, args.slowest) {
        (true, _) => Mode::Exhaustive,
        (_, true) => Mode::Slowest,
        _ => Mode::Random,
    };
    let shrinking_time = SHRINK_BUDGET.max(args.budget.unwrap_or_default());
    let mut shrinking = ShrinkLimits::brisk(shrinking_time);
    if args.runs.is_some() {
        // The same seed must give the same input on a slow machine.
        shrinking = ShrinkLimits::new(shrinking_time);
        shrinking.editing = Duration::MAX;
        problem.possible_references.clear();
    }
    if args.without.iter().any(|part| part == "quickest-reference") {
        problem.possible_references.clear();
    }
    if args.without.iter().any(|part| part == SHRINKING) {
        shrinking.runs = 0;
    }
    let draws_at_random = generator.is_none() && !args.exhaustive;
    let job = StressJob {
        solution: &solution,
        group: args.group.as_deref(),
        input: Path::new(""),
        // A guess cannot say which inputs are all the legal ones.
        clues: draws_at_random.then_some(Clues {
            statement: args.statement.as_deref(),
            input: None,
        }),
        needs: Needs {
            generators: draws_at_random,
            ..Needs::ALL
        },
        shrinking,
        save: args.save,
        illustrate: args.reports.html.is_some(),
    };
    let has_an_end = args.runs.is_some() || args.exhaustive;
    job.run(session, problem, &mut document.body, |stress, guess| {
        stress.search(&StressPlan {
            mode,
            seed: args.seed,
            shard: args.spread.shard,
            runs: args.runs,
            budget: args.budget.or((!has_an_end).then_some(DEFAULT_BUDGET)),
            guidance: if args.blind {
                Guidance::Blind
            } else {
                Guidance::Feedback
            },
            generator: generator.as_ref(),
            guess,
            description: None,
            without: &args.without,
        })
    })
}

/// Tells the shards of different searches apart. It has no path or build in it, since those differ
/// between machines. A guessed description is added once there is one.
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
