//! Decides whether a search may skip the input validators, which can cost more than the solutions
//! do. It may if they accept most inputs, but must still validate any input on which something fails.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// No input skips the validators before they have accepted this many.
const ENOUGH: u64 = 16;
/// An input of up to this many bytes costs the solutions little, even if it is invalid. It skips
/// validators that accept more inputs than they reject.
const TINY_BYTES: u64 = 1 << 10;
/// A larger input skips them only if they accept this many for each that they reject.
const ACCEPTED_PER_REJECTED: u64 = 8;
/// One input in this many is validated anyway, so that the counts stay true.
const SAMPLE_INTERVAL: u64 = 64;

/// What the validators have said of the new inputs so far.
#[derive(Default)]
pub struct Trust {
    seen: AtomicU64,
    accepted: AtomicU64,
    rejected: AtomicU64,
    is_withdrawn: AtomicBool,
}

impl Trust {
    /// Whether the next input, which has this many bytes, may skip the validators.
    pub fn allows_skipping(&self, bytes: u64) -> bool {
        let ratio = if bytes <= TINY_BYTES {
            1
        } else {
            ACCEPTED_PER_REJECTED
        };
        let is_sample = self
            .seen
            .fetch_add(1, Relaxed)
            .is_multiple_of(SAMPLE_INTERVAL);
        let needed = ENOUGH + ratio * self.rejected.load(Relaxed);
        self.accepted.load(Relaxed) >= needed && !is_sample && !self.is_withdrawn.load(Relaxed)
    }

    pub fn has_seen_rejection(&self) -> bool {
        self.rejected.load(Relaxed) > 0
    }

    pub fn note(&self, is_valid: bool) {
        let count = if is_valid {
            &self.accepted
        } else {
            &self.rejected
        };
        count.fetch_add(1, Relaxed);
    }

    /// Ends the skipping for good. It is called when an invalid input has made a run very slow.
    pub fn withdraw(&self) {
        self.is_withdrawn.store(true, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_validators_that_mostly_accept_are_skipped() {
        let skipped_of_1000 = |bytes: u64, rejects_one_in: u32| {
            let (trust, mut asked) = (Trust::default(), 0);
            for _ in 0..1000 {
                if !trust.allows_skipping(bytes) {
                    asked += 1;
                    trust.note(asked % rejects_one_in != 0);
                }
            }
            1000 - asked
        };
        assert!(skipped_of_1000(10, 3) > 900);
        assert_eq!(skipped_of_1000(10, 2), 0);
        assert!(skipped_of_1000(10_000, 20) > 900);
        assert_eq!(skipped_of_1000(10_000, 8), 0);
    }
}
