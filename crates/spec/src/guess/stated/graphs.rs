//! Reads what a statement promises of a graph: that it is simple, connected and so on.

use crate::guess::clause::{Clause, ClauseSource};
use crate::guess::knowledge::Knowledge;
use crate::guess::layout::VarId;
use crate::guess::statement::{Sentence, StatementPart, Token};

const DENIALS: &str = "no not without never most neither nor t";
const TWICE: &str = "multiple multi parallel duplicate repeated same once one twice";
const LINKS: &str =
    "edge edges road roads pair pairs connect connects connecting connected between";

/// The index of the first sentence that `says` something, and does not say that it need not hold.
pub fn first(knowledge: &Knowledge, says: impl Fn(&Sentence) -> bool) -> Option<usize> {
    all(knowledge, says).next()
}

fn all(knowledge: &Knowledge, says: impl Fn(&Sentence) -> bool) -> impl Iterator<Item = usize> {
    let sentences = knowledge.statement.sentences.iter().enumerate();
    let is_firm = |it: &Sentence| {
        it.section != StatementPart::Notes && !it.is_permissive() && !it.text.ends_with('?')
    };
    sentences
        .filter(move |it| is_firm(it.1) && says(it.1))
        .map(|it| it.0)
}

/// Whether a sentence says one of `words` of the graph, and not of a path or a component.
fn says_of_graph(sentence: &Sentence, words: &str) -> bool {
    let others = "component components path paths cycle cycles by to with subgraph";
    let is_of_graph = |at: usize| {
        !sentence
            .tokens
            .get(at + 1)
            .is_some_and(|it| it.is_word(others))
    };
    let mut places = sentence
        .tokens
        .iter()
        .enumerate()
        .filter(|it| it.1.is_word(words));
    places.any(|(at, _)| is_of_graph(at)) && !sentence.has("if whether")
}

fn says_connected(sentence: &Sentence) -> bool {
    let ends = sentence
        .tokens
        .iter()
        .filter(|it| it.is_word("any every each all other two pair"));
    let has_route = sentence.has("reach reached reachable get travel path route move go walk");
    says_of_graph(sentence, "connected connexe")
        || has_route && ends.count() > 1 && !sentence.has("if whether not find")
}

/// The promises about the graph whose edges are the rows of `u` and the variable after it. Each
/// sentence that makes one gives a clause, so that it counts as understood.
pub fn promises(knowledge: &Knowledge, u: VarId, is_tree: bool) -> Vec<Clause> {
    let (from, to) = (knowledge.name(u), knowledge.name(u + 1));
    let mut clauses = Vec::new();
    // An empty text is for what goes without saying, as that a tree is connected.
    let mut add = |text: &str, is_in_header: bool, says: &dyn Fn(&Sentence) -> bool| {
        let text = if is_tree && !text.starts_with("children") && !text.starts_with("degree") {
            ""
        } else {
            text
        };
        clauses.extend(all(knowledge, says).map(|index| Clause {
            graph: (is_in_header || text.is_empty()).then_some(u),
            ..Clause::new(ClauseSource::Words(index), text.to_owned())
        }));
    };
    let is_directed = first(knowledge, |it| {
        it.has("directed unidirectional") || it.has_phrase("one way")
    })
    .is_some()
        && first(knowledge, |it| it.has("undirected bidirectional")).is_none();
    let has_no_loop = |it: &Sentence| it.has(DENIALS) && it.has("loop loops itself themselves");
    let has_no_repeat = |it: &Sentence| {
        let is_other = it.has("least") || it.has_phrase("one way") && !it.has("multiple");
        it.has(DENIALS) && it.has(TWICE) && it.has(LINKS) && !is_other
    };
    let is_simple = first(knowledge, has_no_loop)
        .and(first(knowledge, has_no_repeat))
        .is_some();
    add("directed", true, &|it| {
        is_directed && it.has("directed unidirectional way")
    });
    add("simple", true, &|it| {
        says_of_graph(it, "simple") || is_simple && (has_no_loop(it) || has_no_repeat(it))
    });
    if !is_simple {
        let (open, close) = if is_directed { ('(', ')') } else { ('{', '}') };
        add(&format!("{from} != {to}"), false, &has_no_loop);
        add(
            &format!("distinct {open}{from}, {to}{close}"),
            false,
            &has_no_repeat,
        );
    }
    let has_no_cycle = |it: &Sentence| {
        it.has("no not without")
            && it.has("cycle cycles")
            && (it.has("guaranteed") || it.is_binding() && !it.has("negative odd length weight"))
    };
    add("acyclic", true, &|it| {
        says_of_graph(it, "acyclic dag forest") || has_no_cycle(it)
    });
    if is_tree {
        add("", true, &|it| it.has("tree") && !it.has("binary"));
        add("children <= 2", false, &|it| it.has_phrase("binary tree"));
    }
    if is_directed {
        add("connected", true, &|it| {
            says_of_graph(it, "connected") && !it.has("strongly")
        });
        add("reaches(1, all); reaches(all, 1)", false, &|it| {
            it.has_phrase("strongly connected") && it.is_binding()
        });
    } else {
        add("connected", true, &says_connected);
    }
    let sentences = knowledge.statement.sentences.iter().enumerate();
    for (index, sentence) in sentences.filter(|it| {
        (it.1.is_binding() || super::is_promised_in_story(it.1)) && !it.1.is_permissive()
    }) {
        let text = route(knowledge, sentence).or_else(|| degree(sentence));
        clauses.extend(text.map(|it| Clause::new(ClauseSource::Words(index), it)));
    }
    clauses
}

/// The constraint for "all vertices are reachable from s" or "there is a path from 1 to n".
fn route(knowledge: &Knowledge, sentence: &Sentence) -> Option<String> {
    let node_after = |word: &str| {
        let after = sentence
            .tokens
            .iter()
            .skip_while(|it| !it.is_word(word))
            .take(4);
        after.into_iter().find_map(|token| match token {
            Token::Number(node) => Some(node.clone()),
            _ => Some(
                knowledge
                    .name(knowledge.meant_by(token.name()?).pop()?)
                    .to_owned(),
            ),
        })
    };
    if !sentence.has("reachable reach reached path") || sentence.has("not if") {
        return None;
    }
    let end = node_after("to").or(sentence.has("all every any").then(|| "all".to_owned()))?;
    Some(format!("reaches({}, {end})", node_after("from")?))
}

/// The constraint for "the degree of each vertex is at most 3".
fn degree(sentence: &Sentence) -> Option<String> {
    let mut after = sentence
        .tokens
        .iter()
        .skip_while(|it| !it.is_word("most exceed than"));
    match after.find(|it| !matches!(it, Token::Word(_) | Token::Symbol('$')))? {
        Token::Number(most) if sentence.has("degree degrees") => Some(format!("degree <= {most}")),
        _ => None,
    }
}
