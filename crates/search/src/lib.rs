//! Searches for inputs on which something fails, and shrinks them.
//!
//! One engine serves `stress` in all its modes and `harden`. It takes inputs from sources, gives
//! each to a test, and keeps in a corpus those that the feedbacks find new, to be mutated.

pub mod audit;
mod candidate;
mod conclusion;
mod corpus;
mod crashes;
mod dictionary;
mod domain;
mod engine;
mod examine;
pub mod feedback;
mod narrowing;
mod oracle;
mod recheck;
mod reference;
mod results;
mod schedule;
mod shortfall;
mod shrink;
mod size;
mod source;
mod stress;
mod tally;
mod tester;
mod tracers;
mod tried;
mod trust;
mod variety;

pub use candidate::Candidate;
pub use corpus::Corpus;
pub use dictionary::Dictionary;
pub use domain::Domain;
pub use engine::{Search, SearchLimits, Tested};
pub use feedback::Signals;
pub use judge_judging::run::Shard;
pub use oracle::{Oracle, Wait};
pub use reference::choose_reference;
pub use results::*;
pub use schedule::Pacing;
pub use shrink::{ShrinkLimits, shrink};
pub use source::{Generator, Guidance, Source, Sources};
pub use stress::{Stress, StressPlan};
pub use tracers::Tracers;
