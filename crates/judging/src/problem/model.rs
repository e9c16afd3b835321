//! The model of a problem, which every format is loaded into. All its paths are absolute. A
//! *package* is a problem in another system's format, such as Kattis's or Polygon's. The
//! *reference* is the solution that gives the answers, and a *description* states a file's format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::attachments::Attachments;
use super::conventions::Conventions;
use super::description::{Description, OutputDescription};
use super::metadata::Metadata;
use super::scoring::Group;
use super::waiver::Waiver;
use crate::compare::Comparer;
use crate::compare::objective::Objective;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::program::{Languages, Origin, Program};
use judge_exec::verdict::{CaseSet, Expectation, Limits};
use judge_spec::{Size, Strategy};

/// A problem with its cases, programs and submissions, whatever format it came from.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub name: String,
    /// The folder of `judge.toml` or of the package. Confined programs cannot read below it.
    pub root: PathBuf,
    /// The folder of the contest that the user named, whose shared helpers its programs may import.
    pub contest: Option<PathBuf>,
    pub languages: Languages,
    pub limits: Limits,
    /// Set while the time limit is yet to be measured. Until then, `limits` has a generous one.
    pub time_rule: Option<TimeRule>,
    /// Whether the time limit was measured on this machine, and may differ on another.
    pub time_is_inferred: bool,
    pub files: NamedFiles,
    pub conventions: Conventions,
    pub metadata: Metadata,
    pub description: Option<Description>,
    pub validators: Vec<Validator>,
    /// Programs that `judge validate` gives each answer, as BAPCtools does.
    pub answer_validators: Vec<Validator>,
    pub reference: Option<Program>,
    /// The candidates, if a package does not say which accepted submission is the reference.
    pub possible_references: Vec<Program>,
    /// An input is illegal if the reference prints this line for it.
    pub skip_answer: Option<String>,
    /// A program that fills in the derived values of a random input, so that it becomes legal.
    pub complete: Option<Program>,
    /// The description that outputs must meet before the checker sees them.
    pub output: Option<OutputDescription>,
    pub checker: CheckerConfig,
    /// What a statement may fill in.
    pub unstated: super::Unstated,
    /// Set if the statement allows several answers, and no checker can tell which are right.
    pub partly_checked: Option<Error>,
    /// How the values of a scoring program compare.
    pub objective: Option<Objective>,
    pub interactor: Option<Interactor>,
    /// The most times that a solution is run on one case.
    pub passes: usize,
    pub visualizer: Option<Program>,
    /// Where `gen`, `--save` and `harden` write. A package has none: it is never changed.
    pub cases_dir: Option<PathBuf>,
    /// The whole suite, in order, with the cases of `rules` among them.
    pub cases: Vec<Case>,
    /// All cases, where `--case` has left only some in `cases`. A drawn case must differ from them.
    pub unfiltered_cases: Option<Vec<Case>>,
    pub rules: Vec<Rule>,
    /// Whether answers on disk are checked against the reference. A package's are trusted.
    pub verify_answers: bool,
    /// `None` for a problem that is only passed or failed.
    pub scoring: Option<Group>,
    /// The groups of `judge.toml`. Those whose `where` chooses their cases are empty in `scoring`
    /// until the inputs have been made.
    pub subtasks: Vec<super::Subtask>,
    pub submissions: Vec<Submission>,
    /// Every program that the problem's folder declares, before flags or a choice of solutions
    /// replace any. No solution may import them.
    pub declared_programs: Vec<Program>,
    /// Graders and flags for solutions, already added to the submissions and the reference.
    pub attachments: Attachments,
    /// The SHA-256 that each `CASE.in` and `CASE.out` must have, in hex.
    pub digests: Option<BTreeMap<String, String>>,
    pub self_tests: Vec<SelfTest>,
    /// The findings of `audit` that the author has accepted.
    pub waivers: Vec<Waiver>,
    /// Errors for what looks like cases but is not in the suite. No command succeeds with any.
    pub left_out: Vec<Error>,
    /// An error for each check of a package's own data that cannot be run. No verdict rests on
    /// these checks, but the results of `validate` and `gen` do.
    pub unchecked: Vec<Error>,
    /// What the loader found odd but harmless.
    pub warnings: Vec<Error>,
}

