//! How many different inputs of some sort a search has met, and how long they were.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::data::Data;

/// Counting stops here, since all that matters is whether there were few.
pub const MOST_COUNTED: usize = 100;
/// Inputs of one length that start with so many equal bytes count as one.
const START_BYTES: usize = 256;

#[derive(Default)]
pub struct Tally(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    different: HashSet<(u64, Vec<u8>)>,
    longest: u64,
}

impl Tally {
    pub fn note(&self, input: &Data) {
        let mut counts = self.0.lock();
        counts.longest = counts.longest.max(input.len());
        if counts.different.len() < MOST_COUNTED {
            let start = input.head(START_BYTES).unwrap_or_default();
            counts.different.insert((input.len(), start));
        }
    }

    /// At most [`MOST_COUNTED`].
    pub fn different(&self) -> usize {
        self.0.lock().different.len()
    }

    /// In bytes.
    pub fn longest(&self) -> u64 {
        self.0.lock().longest
    }
}
