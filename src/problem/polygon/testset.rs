//! A `<testset>`: limits, tests, generators and groups.

use std::path::Path;
use std::sync::Arc;

use super::Reader;
use super::xml::Element;
use crate::error::{Error, Result};
use crate::problem::document::unknown;
use crate::problem::{
    Aggregation, Case, CaseOptions, Group, InputSource, Member, Problem, Recipe, Rule, SelfTest,
    SelfTestKind, tree, values,
};
use crate::verdict::{parse_duration, parse_size};

impl Reader<'_> {
    pub(super) fn read_testset(&self, problem: &mut Problem, judging: Element) -> Result<()> {
        let mut testsets = judging.all("testset");
        testsets.sort_by_key(|testset| testset.attribute("name") != Some("tests"));
        let testset = *testsets
            .first()
            .ok_or_else(|| judging.error("<testset> is missing"))?;
        for other in &testsets[1..] {
            let name = other.attribute("name").unwrap_or_default();
            problem
                .warnings
                .push(other.error(format!("the testset `{name}` is left out")));
        }
        let (time, memory) = (testset.need("time-limit")?, testset.need("memory-limit")?);
        problem.limits.time =
            parse_duration(&format!("{}ms", time.text())).map_err(|it| time.error(it))?;
        problem.limits.memory =
            parse_size(&format!("{}B", memory.text())).map_err(|it| memory.error(it))?;
        let tests = testset.all("tests/test");
        if let Some(count) = testset
            .first("test-count")
            .filter(|it| it.text() != tests.len().to_string())
        {
            return Err(count.error(format!("the testset lists {} tests", tests.len())));
        }
        let layout = Layout::of(testset)?;
        for (test, number) in tests.iter().zip(1..) {
            let case = self.case(problem, &layout, *test, number);
            problem
                .cases
                .push(case.map_err(|error| test.locate(error))?);
        }
        problem.scoring = scoring(testset, &tests, &problem.cases)?;
        Ok(())
    }

    fn case(
        &self,
        problem: &mut Problem,
        layout: &Layout,
        test: Element,
        number: usize,
    ) -> Result<Case> {
        let path = numbered(layout.inputs, number)?;
        let input = match (self.package.find(&path)?, test.attribute("cmd")) {
            (None, Some(command)) => {
                self.generated(problem, command, test.attribute("from-file"))?
            }
            _ => InputSource::File(self.package.need("input", &path)?),
        };
        let options = options(problem, layout.name, test.attribute("group"));
        let mut case = Case::new(
            &tree::file_name(Path::new(&path)),
            input,
            &Arc::new(options),
        );
        let answer = match layout.answers {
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

    fn generated(
        &self,
        problem: &mut Problem,
        command: &str,
        pick: Option<&str>,
    ) -> Result<InputSource> {
        let words = shlex::split(command);
        let mut args =
            words.unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
        args.truncate(
            args.iter()
                .position(|word| word == ">")
                .unwrap_or(args.len()),
        );
        let name = args.drain(..args.len().min(1)).next().unwrap_or_default();
        let known = problem.rules.iter().position(|rule| rule.name == name);
        let rule = known.unwrap_or(problem.rules.len());
        if known.is_none() {
            let program = self.program("generator", self.executable(&name)?)?;
            let recipe = Recipe::Printed {
                program,
                args: Vec::new(),
            };
            problem.rules.push(Rule { name, recipe });
        }
        if let (Recipe::Printed { args: lines, .. }, None) = (&mut problem.rules[rule].recipe, pick)
        {
            // For `stress`: to a testlib generator, one more argument is another seed.
            lines.push([&args[..], &["{seed}".to_owned()]].concat());
        }
        let pick = pick.map(String::from);
        Ok(InputSource::Printed { rule, args, pick })
    }

    fn executable(&self, name: &str) -> Result<Element<'_>> {
        let mut stems = Vec::new();
        for element in self.root.all("files/executables/executable") {
            let path = Path::new(element.need("source")?.need_attribute("path")?);
            let stem = path
                .file_stem()
                .and_then(|stem| stem.to_str())
                .unwrap_or_default();
            if stem == name || path.ends_with(name) {
                return Ok(element);
            }
            stems.push(stem);
        }
        Err(unknown("generator", name, &stems))
    }

    /// `owner` is a validator or the checker.
    pub(super) fn read_self_tests(&self, problem: &mut Problem, owner: Element) -> Result<()> {
        for (test, number) in owner.all("testset/tests/test").into_iter().zip(1..) {
            let file = |tag: &str| match owner.first(&format!("testset/{tag}-path-pattern")) {
                Some(pattern) => self.package.find(numbered(pattern, number)?),
                None => Ok(None),
            };
            let kind = match (
                test.need_attribute("verdict")?,
                file("output")?,
                file("answer")?,
            ) {
                ("valid" | "invalid", ..) => SelfTestKind::Input,
                ("crashed", ..) => continue,
                (_, Some(output), Some(answer)) => SelfTestKind::Output { output, answer },
                _ => continue,
            };
            let testset = test.attribute("testset").unwrap_or("tests");
            let self_test = file("input")?.map(|input| SelfTest {
                input,
                kind,
                passes: matches!(test.attribute("verdict"), Some("valid" | "ok")),
                options: options(problem, testset, test.attribute("group")),
            });
            problem.self_tests.extend(self_test);
        }
        Ok(())
    }
}

