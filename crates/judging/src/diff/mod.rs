//! Shows where an output differs from the answer, as rows of lines with the differences marked.
//!
//! Only a window from the first difference onwards is looked at closely, so the size of the
//! outputs costs a few passes over them and no memory. `window` picks the lines, `align` pairs
//! them, and `marks` marks the tokens. The built-in checkers share the streaming reader in `scan`.

mod agreement;
mod align;
mod marks;
mod pair;
pub mod scan;
mod spacing;
#[cfg(test)]
mod tests;
pub mod visible;
mod window;

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use judge_exec::data::Data;
pub use pair::Pair;
use scan::{Scanner, TokenSpacing};

/// The lines around the first difference between an answer and an output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// Whether it shows a difference in spacing, rather than in tokens.
    pub spacing_only: bool,
    /// Long runs of lines that agree are left out, as the line numbers show.
    pub rows: Vec<Row>,
    /// Whether the texts go on beyond the window, and may differ there too.
    pub truncated: bool,
}

/// Two lines that belong side by side, or a line that only one text has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub differs: bool,
    pub answer: Option<Line>,
    pub output: Option<Line>,
}

/// One line of a diff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    /// Counted from 1.
    pub number: u64,
    /// A long line is cut, with `…` in place of what is left out.
    pub spans: Vec<Span>,
}

/// A part of a line, marked or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// Hidden bytes are escapes such as `\r`. Where marked, a space is `·` and a newline `↵`.
    pub text: String,
    /// Whether the other side has something else here.
    pub marked: bool,
}

/// The difference that a diff opens with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Focus {
    /// The byte offset of the difference in each text.
    pub offsets: Pair<u64>,
    pub spacing_only: bool,
    /// Whether tokens that differ only in letter case count as equal.
    pub ignore_case: bool,
}

impl Focus {
    /// Finds the first tokens that differ, or else the first bytes. `None` if the texts are equal.
    pub fn first(texts: Pair<&Data>) -> io::Result<Option<Self>> {
        let mut scanners = texts.try_map(Scanner::new)?;
        if scanners.find_unequal_tokens(TokenSpacing::FREE)? {
            return Ok(Some(Self {
                offsets: scanners.token_starts(),
                spacing_only: false,
                ignore_case: false,
            }));
        }
        let mut scanners = texts.try_map(Scanner::new)?;
        Ok(scanners.find_unequal_bytes()?.then(|| Self {
            offsets: scanners.offsets(),
            spacing_only: true,
            ignore_case: false,
        }))
    }
}

impl Diff {
    /// The rows that a report keeps for one case.
    pub const BRIEF: usize = 24;

    /// A brief diff around the first difference. `None` if the bytes are equal.
    pub fn between(answer: &Data, output: &Data) -> io::Result<Option<Self>> {
        Self::first(Pair { answer, output }, Self::BRIEF)
    }

    pub fn first(texts: Pair<&Data>, max_rows: usize) -> io::Result<Option<Self>> {
        Focus::first(texts)?
            .map(|focus| Self::around(texts, focus, max_rows))
            .transpose()
    }

    /// A diff of at most `max_rows` rows around `focus`. All that lies before counts as agreeing.
    pub fn around(texts: Pair<&Data>, focus: Focus, max_rows: usize) -> io::Result<Self> {
        window::diff(texts, focus, max_rows)
    }
}

impl Line {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}
