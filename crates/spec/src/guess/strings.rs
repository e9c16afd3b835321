//! Guesses which variables of an input are strings, and a pattern such as `[a-z]{n}` for each.
//! `Knowledge` holds the evidence from the test cases and the statement. A `Clause` is a proposed
//! constraint, whose `fallback` replaces it if a case breaks it.

use super::clause::{BOTH, BoundSide, Clause, Knowledge, is_bounded};
use super::column::{ColumnSummary, MAX_WORDS};
use super::expr::Expr;
use super::layout::{VarId, quoted};
use super::stated::formulas::MAX_DIGITS;
use super::statement::Token;
use super::statement::math::{Formula, chains};

/// If samples show this many different letters of `a-z`, `A-Z` or `0-9`, the whole range is
/// allowed.
const LETTERS_FOR_A_RANGE: usize = 5;
/// Shorter tokens of digits are numbers, even if some count happens to be their length.
const MIN_DIGIT_STRING: i128 = 3;

/// Whether a variable that could be read as a number is a string of digits. It is if the statement
/// calls it a string or gives it a huge bound. It also is if an earlier value is its length, unless
/// the statement compares it like a number.
pub fn is_digit_string(knowledge: &Knowledge, var: VarId) -> bool {
    if knowledge.is_count(var) {
        return false;
    }
    let is_huge = |formula: &Formula| match formula {
        Expr::Binary(base, '^', power) => {
            base.constant() == Some(10) && power.constant() > Some(MAX_DIGITS)
        }
        _ => false,
    };
    let is_var = |formula: &Formula| match formula {
        Expr::Name(name) => knowledge.meant_by(name).contains(&var),
        _ => false,
    };
    let sentences = knowledge.statement.binding();
    let chains = Vec::from_iter(sentences.flat_map(|it| chains(&it.tokens)));
    let mut links = chains.iter().flat_map(|it| it.operands.windows(2));
    let has_huge_bound = links.any(|it| it[0].iter().any(is_var) && it[1].iter().any(is_huge));
    let is_compared = chains
        .iter()
        .flat_map(|it| &it.operands)
        .flatten()
        .any(is_var);
    let mut lengths = knowledge.columns[var].lengths.iter().flatten();
    let has_given_length = lengths.any(|it| it.max >= MIN_DIGIT_STRING)
        && !knowledge.places[var].is_array
        && length_of(knowledge, var).is_some();
    knowledge.layout.vars[var].is_string || has_huge_bound || has_given_length && !is_compared
}

/// An earlier variable whose least and greatest value match the lengths of `var` in each case. It
/// prefers one that is not also a count, so a square grid's width wins over its height.
fn length_of(knowledge: &Knowledge, var: VarId) -> Option<VarId> {
    let ends = |it: &Option<super::column::Extremes>| it.map(|it| (it.min, it.max));
    let is_length = |other: &VarId| {
        let lengths = knowledge.columns[var].lengths.iter();
        let mut pairs = lengths.zip(&knowledge.columns[*other].numbers);
        pairs.all(|(length, number)| length.is_none() || ends(length) == ends(number))
    };
    knowledge
        .scalars_before(var)
        .filter(is_length)
        .min_by_key(|it| knowledge.is_count(*it))
}

