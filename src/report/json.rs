//! The JSON report.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::Document;
use super::escape::opens_command;
use judge_judging::diff::visible::is_hidden;

pub fn write<T: Serialize>(out: &mut dyn Write, document: &Document<T>) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    write_value(&mut out, document)?;
    writeln!(out)?;
    out.flush()
}

/// JSON on one line that is also safe in a terminal, a CI log and a `<script>` element.
pub(super) fn write_value(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(out, Inert);
    Ok(value.serialize(&mut serializer)?)
}

/// Writes as `\uXXXX` each character that a terminal, a CI service or an HTML parser would act on.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W>(&mut self, out: &mut W, text: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        let mut written = 0;
        for (at, letter) in text.char_indices() {
            let opens_markup = letter == '<' && text[at + 1..].starts_with(['/', '!']);
            if opens_markup || is_hidden(letter) || opens_command(text, at) {
                out.write_all(&text.as_bytes()[written..at])?;
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
                written = at + letter.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_survives_but_is_no_command_or_markup() {
        let text = "</script><!-- ##[error] \u{9b}1m \u{E0041} \0 a < b";
        let mut json = Vec::new();
        super::write_value(&mut json, &text).unwrap();
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text);
        let json = String::from_utf8(json).unwrap();
        assert!(json.is_ascii() && json.contains("a < b"));
        assert!(["</", "<!", "##["].iter().all(|bad| !json.contains(bad)));
    }
}
