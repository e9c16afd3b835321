//! Reads an answer and an output side by side, token by token or byte by byte, to find where they
//! differ. It takes constant memory, however long a token or a line is.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::Pair;
use super::agreement::{agreement, shared_prefix};
pub use super::spacing::{Blanks, TokenSpacing};
use judge_exec::data::Data;

/// The bytes read at once when searching backwards.
const BLOCK: u64 = 128 << 10;
/// How many bytes of a token are kept in its `head`. Only a hash is kept of the `rest`.
const HEAD_LIMIT: usize = 64 << 10;

/// A token. One with no bytes stands for the end of the text.
#[derive(Debug, Default)]
pub struct Token {
    pub start: u64,
    head: Vec<u8>,
    rest: Option<blake3::Hash>,
}

impl Token {
    pub fn is_end(&self) -> bool {
        self.head.is_empty()
    }

    /// Its first 64 KiB.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Its bytes, unless it was too long to keep.
    pub fn whole(&self) -> Option<&[u8]> {
        self.rest.is_none().then_some(&self.head)
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && self.rest == other.rest
    }
}

impl std::hash::Hash for Token {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.head);
        if let Some(rest) = &self.rest {
            state.write(rest.as_bytes());
        }
    }
}

/// Reads a text, or a range of it, token by token or in chunks.
pub struct Scanner<'a> {
    source: io::Take<Box<dyn BufRead + 'a>>,
    offset: u64,
    fold_case: bool,
    /// The token that was read last.
    pub token: Token,
}

impl<'a> Scanner<'a> {
    pub fn new(data: &'a Data) -> io::Result<Self> {
        Self::over(data, 0..data.len())
    }

    pub fn over(data: &'a Data, range: Range<u64>) -> io::Result<Self> {
        let len = range.end.saturating_sub(range.start);
        Ok(Self {
            source: data.reader_from(range.start)?.take(len),
            offset: range.start,
            fold_case: false,
            token: Token::default(),
        })
    }

    /// Reads tokens in ASCII lower case.
    pub fn folding_case(self, fold_case: bool) -> Self {
        Self { fold_case, ..self }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next bytes; none at the end.
    pub fn chunk(&mut self) -> io::Result<&[u8]> {
        self.source.fill_buf()
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.chunk()?.first().copied())
    }

    /// Consumes `count` bytes of the current chunk.
    pub fn advance(&mut self, count: usize) {
        self.source.consume(count);
        self.offset += count as u64;
    }

    /// Consumes any `blanks`, and returns the next byte without consuming it.
    pub fn skip(&mut self, blanks: Blanks) -> io::Result<Option<u8>> {
        loop {
            let chunk = self.chunk()?;
            let run = blanks.end_of_run(chunk, 0);
            let next = chunk.get(run).copied();
            if run > 0 {
                self.advance(run);
            }
            if next.is_some() || run == 0 {
                return Ok(next);
            }
        }
    }

    /// Reads a token. A separator that `spacing` does not ignore is a token of its own.
    pub fn next_token(&mut self, spacing: TokenSpacing) -> io::Result<&Token> {
        let first = self.skip(spacing.ignored)?;
        self.token.start = self.offset;
        self.token.head.clear();
        self.token.rest = None;
        match first {
            None => {}
            Some(byte) if spacing.separators.has(byte) => {
                self.token.head.push(byte);
                self.advance(1);
            }
            Some(_) => self.read_word(spacing.separators)?,
        }
        Ok(&self.token)
    }

    fn read_word(&mut self, separators: Blanks) -> io::Result<()> {
        let mut rest: Option<Box<blake3::Hasher>> = None;
        let head = &mut self.token.head;
        loop {
            let chunk = self.source.fill_buf()?;
            let end = chunk.iter().position(|&byte| separators.has(byte));
            let len = end.unwrap_or(chunk.len());
            let fresh = head.len();
            head.extend_from_slice(&chunk[..len]);
            if self.fold_case {
                head[fresh..].make_ascii_lowercase();
            }
            if head.len() > HEAD_LIMIT {
                rest.get_or_insert_default().update(&head[HEAD_LIMIT..]);
                head.truncate(HEAD_LIMIT);
            }
            self.source.consume(len);
            self.offset += len as u64;
            if end.is_some() || len == 0 {
                self.token.rest = rest.map(|hasher| hasher.finalize());
                return Ok(());
            }
        }
    }
}

impl Pair<Scanner<'_>> {
    pub fn offsets(&self) -> Pair<u64> {
        self.as_ref().map(Scanner::offset)
    }

    pub fn token_starts(&self) -> Pair<u64> {
        self.as_ref().map(|side| side.token.start)
    }

    /// Consumes the bytes that the texts share, and returns whether they then differ.
    pub fn find_unequal_bytes(&mut self) -> io::Result<bool> {
        loop {
            let (answer, output) = (self.answer.chunk()?, self.output.chunk()?);
            let shared = shared_prefix(answer, output);
            if shared == 0 {
                return Ok(!(answer.is_empty() && output.is_empty()));
            }
            self.answer.advance(shared);
            self.output.advance(shared);
        }
    }

    /// Reads on to the next two tokens that differ, and tells whether there were any.
    pub fn find_unequal_tokens(&mut self, spacing: TokenSpacing) -> io::Result<bool> {
        loop {
            let passed = agreement(self.answer.chunk()?, self.output.chunk()?, spacing);
            self.answer.advance(passed.answer);
            self.output.advance(passed.output);
            let expected = self.answer.next_token(spacing)?;
            if expected != self.output.next_token(spacing)? {
                return Ok(true);
            }
            if expected.is_end() {
                return Ok(false);
            }
        }
    }
}

/// The newlines within `range`.
pub fn count_newlines(data: &Data, range: Range<u64>) -> io::Result<u64> {
    let (mut scanner, mut count) = (Scanner::over(data, range)?, 0);
    loop {
        let chunk = scanner.chunk()?;
        count += memchr::memchr_iter(b'\n', chunk).count() as u64;
        match chunk.len() {
            0 => return Ok(count),
            len => scanner.advance(len),
        }
    }
}

pub fn read_range(data: &Data, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Scanner::over(data, range)?.source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The offset just after the last `wanted` byte before `offset`, or 0 if there is none.
pub fn back_to(data: &Data, mut offset: u64, wanted: impl Fn(u8) -> bool) -> io::Result<u64> {
    while offset > 0 {
        let start = offset.saturating_sub(BLOCK);
        let block = read_range(data, start..offset)?;
        if let Some(at) = block.iter().rposition(|&byte| wanted(byte)) {
            return Ok(start + at as u64 + 1);
        }
        offset = start;
    }
    Ok(0)
}

pub fn line_start(data: &Data, offset: u64) -> io::Result<u64> {
    back_to(data, offset, |byte| byte == b'\n')
}