impl Problem {
    /// A problem with the default settings and no cases.
    pub fn new(name: impl Into<String>, root: &Path) -> Self {
        Self {
            name: name.into(),
            root: root.to_owned(),
            passes: 1,
            ..Self::default()
        }
    }

    /// Its solutions and all of its own programs. One may come more than once.
    pub fn programs(&self) -> Vec<&Program> {
        let mut programs = Vec::from_iter(self.reference.iter().chain(&self.possible_references));
        programs.extend(self.submissions.iter().map(|it| &it.program));
        if let CheckerConfig::Programs(checkers, _) = &self.checker {
            programs.extend(checkers);
        }
        let validators = self.validators.iter().chain(&self.answer_validators);
        programs.extend(validators.map(|it| &it.program));
        programs.extend(self.cases.iter().filter_map(|it| it.answered_by.as_deref()));
        for rule in &self.rules {
            if let Recipe::Printed { program, .. } = &rule.recipe {
                programs.push(program);
            }
        }
        programs.extend(self.interactor.iter().map(|it| &it.program));
        programs.extend(self.complete.iter().chain(&self.visualizer));
        programs
    }

    /// The files that it is known to be made of: its settings, descriptions, cases and programs.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.root.join("judge.toml")];
        files.extend(self.description.iter().map(|it| it.path.clone()));
        files.extend(self.output.iter().map(|it| it.path.clone()));
        files.extend(self.metadata.statement.clone());
        files.extend(self.cases.iter().flat_map(Case::files).map(Path::to_owned));
        files.extend(self.programs().into_iter().flat_map(Program::source_paths));
        files
    }

    /// Reads an input file, and normalises its encoding and line ends. It is left as it is if the
    /// checker compares bytes and there is no description, since answers may depend on those bytes.
    pub fn read_input(&self, path: &Path) -> Result<Data> {
        if self.checker.is_exact() && self.description.is_none() {
            Data::read_raw(path)
        } else {
            Data::read_text(path)
        }
    }

    /// Whether outputs go to the checker. They do not where the interactor alone decides.
    pub fn has_checker(&self) -> bool {
        self.interactor.as_ref().is_none_or(|it| {
            // In the last passes the solution may run without the interactor.
            let has_lone_pass = it.passes.is_some_and(|own| own < self.passes);
            it.protocol == InteractorProtocol::Testlib && (it.checked || has_lone_pass)
        })
    }

    /// Whether outputs can be checked only against answers. A description may need none.
    pub fn needs_answers(&self) -> bool {
        match &self.output {
            Some(output) if self.checker.is_empty() && !output.model.needs_answer() => false,
            _ => self.has_checker(),
        }
    }

    /// Gives all cases these options, but leaves each its own way to call the solution.
    pub(super) fn share_options(&mut self, shared: CaseOptions) {
        let shared = Arc::new(shared);
        for case in &mut self.cases {
            case.options = match *case.options == CaseOptions::default() {
                true => shared.clone(),
                false => Arc::new(shared.calling_as(&case.options)),
            };
        }
    }

    /// The name of the rule that makes `case`, unless it is a file.
    pub fn rule_of(&self, case: &Case) -> Option<&str> {
        match case.input {
            InputSource::File(_) => None,
            InputSource::Drawn { rule, .. } | InputSource::Printed { rule, .. } => {
                Some(&self.rules[rule].name)
            }
        }
    }

    /// Its scored groups at any depth, each before its own subgroups.
    pub(super) fn groups(&self) -> Vec<&Group> {
        self.scoring.iter().flat_map(Group::subgroups).collect()
    }

    /// The position of a rule in `rules`.
    pub(super) fn rule_named(&self, name: &str) -> Option<usize> {
        self.rules.iter().position(|rule| rule.name == name)
    }

    /// Adds a rule for a package's generator, with no command lines yet, and returns its position.
    pub(super) fn add_generator(&mut self, name: &str, program: Program) -> usize {
        let args = Vec::new();
        let recipe = Recipe::Printed { program, args };
        let name = name.to_owned();
        self.rules.push(Rule { name, recipe });
        self.rules.len() - 1
    }

    /// Drops the scoring, and what submissions expect of it. Scores mean nothing once a suite has
    /// lost some of its cases.
    pub fn forget_groups(&mut self) {
        self.scoring = None;
        for submission in &mut self.submissions {
            let expectation = &mut submission.expectation;
            expectation.score = None;
            expectation.partial = false;
            expectation.group_scores.clear();
            expectation.demands.retain(|demand| demand.scope.is_none());
        }
    }
}

