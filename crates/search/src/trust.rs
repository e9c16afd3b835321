//! Decides whether a search may skip the input validators, which can cost more than the solutions
//! do. It may if they seldom reject, but must still validate any input on which something fails.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

/// Each accepted input earns one point, and validators are skipped once there are this many.
const ENOUGH: i64 = 16;
/// Each rejected input costs this many points. So the points fall over time if the validators
/// reject more than one input in nine.
const PENALTY: i64 = 8;
/// The points once trust is withdrawn. No number of accepted inputs makes up for it.
const LOST: i64 = i64::MIN / 2;

/// What the validators have said so far.
#[derive(Default)]
pub struct Trust {
    points: AtomicI64,
    has_rejected: AtomicBool,
}

impl Trust {
    pub fn allows_skipping(&self) -> bool {
        self.points.load(Relaxed) >= ENOUGH
    }

    pub fn has_seen_rejection(&self) -> bool {
        self.has_rejected.load(Relaxed)
    }

    pub fn note_accepted(&self) {
        self.points
            .update(Relaxed, Relaxed, |it| ENOUGH.min(it + 1));
    }

    pub fn note_rejected(&self) {
        self.points.fetch_sub(PENALTY, Relaxed);
        self.has_rejected.store(true, Relaxed);
    }

    /// Ends the skipping for good. It is called when an invalid input has made a run very slow.
    pub fn withdraw(&self) {
        self.points.store(LOST, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_validators_that_seldom_reject_are_skipped() {
        let skipped_of_1000 = |rejects_one_in: u32| {
            let (trust, mut asked) = (Trust::default(), 0);
            for _ in 0..1000 {
                if !trust.allows_skipping() {
                    asked += 1;
                    match asked % rejects_one_in {
                        0 => trust.note_rejected(),
                        _ => trust.note_accepted(),
                    }
                }
            }
            1000 - asked
        };
        assert!(skipped_of_1000(12) > 900);
        assert_eq!(skipped_of_1000(8), 0);
    }
}
