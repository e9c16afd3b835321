//! Where a package's own system judges otherwise than `judge` does by default.

use std::time::Duration;

/// The rules of a package's own system that bear on a verdict.
#[derive(Debug, Clone, Default, Hash)]
pub struct Conventions {
    pub stderr: StderrRule,
    /// The least time and memory that checkers and interactors get.
    pub checker_time: Duration,
    pub checker_memory: u64,
    /// What expectations look for in a checker's message, and so must survive its shortening.
    pub sought_messages: Vec<String>,
}

/// How a solution's stderr counts against the output limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Hash)]
pub enum StderrRule {
    /// It may be as large as stdout may.
    #[default]
    OwnLimit,
    NotCounted,
    AddedToStdout,
}
