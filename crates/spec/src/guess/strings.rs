//! Decides which variables are strings, and finds their patterns.

use super::clause::{BOTH, BoundSide, Clause, Knowledge, is_bounded};
use super::column::{ColumnSummary, MAX_WORDS};
use super::expr::Expr;
use super::layout::{VarId, quoted};
use super::stated::formulas::MAX_DIGITS;
use super::statement::math::chains;
use super::statement::{StatementPart, Token};

/// From this many different letters of one kind, all of that kind are taken to be allowed.
const LETTERS_FOR_A_RANGE: usize = 5;
/// Shorter tokens of digits are numbers, even if some count happens to be their length.
const MIN_DIGIT_STRING: i128 = 3;

/// Whether a variable that could be read as a number is a string of digits.
pub fn is_digit_string(knowledge: &Knowledge, var: VarId) -> bool {
    let column = &knowledge.columns[var];
    let is_huge = |it: &Expr<_>| matches!(it, Expr::Binary(base, '^', power) if base.constant() == Some(10) && power.constant() > Some(MAX_DIGITS));
    let is_it =
        |it: &Expr<_>| matches!(it, Expr::Name(name) if knowledge.meant_by(name).contains(&var));
    let sentences = knowledge
        .statement
        .sentences
        .iter()
        .filter(|it| it.section != StatementPart::Story);
    let chains = Vec::from_iter(sentences.flat_map(|it| chains(&it.tokens)));
    let mut links = chains.iter().flat_map(|it| it.operands.windows(2));
    let is_long = column
        .lengths
        .iter()
        .flatten()
        .any(|it| it.max >= MIN_DIGIT_STRING);
    let is_stated = chains
        .iter()
        .flat_map(|it| it.operands.iter().flatten())
        .any(is_it);
    !knowledge.is_count(var)
        && (knowledge.layout.vars[var].is_string
            || links.any(|it| it[0].iter().any(is_it) && it[1].iter().any(is_huge))
            || is_long
                && !is_stated
                && !knowledge.places[var].is_array
                && length_of(knowledge, var).is_some())
}

/// The earlier variable that seems to be the length of `var`. Of several, one that counts no rows.
fn length_of(knowledge: &Knowledge, var: VarId) -> Option<VarId> {
    let ends = |it: &Option<super::column::Extremes>| it.map(|it| (it.min, it.max));
    let is_length = |other: &VarId| {
        let mut pairs = knowledge.columns[var]
            .lengths
            .iter()
            .zip(&knowledge.columns[*other].numbers);
        pairs.all(|(length, number)| length.is_none() || ends(length) == ends(number))
    };
    knowledge
        .scalars_before(var)
        .filter(is_length)
        .min_by_key(|it| knowledge.is_count(*it))
}

/// The clause that says which strings `var` can be.
pub fn pattern(knowledge: &Knowledge, var: VarId, others: &[Clause]) -> Clause {
    let (column, name) = (&knowledge.columns[var], knowledge.name(var));
    let alphabet = alphabet(knowledge, column);
    let any = format!("{name} in {}+", class(&alphabet));
    let stated = knowledge.layout.vars[var].length.as_ref();
    let has_own_length = is_bounded(others, var, BoundSide::Upper);
    let guessed = length_of(knowledge, var).filter(|_| !has_own_length || knowledge.is_suite());
    let length = stated.cloned().or(guessed.map(Expr::Name));
    let is_word = |it: &&str| it.len() > 1 && !it.contains(' ');
    let is_choice = column.words.len() <= MAX_WORDS
        && column.count >= 2 * column.words.len()
        && column.words.iter().any(is_word);
    let lengths = column.extent().map(|it| (it.min, it.max));
    let pattern = match length {
        // A fixed word of a format block looks like a name.
        _ if column.words == [name] => quoted(name),
        _ if !column.texts.is_empty() => words(column, &alphabet),
        Some(length) => format!(
            "{}{{{}}}",
            class(&alphabet),
            knowledge.layout.text_of(&length)
        ),
        None if is_choice
            && knowledge.places[var].is_column
            && knowledge.layout.vars[var].written.is_none() =>
        {
            Vec::from_iter(column.words.iter().map(|it| quoted(it))).join(" | ")
        }
        None if lengths == Some((1, 1)) && column.count > 2 => class(&alphabet),
        None if alphabet.iter().all(u8::is_ascii_digit)
            && !column.has_leading_zero
            && !knowledge.layout.vars[var].is_string =>
        {
            let fallback = Some(any);
            return Clause {
                fallback,
                ..Clause::guess(format!("{name} in \"0\" | [1-9] [0-9]*"))
            };
        }
        None => return Clause::guess(any),
    };
    Clause {
        fallback: Some(any),
        ..Clause::guess(format!("{name} in {pattern}"))
    }
    .bounding(var, BOTH)
}

