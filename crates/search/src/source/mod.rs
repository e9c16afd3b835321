//! Where the inputs of a search come from.

mod draws;
mod enumeration;
mod generator;
mod mix;
mod mutation;
mod previews;
mod rules;
mod suite;

pub use enumeration::enumeration;
pub use generator::{Generator, GeneratorCall};
pub use mix::{Guidance, Sources};
pub use suite::own_cases;

use super::schedule::Share;
use super::{Candidate, Corpus, Pacing};
use judge_exec::error::Result;
use judge_exec::process::Cancel;

/// Results wait for this many others of their source before they enter the corpus. A batch is
/// small where the next inputs depend on it, and else large, so that no worker waits for it.
const BATCH: u64 = 256;
const MUTATION_BATCH: u64 = 16;

/// What a source has for one of its turns.
pub enum NextInput {
    Input(Candidate),
    /// No valid input came of this turn.
    Nothing,
    /// There is none for this turn or any later one, so the search ends.
    End,
}

impl From<Option<Candidate>> for NextInput {
    fn from(candidate: Option<Candidate>) -> Self {
        candidate.map_or(Self::Nothing, Self::Input)
    }
}

type MakeInput<'a> = dyn Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a;

/// A sequence of inputs, each made from its turn and the corpus, and its share of a search.
pub struct Source<'a> {
    pub(super) input: Box<MakeInput<'a>>,
    pub(super) share: Share,
    pub(super) batch: u64,
    /// How many turns it gets even after the deadline, in a search that has overtime.
    pub(super) owed_turns: u64,
}

impl<'a> Source<'a> {
    pub fn new(input: impl Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a) -> Self {
        Source {
            input: Box::new(input),
            share: Share {
                cases: 1.0,
                time: 1.0,
                from: 0,
                fades: false,
                catches_up: false,
            },
            batch: BATCH,
            owed_turns: 0,
        }
    }

    /// For inputs that depend on the corpus.
    pub fn mutating(input: impl Fn(u64, &Corpus, Cancel) -> Result<NextInput> + Sync + 'a) -> Self {
        Source {
            batch: MUTATION_BATCH,
            ..Source::new(input)
        }
    }

    fn with_share(self, (cases, time): (f64, f64), from: u64) -> Self {
        Source {
            share: Share {
                cases,
                time,
                from,
                ..self.share
            },
            ..self
        }
    }

    /// For large inputs. A timed search may end before a batch of them does. Where they are
    /// cheap after all, it soon has tried every kind.
    fn of_large_inputs(mut self, pacing: Pacing) -> Self {
        if pacing == Pacing::Timed {
            (self.batch, self.share.fades) = (1, true);
        }
        self
    }

    fn owing(self, owed_turns: u64) -> Self {
        Source { owed_turns, ..self }
    }

    /// These inputs, once each.
    pub fn list(candidates: &'a [Candidate]) -> Self {
        Source::new(|turn, _, _| {
            let candidate = candidates.get(turn as usize).cloned();
            Ok(candidate.map_or(NextInput::End, NextInput::Input))
        })
    }
}
