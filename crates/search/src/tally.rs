//! How many different inputs or answers a search has met, and how long they were.

use std::collections::HashSet;

use parking_lot::Mutex;

use judge_exec::data::Data;

/// Different texts are counted up to here, since all that matters is whether there were few.
pub const MOST_COUNTED: usize = 100;
/// A search that tries fewer inputs than this is too short to show anything.
pub const FEWEST_INPUTS: u64 = 20;

/// Counts texts, from any number of workers.
#[derive(Default)]
pub struct Tally(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    all: u64,
    different: HashSet<blake3::Hash>,
    longest: u64,
}

impl Tally {
    pub fn note(&self, text: &Data) {
        let mut counts = self.0.lock();
        counts.all += 1;
        counts.longest = counts.longest.max(text.len());
        if counts.different.len() < MOST_COUNTED {
            // A large text must not keep the other workers waiting.
            drop(counts);
            let digest = text.digest();
            self.0.lock().different.extend(digest);
        }
    }

    /// How many there were, with repeats.
    pub fn all(&self) -> u64 {
        self.0.lock().all
    }

    /// How many were different, up to [`MOST_COUNTED`].
    pub fn different(&self) -> usize {
        self.0.lock().different.len().min(MOST_COUNTED)
    }

    /// The length of the longest, in bytes.
    pub fn longest(&self) -> u64 {
        self.0.lock().longest
    }
}
