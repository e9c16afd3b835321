//! Parses a problem's statement into sentences, and into evidence about the input's lines.
//!
//! `markup` makes the text plain, `parts` finds its sections, and `tokens` splits it up. A *format
//! block* shows the input's lines as names such as `N M`, and gives [hints](Hint). Where there is
//! none, the evidence is the names that the input section [mentions](Mention), in their order.

mod block;
pub mod html;
mod markup;
pub mod math;
pub mod mentions;
pub mod parts;
mod pasted;
mod tokens;

pub use self::markup::is_among;
use self::math::Formula;
use self::mentions::Mention;
pub use self::parts::StatementPart;
use self::tokens::Notation;
pub use self::tokens::{Name, Token};

/// No statement has more sentences that matter, and each may give constraints to be tested.
const MAX_SENTENCES: usize = 400;
/// The rest of a longer sentence is not read. Each token may be compared with all the others.
const MAX_SENTENCE_BYTES: usize = 1500;
/// The word by which a statement makes a promise.
const PROMISED: &str = "guaranteed";

/// What a format block says comes next in the input. The layout search may depart from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Lines {
        rows: Rows,
        fields: Vec<Field>,
    },
    /// The lines that follow are repeated this many times as a group, as test cases are.
    Group(Formula),
}

/// How many lines a hint is about. `Several` means that the statement gives no count.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    One,
    Counted(Formula),
    Several,
}

/// A value or an array on a line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub name: Option<Name>,
    /// The length of the array or the string. A single number has none.
    pub length: Option<Formula>,
    pub is_string: bool,
    /// The subscript that the statement gives to the first value, such as 0 for `a_0`.
    pub first_index: Option<i128>,
}

/// One kind of query, such as `1 l r`.
#[derive(Clone, Debug)]
pub struct Form {
    pub tag: String,
    pub names: Vec<Name>,
}

/// A sentence, or an item of a list.
#[derive(Debug)]
pub struct Sentence {
    pub text: String,
    pub tokens: Vec<Token>,
    pub section: StatementPart,
}

impl Sentence {
    /// Whether it is about the input or its constraints.
    pub fn is_binding(&self) -> bool {
        matches!(
            self.section,
            StatementPart::Input | StatementPart::Constraints
        )
    }

    /// The kind of query that it starts with or quotes.
    pub fn shown_form(&self) -> Option<Form> {
        let mut quoted = self.tokens.iter().filter_map(|token| match token {
            Token::Quote(text) if block::quoted_names(text).is_empty() => block::form(text),
            _ => None,
        });
        mentions::form(self).or_else(|| quoted.find(|it| !it.names.is_empty()))
    }

    /// Whether `name` is only a position here, as `i` is in `a_i` and in "the i-th line".
    pub fn is_position(&self, name: &Name) -> bool {
        let is_subscript = |it: &Token| it.name().is_some_and(|it| it.index.contains(&name.stem));
        let is_bounded = || self.tokens.iter().any(|it| it.is('≤'));
        // As in "two integers i and j".
        let is_introduced = || {
            let mut tokens = self.tokens.iter().filter(|it| !it.is('$'));
            tokens.find(|it| it.is_word("integer integers"));
            let list =
                tokens.take_while(|it| it.name().is_some() || it.is(',') || it.is_word("and"));
            let list = Vec::from_iter(list);
            list.first().is_some_and(|it| !it.is(','))
                && list.iter().any(|it| it.name() == Some(name))
        };
        is_among(&name.stem, "i j")
            && name.index.is_empty()
            && !(is_bounded() && is_introduced())
            && (self.tokens.iter().any(is_subscript) || self.has("th") || !is_bounded())
    }

    /// Whether it has one of `words`, which spaces separate.
    pub fn has(&self, words: &str) -> bool {
        self.tokens.iter().any(|it| it.is_word(words))
    }

    /// Whether it has these words one after another.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        let words = Vec::from_iter(phrase.split(' '));
        let tokens = Vec::from_iter(self.tokens.iter().filter(|it| !it.is('-')));
        let mut runs = tokens.windows(words.len());
        runs.any(|run| {
            run.iter()
                .zip(&words)
                .all(|(token, word)| token.is_word(word))
        })
    }

    /// Whether it says that something need not hold.
    pub fn is_permissive(&self) -> bool {
        let is_modal = |pair: &[Token]| {
            pair[0].is_word("may might can could") && pair[1].is_word("not be contain have exist")
        };
        self.has("necessarily allowed possibly")
            || self.has_phrase("not guaranteed")
            || self.tokens.windows(2).any(is_modal)
    }
}

/// A parsed statement. The default is no statement.
#[derive(Debug, Default)]
pub struct Statement {
    /// Those of its format block, if it has one.
    pub hints: Vec<Hint>,
    /// Empty if it has a format block.
    pub mentions: Vec<Mention>,
    /// The formulas in the prose of the input section, any of which may be a count.
    pub formulas: Vec<Formula>,
    /// The kinds of query that it shows.
    pub forms: Vec<Form>,
    /// All but those of the samples and the output.
    pub sentences: Vec<Sentence>,
    /// Those of the section on the output.
    pub output: Vec<Sentence>,
}

