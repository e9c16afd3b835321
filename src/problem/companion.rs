//! A problem as the browser extension Competitive Companion sends it, and as cph keeps it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::plain::{self, FolderSearch};
use super::{NamedFiles, Problem, Submission, tree, values};
use crate::data::{Data, read_document};
use crate::error::{Context, Error, Result};
use crate::program::Program;
use crate::store::{Key, Section, Store};
use crate::verdict::{Expectation, Verdict, parse_duration, parse_size};

/// Where cph keeps a `.prob` file for each source in a folder.
const CPH_FOLDER: &str = ".cph";

/// The extension's JSON document.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub name: String,
    #[serde(default)]
    pub group: String,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub interactive: bool,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MiB.
    memory_limit: Option<f64>,
    tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<SentProblems>,
}

#[derive(Debug, Deserialize)]
struct Sample {
    input: String,
    #[serde(default)]
    output: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    file_name: Option<String>,
}

/// The problems that one click sends.
#[derive(Debug, Deserialize)]
pub struct SentProblems {
    pub id: String,
    pub size: usize,
}

impl Task {
    pub fn time_limit(&self) -> Option<Duration> {
        parse_duration(&format!("{}ms", self.time_limit?.ceil())).ok()
    }

    pub fn memory_limit(&self) -> Option<u64> {
        parse_size(&format!("{}MiB", self.memory_limit?.ceil())).ok()
    }

    /// The files that solutions open by name. A name that is a path is left out, with a warning.
    pub fn named_files(&self, warnings: &mut Vec<Error>) -> NamedFiles {
        let mut name = |stream: &Option<Stream>| {
            let name = values::file_name(stream.as_ref()?.file_name.as_ref()?);
            name.map_err(|it| warnings.push(Error::new(format!("{it}, and is ignored"))))
                .ok()
        };
        let (input, output) = (name(&self.input), name(&self.output));
        NamedFiles {
            input,
            output,
            ..NamedFiles::default()
        }
    }

    pub fn samples(&self) -> usize {
        self.tests.len()
    }

    /// Writes the samples into a new folder. One with no output gets no answer file.
    pub fn write_samples(&self, folder: &Path) -> Result<()> {
        fs::create_dir(folder).on_path("make", folder)?;
        for (number, sample) in (1..).zip(&self.tests) {
            let answer = Some(("ans", &sample.output)).filter(|it| !it.1.is_empty());
            for (extension, text) in [("in", &sample.input)].into_iter().chain(answer) {
                let path = folder.join(format!("{number}.{extension}"));
                Data::from(text.as_str())
                    .mended()
                    .on_path("write", &path)?
                    .save(&path)?;
            }
        }
        Ok(())
    }
}

pub fn is_prob(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "prob") && path.is_file()
}

/// Reads a `.prob` file, and puts its cases into a folder of the cache.
pub fn unpack(path: &Path) -> Result<(Task, PathBuf)> {
    let text = read_document(path)?;
    let task: Task = serde_json::from_str(&text).map_err(|cause| {
        Error::new(cause.to_string())
            .in_file(path)
            .at_line(cause.line())
    })?;
    let fill = |entry: &Path| task.write_samples(&entry.join("cases"));
    let entry =
        Store::open()?.find_or_insert(Section::Packages, Key::new("prob").with(&text), fill)?;
    Ok((task, entry.join("cases")))
}

/// A problem for each source in `root` that cph has cases for, with that source as its submission.
pub fn cph_problems(root: &Path) -> Result<Vec<Problem>> {
    let listed = fs::read_dir(root.join(CPH_FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let mut files = Vec::from_iter(listed.map(|it| it.path()).filter(|it| is_prob(it)));
    // The name is `SOURCE_HASH.prob`. A folder that was moved has several, and the newest counts.
    files.sort_by_key(|it| it.metadata().and_then(|it| it.modified()).ok());
    let by_source = BTreeMap::from_iter(files.iter().filter_map(|path| {
        let name = tree::file_name(path);
        let (source, _) = name.trim_start_matches('.').rsplit_once('_')?;
        root.join(source)
            .is_file()
            .then(|| (source.to_owned(), path))
    }));
    let load = |(source, path): (String, &PathBuf)| {
        let (task, cases) = unpack(path)?;
        let mut problem = plain::load(&source, &cases, FolderSearch::Everywhere)?;
        // What is written to the cache would be lost.
        (problem.root, problem.cases_dir) = (root.to_owned(), None);
        problem.limits.time = task.time_limit().unwrap_or(problem.limits.time);
        problem.limits.memory = task.memory_limit().unwrap_or(problem.limits.memory);
        problem.files = task.named_files(&mut problem.warnings);
        let (program, expectation) = (
            Program::at(root.join(&source)),
            Expectation::verdict(Verdict::Ac),
        );
        problem
            .submissions
            .push(Submission::declared(source, program, expectation));
        Ok(problem)
    };
    by_source.into_iter().map(load).collect()
}
