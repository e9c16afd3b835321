//! Undoes what editors and Windows do to a text file, in constant memory.

use std::io::{self, BufRead, Read, Write};

use super::for_each_chunk;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Plain,
    Utf16 {
        big_endian: bool,
    },
    /// Holds NUL bytes, so its CRs are data.
    Binary,
}

/// The encoding, and the length of the BOM.
fn sniff(start: &[u8]) -> (Encoding, usize) {
    let sample = &start[..start.len().min(512)];
    // Without a BOM, ASCII in UTF-16 still shows as every other byte being zero.
    let zeros_alternate = |zero_at: usize| {
        let mut pairs = sample.chunks_exact(2);
        sample.len() >= 4 && pairs.all(|pair| pair[zero_at] == 0 && pair[1 - zero_at] != 0)
    };
    match sample {
        [0xEF, 0xBB, 0xBF, ..] => (Encoding::Plain, 3),
        [0xFF, 0xFE, ..] => (Encoding::Utf16 { big_endian: false }, 2),
        [0xFE, 0xFF, ..] => (Encoding::Utf16 { big_endian: true }, 2),
        _ if zeros_alternate(1) => (Encoding::Utf16 { big_endian: false }, 0),
        _ if zeros_alternate(0) => (Encoding::Utf16 { big_endian: true }, 0),
        _ if sample.contains(&0) => (Encoding::Binary, 0),
        _ => (Encoding::Plain, 0),
    }
}

pub fn needed(source: &mut dyn BufRead) -> io::Result<bool> {
    match sniff(source.fill_buf()?) {
        (Encoding::Binary, _) => return Ok(false),
        (Encoding::Plain, 0) => {}
        _ => return Ok(true),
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
    let (encoding, bom) = sniff(source.fill_buf()?);
    source.consume(bom);
    let mut lines = LineEnds { sink, last: b'\n' };
    if let Encoding::Utf16 { big_endian } = encoding {
        decode_utf16(source, big_endian, &mut lines)?;
    } else {
        for_each_chunk(source, |chunk| lines.write(chunk))?;
    }
    lines.finish()
}

fn decode_utf16(source: &mut dyn BufRead, big_endian: bool, out: &mut LineEnds) -> io::Result<()> {
    let mut failure = None;
    let mut bytes = source.bytes();
    let mut next_byte = || bytes.next()?.map_err(|error| failure = Some(error)).ok();
    let units = std::iter::from_fn(|| {
        let unit = u16::from_le_bytes([next_byte()?, next_byte()?]);
        Some(if big_endian { unit.swap_bytes() } else { unit })
    });
    for letter in char::decode_utf16(units) {
        let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
        out.write(letter.encode_utf8(&mut [0; 4]).as_bytes())?;
    }
    failure.map_or(Ok(()), Err)
}

/// Turns CRLF and a lone CR into LF, across chunk borders.
struct LineEnds<'a> {
    sink: &'a mut dyn Write,
    last: u8,
}

impl LineEnds<'_> {
    fn write(&mut self, chunk: &[u8]) -> io::Result<()> {
        for piece in chunk.split_inclusive(|&byte| byte == b'\r') {
            let fresh = match piece {
                [b'\n', rest @ ..] if self.last == b'\r' => rest,
                _ => piece,
            };
            match fresh {
                [line @ .., b'\r'] => {
                    self.sink.write_all(line)?;
                    self.sink.write_all(b"\n")?;
                }
                _ => self.sink.write_all(fresh)?,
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
