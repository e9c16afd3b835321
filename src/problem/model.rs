//! What every format is loaded into. Paths are absolute.

use std::path::PathBuf;
use std::sync::Arc;

use crate::fault::Fault;
use crate::input::{Size, Spec, Strategy};
use crate::program::{Languages, Program};
use crate::verdict::{Expectation, Limits};

#[derive(Debug, Clone)]
pub struct Problem {
    pub name: String,
    /// The folder of `judge.toml` or of the package. Confined programs cannot read below it.
    pub root: PathBuf,
    pub languages: Languages,
    pub limits: Limits,
    pub files: NamedFiles,
    pub description: Option<Description>,
    pub validators: Vec<Validator>,
    pub reference: Option<Program>,
    pub checker: Checker,
    pub visualizer: Option<Program>,
    /// Where `gen`, `--save` and `harden` write. A package has none: it is never changed.
    pub cases_dir: Option<PathBuf>,
    /// The whole suite, in order, with the cases of `rules` among them.
    pub cases: Vec<Case>,
    pub rules: Vec<Rule>,
    /// Whether answers on disk are checked against the reference. A package's are its own word.
    pub verify_answers: bool,
    pub submissions: Vec<Submission>,
    /// What the loader found odd but harmless.
    pub warnings: Vec<Fault>,
}

/// For solutions that open files by name. Those that use stdin and stdout work all the same.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

#[derive(Clone)]
pub struct Description {
    pub path: PathBuf,
    pub text: String,
    pub spec: Spec,
}

impl std::fmt::Debug for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

#[derive(Debug, Clone)]
pub struct Validator {
    pub program: Program,
    pub protocol: ValidatorProtocol,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValidatorProtocol {
    /// Exit status 0 means valid.
    Testlib,
    /// Exit status 42 means valid.
    Kattis,
}

#[derive(Debug, Clone)]
pub enum Checker {
    /// A name such as `tokens` or `float:1e-6`.
    Builtin(String),
    /// All must accept.
    Programs(Vec<Program>, CheckerProtocol),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckerProtocol {
    Testlib,
    Kattis,
    Cms,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: Arc<str>,
    pub input: InputSource,
    /// `None` takes the reference's output.
    pub answer: Option<PathBuf>,
    /// Shared, since most suites have one for all cases.
    pub options: Arc<CaseOptions>,
}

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

/// What packages may set for a single case or a group.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseOptions {
    pub group: Option<String>,
    pub solution_args: Vec<String>,
    pub checker_args: Vec<String>,
    /// One list for each of the problem's validators; missing lists are empty.
    pub validator_args: Vec<Vec<String>>,
    /// Laid in the solution's working folder: the name there, and the file to copy.
    pub files: Vec<(String, PathBuf)>,
}

/// A source of generated cases.
#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub recipe: Recipe,
}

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

#[derive(Debug, Clone)]
pub struct Submission {
    /// What reports call it: its path from the problem's root, or as it was typed.
    pub name: String,
    pub program: Program,
    pub expectation: Expectation,
    /// False for a solution named on the command line, which may not be skipped.
    pub declared: bool,
}
