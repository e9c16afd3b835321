//! Loads a problem in the format of Library Checker (judge.yosupo.jp), from its `info.toml`. Most
//! inputs and all answers are generated, and then compared with the digests in `hash.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::package::{Package, extra};
use super::settings::{Node, Syntax};
use super::{
    Case, CheckerConfig, CheckerProtocol, InputSource, Problem, Recipe, Rule, Submission,
    Validator, ValidatorProtocol,
};
use judge_exec::error::Result;
use judge_exec::program::{ExtraFile, Program};
use judge_exec::verdict::{Expectation, Requirement, Verdict, VerdictSet, parse_duration};

const REFERENCE: &str = "sol/correct.cpp";

/// The keys that change no verdict. Library Checker's own script reads none of them.
const HARMLESS: [&str; 4] = ["title", "forum", "solutions/wrong", "solutions/number"];

const VERDICTS: [(&str, Verdict); 4] = [
    ("AC", Verdict::Ac),
    ("WA", Verdict::Wa),
    ("RE", Verdict::Re),
    ("TLE", Verdict::Tle),
];

pub fn load(package: &Package) -> Result<Problem> {
    let info = package.need_settings("info.toml", Syntax::Toml)?;
    info.ignore(&HARMLESS);
    let reader = LibraryProblem {
        package,
        params: params_header(package, &info)?,
        common: common_folder(&package.root),
    };
    let mut problem = package.problem();
    problem.metadata.title = info.label_at("title");
    package.find_statement(&["task.md"], &mut problem);
    problem.limits.time = info.need("timelimit")?.parsed(parse_duration)?;
    let program =
        |role| reader.program(role, &info.text_at(role)?.unwrap_or(format!("{role}.cpp")));
    problem.checker = CheckerConfig::Programs(vec![program("checker")?], CheckerProtocol::Oj);
    let verifier = Validator::new(program("verifier")?, ValidatorProtocol::Testlib);
    problem.validators.push(verifier);
    let reference = reader.program("solution", REFERENCE)?;
    problem.reference = Some(reference.clone());
    let accepted = Requirement::one_of(VerdictSet::of(&[Verdict::Ac]));
    let correct = Submission::declared(REFERENCE, reference, accepted.into());
    problem.submissions.push(correct);
    for solution in info.items_at("solutions") {
        let submission = reader.submission(solution)?;
        if submission.name != REFERENCE {
            problem.submissions.push(submission);
        }
    }
    for tests in info.items_at("tests") {
        reader.add_cases(&mut problem, tests)?;
    }
    if let Some(hashes) = package.settings("hash.json", Syntax::Json)? {
        problem.digests = Some(digests(&hashes, &problem.cases)?);
    }
    Ok(problem)
}

/// Reads `hash.json`, which must list the input and the answer of each case, and nothing else.
fn digests(hashes: &Node, cases: &[Case]) -> Result<BTreeMap<String, String>> {
    let mut digests = BTreeMap::new();
    for (name, digest) in hashes.entries()? {
        digests.insert(name.text()?.to_owned(), digest.text()?.to_owned());
    }
    let files = |case: &Case| ["in", "out"].map(|it| format!("{}.{it}", case.name));
    let made = BTreeSet::from_iter(cases.iter().flat_map(files));
    let listed = BTreeSet::from_iter(digests.keys().cloned());
    match made.symmetric_difference(&listed).next() {
        Some(name) => Err(hashes.error(format!(
            "hash.json and info.toml disagree on whether there is a {name}"
        ))),
        None => Ok(digests),
    }
}

struct LibraryProblem<'a> {
    package: &'a Package,
    /// `params.h`, which the problem's C++ programs include.
    params: ExtraFile,
    /// The folder of headers, such as `testlib.h`, that all problems of the repository share.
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

    fn submission(&self, solution: &Node) -> Result<Submission> {
        let name = format!("sol/{}", solution.need("name")?.text()?);
        let mut program = self.program("solution", &name)?;
        if solution.is_set("function")? {
            let grader = self.package.need("grader", "grader/grader.cpp")?;
            program.extras.push(extra("grader.cpp", &grader)?);
            program.include_dirs.push(self.package.root.join("grader"));
        }
        Ok(Submission::declared(name, program, expectation(solution)?))
    }

    /// Adds the cases of one `[[tests]]` entry. It names either numbered `.in` files, or a
    /// generator that is run with each case's index as its seed.
    fn add_cases(&self, problem: &mut Problem, tests: &Node) -> Result<()> {
        let file = tests.need("name")?.text()?;
        let count = |text: &str| {
            text.parse::<u16>()
                .map_err(|_| format!("`{text}` is not a number of cases"))
        };
        let count = tests.need("number")?.parsed(count)?;
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let rule = problem.rules.len();
        let options = Arc::default();
        if extension != "in" {
            let recipe = Recipe::Printed {
                program: self.program("generator", &format!("gen/{file}"))?,
                args: vec![vec!["{seed}".to_owned()]],
            };
            let name = stem.to_owned();
            problem.rules.push(Rule { name, recipe });
        }
        for index in 0..count {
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

/// The verdicts that a `[[solutions]]` entry allows, and the one that it requires, if any.
fn expectation(solution: &Node) -> Result<Expectation> {
    let expect = solution.choice_at("expect", &VERDICTS)?;
    // The format has no memory limit, so there a solution that needs too much just crashes.
    let widened = |verdict| match verdict {
        Verdict::Re => vec![Verdict::Re, Verdict::Mle],
        other => vec![other],
    };
    let allowed = [
        Some(Verdict::Ac),
        expect,
        solution.is_set("allow_wa")?.then_some(Verdict::Wa),
        solution.is_set("allow_re")?.then_some(Verdict::Re),
        solution.is_set("allow_tle")?.then_some(Verdict::Tle),
    ];
    let required = expect.filter(|verdict| *verdict != Verdict::Ac);
    Ok(Expectation::from(Requirement {
        permitted: VerdictSet::from_iter(allowed.into_iter().flatten().flat_map(widened)),
        required: required.into_iter().flat_map(widened).collect(),
        ..Requirement::default()
    }))
}

/// Finds the repository's `common/`. It lies above the problem's folder, so it is sought upwards.
fn common_folder(root: &Path) -> Option<PathBuf> {
    let mut folders = root.ancestors().take(4).map(|folder| folder.join("common"));
    folders.find(|folder| !folder.is_symlink() && folder.join("testlib.h").is_file())
}

/// Makes `params.h`, which has a `#define` for each entry of `[params]`.
fn params_header(package: &Package, info: &Node) -> Result<ExtraFile> {
    let mut header = String::new();
    for (name, node) in info.entries_at("params")? {
        let name = name.text()?;
        let text = node.text().unwrap_or_default();
        let value = match text.parse() {
            _ if node.is_quoted() => format!("\"{text}\""),
            Ok(toml::Value::Integer(number)) => format!("(long long){number}"),
            Ok(toml::Value::Float(number)) => format!("{number:?}"),
            _ => return Err(node.error(format!("`{name}` is neither a number nor a string"))),
        };
        header += &format!("#define {name} {value}\n");
    }
    Ok(ExtraFile {
        path: package.root.join("params.h"),
        contents: header.into_bytes(),
        compiled: false,
    })
}
