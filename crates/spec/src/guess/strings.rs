//! Guesses which variables of an input are strings, and a pattern such as `[a-z]{n}` for each.
//! `Knowledge` holds the evidence from the test cases and the statement. A `Clause` is a proposed
//! constraint, whose `fallback` replaces it if a case breaks it.

use std::ops::RangeInclusive;

use super::clause::{BOTH, BoundSide, Clause, ClauseSource, is_bounded};
use super::column::{ColumnSummary, MAX_WORDS};
use super::expr::Expr;
use super::knowledge::Knowledge;
use super::layout::{VarId, quoted};
use super::stated::formulas::MAX_DIGITS;
use super::stated::lists;
use super::statement::Token;
use super::statement::math::{Formula, chains};

/// If samples show this many different letters of `a-z`, `A-Z` or `0-9`, the whole range is
/// allowed.
const LETTERS_FOR_A_RANGE: usize = 5;
/// The ranges of letters, the words for them, and how they are written.
const RANGES: [(RangeInclusive<u8>, &str, &str); 3] = [
    (b'a'..=b'z', "lowercase lower small minuscules", "a-z"),
    (b'A'..=b'Z', "uppercase upper capital majuscules", "A-Z"),
    (b'0'..=b'9', "digits chiffres", "0-9"),
];
const LETTERS: &str = "characters letters symbols digits chars zeroes zeros caractères";
/// How many of the lengths that a statement may mean are tried.
const MAX_LENGTHS: usize = 4;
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
    let is_digit = |it: &Formula| it.constant().is_some_and(|it| it <= 9);
    let mut links = chains.iter().flat_map(|it| it.operands.windows(2));
    let bounds_digits = links.any(|it| it[0].iter().any(is_var) && it[1].iter().any(is_digit));
    // As in "S is a string".
    let is_called_string = knowledge.statement.binding().any(|sentence| {
        let mut tokens = sentence.tokens.iter().filter(|it| !it.is('$'));
        tokens
            .next()
            .and_then(Token::name)
            .is_some_and(|it| knowledge.meant_by(it).contains(&var))
            && tokens.take(4).any(|it| it.is_word("string strings"))
    });
    knowledge.layout.vars[var].is_string
        || is_called_string
        || has_huge_bound
        || has_given_length && (!is_compared || bounds_digits)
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

/// The lengths that the sentences about the string `var` may give it, as in "of length 2n".
fn stated_lengths(knowledge: &Knowledge, var: VarId) -> Vec<String> {
    let shown = knowledge.layout.vars[var].length.iter();
    let mut lengths = Vec::from_iter(shown.map(|it| knowledge.layout.text_of(it)));
    for (index, sentence) in knowledge.statement.sentences.iter().enumerate() {
        let is_string = |it: VarId| knowledge.columns[it].is_string;
        if !sentence.is_binding() || !knowledge.subjects(index, is_string).contains(&var) {
            continue;
        }
        let tokens = Vec::from_iter(sentence.tokens.iter().filter(|it| !it.is('$')).cloned());
        let mut rest = &tokens[..];
        let mut before = None::<&Token>;
        while let Some(first) = rest.first() {
            let numeral = first.numeral().map(|it| (it.to_string(), &rest[1..]));
            let (length, after) = knowledge.translate(rest).or(numeral).unzip();
            let after = after.unwrap_or(&rest[1..]);
            let is_exact = before
                .is_none_or(|it| !it.is_word("most least than to and") && it.relation().is_none());
            let is_length = before.is_some_and(|it| it.is_word("length size longueur"))
                || after.iter().take(3).any(|it| it.is_word(LETTERS));
            lengths.extend(length.filter(|it| is_exact && is_length && !it.contains("len(")));
            (before, rest) = (Some(first), after);
        }
    }
    lengths.dedup();
    lengths.truncate(MAX_LENGTHS);
    lengths
}

