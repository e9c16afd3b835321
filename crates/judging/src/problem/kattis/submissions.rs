//! `submissions/`.

use std::path::Path;

use super::expectations::{self, Expected};
use super::rules::SubmissionRule;

use super::settings::KattisPackage;
use crate::problem::attachments::known_language;
use crate::problem::settings::Syntax;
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
    /// Its rank as a reference, the least first. `None` if it is not accepted.
    rank: Option<(bool, usize)>,
}

/// Returns the submissions from which a time limit would be inferred.
pub fn read(kattis: &KattisPackage, problem: &mut Problem) -> Result<Vec<TimedSubmission>> {
    let settings = kattis
        .package
        .settings("submissions/submissions.yaml", Syntax::Yaml)?;
    let rules = settings
        .as_ref()
        .map_or(Ok(Vec::new()), SubmissionRule::read_all)?;
    let (mut found, mut left_out) = (Vec::new(), Vec::new());
    let (mut names, mut judged) = (Vec::new(), Vec::new());
    for folder in kattis.entries("submissions")?.iter().filter(|it| it.is_dir) {
        for entry in kattis.entries(&folder.path)? {
            let name = format!("{}/{}", folder.name, entry.name);
            match submission(kattis, problem, &folder.name, &entry, &rules)? {
                Some(one) => {
                    found.push(one);
                    judged.push(name.clone());
                }
                None => left_out.push(name.clone()),
            }
            names.push(name);
        }
    }
    for rule in &rules {
        problem
            .warnings
            .extend(rule.refuse_unmatched(kattis, &rules, &names)?);
        if !judged.iter().any(|name| rule.covers(name)) {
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
    let equals = found
        .iter()
        .filter(|one| best.is_some() && one.rank == best);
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
    let text = |key| setting(key).map(|node| node.text()).transpose();
    let mut named = kattis.package.changed_language(&entry.path);
    if let Some(node) = setting("language") {
        let known = known_language(node.text()?, &kattis.package.languages);
        named = Some(known.map_err(|error| node.locate(error))?);
    }
    let is_disabled = entry.name.ends_with(".disabled");
    let Some(language) = named
        .as_deref()
        .or_else(|| language_of(&entry.path).filter(|_| !is_disabled))
    else {
        return Ok(None);
    };
    let Some(expected) = expected(kattis, problem, folder, &entry.path, &rules)? else {
        return Ok(None);
    };
    let program = Program {
        // A script's first line may choose among the Pythons.
        language: (named.is_some() || entry.is_dir || language != "python3")
            .then(|| language.to_owned()),
        entry: text("entrypoint")?.map(String::from),
        ..Program::at(&entry.path)
    };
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

/// `None` where nothing is said of a submission, and the legacy format would not run it.
fn expected(
    kattis: &KattisPackage,
    problem: &Problem,
    folder: &str,
    path: &Path,
    rules: &[&SubmissionRule],
) -> Result<Option<Expected>> {
    let default = expectations::of_folder(folder, kattis);
    let commented = match expectations::of_comments(path) {
        // Where the folder says what is expected, a comment may be in any words.
        Err(_) if default.is_some() => Default::default(),
        commented => commented?,
    };
    let listed = commented
        .verdicts
        .filter(|_| default.is_none())
        .map(with_mle);
    let score = commented.score.filter(|_| problem.scoring.is_some());
    let is_unknown = default.is_none() && listed.is_none() && score.is_none() && rules.is_empty();
    if is_unknown && kattis.settings.legacy {
        return Ok(None);
    }
    let mut expected = Expected::new(problem, folder, default, rules)?;
    expected.expectation.overall = listed;
    if let Some(score) = score {
        expected
            .expectation
            .narrow_score(score - SCORE_ROUNDING..=score + SCORE_ROUNDING);
    }
    expected.expectation.partial = folder == "partially_accepted" && problem.scoring.is_some();
    Ok(Some(expected))
}

/// To DOMjudge, running out of memory is a run error.
fn with_mle(verdicts: VerdictSet) -> VerdictSet {
    match verdicts.contains(Verdict::Re) {
        true => verdicts.union(VerdictSet::of(&[Verdict::Mle])),
        false => verdicts,
    }
}
