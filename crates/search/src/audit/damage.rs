//! Damages a valid output or input, to test how a checker or a validator reacts. A damage either
//! changes the tokens, or changes only the spacing.

use std::ops::Range;

/// One way to alter a text.
#[derive(Debug, Clone, Copy)]
pub struct Damage {
    /// Its name in the ids of the audit's findings, as in `checker-accepts:empty`.
    pub name: &'static str,
    /// Words for a message, to follow "with", such as "its last line dropped".
    pub phrase: &'static str,
    pub kind: DamageKind,
}

/// What a damage alters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DamageKind {
    Length,
    Token(Substitute),
    Spacing,
}

/// What a token is replaced by.
#[derive(Debug, Clone, Copy, PartialEq)]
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

/// Each damage that alters `text`, with the result.
pub fn damaged(text: &[u8]) -> Vec<(Damage, Vec<u8>)> {
    let body = text.trim_ascii_end();
    let mut all = Vec::new();
    let mut add = |kind, name, phrase, altered: Vec<u8>| {
        if altered != text && (kind == DamageKind::Spacing || altered.trim_ascii_end() != body) {
            all.push((Damage { name, phrase, kind }, altered));
        }
    };
    let tokens = first_middle_and_last_token(text);
    let last_line = memchr::memrchr(b'\n', body).map_or(0, |at| at + 1);
    // The text before the first, the middle or the last token.
    let before = |which: usize| {
        let end = tokens.get(which).map_or(0, |token| token.start);
        [text[..end].trim_ascii_end(), b"\n"].concat()
    };
    let with_line = |line: &[u8]| [body, b"\n", line, b"\n"].concat();
    let (head, tail) = body.split_at(last_line);
    let mut resize = |name, phrase, altered| add(DamageKind::Length, name, phrase, altered);
    resize("empty", "everything removed", Vec::new());
    resize("cut-in-half", "its second half cut off", before(1));
    resize("last-line-dropped", "its last line dropped", head.to_vec());
    resize("last-token-dropped", "its last token dropped", before(2));
    resize("junk-appended", "junk appended", with_line(b"junk"));
    let repeated = with_line(tail);
    resize("last-line-repeated", "its last line repeated", repeated);

    for (by, name, phrase) in SUBSTITUTES {
        for span in &tokens {
            if let Some(other) = by.for_token(&text[span.clone()]) {
                let altered = [&text[..span.start], &other, &text[span.end..]].concat();
                add(DamageKind::Token(by), name, phrase, altered);
            }
        }
    }

    let replaced = |byte, by: &[u8]| Vec::from_iter(text.split(|&b| b == byte)).join(by);
    let mut respace = |name, phrase, altered| add(DamageKind::Spacing, name, phrase, altered);
    let unended = text.strip_suffix(b"\n").unwrap_or(text);
    respace("no-last-newline", "no last newline", unended.to_vec());
    let trailing = replaced(b'\n', b" \n");
    respace("trailing-spaces", "a space ending each line", trailing);
    let doubled = replaced(b' ', b"  ");
    let blank = [text, b"\n"].concat();
    respace("doubled-spaces", "its spaces doubled", doubled);
    respace("blank-line", "a blank line appended", blank);
    respace("crlf", "CRLF line ends", replaced(b'\n', b"\r\n"));
    all
}

/// Each substitute, with the `name` and the `phrase` of its [`Damage`].
const SUBSTITUTES: [(Substitute, &str, &str); 7] = [
    (Substitute::Changed, "token-changed", "a token changed"),
    (Substitute::Zero, "zero", "a number set to 0"),
    (Substitute::Negative, "negative", "a number made negative"),
    (Substitute::Large, "large", "a number made large"),
    (Substitute::Huge, "huge", "a number made huge"),
    (Substitute::Nan, "nan", "a number set to nan"),
    (Substitute::Binary, "binary", "a token of binary bytes"),
];

impl Substitute {
    /// The replacement for `token`, or `None` if this substitute does not apply to it.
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

/// The byte ranges of those three tokens, or none if `text` is blank.
fn first_middle_and_last_token(text: &[u8]) -> Vec<Range<usize>> {
    let is_blank = |at: usize| text.get(at).is_none_or(u8::is_ascii_whitespace);
    let starts = (0..text.len()).filter(|&at| !is_blank(at) && (at == 0 || is_blank(at - 1)));
    let count = starts.clone().count();
    let token = |index| {
        let start = starts.clone().nth(index)?;
        Some(start..(start..).find(|&at| is_blank(at))?)
    };
    let indices = [0, count / 2, count.saturating_sub(1)];
    indices.into_iter().filter_map(token).collect()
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
            for (damage, altered) in damaged(text) {
                let is_respacing = damage.kind == DamageKind::Spacing;
                assert_eq!(tokens(&altered) == tokens(text), is_respacing, "{damage:?}");
            }
        }
    }

    #[test]
    fn each_damage_does_what_its_name_says() {
        let all = damaged(b"2\n1 3\n4 0.5\n");
        for (name, expected) in [
            ("cut-in-half", "2\n1\n"),
            ("last-line-dropped", "2\n1 3\n"),
            ("last-line-repeated", "2\n1 3\n4 0.5\n4 0.5\n"),
            ("token-changed", "3\n1 3\n4 0.5\n"),
            ("token-changed", "2\n1 3\n4 2\n"),
            ("negative", "2\n1 -3\n4 0.5\n"),
            ("nan", "2\n1 3\n4 nan\n"),
        ] {
            let is_it = |it: &(Damage, Vec<u8>)| it.0.name == name && it.1 == expected.as_bytes();
            assert!(all.iter().any(is_it), "{name}: {expected}");
        }
    }
}
