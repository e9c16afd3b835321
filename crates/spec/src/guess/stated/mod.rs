//! Turns a statement's sentences into clauses, and tells which sentences are left over.
//!
//! `formulas` reads the mathematics, `words` common phrases, `lists` the values that a sentence
//! lists, `graphs` the promises about edges, and `queries` those about some kinds of query.

pub mod formulas;
pub mod graphs;
pub mod lists;
mod queries;
mod words;

use super::clause::{BoundSide, Clause, ClauseSource, is_bounded};
use super::facts::permutation;
use super::knowledge::Knowledge;
use super::layout::VarId;
use super::statement::math::{chains, formula_of};
use super::statement::{Sentence, StatementPart, Token};
use crate::language::number::MAX_DECIMALS;

/// Words that mark a sentence as a promise about the input.
const PROMISES: &str = "guaranteed guarantee guarantees assume assumed garanti garanterat \
    гарантируется";
/// In the section on the input, these do too.
const RESTRICTIONS: &str = "never always unique distinct different most least exceed sorted \
    increasing decreasing no not must";
const SUBTASKS: &str = "subtask subtasks worth points score";
/// A sentence with one of these words tells where values stand or what they mean. Any other that
/// introduces no value may be a promise, in whatever language.
const LAYOUT: &str = "line lines follow follows following description descriptions describe \
    describes described test tests case cases input format query queries contain contains consist \
    consists denote denotes denoting mean means meaning represent represents corresponds given \
    numbered indexed note if th integers separated where otherwise example indicate indicates \
    may can should possible";
/// Words for a property, and the parts of a clause that express it.
#[rustfmt::skip]
const PROPERTIES: [(&str, &str); 8] = [
    ("distinct pairwise", "distinct != permutation simple tree convex polygon collinear"),
    ("divisible odd", "%"), ("prime", "prime"), ("powers", "^"), ("acyclic", "acyclic tree"),
    ("convex", "convex"), ("collinear", "collinear convex"), ("sorted", "sorted prev"),
];
/// Each clause that a case breaks costs a test of all the others.
const MAX_CLAUSES: usize = 500;
/// A sentence of fewer tokens has room for just one promise.
const SHORT_SENTENCE: usize = 14;
/// A number from this on is more likely a bound than a count of values or a kind of query.
const LARGE_NUMBER: u64 = 10;

/// The clauses that the statement gives, and the indices of the sentences with a formula that could
/// not be read.
pub fn clauses(knowledge: &Knowledge) -> (Vec<Clause>, Vec<usize>) {
    let sentences = &knowledge.statement.sentences;
    let holds = |it: &Sentence| {
        let is_promised = is_promised_in_story(it);
        (it.is_binding() || is_promised)
            && !is_about_a_subtask(it)
            && !it.has_phrase("not guaranteed")
    };
    let (firm, others): (Vec<_>, Vec<_>) =
        (0..sentences.len()).partition(|it| holds(&sentences[*it]));
    let mut clauses = Vec::new();
    let mut unread = firm.clone();
    unread.retain(|index| {
        !formulas::read(knowledge, *index, &mut clauses) && !lists::is_listing(knowledge, *index)
    });
    for &index in &firm {
        let count = clauses.len();
        clauses.extend(lists::numbers(knowledge, index, &clauses));
        clauses.extend(lists::needed_letters(knowledge, index));
        words::read(knowledge, index, &mut clauses);
        clauses.extend(queries::at_least_one(knowledge, index));
        // An equation that could not be read may only list some values, and a `≤` may end a sum.
        if clauses.len() > count
            && (sentences[index].has("sum") || !sentences[index].tokens.iter().any(|it| it.is('≤')))
        {
            unread.retain(|it| *it != index);
        }
    }
    clauses.extend((0..sentences.len()).filter_map(|it| queries::never_empty(knowledge, it)));

    // A bound that is still missing may stand anywhere on the page.
    let mut elsewhere = Vec::new();
    for index in others {
        formulas::read(knowledge, index, &mut elsewhere);
    }
    let is_missing = |&(var, side): &_| !is_bounded(&clauses, var, side);
    let is_needed = |it: &Clause| it.bounds.iter().any(is_missing) && !it.text.starts_with("if ");
    let needed = Vec::from_iter(
        elsewhere
            .iter()
            .filter(|it| is_needed(it))
            .filter_map(|it| it.chain.clone()),
    );
    elsewhere.retain(|it| is_needed(it) || it.chain.as_ref().is_some_and(|it| needed.contains(it)));
    for clause in &mut elsewhere {
        if matches!(clause.origin, ClauseSource::Formula(it) if is_about_a_subtask(&sentences[it]))
        {
            clause.origin = ClauseSource::Guess;
        }
    }
    clauses.extend(elsewhere);

    for index in (0..sentences.len()).filter(|it| sentences[*it].has_phrase("given a permutation"))
    {
        let lists = knowledge.subjects(index, |it| knowledge.places[it].is_array);
        let clause = lists
            .first()
            .map(|it| permutation(knowledge, *it, ClauseSource::Words(index)));
        clauses.extend(clause.filter(|_| sentences[index].section == StatementPart::Story));
    }
    clauses.extend(signs(knowledge, &clauses));

    clauses.dedup();
    clauses.truncate(MAX_CLAUSES);
    // Of two upper bounds on one value, the lower is most likely that of a subtask.
    let bounds = Vec::from_iter(clauses.iter().filter_map(upper_bound));
    clauses.retain(|clause| {
        upper_bound(clause).is_none_or(|own| bounds.iter().all(|it| it.0 != own.0 || it.1 <= own.1))
    });
    let unconditional = Vec::from_iter(clauses.iter().filter_map(|it| lone_bound(it, &clauses)));
    clauses.extend(unconditional);
    for clause in clauses
        .iter_mut()
        .filter(|_| knowledge.statement.doubts_powers)
    {
        let texts = [Some(&clause.text), clause.chain.as_ref().map(|it| &it.0)];
        if texts
            .iter()
            .flatten()
            .any(|it| it.contains("10^") || it.contains("2^"))
        {
            clause.origin = ClauseSource::Guess;
        }
    }
    (clauses, unread)
}

