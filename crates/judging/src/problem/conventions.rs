//! The details in which the judge that a package was written for, such as Kattis, differs from
//! `judge`'s defaults.

use std::time::Duration;

/// Such details, as far as they can change a verdict.
#[derive(Debug, Clone, Default, Hash)]
pub struct Conventions {
    pub stderr: StderrRule,
    /// The least time that checkers and interactors get.
    pub checker_time: Duration,
    /// The least memory that they get, in bytes.
    pub checker_memory: u64,
    /// Texts that submissions are expected to get in a checker's message. They are kept when a long
    /// message is shortened.
    pub sought_messages: Vec<String>,
}

/// How a solution's stderr counts against the output limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Hash)]
pub enum StderrRule {
    /// It has a limit of its own, as large as that of stdout.
    #[default]
    OwnLimit,
    NotCounted,
    AddedToStdout,
}