struct Layout<'a> {
    name: &'a str,
    inputs: Element<'a>,
    answers: Option<Element<'a>>,
}

impl<'a> Layout<'a> {
    fn of(testset: Element<'a>) -> Result<Self> {
        Ok(Self {
            name: testset.attribute("name").unwrap_or("tests"),
            inputs: testset.need("input-path-pattern")?,
            answers: testset.first("answer-path-pattern"),
        })
    }
}

fn options(problem: &Problem, testset: &str, group: Option<&str>) -> CaseOptions {
    let mut args = vec!["--testset".to_owned(), testset.to_owned()];
    args.extend(
        group
            .into_iter()
            .flat_map(|name| ["--group", name])
            .map(String::from),
    );
    CaseOptions {
        group: group.map(String::from),
        validator_args: vec![args; problem.validators.len()],
        ..CaseOptions::default()
    }
}

/// What printf makes of a pattern such as `tests/%02d`.
fn numbered(pattern: Element, number: usize) -> Result<String> {
    let fill = || {
        let (before, rest) = pattern.text().split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = usize::from(format!("0{width}").parse::<u8>().ok()?);
        Some(format!("{before}{number:0width$}{after}"))
    };
    fill().ok_or_else(|| pattern.error("expected a pattern such as tests/%02d"))
}

fn scoring(testset: Element, tests: &[Element], cases: &[Case]) -> Result<Option<Group>> {
    let declared = testset.all("groups/group");
    let mut groups: Vec<(Group, f64)> = Vec::new();
    let mut members = Vec::new();
    let mut has_points = false;
    for (test, case) in tests.iter().zip(cases) {
        let points = test.parsed("points", values::number)?.unwrap_or_default();
        has_points |= points != 0.0;
        let name = Arc::clone(&case.name);
        let member = Member::Case { name, points };
        let own = test.attribute("group");
        match (
            own,
            groups.iter_mut().find(|(it, _)| Some(&*it.name) == own),
        ) {
            (None, _) => members.push(member),
            (Some(name), None) => {
                groups.push((Group::new(name, Aggregation::Sum, vec![member]), points))
            }
            (_, Some((group, total))) => {
                group.members.push(member);
                *total += points;
            }
        }
    }
    for (mut group, total) in groups {
        if let Some(element) = declared
            .iter()
            .find(|it| it.attribute("name") == Some(&group.name))
        {
            if element.attribute("points-policy") == Some("complete-group") {
                let points = element.parsed("points", values::number)?.unwrap_or(total);
                has_points |= points != 0.0;
                group.fold = Aggregation::AllOrNothing(points);
            }
            for dependency in element.all("dependencies/dependency") {
                group
                    .requires
                    .push(dependency.need_attribute("group")?.to_owned());
            }
        }
        members.push(Member::Group(group));
    }
    Ok(has_points.then(|| Group::new("", Aggregation::Sum, members)))
}
