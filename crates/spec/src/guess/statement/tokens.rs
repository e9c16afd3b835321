//! Splits a sentence of a problem statement into words, *names* (the variables, such as `n`
//! or `a_i`), numbers, quotations and symbols. The input's format is guessed from these.

use std::collections::HashSet;

use super::markup::{braced, is_among};
use crate::guess::expr::Expr;

/// Words that multiply the number before them.
#[rustfmt::skip]
const FACTORS: [(&str, u32); 5] = [
    ("thousand", 1000), ("million", 1_000_000), ("billion", 1_000_000_000),
    ("万", 10_000), ("亿", 100_000_000),
];

/// A name as a statement writes it: `a_{i,j}` has the stem `a` and the index `i,j`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub stem: String,
    pub index: String,
}

impl Name {
    pub fn new(stem: &str, index: &str) -> Self {
        let stem = stem.to_owned();
        let index = index.replace([' ', '{', '}', '$'], "");
        Self { stem, index }
    }

    /// The product of its letters, as for `nk`, if `factor` knows each of them.
    pub fn product<N>(&self, factor: impl Fn(char) -> Option<Expr<N>>) -> Option<Expr<N>> {
        let factors = self.stem.chars().map(factor);
        factors.reduce(|a, b| Some(a?.with('*', b?)))?
    }
}

/// A piece of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// In lower case.
    Word(String),
    Name(Name),
    Number(String),
    Quote(String),
    Symbol(char),
}

impl Token {
    pub fn is(&self, symbol: char) -> bool {
        *self == Self::Symbol(symbol)
    }

    /// Whether it is one of `words`, which spaces separate.
    pub fn is_word(&self, words: &str) -> bool {
        matches!(self, Self::Word(word) if is_among(word, words))
    }

    /// The value of a word such as "three".
    pub fn numeral(&self) -> Option<usize> {
        let mut numerals = "zero one two three four five six seven eight nine ten".split(' ');
        numerals.position(|it| self.is_word(it))
    }

    pub fn relation(&self) -> Option<char> {
        match self {
            Self::Symbol(symbol @ ('<' | '≤' | '=' | '≠' | '≥' | '>')) => Some(*symbol),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// How a text tells names from words.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// Mathematics stands between dollar signs.
    Dollars,
    /// Nothing marks mathematics, so single letters and subscripted words are taken for names.
    Plain,
    /// As `Plain`, but copying from a browser has lost the superscripts, so that `105` means 10^5.
    Flattened,
    /// The whole text is mathematics.
    Formula,
}

impl Notation {
    pub fn of(text: &str) -> Self {
        // A stray formula or a price does not make the rest of a page TeX.
        let signs = |first: usize| {
            let pieces = text.split('$').skip(first).step_by(2);
            pieces.map(|it| it.matches('≤').count()).sum::<usize>()
        };
        let has_exponent =
            (text.as_bytes().windows(3)).any(|it| matches!(it, [b'1'..=b'9', b'e', b'1'..=b'9']));
        match text.matches('$').count() {
            2.. if signs(1) > 0 || signs(0) == 0 => Self::Dollars,
            _ if !text.contains("0^") && !text.contains("2^") && !has_exponent => Self::Flattened,
            _ => Self::Plain,
        }
    }
}

/// What the comparisons of a whole statement tell of its names.
#[derive(Default)]
pub struct Names<'a> {
    /// The words that stand between two relations, and so are names.
    compared: HashSet<&'a str>,
    /// Those of them whose upper bound is so small that they may be exponents.
    bit_counts: HashSet<&'a str>,
    /// The letters that start a list such as `a1,a2`.
    lists: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(text: &'a str) -> Self {
        const MAX_BITS: u32 = 64;
        let pieces = Vec::from_iter(text.split(|it: char| "<≤≠≥>".contains(it)).skip(1));
        let mut names = Self::default();
        for (at, _) in text.match_indices("1,") {
            let stem = text.get(at.saturating_sub(1)..at).unwrap_or_default();
            names
                .lists
                .extend(text[at + 2..].starts_with(stem).then_some(stem));
        }
        for (at, piece) in pieces.iter().enumerate() {
            // A short piece between two relations is a list, as in `1 ≤ sx, sy ≤ n`.
            let mut list = Vec::from_iter(piece.split(',').map(str::trim));
            let is_name =
                |it: &&str| it.len() <= 6 && it.bytes().all(|it| it.is_ascii_alphabetic());
            if !list.iter().all(is_name) {
                continue;
            }
            list.retain(|it| !is_among(it, "and or"));
            let next = pieces.get(at + 1).map_or("", |it| it.trim_start());
            let bound = next
                .split([' ', ',', ';', ')'])
                .next()
                .and_then(|it| it.parse().ok());
            if bound.is_some_and(|it: u32| it <= MAX_BITS) {
                names.bit_counts.extend(&list);
            }
            names.compared.extend(list);
        }
        names
    }
}

pub fn tokens(text: &str, notation: Notation, names: &Names) -> Vec<Token> {
    let mut lexer = Lexer {
        rest: text,
        notation,
        names,
        in_math: notation == Notation::Formula,
        spaced: 0,
        tokens: Vec::new(),
    };
    while let Some(next) = lexer.rest.chars().next() {
        match next {
            '0'..='9' => lexer.number(),
            _ if is_latin(next) => lexer.word(),
            _ if next.is_alphabetic() => {
                let word = lexer.take(|it| it.is_alphabetic() && !is_latin(it));
                lexer.tokens.push(Token::Word(word.to_lowercase()));
            }
            '`' | '"' | '\'' if lexer.quote(next) => {}
            _ => lexer.symbol(next),
        }
    }
    lexer.tokens
}

/// Chinese has no spaces, so a name may stand right beside a word in another script.
fn is_latin(letter: char) -> bool {
    letter.is_alphabetic() && letter < '\u{250}'
}

struct Lexer<'a> {
    rest: &'a str,
    notation: Notation,
    names: &'a Names<'a>,
    in_math: bool,
    /// How many tokens came before the last space.
    spaced: usize,
    tokens: Vec<Token>,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        let end = self.rest.find(|it| !wanted(it));
        (taken, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        taken
    }