/// The clause that says which strings `var` can be. `others` may already bound its length.
pub fn pattern(knowledge: &Knowledge, var: VarId, others: &[Clause]) -> Clause {
    let column = &knowledge.columns[var];
    let name = knowledge.name(var);
    let alphabet = alphabet(knowledge, column);
    let any = format!("{name} in {}+", class(&alphabet));
    let stated = knowledge.layout.vars[var].length.as_ref();
    let has_own_length = is_bounded(others, var, BoundSide::Upper);
    let mut length = stated.cloned();
    if length.is_none() && (!has_own_length || knowledge.is_suite()) {
        length = length_of(knowledge, var).map(Expr::Name);
    }
    let is_word = |it: &&str| it.len() > 1 && !it.contains(' ');
    let is_choice = column.words.len() <= MAX_WORDS
        && column.count >= 2 * column.words.len()
        && column.words.iter().any(is_word);
    let lengths = column.extent().map(|it| (it.min, it.max));
    let pattern = match length {
        // The only value is the variable's own name, so the statement meant it as literal text.
        _ if column.words == [name] => quoted(name),
        _ if !column.texts.is_empty() => words(column, &alphabet),
        Some(length) => {
            let length = knowledge.layout.text_of(&length);
            format!("{}{{{length}}}", class(&alphabet))
        }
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

/// The pattern for lines of several words. If one word, such as `->`, occurs exactly once in every
/// line, the pattern has it as a fixed mark between two lists of words.
fn words(column: &ColumnSummary, alphabet: &[u8]) -> String {
    let lines = Vec::from_iter(column.texts.iter().map(|it| Vec::from_iter(it.split(' '))));
    let is_mark = |word: &&&str| {
        lines
            .iter()
            .all(|line| line.iter().filter(|it| it == word).count() == 1)
    };
    let mark = match lines.len() {
        0..=2 => None,
        _ => lines[0].iter().find(is_mark).copied(),
    };
    let is_word = |it: &&&str| Some(**it) != mark;
    let others = || lines.iter().flatten().filter(is_word);
    let is_of_mark = |it: &u8| {
        mark.is_some_and(|mark| mark.as_bytes().contains(it))
            && !others().any(|word| word.as_bytes().contains(it))
    };
    let mut letters = alphabet.to_vec();
    letters.retain(|it| *it != b' ' && !is_of_mark(it));
    let longest = others().map(|it| it.len()).max().unwrap_or(1);
    let word = format!("{}{{1,{longest}}}", class(&letters));
    let times = |count: &dyn Fn(&[&str]) -> usize| {
        let counts = || lines.iter().map(|it| count(it));
        let least = counts().min().unwrap_or(0);
        format!("{{{least},{}}}", counts().max().unwrap_or(0))
    };
    let before = |line: &[&str]| line.iter().take_while(is_word).count();
    match mark {
        Some(mark) => {
            let after = times(&|line| line.len() - 1 - before(line));
            let (before, mark) = (times(&before), quoted(mark));
            format!("({word} \" \"){before} {mark} (\" \" {word}){after}")
        }
        None => format!(
            "{word} (\" \" {word}){{0,{}}}",
            lines.iter().map(|it| it.len() - 1).max().unwrap_or(0)
        ),
    }
}

/// The letters that a string may hold: those in the cases, and those that a sentence quotes along
/// with one of them. Unless a sentence lists them all, a range such as `a-z` is completed.
fn alphabet(knowledge: &Knowledge, column: &ColumnSummary) -> Vec<u8> {
    let seen = column.alphabet();
    let statement = knowledge.statement;
    let mut letters = seen.clone();
    let mut is_listed = false;
    for sentence in statement.binding() {
        let listed = Vec::from_iter(sentence.tokens.iter().filter_map(|token| match token {
            Token::Quote(text) if text.len() == 1 => text.bytes().next(),
            _ => None,
        }));
        let is_range = |tokens: &[Token]| match tokens {
            [Token::Quote(_), to, Token::Quote(_)] => to.is('-') || to.is_word("to"),
            _ => false,
        };
        if !sentence.tokens.windows(3).any(is_range) && listed.iter().any(|it| seen.contains(it)) {
            is_listed |= seen.iter().all(|it| listed.contains(it));
            letters.extend(listed);
        }
    }
    let says = |phrase: &str| {
        let mut sentences = statement.sentences.iter();
        sentences.any(|it| it.text.replace(['`', ' ', '"'], "").contains(phrase))
    };
    for (range, words, spelling) in [
        (b'a'..=b'z', "lowercase lower", "a-z"),
        (b'A'..=b'Z', "uppercase upper capital", "A-Z"),
        (b'0'..=b'9', "digits", "0-9"),
    ] {
        let count = seen.iter().filter(|it| range.contains(it)).count();
        let is_stated = count > 0 && (statement.asserts(words) || says(spelling));
        let is_sampled = count >= LETTERS_FOR_A_RANGE && !knowledge.is_suite();
        if !is_listed && (is_stated || is_sampled) {
            letters.extend(range);
        }
    }
    letters.sort_unstable();
    letters.dedup();
    letters
}

/// A class such as `[a-z.]` for `letters`, which are sorted.
fn class(letters: &[u8]) -> String {
    let escaped = |letter: u8| match char::from(letter) {
        special @ ('\\' | ']' | '^' | '-' | '[') => format!("\\{special}"),
        plain => plain.to_string(),
    };
    let runs = letters
        .chunk_by(|a, b| a + 1 == *b && a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
    let run = |run: &[u8]| match run {
        [first, _, _, .., last] => format!("{}-{}", char::from(*first), char::from(*last)),
        _ => run.iter().copied().map(escaped).collect(),
    };
    format!("[{}]", String::from_iter(runs.map(run)))
}
