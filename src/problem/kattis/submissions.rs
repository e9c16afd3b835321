//! `submissions/`.

use std::path::Path;

use super::Reader;
use super::expectations::{self, Rule, Terms};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::problem::attachments::language_of;
use crate::problem::tree::Entry;
use crate::problem::{Problem, Submission, TimedSubmission};
use crate::program::Program;
use crate::verdict::{CaseSet, Expectation, Verdict, VerdictSet};

/// The languages to take a reference from, the most likely to be fast and installed first.
const PREFERRED: [&str; 5] = ["cpp", "c", "rust", "java", "python3"];

struct Found {
    submission: Submission,
    witness: Option<TimedSubmission>,
    /// How good a reference it is, the least the best; `None` if it is none.
    rank: Option<(bool, usize)>,
}

impl Reader<'_> {
    /// Returns the submissions from which a time limit would be inferred.
    pub(super) fn read_submissions(&self, problem: &mut Problem) -> Result<Vec<TimedSubmission>> {
        let settings = self.package.yaml("submissions/submissions.yaml")?;
        let rules = settings.as_ref().map_or(Ok(Vec::new()), Rule::read_all)?;
        let (mut found, mut strays) = (Vec::new(), Vec::new());
        for folder in self.entries("submissions")?.iter().filter(|it| it.is_dir) {
            for entry in self.entries(&folder.path)? {
                match self.submission(problem, &folder.name, &entry, &rules)? {
                    Some(one) => found.push(one),
                    None => strays.push(format!("{}/{}", folder.name, entry.name)),
                }
            }
        }
        if !strays.is_empty() {
            let strays = strays.join(", ");
            let message = format!("left out, as no source or with no expected verdict: {strays}");
            let folder = self.package.root.join("submissions");
            problem.warnings.push(Error::new(message).in_file(&folder));
        }
        let candidates = found.iter().filter(|one| one.rank.is_some());
        let best = candidates.min_by_key(|one| one.rank);
        problem.reference = best.map(|one| one.submission.program.clone());
        let timed = found
            .iter_mut()
            .filter_map(|one| one.witness.take())
            .collect();
        problem.submissions = found.into_iter().map(|one| one.submission).collect();
        Ok(timed)
    }

    fn submission(
        &self,
        problem: &Problem,
        folder: &str,
        entry: &Entry,
        rules: &[Rule],
    ) -> Result<Option<Found>> {
        let name = format!("{folder}/{}", entry.name);
        let rules = Vec::from_iter(rules.iter().filter(|rule| rule.covers(&name)));
        let setting = |key| rules.iter().rev().find_map(|rule| rule.settings.get(key));
        let text = |key| setting(key).map(|node| node.text()).transpose();
        let Some(language) = text("language")?.or_else(|| self.language(&entry.path)) else {
            return Ok(None);
        };
        let Some(terms) = self.terms(problem, folder, &entry.path, &rules)? else {
            return Ok(None);
        };
        let program = Program {
            language: Some(language.to_owned()),
            entry: text("entrypoint")?.map(String::from),
            ..Program::at(&entry.path)
        };
        let cases = terms.timed_cases(problem);
        let submission = Submission {
            name: format!("submissions/{name}"),
            program: problem.attachments.attach(program),
            expectation: terms.expectation,
            declared: true,
        };
        let is_right = submission.expectation.passes_all();
        let is_timed = !cases.is_empty() && (is_right || !self.settings.legacy);
        let is_model = setting("model_solution").is_some_and(|node| node.is_true());
        let preference = PREFERRED.iter().position(|code| *code == language);
        let label = "the timed cases".to_owned();
        Ok(Some(Found {
            witness: is_timed.then(|| (submission.clone(), Some(CaseSet { label, cases }))),
            rank: is_right.then_some((!is_model, preference.unwrap_or(usize::MAX))),
            submission,
        }))
    }

    /// `None` where nothing is said of a submission, and the legacy format would not run it.
    fn terms(
        &self,
        problem: &Problem,
        folder: &str,
        path: &Path,
        rules: &[&Rule],
    ) -> Result<Option<Terms>> {
        let default = expectations::of_folder(folder, self.settings.legacy);
        let listed = match default {
            None => expectations::of_comment(path)?.map(with_mle),
            Some(_) => None,
        };
        if default.is_none() && listed.is_none() && rules.is_empty() && self.settings.legacy {
            return Ok(None);
        }
        let mut terms = Terms::new(problem, folder, default, rules)?;
        terms.expectation = Expectation {
            overall: listed,
            partial: folder == "partially_accepted" && problem.scoring.is_some(),
            ..terms.expectation
        };
        Ok(Some(terms))
    }

    pub(super) fn language(&self, path: &Path) -> Option<&'static str> {
        let says_python2 = || {
            let head = Data::read_raw(path).ok()?.head(200).ok()?;
            let first = String::from_utf8_lossy(&head).lines().next()?.to_owned();
            Some(first.starts_with("#!") && first.contains("python2"))
        };
        match language_of(path)? {
            _ if path.extension().is_some_and(|it| it == "disabled") => None,
            "python3" if self.settings.legacy && says_python2() == Some(true) => Some("python2"),
            language => Some(language),
        }
    }
}

/// To DOMjudge, running out of memory is a run error.
fn with_mle(verdicts: VerdictSet) -> VerdictSet {
    match verdicts.contains(Verdict::Re) {
        true => verdicts.union(VerdictSet::of(&[Verdict::Mle])),
        false => verdicts,
    }
}
