//! Reads the input section of a problem statement, for guessing the input's format. A sentence such
//! as "The next m lines each contain u and v" gives a [`Hint`]: a number of lines, and the *fields*
//! (values or arrays) on each. The constants below are lists of words, separated by spaces.

use super::math::{Formula, formula, formula_ending, formula_of};
use super::{Field, Form, Hint, Name, Rows, Sentence, StatementPart, Token};

const LINE: &str = "line row";
const LINES: &str = "lines rows";
const CONTAINS: &str =
    "contain contains containing consist consists consisting has have with given";
const NUMBERS: &str = "integers numbers values reals";
const LETTERS: &str = "characters letters symbols digits";
const STRINGS: &str = "string strings word words names";
const ONE_NUMBER: &str = "integer number digit";
/// These may stand between a count and what it counts.
const ADJECTIVES: &str = "space separated positive non negative nonnegative distinct different \
    real pairwise lowercase uppercase english latin following next subsequent more further input";
/// After these, a sentence says what the values mean.
const EXPLAINS: &str = "where describing denoting representing indicating which meaning that";
const NUMERALS: &str = "one two three four five six seven eight nine ten";

pub fn hints(sentences: &[Sentence]) -> Vec<Hint> {
    let mut hints = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        if sentence.section == StatementPart::Input && form(sentence).is_none() {
            for clause in clauses(&without_asides(&sentence.tokens)) {
                add(clause, index, &mut hints);
            }
        }
    }
    hints.into_iter().flat_map(one_name_a_line).collect()
}

/// The tag and the names of one kind of query, if the sentence is a list item such as
/// `1 l r: add …` or `"+": the line contains a and b`.
pub fn form(sentence: &Sentence) -> Option<Form> {
    let tokens = without_asides(&sentence.tokens);
    let (tag, names) = match &tokens[..] {
        [Token::Number(tag), rest @ ..] if !is_count_or_ordinal(rest) => (
            tag,
            Vec::from_iter(rest.iter().map_while(Token::name).cloned()),
        ),
        [Token::Quote(tag), colon, rest @ ..]
            if colon.is(':') && !tag.contains(' ') && sentence.has("line") =>
        {
            (
                tag,
                fields(rest).into_iter().filter_map(|it| it.name).collect(),
            )
        }
        _ => return None,
    };
    let tag = tag.clone();
    (!names.is_empty()).then_some(Form { tag, names })
}

/// The tokens without dollar signs, hyphens between words, and brackets that hold bounds or
/// remarks.
fn without_asides(tokens: &[Token]) -> Vec<Token> {
    let mut kept = Vec::<Token>::new();
    let mut opened = Vec::new();
    for token in tokens.iter().filter(|it| !it.is('$')) {
        let is_word = matches!(token, Token::Word(_));
        if is_word && kept.last().is_some_and(|it| it.is('-') || it.is('\'')) {
            kept.pop();
        }
        if token.is('(') {
            opened.push(kept.len());
        }
        kept.push(token.clone());
        let is_aside =
            |it: &Token| it.relation().is_some() || it.is('∈') || matches!(it, Token::Word(_));
        if token.is(')')
            && let Some(start) = opened.pop()
            && kept[start..].iter().any(is_aside)
        {
            kept.truncate(start);
        }
    }
    kept
}

/// Splits a sentence that speaks of one line and then of the next.
fn clauses(tokens: &[Token]) -> Vec<&[Token]> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for at in 1..tokens.len() {
        let before = &tokens[start..at];
        let ahead = &tokens[at..tokens.len().min(at + 6)];
        let is_next = tokens[at].is_word("second third next last followed")
            && ahead.iter().any(|it| it.is_word("line lines"));
        if is_next
            && before.iter().any(|it| it.is_word(CONTAINS))
            && before.iter().any(|it| it.name().is_some())
        {
            clauses.push(before);
            start = at;
        }
    }
    clauses.push(&tokens[start..]);
    clauses
}

/// The count that stands before the noun at the end of `before`.
fn count_ending(before: &[Token]) -> Option<Formula> {
    let end = before.iter().rposition(|it| !it.is_word(ADJECTIVES))?;
    let numeral = NUMERALS.split(' ').position(|it| before[end].is_word(it));
    let numeral = numeral.map(|it| Formula::Int(it as i128 + 1));
    numeral.or_else(|| formula_ending(&before[..=end]))
}

