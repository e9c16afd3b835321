//! Judges a *mutant*, an accepted solution (its *original*) with a small fault put in. A mutant may
//! loop forever, so it gets a short time limit that is derived from its original's time.

use std::time::Duration;

use judge_exec::error::Result;
use judge_exec::process::Start;
use judge_exec::program::Runnable;
use judge_exec::verdict::Verdict;
use judge_judging::check::Credit;
use judge_judging::suite::ReadyCase;
use judge_judging::trial::{Harness, Judged, OVERRUN, Trial};

/// A mutant is taken to loop once it has used this many times its original's time, plus the slack.
const SLOWDOWN: u32 = 10;
const SLACK: Duration = Duration::from_millis(40);
/// No mutant slows the start of a runtime such as the JVM, so that part of the time gets a smaller
/// factor. At most `LONGEST_START` of a run is taken for its start.
const START_SLOWDOWN: u32 = 3;
const LONGEST_START: Duration = Duration::from_millis(100);

/// The result of a mutant's original on a case.
#[derive(Debug, Clone, Copy)]
pub struct Baseline {
    pub time: Duration,
    /// Its least time on any case, which is mostly that of starting.
    pub quickest: Duration,
    pub credit: Option<Credit>,
}

/// How long a mutant may run on one case, and how it starts.
#[derive(Debug, Clone, Copy)]
pub struct MutantTimeout {
    /// `None` allows the whole time limit, and any score.
    pub baseline: Option<Baseline>,
    pub start: Start,
}

impl MutantTimeout {
    /// The time limit that stands in for the problem's, if it is shorter.
    pub fn shortened(self, harness: &Harness) -> Option<Duration> {
        let baseline = self.baseline?;
        let start = baseline.quickest.min(LONGEST_START);
        let short = baseline.time.saturating_sub(start) * SLOWDOWN + start * START_SLOWDOWN + SLACK;
        // A run is stopped only at `OVERRUN` times its limit, so this limit stops it at `short`.
        (short < harness.limits.time).then(|| short.div_f64(OVERRUN))
    }

    /// The verdict of `suspect` on `case`.
    pub fn verdict(
        self,
        harness: &Harness,
        suspect: &Runnable,
        case: &ReadyCase,
    ) -> Result<Verdict> {
        self.verdict_by(harness, |time| {
            let mut trial = Trial {
                start: self.start,
                ..harness.trial(&case.input, &case.options)
            };
            trial.limits.time = time;
            harness.judge_confirmed(suspect, trial, &case.answer)
        })
    }

    /// The verdict on a mutant, which `judge` runs under the time limit that it is given. A score
    /// other than the original's counts as WA, since the suite tells the two apart.
    pub fn verdict_by(
        self,
        harness: &Harness,
        judge: impl Fn(Duration) -> Result<Judged>,
    ) -> Result<Verdict> {
        let judged = match self.shortened(harness).map(&judge).transpose()? {
            Some(judged) if !judged.attempt.doubtful => judged,
            // Use the full limit if there is no shorter, or a busy machine may explain the failure.
            _ => judge(harness.limits.time)?,
        };
        let (attempt, ruling) = (judged.attempt, judged.ruling);
        Ok(match ruling.verdict {
            Verdict::Ac if self.baseline.is_some_and(|it| it.credit != ruling.credit) => {
                Verdict::Wa
            }
            // A run that only just misses the limit may well meet it next time.
            _ if attempt.doubtful && attempt.outcome.breach.is_none() => Verdict::Ac,
            verdict => verdict,
        })
    }
}
