//! Reads the lists in a statement, as in "c is -1, 1 or 2" and "s consists of A, B and ?".
//!
//! Whatever the words around it, a list that holds all that the cases have in a variable is taken
//! for the values or the letters that the variable can have.

use crate::guess::clause::{BOTH, BoundSide, Clause, ClauseSource, is_bounded};
use crate::guess::column::MAX_WORDS;
use crate::guess::knowledge::Knowledge;
use crate::guess::layout::{VarId, quoted};
use crate::guess::statement::{StatementPart, Token, is_among};

/// Words that join the members of a list.
const JOINS: &str = "or and and/or ou et eller och или и 或 和";
/// A word in brackets that explains a member may be this many words long.
const LONGEST_REMARK: usize = 8;

/// The lists of two or more members in `text`, without their quotation marks.
fn lists(text: &str) -> Vec<Vec<&str>> {
    let mut lists = vec![Vec::new()];
    let mut is_joined = false;
    // The member after an "or" is the last, unless another "or" follows.
    let mut is_last = false;
    // How many words of a remark in brackets are still to be skipped.
    let mut remark = 0;
    let words = Vec::from_iter(
        text.split_whitespace()
            .flat_map(|it| it.split_inclusive(',')),
    );
    for (at, &word) in words.iter().enumerate() {
        let has_comma = word.ends_with(',');
        if matches!(word.as_bytes(), [b'(', b'a'..=b'z', b'a'..=b'z', ..]) && !is_joined {
            // Quoted words in brackets may be the list itself.
            let near = words[at..].iter().take(LONGEST_REMARK);
            let mut near = near.take_while(|it| !it.starts_with(['"', '`', '\'']));
            remark = near
                .position(|it| it.contains([')', '}']))
                .map_or(0, |last| last + 1);
        }
        if remark > 0 {
            remark -= 1;
        } else if is_among(word, JOINS) || word == "," {
            is_joined = true;
            is_last = word != ",";
            continue;
        } else {
            if !is_joined {
                lists.push(Vec::new());
            }
            let last = lists.len() - 1;
            lists[last].push(bare(word));
            // A list in brackets ends with them.
            if word.len() > 3 && word.ends_with(')') {
                lists.push(Vec::new());
            }
        }
        is_joined = has_comma && !is_last;
        is_last = false;
    }
    lists.retain(|it| it.len() > 1);
    lists
}

/// A member without the punctuation around it. It may be a punctuation mark itself.
fn bare(mut word: &str) -> &str {
    while word.len() > 1 {
        let inner = word.strip_suffix([',', '.', ';', ')', '}', '`', '"', '\'']);
        let inner = inner.filter(|it| !is_among(it, "` \" '"));
        let Some(inner) = inner.or(word.strip_prefix(['(', '{', '`', '"', '\''])) else {
            break;
        };
        word = inner;
    }
    word
}

/// The first list in the sentence `index` that has all of `seen`, less its members that do not fit.
fn covering<'k>(
    knowledge: &'k Knowledge,
    index: usize,
    seen: &[&str],
    fits: impl Fn(&str) -> bool,
) -> Option<Vec<&'k str>> {
    let mut lists = lists(&knowledge.statement.sentences[index].text);
    lists.iter_mut().for_each(|list| list.retain(|it| fits(it)));
    let covers = |list: &Vec<&str>| list.len() > 1 && seen.iter().all(|it| list.contains(it));
    lists.into_iter().find(covers).filter(|_| !seen.is_empty())
}

/// Clauses such as `t in 0 | 1 | 2`, for the numbers that `earlier` leave unbounded.
pub fn numbers(knowledge: &Knowledge, index: usize, earlier: &[Clause]) -> Vec<Clause> {
    let is_open = |var: VarId| {
        let column = &knowledge.columns[var];
        column.is_integer()
            && column.words.len() <= MAX_WORDS
            && !is_bounded(earlier, var, BoundSide::Upper)
    };
    let clause = |var: VarId| {
        let is_number = |it: &str| it.parse::<i64>().is_ok();
        let list = covering(knowledge, index, &knowledge.columns[var].words, is_number)?;
        let text = format!("{} in {}", knowledge.name(var), list.join(" | "));
        Some(Clause::new(ClauseSource::Words(index), text).bounding(var, BOTH))
    };
    if knowledge.statement.sentences[index].has("between") {
        return Vec::new();
    }
    knowledge
        .subjects(index, is_open)
        .into_iter()
        .filter_map(clause)
        .collect()
}

