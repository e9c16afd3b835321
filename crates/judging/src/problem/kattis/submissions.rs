//! Reads a Kattis package's `submissions/`, and chooses the reference among the accepted ones. What
//! is expected of each comes from its folder, its comments and the *rules* of `submissions.yaml`.

use std::path::Path;

use super::expectations::{self, Expected};
use super::rules::{SubmissionRule, of_folder};
use super::settings::KattisPackage;
use crate::problem::settings::Syntax;
use crate::problem::sources::known_language;
use crate::problem::tree::TreeEntry;
use crate::problem::{Problem, Submission, TimedSubmission, language_of, values};
use judge_exec::error::{Error, Result};
use judge_exec::program::Program;
use judge_exec::verdict::{CaseSet, Verdict, VerdictSet};

/// The languages to take a reference from, the most likely to be fast and installed first.
const PREFERRED: [&str; 5] = ["cpp", "c", "rust", "java", "python3"];

/// A score in a comment is written with two decimals.
const SCORE_ROUNDING: f64 = 0.005;

struct FoundSubmission {
    submission: Submission,
    timed: Option<TimedSubmission>,
    /// `None` unless it is accepted. The least rank becomes the reference: the pair is whether it
    /// is not a `model_solution`, and its language's place in [`PREFERRED`].
    rank: Option<(bool, usize)>,
}

/// Sets the problem's submissions and reference. Returns those that a time limit is inferred from.
pub fn read(kattis: &KattisPackage, problem: &mut Problem) -> Result<Vec<TimedSubmission>> {
    let path = "submissions/submissions.yaml";
    let rules = match kattis.package.settings(path, Syntax::Yaml)? {
        Some(root) => SubmissionRule::read_all(&root)?,
        None => Vec::new(),
    };
    let mut found = Vec::new();
    let mut names = Vec::new();
    let mut left_out = Vec::new();
    for folder in kattis.entries("submissions")?.iter().filter(|it| it.is_dir) {
        for entry in kattis.entries(&folder.path)? {
            let name = format!("{}/{}", folder.name, entry.name);
            match submission(kattis, problem, &folder.name, &entry, &rules)? {
                Some(one) => found.push(one),
                None => left_out.push(name.clone()),
            }
            names.push(name);
        }
    }
    for rule in &rules {
        let warning = rule.refuse_unmatched(kattis, &rules, &names)?;
        problem.warnings.extend(warning);
        let mut covered = names.iter().filter(|name| rule.covers(name));
        if covered.all(|name| left_out.contains(name)) {
            rule.settings.ignore_all();
        }
    }
    if !left_out.is_empty() {
        let left_out = left_out.join(", ");
        let message = format!("left out, as no source or with no expected verdict: {left_out}");
        let folder = kattis.package.root.join("submissions");
        problem.warnings.push(Error::new(message).in_file(&folder));
    }
    let best = found.iter().filter_map(|one| one.rank).min();
    let is_best = |one: &&FoundSubmission| best.is_some() && one.rank == best;
    let equals = found.iter().filter(is_best);
    problem.possible_references = equals.map(|one| one.submission.program.clone()).collect();
    problem.reference = problem.possible_references.first().cloned();
    problem.submissions = found.iter().map(|one| one.submission.clone()).collect();
    Ok(found.into_iter().filter_map(|one| one.timed).collect())
}

fn submission(
    kattis: &KattisPackage,
    problem: &Problem,
    folder: &str,
    entry: &TreeEntry,
    rules: &[SubmissionRule],
) -> Result<Option<FoundSubmission>> {
    let name = format!("{folder}/{}", entry.name);
    let rules = Vec::from_iter(rules.iter().filter(|rule| rule.covers(&name)));
    let setting = |key| rules.iter().rev().find_map(|rule| rule.settings.get(key));
    let mut named = kattis.package.changed_language(&entry.path);
    if let Some(node) = setting("language") {
        let known = known_language(node.text()?, &kattis.package.languages);
        named = Some(known.map_err(|error| node.locate(error))?);
    }
    let language = match (named.as_deref(), language_of(&entry.path)) {
        (Some(named), _) => named,
        (None, Some(usual)) if !entry.name.ends_with(".disabled") => usual,
        _ => return Ok(None),
    };
    let Some(expected) = expected(kattis, problem, folder, &entry.path, &rules)? else {
        return Ok(None);
    };
    let mut program = Program::at(&entry.path);
    // A lone Python file gets no language, so that its first line may choose among the Pythons.
    if named.is_some() || entry.is_dir || language != "python3" {
        program.language = Some(language.to_owned());
    }
    if let Some(node) = setting("entrypoint") {
        program.entry = Some(node.text()?.to_owned());
    }
    let cases = expected.timed_cases(problem);
    let name = format!("submissions/{name}");
    let program = problem.attachments.attach(program);
    let submission = Submission::declared(name, program, expected.expectation);
    let is_right = submission.expectation.passes_all();
    let is_timed = !cases.is_empty() && (is_right || !kattis.settings.legacy);
    let is_model = setting("model_solution").map_or(Ok(false), |it| it.parsed(values::truth))?;
    let preference = PREFERRED.iter().position(|code| *code == language);
    let label = "the timed cases".to_owned();
    Ok(Some(FoundSubmission {
        timed: is_timed.then(|| (submission.clone(), Some(CaseSet { label, cases }))),
        rank: is_right.then_some((!is_model, preference.unwrap_or(usize::MAX))),
        submission,
    }))
}

/// What is expected of a submission. `None` if nothing says so and the package is a legacy one.
fn expected(
    kattis: &KattisPackage,
    problem: &Problem,
    folder: &str,
    path: &Path,
    rules: &[&SubmissionRule],
) -> Result<Option<Expected>> {
    let default = of_folder(folder, kattis);
    let commented = match expectations::of_comments(path) {
        // Where the folder says what is expected, a comment may be in any words.
        Err(_) if default.is_some() => Default::default(),
        commented => commented?,
    };
    let listed = match commented.verdicts {
        Some(verdicts) if default.is_none() => Some(with_mle(verdicts)),
        _ => None,
    };
    let score = problem.scoring.as_ref().and(commented.score);
    let is_unknown = default.is_none() && listed.is_none() && score.is_none() && rules.is_empty();
    if is_unknown && kattis.settings.legacy {
        return Ok(None);
    }
    let mut expected = Expected::new(problem, folder, default, rules)?;
    expected.expectation.overall = listed;
    if let Some(score) = score {
        let range = score - SCORE_ROUNDING..=score + SCORE_ROUNDING;
        expected.expectation.narrow_score(range);
    }
    expected.expectation.partial = folder == "partially_accepted" && problem.scoring.is_some();
    Ok(Some(expected))
}

/// Allows MLE wherever RE is allowed, since DOMjudge counts running out of memory as a run error.
fn with_mle(verdicts: VerdictSet) -> VerdictSet {
    if verdicts.contains(Verdict::Re) {
        return verdicts.union(VerdictSet::of(&[Verdict::Mle]));
    }
    verdicts
}
