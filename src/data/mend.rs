//! Converts text to UTF-8 with LF line ends and a last newline, in constant memory.

use std::io::{self, BufRead, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::for_each_chunk;

/// How much of a file is searched for NUL bytes, which mark it as binary or as UTF-16.
const SAMPLE: usize = 512;

fn sample(start: &[u8]) -> &[u8] {
    &start[..start.len().min(SAMPLE)]
}

/// The encoding and the length of the BOM, unless the bytes are to be taken as they are.
fn encoding(start: &[u8]) -> Option<(&'static Encoding, usize)> {
    // The first release read ASCII in UTF-16 without a BOM, so cases saved that way must still open.
    let is_ascii_in = |zero_at: usize| {
        let mut pairs = sample(start).chunks_exact(2);
        pairs.len() >= 2 && pairs.all(|pair| pair[zero_at] == 0 && pair[1 - zero_at] != 0)
    };
    let without_bom = || {
        [UTF_16BE, UTF_16LE]
            .get((0..2).position(is_ascii_in)?)
            .map(|&it| (it, 0))
    };
    Encoding::for_bom(start).or_else(without_bom)
}

pub fn needed(source: &mut dyn BufRead) -> io::Result<bool> {
    let start = source.fill_buf()?;
    if encoding(start).is_some() {
        return Ok(true);
    }
    // In a binary file a CR is data.
    if sample(start).contains(&0) {
        return Ok(false);
    }
    let (mut has_cr, mut last) = (false, b'\n');
    for_each_chunk(source, |chunk| {
        has_cr = has_cr || memchr::memchr(b'\r', chunk).is_some();
        last = chunk[chunk.len() - 1];
        Ok(())
    })?;
    Ok(has_cr || last != b'\n')
}

pub fn copy(source: &mut dyn BufRead, sink: &mut dyn Write) -> io::Result<()> {
    let (encoding, bom) = encoding(source.fill_buf()?).unwrap_or((UTF_8, 0));
    source.consume(bom);
    let mut lines = LineEnds { sink, last: b'\n' };
    let mut decoder = encoding.new_decoder_without_bom_handling();
    for_each_chunk(source, |chunk| {
        // Not decoded, so that bytes which are not UTF-8 stay as they are.
        if encoding == UTF_8 {
            return lines.write(chunk);
        }
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
        let _ = decoder.decode_to_string(chunk, &mut text, false);
        lines.write(text.as_bytes())
    })?;
    lines.finish()
}

/// Turns CRLF and a lone CR into LF, across chunk borders.
struct LineEnds<'a> {
    sink: &'a mut dyn Write,
    last: u8,
}

impl LineEnds<'_> {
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
            utf16("1 2\n\n3\n", u16::to_le_bytes),
        ] {
            assert_eq!(mended(&saved), b"1 2\n\n3\n", "{saved:?}");
        }
    }

    #[test]
    fn empty_and_binary_files_stay_as_they_are() {
        assert_eq!(mended(b""), b"");
        assert_eq!(mended(b"\0\0\0\r\n\x01"), b"\0\0\0\r\n\x01");
    }

    #[test]
    fn a_crlf_split_between_chunks_is_one_line_end() {
        let mut source = std::io::BufReader::with_capacity(2, &b"a\r\nb\r\n"[..]);
        let mut clean = Vec::new();
        super::copy(&mut source, &mut clean).unwrap();
        assert_eq!(clean, b"a\nb\n");
    }
}