/// The clauses for "the string has at least one 0 and at least one 1".
pub fn needed_letters(knowledge: &Knowledge, index: usize) -> Vec<Clause> {
    let sentence = &knowledge.statement.sentences[index];
    let strings = knowledge.subjects(index, |it| knowledge.columns[it].is_string);
    let Some((&var, (_, rest))) = strings.first().zip(sentence.text.split_once("least one")) else {
        return Vec::new();
    };
    let alphabet = knowledge.columns[var].alphabet();
    // A bare `a` is more likely an English word than a letter.
    let words = rest
        .split_whitespace()
        .filter(|it| !is_among(it, "a i j"))
        .map(bare);
    let letters = words.filter(|it| matches!(it.as_bytes(), [letter] if alphabet.contains(letter)));
    let (name, per) = (knowledge.name(var), knowledge.per_test(var));
    let is_of_each = sentence.has("each every") || !knowledge.places[var].is_column;
    let text = |letter: &str| {
        let count = format!("count({name}, {})", quoted(letter));
        if is_of_each {
            format!("{count} >= 1")
        } else {
            format!("sum {count}{per} >= 1")
        }
    };
    letters
        .map(|it| Clause::new(ClauseSource::Words(index), text(it)))
        .collect()
}

/// The letters that the sentence `index` lists for the string `var`.
pub fn letters(knowledge: &Knowledge, index: usize, var: VarId) -> Option<Vec<u8>> {
    let alphabet = String::from_utf8(knowledge.columns[var].alphabet()).ok()?;
    let seen = Vec::from_iter((0..alphabet.len()).map(|at| &alphabet[at..=at]));
    let list = covering(knowledge, index, &seen, |it| it.len() == 1)?;
    Some(list.concat().into_bytes())
}

/// The words that the sentence `index` lists for the string `var`.
pub fn words<'k>(knowledge: &'k Knowledge, index: usize, var: VarId) -> Option<Vec<&'k str>> {
    let seen = &knowledge.columns[var].words;
    let has_word = seen.len() <= MAX_WORDS && seen.iter().any(|it| it.len() > 1);
    let sentence = &knowledge.statement.sentences[index];
    // A story or a note lists the words of an example as readily as all that there are.
    let is_rule = sentence.is_binding()
        || sentence.section == StatementPart::Story
            && seen.len() > 1
            && !sentence.has("example examples");
    let is_member = |it: &str| it.is_ascii() && !is_among(it, "an the");
    covering(knowledge, index, seen, is_member).filter(|_| has_word && is_rule)
}

/// Whether the sentence `index` is like `s_i = # or s_i = .`, and so only gives a string's letters.
pub fn is_listing(knowledge: &Knowledge, index: usize) -> bool {
    let sentence = &knowledge.statement.sentences[index];
    let named = knowledge.named(&sentence.tokens, index);
    matches!(named[..], [var] if knowledge.columns[var].is_string)
        && sentence.has("or")
        && sentence
            .tokens
            .iter()
            .filter_map(Token::relation)
            .all(|it| it == '=')
}

/// Whether the sentence `index` lists the letters or the words of some string.
pub fn is_used(knowledge: &Knowledge, index: usize) -> bool {
    let has_list =
        |var| letters(knowledge, index, var).is_some() || words(knowledge, index, var).is_some();
    let sentence = &knowledge.statement.sentences[index];
    is_listing(knowledge, index)
        || knowledge
            .strings()
            .any(|var| has_list(var) || sentence.has("lowercase uppercase binary"))
}
