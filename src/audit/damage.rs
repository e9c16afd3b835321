//! Right texts made wrong, or only spaced differently, to try a checker or a validator with.

use std::ops::Range;

/// One way to alter a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    Empty,
    CutInHalf,
    LastLineDropped,
    LastTokenDropped,
    JunkAppended,
    LastLineRepeated,
    /// One token is replaced.
    Token(Position, Substitute),
    Respaced(Respacing),
}

/// Which token of a text is replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    First,
    Middle,
    Last,
}

/// What a token is replaced by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Substitute {
    Changed,
    Zero,
    Negative,
    /// Fits 32 bits, so that it is read, and then used as an index or a count.
    Large,
    /// Fits no machine integer.
    Huge,
    Nan,
    Binary,
}

/// A change that keeps the tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Respacing {
    NoLastNewline,
    TrailingSpaces,
    DoubledSpaces,
    BlankLineAtEnd,
    Crlf,
}

impl Damage {
    pub fn all() -> impl Iterator<Item = Self> {
        use {Respacing::*, Substitute::*};
        let whole = [
            Self::Empty,
            Self::CutInHalf,
            Self::LastLineDropped,
            Self::LastTokenDropped,
            Self::JunkAppended,
            Self::LastLineRepeated,
        ];
        let tokens = [Changed, Zero, Negative, Large, Huge, Nan, Binary]
            .into_iter()
            .flat_map(|s| {
                [Position::First, Position::Middle, Position::Last].map(|p| Self::Token(p, s))
            });
        let spacings = [
            NoLastNewline,
            TrailingSpaces,
            DoubledSpaces,
            BlankLineAtEnd,
            Crlf,
        ];
        let respaced = spacings.map(Self::Respaced);
        whole.into_iter().chain(tokens).chain(respaced)
    }

    /// Its name in ids and waivers, and the phrase that follows "with" in a finding.
    pub fn names(self) -> (&'static str, &'static str) {
        use {Respacing::*, Substitute::*};
        match self {
            Self::Empty => ("empty", "everything removed"),
            Self::CutInHalf => ("cut-in-half", "its second half cut off"),
            Self::LastLineDropped => ("last-line-dropped", "its last line dropped"),
            Self::LastTokenDropped => ("last-token-dropped", "its last token dropped"),
            Self::JunkAppended => ("junk-appended", "junk appended"),
            Self::LastLineRepeated => ("last-line-repeated", "its last line repeated"),
            Self::Token(_, Changed) => ("token-changed", "a token changed"),
            Self::Token(_, Zero) => ("zero", "a number set to 0"),
            Self::Token(_, Negative) => ("negative", "a number made negative"),
            Self::Token(_, Large) => ("large", "a number made large"),
            Self::Token(_, Huge) => ("huge", "a number made huge"),
            Self::Token(_, Nan) => ("nan", "a number set to nan"),
            Self::Token(_, Binary) => ("binary", "a token of binary bytes"),
            Self::Respaced(NoLastNewline) => ("no-last-newline", "no last newline"),
            Self::Respaced(TrailingSpaces) => ("trailing-spaces", "a space ending each line"),
            Self::Respaced(DoubledSpaces) => ("doubled-spaces", "its spaces doubled"),
            Self::Respaced(BlankLineAtEnd) => ("blank-line", "a blank line appended"),
            Self::Respaced(Crlf) => ("crlf", "CRLF line ends"),
        }
    }

    /// The altered text, unless this damage leaves it as it was.
    pub fn apply(self, text: &[u8]) -> Option<Vec<u8>> {
        let body = text.trim_ascii_end();
        let last_line = memchr::memrchr(b'\n', body).map_or(0, |at| at + 1);
        let before = |position| {
            Some([text[..token(text, position)?.start].trim_ascii_end(), b"\n"].concat())
        };
        let altered = match self {
            Self::Empty => Vec::new(),
            Self::CutInHalf => before(Position::Middle)?,
            Self::LastLineDropped => text[..last_line].to_vec(),
            Self::LastTokenDropped => before(Position::Last)?,
            Self::JunkAppended => [body, b"\njunk\n"].concat(),
            Self::LastLineRepeated => [body, b"\n", &body[last_line..], b"\n"].concat(),
            Self::Token(position, substitute) => {
                let span = token(text, position)?;
                let other = substitute.for_token(&text[span.clone()])?;
                [&text[..span.start], &other, &text[span.end..]].concat()
            }
            Self::Respaced(spacing) => return Some(spacing.apply(text)).filter(|new| new != text),
        };
        (altered.trim_ascii_end() != body).then_some(altered)
    }
}

