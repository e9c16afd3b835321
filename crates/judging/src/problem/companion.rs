//! Reads the JSON in which the browser extension Competitive Companion sends a problem. The editor
//! plug-in cph stores the same JSON in `.prob` files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::plain;
use super::settings::{Node, SettingsFile, Syntax};
use super::{CheckerConfig, CheckerProtocol, NamedFiles, Problem, Submission, tree, values};
use judge_exec::data::{Data, decode};
use judge_exec::error::{Context, Error, Result};
use judge_exec::program::Program;
use judge_exec::store::{Key, Section, Store};
use judge_exec::verdict::{Expectation, Verdict, parse_duration, parse_size};

/// Where `receive` puts the samples of an interactive problem, which would be wrong as cases.
pub const DIALOGUES: &str = "dialogues";
/// Where cph keeps a `.prob` file for each source in a folder.
const CPH_FOLDER: &str = ".cph";

/// The keys that change no verdict.
#[rustfmt::skip]
const HARMLESS: [&str; 9] = [
    "testType", "languages", "srcPath", "local", "tests/id", "input/type", "input/pattern",
    "output/type", "output/pattern",
];

/// One problem, as the extension's JSON gives it.
#[derive(Debug)]
pub struct Task {
    pub name: String,
    pub group: String,
    pub url: String,
    pub interactive: bool,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MiB.
    memory_limit: Option<f64>,
    /// Pairs of an input and its answer.
    tests: Vec<(String, String)>,
    input_file: Option<String>,
    output_file: Option<String>,
    pub batch: Option<SentProblems>,
    /// The path of the script that cph judges with.
    checker: Option<String>,
    /// The first key that is neither understood nor harmless.
    pub unread: Option<Error>,
}

/// The batch of problems that one click sends, each in its own request. `size` counts them.
#[derive(Debug)]
pub struct SentProblems {
    pub id: String,
    pub size: usize,
}

impl Task {
    pub fn of_request(body: &[u8]) -> Result<Self> {
        Self::read(SettingsFile::new("the request", &decode(body)?))
    }

    fn read(file: SettingsFile) -> Result<Self> {
        let root = Syntax::Json.parse(file)?;
        root.ignore(&HARMLESS);
        let sample = |test: &Node| {
            let input = test.need("input")?.text()?.to_owned();
            Ok((input, test.text_at("output")?.unwrap_or_default()))
        };
        let batch = |batch: &Node| {
            Ok::<_, Error>(SentProblems {
                id: batch.need("id")?.text()?.to_owned(),
                size: batch.need("size")?.number()? as usize,
            })
        };
        let name = root.need("name")?.text()?.to_owned();
        let tests = root.need("tests")?.items();
        let checker = root.text_at("customCheckerPath")?;
        Ok(Self {
            name,
            group: root.text_at("group")?.unwrap_or_default(),
            url: root.text_at("url")?.unwrap_or_default(),
            interactive: root.is_set("interactive")?,
            time_limit: root.parsed_at("timeLimit", values::number)?,
            memory_limit: root.parsed_at("memoryLimit", values::number)?,
            tests: tests.iter().map(sample).collect::<Result<_>>()?,
            input_file: root.text_at("input.fileName")?,
            output_file: root.text_at("output.fileName")?,
            batch: root.get("batch").map(batch).transpose()?,
            checker: checker.filter(|it| !it.trim().is_empty()),
            unread: root.refuse_unread().err(),
        })
    }

    pub fn time_limit(&self) -> Option<Duration> {
        parse_duration(&format!("{}ms", self.time_limit?.ceil())).ok()
    }

    pub fn memory_limit(&self) -> Option<u64> {
        parse_size(&format!("{}MiB", self.memory_limit?.ceil())).ok()
    }

    /// The files that solutions open by name. A name that is a path is left out, with a warning.
    pub fn named_files(&self, warnings: &mut Vec<Error>) -> NamedFiles {
        let mut checked = |name: &Option<String>| {
            let name = values::file_name(name.as_ref()?);
            let warn = |why| warnings.push(Error::new(format!("{why}, and is ignored")));
            name.map_err(warn).ok()
        };
        NamedFiles {
            input: checked(&self.input_file),
            output: checked(&self.output_file),
            only: false,
        }
    }

    pub fn samples(&self) -> usize {
        self.tests.len()
    }

    /// Writes the samples into a new folder. One with no output gets no answer file, unless
    /// there is a checker, which needs none.
    pub fn write_samples(&self, folder: &Path) -> Result<()> {
        write_samples(&self.tests, folder, self.checker.is_some())
    }
}

