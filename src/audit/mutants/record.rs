//! What the cache keeps of a mutant, so that it is built and tried only once.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// The key of what it built to, unless the compiler refused it.
    pub binary: Option<String>,
    pub fate: MutantOutcome,
    /// How long one worker spent on it.
    pub cost: Duration,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum MutantOutcome {
    /// It did not build, or built to the binary of an original or of a waived mutant.
    NotRun,
    /// Holds while the case with this key is in the suite.
    Caught { case: String, cut_short: bool },
    /// Holds for the suite with this fingerprint.
    Survived { suite: String },
}
