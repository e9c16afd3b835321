//! Remembers results for tiny inputs, which a search makes again and again, to save running them.
//! The *reference* is the solution that gives the answers. A *trace* records the branches and
//! comparisons of a run of an instrumented build.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::tracers::Traced;
use judge_exec::data::Data;

/// A longer input hardly ever comes up twice.
const TINY_BYTES: u64 = 128;
/// These bound the memory of a long search to some tens of megabytes.
const MOST_INPUTS: usize = 1 << 17;
const MOST_TRACES: usize = 1 << 12;
const LONGEST_ANSWER_BYTES: u64 = 256;

/// The cache. It is valid for one reference, and only for its warm (preloaded) runs.
#[derive(Default)]
pub struct TinyInputs(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    by_input: HashMap<Vec<u8>, Known>,
    traces: usize,
}

#[derive(Default)]
struct Known {
    /// Whether a search has tested it: without the instrumented builds, and with them.
    tested: [bool; 2],
    answer: Option<Data>,
    reference_trace: Option<Box<Traced>>,
}

impl TinyInputs {
    pub fn was_tested(&self, input: &Data, traced: bool) -> bool {
        self.read(input, |known| Some(known.tested[usize::from(traced)])) == Some(true)
    }

    pub fn note_tested(&self, input: &Data, traced: bool) {
        self.write(input, |known, _| known.tested[usize::from(traced)] = true);
    }

    pub fn answer(&self, input: &Data) -> Option<Data> {
        self.read(input, |known| known.answer.clone())
    }

    pub fn note_answer(&self, input: &Data, answer: &Data) {
        if answer.len() <= LONGEST_ANSWER_BYTES {
            self.write(input, |known, _| known.answer = Some(answer.clone()));
        }
    }

    pub fn reference_trace(&self, input: &Data) -> Option<Traced> {
        self.read(input, |known| known.reference_trace.as_deref().cloned())
    }

    /// Stores the reference's traced run, if it ran to its end, its output is short and there is
    /// room.
    pub fn note_reference_trace(&self, input: &Data, run: &Traced) {
        let is_short = |output: &Data| output.len() <= LONGEST_ANSWER_BYTES;
        self.write(input, |known, traces| {
            if *traces < MOST_TRACES && run.output.as_ref().is_some_and(is_short) {
                known.reference_trace = Some(Box::new(run.clone()));
                *traces += 1;
            }
        });
    }

    fn read<T>(&self, input: &Data, get: impl FnOnce(&Known) -> Option<T>) -> Option<T> {
        let bytes = tiny_bytes(input)?;
        get(self.0.lock().by_input.get(&bytes)?)
    }

    /// Lets `change` edit the entry of a tiny input and the count of traces, unless the cache is
    /// full.
    fn write(&self, input: &Data, change: impl FnOnce(&mut Known, &mut usize)) {
        let Some(bytes) = tiny_bytes(input) else {
            return;
        };
        let Entries { by_input, traces } = &mut *self.0.lock();
        if by_input.len() < MOST_INPUTS {
            change(by_input.entry(bytes).or_default(), traces);
        }
    }
}

fn tiny_bytes(input: &Data) -> Option<Vec<u8>> {
    (input.len() <= TINY_BYTES).then(|| input.to_vec().ok())?
}
