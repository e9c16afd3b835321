//! A *source* makes the inputs that a search tries, one in each *turn* that the scheduler gives it.
//! It may build on the *corpus*, the inputs kept so far. `mix.rs` has the list of sources.

mod draws;
mod enumeration;
mod generator;
mod mix;
mod mutation;
mod previews;
mod rules;
mod stream;
mod suite;

pub use enumeration::enumeration;
pub use generator::Generator;
pub use mix::{Guidance, Sources, source_names};
pub use suite::own_cases;

use crate::schedule::Share;
use crate::{Candidate, Corpus};
use judge_exec::error::Result;
use judge_exec::process::Cancel;

/// The usual [`Source::batch`]. It is large, so that no worker waits for a batch to end.
const BATCH: u64 = 256;

/// What a source is given to make one input from.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    /// The source's name, which keeps its random numbers apart from those of the others.
    pub label: &'a str,
    /// Counts the source's turns from 0, over all shards.
    pub number: u64,
    pub corpus: &'a Corpus,
    pub cancel: Cancel<'a>,
}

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

/// A sequence of inputs, and its share of a search.
pub struct Source<'a> {
    pub(crate) name: String,
    pub(crate) make: Box<dyn Fn(Turn) -> Result<NextInput> + Sync + 'a>,
    pub(crate) share: Share,
    /// Its results enter the corpus this many at a time.
    pub(crate) batch: u64,
    /// How many of its first turns may still start in the grace period after the search's deadline.
    pub(crate) owed_turns: u64,
}

impl<'a> Source<'a> {
    pub fn new(name: &str, make: impl Fn(Turn) -> Result<NextInput> + Sync + 'a) -> Self {
        Source {
            name: name.to_owned(),
            make: Box::new(make),
            share: Share::new(1.0, 1.0, 0),
            batch: BATCH,
            owed_turns: 0,
        }
    }

    /// A source that gives each of `candidates` once, and then ends the search.
    pub(crate) fn list(name: &str, candidates: &'a [Candidate]) -> Self {
        Source::new(name, |turn| {
            let candidate = candidates.get(turn.number as usize).cloned();
            Ok(candidate.map_or(NextInput::End, NextInput::Input))
        })
    }
}