impl Statement {
    pub fn parse(text: &str) -> Self {
        let text = markup::plain(text);
        let notation = Notation::of(&text);
        let names = tokens::Names::of(&text);
        let mut statement = Self::default();
        let mut blocks = Vec::new();
        for (section, lines) in parts::parts(&text) {
            let list = match section {
                StatementPart::Samples => continue,
                StatementPart::Output => &mut statement.output,
                _ => &mut statement.sentences,
            };
            let (prose, own_blocks) = block::separate(&lines, section);
            blocks.extend(own_blocks);
            let sentences = prose.iter().flat_map(|paragraph| sentences(paragraph));
            let sentences = sentences.map(|it| &it[..it.floor_char_boundary(MAX_SENTENCE_BYTES)]);
            let parts = sentences.flat_map(|it| promises(it).into_iter().enumerate());
            list.extend(parts.take(MAX_SENTENCES).map(|(rank, text)| {
                let mut tokens = tokens::tokens(text, notation, &names);
                if rank > 0 {
                    tokens.insert(0, Token::Word(PROMISED.to_owned()));
                }
                let text = text.replace('$', "").replace("``", "`");
                Sentence {
                    text,
                    tokens,
                    section,
                }
            }));
        }
        statement.sentences.truncate(2 * MAX_SENTENCES);
        let tokens = statement.sentences.iter().flat_map(|it| &it.tokens);
        let quotes = tokens.filter_map(|token| match token {
            Token::Quote(text) if block::quoted_names(text).is_empty() => Some(text),
            _ => None,
        });
        let numbered = blocks
            .iter()
            .filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let shown = numbered.chain(quotes).filter_map(|line| block::form(line));
        for form in shown.chain(statement.sentences.iter().filter_map(mentions::form)) {
            match statement.forms.iter_mut().find(|it| it.tag == form.tag) {
                Some(known) if known.names.is_empty() => *known = form,
                Some(_) => {}
                None => statement.forms.push(form),
            }
        }
        statement.hints = block::hints(&blocks);
        if statement.hints.is_empty() {
            statement.mentions = mentions::mentions(&statement.sentences);
            statement.formulas = mentions::formulas_in_prose(&statement.sentences);
        }
        statement.group_tests();
        statement
    }

    /// The sentences about the input and its constraints.
    pub fn binding(&self) -> impl Iterator<Item = &Sentence> {
        self.sentences.iter().filter(|it| it.is_binding())
    }

    /// Whether a sentence has one of `words`, and does not say that it need not hold.
    pub fn asserts(&self, words: &str) -> bool {
        let mut sentences = self
            .sentences
            .iter()
            .filter(|it| it.section != StatementPart::Notes);
        sentences.any(|it| it.has(words) && !it.is_permissive())
    }

    /// Inserts a group of test cases after the first line, if that has a single name and the
    /// statement speaks of several tests.
    fn group_tests(&mut self) {
        let [
            Hint::Lines {
                rows: Rows::One,
                fields,
            },
            next,
            ..,
        ] = &self.hints[..]
        else {
            return;
        };
        let [
            Field {
                name: Some(name),
                length: None,
                ..
            },
        ] = &fields[..]
        else {
            return;
        };
        let is_of_tests = is_among(&name.stem, "t T") && self.asserts("tests cases testcases");
        if is_of_tests && matches!(next, Hint::Lines { rows, .. } if *rows == Rows::One) {
            let group = Hint::Group(Formula::Name(name.clone()));
            self.hints.insert(1, group);
        }
    }
}

/// Splits "It is guaranteed that A, and B" in two, so that each promise must be accounted for.
fn promises(sentence: &str) -> Vec<&str> {
    /// With fewer words, a piece is a member of a list and not a promise.
    const MIN_WORDS: usize = 4;
    let is_whole = |piece: &str| {
        let words = piece
            .split(' ')
            .filter(|it| it.starts_with(char::is_alphabetic));
        // The limit of a sum may come in the next piece.
        let is_open_sum = piece.contains("sum ") && !piece.contains(char::is_numeric);
        words.count() >= MIN_WORDS
            && !is_open_sum
            && piece.matches('$').count().is_multiple_of(2)
            && piece.matches('(').count() == piece.matches(')').count()
    };
    let Some(promise) = sentence.to_ascii_lowercase().find(PROMISED) else {
        return vec![sentence];
    };
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, comma) in sentence.match_indices(", ").filter(|it| it.0 > promise) {
        let rest = &sentence[at + comma.len()..];
        let next = rest.split(", ").next().unwrap_or(rest);
        let opens_promise = ["and ", "no ", "all "]
            .iter()
            .any(|it| rest.starts_with(it))
            && !rest.starts_with("no matter");
        let last = sentence[start..at].rsplit(", ").next().unwrap_or_default();
        let is_conditional = [" if ", "hat for ", "hat at ", "hat in "]
            .iter()
            .any(|it| sentence[start..at].contains(it));
        if opens_promise
            && !is_conditional
            && is_whole(last)
            && is_whole(&sentence[start..at])
            && (is_whole(next) || is_whole(rest))
        {
            pieces.push(&sentence[start..at]);
            start = at + comma.len();
        }
    }
    pieces.push(&sentence[start..]);
    pieces
}

/// Splits a paragraph at each full stop, except in a formula or before a lower-case word.
fn sentences(paragraph: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut in_math = false;
    for (at, letter) in paragraph.char_indices() {
        in_math ^= letter == '$';
        let after = &paragraph[at + letter.len_utf8()..];
        let goes_on = || {
            after
                .trim_start()
                .starts_with(|it: char| it.is_lowercase() || it == ',')
        };
        if letter == '.' && !in_math && after.starts_with(' ') && !goes_on() {
            found.push(paragraph[start..=at].trim());
            start = at + 1;
        }
    }
    found.push(paragraph[start..].trim());
    found.retain(|it| !it.is_empty());
    found
}