impl Substitute {
    fn for_token(self, token: &[u8]) -> Option<Vec<u8>> {
        let text = str::from_utf8(token).unwrap_or_default();
        let number = text.parse::<f64>().ok().filter(|n| n.is_finite());
        let other = match (self, number) {
            (Self::Binary, _) => return Some(b"\0\xff\x1b".to_vec()),
            (Self::Changed, None) => return Some([b"x", token].concat()),
            (_, None) => return None,
            // Reals move far enough to leave any tolerance.
            (Self::Changed, Some(real)) => match text.parse::<i64>() {
                Ok(integer) => (i128::from(integer) + 1).to_string(),
                Err(_) => (real + real.abs() + 1.0).to_string(),
            },
            (Self::Zero, Some(real)) => (real.abs() >= 1.0).then_some("0")?.to_owned(),
            (Self::Negative, Some(real)) if real >= 1.0 => format!("-{text}"),
            (Self::Negative, Some(real)) => (real.floor() * 2.0 - 1.0).to_string(),
            (Self::Large, _) => "2000000011".to_owned(),
            (Self::Huge, _) => "9".repeat(40),
            (Self::Nan, _) => "nan".to_owned(),
        };
        Some(other.into_bytes())
    }
}

impl Respacing {
    fn apply(self, text: &[u8]) -> Vec<u8> {
        let replaced = |byte, by: &[u8]| Vec::from_iter(text.split(|&b| b == byte)).join(by);
        match self {
            Self::NoLastNewline => text.strip_suffix(b"\n").unwrap_or(text).to_vec(),
            Self::TrailingSpaces => replaced(b'\n', b" \n"),
            Self::DoubledSpaces => replaced(b' ', b"  "),
            Self::BlankLineAtEnd => [text, b"\n"].concat(),
            Self::Crlf => replaced(b'\n', b"\r\n"),
        }
    }
}

fn token(text: &[u8], position: Position) -> Option<Range<usize>> {
    let is_blank = |at: usize| text.get(at).is_none_or(u8::is_ascii_whitespace);
    let mut starts = (0..text.len()).filter(|&at| !is_blank(at) && (at == 0 || is_blank(at - 1)));
    let start = match position {
        Position::First => starts.next(),
        Position::Middle => starts.nth(starts.clone().count() / 2),
        Position::Last => starts.next_back(),
    }?;
    Some(start..(start..).find(|&at| is_blank(at))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &[u8]) -> Vec<&[u8]> {
        let pieces = text.split(u8::is_ascii_whitespace);
        pieces.filter(|piece| !piece.is_empty()).collect()
    }

    #[test]
    fn respacing_keeps_the_tokens_and_all_else_changes_them() {
        let texts: [&[u8]; 6] = [
            b"",
            b"\n",
            b"0",
            b"2\n1 -1\n0.5 4\n",
            b"Yes\n",
            b"\xff \n\n",
        ];
        for text in texts {
            for damage in Damage::all() {
                let Some(altered) = damage.apply(text) else {
                    continue;
                };
                let is_respacing = matches!(damage, Damage::Respaced(_));
                assert_eq!(tokens(&altered) == tokens(text), is_respacing, "{damage:?}");
            }
        }
    }

    #[test]
    fn each_damage_does_what_its_name_says() {
        let token = Damage::Token;
        for (damage, expected) in [
            (Damage::CutInHalf, "2\n1\n"),
            (Damage::LastLineDropped, "2\n1 3\n"),
            (Damage::LastLineRepeated, "2\n1 3\n4 0.5\n4 0.5\n"),
            (
                token(Position::First, Substitute::Changed),
                "3\n1 3\n4 0.5\n",
            ),
            (
                token(Position::Middle, Substitute::Negative),
                "2\n1 -3\n4 0.5\n",
            ),
            (token(Position::Last, Substitute::Changed), "2\n1 3\n4 2\n"),
            (token(Position::Last, Substitute::Nan), "2\n1 3\n4 nan\n"),
        ] {
            assert_eq!(
                damage.apply(b"2\n1 3\n4 0.5\n").unwrap(),
                expected.as_bytes()
            );
        }
    }
}
