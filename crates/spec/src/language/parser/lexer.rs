//! Splits a description into lines of tokens.

use crate::language::error::{Parsed, Span, SpecError};
use crate::language::pattern::ByteSet;

/// The prefix by which an output's constraints refer to the answer's names.
pub const ANSWER: &str = "answer.";

/// This also bounds the depth of an expression, which is walked recursively.
const MAX_TOKENS_A_CONSTRAINT: usize = 400;
/// Keeps the messages that quote a name short.
const MAX_NAME_BYTES: usize = 64;
/// A tab indents to the next multiple of this many columns.
const TAB_WIDTH: usize = 8;

/// Each spelling with the symbol that it stands for, longest first. Statements are often
/// pasted, so their typography is understood.
const SYMBOLS: [(&str, &str); 30] = [
    ("<=", "<="),
    (">=", ">="),
    ("!=", "!="),
    ("==", "="),
    ("**", "^"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("−", "-"),
    ("×", "*"),
    ("·", "*"),
    ("⋅", "*"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("%", "%"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    ("{", "{"),
    ("}", "}"),
    (",", ","),
    ("|", "|"),
    ("?", "?"),
];

/// What a token is, with its value.
#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Name(String),
    /// The digits, and how many of them follow the point: 2.5 is `Number(25, 1)`.
    Number(i128, u32),
    Quoted(Vec<u8>),
    /// A class of characters, such as `[a-z]`.
    Class(ByteSet),
    Symbol(&'static str),
}

/// A word, number or symbol of a description.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

impl Token {
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this is the symbol or the word `text`.
    pub fn is(&self, text: &str) -> bool {
        self.name() == Some(text)
            || matches!(self.kind, TokenKind::Symbol(symbol) if symbol == text)
    }
}

/// A line that holds at least one token.
#[derive(Debug)]
pub struct Line {
    pub indent: usize,
    pub tokens: Vec<Token>,
}

/// The lines of `source[part]`, without the blank ones.
pub fn lines(source: &str, part: Span) -> Parsed<Vec<Line>> {
    let mut lines = Vec::new();
    let mut start = part.start;
    for text in source[part].split('\n') {
        let mut lexer = Lexer {
            source,
            at: start,
            end: start + text.len(),
            in_pattern: false,
        };
        start = lexer.end + 1;
        let indent = text
            .chars()
            .take_while(|c| c.is_whitespace())
            .fold(0, |column, c| match c {
                '\t' => (column / TAB_WIDTH + 1) * TAB_WIDTH,
                _ => column + 1,
            });
        let tokens = lexer.tokens()?;
        if !tokens.is_empty() {
            lines.push(Line { indent, tokens });
        }
    }
    Ok(lines)
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    end: usize,
    /// After `in`, a `[` opens a class of characters rather than a subscript.
    in_pattern: bool,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..self.end]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn error(&self, start: usize, message: impl Into<String>) -> SpecError {
        SpecError::new(start..self.at, message)
    }

    fn tokens(&mut self) -> Parsed<Vec<Token>> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut in_braces = false;
        let mut length = 0;
        loop {
            self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
            let start = self.at;
            let kind = match self.rest().chars().next() {
                None | Some('#') => return Ok(tokens),
                Some('[') if self.in_pattern && !in_braces => self.class()?,
                Some(first) => self.token(first)?,
            };
            let token = Token {
                kind,
                span: start..self.at,
            };
            in_braces = token.is("{") || (in_braces && !token.is("}"));
            // A pattern starts after `in`, and ends at `;` or at the next word outside `{...}`.
            if token.is(";") || (token.name().is_some() && !in_braces) {
                self.in_pattern = token.is("in") && !tokens.is_empty();
            }
            length = if token.is(";") { 0 } else { length + 1 };
            if length > MAX_TOKENS_A_CONSTRAINT {
                let message = format!("more than {MAX_TOKENS_A_CONSTRAINT} tokens in a row");
                return Err(self
                    .error(start, message)
                    .help("split this into several lines"));
            }
            tokens.push(token);
        }
    }

    fn token(&mut self, first: char) -> Parsed<TokenKind> {
        let start = self.at;
        if first.is_ascii_digit() {
            return self.number();
        }
        if first.is_alphabetic() || first == '_' {
            let is_letter = |c: char| c.is_alphanumeric() || c == '_';
            if matches!(self.rest().strip_prefix(ANSWER), Some(rest) if rest.starts_with(is_letter))
            {
                self.eat(ANSWER);
            }
            if self.take_while(is_letter).len() > MAX_NAME_BYTES {
                return Err(self.error(start, format!("a name has at most {MAX_NAME_BYTES} bytes")));
            }
            return Ok(TokenKind::Name(self.source[start..self.at].to_owned()));
        }
        if let Some((_, symbol)) = SYMBOLS.iter().find(|(spelling, _)| self.eat(spelling)) {
            return Ok(TokenKind::Symbol(symbol));
        }
        self.at += first.len_utf8();
        match first {
            ':' => Ok(TokenKind::Symbol(":")),
            ';' => Ok(TokenKind::Symbol(";")),
            '"' | '\'' => self.quoted(start, first),
            '&' => Err(self.error(start, "unexpected `&`").help("write `and`")),
            '!' => Err(self.error(start, "unexpected `!`").help("write `not`")),
            '.' if self.eat(".") => Ok(TokenKind::Symbol("..")),
            _ => Err(self.error(start, format!("unexpected `{}`", first.escape_debug()))),
        }
    }

    /// Skips `prefix` if a digit follows it.
    fn eat_before_digit(&mut self, prefix: &str) -> bool {
        let after = self.rest().strip_prefix(prefix).unwrap_or("");
        after.starts_with(|c: char| c.is_ascii_digit()) && self.eat(prefix)
    }

    fn number(&mut self) -> Parsed<TokenKind> {
        let start = self.at;
        let mut digits = self
            .take_while(|c| c.is_ascii_digit() || c == '_')
            .replace('_', "");
        self.no_thousands_comma(start)?;
        let mut places = 0;
        if self.eat_before_digit(".") {
            let fraction = self.take_while(|c| c.is_ascii_digit());
            places = fraction.len() as i64;
            digits += fraction;
        }
        for (mark, sign) in [("e", 1), ("e+", 1), ("e-", -1)] {
            if self.eat_before_digit(mark) {
                let exponent = self
                    .take_while(|c| c.is_ascii_digit())
                    .parse()
                    .unwrap_or(u16::MAX);
                places -= sign * i64::from(exponent);
                break;
            }
        }
        // The number is `digits / 10^places`. An exponent, as in `1e9`, can make `places` negative.
        let value = digits
            .parse::<i128>()
            .ok()
            .zip(10i128.checked_pow(places.unsigned_abs() as u32));
        let kind = match value {
            Some((value, _)) if places >= 0 => Some(TokenKind::Number(value, places as u32)),
            Some((value, power)) => value
                .checked_mul(power)
                .map(|value| TokenKind::Number(value, 0)),
            None => None,
        };
        kind.ok_or_else(|| {
            self.error(start, "this number does not fit in 128 bits")
                .help("describe a longer number as a string: `x in [1-9][0-9]{0,99}`")
        })
    }

    /// Refuses `100,000`, which would be read as a list of 100 and 0. In brackets, as in `{1,100}`,
    /// a list is meant, unless the second number starts with a zero.
    fn no_thousands_comma(&self, start: usize) -> Parsed<()> {
        let group = self.rest().strip_prefix(',').unwrap_or("");
        let line = self.source[..start].rsplit('\n').next().unwrap_or("");
        let in_brackets = line.matches(['(', '{']).count() > line.matches([')', '}']).count();
        let is_group = group.bytes().take_while(u8::is_ascii_digit).count() == 3;
        if is_group && (!in_brackets || group.starts_with('0')) {
            let error = SpecError::new(start..self.at + 4, "a comma inside a number");
            return Err(error.help("write large numbers without commas, as 200000 or 2*10^5"));
        }
        Ok(())
    }

    fn quoted(&mut self, start: usize, quote: char) -> Parsed<TokenKind> {
        let mut text = String::new();
        loop {
            match self.next_char() {
                Some('\\') => text.extend(self.next_char()),
                Some(c) if c == quote => return Ok(TokenKind::Quoted(text.into_bytes())),
                Some(c) => text.push(c),
                None => {
                    let error = self.error(start, "this quote is not closed");
                    return Err(error.help("a backslash is written `\\\\`"));
                }
            }
        }
    }

    /// Reads a class of characters such as `[a-z]`. A negated class keeps to visible ASCII.
    fn class(&mut self) -> Parsed<TokenKind> {
        let start = self.at;
        self.at += 1;
        let negated = self.eat("^");
        let mut set = ByteSet::default();
        while !self.eat("]") {
            let (low, high) = if self.eat("\\d") {
                (b'0', b'9')
            } else {
                self.class_range(start)?
            };
            (low..=high).for_each(|byte| set.insert(byte));
        }
        if looks_like_interval(&self.source[start + 1..self.at - 1]) {
            let error = self.error(start, "`in [...]` lists the characters of a string");
            return Err(error.help("write a range of numbers as `1 <= x <= 9`"));
        }
        if negated {
            set = (b'!'..=b'~').filter(|&byte| !set.contains(byte)).collect();
        }
        if set == ByteSet::default() {
            return Err(self.error(start, "this class holds no character"));
        }
        Ok(TokenKind::Class(set))
    }

    fn class_range(&mut self, class_start: usize) -> Parsed<(u8, u8)> {
        let start = self.at;
        let low = self.class_member(class_start)?;
        if self.rest().starts_with("-]") || !self.eat("-") {
            return Ok((low, low));
        }
        let high = self.class_member(class_start)?;
        if low > high {
            let error = self.error(start, "this range of characters runs backwards");
            return Err(error.help("to mean a minus sign, put it last in the class"));
        }
        Ok((low, high))
    }

    fn class_member(&mut self, class_start: usize) -> Parsed<u8> {
        let start = self.at;
        self.eat("\\");
        match self.next_char() {
            Some(c @ ' '..='~') => Ok(c as u8),
            None | Some('\r') => Err(self
                .error(class_start, "this class is not closed")
                .help("a backslash is written `\\\\`")),
            Some(_) => Err(self.error(start, "a class holds printable ASCII characters only")),
        }
    }
}

/// Whether the inside of a class reads like `1, 100` or `1..n`.
fn looks_like_interval(inside: &str) -> bool {
    let halves = inside.split_once(", ").or_else(|| inside.split_once(".."));
    matches!(halves, Some((low, high)) if low.parse::<i128>().is_ok() && !high.is_empty())
}
