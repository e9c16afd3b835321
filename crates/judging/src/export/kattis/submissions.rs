//! Writes `submissions/` when a problem is exported as a Kattis package. Each solution goes in the
//! folder of its expected verdict, and stays only if it really gets that verdict in the package.

use std::path::PathBuf;

use super::Version;
use crate::export::Export;
use crate::problem::{self, Overrides};
use crate::run::{self, Options, Status};
use crate::suite::{Preparation, Suite};
use crate::trial::{Harness, Needs};
use judge_exec::error::Result;
use judge_exec::verdict::{Expectation, Verdict, VerdictSet};

/// A submission's name in the problem, and its path in the package.
type PlacedSubmission = (String, PathBuf);

/// The folder for a submission that earns some of the points, whatever its verdicts are.
const PARTIAL: &str = "partially_accepted";

impl Export<'_> {
    pub(super) fn write_submissions(&self, version: Version) -> Result<Vec<PlacedSubmission>> {
        // In a scored problem, Kattis may call a submission accepted though it loses points, so the
        // folders of the failing verdicts do not apply. In 2025-09 only partial credit does that.
        let hides_failures = match version {
            Version::Legacy => self.problem.scoring.is_some(),
            Version::V2025 => self.may_give_partial_credit(),
        };
        let mut placed = Vec::new();
        for submission in self.submissions() {
            let name = submission.name;
            let expectation = &submission.expectation;
            let folder = match folder_for(expectation) {
                _ if hides_failures && !expectation.passes_all() => PARTIAL,
                Some(folder) => folder,
                None if version == Version::V2025 => "rejected",
                None => {
                    let why = "the format has no folder for what is expected of it";
                    self.leave_out(&name, &format!("{why}, {expectation}"));
                    continue;
                }
            };
            if let Some(solution) = self.optional(&name, &submission.program) {
                let path =
                    self.write_solution(&format!("submissions/{folder}"), &name, &solution)?;
                placed.push((name, path));
            }
        }
        let folder = self.root.join("submissions");
        if version == Version::V2025 && folder.holds(PARTIAL) {
            // This version has no such folder, unless the package defines it.
            let rule = format!("{PARTIAL}:\n  permitted: [AC, WA, TLE, RTE]\n");
            folder.write_text("submissions.yaml", &rule)?;
        }
        Ok(placed)
    }

    /// Judges the package as written, and takes out the submissions that would not get their
    /// folder's verdict there, such as those that need flags or named files. Returns how many stay.
    pub(super) fn verify_submissions(&self, placed: &[PlacedSubmission]) -> Result<usize> {
        let mut loaded = problem::load(&self.root.0, None, &Overrides::default())?;
        let mut package = loaded.problems.remove(0);
        package.name.clone_from(&self.problem.name);
        package.languages = self.problem.languages.clone();
        let needs = Needs {
            checker: true,
            validators: false,
            reference: false,
            generators: false,
        };
        let programs = Vec::from_iter(package.submissions.iter().map(|it| &it.program));
        let (harness, builds) = Harness::new(self.harness.engine, &package, needs, &programs)?;
        let suite = Suite::prepare(&harness, Preparation::UNVALIDATED)?;
        let options = Options::default();
        let judgement = run::judge(&harness, &suite, &package.submissions, &builds, options)?;
        if let Some(error) = judgement.errors.into_iter().next() {
            return Err(error.during("the exported package does not work"));
        }
        let mut kept = 0;
        for (name, path) in placed {
            let mut results = judgement.result.submissions.iter();
            let why = match results.find(|result| *path == result.path) {
                Some(result) if result.as_expected || result.status == Status::Skipped => {
                    kept += 1;
                    continue;
                }
                Some(result)
                    if result.verdict == Some(Verdict::Ce) || result.message.is_empty() =>
                {
                    format!("in the package, {}", result.headline())
                }
                Some(result) => format!("in the package, {}", result.message),
                None => "the format does not know its language".to_owned(),
            };
            self.leave_out(name, &why);
            self.root.remove(path)?;
        }
        Ok(kept)
    }
}

fn folder_for(expectation: &Expectation) -> Option<&'static str> {
    use Verdict::{Mle, Ole, Re, Tle, Wa};
    if expectation.passes_all() {
        return Some("accepted");
    }
    let required = expectation.demands.first().map(|it| it.required);
    let verdicts = expectation.overall.or(required)?;
    // Each folder, a verdict that the expected ones must include, and the set that must hold them.
    let folders = [
        ("wrong_answer", Wa, VerdictSet::of(&[Wa, Ole])),
        ("time_limit_exceeded", Tle, VerdictSet::of(&[Tle])),
        ("run_time_error", Re, VerdictSet::of(&[Re, Mle, Ole])),
        ("run_time_error", Mle, VerdictSet::of(&[Mle])),
    ];
    let mut folders = folders.into_iter();
    let found =
        folders.find(|(_, own, allowed)| verdicts.contains(*own) && allowed.covers(verdicts));
    found.map(|(folder, ..)| folder)
}
