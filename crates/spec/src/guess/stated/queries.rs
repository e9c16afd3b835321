//! Reads what a statement says of some kinds of query only. A query's *tag* is its first token,
//! which tells its kind.

use crate::guess::clause::{Clause, ClauseSource};
use crate::guess::knowledge::Knowledge;
use crate::guess::layout::{Node, VarId, quoted};
use crate::guess::statement::math::chains;
use crate::guess::statement::{Sentence, Token};

const ORDINALS: &str = "zeroth first second third fourth fifth sixth";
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
        let tags = Vec::from_iter(forms.iter().map(|it| &*it.0).filter(|it| wanted(it)));
        has_tag(knowledge, tag, &tags)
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

/// The condition under which the sentence `index` bounds `vars`, if it is about only some of the
/// kinds of query that have them.
pub fn condition(knowledge: &Knowledge, index: usize, vars: &[VarId]) -> Option<String> {
    let (tag, forms) = tagged(&knowledge.layout.nodes)?;
    let named = kinds(&knowledge.statement.sentences[index], forms);
    let mut holders = forms
        .iter()
        .filter(|it| it.1.iter().any(|it| vars.contains(it)));
    let is_shared = holders.any(|it| !named.contains(&&*it.0));
    has_tag(knowledge, tag, &named).filter(|_| is_shared)
}

/// The clause for "there is at least one query of the second type".
pub fn at_least_one(knowledge: &Knowledge, index: usize) -> Option<Clause> {
    let sentence = &knowledge.statement.sentences[index];
    let (tag, forms) = tagged(&knowledge.layout.nodes)?;
    let condition = has_tag(knowledge, tag, &kinds(sentence, forms))?;
    let text = format!("sum ({condition}){} >= 1", knowledge.per_test(tag));
    let is_promised = sentence.has_phrase("least one") && !sentence.has("when before if");
    is_promised.then(|| Clause::new(ClauseSource::Words(index), text))
}

/// The tags of the kinds of query that a sentence shows, or calls by their numbers.
fn kinds<'f>(sentence: &Sentence, forms: &'f [TaggedForm]) -> Vec<&'f str> {
    let tokens = &sentence.tokens;
    let chains = chains(tokens);
    let is_in_chain = |at: &usize| chains.iter().any(|it| (it.at..it.end).contains(at));
    let prose = Vec::from_iter(
        (0..tokens.len())
            .filter(|at| !is_in_chain(at))
            .map(|at| &tokens[at]),
    );
    let shown = sentence.shown_form();
    let is_named = |tag: &&str| match &shown {
        Some(form) => {
            form.tag == *tag
                && tokens
                    .iter()
                    .filter(|it| matches!(it, Token::Quote(_)))
                    .count()
                    < 2
        }
        // "The first two types" would be taken for the first alone.
        None if sentence.has("type types kind kinds") && !sentence.has("two three last") => {
            let ordinal = tag
                .parse::<usize>()
                .ok()
                .and_then(|it| ORDINALS.split(' ').nth(it));
            prose
                .iter()
                .any(|it| shows(it, tag) || ordinal.is_some_and(|word| it.is_word(word)))
        }
        None => false,
    };
    forms.iter().map(|it| &*it.0).filter(is_named).collect()
}

/// A condition such as `op in 1 | 2`. `None` if there are no `tags`.
fn has_tag(knowledge: &Knowledge, var: VarId, tags: &[&str]) -> Option<String> {
    let is_word = knowledge.columns[var].is_string;
    let written = Vec::from_iter(
        tags.iter()
            .map(|it| if is_word { quoted(it) } else { it.to_string() }),
    );
    let relation = if tags.len() == 1 && !is_word {
        "="
    } else {
        "in"
    };
    let name = knowledge.name(var);
    (!tags.is_empty()).then(|| format!("{name} {relation} {}", written.join(" | ")))
}

/// A tag, and the variables that follow it.
type TaggedForm = (String, Vec<VarId>);

/// The first line that has several kinds of query: the variable that holds its tag, and its forms.
fn tagged(nodes: &[Node]) -> Option<(VarId, &[TaggedForm])> {
    nodes.iter().find_map(|node| match node {
        Node::Line(_) => None,
        Node::Tagged(tag, forms) => Some((*tag, &forms[..])),
        Node::Repeat(_, body) => tagged(body),
    })
}

/// Whether a token is this tag, or a quoted query that starts with it.
fn shows(token: &Token, tag: &str) -> bool {
    matches!(token, Token::Quote(text) | Token::Number(text) if text.split(' ').next() == Some(tag))
}
