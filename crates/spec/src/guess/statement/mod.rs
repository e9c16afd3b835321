//! Parses a problem's statement into sentences, and into hints about the input's lines, from which
//! a description of the input is guessed.
//!
//! `markup` makes the text plain, and `tokens` splits it up. The hints come from a *format block*,
//! which shows the input's lines as names such as `N M`, if the statement has one (`block`).
//! Otherwise they come from its sentences (`prose`).

mod block;
mod markup;
pub mod math;
mod prose;
mod tokens;

use self::markup::FENCE;
pub use self::markup::is_among;
use self::math::Formula;
use self::tokens::Notation;
pub use self::tokens::{Name, Token};

/// What a statement says comes next in the input. The layout search may depart from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Lines {
        rows: Rows,
        fields: Vec<Field>,
        /// The index of the sentence that says so.
        sentence: Option<usize>,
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

/// The part of a statement that a sentence stands in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatementPart {
    Story,
    Input,
    Constraints,
    /// The output, samples, notes and subtasks, whose formulas do not hold for every input.
    Other,
}

/// A sentence, or an item of a list.
#[derive(Debug)]
pub struct Sentence {
    pub text: String,
    pub tokens: Vec<Token>,
    pub section: StatementPart,
}

impl Sentence {
    /// Whether it has one of `words`, which spaces separate.
    pub fn has(&self, words: &str) -> bool {
        self.tokens.iter().any(|it| it.is_word(words))
    }

    /// Whether it says that something need not hold.
    pub fn is_permissive(&self) -> bool {
        let is_modal = |pair: &[Token]| {
            pair[0].is_word("may might can could") && pair[1].is_word("not be contain have exist")
        };
        self.has("necessarily allowed possibly") || self.tokens.windows(2).any(is_modal)
    }
}

/// A parsed statement. The default is no statement.
#[derive(Debug, Default)]
pub struct Statement {
    pub hints: Vec<Hint>,
    /// Whether the hints come from a format block, which is seldom misread.
    pub has_format: bool,
    /// The kinds of query that it shows.
    pub forms: Vec<Form>,
    /// All but those of [`StatementPart::Other`].
    pub sentences: Vec<Sentence>,
}

impl Statement {
    pub fn parse(text: &str) -> Self {
        let text = markup::plain(text);
        let notation = Notation::of(&text);
        let mut statement = Self::default();
        let mut blocks = Vec::new();
        for (section, lines) in sections(&text) {
            let (prose, own_blocks) = block::separate(&lines, section);
            blocks.extend(own_blocks);
            let sentences = prose.iter().flat_map(|paragraph| sentences(paragraph));
            statement.sentences.extend(sentences.map(|text| Sentence {
                tokens: tokens::tokens(text, notation),
                text: text.replace('$', "").replace("``", "`"),
                section,
            }));
        }
        let tokens = statement.sentences.iter().flat_map(|it| &it.tokens);
        let quotes = tokens.filter_map(|token| match token {
            Token::Quote(text) => Some(text),
            _ => None,
        });
        let numbered = blocks
            .iter()
            .filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let shown = numbered.chain(quotes).filter_map(|line| block::form(line));
        for form in shown.chain(statement.sentences.iter().filter_map(prose::form)) {
            match statement.forms.iter_mut().find(|it| it.tag == form.tag) {
                Some(known) if known.names.is_empty() => *known = form,
                Some(_) => {}
                None => statement.forms.push(form),
            }
        }
        statement.hints = block::hints(&blocks);
        statement.has_format = !statement.hints.is_empty();
        if !statement.has_format {
            statement.hints = prose::hints(&statement.sentences);
        }
        statement.name_queries();
        statement.group_tests();
        statement
    }

    /// The sentences about the input and its constraints.
    pub fn outside_story(&self) -> impl Iterator<Item = &Sentence> {
        let sentences = self.sentences.iter();
        sentences.filter(|it| it.section != StatementPart::Story)
    }

    /// Whether a sentence has one of `words`, and does not say that it need not hold.
    pub fn asserts(&self, words: &str) -> bool {
        (self.sentences.iter()).any(|it| it.has(words) && !it.is_permissive())
    }