/// A line of words, and maybe one mark that parts it in two.
fn words(column: &ColumnSummary, alphabet: &[u8]) -> String {
    let lines = Vec::from_iter(column.texts.iter().map(|it| Vec::from_iter(it.split(' '))));
    let is_mark = |word: &&&str| {
        lines
            .iter()
            .all(|line| line.iter().filter(|it| it == word).count() == 1)
    };
    let mark = lines[0]
        .iter()
        .find(is_mark)
        .filter(|_| lines.len() > 2)
        .copied();
    let is_word = |it: &&&str| Some(**it) != mark;
    let others = || lines.iter().flatten().filter(is_word);
    let is_of_mark = |it: &u8| {
        mark.is_some_and(|mark| mark.as_bytes().contains(it))
            && !others().any(|word| word.as_bytes().contains(it))
    };
    let letters = Vec::from_iter(
        alphabet
            .iter()
            .copied()
            .filter(|it| *it != b' ' && !is_of_mark(it)),
    );
    let word = format!(
        "{}{{1,{}}}",
        class(&letters),
        others().map(|it| it.len()).max().unwrap_or(1)
    );
    let times = |count: &dyn Fn(&[&str]) -> usize| {
        let counts = || lines.iter().map(|it| count(it));
        format!(
            "{{{},{}}}",
            counts().min().unwrap_or(0),
            counts().max().unwrap_or(0)
        )
    };
    let before = |line: &[&str]| line.iter().take_while(is_word).count();
    match mark {
        Some(mark) => {
            let after = times(&|line| line.len() - 1 - before(line));
            format!(
                "({word} \" \"){} {} (\" \" {word}){after}",
                times(&before),
                quoted(mark)
            )
        }
        None => format!(
            "{word} (\" \" {word}){{0,{}}}",
            lines.iter().map(|it| it.len() - 1).max().unwrap_or(0)
        ),
    }
}

/// The letters of the cases, and those that the statement lists with them.
fn alphabet(knowledge: &Knowledge, column: &ColumnSummary) -> Vec<u8> {
    let (seen, statement) = (column.alphabet(), knowledge.statement);
    let mut letters = seen.clone();
    let mut is_listed = false;
    for sentence in statement
        .sentences
        .iter()
        .filter(|it| it.section != StatementPart::Story)
    {
        let listed = Vec::from_iter(sentence.tokens.iter().filter_map(|token| match token {
            Token::Quote(text) if text.len() == 1 => text.bytes().next(),
            _ => None,
        }));
        let is_range = |it: &[Token]| matches!(it, [Token::Quote(_), to, Token::Quote(_)] if to.is('-') || to.is_word("to"));
        if !sentence.tokens.windows(3).any(is_range) && listed.iter().any(|it| seen.contains(it)) {
            is_listed |= seen.iter().all(|it| listed.contains(it));
            letters.extend(listed);
        }
    }
    let says = |phrase: &str| {
        statement
            .sentences
            .iter()
            .any(|it| it.text.replace(['`', ' ', '"'], "").contains(phrase))
    };
    let ranges = [
        (
            b'a'..=b'z',
            statement.asserts("lowercase lower") || says("a-z"),
        ),
        (
            b'A'..=b'Z',
            statement.asserts("uppercase upper capital") || says("A-Z"),
        ),
        (b'0'..=b'9', statement.asserts("digits") || says("0-9")),
    ];
    for (range, is_stated) in ranges.into_iter().filter(|_| !is_listed) {
        let count = seen.iter().filter(|it| range.contains(it)).count();
        if count > 0 && is_stated || count >= LETTERS_FOR_A_RANGE && !knowledge.is_suite() {
            letters.extend(range);
        }
    }
    letters.sort_unstable();
    letters.dedup();
    letters
}

/// Such as `[a-z.]`, for letters in order.
fn class(letters: &[u8]) -> String {
    let escaped = |it: u8| {
        format!(
            "{}{}",
            if b"\\]^-[".contains(&it) { "\\" } else { "" },
            char::from(it)
        )
    };
    let runs = letters
        .chunk_by(|a, b| a + 1 == *b && a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
    let run = |run: &[u8]| match run {
        [first, _, _, .., last] => format!("{}-{}", char::from(*first), char::from(*last)),
        _ => run.iter().copied().map(escaped).collect(),
    };
    format!("[{}]", String::from_iter(runs.map(run)))
}
