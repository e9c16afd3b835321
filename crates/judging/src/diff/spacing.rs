//! The rules by which a text is split into tokens.

/// A set of whitespace bytes. Bit `b` stands for byte `b`, and all whitespace is below 64.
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

/// Which bytes separate tokens, and which of those are compared too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TokenSpacing {
    pub separators: Blanks,
    /// The separators that are skipped. Each of the others is compared as a token of its own.
    pub ignored: Blanks,
}

impl TokenSpacing {
    /// Only the tokens count.
    pub const FREE: Self = Self::ignoring(Blanks::ALL);
    /// Line ends count too.
    pub const BY_LINE: Self = Self::ignoring(Blanks::WITHIN_LINE);
    /// Every blank counts.
    pub const STRICT: Self = Self::ignoring(Blanks::NONE);

    const fn ignoring(ignored: Blanks) -> Self {
        Self {
            separators: Blanks::ALL,
            ignored,
        }
    }
}