    /// Corrects a misreading: if the only kind of query is one such as `l r`, its first word is a
    /// name and not a tag. Its names then become the fields of the last hint, if that has none.
    fn name_queries(&mut self) {
        let mut forms = self.forms.iter().filter(|it| !it.names.is_empty());
        let is_untagged =
            |form: &&Form| form.tag.chars().all(char::is_lowercase) && form.tag.len() == 1;
        if let (Some(form), None) = (forms.next().filter(is_untagged), forms.next())
            && let Some(Hint::Lines { fields, .. }) = self.hints.last_mut()
            && fields.is_empty()
        {
            let names = [Name::new(&form.tag, "")]
                .into_iter()
                .chain(form.names.clone());
            fields.extend(names.map(|name| Field {
                name: Some(name),
                ..Field::default()
            }));
        }
    }

    /// Inserts a group of test cases after the first line, if that has a single name and the
    /// statement speaks of several tests.
    fn group_tests(&mut self) {
        let [
            Hint::Lines {
                rows: Rows::One,
                fields,
                sentence,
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
        let tests = "tests cases testcases scenarios datasets";
        let is_of_tests = match sentence {
            Some(sentence) => self.sentences[*sentence].has(tests),
            None => is_among(&name.stem, "t T") && self.asserts(tests),
        };
        if is_of_tests && matches!(next, Hint::Lines { rows, .. } if *rows == Rows::One) {
            let group = Hint::Group(Formula::Name(name.clone()));
            self.hints.insert(1, group);
        }
    }
}

/// The lines under each heading that matters. With no heading for the input, the story is taken
/// to describe it.
fn sections(text: &str) -> Vec<(StatementPart, Vec<&str>)> {
    let mut sections = vec![(StatementPart::Story, Vec::new())];
    let mut is_fenced = false;
    for line in text.lines().map(str::trim) {
        is_fenced ^= line.starts_with(FENCE);
        if !is_fenced && let Some(section) = heading(line) {
            sections.push((section, Vec::new()));
        } else if let Some((_, lines)) = sections.last_mut() {
            lines.push(line);
        }
    }
    // A sample has a heading "Input" too, and a subtask may have one "Constraints".
    for once in [StatementPart::Input, StatementPart::Constraints] {
        let repeated = sections.iter_mut().filter(|it| it.0 == once).skip(1);
        repeated.for_each(|it| it.0 = StatementPart::Other);
    }
    if sections.iter().all(|it| it.0 != StatementPart::Input) {
        sections[0].0 = StatementPart::Input;
    }
    sections.retain(|it| it.0 != StatementPart::Other);
    sections
}

/// The part of the statement that `line` starts, if it is a heading.
fn heading(line: &str) -> Option<StatementPart> {
    let title = line.trim_matches(['#', ' ', ':']).to_lowercase();
    let words = Vec::from_iter(title.split(' '));
    let is_title = |word: &&str| {
        is_among(
            word,
            "format specification section data input output and copy",
        ) || word.parse::<u8>().is_ok()
    };
    let (first, rest) = words.split_first()?;
    if !rest.iter().all(is_title) {
        return None;
    }
    match *first {
        "input" | "indata" | "入力" => Some(StatementPart::Input),
        "constraints" | "limits" | "制約" => Some(StatementPart::Constraints),
        "output" | "utdata" | "出力" | "sample" | "samples" | "example" | "examples" | "note"
        | "notes" | "scoring" | "subtasks" | "grading" | "points" | "interaction" => {
            Some(StatementPart::Other)
        }
        _ => None,
    }
}

/// Splits a paragraph at each full stop, except in a formula or before a lower-case word.
fn sentences(paragraph: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut in_math = false;
    for (at, letter) in paragraph.char_indices() {
        in_math ^= letter == '$';
        let after = &paragraph[at + letter.len_utf8()..];
        let goes_on = after
            .trim_start()
            .starts_with(|it: char| it.is_lowercase() || it == ',');
        if letter == '.' && !in_math && after.starts_with(' ') && !goes_on {
            found.push(paragraph[start..=at].trim());
            start = at + 1;
        }
    }
    found.push(paragraph[start..].trim());
    found.retain(|it| !it.is_empty());
    found
}
