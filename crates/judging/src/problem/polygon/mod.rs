//! The loader of Codeforces Polygon's packages (`problem.xml`). A full package has all its tests as
//! files, and a standard one leaves them to its generators and its main solution.

mod groups;
mod testset;

use std::collections::BTreeSet;
use std::path::Path;

use super::package::{Package, extra, unsupported};
use super::settings::{Node, Syntax, choose, unknown};
use super::sources::mentions;
use super::{
    CheckerConfig, CheckerProtocol, Interactor, InteractorProtocol, Problem, Submission, Validator,
    ValidatorProtocol, tree, values,
};
use judge_exec::error::{Error, Result};
use judge_exec::program::Program;
use judge_exec::verdict::{CaseSet, Expectation, Requirement, Verdict, VerdictSet};

/// The standard checkers that are built in. Any other is compiled from the package's source.
#[rustfmt::skip]
const STANDARD_CHECKERS: [&str; 16] = [
    "wcmp", "lcmp", "fcmp", "ncmp", "uncmp", "hcmp", "rcmp4", "rcmp6", "rcmp9", "yesno", "nyesno",
    "icmp", "dcmp", "acmp", "rcmp", "rncmp",
];

/// The parts of `problem.xml` that may go unread: statements, Polygon's own bookkeeping, and
/// binaries for Windows. A generator in `executables` is read once a test needs it.
#[rustfmt::skip]
const HARMLESS: [&str; 28] = [
    "short-name", "revision", "url", "names", "statements", "tutorials", "documents", "materials",
    "properties", "stresses", "tags", "judging/cpu-name", "judging/cpu-speed", "files/attachments",
    "files/executables", "files/resources/file/type", "files/resources/file/stages",
    "files/resources/file/main", "assets/checker/binary", "assets/checker/copy",
    "assets/interactor/binary", "assets/interactor/copy", "assets/validator/binary",
    "assets/validators/validator/binary", "assets/validators/validator/copy",
    "assets/solutions/solution/binary", "assets/solutions/solution/note", "assets/programs",
];

/// Prefixes of a source's `type`, each with judge's language. Other sources go by their extension.
const LANGUAGES: [(&str, &str); 7] = [
    ("cpp.", "cpp"),
    ("c.", "c"),
    ("java", "java"),
    ("python.3", "python3"),
    ("python.pypy3", "python3"),
    ("python.2", "python2"),
    ("python.pypy2", "python2"),
];

pub fn load(package: &Package) -> Result<Problem> {
    let root = &package.need_settings("problem.xml", Syntax::Xml)?;
    root.ignore(&HARMLESS);
    let reader = PolygonPackage {
        package,
        root,
        checker_reads_group: checker_reads_group(package, root),
    };
    let mut problem = package.problem();
    let judging = root.need("judging")?;
    let named = |key| judging.parsed_at(key, values::file_name);
    problem.files.input = named("input-file")?.filter(|name| name != "stdin");
    problem.files.output = named("output-file")?.filter(|name| name != "stdout");
    problem.files.only = true;
    if let Some(scorer) = root.get("assets.scorer") {
        return Err(scorer.locate(unsupported("a scorer")));
    }
    reader.read_metadata(&mut problem);
    problem.passes = judging.parsed_at("run-count", values::passes)?.unwrap_or(1);
    reader.read_checker(&mut problem)?;
    reader.read_validators(&mut problem)?;
    reader.read_graders(&mut problem)?;
    reader.read_solutions(&mut problem)?;
    reader.read_testset(&mut problem, judging)?;
    reader.read_extra_tags(&mut problem)?;
    Ok(problem)
}

struct PolygonPackage<'a> {
    package: &'a Package,
    root: &'a Node,
    checker_reads_group: bool,
}

/// Whether the checker asks for its test's group or testset. Other checkers are not given those
/// arguments, since an old testlib takes any further argument for a mistake.
fn checker_reads_group(package: &Package, root: &Node) -> bool {
    let path = root.attribute("assets.checker.source.path");
    let signs = ["checker.group", "checker.testset", "--group", "--testset"];
    let path = path.and_then(|path| package.find(path).ok()?);
    path.is_some_and(|path| signs.iter().any(|sign| mentions(&path, sign)))
}

