//! The facts and phrases about a run that every format shares.

use std::time::Duration;

use super::baseline::{Change, ChangeKind};
use super::{CaseResult, ProblemResult, RunResult, Status, SubmissionResult};
use crate::verdict::{Verdict, show_duration, show_size};

/// `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}

pub fn show_ms(milliseconds: f64) -> String {
    show_duration(duration(milliseconds))
}

pub fn show_kib(kib: u64) -> String {
    show_size(kib.saturating_mul(1024))
}

impl RunResult {
    pub fn submissions(&self) -> impl Iterator<Item = (&ProblemResult, &SubmissionResult)> {
        (self.problems.iter()).flat_map(|p| p.submissions.iter().map(move |s| (p, s)))
    }

    /// `3 submissions: 2 as expected, 1 not as expected`.
    pub fn tally(&self) -> String {
        let count = |status, as_expected: Option<bool>| {
            let of_status = self.submissions().filter(|(_, s)| s.status == status);
            of_status
                .filter(|(_, s)| as_expected.is_none_or(|wanted| s.as_expected == wanted))
                .count()
        };
        let kinds = [
            (count(Status::Judged, Some(true)), "as expected"),
            (count(Status::Judged, Some(false)), "not as expected"),
            (count(Status::Error, None), "without a verdict"),
            (count(Status::Skipped, None), "skipped"),
        ];
        let present = kinds.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(present.map(|(count, kind)| format!("{count} {kind}")));
        match self.submissions().count() {
            0 => "nothing was judged".to_owned(),
            all => {
                let scope = self
                    .shard
                    .map(|shard| format!(", as far as shard {shard} can tell"));
                format!(
                    "{}: {}{}",
                    counted(all, "submission"),
                    parts.join(", "),
                    scope.unwrap_or_default()
                )
            }
        }
    }
}

impl ProblemResult {
    /// `12 cases, 1 s, 64 MiB`.
    pub fn outline(&self) -> String {
        let (time, memory) = (show_ms(self.time_limit_ms), show_kib(self.memory_limit_kib));
        format!("{}, {time}, {memory}", counted(self.case_count, "case"))
    }
}

impl SubmissionResult {
    /// Whether someone has to look at it.
    pub fn is_surprise(&self) -> bool {
        match self.status {
            Status::Judged => !self.as_expected,
            Status::Skipped => false,
            Status::Error => true,
        }
    }

    /// Its verdict, or why it has none.
    pub fn outcome(&self) -> &'static str {
        match (self.verdict, self.status) {
            (Some(verdict), _) => verdict.code(),
            (None, Status::Skipped) => "skipped",
            (None, _) => "error",
        }
    }

    /// Its outcome as a table shows it.
    pub fn result(&self) -> String {
        match (self.score, self.max_score) {
            (Some(score), Some(best)) => format!("{} {score}/{best}", self.outcome()),
            (Some(score), None) => format!("{} {score}", self.outcome()),
            _ => self.outcome().to_owned(),
        }
    }

    /// The case that gave it its verdict, or cost it one.
    pub fn deciding_case(&self) -> Option<&CaseResult> {
        let first = |wanted: fn(Verdict) -> bool| self.cases.iter().find(|c| wanted(c.verdict));
        first(|verdict| verdict == Verdict::Je).or(first(|verdict| verdict != Verdict::Ac))
    }

    pub fn slowest_ms(&self) -> Option<f64> {
        self.cases.iter().map(|case| case.cpu_ms).reduce(f64::max)
    }

    pub fn peak_kib(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.memory_kib).max()
    }

    /// `WA on case 3, expected AC`.
    pub fn headline(&self) -> String {
        let outcome = match self.status {
            Status::Error => "no verdict",
            _ => self.outcome(),
        };
        let case = self.deciding_case().map(|c| format!(" on case {}", c.name));
        let expected =
            (self.status == Status::Judged).then(|| format!(", expected {}", self.expected));
        format!(
            "{outcome}{}{}",
            case.unwrap_or_default(),
            expected.unwrap_or_default()
        )
    }
}

impl CaseResult {
    pub fn cpu_time(&self) -> String {
        show_ms(self.cpu_ms)
    }
}

impl ChangeKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::NewlyFailing => "newly failing",
            Self::Slower => "slower",
            Self::NewlyPassing => "newly passing",
        }
    }
}

impl Change {
    /// `AC → WA on case 3`.
    pub fn description(&self) -> String {
        let before = self.before.as_deref().unwrap_or("new");
        let case = self.case.as_ref().map(|case| format!(" on case {case}"));
        format!("{before} → {}{}", self.after, case.unwrap_or_default())
    }
}
