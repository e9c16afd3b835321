//! The start or the end of an input or an output, cut to a size that a report can hold.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Data;

/// Part of a stream. Invalid UTF-8 is written as `\xNN`; control characters are left as they are.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub text: String,
    /// The size of the whole stream.
    pub bytes: u64,
    pub truncated: bool,
}

impl Excerpt {
    /// The start, in at most `limit` bytes of text. What cannot be read is left out.
    pub fn head(data: &Data, limit: usize) -> Self {
        // A few bytes more, so that a character on the border is cut rather than shown as invalid.
        let mut excerpt = Self::of(data, &data.head(limit + 3).unwrap_or_default());
        excerpt.keep_head(limit);
        excerpt
    }

    /// The end, in at most `limit` bytes of text.
    pub fn tail(data: &Data, limit: usize) -> Self {
        // Read a few bytes more. If they start within a character, `keep_tail` drops that part.
        let mut excerpt = Self::of(data, &data.tail(limit + 12).unwrap_or_default());
        excerpt.keep_tail(limit);
        excerpt
    }

    pub fn keep_head(&mut self, limit: usize) {
        self.truncated |= self.text.len() > limit;
        self.text.truncate(self.text.floor_char_boundary(limit));
        self.text.shrink_to_fit();
    }

    pub fn keep_tail(&mut self, limit: usize) {
        self.truncated |= self.text.len() > limit;
        let excess = self.text.len().saturating_sub(limit);
        let start = self.text.ceil_char_boundary(excess);
        self.text = self.text[start..].to_owned();
    }

    fn of(data: &Data, part: &[u8]) -> Self {
        let mut text = String::with_capacity(part.len());
        for chunk in part.utf8_chunks() {
            text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(text, "\\x{byte:02X}");
            }
        }
        Self {
            text,
            bytes: data.len(),
            truncated: (part.len() as u64) < data.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_bytes_are_shown_and_characters_are_not_split() {
        let data = Data::from(b"\xFFa\xC3\xA9\xC3\xA9".to_vec());
        assert_eq!(Excerpt::head(&data, 100).text, "\\xFFaéé");
        let short = Excerpt::head(&data, 8);
        assert_eq!((&*short.text, short.truncated), ("\\xFFaé", true));
        assert_eq!(Excerpt::tail(&data, 3).text, "é");
    }
}