/// Writes pairs of an input and its answer from a web page into a new folder.
pub(super) fn write_samples(
    samples: &[(String, String)],
    folder: &Path,
    keeps_empty_answers: bool,
) -> Result<()> {
    fs::create_dir(folder).on_path("make", folder)?;
    for (number, (input, output)) in (1..).zip(samples) {
        let answer = (!output.is_empty() || keeps_empty_answers).then_some(("ans", output));
        for (extension, text) in [("in", input)].into_iter().chain(answer) {
            let path = folder.join(format!("{number}.{extension}"));
            // Pages show spaces as no-break spaces, which no program would skip.
            let text = text.replace('\u{a0}', " ");
            // Normalise the line ends, and add a final newline.
            let mended = Data::from(text.as_str()).mended();
            mended.on_path("write", &path)?.save(&path)?;
        }
    }
    Ok(())
}

/// A warning for a folder in which `receive` has put dialogues, and which has no interactor yet.
pub(super) fn missing_interactor(problem: &Problem) -> Option<Error> {
    let is_missing = problem.interactor.is_none() && problem.root.join(DIALOGUES).is_dir();
    is_missing.then(|| {
        let help = "name one with --interactor or in judge.toml, and put its inputs into tests/";
        Error::new("the problem is interactive, so it needs an interactor").help(help)
    })
}

pub fn is_prob(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "prob") && path.is_file()
}

/// Reads a `.prob` file, and gives its checker to `problem`. Returns its task, and a folder of the
/// cache with its cases.
pub fn unpack(problem: &mut Problem, path: &Path) -> Result<(Task, PathBuf)> {
    let file = SettingsFile::read(path)?;
    let key = Key::new("cph cases").with(&*file.text);
    let mut task = Task::read(file)?;
    task.unread.take().map_or(Ok(()), Err)?;
    if task.interactive {
        task.tests.clear();
        let warning = Error::new("the problem is interactive, so its samples are no cases");
        let help = "write an interactor, and name it with --interactor and its inputs with --cases";
        problem.warnings.push(warning.in_file(path).help(help));
    }
    if let Some(checker) = &task.checker {
        let checker = tree::existing(&problem.root, checker.trim());
        let checker = checker.map_err(|error| error.during("its checker").in_file(path))?;
        // cph gives it the input and the output, and takes any exit status but 0 for a rejection.
        problem.checker = CheckerConfig::Programs(vec![Program::at(checker)], CheckerProtocol::Oj);
    }
    let fill = |entry: &Path| task.write_samples(&entry.join("cases"));
    let entry = Store::open()?.find_or_insert(Section::Packages, key, fill)?;
    Ok((task, entry.join("cases")))
}

/// The `.prob` file of each source in `root` that cph has cases for, by the source's name.
pub fn cph_sources(root: &Path) -> BTreeMap<String, PathBuf> {
    let listed = fs::read_dir(root.join(CPH_FOLDER)).into_iter().flatten();
    let mut files = Vec::from_iter(listed.flatten().map(|it| it.path()));
    files.retain(|path| is_prob(path));
    // The name is `SOURCE_HASH.prob`. A folder that was moved has several, and the newest counts.
    files.sort_by_key(|it| it.metadata().and_then(|it| it.modified()).ok());
    BTreeMap::from_iter(files.into_iter().filter_map(|path| {
        let name = tree::file_name(&path);
        let (source, _) = name.trim_start_matches('.').rsplit_once('_')?;
        let has_source = root.join(source).is_file();
        has_source.then(|| (source.to_owned(), path))
    }))
}

/// The problem of the `.prob` file at `path`, with `source` as its submission.
pub fn cph_problem(root: &Path, source: &str, path: &Path) -> Result<Problem> {
    let mut problem = Problem::new(source, root);
    let (task, cases) = unpack(&mut problem, path)?;
    plain::list(&cases, None)?.give_to(&mut problem);
    // With a checker, cph does not use the outputs, and so they may be anything.
    problem.verify_answers = task.checker.is_none();
    problem.limits.time = task.time_limit().unwrap_or(problem.limits.time);
    problem.limits.memory = task.memory_limit().unwrap_or(problem.limits.memory);
    problem.files = task.named_files(&mut problem.warnings);
    let program = Program::at(root.join(source));
    let submission = Submission::declared(source, program, Expectation::verdict(Verdict::Ac));
    problem.submissions.push(submission);
    Ok(problem)
}
