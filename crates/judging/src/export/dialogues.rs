//! Finds or records the dialogues that show the samples of an interactive or multi-pass problem.
//!
//! A dialogue is in the form of Kattis's `.interaction` files. A line starts with `<` if the
//! solution reads it, and with `>` if the solution prints it. A line `---` parts two passes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Export;
use crate::problem::{InputSource, Metadata};
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};
use judge_exec::verdict::Verdict;

pub const EXTENSION: &str = "interaction";
const NEW_PASS: &str = "---";

impl Export<'_> {
    /// Whether the format has a use for dialogues in this problem.
    fn has_dialogues(&self) -> bool {
        self.problem.interactor.is_some() || self.problem.passes > 1
    }

    /// The dialogue that the setter wrote beside the input of case `index`, if there is one.
    pub(super) fn written_dialogue(&self, index: usize) -> Result<Option<String>> {
        let name = &self.suite.cases[index].name;
        let case = self.problem.cases.iter().find(|it| it.name == *name);
        let Some(InputSource::File(input)) = case.map(|it| &it.input) else {
            return Ok(None);
        };
        let path = input.with_extension(EXTENSION);
        if !self.has_dialogues() || !path.is_file() {
            return Ok(None);
        }
        self.read_dialogue(&path).map(Some)
    }

    /// The files of the sample dialogues that belong to no case. They lie among the cases or in
    /// `sample/` there, and are named as samples are.
    pub(super) fn dialogues_without_case(&self) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        if !self.has_dialogues() {
            return found;
        }
        // Each folder to search, with the folder that the names of cases start from.
        let mut folders = BTreeSet::new();
        let mut owned = BTreeSet::new();
        for case in &self.problem.cases {
            if let InputSource::File(input) = &case.input
                && let Some(root) = input.ancestors().nth(case.name.split('/').count())
            {
                owned.insert(input.with_extension(EXTENSION));
                folders.insert((root.join("sample"), root));
                folders.extend(input.parent().map(|parent| (parent.to_owned(), root)));
            }
        }
        for (folder, root) in folders {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                let name = path.strip_prefix(root).unwrap_or(&path).with_extension("");
                if path.extension().is_some_and(|it| it == EXTENSION)
                    && Metadata::default().is_sample(&name.to_string_lossy())
                    && !owned.contains(&path)
                {
                    found.insert(path);
                }
            }
        }
        found
    }

    /// Reads a dialogue, and fails on a line that the format's tools would refuse.
    pub(super) fn read_dialogue(&self, path: &Path) -> Result<String> {
        let mut dialogue = String::new();
        let text = read_document(path)?;
        for (line, number) in text.trim_end_matches(['\r', '\n']).lines().zip(1..) {
            let parts_passes = line == NEW_PASS && self.problem.passes > 1;
            if !line.starts_with(['<', '>']) && !parts_passes {
                let error = Error::new(format!("line {number} starts with neither `<` nor `>`"));
                let help = "put `<` before what the solution reads, and `>` before what it prints";
                return Err(error.in_file(path).help(help));
            }
            dialogue += &format!("{line}\n");
        }
        Ok(dialogue)
    }

    /// The interactor's dialogue on case `index` with the reference, or else with another accepted
    /// solution. The inner error says why there is none.
    pub(super) fn recorded_dialogue(&self, index: usize) -> Result<Result<String, &'static str>> {
        let case = &self.suite.cases[index];
        let submissions = self.problem.submissions.iter();
        let accepted = submissions.filter(|it| it.expectation.passes_all());
        let programs = self.problem.reference.iter();
        for program in programs.chain(accepted.map(|it| &it.program)) {
            let Ok(solution) = self.harness.build("solution", program) else {
                continue;
            };
            let trial = self.harness.trial(&case.input, &case.options);
            let judged = self.harness.judge(&solution, trial, &case.answer)?;
            if judged.ruling.verdict == Verdict::Ac
                && let Some(transcript) = judged.attempt.transcript
            {
                if transcript.truncated {
                    return Ok(Err("its dialogue is too long for a statement"));
                }
                return Ok(Ok(from_transcript(&transcript.text)));
            }
        }
        Ok(Err("no accepted solution could show its dialogue"))
    }
}

/// A transcript has a space after each mark, and a heading before each pass.
fn from_transcript(transcript: &str) -> String {
    let mut dialogue = String::new();
    for line in transcript.lines() {
        match line.split_once(' ') {
            Some((NEW_PASS, _)) if dialogue.is_empty() => {}
            Some((NEW_PASS, _)) => dialogue += &format!("{NEW_PASS}\n"),
            _ => dialogue += &format!("{}\n", line.replacen(' ', "", 1)),
        }
    }
    dialogue
}

/// What one side says in `dialogue`. `mark` is the character that starts its lines.
pub fn said_by(mark: char, dialogue: &str) -> String {
    let lines = dialogue.split_inclusive('\n');
    lines.filter_map(|line| line.strip_prefix(mark)).collect()
}