/// Adds the hint that `clause`, a part of the sentence with index `sentence`, gives. A clause that
/// only says more about the lines before it completes the last hint instead.
fn add(clause: &[Token], sentence: usize, hints: &mut Vec<Hint>) {
    let has = |words| clause.iter().any(|it| it.is_word(words));
    // Find the word "line". "Row" counts too, unless it comes after the values.
    let mut start = clause
        .iter()
        .take_while(|it| !it.is_word(NUMBERS) && !it.is_word(EXPLAINS));
    let line = start.position(|it| it.is_word(LINE) || it.is_word(LINES));
    let line = line.or_else(|| clause.iter().position(|it| it.is_word("line lines")));
    let before = &clause[..line.unwrap_or(0)];
    let is_marked = |words| before.iter().any(|it| it.is_word(words));
    let counted = line.filter(|at| clause[*at].is_word(LINES));
    // How many new lines it introduces. `None` if it speaks of earlier ones, or of none.
    let rows = match counted.and_then(|_| count_ending(before)) {
        Some(count) if !is_marked("these those") => Some(Rows::Counted(count)),
        None if line.is_some() && counted.is_none() => {
            let is_new =
                is_marked("first second third fourth fifth next last final following only single")
                    || is_marked(
                        "then follows after afterwards finally there starts begins followed",
                    )
                    || hints.is_empty();
            let is_of_earlier =
                is_marked("th such") || before.last().is_some_and(|it| it.is_word("each"));
            (is_new && !is_of_earlier).then_some(Rows::One)
        }
        _ => None,
    };
    let rest = &clause[line.map_or(0, |at| at + 1)..];
    let own = if rows.is_some() || has(CONTAINS) {
        fields(rest)
    } else {
        Vec::new()
    };
    let is_named = |fields: &[Field]| fields.iter().any(|it| it.name.is_some());
    let sentence = Some(sentence);
    match (rows, hints.last_mut()) {
        // It is about the last hint's lines: "Then follow n lines. Each of the n lines contains".
        (
            rows,
            Some(Hint::Lines {
                rows: earlier,
                fields,
                ..
            }),
        ) if rows
            .as_ref()
            .is_none_or(|it| it == earlier && *it != Rows::One && fields.is_empty()) =>
        {
            if fields.is_empty() || !is_named(fields) && is_named(&own) && line.is_some() {
                *fields = own;
            }
        }
        (None, _) if own.is_empty() || has("multiple several") => {}
        (rows, last) => {
            // "Each test consists of two lines" only announces what follows.
            let is_announcement = match last {
                Some(Hint::Lines { rows, fields, .. }) => {
                    matches!(rows, Rows::Counted(Formula::Int(_))) && fields.is_empty()
                }
                _ => false,
            };
            if is_announcement && is_marked("first") {
                hints.pop();
            }
            hints.push(Hint::Lines {
                rows: rows.unwrap_or(Rows::One),
                fields: own,
                sentence,
            });
        }
    }
}

/// Splits a hint such as "The first two lines contain the strings s and t" into one for each line.
fn one_name_a_line(hint: Hint) -> Vec<Hint> {
    match &hint {
        Hint::Lines {
            rows: Rows::Counted(Formula::Int(count)),
            fields,
            sentence,
        } if *count == fields.len() as i128 && fields.iter().all(|it| it.is_string) => {
            let line = |field: &Field| Hint::Lines {
                rows: Rows::One,
                fields: vec![field.clone()],
                sentence: *sentence,
            };
            fields.iter().map(line).collect()
        }
        _ => vec![hint],
    }
}

/// The values that the rest of a sentence puts on a line. It pairs each noun phrase, such as "two
/// integers", with the names that follow it.
fn fields(tokens: &[Token]) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut at = 0;
    // The last noun phrase, while its names have not come yet.
    let mut pending: Option<NounPhrase> = None;
    // After "where" and the like, names are only explained and add no values.
    let mut is_explaining = false;
    while let Some(token) = tokens.get(at) {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        at += 1;
        let has_values = !fields.is_empty() || pending.is_some();
        if token.is_word("followed then")
            || !has_values && (token.is_word("each") || token.is_word(CONTAINS))
        {
            is_explaining = false;
        } else if token.is_word(EXPLAINS) || token.is('—') && has_values {
            is_explaining = true;
        } else if is_explaining {
        } else if let Some(phrase) = NounPhrase::of(before, token, after) {
            pending = pending.or(Some(phrase));
        } else if token.is_word("length") && before.last().is_some_and(|it| it.is_word("of")) {
            if let Some((length, taken)) = formula(after) {
                if let Some(phrase) = &mut pending {
                    phrase.length = Some(length);
                }
                at += taken;
            }
        } else if token.name().is_some()
            && !is_count_or_ordinal(&tokens[at - 1..])
            && (pending.is_some() || before.last().is_some_and(introduces))
        {
            let (names, taken) = names(&tokens[at - 1..]);
            at += taken - 1;
            let mut phrase = pending.take().unwrap_or_default();
            if let [of, length, rest @ ..] = &tokens[at..]
                && of.is_word("of")
                && length.is_word("length")
            {
                phrase.length = formula(rest).map(|it| it.0);
            }
            fields.extend(phrase.named(&names));
            is_explaining = !tokens[at..].first().is_some_and(|it| it.is_word("and"));
        }
    }
    match pending {
        Some(phrase) if fields.is_empty() || phrase.count.is_some() => {
            fields.extend(phrase.unnamed())
        }
        _ => {}
    }
    fields
}

