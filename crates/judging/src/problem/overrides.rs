//! The flags that stand for a problem's settings. Each overrides `judge.toml` or the package.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lookup::{program_at, shell_folder};
use super::statement::{self, StatementUse};
use super::tree::{children, existing, same_file};
use super::values::{self, TimeLimit};
use super::{
    CaseOptions, CheckerConfig, CheckerProtocol, Description, InputSource, Interactor,
    InteractorProtocol, OutputDescription, Problem, Validator, ValidatorProtocol, archive,
    companion, foreign, plain,
};
use crate::compare::objective::Objective;
use judge_exec::error::{Error, Result, shown};
use judge_exec::verdict::parse_size;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct Overrides {
    /// The folder or zip of cases, subfolders included
    #[arg(long, global = true, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// The input description
    #[arg(long, global = true, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// The solution whose outputs are the answers
    #[arg(long, global = true, value_name = "PROGRAM")]
    pub reference: Option<PathBuf>,
    /// tokens, lines, exact, float:EPS, ..., or a program
    #[arg(long, global = true)]
    pub checker: Option<String>,
    /// How a checker program is called [default: testlib]
    #[arg(long, global = true, value_name = "PROTOCOL")]
    pub checker_protocol: Option<CheckerProtocol>,
    /// A program that checks inputs; may be repeated
    #[arg(long = "validator", global = true, value_name = "PROGRAM")]
    pub validators: Vec<PathBuf>,
    /// The program that talks with the solution
    #[arg(long, global = true, value_name = "PROGRAM")]
    pub interactor: Option<PathBuf>,
    /// The file that solutions may read in place of stdin
    #[arg(long, global = true, value_name = "NAME", value_parser = values::file_name)]
    pub input_file: Option<String>,
    /// The file that solutions may write in place of stdout
    #[arg(long, global = true, value_name = "NAME", value_parser = values::file_name)]
    pub output_file: Option<String>,
    /// The output description, with the names of --spec or of a guess; without --checker, the whole checker
    #[arg(long, global = true, value_name = "FILE")]
    pub output_spec: Option<PathBuf>,
    /// An input is illegal if the reference prints this line for it, such as -1
    #[arg(long, global = true, value_name = "LINE", value_parser = values::skip_answer)]
    #[arg(allow_hyphen_values = true)]
    pub skip_answer: Option<String>,
    /// A program that turns a drawn input into a legal one
    #[arg(long, global = true, value_name = "PROGRAM")]
    pub complete: Option<PathBuf>,
    /// How a scoring checker's values compare: min, max or equal, or as in min:1e-9
    #[arg(long, global = true, hide_short_help = true)]
    pub objective: Option<Objective>,
    /// How validators say that an input is valid [default: testlib]
    #[arg(long, global = true, value_name = "PROTOCOL", hide_short_help = true)]
    pub validator_protocol: Option<ValidatorProtocol>,
    /// How the interactor is called [default: testlib]
    #[arg(long, global = true, value_name = "PROTOCOL", hide_short_help = true)]
    pub interactor_protocol: Option<InteractorProtocol>,
    /// The most times that a solution is run on one case
    #[arg(long, global = true, value_name = "N", value_parser = values::passes)]
    #[arg(hide_short_help = true)]
    pub passes: Option<usize>,
    /// How many of the passes a testlib interactor takes part in [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = values::passes)]
    #[arg(hide_short_help = true)]
    pub interactive_passes: Option<usize>,
    /// A program that draws a case and an output as SVG
    #[arg(long, global = true, value_name = "PROGRAM", hide_short_help = true)]
    pub visualizer: Option<PathBuf>,
    /// CPU time for each case, such as 2s or 500ms; `auto` infers it
    #[arg(long, global = true, value_name = "TIME", value_parser = TimeLimit::parse)]
    #[arg(help_heading = "Limits")]
    pub time_limit: Option<TimeLimit>,
    /// Peak memory, such as 256MiB
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    #[arg(help_heading = "Limits")]
    pub memory_limit: Option<u64>,
    /// The most that a run may print, such as 8MiB
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    #[arg(help_heading = "Limits")]
    pub output_limit: Option<u64>,
    /// Set by the command, and not by a flag.
    #[arg(skip)]
    pub statement: StatementUse,
}

