//! The tiny inputs that a search has tried. They come up again and again, and a repeat shows nothing.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::Candidate;
use super::source::NextInput;
use judge_exec::data::Data;

/// Longer inputs hardly ever repeat.
const TINY_BYTES: u64 = 64;
const MOST_INPUTS: usize = 1 << 18;
/// One turn in this many may repeat an input, since a solution need not fail every time.
const REPEATING_TURNS: u64 = 13;

/// Each input, and whether it went to the instrumented builds.
#[derive(Default)]
pub struct TriedInputs(Mutex<HashSet<(Vec<u8>, bool)>>);

impl TriedInputs {
    pub fn note(&self, candidate: &Candidate) {
        let mut tried = self.0.lock();
        if tried.len() < MOST_INPUTS {
            tried.extend(key(candidate));
        }
    }

    pub fn unless_tried(&self, next: NextInput, turn: u64) -> NextInput {
        let is_tried = |it| key(it).is_some_and(|key| self.0.lock().contains(&key));
        match &next {
            NextInput::Input(it) if !turn.is_multiple_of(REPEATING_TURNS) && is_tried(it) => {
                NextInput::Nothing
            }
            _ => next,
        }
    }
}

fn key(candidate: &Candidate) -> Option<(Vec<u8>, bool)> {
    Some((tiny_bytes(&candidate.input)?, candidate.traced))
}

/// The bytes of an input that is short enough to come up again.
pub fn tiny_bytes(input: &Data) -> Option<Vec<u8>> {
    (input.len() <= TINY_BYTES).then(|| input.to_vec().ok())?
}
