//! Fills in what a problem leaves unsaid from a statement that was pasted into its folder: the
//! samples, the limits and the checker. Each is a guess, so a warning says what was taken and why.

mod draft;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::companion::write_samples;
use super::{CheckerConfig, Description, FOUND, Problem, plain};
use crate::compare::Comparer;
use crate::describe::{Example, describe, statement_file};
use judge_exec::error::{Error, Result, shown};
use judge_exec::store::{Key, Section, Store};
use judge_exec::verdict::{parse_duration, parse_size};
use judge_spec::Spec;
use judge_spec::guess::output::{Common, Leeway, leeway};
use judge_spec::guess::samples;

/// How many cases are looked at as samples, and how many bytes of each file.
const SAMPLES: usize = 10;
const SAMPLE_BYTES: u64 = 4 << 10;

/// Whether a command lets the statement fill in for a problem's settings.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum StatementUse {
    /// For commands such as `grade` and `export`, whose results must not rest on a guess.
    #[default]
    Ignored,
    /// The one in the problem's folder is used, if there is one.
    Found,
    Named(PathBuf),
}

/// The settings that a problem has left at their defaults. A package leaves none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Unstated {
    pub checker: bool,
    pub time_limit: bool,
    pub memory_limit: bool,
    pub cases: bool,
}

impl Unstated {
    pub(super) const ALL: Self = Self {
        checker: true,
        time_limit: true,
        memory_limit: true,
        cases: true,
    };
}

/// A statement that has been read.
pub(super) struct Statement {
    path: PathBuf,
    text: String,
}

impl StatementUse {
    /// The statement of `problem`. One that was not named need not be readable, as a PDF is not.
    pub(super) fn read(&self, problem: &Problem) -> Result<Option<Statement>> {
        let read = |path: PathBuf| {
            let text = statement_file::read(&path)?;
            Ok(Statement { path, text })
        };
        match self {
            Self::Ignored => Ok(None),
            Self::Found => Ok(statement_file::find(&problem.root).and_then(|it| read(it).ok())),
            Self::Named(path) => read(path.clone()).map(Some),
        }
    }

    /// A guess at the description of the inputs, for the sake of its names.
    pub(super) fn guess_description(&self, problem: &Problem) -> Option<Description> {
        let statement = match self {
            Self::Ignored => return None,
            Self::Found => None,
            Self::Named(path) => Some(path.as_path()),
        };
        let guessed = describe(problem, Example::files_of(problem).ok()?, statement);
        layout_of(guessed.ok()?.description)
    }
}

/// A guess with only the constraints that give its values their types. The search breaks the others
/// on purpose, and a checker that held inputs to them would then fail.
fn layout_of(guess: Description) -> Option<Description> {
    let Some((layout, constraints)) = guess.text.split_once("\nwhere\n") else {
        return Some(guess);
    };
    let gives_type = |line: &&str| {
        let code = line.split(" #").next().unwrap_or_default().trim();
        code.starts_with("decimals ")
            || code.contains(" in ") && !code.starts_with("for ") && !code.starts_with('#')
    };
    let types = Vec::from_iter(constraints.lines().filter(gives_type));
    let mut text = format!("{layout}\n");
    if !types.is_empty() {
        text += &format!("where\n{}\n", types.join("\n"));
    }
    let spec = Spec::parse(&text).ok()?;
    Some(Description {
        text,
        spec,
        ..guess
    })
}

impl Statement {
    /// Gives a problem with no cases the samples and the limits that stand in the page.
    pub fn give_samples(&self, problem: &mut Problem) -> Result<()> {
        // Inputs that `--save` has added must not push the samples out.
        let has_cases = problem
            .cases
            .iter()
            .any(|it| !Path::new(&*it.name).starts_with(FOUND));
        if has_cases || !problem.unstated.cases || problem.interactor.is_some() {
            return Ok(());
        }
        let page = samples::read(&self.text);
        let mut taken = Vec::new();
        if !page.samples.is_empty() {
            let key = Key::new("samples of a page").with_settings(&page.samples);
            let fill = |entry: &Path| write_samples(&page.samples, &entry.join("sample"), true);
            let folder = Store::open()?.find_or_insert(Section::Packages, key, fill)?;
            problem.cases.splice(..0, plain::list(&folder, None)?.cases);
            taken.push(crate::run::counted(page.samples.len(), "sample"));
        }
        if let Some(text) = page.time_limit.filter(|_| problem.unstated.time_limit)
            && let Ok(time) = parse_duration(&text)
        {
            problem.limits.time = time;
            taken.push(format!("the time limit of {text}"));
        }
        if let Some(text) = page.memory_limit.filter(|_| problem.unstated.memory_limit)
            && let Ok(bytes) = parse_size(&text)
        {
            problem.limits.memory = bytes;
            taken.push(format!("the memory limit of {text}"));
        }
        if !taken.is_empty() {
            let message = format!(
                "there are no case files, so {} gives {}",
                shown(&self.path),
                taken.join(", ")
            );
            problem.warnings.push(Error::new(message));
        }
        Ok(())
    }