    /// Whether the token being read follows one of `signs` with no space between.
    fn touches(&self, signs: &str) -> bool {
        let last = self
            .tokens
            .last()
            .filter(|_| self.spaced != self.tokens.len());
        last.is_some_and(|last| signs.chars().any(|it| last.is(it)))
    }

    fn symbol(&mut self, symbol: char) {
        if symbol.is_whitespace() {
            self.spaced = self.tokens.len();
        }
        self.rest = &self.rest[symbol.len_utf8()..];
        self.in_math ^= symbol == '$' && self.notation == Notation::Dollars;
        if !symbol.is_whitespace() && symbol != '~' {
            self.tokens.push(Token::Symbol(symbol));
        }
    }

    /// Takes a quotation that opens with `mark`, and says whether there is one.
    fn quote(&mut self, mark: char) -> bool {
        /// A closing mark further away than this belongs to another quotation.
        const MAX_BYTES: usize = 60;
        let inner = self.rest.trim_start_matches(mark);
        // An apostrophe quotes one character only.
        let longest = if mark == '\'' { 1 } else { MAX_BYTES };
        let Some(end) = inner
            .bytes()
            .take(longest + 1)
            .position(|it| it == mark as u8)
        else {
            return false;
        };
        let (quoted, after) = inner.split_at(end);
        self.rest = after.trim_start_matches(mark);
        let quoted = quoted.replace(['$', '`'], "");
        self.in_math ^=
            self.notation == Notation::Dollars && inner[..end].matches('$').count() % 2 == 1;
        self.tokens.push(Token::Quote(quoted.trim().to_owned()));
        true
    }