impl PolygonPackage<'_> {
    /// The program whose `<source>` lies in `element`. `role` names it in errors, as in "checker".
    fn program(&self, role: &str, element: &Node) -> Result<Program> {
        let source = element.need("source")?;
        let path = self.package.need(role, source.need_attribute("path")?);
        let kind = source.attribute("type").unwrap_or_default();
        let language = LANGUAGES.iter().find(|(start, _)| kind.starts_with(start));
        let path = path.map_err(|error| source.locate(error))?;
        let changed = self.package.changed_language(&path);
        let mut program = Program::at(path);
        let mut usual = language.map(|(_, code)| *code);
        if kind.starts_with("python.pypy3") && values::is_command(Path::new("/"), "pypy3") {
            usual = Some("pypy3");
        }
        program.language = changed.or(usual.map(String::from));
        program.flags = compiler_flags(kind);
        program.include_dirs.extend(self.package.find("files")?);
        Ok(program)
    }

    /// Takes the English title and statement, or else the first.
    fn read_metadata(&self, problem: &mut Problem) {
        let preferred = |path| {
            let rank = |it: &&Node| {
                let is_tex = it.attribute("type") == Some("application/x-tex");
                (it.attribute("language") != Some("english"), !is_tex)
            };
            self.root.all(path).into_iter().min_by_key(rank)
        };
        let title = preferred("names/name").and_then(|it| it.attribute("value"));
        problem.metadata.title = title.map(String::from);
        let path = preferred("statements/statement").and_then(|it| it.attribute("path"));
        // Its pictures lie beside it.
        if let Some((folder, _)) = path.and_then(|path| path.rsplit_once('/')) {
            self.package.find_statement(&[folder], problem);
        }
    }

    fn read_checker(&self, problem: &mut Problem) -> Result<()> {
        let checker = self.root.get("assets.checker");
        if let Some(element) = self.root.get("assets.interactor") {
            problem.interactor = Some(Interactor {
                program: self.program("interactor", element)?,
                protocol: InteractorProtocol::Testlib,
                checked: checker.is_some(),
                passes: Some(element.all("runs/run").len().max(1)),
            });
        }
        let Some(checker) = checker else {
            if problem.interactor.is_some() {
                return Ok(());
            }
            let help = "choose a checker in Polygon, and build the package again";
            return Err(self.root.error("the package names no checker").help(help));
        };
        checker.choice_at("type", &[("testlib", ())])?;
        let name = checker.attribute("name").unwrap_or_default();
        let is_named = |it: &&str| name == format!("std::{it}.cpp");
        problem.checker = match STANDARD_CHECKERS.into_iter().find(is_named) {
            Some(name) => {
                checker.ignore(&["source"]);
                CheckerConfig::builtin(&format!("testlib:{name}"))?
            }
            None => CheckerConfig::Programs(
                vec![self.program("checker", checker)?],
                CheckerProtocol::Testlib,
            ),
        };
        self.read_self_tests(problem, checker)
    }

    fn read_validators(&self, problem: &mut Problem) -> Result<()> {
        let elements =
            ["assets/validators/validator", "assets/validator"].map(|it| self.root.all(it));
        for element in elements.concat() {
            // No verdict depends on a validator, so the package loads even if one cannot be used.
            match self.program("validator", element) {
                Err(error) => {
                    problem.unchecked.push(error);
                    element.ignore(&["testset"]);
                }
                Ok(program) => {
                    let protocol = ValidatorProtocol::Testlib;
                    problem.validators.push(Validator::new(program, protocol));
                    self.read_self_tests(problem, element)?;
                }
            }
        }
        Ok(())
    }

    /// Reads the resource files that are built together with each solution, such as a grader.
    fn read_graders(&self, problem: &mut Problem) -> Result<()> {
        for file in self.root.all("files/resources/file") {
            let assets = [file.all("assets/asset"), file.all("asset")].concat();
            let mut is_grader = false;
            for asset in assets {
                is_grader |= asset.need_attribute("name")? == "solution";
            }
            let path = file.need_attribute("path")?;
            let types = match file.attribute("for-types") {
                Some(types) if is_grader => types,
                _ => continue,
            };
            let path = self.package.need("grader", path)?;
            let grader = extra(&tree::file_name(&path), &path)?;
            let languages = languages_for(types);
            if languages.is_empty() {
                problem.attachments.add_by_extension(grader.clone());
            }
            for language in languages {
                problem.attachments.add(Some(language), grader.clone());
            }
        }
        for bundle in &mut problem.attachments.bundles {
            bundle.module = Some("solution".to_owned());
        }
        Ok(())
    }

    fn read_solutions(&self, problem: &mut Problem) -> Result<()> {
        for element in self.root.all("assets/solutions/solution") {
            let tag = element.need_attribute("tag")?;
            if tag == "do-not-run" {
                element.ignore_all();
                continue;
            }
            let program = self.program("solution", element)?;
            let program = problem.attachments.attach(program);
            if tag == "main" && problem.reference.replace(program.clone()).is_some() {
                return Err(element.error("a second solution is tagged `main`"));
            }
            let name = element.need("source")?.need_attribute("path")?;
            let expectation =
                Expectation::from(requirement(tag).map_err(|error| element.locate(error))?);
            let submission = Submission::declared(name, program, expectation);
            problem.submissions.push(submission);
        }
        Ok(())
    }

    /// Adds what is expected of solutions on single groups. To be called once there are cases.
    fn read_extra_tags(&self, problem: &mut Problem) -> Result<()> {
        let mut elements = self.root.all("assets/solutions/solution");
        elements.retain(|it| it.attribute("tag") != Some("do-not-run"));
        let cases = &problem.cases;
        let groups = Vec::from_iter(cases.iter().filter_map(|it| it.options.group.as_deref()));
        for (element, submission) in elements.iter().zip(&mut problem.submissions) {
            for extra in element.all("extra-tags/extra-tag") {
                let tag = extra.need_attribute("tag")?;
                let group = extra.attribute("group");
                if extra.attribute("testset").is_some_and(|it| it != "tests") || tag == "do-not-run"
                {
                    continue;
                }
                if let Some(name) = group.filter(|it| !groups.contains(it)) {
                    return Err(extra.locate(unknown("group", name, &groups)));
                }
                let own = cases
                    .iter()
                    .filter(|it| group.is_none() || it.options.group.as_deref() == group);
                let mut demand = requirement(tag).map_err(|error| extra.locate(error))?;
                demand.scope = Some(CaseSet {
                    label: group.unwrap_or("tests").to_owned(),
                    cases: own.map(|it| it.name.to_string()).collect(),
                });
                submission.expectation.demands.push(demand);
            }
        }
        Ok(())
    }
}