    /// Gives a problem with no checker the one that the statement asks for.
    pub fn give_checker(&self, problem: &mut Problem, usage: &StatementUse) -> Result<()> {
        if !problem.unstated.checker || problem.interactor.is_some() {
            return Ok(());
        }
        let cases = problem.cases.iter().take(SAMPLES);
        let samples = Vec::from_iter(cases.filter_map(|case| {
            let mut files = case.files().map(start_of);
            Some((files.next()?, files.next()?))
        }));
        let answers = Vec::from_iter(samples.iter().map(|it| it.1.as_str()));
        let leeway = leeway(&self.text, &answers);
        if leeway.reasons.is_empty() {
            return Ok(());
        }
        let mut comparer: Comparer = checker_name(&leeway).parse().map_err(Error::new)?;
        let mut detail = leeway.reasons.join("\n");
        let source = shown(&self.path);
        let notice = if let Some(common) = &leeway.several {
            comparer = comparer.only(common.clone());
            let input = problem
                .description
                .clone()
                .or_else(|| usage.guess_description(problem));
            detail += "\n\nA first draft of an output description:\n";
            detail += &draft::draft(
                &samples,
                input.as_ref().map_or("", |it| &it.text),
                common,
                leeway.any_case,
            );
            let message = format!(
                "{source} allows several answers, so outputs are only partly checked: {}",
                compared(common)
            );
            let help = "to check them fully, complete the draft and name its file with --output-spec, or name a program with --checker";
            let notice = Error::new(message).detail(detail).help(help);
            problem.partly_checked = Some(notice.clone());
            notice
        } else {
            let message = format!("the checker is `{}`, as {source} suggests", comparer.name);
            Error::new(message)
                .detail(detail)
                .help("name another with --checker")
        };
        problem.warnings.push(notice);
        problem.checker = CheckerConfig::Builtin(comparer);
        Ok(())
    }
}

fn checker_name(leeway: &Leeway) -> String {
    let (name, separator) = match (&leeway.tolerance, leeway.any_order) {
        (Some(name), _) => (name.clone(), ','),
        (None, Some(items)) => (format!("{items}:unordered"), ','),
        (None, None) => ("tokens".to_owned(), ':'),
    };
    if leeway.any_case {
        format!("{name}{separator}ignore-case")
    } else {
        name
    }
}

/// What is compared where several answers are right, as the end of a sentence.
fn compared(common: &Common) -> String {
    let mut parts = Vec::from_iter(common.claims.iter().map(|it| format!("`{it}`")));
    if common.optimum {
        parts.push("the first optimum".to_owned());
    }
    if parts.is_empty() {
        return "any that is not empty passes".to_owned();
    }
    format!("nothing is compared but {}", parts.join(", "))
}

/// The start of a file. An unreadable one is empty here, and is reported when its case is run.
fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for its writer.
    if path.is_file() {
        let _ = File::open(path).and_then(|it| it.take(SAMPLE_BYTES).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A warning for a sample that was copied from a web page with a no-break space in it. That looks
/// like a space, but neither programs nor checkers take it for one.
pub(super) fn no_break_space(problem: &Problem) -> Option<Error> {
    let mut files = problem.cases.iter().take(SAMPLES).flat_map(|it| it.files());
    files.find_map(|path| {
        let line = start_of(path)
            .lines()
            .position(|it| it.contains('\u{a0}'))?;
        let error = Error::new(
            "this line has a no-break space (U+00A0), which is not a space to a program",
        );
        let help = "if the case was copied from a web page, replace each with a plain space";
        Some(error.in_file(path).at_line(line + 1).help(help))
    })
}
