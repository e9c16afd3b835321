//! Decodes text and normalises its line ends. A byte order mark gives the encoding, and without one
//! it is UTF-8.
//!
//! A settings file that cannot be decoded is an error. A test case that cannot is kept as it is.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use encoding_rs::{Encoding, UTF_8};

use super::for_each_chunk;
use crate::error::{Error, Result};

/// Decodes a whole file. The error has the line of the first bad byte, and the caller adds the
/// path.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, has_errors) = UTF_8.decode(bytes);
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
pub fn with_clean_lines(text: &[u8]) -> Vec<u8> {
    let mut clean = Vec::with_capacity(text.len() + 1);
    let mut lines = LineEnds::new(&mut clean);
    let written = lines.write(text).and_then(|()| lines.finish());
    written.expect("writing to memory cannot fail");
    clean
}

/// Whether `source` needs no cleaning: it has no byte order mark and no CR, and its last line ends.
pub(super) fn is_clean(source: &mut dyn BufRead) -> io::Result<bool> {
    if Encoding::for_bom(source.fill_buf()?).is_some() {
        return Ok(false);
    }
    let (mut has_cr, mut last) = (false, b'\n');
    for_each_chunk(source, |chunk| {
        has_cr = has_cr || memchr::memchr(b'\r', chunk).is_some();
        last = chunk[chunk.len() - 1];
        Ok(())
    })?;
    Ok(!has_cr && last == b'\n')
}

/// Copies `source` as UTF-8 with LF line ends, in constant memory. Fails with `InvalidData` if it
/// is not text: if it cannot be decoded, or has a control character other than whitespace.
pub(super) fn copy_clean(source: &mut dyn BufRead, sink: &mut dyn Write) -> io::Result<()> {
    let mut decoder = UTF_8.new_decoder();
    let mut lines = LineEnds::new(sink);
    let mut copy = |chunk: &[u8], is_last: bool| {
        let room = decoder.max_utf8_buffer_length(chunk.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (_, _, has_errors) = decoder.decode_to_string(chunk, &mut text, is_last);
        let is_control = |byte: u8| byte.is_ascii_control() && !(b'\t'..=b'\r').contains(&byte);
        if has_errors || text.bytes().any(is_control) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        lines.write(text.as_bytes())
    };
    for_each_chunk(source, |chunk| copy(chunk, false))?;
    copy(&[], true)?;
    lines.finish()
}

/// Turns CRLF and a lone CR into LF, across chunk borders.
struct LineEnds<'a> {
    sink: &'a mut dyn Write,
    /// The last byte that was read, to tell whether an LF completes a CRLF.
    last: u8,
}

impl<'a> LineEnds<'a> {
    fn new(sink: &'a mut dyn Write) -> Self {
        Self { sink, last: b'\n' }
    }

    fn write(&mut self, chunk: &[u8]) -> io::Result<()> {
        for piece in chunk.split_inclusive(|&byte| byte == b'\r') {
            let text = match piece {
                [b'\n', rest @ ..] if self.last == b'\r' => rest,
                _ => piece,
            };
            match text {
                [line @ .., b'\r'] => {
                    self.sink.write_all(line)?;
                    self.sink.write_all(b"\n")?;
                }
                _ => self.sink.write_all(text)?,
            }
            self.last = piece[piece.len() - 1];
        }
        Ok(())
    }

    fn finish(self) -> io::Result<()> {
        match self.last {
            b'\n' | b'\r' => Ok(()),
            _ => self.sink.write_all(b"\n"),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::data::Data;

    fn mended(bytes: &[u8]) -> Vec<u8> {
        let data = Data::from(bytes.to_vec());
        data.mended().unwrap().to_vec().unwrap()
    }

    #[test]
    fn every_way_of_saving_gives_the_clean_text() {
        let utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
        };
        for saved in [
            b"1 2\n\n3\n".to_vec(),
            b"1 2\r\n\r\n3\r\n".to_vec(),
            b"1 2\r\r3\r".to_vec(),
            b"\xEF\xBB\xBF1 2\n\n3".to_vec(),
            utf16("\u{FEFF}1 2\r\n\r\n3", u16::to_le_bytes),
            utf16("\u{FEFF}1 2\n\n3\n", u16::to_be_bytes),
        ] {
            assert_eq!(mended(&saved), b"1 2\n\n3\n", "{saved:?}");
        }
    }

    #[test]
    fn what_is_no_text_stays_as_it_is() {
        let late_nul = [&[b'a'; 300_000][..], b"\r\n\0"].concat();
        for bytes in [
            &b""[..],
            b"\0\0\0\r\n\x01",
            b"\x89PNG\r\n",
            b"1\x002\0",
            b"\xFF\xFE\x01\0\r\0",
            b"\xFF\xFEa",
            b"cut\r\n\xC3",
            &late_nul,
        ] {
            assert_eq!(mended(bytes), bytes);
        }
    }

    #[test]
    fn a_letter_or_a_crlf_may_be_split_between_chunks() {
        let mut source = std::io::BufReader::with_capacity(2, "a\r\né\r\n".as_bytes());
        let mut clean = Vec::new();
        super::copy_clean(&mut source, &mut clean).unwrap();
        assert_eq!(clean, "a\né\n".as_bytes());
    }
}