    /// Takes a number. Groups of thousands are joined, and `2e5` becomes the tokens of `2*10^5`.
    fn number(&mut self) {
        let is_digit = |it: char| it.is_ascii_digit();
        let digits_at = |text: &str| text.find(|it| !is_digit(it)).unwrap_or(text.len());
        let mut digits = self.take(is_digit).to_owned();
        // A fraction has lost its bar, as in `n(n-1)2`.
        if self.notation == Notation::Flattened && self.touches(")") {
            self.tokens.push(Token::Symbol('/'));
        }
        let may_be_grouped = digits.len() <= 3 && digits != "0";
        while let Some(after) = self
            .rest
            .strip_prefix([',', ' ', '\'', '.', '~'])
            .map(str::trim_start)
            && may_be_grouped
            && digits_at(after) == 3
            && !(self.notation == Notation::Flattened
                && after.starts_with("10")
                && !after.starts_with("100"))
            && (!self.rest.starts_with(", ") || self.in_math && after.starts_with("000"))
            && (!self.rest.starts_with('.') || self.rest.starts_with(".000") && digits.len() > 1)
        {
            self.rest = after;
            digits += self.take(is_digit);
        }
        let mut exponent = None;
        let mut is_real = false;
        if let Some(after) = self.rest.strip_prefix('.').filter(|it| digits_at(it) > 0) {
            self.rest = after;
            (digits, is_real) = (format!("{digits}.{}", self.take(is_digit)), true);
        }
        if let Some(after) = self.rest.strip_prefix('e').filter(|it| digits_at(it) > 0) {
            self.rest = after;
            self.tokens
                .extend([Token::Number(digits), Token::Symbol('*')]);
            (digits, exponent) = ("10".to_owned(), Some(self.take(is_digit).to_owned()));
        } else if self.notation == Notation::Flattened && !is_real {
            exponent = self.length_of_base(&digits).map(|it| digits.split_off(it));
            // `2n` is mostly a product, but a power where it is a bound and `n` could count bits.
            let after = self.rest.get(..1).unwrap_or_default();
            let is_bits = self.names.bit_counts.contains(after) && self.touches("<≤(")
                || after == "k" && (self.rest.starts_with("k-1") || self.touches("<"));
            if digits == "2" && is_bits {
                return self
                    .tokens
                    .extend([Token::Number(digits), Token::Symbol('^')]);
            }
        }
        self.tokens.push(Token::Number(digits));
        let power = exponent.map(|it| [Token::Symbol('^'), Token::Number(it)]);
        self.tokens.extend(power.into_iter().flatten());
        let after = self.rest.trim_start();
        if let Some((word, factor)) = FACTORS.iter().find(|it| after.starts_with(it.0)) {
            self.rest = &after[word.len()..];
            self.tokens
                .extend([Token::Symbol('*'), Token::Number(factor.to_string())]);
        }
    }

    /// If `digits` are a power whose exponent has been lowered, how many of them are its base.
    fn length_of_base(&self, digits: &str) -> Option<usize> {
        // A bound that is a power of two is mostly written `< 2^k` or `2^k - 1`.
        let is_excluded = self.tokens.last().is_some_and(|it| it.is('<'))
            || self.rest.trim_start().starts_with('-');
        match digits.parse::<u64>().ok()? {
            102..=109 | 1010..=1018 => Some(2),
            1019..=1099 if self.touches("*") => Some(2),
            10_100..
                if digits.starts_with("10")
                    && !digits.starts_with("100")
                    && digits.ends_with("00") =>
            {
                Some(2)
            }
            214..=219 | 230..=232 | 260..=264 => Some(1),
            210..=264 if is_excluded => Some(1),
            _ => None,
        }
    }

    /// Takes a run of letters, and decides whether it is a word or a name.
    fn word(&mut self) {
        let start = self.rest;
        let letters = self.take(is_latin);
        let is_function = is_among(letters, "min max gcd abs") && !self.rest.starts_with('_');
        let is_math = self.in_math && !is_function && !is_among(letters, "and or for if of all th");
        let is_capital = letters.len() == 1
            && letters != "I"
            && letters.bytes().all(|it| it.is_ascii_uppercase());
        if is_math || is_capital && self.rest.starts_with("' ") {
            self.take(|it| it == '\'');
        }
        let stem = &start[..start.len() - self.rest.len()];
        let is_plain = !self.in_math && self.notation != Notation::Dollars;
        let is_plain = is_plain && letters.is_ascii() && !is_function;
        let is_letter = is_plain && letters.len() == 1 && !self.is_article(letters);
        let name = if let Some(index) = self.subscript() {
            Name::new(stem, index)
        } else if is_letter && self.touches("(") && self.rest.starts_with("2)") {
            // A half has lost its bar, as in `⌊n2⌋`.
            return self
                .tokens
                .extend([Token::Name(Name::new(stem, "")), Token::Symbol('/')]);
        } else if is_math || is_letter {
            Name::new(stem, self.bare_index())
        } else if is_plain && let Some(name) = self.flattened(letters) {
            name
        } else {
            return self.tokens.push(Token::Word(letters.to_lowercase()));
        };
        self.tokens.push(Token::Name(name));
    }

