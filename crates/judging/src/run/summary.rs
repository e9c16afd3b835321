//! The figures and phrases about the results of `judge run` that every report format shares.

use std::time::Duration;

use super::{CaseResult, Change, ChangeKind, ProblemResult, RunResult, Status, SubmissionResult};
use judge_exec::verdict::{Verdict, show_duration, show_size};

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

/// Two decimals, or all of them where rounding would hide that the score is not a whole number.
pub fn show_score(score: f64) -> String {
    let rounded = (score * 100.0).round() / 100.0;
    let is_whole = rounded.fract() == 0.0;
    let shown = if is_whole { score } else { rounded };
    shown.to_string()
}

impl RunResult {
    pub fn submissions(&self) -> impl Iterator<Item = (&ProblemResult, &SubmissionResult)> {
        (self.problems.iter()).flat_map(|p| p.submissions.iter().map(move |s| (p, s)))
    }

    /// `3 submissions: 2 as expected, 1 not as expected`.
    pub fn tally(&self) -> String {
        let state = |it: &SubmissionResult| match it.status {
            Status::Judged if it.as_expected => "as expected",
            Status::Judged => "not as expected",
            Status::Error => "without a verdict",
            Status::Skipped => "skipped",
        };
        let states = Vec::from_iter(self.submissions().map(|(_, it)| state(it)));
        let part = |state| {
            let count = states.iter().filter(|it| **it == state).count();
            (count > 0).then(|| format!("{count} {state}"))
        };
        let order = [
            "as expected",
            "not as expected",
            "without a verdict",
            "skipped",
        ];
        let parts = Vec::from_iter(order.into_iter().filter_map(part)).join(", ");
        let all = counted(states.len(), "submission");
        match self.shard {
            _ if states.is_empty() => "nothing was judged".to_owned(),
            Some(shard) => format!("{all}: {parts}, as far as shard {shard} can tell"),
            None => format!("{all}: {parts}"),
        }
    }
}

impl ProblemResult {
    /// `12 cases, 1 s, 64 MiB`.
    pub fn outline(&self) -> String {
        let time = show_ms(self.time_limit_ms);
        let memory = show_kib(self.memory_limit_kib);
        format!("{}, {time}, {memory}", counted(self.case_count, "case"))
    }
}

impl SubmissionResult {
    /// Whether it missed its expected verdict or score, or has no verdict because of an error.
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

    /// Its outcome with its score, if it has one, as in `WA 30/100`.
    pub fn result(&self) -> String {
        match (self.score.map(show_score), self.max_score.map(show_score)) {
            (Some(score), Some(best)) => format!("{} {score}/{best}", self.outcome()),
            (Some(score), None) => format!("{} {score}", self.outcome()),
            _ => self.outcome().to_owned(),
        }
    }

    /// The case to show: its first with a judge error (JE), or else its first that failed.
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
        let case = self.deciding_case();
        let case = case.map_or(String::new(), |case| format!(" on case {}", case.name));
        match self.status {
            Status::Judged => format!("{}{case}, expected {}", self.outcome(), self.expected),
            Status::Skipped => format!("{}{case}", self.outcome()),
            Status::Error => format!("no verdict{case}"),
        }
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
