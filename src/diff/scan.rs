//! Walks two texts side by side, in constant memory however long a token or a line is.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::agreement::{agreement, shared_prefix};
use crate::data::Data;

/// Of a longer token, only a digest of the rest is kept.
const HEAD_LIMIT: usize = 64 << 10;

/// A set of blank bytes, as a mask over the first 64.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blanks(u64);

impl Blanks {
    pub const NONE: Self = Self(0);
    /// Those of C's `isspace`.
    pub const ALL: Self = Self::of(b" \t\n\r\x0b\x0c");
    pub const WITHIN_LINE: Self = Self::of(b" \t\r\x0b\x0c");

    pub const fn of(bytes: &[u8]) -> Self {
        match bytes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn has(self, byte: u8) -> bool {
        byte < 64 && self.0 >> byte & 1 == 1
    }

    /// The first place at or after `from` that holds no blank.
    #[inline]
    pub(super) fn end_of_run(self, bytes: &[u8], mut from: usize) -> usize {
        while from < bytes.len() && self.has(bytes[from]) {
            from += 1;
        }
        from
    }
}

/// How a text falls into tokens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spacing {
    pub separators: Blanks,
    /// The separators that mean nothing more. Each of the others is a token of its own.
    pub ignored: Blanks,
}

impl Spacing {
    pub const FREE: Self = Self::ignoring(Blanks::ALL);
    pub const BY_LINE: Self = Self::ignoring(Blanks::WITHIN_LINE);
    pub const STRICT: Self = Self::ignoring(Blanks::NONE);

    const fn ignoring(ignored: Blanks) -> Self {
        Self {
            separators: Blanks::ALL,
            ignored,
        }
    }
}

/// One value for each of the two texts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pair<T> {
    pub answer: T,
    pub output: T,
}

impl<T> Pair<T> {
    pub fn as_ref(&self) -> Pair<&T> {
        Pair {
            answer: &self.answer,
            output: &self.output,
        }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair {
            answer: (self.answer, other.answer),
            output: (self.output, other.output),
        }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair {
            answer: change(self.answer),
            output: change(self.output),
        }
    }

    pub fn try_map<U, E>(self, mut change: impl FnMut(T) -> Result<U, E>) -> Result<Pair<U>, E> {
        Ok(Pair {
            answer: change(self.answer)?,
            output: change(self.output)?,
        })
    }
}

/// A token, or with no bytes, the end of the text.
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

pub struct Scanner<'a> {
    source: io::Take<Box<dyn BufRead + 'a>>,
    offset: u64,
    fold_case: bool,
    /// The last one read.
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

    /// Passes `count` bytes of the current chunk.
    pub fn advance(&mut self, count: usize) {
        self.source.consume(count);
        self.offset += count as u64;
    }

    /// Passes `blanks`, and gives the byte that follows.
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

    pub fn next_token(&mut self, spacing: Spacing) -> io::Result<&Token> {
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

    /// Passes the bytes that the texts share, and tells whether they then differ.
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
    pub fn find_unequal_tokens(&mut self, spacing: Spacing) -> io::Result<bool> {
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

/// The place just after the last byte before `offset` that is `wanted`; else the start.
pub fn back_to(data: &Data, mut offset: u64, wanted: impl Fn(u8) -> bool) -> io::Result<u64> {
    while offset > 0 {
        let start = offset.saturating_sub(128 << 10);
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