impl Overrides {
    /// Whether the flags alone define a problem, with no `judge.toml` or package.
    pub fn make_a_problem(&self) -> bool {
        let can_judge = self.reference.is_some() || self.output_spec.is_some();
        self.cases.is_some() || self.spec.is_some() && can_judge
    }

    /// Whether the flags bring a program or a description, which only one problem can use.
    pub(super) fn is_for_one(&self) -> bool {
        self.spec.is_some() || self.reference.is_some() || self.brings_checker()
    }

    pub fn brings_checker(&self) -> bool {
        self.checker.is_some() || self.output_spec.is_some()
    }

    pub(super) fn description(&self, shell: &Path) -> Result<Option<Description>> {
        let read = |path| Description::read(&existing(shell, path).map_err(of_flag("--spec"))?);
        self.spec.as_ref().map(read).transpose()
    }

    /// Overrides the settings of a problem that has no folder of its own.
    pub fn apply_to_blank(&self, problem: &mut Problem) -> Result<()> {
        self.apply(problem, &shell_folder()?)
    }

    /// Overrides the settings of `problem`. `shell` is the folder that relative paths start from.
    pub(super) fn apply(&self, problem: &mut Problem, shell: &Path) -> Result<()> {
        if let Some(time_limit) = self.time_limit {
            time_limit.apply(problem);
        }
        problem.limits.memory = self.memory_limit.unwrap_or(problem.limits.memory);
        problem.limits.output = self.output_limit.or(problem.limits.output);
        problem.files.input = self.input_file.clone().or(problem.files.input.take());
        problem.files.output = self.output_file.clone().or(problem.files.output.take());
        problem.passes = self.passes.unwrap_or(problem.passes);
        problem.description = self.description(shell)?.or(problem.description.take());
        if let Some(path) = &self.reference {
            let mut program = program_at(path).map_err(of_flag("--reference"))?;
            if let Some(declared) = problem.declared_at(path) {
                program.owner = declared.program.owner.clone();
            }
            problem.reference = Some(problem.attachments.attach(program));
            problem.possible_references.clear();
            for case in &mut problem.cases {
                case.answered_by = None;
            }
            // The package lists digests of its answers, which another reference need not match.
            problem.digests = None;
        }
        problem.skip_answer = self.skip_answer.clone().or(problem.skip_answer.take());
        if let Some(path) = &self.complete {
            problem.complete = Some(values::program(shell, path).map_err(of_flag("--complete"))?);
        }
        if let Some(path) = &self.visualizer {
            let program = values::program(shell, path).map_err(of_flag("--visualizer"))?;
            problem.visualizer = Some(program);
        }
        if let Some(folder) = &self.cases {
            self.replace_cases(problem, shell, folder)
                .map_err(of_flag("--cases"))?;
        }
        problem.unstated.checker &= !self.brings_checker();
        problem.unstated.time_limit &= self.time_limit.is_none();
        problem.unstated.memory_limit &= self.memory_limit.is_none();
        problem.unstated.cases &= self.cases.is_none() && self.interactor.is_none();
        // The samples come first, since an output description may need names guessed from them.
        let statement = self.statement.read(problem)?;
        if let Some(statement) = &statement {
            statement.give_samples(problem)?;
        }
        self.apply_checker(problem, shell)?;
        self.apply_interactor(problem, shell)?;
        if let Some(statement) = &statement {
            statement.give_checker(problem, &self.statement)?;
        }
        // A package's cases are as its jury made them.
        if self.statement != StatementUse::Ignored
            && super::formats::loader_of(&problem.root).is_none()
        {
            problem.warnings.extend(statement::no_break_space(problem));
            problem
                .warnings
                .extend(companion::missing_interactor(problem));
        }
        check_checker(problem).map_err(|error| error.during(&problem.name))?;
        check_output_description(problem)?;
        self.apply_validators(problem, shell)
    }