/// Whether a name after `token` is a value on the line, even with no noun such as "integer" before.
fn introduces(token: &Token) -> bool {
    let is_aside = token.is_word("of the in at for on to describe describes");
    matches!(token, Token::Word(_)) && !is_aside || token.is(':')
}

/// Whether `tokens` start like "n-1 integers" or "i-th".
fn is_count_or_ordinal(tokens: &[Token]) -> bool {
    let after = &tokens[formula(tokens).map_or(0, |it| it.1)..];
    let next = after
        .iter()
        .find(|it| !it.is_word(ADJECTIVES) && !it.is(':'));
    next.is_some_and(|next| {
        [NUMBERS, LETTERS, LINES, "th strings words"]
            .iter()
            .any(|it| next.is_word(it))
    })
}

/// Reads the list of names that `tokens` start with. Returns the names, with `None` for "…", and
/// the number of tokens read.
fn names(tokens: &[Token]) -> (Vec<Option<&Name>>, usize) {
    let mut names = Vec::new();
    let mut length = 1;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Name(_) if at > 0 && is_count_or_ordinal(&tokens[at..]) => break,
            // In "1 ≤ k ≤ n", n is a bound.
            Token::Name(_)
                if at > 0 && tokens[at - 1].relation().is_some() && !names.contains(&None) =>
            {
                break;
            }
            Token::Name(name) if names.contains(&Some(name)) => {}
            Token::Name(name) => names.push(Some(name)),
            Token::Symbol('…') => names.push(None),
            _ if token.is(',')
                || token.is_word("and respectively")
                || token.relation().is_some() =>
            {
                continue;
            }
            _ => break,
        }
        length = at + 1;
    }
    (names, length)
}

/// What a noun such as "n integers" or "a string" says of the values.
#[derive(Default)]
struct NounPhrase {
    count: Option<Formula>,
    is_string: bool,
    /// The length of a string.
    length: Option<Formula>,
}

impl NounPhrase {
    /// The phrase that ends in `noun`, if that is a word for numbers or strings.
    fn of(before: &[Token], noun: &Token, after: &[Token]) -> Option<Self> {
        let is_plural = matches!(noun, Token::Word(word) if word.ends_with('s'));
        let mut count = if is_plural {
            count_ending(before)
        } else {
            None
        };
        let is_string = noun.is_word(STRINGS) || noun.is_word(LETTERS) && count.is_some();
        // In "n letters", the count is the length of one string.
        let length = count.take_if(|_| noun.is_word(LETTERS));
        // "The number of rooms" only says what a value means, so "number of" is no noun phrase.
        let is_number = noun.is_word(NUMBERS)
            || noun.is_word(ONE_NUMBER) && !after.first().is_some_and(|it| it.is_word("of"));
        (is_string || is_number).then_some(Self {
            count,
            is_string,
            length,
        })
    }

    fn field(&self, name: Option<Name>) -> Field {
        Field {
            name,
            length: self.length.clone(),
            is_string: self.is_string,
            first_index: None,
        }
    }

    /// The fields of a phrase that no names follow. A count up to ten means so many single values.
    fn unnamed(self) -> Vec<Field> {
        match &self.count {
            Some(Formula::Int(count @ 1..=10)) => vec![self.field(None); *count as usize],
            Some(count) => vec![Field {
                length: Some(count.clone()),
                ..Field::default()
            }],
            None => vec![self.field(None)],
        }
    }

    /// The fields for the `names` after the phrase. `a_1, …, a_n` is one array, and so is a single
    /// name after a count.
    fn named(self, names: &[Option<&Name>]) -> Vec<Field> {
        let is_counted = self
            .count
            .as_ref()
            .is_some_and(|it| it.constant() != Some(1));
        let mut fields = Vec::new();
        let mut rest = names;
        while let [first, after @ ..] = rest {
            rest = after;
            let Some(first) = first else { continue };
            let is_like = |it: &&Option<&Name>| it.is_none_or(|it| it.stem == first.stem);
            let run = &after[..after.iter().take_while(is_like).count()];
            if !(run.contains(&None) || is_counted && names.len() == 1) {
                fields.push(self.field(Some((*first).clone())));
                continue;
            }
            rest = &after[run.len()..];
            let index = |name: &Name| formula_of(name.index.rsplit(',').next()?);
            let first_index = index(first).and_then(|it| it.constant());
            let last = run.last().copied().flatten().and_then(index);
            let spanned = last
                .zip(first_index)
                .map(|(last, first)| last.plus(1 - first));
            let name = Some(Name::new(&first.stem, ""));
            let length = self.count.clone().or(self.length.clone()).or(spanned);
            fields.push(Field {
                name,
                length,
                is_string: self.length.is_some(),
                first_index,
            });
        }
        fields
    }
}
