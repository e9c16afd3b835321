//! Turns a statement's sentences into clauses. `formulas` reads the mathematics, `words` reads
//! common phrases, and `queries` reads one promise about queries.

pub mod formulas;
mod queries;
mod words;

use super::clause::{Clause, ClauseSource, Knowledge};
use super::statement::{Sentence, StatementPart};

/// Words that mark a sentence as a promise about the input.
const PROMISES: &str = "guaranteed guarantee guarantees assume assumed";
/// In the section on the input, these do too.
const RESTRICTIONS: &str = "exactly never always unique distinct different most least exceed \
    sorted increasing decreasing no not must between";

/// The clauses that the statement gives, and the indices of the sentences with a formula that could
/// not be read.
pub fn clauses(knowledge: &Knowledge) -> (Vec<Clause>, Vec<usize>) {
    let mut clauses = Vec::new();
    let mut unread = Vec::new();
    for (index, sentence) in knowledge.statement.sentences.iter().enumerate() {
        if sentence.is_binding() && !formulas::read(knowledge, index, &mut clauses) {
            unread.push(index);
        }
    }
    for (index, sentence) in knowledge.statement.sentences.iter().enumerate() {
        if sentence.is_binding() && !sentence.is_permissive() {
            words::read(knowledge, index, &mut clauses);
        }
        clauses.extend(queries::never_empty(knowledge, index));
    }
    let unconditional = Vec::from_iter(clauses.iter().filter_map(|it| lone_bound(it, &clauses)));
    clauses.extend(unconditional);
    (clauses, unread)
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

/// Whether the sentence `index` seems to promise something that no clause expresses. The
/// description then lists it as not understood.
pub fn is_left_out(sentence: &Sentence, index: usize, clauses: &[Clause]) -> bool {
    let gave = |origin| clauses.iter().any(|it| it.origin == origin);
    let is_graph = |word| {
        clauses
            .iter()
            .any(|it| it.graph.is_some() && it.text.starts_with(word))
    };
    let is_of_graph = ["tree", "connected", "simple"]
        .into_iter()
        .any(|it| sentence.has(it) && (is_graph(it) || is_graph("tree")));
    let is_of_letters = sentence.has("lowercase uppercase") && !sentence.has(RESTRICTIONS);
    if is_of_graph || is_of_letters {
        return false;
    }
    let is_promise = match sentence.section {
        // Any sentence here is a promise, except "all values are integers" and a lead-in.
        StatementPart::Constraints if !gave(ClauseSource::Formula(index)) => {
            !(sentence.has("integer integers integral") && sentence.has("all is are")
                || sentence.text.ends_with(':'))
        }
        _ if !sentence.is_binding() => sentence.has("guaranteed"),
        _ if gave(ClauseSource::Formula(index)) => sentence.has(PROMISES),
        _ => sentence.has(PROMISES) || sentence.has(RESTRICTIONS),
    };
    is_promise && !gave(ClauseSource::Words(index))
}
