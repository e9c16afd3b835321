//! The one way in which bytes become text: by a byte order mark, or else as UTF-8.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// The error has the line of the first bad byte, and the caller adds the file.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without a byte order mark is valid UTF-8, but every other letter is NUL.
    let is_bad = |letter| letter == '\0' || (has_errors && letter == char::REPLACEMENT_CHARACTER);
    let Some(at) = text.find(is_bad) else {
        return Ok(text);
    };
    Err(Error::new("the file is not UTF-8 text")
        .at_line(text[..at].matches('\n').count() + 1)
        .help("save it as UTF-8"))
}

/// Turns CRLF and a lone CR into LF, and ends the last line.
pub fn with_clean_lines(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
