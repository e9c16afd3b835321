//! What can be wrong with a description (the text that gives an input's format and constraints),
//! and with an input that is checked against one.

use std::fmt;
use std::ops::Range;

/// A range of bytes in a description.
pub type Span = Range<usize>;

/// The result of parsing a part of a description.
pub type Parsed<T> = Result<T, SpecError>;

/// A mistake in a description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecError {
    pub message: String,
    pub help: Option<String>,
    pub span: Span,
    /// Whether `span` lies in the extra constraints given to `Spec::narrowed`, not in the original.
    pub in_narrowing: bool,
}

impl SpecError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            span,
            in_narrowing: false,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds help for a misspelled `word`: the closest of `known`, or all of them if none is close.
    pub fn suggest(self, word: &str, known: &[&str]) -> Self {
        let lower = word.to_lowercase();
        let distance = |name: &str| edit_distance(lower.as_bytes(), name.to_lowercase().as_bytes());
        // One typo is allowed, and another for every four letters.
        let nearest = known
            .iter()
            .map(|&name| (distance(name), name))
            .filter(|(distance, _)| *distance < word.len() && *distance <= 1 + word.len() / 4)
            .min_by_key(|(distance, _)| *distance);
        match nearest {
            Some((_, name)) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("known here: {}", known.join(", "))),
        }
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SpecError {}

/// The first place where an input departs from its description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    /// Whether checking took too long, so that the text may be valid after all.
    pub is_undecided: bool,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Invalid {}

/// The start of a piece of input, quoted and safe to print.
pub fn quote(bytes: &[u8]) -> String {
    const SHOWN_BYTES: usize = 40;
    let mut text = String::from("\"");
    for &byte in bytes.iter().take(SHOWN_BYTES) {
        match byte {
            b' '..=b'~' => text.push(byte as char),
            _ => text.extend(std::ascii::escape_default(byte).map(char::from)),
        }
    }
    if bytes.len() > SHOWN_BYTES {
        text.push_str("...");
    }
    text + "\""
}

/// The Levenshtein distance, computed one row of the table at a time.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x != y))
                .min(row[j] + 1)
                .min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