    /// Whether a lone letter is an English word, as in "a line", or the end of one, as in "it's".
    fn is_article(&self, letter: &str) -> bool {
        let next = self.rest.strip_prefix(' ').unwrap_or_default();
        let next = next.split(|it: char| !it.is_ascii_alphabetic()).next();
        let is_before_word =
            next.is_some_and(|it| it.len() > 1 && !is_among(it, "and or is to of are"));
        is_among(letter, "a A I") && is_before_word
            || self.tokens.last().is_some_and(|it| it.is('\''))
    }

    /// The name that `letters` are where subscripts are not marked, as in `ai`, `…, an` or `cnt`.
    fn flattened(&mut self, letters: &str) -> Option<Name> {
        let (stem, last) = letters.split_at(letters.len() - 1);
        let is_known = self.names.compared.contains(letters) && letters.len() > 1;
        let is_listed = |it: &Token| it.name().is_some_and(|it| it.stem == stem);
        let recent = &self.tokens[self.tokens.len().saturating_sub(4)..];
        let is_compared = self.touches("≤<,") || self.rest.starts_with(['≤', '<', '>', '≥']);
        let is_member = is_compared
            && self.names.lists.contains(stem)
            && (last == "n" || self.names.compared.contains(last) || is_known);
        let ends_list =
            is_member || recent.iter().any(|it| it.is('…')) && recent.iter().any(is_listed);
        if letters.len() > 1
            && (ends_list || is_among(last, "i j") && (is_known || stem.len() == 1))
        {
            let stem = stem
                .strip_suffix('i')
                .filter(|it| !it.is_empty())
                .unwrap_or(stem);
            // A second subscript, as in `ai,j`.
            self.rest = self.rest.strip_prefix(",j").unwrap_or(self.rest);
            let step = self.step_of_subscript(stem, letters);
            return Some(Name::new(stem, &format!("{last}{step}")));
        }
        let has_digit = letters.len() > 1 && self.rest.starts_with(|it: char| it.is_ascii_digit());
        let is_factor = |at: usize| self.names.compared.contains(&letters[at..=at]);
        let is_product = letters.len() == 2
            && (letters.bytes().all(|it| it.is_ascii_uppercase())
                && (self.tokens.last().is_some_and(|it| it.relation().is_some())
                    || self.rest.trim_start().starts_with(['≤', '<']))
                || is_factor(0)
                    && is_factor(1)
                    && !letters.contains(['a', 'e', 'i', 'o', 'u', 'y']));
        (is_known || has_digit || is_product || letters.len() == 2 && self.touches(",*≤"))
            .then(|| Name::new(letters, self.bare_index()))
    }

    /// Takes the `+1` of `ai≤ai+1`. It belongs to the subscript if the name is compared with
    /// itself.
    fn step_of_subscript(&mut self, stem: &str, letters: &str) -> &'a str {
        let (step, after) = self.rest.split_at_checked(2).unwrap_or_default();
        let mut before = self.tokens[self.spaced..].iter().filter_map(Token::name);
        let is_twice = before.any(|it| it.stem == stem)
            || after
                .split(' ')
                .next()
                .is_some_and(|it| it.contains(letters));
        if !is_among(step, "+1 -1") || after.starts_with(char::is_numeric) || !is_twice {
            return "";
        }
        self.rest = after;
        step
    }

    /// Takes a subscript such as `_i` or `_{i,j}`, if one follows, and returns its text.
    fn subscript(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start().strip_prefix('_')?.trim_start();
        if let Some((index, after)) = braced(self.rest) {
            self.rest = after;
            return Some(index);
        }
        if self.in_math && self.rest.starts_with(|it: char| it.is_ascii_alphabetic()) {
            // As in LaTeX, a subscript without braces is one letter.
            let (index, after) = self.rest.split_at(1);
            self.rest = after;
            return Some(index);
        }
        Some(self.take(|it| it.is_ascii_alphanumeric()))
    }

    /// Takes an index that has no underscore, as in `x1`, `a[i]` or `f(i)`. Empty if none follows.
    fn bare_index(&mut self) -> &'a str {
        let inner = self.rest.strip_prefix(['(', '[']);
        match inner.map(str::as_bytes) {
            Some([index, b')' | b']', ..]) if index.is_ascii() => {
                let index = &self.rest[1..2];
                self.rest = &self.rest[3..];
                index
            }
            _ => self.take(|it| it.is_ascii_digit()),
        }
    }
}
