//! Turns a statement's promise that no query meets an empty collection into a *clause*, a proposed
//! constraint of the guessed description. A query's *tag* is its first token, which tells its kind.

use crate::guess::clause::{Clause, ClauseSource, Knowledge};
use crate::guess::layout::{Node, VarId, quoted};
use crate::guess::statement::{Sentence, Token};

const ADDS: &str = "add adds insert inserts push pushes append appends enqueue";
const REMOVES: &str = "remove removes delete deletes pop pops erase erases dequeue";

/// The clause for sentence `index`, if that is like "The queue is not empty when query 2 comes". It
/// says that more items have been added than removed before each query that the sentence names, and
/// before each query that removes one.
pub fn never_empty(knowledge: &Knowledge, index: usize) -> Option<Clause> {
    let promise = &knowledge.statement.sentences[index];
    let is_promise = promise.has("not non never") && promise.has("when before guaranteed");
    if !is_promise || !promise.has("empty") {
        return None;
    }
    let (tag, forms) = tagged(&knowledge.layout.nodes)?;
    // Whether the sentence that defines a query has one of `verbs`.
    let does = |form: &str, verbs: &str| {
        let mut sentences = knowledge.statement.sentences.iter();
        let definition = sentences.find(|it| it.tokens.first().is_some_and(|it| shows(it, form)));
        definition.is_some_and(|it: &Sentence| it.has(verbs))
    };
    let is_named = |form: &str| promise.tokens.iter().any(|it| shows(it, form));
    // A condition such as `op in 1 | 2` for the wanted queries, if there are any.
    let any_of = |wanted: &dyn Fn(&str) -> bool| {
        let written = |form: &str| {
            if knowledge.columns[tag].is_string {
                return quoted(form);
            }
            form.to_owned()
        };
        let tags = Vec::from_iter(forms.iter().filter(|it| wanted(it)).map(|it| written(it)));
        (!tags.is_empty()).then(|| format!("{} in {}", knowledge.name(tag), tags.join(" | ")))
    };
    let added = any_of(&|it| does(it, ADDS) && !does(it, REMOVES))?;
    let removed = any_of(&|it| does(it, REMOVES))?;
    let needs_item = any_of(&|it| does(it, REMOVES) || is_named(it))?;
    // An array before the queries holds the first items.
    let mut arrays = knowledge.places[..tag].iter().filter(|it| it.is_array);
    let first = arrays.next_back().and_then(|it| it.count.as_ref());
    let first = first.map_or(String::new(), |it| knowledge.layout.text_of(it) + " + ");
    let text = format!("if {needs_item}: {first}sum earlier({added}) > sum earlier({removed})");
    Some(Clause::new(ClauseSource::Words(index), text))
}

/// The first line that has several kinds of query: the variable that holds its tag, and the tags.
fn tagged(nodes: &[Node]) -> Option<(VarId, Vec<&str>)> {
    nodes.iter().find_map(|node| match node {
        Node::Line(_) => None,
        Node::Tagged(tag, forms) => Some((*tag, forms.iter().map(|it| &*it.0).collect())),
        Node::Repeat(_, body) => tagged(body),
    })
}

/// Whether a token is this tag, or a quoted query that starts with it.
fn shows(token: &Token, tag: &str) -> bool {
    matches!(token, Token::Quote(text) | Token::Number(text) if text.split(' ').next() == Some(tag))
}