/// The languages that a resource's `for-types` covers, such as `cpp.*;java11`.
fn languages_for(types: &str) -> BTreeSet<&'static str> {
    let mut languages = BTreeSet::new();
    for kind in types.split([';', ',', ' ']).filter(|it| !it.is_empty()) {
        let start = kind.trim_end_matches('*');
        for (own, code) in LANGUAGES {
            if own.starts_with(start) || start.starts_with(own) {
                languages.insert(code);
            }
        }
    }
    languages
}

/// The flags that make GCC here behave as the compiler of that `type` did for the author.
fn compiler_flags(kind: &str) -> Vec<String> {
    let version = kind.rsplit_once("g++").map(|(_, version)| version);
    let standard = version.filter(|it| ["11", "14", "17", "23"].contains(it));
    let mut flags = Vec::from_iter(standard.map(|it| format!("-std=gnu++{it}")));
    // The 32-bit compilers compute in the x87's 80 bits, and authors' solutions come to rely on it.
    let is_32_bit = kind.starts_with("cpp.g++") || kind == "c.gcc";
    if is_32_bit && cfg!(target_arch = "x86_64") {
        flags.push("-mfpmath=387".to_owned());
    }
    flags
}

/// What a solution's tag expects of it.
fn requirement(tag: &str) -> Result<Requirement, Error> {
    use Verdict::{Ac, Mle, Ole, Re, Tle, Wa};
    let verdicts: [(&str, &[Verdict]); 10] = [
        ("main", &[Ac]),
        ("accepted", &[Ac]),
        ("wrong-answer", &[Wa]),
        ("presentation-error", &[Wa]),
        ("time-limit-exceeded", &[Tle]),
        ("memory-limit-exceeded", &[Mle]),
        ("time-limit-exceeded-or-accepted", &[Ac, Tle]),
        ("time-limit-exceeded-or-memory-limit-exceeded", &[Tle, Mle]),
        ("rejected", &[Wa, Tle, Mle, Ole, Re]),
        ("failed", &[Wa, Tle, Mle, Ole, Re]),
    ];
    Ok(Requirement::one_of(VerdictSet::of(choose(tag, &verdicts)?)))
}
