//! The best input so far for each key of the feedbacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Candidate, Feedback, Signal};

/// Inputs that showed something new. One is kept for as long as it has the best value for a key.
#[derive(Clone, Default)]
pub struct Corpus {
    best: BTreeMap<(Feedback, u64), (u64, Arc<Candidate>)>,
}

impl Corpus {
    pub fn add(&mut self, candidate: Candidate, signals: &[Signal]) {
        let candidate = Arc::new(candidate);
        for signal in signals {
            let key = (signal.feedback, signal.key);
            if self
                .best
                .get(&key)
                .is_none_or(|(best, _)| signal.value > *best)
            {
                self.best
                    .insert(key, (signal.value, Arc::clone(&candidate)));
            }
        }
    }

    /// The inputs kept for one feedback, highest value first.
    pub fn ranked(&self, feedback: Feedback) -> Vec<&Candidate> {
        let mut kept = Vec::from_iter(self.best.range((feedback, 0)..=(feedback, u64::MAX)));
        kept.sort_by_key(|(_, (value, _))| std::cmp::Reverse(*value));
        kept.into_iter().map(|(_, (_, it))| &**it).collect()
    }
}