/// The time limit is `factor` times the slowest run of `timed`, rounded up to a multiple of `step`.
#[derive(Debug, Clone)]
pub struct TimeRule {
    pub factor: f64,
    pub step: std::time::Duration,
    pub timed: Vec<TimedSubmission>,
}

/// A submission, and the cases on which it must fit the time limit. `None` means all.
pub type TimedSubmission = (Submission, Option<CaseSet>);

/// A test of the validators or of the checker, which the package brings.
#[derive(Debug, Clone)]
pub struct SelfTest {
    pub input: PathBuf,
    pub kind: SelfTestKind,
    /// Whether the input or the output must be accepted.
    pub passes: bool,
    pub options: CaseOptions,
}

/// What a self-test tries: an input on the validators, an answer on the answer validators, or an
/// output on the checker.
#[derive(Debug, Clone)]
pub enum SelfTestKind {
    Input,
    Answer(PathBuf),
    Output {
        output: PathBuf,
        answer: PathBuf,
    },
    /// The checker must fail, as it does where the answer is worse than the output.
    Crash {
        output: PathBuf,
        answer: PathBuf,
    },
}

/// The names of the input and output files, for solutions that do not use stdin and stdout.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
    /// Whether a named file takes the place of its stream. If not, solutions may use either.
    pub only: bool,
}

/// A program that checks inputs.
#[derive(Debug, Clone)]
pub struct Validator {
    pub program: Program,
    pub protocol: ValidatorProtocol,
    /// The name of a file in its working folder that holds the input too, as CMS's validators need.
    pub input_file: Option<&'static str>,
}

impl Validator {
    pub fn new(program: Program, mut protocol: ValidatorProtocol) -> Self {
        // What `pyctd` makes of a Checktestdata script exits as Kattis's validators do.
        if checktestdata_script(&program).is_some() {
            protocol = ValidatorProtocol::Kattis;
        }
        Self {
            program,
            protocol,
            input_file: None,
        }
    }
}

/// The program's file, if it is in the language Checktestdata.
pub fn checktestdata_script(program: &Program) -> Option<&Path> {
    match &program.origin {
        Origin::Path(path) if path.extension() == Some("ctd".as_ref()) => Some(path),
        _ => None,
    }
}

/// How a validator says that an input is valid.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum ValidatorProtocol {
    /// Exit status 0 means valid.
    #[default]
    Testlib,
    /// Exit status 42 means valid.
    Kattis,
}

/// A problem's checker, before its programs are built.
#[derive(Debug, Clone)]
pub enum CheckerConfig {
    Builtin(Comparer),
    /// All must accept. There are none where the output's description is the whole checker.
    Programs(Vec<Program>, CheckerProtocol),
}

impl Default for CheckerConfig {
    fn default() -> Self {
        Self::Builtin(Comparer::default())
    }
}

impl CheckerConfig {
    /// No checker at all, for a problem whose output description does all the checking.
    pub(super) const EMPTY: Self = Self::Programs(Vec::new(), CheckerProtocol::Score);

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Programs(programs, _) if programs.is_empty())
    }

    pub fn is_scoring_program(&self) -> bool {
        matches!(self, Self::Programs(_, CheckerProtocol::Score)) && !self.is_empty()
    }

    /// Whether outputs are compared byte for byte.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Builtin(comparer) if comparer.is_exact())
    }

    pub(super) fn builtin(name: &str) -> Result<Self, Error> {
        name.parse().map(Self::Builtin).map_err(Error::new)
    }
}

/// How a checker is called, and how it gives its verdict.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum CheckerProtocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
    /// As testlib, but any exit status other than 0 is a wrong answer.
    Oj,
    /// It gets the parsed values as JSON, and prints the solution's value. Needs `output-spec`.
    Score,
}

/// A program that talks with the solution.
#[derive(Debug, Clone)]
pub struct Interactor {
    pub program: Program,
    pub protocol: InteractorProtocol,
    /// Whether what a testlib interactor leaves goes on to the checker. If not, it alone decides.
    pub checked: bool,
    /// How many passes, from the first, a testlib interactor takes part in. `None` is all.
    pub passes: Option<usize>,
}

/// How an interactor is called, and how it gives its verdict.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum InteractorProtocol {
    #[default]
    Testlib,
    Kattis,
}

