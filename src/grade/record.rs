//! Turns a solution's result into its grade: the score, the reason for it, and the evidence that
//! the student may see.

use std::collections::BTreeMap;
use std::path::Path;

use super::results::Grade;
use judge_exec::verdict::Verdict;
use judge_judging::problem::Problem;
use judge_judging::run::{CaseResult, Status, SubmissionResult, counted};

/// The most letters of a message that a reason quotes.
const QUOTED_LETTERS: usize = 120;

/// Takes the teacher's folders out of what a student is shown, and leaves their own file names.
pub struct Scrubber {
    /// Each path prefix to remove, and how many levels of folders below it are removed with it.
    folders: [(String, usize); 2],
}

impl Scrubber {
    /// `copy` holds the student's sources, and `cache` the builds.
    pub fn new(cache: &Path, copy: &Path) -> Self {
        let slashed = |folder: &Path| format!("{}/", folder.display());
        Self {
            folders: [(slashed(cache), 2), (slashed(copy), 1)],
        }
    }

    pub fn scrub(&self, text: &mut String) {
        for (folder, levels) in &self.folders {
            let mut pieces = text.split(folder);
            let mut kept = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                kept += piece.splitn(levels + 1, '/').last().unwrap_or_default();
            }
            *text = kept;
        }
    }

    pub fn scrub_case(&self, case: &mut CaseResult) {
        self.scrub(&mut case.message);
        if let Some(evidence) = &mut case.evidence {
            self.scrub(&mut evidence.stderr.text);
            self.scrub(&mut evidence.output.text);
        }
    }
}

impl Grade {
    /// Fills in the grade from the result of judging. Only samples keep more than their verdicts.
    pub(super) fn record(
        &mut self,
        problem: &Problem,
        mut result: SubmissionResult,
        scrubber: &Scrubber,
    ) {
        scrubber.scrub(&mut result.message);
        let hint = other_checker(&result.cases);
        for mut case in result.cases {
            if problem.metadata.is_sample(&case.name) {
                scrubber.scrub_case(&mut case);
                self.samples.push(case);
            } else {
                self.secret.push(case.verdict);
            }
        }
        let file = self.file.as_deref().unwrap_or_default();
        self.verdict = result.verdict;
        self.score = (result.status == Status::Judged).then(|| result.score.unwrap_or(0.0));
        let reason = match result.status {
            Status::Judged if result.verdict == Some(Verdict::Ce) => {
                let first = first_compile_error(&result.message);
                let reason = format!("{file} does not compile: {}", shortened(first));
                self.compile_error = Some(result.message);
                Some(reason)
            }
            Status::Judged if self.score <= Some(0.0) => Some(self.why_zero()),
            Status::Judged => None,
            Status::Skipped => Some(format!("{file} was not run: {}", result.message)),
            Status::Error => Some(format!("{file} could not be judged, and has no score yet")),
        };
        // `doubt` may explain a low score (a file was passed over, say), so a pass drops it.
        if self.verdict == Some(Verdict::Ac) {
            self.doubt = None;
        }
        let reasons = [self.reason.take(), reason, self.doubt.take(), hint];
        let reasons = Vec::from_iter(reasons.into_iter().flatten());
        self.reason = (!reasons.is_empty()).then(|| reasons.join("; "));
    }

    /// The reason for a score of 0. It quotes only a sample's message, since any other could give
    /// a secret case away.
    fn why_zero(&self) -> String {
        let samples = self.samples.iter().map(|case| case.verdict);
        let verdicts = samples.chain(self.secret.iter().copied());
        let mut failures: BTreeMap<String, usize> = BTreeMap::new();
        for verdict in verdicts.filter(|&verdict| verdict != Verdict::Ac) {
            *failures.entry(verdict.to_string()).or_default() += 1;
        }
        let all = counted(self.samples.len() + self.secret.len(), "case");
        if failures.is_empty() {
            return format!("it passes {all}, but earns no points on them");
        }
        let failed: usize = failures.values().sum();
        let counts = Vec::from_iter(failures.iter().map(|(code, n)| format!("{n} {code}")));
        let mut reason = format!("it fails {failed} of {all} ({})", counts.join(", "));
        if let Some(sample) = self.samples.iter().find(|case| case.verdict != Verdict::Ac) {
            reason += &format!(", as on {}: {}", sample.name, shortened(cause_of(sample)));
        }
        reason
    }
}

/// The first error in a compiler's or a linker's output, or else its first line.
fn first_compile_error(output: &str) -> &str {
    for line in output.lines() {
        if let Some(at) = line.find("undefined reference") {
            return &line[at..];
        }
        // Both `error` and `SyntaxError`.
        if line.contains("rror") {
            return line;
        }
    }
    output.lines().next().unwrap_or_default()
}

/// The line in which a program that crashed names its error, or else the case's message.
fn cause_of(case: &CaseResult) -> &str {
    let crashed = case.evidence.iter().filter(|_| case.verdict == Verdict::Re);
    let mut lines = crashed.flat_map(|evidence| evidence.stderr.text.lines());
    let error = lines.rfind(|line| line.contains("Error") || line.contains("Exception"));
    error.or(case.message.lines().next()).unwrap_or_default()
}

/// A hint that names the built-in checker which would accept the most rejected outputs. It is given
/// only if other checkers accept at least half of those examined, since a few can be chance.
fn other_checker(cases: &[CaseResult]) -> Option<String> {
    let wrong = cases.iter().filter(|case| case.verdict == Verdict::Wa);
    let seen = Vec::from_iter(wrong.filter_map(|case| case.evidence.as_ref()));
    let mut accepted: BTreeMap<&str, usize> = BTreeMap::new();
    for checker in seen.iter().filter_map(|it| it.accepted_by.as_deref()) {
        *accepted.entry(checker).or_default() += 1;
    }
    let total: usize = accepted.values().sum();
    let (checker, count) = accepted.into_iter().max_by_key(|(_, count)| *count)?;
    let cases = counted(count, "more case");
    (total * 2 >= seen.len()).then(|| format!("the checker `{checker}` would accept {cases}"))
}

fn shortened(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(QUOTED_LETTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
