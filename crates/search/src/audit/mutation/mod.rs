//! Lists the *mutations* of a source file: small faults, such as `<=` for `<`, that a good suite
//! should catch. It only parses and edits text, and runs nothing.

mod constants;
mod grammar;
mod operators;
pub mod schema;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;
use tree_sitter::{Node, Parser, Tree};

pub use grammar::Grammar;

/// The largest source that is mutated.
const SOURCE_LIMIT: usize = 1 << 20;
/// Code nested deeper than this is left alone.
const DEPTH_LIMIT: usize = 200;

/// The kind of fault that a mutant has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Comparison,
    Operator,
    OffByOne,
    NarrowerType,
    Constant,
    DroppedStatement,
    DroppedCondition,
}

/// One fault: each of `spans` becomes `replacement`.
#[derive(Debug, Clone, PartialEq)]
pub struct Mutation {
    pub change: Change,
    /// In order, and never empty. Only a type that must change everywhere at once has several.
    spans: Vec<Range<usize>>,
    replacement: Vec<u8>,
}

/// The first line that a mutation touches, without its indentation.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LineDiff {
    /// Counted from 1.
    #[serde(skip)]
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// The mutations of one source file.
#[derive(Debug)]
pub struct Mutations {
    pub list: Vec<Mutation>,
    /// The first line that was left alone because it did not parse, as can happen around macros.
    pub unparsed_line: Option<usize>,
}

impl Mutation {
    fn new(change: Change, span: Range<usize>, replacement: impl Into<Vec<u8>>) -> Self {
        Self {
            change,
            spans: vec![span],
            replacement: replacement.into(),
        }
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        let mut mutant = Vec::with_capacity(source.len());
        let mut copied = 0;
        for span in &self.spans {
            mutant.extend(&source[copied..span.start]);
            mutant.extend(&self.replacement);
            copied = span.end;
        }
        mutant.extend(&source[copied..]);
        mutant
    }

    pub fn diff(&self, source: &[u8]) -> LineDiff {
        let span = &self.spans[0];
        let start = memchr::memrchr(b'\n', &source[..span.start]).map_or(0, |at| at + 1);
        let one_line = |text: &[u8], from: usize| {
            let end = memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at);
            let lines = text[start..end].split(|&byte| byte == b'\n');
            let lines: Vec<_> = lines.map(<[u8]>::trim_ascii).collect();
            String::from_utf8_lossy(&lines.join(&b' ')).into_owned()
        };
        LineDiff {
            line: memchr::memchr_iter(b'\n', &source[..start]).count() + 1,
            before: one_line(source, span.end),
            after: one_line(&self.apply(source), span.start + self.replacement.len()),
        }
    }
}

/// Every mutation of `source`, in the order of the text, or the reason why it has none.
pub fn mutations(source: &[u8], grammar: Grammar) -> Result<Mutations, String> {
    if source.len() > SOURCE_LIMIT {
        return Err(format!("it is larger than {} MiB", SOURCE_LIMIT >> 20));
    }
    let tree = parse(source, grammar)?;
    let mut list = Vec::new();
    let mut unparsed_line = None;
    let mut pending = vec![(tree.root_node(), None, 0)];
    while let Some((node, parent, depth)) = pending.pop() {
        let site = SyntaxNode {
            node,
            parent: parent.unwrap_or(node),
            source,
            grammar,
        };
        if node.is_error() || depth > DEPTH_LIMIT {
            unparsed_line.get_or_insert(node.start_position().row + 1);
        } else if !site.cannot_affect_output() {
            list.extend(operators::at(&site));
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            let children = children.into_iter().rev();
            pending.extend(children.map(|child| (child, Some(node), depth + 1)));
        }
    }
    if list.is_empty()
        && let Some(line) = unparsed_line
    {
        return Err(format!("it does not parse, at line {line}"));
    }
    if grammar.checks_widths() {
        list = narrow_together(list, source);
    }
    let mut seen = HashSet::new();
    list.retain(|m| {
        source[m.spans[0].clone()] != m.replacement
            && seen.insert((m.spans.clone(), m.replacement.clone()))
    });
    Ok(Mutations {
        list,
        unparsed_line,
    })
}

fn parse(source: &[u8], grammar: Grammar) -> Result<Tree, String> {
    let mut parser = Parser::new();
    let loaded = parser.set_language(&grammar.language());
    loaded.map_err(|mismatch| mismatch.to_string())?;
    Ok(parser.parse(source, None).ok_or("it does not parse")?)
}

/// Joins all mutations that narrow the same type into one, since Java and Rust do not mix widths.
fn narrow_together(list: Vec<Mutation>, source: &[u8]) -> Vec<Mutation> {
    let mut joined: Vec<Mutation> = Vec::new();
    for mutation in list {
        let same_type = |other: &&mut Mutation| {
            other.change == Change::NarrowerType
                && source[other.spans[0].clone()] == source[mutation.spans[0].clone()]
        };
        let narrows = mutation.change == Change::NarrowerType;
        if narrows && let Some(first) = joined.iter_mut().find(same_type) {
            first.spans.extend(mutation.spans);
        } else {
            joined.push(mutation);
        }
    }
    joined
}

/// A node of the syntax tree, with what is needed to rewrite it.
struct SyntaxNode<'a> {
    node: Node<'a>,
    /// Kept, because tree-sitter finds a parent by searching down from the root.
    parent: Node<'a>,
    source: &'a [u8],
    grammar: Grammar,
}

impl<'a> SyntaxNode<'a> {
    fn bytes(&self, node: Node) -> &'a [u8] {
        &self.source[node.byte_range()]
    }

    /// The text of `node`. It is empty if that is not UTF-8, and so matches no keyword.
    fn text(&self, node: Node) -> &'a str {
        str::from_utf8(self.bytes(node)).unwrap_or_default()
    }

    fn field(&self, name: &str) -> Option<Node<'a>> {
        self.node.child_by_field_name(name)
    }

    /// Whether no change in here could alter a right program's output.
    fn cannot_affect_output(&self) -> bool {
        let mentions = |node: Node, word: &str| self.text(node).contains(word);
        match self.node.kind() {
            "attribute_item"
            | "inner_attribute_item"
            | "attribute_declaration"
            | "annotation"
            | "assert_statement"
            | "static_assert_declaration"
            | "type" => true,
            "expression_statement" => {
                let is_docstring = self.node.child(0).is_some_and(|c| c.kind() == "string");
                is_docstring || grammar::is_output_neutral(self.text(self.node))
            }
            "mod_item" | "function_item" => (self.node.prev_named_sibling())
                .is_some_and(|above| above.kind() == "attribute_item" && mentions(above, "test")),
            "function_definition" => self.is_never_called(),
            _ => false,
        }
    }

    /// Whether this is a free function of a C or C++ program that names it nowhere else, as happens
    /// in contestants' templates. A source with no `main` is called from outside.
    fn is_never_called(&self) -> bool {
        let count = |word: &[u8]| {
            let words = self
                .source
                .split(|it| !it.is_ascii_alphanumeric() && *it != b'_');
            words.filter(|it| *it == word).count()
        };
        let name = (self.field("declarator")).and_then(|it| it.child_by_field_name("declarator"));
        let name = name.filter(|it| it.kind() == "identifier" && self.text(*it) != "main");
        name.is_some_and(|it| count(self.bytes(it)) == 1 && count(b"main") > 0)
    }
}