    /// Applies `--cases`. Unless the problem has settings of its own, it refuses a folder that
    /// holds an unsupported judge's settings, without which verdicts could be wrong.
    fn replace_cases(&self, problem: &mut Problem, shell: &Path, path: &Path) -> Result<()> {
        let is_declared = super::formats::is_package(&problem.root);
        let folder = use_case_folder(problem, shell, path)?;
        if is_declared {
            return Ok(());
        }
        foreign::refuse(problem, &folder, self)
    }

    fn apply_checker(&self, problem: &mut Problem, shell: &Path) -> Result<()> {
        if let Some(path) = &self.output_spec {
            let path = existing(shell, path).map_err(of_flag("--output-spec"))?;
            let mut output = OutputDescription::read(&path, problem.description.as_ref());
            if output.is_err()
                && problem.description.is_none()
                && let Some(guess) = self.statement.guess_description(problem)
            {
                output = OutputDescription::read(&path, Some(&guess));
            }
            let output = output?;
            let is_default =
                matches!(&problem.checker, CheckerConfig::Builtin(it) if it.name == "tokens");
            // The output description then does all the checking, in place of the default checker.
            if problem.output.replace(output).is_none() && is_default {
                problem.checker = CheckerConfig::EMPTY;
            }
        }
        if let Some(text) = &self.checker {
            let checker = values::checker(shell, text, CheckerProtocol::default());
            problem.checker = checker.map_err(of_flag("--checker"))?;
        }
        if let CheckerConfig::Programs(_, protocol) = &mut problem.checker {
            *protocol = self.checker_protocol.unwrap_or(*protocol);
        }
        // The objective in the settings was meant for the checker that `--checker` has replaced.
        if self.checker.is_some() && !problem.checker.is_scoring_program() {
            problem.objective = None;
        }
        problem.objective = self.objective.or(problem.objective);
        Ok(())
    }

    fn apply_interactor(&self, problem: &mut Problem, shell: &Path) -> Result<()> {
        if let Some(path) = &self.interactor {
            let program = values::program(shell, path).map_err(of_flag("--interactor"))?;
            problem.interactor = Some(match problem.interactor.take() {
                Some(loaded) => Interactor { program, ..loaded },
                None => Interactor {
                    program,
                    protocol: InteractorProtocol::default(),
                    checked: matches!(problem.checker, CheckerConfig::Programs(..)),
                    passes: None,
                },
            });
        }
        if let Some(interactor) = &mut problem.interactor {
            interactor.protocol = self.interactor_protocol.unwrap_or(interactor.protocol);
            interactor.passes = self.interactive_passes.or(interactor.passes);
            interactor.checked |= self.brings_checker();
        }
        Ok(())
    }

    fn apply_validators(&self, problem: &mut Problem, shell: &Path) -> Result<()> {
        if !self.validators.is_empty() {
            problem.validators.clear();
            problem.unchecked.clear();
            // The arguments were meant for the validators that are gone.
            for case in &mut problem.cases {
                if !case.options.validator_args.is_empty() {
                    Arc::make_mut(&mut case.options).validator_args.clear();
                }
            }
            for subtask in &mut problem.subtasks {
                subtask.validator_args.clear();
            }
        }
        for path in &self.validators {
            let program = values::program(shell, path).map_err(of_flag("--validator"))?;
            let validator = Validator::new(program, ValidatorProtocol::default());
            problem.validators.push(validator);
        }
        for validator in &mut problem.validators {
            validator.protocol = self.validator_protocol.unwrap_or(validator.protocol);
        }
        Ok(())
    }
}