/// One test case.
#[derive(Debug, Clone)]
pub struct Case {
    pub name: Arc<str>,
    pub input: InputSource,
    /// The answer's file. If there is none, the reference's output is the answer.
    pub answer: Option<PathBuf>,
    /// Shared, since most suites have one for all cases.
    pub options: Arc<CaseOptions>,
    /// The input, if an earlier step has made it already.
    pub made: Option<Data>,
    /// The strategy and the size that drew `made`.
    pub drawn_by: Option<String>,
    /// The solution that gives its answer, where that is not the reference.
    pub answered_by: Option<Arc<Program>>,
    /// How to read the settings that its generator may write for it.
    pub generated_settings: Option<Arc<super::CaseSettings>>,
    /// The output that a statement shows for it, which the checker must accept.
    pub shown_output: Option<ShownOutput>,
}

/// What a statement shows as the output of a sample.
#[derive(Debug, Clone)]
pub enum ShownOutput {
    Answer,
    File(PathBuf),
}

impl Case {
    pub fn new(name: &str, input: InputSource, options: &Arc<CaseOptions>) -> Self {
        Self {
            name: name.into(),
            input,
            answer: None,
            options: Arc::clone(options),
            made: None,
            drawn_by: None,
            answered_by: None,
            generated_settings: None,
            shown_output: None,
        }
    }

    /// Its input and its answer, where they are files.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let input = match &self.input {
            InputSource::File(path) => Some(&**path),
            _ => None,
        };
        input.into_iter().chain(self.answer.as_deref())
    }
}

/// What a BAPCtools generator is told to call its files. It may print its input instead.
pub const GENERATOR_CASE: &str = "testcase";

/// Where a case's input comes from.
#[derive(Debug, Clone)]
pub enum InputSource {
    File(PathBuf),
    /// Case `index` (from 0) of `rules[rule]`, which is [`Recipe::Drawn`].
    Drawn {
        rule: usize,
        index: u64,
        seed: u64,
    },
    /// Printed by the program of `rules[rule]`, or written by it to the file named `pick`.
    Printed {
        rule: usize,
        args: Vec<String>,
        pick: Option<String>,
    },
}

impl InputSource {
    pub(super) fn printed(rule: usize, args: Vec<String>) -> Self {
        let pick = None;
        Self::Printed { rule, args, pick }
    }
}

/// What may be set for a single case or a group.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseOptions {
    pub group: Option<String>,
    pub solution_args: Vec<String>,
    /// The exit status that the solution must give.
    pub status: u8,
    pub checker_args: Vec<String>,
    /// The checker's points that mean full credit. Its points are then a share of the case's.
    pub full_points: Option<f64>,
    /// One list for each of the problem's validators; missing lists are empty.
    pub validator_args: Vec<Vec<String>>,
    /// Likewise for its answer validators.
    pub answer_validator_args: Vec<Vec<String>>,
    /// Laid in the solution's working folder: the name there, and the file to copy.
    pub files: Vec<(String, PathBuf)>,
}

impl CaseOptions {
    /// These options, with the arguments, the files and the exit status of `other`.
    pub(super) fn calling_as(&self, other: &Self) -> Self {
        Self {
            solution_args: other.solution_args.clone(),
            files: other.files.clone(),
            status: other.status,
            ..self.clone()
        }
    }
}

/// A source of generated cases.
#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub recipe: Recipe,
}

/// How a rule makes its cases: from the description, or with a generator program.
#[derive(Debug, Clone)]
pub enum Recipe {
    Drawn {
        /// The problem's description, narrowed by the rule's `where`.
        description: Description,
        /// The rule's `where`, as written.
        constraints: String,
        strategy: Option<Strategy>,
        size: Option<Size>,
    },
    Printed {
        program: Program,
        /// Each alternative command line, with `{seed}` still in it.
        args: Vec<Vec<String>>,
    },
}

/// A solution, and what is expected of it.
#[derive(Debug, Clone)]
pub struct Submission {
    /// What reports call it: its path from the problem's root, or as it was typed.
    pub name: String,
    pub program: Program,
    pub expectation: Expectation,
    /// False if it was named on the command line. Only a declared one may be skipped.
    pub declared: bool,
}

impl Submission {
    pub fn declared(name: impl Into<String>, program: Program, expectation: Expectation) -> Self {
        Self {
            name: name.into(),
            program,
            expectation,
            declared: true,
        }
    }
}