/// Lower bounds for the values that have none, and are introduced as positive or non-negative.
fn signs(knowledge: &Knowledge, clauses: &[Clause]) -> Vec<Clause> {
    let is_open = |var: &VarId| {
        !knowledge.columns[*var].is_string && !is_bounded(clauses, *var, BoundSide::Lower)
    };
    let clause = |var: VarId| {
        let index = knowledge.layout.vars[var].sentence?;
        let sentence = knowledge.statement.sentences.get(index)?;
        let least = match () {
            () if sentence.has_phrase("non negative") || sentence.has("nonnegative") => 0,
            () if sentence.has("positive natural") && knowledge.columns[var].is_integer() => 1,
            () => return None,
        };
        let text = format!("{least} <= {}", knowledge.name(var));
        Some(Clause::new(ClauseSource::Words(index), text).bounding(var, &[BoundSide::Lower]))
    };
    knowledge
        .vars()
        .filter(is_open)
        .filter_map(clause)
        .collect()
}

/// The numbers of decimals that the sentences allow, as in "at most 6 digits after the point".
pub fn decimals(knowledge: &Knowledge) -> impl Iterator<Item = (usize, ClauseSource)> {
    let sentences = knowledge.statement.sentences.iter().enumerate();
    sentences.filter_map(|(index, sentence)| {
        let end = sentence
            .tokens
            .iter()
            .position(|it| it.is_word("decimal decimals décimales"))?;
        let mut before = sentence.tokens[..end].iter().rev().take(6);
        let count = before.find_map(|token| match token {
            Token::Number(digits) => digits.parse().ok(),
            _ => token.numeral(),
        })?;
        (count <= MAX_DECIMALS as usize).then_some((count, ClauseSource::Words(index)))
    })
}

/// A story also assumes things of its own world, which say nothing of the input.
fn is_promised_in_story(sentence: &Sentence) -> bool {
    let is_fiction = sentence.has("assume assumed") && !sentence.has("input given all");
    sentence.section == StatementPart::Story && sentence.has(PROMISES) && !is_fiction
}

/// Whether a sentence holds only for some of the tests.
fn is_about_a_subtask(sentence: &Sentence) -> bool {
    let text = sentence.text.replace(' ', "");
    let is_share = |pair: &[Token]| pair[1].is('%') && matches!(pair[0], Token::Number(_));
    let has_share = sentence.tokens.windows(2).any(is_share) && !text.contains("100%");
    let has_points = sentence.tokens.windows(2).any(|pair| {
        matches!(pair[0], Token::Number(_))
            && pair[1].is_word("points")
            && sentence.has("test tests")
    });
    has_share
        || has_points
        || sentence.has("subtask subtasks")
        || text.contains("子任务")
        || sentence.section == StatementPart::Notes && sentence.has(SUBTASKS)
}

/// The value and its bound, if `clause` is a constant upper bound that always holds.
fn upper_bound(clause: &Clause) -> Option<(String, i128)> {
    let (value, bound) = clause.text.split_once(" <= ")?;
    let is_plain =
        matches!(clause.bounds[..], [(_, BoundSide::Upper)]) && !value.starts_with("if ");
    Some((value.to_owned(), formula_of(bound)?.constant()?)).filter(|_| is_plain)
}

/// For a clause `if c: bound`, a guess that the bound holds even where `c` does not, since a
/// variable with no bound cannot be drawn. `None` if another clause bounds it there.
fn lone_bound(clause: &Clause, all: &[Clause]) -> Option<Clause> {
    let (condition, bound) = clause.text.strip_prefix("if ")?.split_once(": ")?;
    let is_bounded_otherwise = |end| {
        let start = format!("if {condition}: ");
        (all.iter()).any(|it| it.bounds.contains(end) && !it.text.starts_with(&start))
    };
    (!clause.bounds.iter().all(is_bounded_otherwise)).then(|| Clause {
        bounds: clause.bounds.clone(),
        ..Clause::guess(bound.to_owned())
    })
}