/// Refuses settings of the checker that would have no effect, or that lack what they need.
fn check_checker(problem: &Problem) -> Result<()> {
    let is_scored = problem.checker.is_scoring_program();
    if is_scored && (problem.description.is_none() || problem.output.is_none()) {
        let error = Error::new("a scoring program needs `spec` and `output-spec`");
        return Err(error.help("it is given the values that those descriptions name"));
    }
    if problem.objective.is_some() && !is_scored {
        let error = Error::new("`objective` needs a scoring program");
        return Err(error.help("name one with `checker`, and set `checker-protocol = \"score\"`"));
    }
    let has_last_word =
        problem.has_checker() && (problem.passes == 1 || problem.interactor.is_some());
    if problem.output.is_some() && !has_last_word {
        let message = "`output-spec` goes with neither a Kattis interactor nor a checker of passes";
        return Err(Error::new(message));
    }
    Ok(())
}

/// Refuses an output description that would let a wrong output pass.
fn check_output_description(problem: &Problem) -> Result<()> {
    match &problem.output {
        Some(output) if problem.checker.is_empty() => output.insist_on_a_check(),
        Some(output) if problem.checker.is_scoring_program() => output.insist_on_exact_reading(),
        _ => Ok(()),
    }
}

/// Puts the name of `flag` in front of an error's message.
fn of_flag(flag: &'static str) -> impl Fn(Error) -> Error {
    move |error| error.during(flag)
}

/// The arguments that the problem's checker and validators need for the cases of `--cases`.
fn options_for_new_cases(problem: &Problem) -> CaseOptions {
    let mut options = CaseOptions::default();
    if let (Some(first), Some(last)) = (problem.cases.first(), problem.cases.last()) {
        options.checker_args = first.options.checker_args.clone();
        // A CMS validator cannot do without arguments. Those of the last subtask allow the most.
        if problem.validators.iter().any(|it| it.input_file.is_some()) {
            options.validator_args = last.options.validator_args.clone();
        }
    }
    options
}

/// Replaces the problem's cases with those in `folder`, which may also be a zip or a `.prob` file.
/// Generated cases stay only if the folder is empty or `gen` has written to it. Returns the folder
/// that the cases now lie in.
fn use_case_folder(problem: &mut Problem, shell: &Path, folder: &Path) -> Result<PathBuf> {
    let mut folder = existing(shell, folder)?;
    let is_packed = archive::is_zip(&folder) || companion::is_prob(&folder);
    if companion::is_prob(&folder) {
        folder = companion::unpack(problem, &folder)?.1;
    } else if is_packed {
        folder = archive::unpack(&folder)?;
        // A zip of a folder has that folder at its top.
        if let [only] = &children(&folder)?[..]
            && only.is_dir
        {
            folder = only.path.clone();
        }
    }
    if !folder.is_dir() {
        let message = format!("{} is not a folder or a zip", shown(&folder));
        return Err(Error::new(message));
    }
    let own_folder = problem.cases_dir.as_ref();
    let has_rules = own_folder.is_some() && !problem.rules.is_empty();
    if has_rules && own_folder.is_some_and(|own| same_file(own, &folder)) {
        return Ok(folder);
    }
    let listing = plain::list(&folder, has_rules.then_some(plain::GENERATED))?;
    let keeps_rules =
        has_rules && (listing.cases.is_empty() || folder.join(plain::GENERATED).is_dir());
    let options = options_for_new_cases(problem);
    let mut earlier = std::mem::take(&mut problem.cases);
    listing.give_to(problem);
    problem.share_options(options);
    earlier.retain(|case| keeps_rules && !matches!(case.input, InputSource::File(_)));
    problem.cases.extend(earlier);
    // An archive is unpacked into the cache, where new cases would be lost, so none are written.
    problem.cases_dir = (!is_packed).then(|| folder.clone());
    problem.verify_answers = true;
    problem.digests = None;
    problem.subtasks.clear();
    problem.forget_groups();
    if let Some(rule) = &mut problem.time_rule {
        rule.timed.iter_mut().for_each(|(_, scope)| *scope = None);
    }
    Ok(folder)
}
