//! Searches for inputs on which a program fails, and shrinks them.
//!
//! A [`Search`] is a loop with small parts plugged into it. Each [`Source`] makes valid inputs: it
//! draws them from a description, runs a generator, or mutates earlier ones. A scheduler lets the
//! sources take turns, and a test looks at each input. Feedbacks, such as branch coverage, turn
//! what the test saw into signals. An input with a new signal is kept in the [`Corpus`], to be
//! mutated.
//!
//! [`Stress`] is the search of `judge stress`: its test compares a solution with the reference. A
//! [`StressPlan`] goes in, and a [`StressResult`] comes out. For speed, the search starts programs
//! *warm*, from a server that has them loaded. A failure is confirmed *cold*, in a new process as
//! on any other judge, before it is shrunk and reported.
//!
//! [`audit`] measures how strong a suite is, and hardens it by adding cases. It finds those with
//! the same loop, but tests each input for something else, such as whether it exposes a mutant.
//!
//! ```
//! use judge_search::{Candidate, Corpus, Search, SearchLimits, Source, Tested};
//!
//! let rows = Source::new("rows of stars", |turn| {
//!     let row = vec![b'*'; turn.number as usize];
//!     Ok(Some(Candidate::new(row, "an example")).into())
//! });
//! let (jobs, runs, budget) = (4, Some(100), None);
//! let search = Search::new(SearchLimits::new(jobs, runs, budget), vec![rows], Corpus::default());
//! let find = search.next_find(&|candidate, _cancel| {
//!     let is_too_long = candidate.input.len() > 41;
//!     Ok(Tested::unguided(is_too_long.then_some("too long")))
//! })?;
//! // Cases are numbered, and the lowest that fails is reported, however many jobs there are.
//! assert_eq!(find.map(|find| find.index), Some(42));
//! # Ok::<(), judge_exec::error::Error>(())
//! ```

pub mod audit;
mod cache;
mod candidate;
mod corpus;
mod dictionary;
mod domain;
mod engine;
mod feedback;
mod narrowing;
mod reference;
mod results;
mod schedule;
mod shrink;
mod size;
mod source;
mod stress;
mod tally;
mod tracers;
mod trust;

pub use candidate::Candidate;
pub use corpus::Corpus;
pub use engine::{Search, SearchLimits, Tested};
pub use narrowing::missing_constraints;
pub use reference::choose_reference;
pub use results::*;
pub use shrink::ShrinkLimits;
pub use source::{Generator, Guidance, Source};
pub use stress::{Stress, StressPlan};

use dictionary::Dictionary;
use domain::Domain;
use feedback::Signals;
use reference::{Answer, Reference, Wait};
use schedule::Pacing;
use source::Sources;
use tracers::Tracers;

/// Does one phase of a command, and logs how long it took.
fn timed<T>(phase: &str, work: impl FnOnce() -> T) -> T {
    let started = std::time::Instant::now();
    let result = work();
    tracing::info!("{phase} took {:.1?}", started.elapsed());
    result
}
