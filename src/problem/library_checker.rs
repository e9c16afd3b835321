//! Library Checker's problems, whose cases are all generated and then compared with `hash.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::package::{Package, extra};
use super::settings_file::SettingsFile;
use super::{
    Case, CheckerConfig, CheckerProtocol, InputSource, Problem, Recipe, Rule, Submission,
    Validator, ValidatorProtocol,
};
use crate::error::{Error, Result};
use crate::program::{ExtraFile, Program};
use crate::verdict::{Expectation, Requirement, Verdict, VerdictSet, parse_duration};

const REFERENCE: &str = "correct.cpp";

#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    timelimit: Spanned<f64>,
    checker: Option<String>,
    verifier: Option<String>,
    #[serde(default)]
    tests: Vec<TestsTable>,
    #[serde(default)]
    solutions: Vec<SolutionTable>,
    params: Option<Spanned<toml::Table>>,
}

#[derive(Deserialize)]
struct TestsTable {
    name: String,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SolutionTable {
    name: String,
    expect: Option<Verdict>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    function: bool,
}

pub fn load(package: &Package) -> Result<Problem> {
    let file = SettingsFile::read(&package.need("description", "info.toml")?)?;
    let info: Info = file.parse_toml()?;
    let reader = LibraryProblem {
        package,
        params: params_header(package, &file, &info)?,
        common: common_folder(&package.root),
    };
    let mut problem = package.problem();
    problem.metadata.title.clone_from(&info.title);
    package.find_statement(&["task.md"], &mut problem);
    let time = parse_duration(&info.timelimit.get_ref().to_string());
    problem.limits.time = time.map_err(|it| file.error(info.timelimit.span(), it))?;
    let checker = reader.program("checker", info.checker.as_deref().unwrap_or("checker.cpp"))?;
    problem.checker = CheckerConfig::Programs(vec![checker], CheckerProtocol::Oj);
    let verifier = info.verifier.as_deref().unwrap_or("verifier.cpp");
    problem.validators.push(Validator::new(
        reader.program("verifier", verifier)?,
        ValidatorProtocol::Testlib,
    ));
    let reference = SolutionTable {
        name: REFERENCE.to_owned(),
        ..SolutionTable::default()
    };
    let others = info.solutions.iter().filter(|it| it.name != REFERENCE);
    for solution in std::iter::once(&reference).chain(others) {
        problem.submissions.push(reader.submission(solution)?);
    }
    problem.reference = Some(problem.submissions[0].program.clone());
    for tests in &info.tests {
        reader.add_cases(&mut problem, tests)?;
    }
    if let Some(path) = package.find("hash.json")? {
        problem.digests = Some(digests(&path, &problem.cases).map_err(|it| it.in_file(&path))?);
    }
    Ok(problem)
}

/// Reads `hash.json`, which must list the input and the answer of each case, and nothing else.
fn digests(path: &Path, cases: &[Case]) -> Result<BTreeMap<String, String>> {
    let digests: BTreeMap<String, String> =
        serde_json::from_str(&SettingsFile::read(path)?.text)
            .map_err(|cause| Error::new(cause.to_string()).at_line(cause.line()))?;
    let files = |case: &Case| ["in", "out"].map(|it| format!("{}.{it}", case.name));
    let made = BTreeSet::from_iter(cases.iter().flat_map(files));
    match (&made ^ &digests.keys().cloned().collect()).first() {
        Some(name) => Err(Error::new(format!(
            "hash.json and info.toml disagree on whether there is a {name}"
        ))),
        None => Ok(digests),
    }
}

struct LibraryProblem<'a> {
    package: &'a Package,
    params: ExtraFile,
    common: Option<PathBuf>,
}

impl LibraryProblem<'_> {
    fn program(&self, role: &str, path: &str) -> Result<Program> {
        let mut program = Program::at(self.package.need(role, path)?);
        if path.ends_with(".cpp") {
            program.flags.push("-std=c++17".to_owned());
            program.include_dirs.extend(self.common.clone());
            program.extras.push(self.params.clone());
        }
        Ok(program)
    }

    fn submission(&self, solution: &SolutionTable) -> Result<Submission> {
        let name = format!("sol/{}", solution.name);
        let mut program = self.program("solution", &name)?;
        if solution.function {
            let grader = self.package.need("grader", "grader/grader.cpp")?;
            program.extras.push(extra("grader.cpp", &grader)?);
            program.include_dirs.push(self.package.root.join("grader"));
        }
        Ok(Submission::declared(name, program, solution.expectation()))
    }

    fn add_cases(&self, problem: &mut Problem, tests: &TestsTable) -> Result<()> {
        let (stem, extension) = tests.name.rsplit_once('.').unwrap_or((&tests.name, ""));
        let (rule, options) = (problem.rules.len(), Arc::default());
        if extension != "in" {
            let recipe = Recipe::Printed {
                program: self.program("generator", &format!("gen/{}", tests.name))?,
                args: vec![vec!["{seed}".to_owned()]],
            };
            let name = stem.to_owned();
            problem.rules.push(Rule { name, recipe });
        }
        for index in 0..tests.number {
            let name = format!("{stem}_{index:02}");
            let input = match extension {
                "in" => InputSource::File(self.package.need("input", format!("gen/{name}.in"))?),
                _ => InputSource::printed(rule, vec![index.to_string()]),
            };
            problem.cases.push(Case::new(&name, input, &options));
        }
        Ok(())
    }
}

impl SolutionTable {
    fn expectation(&self) -> Expectation {
        // The format has no memory limit, so there a solution that needs too much just crashes.
        let widened = |verdict| match verdict {
            Verdict::Re => vec![Verdict::Re, Verdict::Mle],
            other => vec![other],
        };
        let allowed = [
            Some(Verdict::Ac),
            self.expect,
            self.allow_wa.then_some(Verdict::Wa),
            self.allow_re.then_some(Verdict::Re),
            self.allow_tle.then_some(Verdict::Tle),
        ];
        let required = self.expect.filter(|verdict| *verdict != Verdict::Ac);
        Expectation::from(Requirement {
            permitted: VerdictSet::from_iter(allowed.into_iter().flatten().flat_map(widened)),
            required: required.into_iter().flat_map(widened).collect(),
            ..Requirement::default()
        })
    }
}

/// The repository's shared headers, which lie above the problem by design.
fn common_folder(root: &Path) -> Option<PathBuf> {
    let mut folders = root.ancestors().take(4).map(|folder| folder.join("common"));
    folders.find(|folder| !folder.is_symlink() && folder.join("testlib.h").is_file())
}

fn params_header(package: &Package, file: &SettingsFile, info: &Info) -> Result<ExtraFile> {
    let mut header = String::new();
    if let Some(params) = &info.params {
        for (name, value) in params.get_ref() {
            let value = match value {
                toml::Value::Integer(number) => format!("(long long){number}"),
                toml::Value::Float(number) => format!("{number:?}"),
                toml::Value::String(text) => format!("\"{text}\""),
                _ => {
                    let message = format!("`{name}` is neither a number nor a string");
                    return Err(file.error(params.span(), message));
                }
            };
            header += &format!("#define {name} {value}\n");
        }
    }
    Ok(ExtraFile {
        path: package.root.join("params.h"),
        contents: header.into_bytes(),
        compiled: false,
    })
}
