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
mod split;
mod tokens;

pub use self::markup::is_among;
use self::math::Formula;
use self::mentions::{Mention, ShownCount};
pub use self::parts::StatementPart;
use self::tokens::Notation;
pub use self::tokens::{Name, Token};

/// No statement has more sentences that matter, and each may give constraints to be tested.
const MAX_SENTENCES: usize = 400;
/// The rest of a longer sentence is not read. Each token may be compared with all the others.
const MAX_SENTENCE_BYTES: usize = 1500;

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
        self.section.is_binding()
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
    /// Empty too if it has a format block.
    pub counts: Vec<ShownCount>,
    /// The kinds of query that it shows.
    pub forms: Vec<Form>,
    /// All but those of the samples and the output.
    pub sentences: Vec<Sentence>,
    /// Whether a number that was read as a power, as `105` may be, could be just that number.
    pub doubts_powers: bool,
    /// Those of the section on the output.
    pub output: Vec<Sentence>,
}

impl Statement {
    pub fn parse(text: &str) -> Self {
        // A browser copies the sign `≤`. Without it, the text may as well have been typed.
        let is_copied = text.contains(['≤', '≦', '⩽']);
        let text = markup::plain(text);
        let notation = Notation::of(&text);
        let names = tokens::Names::of(&text);
        let mut statement = Self {
            doubts_powers: notation == Notation::Flattened && !is_copied,
            ..Self::default()
        };
        let mut blocks = Vec::new();
        for (section, lines) in parts::parts(&text) {
            let list = match section {
                StatementPart::Samples => continue,
                StatementPart::Output => &mut statement.output,
                _ => &mut statement.sentences,
            };
            let (prose, own_blocks) = block::separate(&lines, section);
            blocks.extend(own_blocks);
            let sentences = prose
                .iter()
                .flat_map(|paragraph| split::sentences(paragraph));
            let sentences = sentences.map(|it| &it[..it.floor_char_boundary(MAX_SENTENCE_BYTES)]);
            let parts = sentences.flat_map(|whole| {
                let pieces = split::promises(whole, section.is_binding());
                pieces.into_iter().map(move |it| (it, whole))
            });
            list.extend(parts.take(MAX_SENTENCES).map(|(text, whole)| {
                let mut tokens = tokens::tokens(text, notation, &names);
                if whole.contains(split::PROMISED) && !text.contains(split::PROMISED) {
                    tokens.insert(0, Token::Word(split::PROMISED.to_owned()));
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
            statement.counts = mentions::formulas_in_prose(&statement.sentences);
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

    /// Whether it says that the input ends with a line that starts as `closing` does.
    pub fn announces_end(&self, closing: &str) -> bool {
        let first = closing.split(' ').next().unwrap_or(closing);
        self.binding().any(|it| {
            it.has("ends terminated terminates end")
                && (it.text.contains(first) || it.has("zero zeros zeroes"))
        })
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