/// The clause that says which strings `var` can be. `others` may already bound its length.
pub fn pattern(knowledge: &Knowledge, var: VarId, others: &[Clause]) -> Clause {
    let column = &knowledge.columns[var];
    let name = knowledge.name(var);
    let (alphabet, origin) = alphabet(knowledge, var);
    let class = class(&alphabet);
    let has_own_length = is_bounded(others, var, BoundSide::Upper);
    let sentences = 0..knowledge.statement.sentences.len();
    let choice = |words: &[&str]| Vec::from_iter(words.iter().map(|it| quoted(it))).join(" | ");
    let is_choice = (1..=MAX_WORDS).contains(&column.words.len())
        && column.count >= (2 * column.words.len()).max(3)
        && column
            .words
            .iter()
            .any(|it| it.len() > 1 && !it.contains(' '))
        && knowledge.places[var].is_column
        && knowledge.layout.vars[var].written.is_none();
    let is_letter = column.extent().is_some_and(|it| (it.min, it.max) == (1, 1)) && !has_own_length;

    // The patterns that may hold, the likeliest first.
    let mut patterns = Vec::new();
    if column.words == [name] {
        // The only value is the variable's own name, so the statement meant it as literal text.
        patterns.push((quoted(name), ClauseSource::Guess));
    } else if !column.texts.is_empty() {
        patterns.push((words(column, &alphabet), ClauseSource::Guess));
    } else {
        let listed = |index| {
            Some((
                choice(&lists::words(knowledge, index, var)?),
                ClauseSource::Words(index),
            ))
        };
        patterns.extend(sentences.into_iter().find_map(listed));
        let mut lengths = stated_lengths(knowledge, var);
        if !has_own_length || knowledge.is_suite() {
            lengths.extend(length_of(knowledge, var).map(|it| knowledge.name(it).to_owned()));
        }
        patterns.extend(
            lengths
                .iter()
                .map(|it| (format!("{class}{{{it}}}"), origin)),
        );
        patterns.extend(is_choice.then(|| (choice(&column.words), ClauseSource::Guess)));
        patterns.extend((is_letter && column.count > 2).then(|| (class.clone(), origin)));
    }
    let mut clause = Clause::new(origin, format!("{name} in {class}+"));
    let is_number = alphabet.iter().all(u8::is_ascii_digit)
        && !column.has_leading_zero
        && column
            .words
            .iter()
            .any(|it| it.len() as i128 > MAX_DIGITS / 2)
        && !knowledge.layout.vars[var].is_string;
    if is_number
        || others
            .iter()
            .any(|it| it.text.starts_with(&format!("{name} in ")))
    {
        let fallback = Some(clause.into());
        let origin = others
            .iter()
            .find(|it| it.bounds.contains(&(var, BoundSide::Upper)));
        let origin = origin.map_or(ClauseSource::Guess, |it| it.origin);
        clause = Clause {
            fallback,
            ..Clause::new(origin, format!("{name} in \"0\" | [1-9] [0-9]*"))
        };
    }
    for (pattern, origin) in patterns.into_iter().rev() {
        let fallback = Some(clause.into());
        let own = Clause::new(origin, format!("{name} in {pattern}")).bounding(var, BOTH);
        clause = Clause { fallback, ..own };
    }
    clause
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

/// The letters that the string `var` may hold, and what says so. If no sentence lists them, they
/// are those of the cases, and a range such as `a-z` is completed.
fn alphabet(knowledge: &Knowledge, var: VarId) -> (Vec<u8>, ClauseSource) {
    let seen = knowledge.columns[var].alphabet();
    let sentences = &knowledge.statement.sentences;
    // Sentences about the input come before the story, and those about `var` first of all.
    let mut order = Vec::from_iter(0..sentences.len());
    let is_string = |it: VarId| knowledge.columns[it].is_string;
    order.sort_by_cached_key(|&it| {
        (
            !sentences[it].is_binding(),
            !knowledge.subjects(it, is_string).contains(&var),
        )
    });
    for index in order {
        let sentence = &sentences[index];
        let text = sentence.text.replace(['`', ' ', '"', '\''], "");
        let mut letters = lists::letters(knowledge, index, var).unwrap_or_default();
        // As in "the letters from a to e".
        for (at, _) in text.match_indices("from").filter(|_| sentence.has(LETTERS)) {
            if let [first, b't', b'o', last, ref rest @ ..] = text.as_bytes()[at + "from".len()..]
                && RANGES
                    .iter()
                    .any(|it| it.0.contains(&first) && it.0.contains(&last))
                && !rest.first().is_some_and(u8::is_ascii_digit)
                && seen.iter().any(|it| (first..=last).contains(it))
            {
                letters.extend(first..=last);
            }
        }
        for (range, words, spelling) in RANGES {
            let spelt = [spelling.to_owned(), spelling.replace('-', "to")];
            // A grid has an upper row too.
            let is_said = sentence.has(words)
                && (sentence.is_binding() || sentence.has(LETTERS) || sentence.has("letter case"));
            if is_said || spelt.iter().any(|it| text.contains(it)) {
                let is_seen = seen.iter().any(|it| range.contains(it));
                let is_sure = sentence.is_binding()
                    && (*range.start() != b'0' || letters.is_empty() && is_seen);
                // "The digits 0 and 1" are not all digits.
                let is_narrowed = *range.start() == b'0' && letters.iter().any(u8::is_ascii_digit);
                letters.extend(range.filter(|_| (is_seen || is_sure) && !is_narrowed));
            }
        }
        if sentence.has("binary zeros zeroes") && seen.iter().all(|it| b"01".contains(it)) {
            letters = b"01".to_vec();
        }
        // Letters may also be quoted one by one, each with its meaning.
        letters.extend(sentence.tokens.iter().filter_map(|token| match token {
            Token::Quote(text) if text.len() == 1 => text.bytes().next(),
            _ => None,
        }));
        if !seen.is_empty() && seen.iter().all(|it| letters.contains(it)) {
            letters.sort_unstable();
            letters.dedup();
            return (letters, ClauseSource::Words(index));
        }
    }
    let mut letters = seen.clone();
    for (range, words, _) in RANGES {
        let count = seen.iter().filter(|it| range.contains(it)).count();
        let is_stated = count > 0 && knowledge.statement.asserts(words);
        if is_stated || count >= LETTERS_FOR_A_RANGE && !knowledge.is_suite() {
            letters.extend(range);
        }
    }
    letters.sort_unstable();
    letters.dedup();
    (letters, ClauseSource::Guess)
}

/// A class such as `[a-z.]` for `letters`, which are sorted.
pub fn class(letters: &[u8]) -> String {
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
