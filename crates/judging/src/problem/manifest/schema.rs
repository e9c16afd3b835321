//! The keys of `judge.toml`. The comments here become those of its JSON Schema. `At<T>` is a value
//! with its place in the file, for error messages.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::shapes::{At, OneOrMany, OrTable, Quantity};
use crate::problem::{CheckerProtocol, InteractorProtocol, ValidatorProtocol};
use judge_exec::program::LanguageSettings;

/// A table whose keys are the user's own.
pub type Named<T> = BTreeMap<At<String>, T>;

/// The problems that judge runs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[schemars(title = "judge.toml")]
pub struct Manifest {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// Each problem, under its name.
    pub problems: Option<Named<ProblemTable>>,
    /// New languages, and changes to the built-in ones.
    pub languages: Option<Named<LanguageSettings>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ProblemTable {
    /// The problem's full name.
    pub title: Option<String>,
    /// Who wrote the problem.
    pub author: Option<String>,
    /// The terms of its use, such as "cc by-sa".
    pub license: Option<String>,
    /// The file or folder of the statement, which exports carry as it is.
    pub statement: Option<At<String>>,
    /// Globs over the names of the cases that contestants are shown. A folder or a rule stands for
    /// all its cases. The default is the cases whose names start with "sample" or "example".
    pub samples: Option<At<OneOrMany<String>>>,
    /// CPU time for each case, such as "2s". "auto" is twice the slowest accepted run, rounded up
    /// to whole seconds, and "auto:3" is three times.
    pub time_limit: Option<At<Quantity>>,
    /// Peak memory, such as "256MiB".
    pub memory_limit: Option<At<Quantity>>,
    /// The most that a run may print, such as "8MiB".
    pub output_limit: Option<At<Quantity>>,
    /// The path of the input description.
    pub spec: Option<At<String>>,
    /// The path of the output description. Without `checker`, it is the whole checker.
    pub output_spec: Option<At<String>>,
    /// Programs that check inputs.
    pub validators: Option<Vec<At<ProgramValue>>>,
    pub validator_protocol: Option<ValidatorProtocol>,
    /// The solution whose outputs are the answers.
    pub reference: Option<At<ProgramValue>>,
    /// An input is illegal if the reference prints this line for it, such as "-1".
    pub skip_answer: Option<At<String>>,
    /// A program that reads a drawn input and prints a legal one, by filling in derived values.
    pub complete: Option<At<ProgramValue>>,
    /// "tokens", "lines", "exact", "float:1e-6", ..., or a program.
    pub checker: Option<At<ProgramValue>>,
    pub checker_protocol: Option<CheckerProtocol>,
    /// How a scoring program's values compare: "min", "max" or "equal", or with a tolerance,
    /// "min:1e-9".
    pub objective: Option<At<String>>,
    /// Further arguments for the checker, such as Kattis's validator flags.
    pub checker_args: Option<At<Vec<String>>>,
    /// The program that talks with the solution.
    pub interactor: Option<At<ProgramValue>>,
    pub interactor_protocol: Option<InteractorProtocol>,
    /// The most times that a solution is run on one case.
    pub passes: Option<At<i64>>,
    /// How many of the passes a testlib interactor takes part in. The default is all.
    pub interactive_passes: Option<At<i64>>,
    /// Files to build solutions with: a source with those in its language, a header with C and C++.
    pub graders: Option<Vec<At<String>>>,
    /// A program that draws a case and an output as SVG.
    pub visualizer: Option<At<ProgramValue>>,
    /// The folder of cases. The default is "cases/NAME".
    pub cases: Option<At<String>>,
    /// The files that solutions may use in place of stdin and stdout.
    pub files: Option<FilesTable>,
    /// Has no effect: the files that `judge gen` wrote pin a suite.
    #[expect(dead_code, reason = "stored files with this key must still open")]
    draw_version: Option<i64>,
    /// Rules that make cases.
    pub generate: Option<Vec<RuleTable>>,
    /// Subtasks, in order.
    pub groups: Option<Vec<GroupTable>>,
    /// For each path or glob, the verdict that is expected.
    pub submissions: Option<Named<At<OrTable<Verdicts, SubmissionTable>>>>,
    /// The findings of `judge audit` to accept: each id with its reason. `*` matches anything.
    pub waive: Option<Named<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilesTable {
    pub input: Option<At<String>>,
    pub output: Option<At<String>>,
    /// Whether solutions must use these files. By default stdin and stdout work too.
    pub only: Option<bool>,
}

/// A path, or a table.
pub type ProgramValue = OrTable<String, ProgramTable>;

/// A program: one of `path`, `command`, or `cargo` with `bin`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ProgramTable {
    /// A source file, a folder or an executable.
    pub path: Option<At<String>>,
    /// A command line.
    pub command: Option<Vec<String>>,
    /// The folder of a Cargo package.
    pub cargo: Option<At<String>>,
    /// The binary of that package.
    pub bin: Option<String>,
    /// The language, where the extension does not tell.
    pub language: Option<At<String>>,
    /// Flags for the compiler or the interpreter.
    pub flags: Option<Vec<String>>,
    /// The main file or class of a folder.
    pub entry: Option<String>,
    /// Folders to search for headers, such as testlib.h.
    pub include: Option<Vec<At<String>>>,
}

/// Cases drawn from the description, or printed by a program.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct RuleTable {
    /// The cases are called NAME-1, NAME-2, ...
    pub name: At<String>,
    /// How many cases, for each alternative of `args`. The default is 1.
    pub count: Option<At<u64>>,
    /// The group that its cases belong to. They are drawn within that group's `where`.
    pub group: Option<At<String>>,
    /// Constraints that narrow the description.
    #[serde(rename = "where")]
    pub constraints: Option<At<String>>,
    /// How values are chosen.
    pub strategy: Option<At<String>>,
    /// How large the inputs are.
    pub size: Option<At<String>>,
    /// The generator.
    pub program: Option<At<ProgramValue>>,
    /// Its arguments. `{a,b}` gives a case for each alternative, and `{seed}` is the case's seed.
    pub args: Option<At<OneOrMany<String>>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct GroupTable {
    pub name: At<String>,
    /// Globs over the names of cases. A folder stands for all that it holds, and so does a rule.
    /// Without `where`, the default is the group's name.
    pub cases: Option<At<OneOrMany<String>>>,
    /// The subtask's constraints. Without `cases`, every case that meets them belongs to the group.
    /// With `cases`, those must meet them.
    #[serde(rename = "where")]
    pub constraints: Option<At<String>>,
    /// What the group is worth.
    pub points: Option<At<f64>>,
    pub scoring: Option<Scoring>,
    /// Earlier groups that must pass in full, or this one scores nothing.
    pub requires: Option<Vec<At<String>>>,
    /// Arguments for the validators, on this group's cases.
    pub validator_args: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The worst case decides. This is the default.
    #[default]
    Min,
    /// Each case has an equal share.
    Sum,
    /// Nothing, unless every case earns full credit.
    All,
}

/// A verdict such as "WA", or a list of those that will do.
pub type Verdicts = OneOrMany<String>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SubmissionTable {
    /// The verdict of the first failing case. The default is "AC", if nothing else is expected.
    pub expect: Option<At<Verdicts>>,
    /// Every case gets one of these verdicts.
    pub permitted: Option<At<Verdicts>>,
    /// Some case gets one of these verdicts.
    pub required: Option<At<Verdicts>>,
    /// The checker's message on some case contains this.
    pub message: Option<String>,
    /// The score, or its least and greatest value.
    pub score: Option<At<OneOrMany<f64>>>,
    /// For each group, the verdict that is expected on it.
    pub groups: Option<Named<At<Verdicts>>>,
    /// The program's path, where the key is only a name.
    pub path: Option<At<String>>,
    /// A command line, in place of a path.
    pub command: Option<Vec<String>>,
    /// The folder of a Cargo package, in place of a path.
    pub cargo: Option<At<String>>,
    /// The binary of that package.
    pub bin: Option<String>,
    /// The language, where the extension does not tell.
    pub language: Option<At<String>>,
    /// Flags for the compiler or the interpreter.
    pub flags: Option<Vec<String>>,
    /// The main file or class of a folder.
    pub entry: Option<String>,
    /// Folders to search for headers.
    pub include: Option<Vec<At<String>>>,
}

/// The entries of `table` in the order in which the file has them.
pub fn in_file_order<T>(table: &Option<Named<T>>) -> Vec<(&At<String>, &T)> {
    let mut entries = Vec::from_iter(table.iter().flatten());
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}
