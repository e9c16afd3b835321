//! Reads the `<testset>` elements of a Polygon package: the problem's limits, tests and generators,
//! and the tests of its validators and its checker.

use std::path::Path;
use std::sync::Arc;

use super::{PolygonPackage, groups};
use crate::problem::generator_files::GeneratorFiles;
use crate::problem::settings::{Node, unknown};
use crate::problem::{
    Case, CaseOptions, InputSource, Problem, Recipe, SelfTest, SelfTestKind, tree,
};
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{parse_duration, parse_size};

/// A test is generated if it has a `cmd`, whatever its `method` says.
const HARMLESS_IN_TEST: [&str; 3] = ["method", "description", "index"];

/// What a test may expect of a validator (the first two) or of the checker.
const SELF_TEST_VERDICTS: [&str; 6] = [
    "valid",
    "invalid",
    "ok",
    "wrong-answer",
    "presentation-error",
    "crashed",
];

impl PolygonPackage<'_> {
    pub(super) fn read_testset(&self, problem: &mut Problem, judging: &Node) -> Result<()> {
        let mut testsets = judging.all("testset");
        testsets.sort_by_key(|testset| testset.attribute("name") != Some("tests"));
        judging.need("testset")?;
        let testset = testsets[0];
        for other in &testsets[1..] {
            let name = other.attribute("name").unwrap_or_default();
            let warning = other.error(format!("the testset `{name}` is left out"));
            other.ignore_all();
            // Pretests decide only what is shown during a round.
            if name == "pretests" || other.all("tests/test").is_empty() {
                problem.warnings.push(warning);
            } else {
                problem.left_out.push(warning);
            }
        }
        let time = testset.need("time-limit")?;
        let memory = testset.need("memory-limit")?;
        problem.limits.time =
            parse_duration(&format!("{}ms", time.content())).map_err(|it| time.error(it))?;
        problem.limits.memory =
            parse_size(&format!("{}B", memory.content())).map_err(|it| memory.error(it))?;
        let tests = testset.all("tests/test");
        if tests.is_empty() {
            testset.ignore(&["input-path-pattern", "answer-path-pattern"]);
        }
        let count = testset.get("test-count");
        if let Some(count) = count.filter(|it| it.content() != tests.len().to_string()) {
            return Err(count.error(format!("the testset lists {} tests", tests.len())));
        }
        for (test, number) in tests.iter().zip(1..) {
            let case = self.case(problem, testset, test, number);
            problem.cases.push(case.map_err(|it| test.locate(it))?);
        }
        problem.scoring = groups::read(judging, testset, &mut problem.cases)?;
        let cases = tests.iter().zip(&problem.cases);
        let samples = cases.filter(|(test, _)| test.attribute("sample") == Some("true"));
        problem.metadata.samples = Some(samples.map(|(_, case)| case.name.clone()).collect());
        Ok(())
    }

    fn case(
        &self,
        problem: &mut Problem,
        testset: &Node,
        test: &Node,
        number: usize,
    ) -> Result<Case> {
        let path = numbered(testset.need("input-path-pattern")?, number)?;
        test.ignore(&HARMLESS_IN_TEST);
        let pick = test.attribute("from-file");
        let input = match (self.package.find(&path)?, test.attribute("cmd")) {
            (None, Some(command)) => self.generated(problem, command, pick)?,
            _ => InputSource::File(self.package.need("input", &path)?),
        };
        let name = testset.attribute("name").unwrap_or("tests");
        let options = Arc::new(self.options(problem, name, test.attribute("group")));
        let mut case = Case::new(&tree::file_name(Path::new(&path)), input, &options);
        let answer = match testset.get("answer-path-pattern") {
            Some(pattern) => numbered(pattern, number)?,
            None => format!("{path}.a"),
        };
        case.answer = self.package.find(&answer)?;
        if case.answer.is_none() && problem.reference.is_none() {
            return Err(Error::new(format!("the answer {answer} is missing"))
                .help("fetch the full package, or tag a solution as `main`"));
        }
        Ok(case)
    }

    /// The input that a test's `cmd` prints, or writes to the file `pick`.
    fn generated(
        &self,
        problem: &mut Problem,
        command: &str,
        pick: Option<&str>,
    ) -> Result<InputSource> {
        let words = shlex::split(command);
        let mut args =
            words.unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
        let redirection = args.iter().position(|word| word == ">");
        args.truncate(redirection.unwrap_or(args.len()));
        let name = args.drain(..args.len().min(1)).next().unwrap_or_default();
        // Polygon lays the resources, which are in `files/`, beside a generator.
        let folder = self.package.root.join("files");
        let resources = GeneratorFiles {
            root: &folder,
            ..GeneratorFiles::of(self.package)
        };
        let rule = match problem.rule_named(&name) {
            Some(rule) => rule,
            None => {
                let mut program = self.program("generator", self.executable(&name)?)?;
                resources.give_mentioned(&mut program)?;
                problem.add_generator(&name, program)
            }
        };
        if let Recipe::Printed {
            program,
            args: lines,
        } = &mut problem.rules[rule].recipe
        {
            resources.give_named(program, &args)?;
            if pick.is_none() {
                // For `stress`: to a testlib generator, one more argument is another seed.
                lines.push([&args[..], &["{seed}".to_owned()]].concat());
            }
        }
        let pick = pick.map(String::from);
        Ok(InputSource::Printed { rule, args, pick })
    }

    /// The `<executable>` element of the generator `name`.
    fn executable(&self, name: &str) -> Result<&Node> {
        let mut stems = Vec::new();
        for element in self.root.all("files/executables/executable") {
            let path = Path::new(element.need("source")?.need_attribute("path")?);
            let stem = path.file_stem().and_then(|it| it.to_str()).unwrap_or("");
            if stem == name || path.ends_with(name) {
                return Ok(element);
            }
            stems.push(stem);
        }
        Err(unknown("generator", name, &stems))
    }

    /// `owner` is a validator or the checker.
    pub(super) fn read_self_tests(&self, problem: &mut Problem, owner: &Node) -> Result<()> {
        owner.ignore(&[
            "testset/name",
            "testset/test-count",
            "testset/input-path-pattern",
            "testset/output-path-pattern",
            "testset/answer-path-pattern",
        ]);
        for (test, number) in owner.all("testset/tests/test").into_iter().zip(1..) {
            test.ignore(&HARMLESS_IN_TEST);
            let file = |tag: &str| match owner.get(&format!("testset.{tag}-path-pattern")) {
                Some(pattern) => self.package.find(numbered(pattern, number)?),
                None => Ok(None),
            };
            let verdicts = SELF_TEST_VERDICTS.map(|it| (it, it));
            let verdict = test.need("verdict")?.choice(&verdicts)?;
            let testset = test.attribute("testset").unwrap_or("tests");
            let options = self.options(problem, testset, test.attribute("group"));
            let (input, kind) = match (verdict, file("input")?, file("output")?, file("answer")?) {
                ("valid" | "invalid", Some(input), ..) => (input, SelfTestKind::Input),
                ("crashed", Some(input), Some(output), Some(answer)) => {
                    (input, SelfTestKind::Crash { output, answer })
                }
                (_, Some(input), Some(output), Some(answer)) => {
                    (input, SelfTestKind::Output { output, answer })
                }
                _ => {
                    let skipped = test.error("this test is skipped, since its files are missing");
                    problem.unchecked.push(skipped);
                    continue;
                }
            };
            let passes = matches!(verdict, "valid" | "ok");
            problem.self_tests.push(SelfTest {
                input,
                kind,
                passes,
                options,
            });
        }
        Ok(())
    }

    /// A test's options. testlib's programs take its testset and its group as arguments.
    fn options(&self, problem: &Problem, testset: &str, group: Option<&str>) -> CaseOptions {
        let mut args = vec!["--testset".to_owned(), testset.to_owned()];
        let of_group = group.into_iter().flat_map(|name| ["--group", name]);
        args.extend(of_group.map(String::from));
        CaseOptions {
            group: group.map(String::from),
            checker_args: if self.checker_reads_group {
                args.clone()
            } else {
                Vec::new()
            },
            validator_args: vec![args; problem.validators.len()],
            ..CaseOptions::default()
        }
    }
}

/// What printf makes of a pattern such as `tests/%02d`.
fn numbered(pattern: &Node, number: usize) -> Result<String> {
    let fill = || {
        let (before, rest) = pattern.content().split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = usize::from(format!("0{width}").parse::<u8>().ok()?);
        Some(format!("{before}{number:0width$}{after}"))
    };
    fill().ok_or_else(|| pattern.error("expected a pattern such as tests/%02d"))
}