/// Whether a sentence names a property that no clause expresses, whatever else it gave.
fn has_unused_property(sentence: &Sentence, index: usize, clauses: &[Clause]) -> bool {
    // What follows a dash only says what the values mean.
    let said = Vec::from_iter(sentence.tokens.iter().take_while(|it| !it.is('—')));
    let is_unused = |(words, parts): &(&str, &str)| {
        let expresses = |clause: &Clause| {
            clause.origin != ClauseSource::Guess
                && parts.split(' ').any(|it| clause.text.contains(it))
        };
        said.iter().any(|it| it.is_word(words)) && !clauses.iter().any(expresses)
    };
    // As in "(2 ≤ n ≤ 64, n is a power of two)".
    let has_remark = chains(&sentence.tokens).iter().any(|chain| {
        let after = sentence.tokens[chain.end..].iter().filter(|it| !it.is('$'));
        let after = Vec::from_iter(after.take_while(|it| !it.is(')') && !it.is('(')));
        let is_in_brackets = sentence.tokens[..chain.at]
            .iter()
            .rfind(|it| it.is('(') || it.is(')'))
            .is_some_and(|it| it.is('('));
        is_in_brackets
            && after.iter().any(|it| it.is_word("is are"))
            && !after
                .iter()
                .any(|it| it.is_word("where the integer integers or letter"))
    });
    let is_read = clauses
        .iter()
        .any(|it| it.origin == ClauseSource::Words(index));
    sentence.is_binding()
        && !sentence.is_permissive()
        && (PROPERTIES.iter().any(is_unused)
            || has_remark && !is_read
            || sentence.has_phrase("not all"))
}

/// Whether the sentence `index` may say something of the input that none of `clauses` expresses.
/// The description then lists it as not understood.
pub fn is_left_out(knowledge: &Knowledge, index: usize, clauses: &[Clause]) -> bool {
    let sentence = &knowledge.statement.sentences[index];
    let gave = |origin| clauses.iter().any(|it| it.origin == origin);
    let is_lead_in = sentence.text.ends_with(':');
    let is_advice = sentence.has("bit") && sentence.has("type types");
    let is_proved = sentence.has("shown show proved proven prove") && !sentence.has(PROMISES);
    // Parents that come before their children always form a tree.
    let is_of_parents = sentence.has("tree trees")
        && sentence.tokens.len() < SHORT_SENTENCE
        && !sentence.has("binary depth height degree leaf leaves children not")
        && clauses
            .iter()
            .any(|it| it.origin != ClauseSource::Guess && it.text.contains(" < index("));
    let only_shows_query = sentence.shown_form().is_some()
        && !sentence.has(PROMISES)
        && sentence.tokens.iter().all(|it| it.relation().is_none());
    if is_lead_in
        || only_shows_query
        || is_of_parents
        || is_advice
        || is_proved
        || sentence.has_phrase("not guaranteed")
        || is_about_a_subtask(sentence)
    {
        return false;
    }
    if has_unused_property(sentence, index, clauses) {
        return true;
    }
    if gave(ClauseSource::Words(index)) {
        return false;
    }
    // A story matters only where it makes a promise, or gives some bounds and maybe more.
    let has_bounds = gave(ClauseSource::Formula(index));
    if !sentence.is_binding() && !has_bounds {
        return is_promised_in_story(sentence);
    }
    if sentence.is_permissive() || lists::is_used(knowledge, index) && !sentence.has(RESTRICTIONS) {
        return false;
    }
    let chains = chains(&sentence.tokens);
    let is_large_number = |(at, token): (usize, &Token)| {
        let is_large = matches!(token, Token::Number(it) if it.parse().is_ok_and(|it: u64| it >= LARGE_NUMBER));
        is_large && !chains.iter().any(|it| (it.at..it.end).contains(&at))
    };
    let is_first = sentence
        .tokens
        .iter()
        .take(2)
        .any(|it| it.is_word("line lines"));
    let has_unused_number = sentence.tokens.iter().enumerate().any(is_large_number)
        && !is_first
        && !sentence.text.contains("100%");
    let introduces = knowledge
        .layout
        .vars
        .iter()
        .any(|it| it.sentence == Some(index));
    if !sentence.is_binding() {
        return has_unused_number;
    }
    let is_promise = match sentence.section {
        // Bounds that stand before a promise do not express it.
        _ if let Some(last) = chains.last() => {
            sentence.has(PROMISES) && !has_bounds
                || sentence.tokens[last.end..]
                    .iter()
                    .any(|it| it.is_word(PROMISES))
        }
        // Any sentence here is a promise, except "all values are integers".
        StatementPart::Constraints => !sentence.has("integer integers integral"),
        _ => sentence.has(PROMISES) || !introduces && !sentence.has(LAYOUT),
    };
    // A sentence that introduces values uses such words to say what they mean.
    let is_explaining = introduces && !chains.is_empty();
    let says_more = sentence.has(RESTRICTIONS) && !is_explaining
        || sentence.text.contains("保证") && chains.is_empty();
    let has_word = sentence
        .tokens
        .iter()
        .any(|it| matches!(it, Token::Word(_)));
    has_word && (is_promise || says_more || has_unused_number)
}
