//! Puts many mutations (small faults) into one source, so that one build serves them all. The
//! program picks one of them as it starts. This is known as a *mutant schema*.
//!
//! The smallest piece of code round a mutation is copied with the mutation applied, and a branch
//! chooses between the copies and the original. A program reads the number of its mutation from
//! the variable [`CHOICE`] of its environment. Python needs no compiler, so it only edits and
//! runs its own text.

use std::cmp::Reverse;
use std::ops::Range;

use tree_sitter::Node;

use super::{Grammar, Mutation, parse};

/// Where it is not set, the program has no mutation.
pub const CHOICE: &str = "JUDGE_MUTANT";

/// The code with which a program reads its mutation's number. The C version declares the library's
/// functions by their symbols, since it may come before any header.
const C_CHOICE: &str = r#"
char *judge_variable(const char *) __asm__("getenv");
static int judge_mutant = 0;
__attribute__((constructor(101))) static void judge_choose(void) {
    char *digit = judge_variable("JUDGE_MUTANT");
    while (digit && *digit) judge_mutant = 10 * judge_mutant + *digit++ - '0';
}
"#;
const JAVA_CHOICE: &str = r#"
class JudgeMutant {
    static final int NUMBER = Integer.parseInt(System.getenv().getOrDefault("JUDGE_MUTANT", "0"));
}
"#;
const RUST_CHOICE: &str = r#"
fn judge_mutant() -> usize {
    static NUMBER: ::std::sync::OnceLock<usize> = ::std::sync::OnceLock::new();
    *NUMBER.get_or_init(|| ::std::env::var("JUDGE_MUTANT").map_or(0, |it| it.parse().unwrap()))
}
"#;
/// A mutation that is not valid Python runs as the original here, and is left to a separate build.
const PYTHON_CHOICE: &str = r#"
def judge_mutant(source, edits):
    start, end, text = edits[int(__import__("os").environ.get("JUDGE_MUTANT", 0))]
    try:
        return compile(source[:start] + text + source[end:], __file__, "exec")
    except SyntaxError:
        return compile(source, __file__, "exec")
"#;

/// Statements of C, C++, Java and Rust that declare nothing, so that a branch can replace them.
const STATEMENTS: &str = "expression_statement return_statement break_statement continue_statement \
    if_statement for_statement for_range_loop enhanced_for_statement while_statement do_statement \
    switch_statement";
const BLOCKS: [&str; 2] = ["compound_statement", "block"];
/// Rust's expressions whose operands may group otherwise once an operator is changed.
const OPERATIONS: &str = "binary_expression unary_expression type_cast_expression";

/// A source with several mutations in it.
pub struct Schema {
    pub text: Vec<u8>,
    /// For each mutation, the lines of its copy, counted from 1.
    pub lines: Vec<Range<usize>>,
}

/// The piece of a source that is copied for a mutation.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub range: Range<usize>,
    branch: Branch,
}

/// The syntax that chooses between a piece's copies.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Branch {
    Statement,
    RustExpression,
    Ternary,
}

impl Branch {
    /// The text before it all, before a condition, before a copy, after a copy, before the
    /// original, and after it all.
    fn syntax(self) -> [&'static str; 6] {
        match self {
            Self::Statement => ["{", "if (", ") {", "} else", "{", "}}"],
            Self::RustExpression => ["(", "if ", " {", "} else", "{", "})"],
            Self::Ternary => ["(", "", " ?", ":", "", ")"],
        }
    }
}

/// The piece to copy for each of `mutations`. It is `None` if a branch at run time cannot choose
/// the mutation, as with a change to a global's type.
pub fn pieces(source: &[u8], grammar: Grammar, mutations: &[&Mutation]) -> Vec<Option<Piece>> {
    let tree = parse(source, grammar);
    let piece = |mutation: &&Mutation| {
        let [span] = &mutation.spans[..] else {
            return None;
        };
        if grammar == Grammar::Python {
            return Some(Piece::new(span.clone(), Branch::Statement));
        }
        let root = tree.as_ref().ok()?.root_node();
        let node = root.named_descendant_for_byte_range(span.start, span.end)?;
        let outwards = Vec::from_iter(std::iter::successors(Some(node), Node::parent));
        if outwards.iter().any(|node| is_compile_time(*node, source)) {
            return None;
        }
        // The block of a `let … else` must jump. If it does not, rustc blames the original's code.
        let is_jump = |word: &&str| source[span.clone()].starts_with(word.as_bytes());
        let is_let_else = outwards
            .get(2)
            .is_some_and(|it| it.kind() == "let_declaration");
        if is_let_else && ["return", "break", "continue", "panic"].iter().any(is_jump) {
            return None;
        }
        let mut pairs = outwards.windows(2);
        pairs.find_map(|pair| piece_of(pair[0], pair[1], source, grammar))
    };
    mutations.iter().map(piece).collect()
}

fn is_compile_time(node: Node, source: &[u8]) -> bool {
    let head = source[node.byte_range()].split(|&byte| byte == b'(').next();
    let head = String::from_utf8_lossy(head.unwrap_or_default());
    match node.kind() {
        "const_item" | "static_item" => true,
        "function_item" => head.contains("const fn"),
        "function_definition" => head.contains("constexpr") || head.contains("consteval"),
        _ => false,
    }
}

/// The piece that starts at `node`, if a branch can stand there.
fn piece_of(node: Node, parent: Node, source: &[u8], grammar: Grammar) -> Option<Piece> {
    let is_among = |node: Node, kinds: &str| kinds.split_whitespace().any(|it| it == node.kind());
    let range = node.byte_range();
    // A statement that ends in neither `;` nor `}` is the head of a macro such as `rep(i, n)`.
    let is_statement = is_among(node, STATEMENTS) && b";}".contains(&source[range.end - 1]);
    let has_labels = |block: Node| {
        block
            .parent()
            .is_some_and(|it| it.kind() == "switch_statement")
    };
    if grammar == Grammar::Rust {
        let is_value = is_among(node, OPERATIONS)
            || node.kind().ends_with("_literal")
                && is_among(parent, "arguments tuple_expression let_declaration");
        if is_value && !is_among(parent, OPERATIONS) {
            return Some(Piece::new(range, Branch::RustExpression));
        }
    }
    // C++ lets a global table, such as that of the four directions, be filled at run time.
    let is_entry = node.kind() == "number_literal" && parent.kind() == "initializer_list";
    if grammar == Grammar::Cpp && is_entry {
        return Some(Piece::new(range, Branch::Ternary));
    }
    if is_statement || (BLOCKS.contains(&node.kind()) && !has_labels(node)) {
        return Some(Piece::new(range, Branch::Statement));
    }
    // What a declaration names must stay in scope, so the rest of its block is copied with it.
    let rest = range.start..parent.end_byte() - 1;
    let is_in_block = BLOCKS.contains(&parent.kind()) && !has_labels(parent);
    (is_in_block && source[rest.end] == b'}').then(|| Piece::new(rest, Branch::Statement))
}

impl Piece {
    fn new(range: Range<usize>, branch: Branch) -> Self {
        Self { range, branch }
    }
}

impl Schema {
    /// The mutations are numbered from 1, in their order.
    pub fn new(source: &[u8], grammar: Grammar, mutations: &[(&Mutation, &Piece)]) -> Self {
        let mut writer = SchemaWriter {
            source,
            choice: match grammar {
                Grammar::Java => "JudgeMutant.NUMBER",
                Grammar::Rust => "crate::judge_mutant()",
                _ => "judge_mutant",
            },
            text: Vec::new(),
            line: 1,
            lines: vec![0..0; mutations.len()],
        };
        let mut sorted = Vec::from_iter(mutations.iter().copied().enumerate());
        sorted.sort_by_key(|(_, (_, piece))| (piece.range.start, Reverse(piece.range.end)));
        let (start, before, after) = match grammar {
            Grammar::C => (0, C_CHOICE.to_owned(), ""),
            Grammar::Cpp => (after_precompiled_header(source), C_CHOICE.to_owned(), ""),
            Grammar::Java => (0, String::new(), JAVA_CHOICE),
            // A flood of warnings would push the errors out of the compiler's message.
            Grammar::Rust => (0, "#![allow(warnings)]\n".to_owned(), RUST_CHOICE),
            Grammar::Python => {
                sorted.clear();
                (0, python_editor(source, mutations), "")
            }
        };
        writer.write(&source[..start]);
        writer.write(before);
        writer.write_range(start..source.len(), &sorted);
        writer.write(after);
        Self {
            text: writer.text,
            lines: writer.lines,
        }
    }
}

/// Where the code that reads the choice goes.
/// Any code before `#include <bits/stdc++.h>` would make the compiler parse that header anew.
fn after_precompiled_header(source: &[u8]) -> usize {
    let mut start = 0;
    for line in source.split_inclusive(|&byte| byte == b'\n') {
        start += line.len();
        let line = String::from_utf8_lossy(line);
        if line.starts_with('#') && line.contains("bits/stdc++.h") {
            return start;
        }
        if line.starts_with('#') || line.contains('{') {
            break;
        }
    }
    0
}

/// Python that applies the chosen mutation to a copy of the source, and runs that. The original
/// text follows it and is never reached, but shows the builder what it imports.
fn python_editor(source: &[u8], mutations: &[(&Mutation, &Piece)]) -> String {
    let edits = String::from_iter(mutations.iter().map(|(mutation, piece)| {
        let Range { start, end } = piece.range;
        format!(
            "({start}, {end}, b'{}'), ",
            mutation.replacement.escape_ascii()
        )
    }));
    let arguments = format!("b'{}', [(0, 0, b''), {edits}]", source.escape_ascii());
    format!("{PYTHON_CHOICE}exec(judge_mutant({arguments}))\nraise SystemExit\n")
}

/// A mutation's index, with the mutation and its piece.
type SchemaMember<'a> = (usize, (&'a Mutation, &'a Piece));

struct SchemaWriter<'a> {
    source: &'a [u8],
    /// The expression whose value is the number of the chosen mutation.
    choice: &'static str,
    text: Vec<u8>,
    line: usize,
    lines: Vec<Range<usize>>,
}

impl SchemaWriter<'_> {
    fn write(&mut self, text: impl AsRef<[u8]>) {
        self.line += memchr::memchr_iter(b'\n', text.as_ref()).count();
        self.text.extend(text.as_ref());
    }

    /// Writes `range` of the source, with a branch for the piece of each of `members`. These are
    /// sorted by their start, and an outer piece comes before those nested in it.
    fn write_range(&mut self, mut range: Range<usize>, mut members: &[SchemaMember]) {
        while let [(_, (_, piece)), ..] = members {
            let Range { start, end } = piece.range;
            let (inside, rest) =
                members.split_at(members.partition_point(|it| it.1.1.range.start < end));
            let (own, nested) =
                inside.split_at(inside.partition_point(|it| it.1.1.range == piece.range));
            self.write(&self.source[range.start..start]);
            let [open, test, then, otherwise, last, close] = piece.branch.syntax();
            self.write(open);
            for (index, (mutation, _)) in own {
                let first_line = self.line + 1;
                let span = &mutation.spans[0];
                self.write(format!("\n{test}{} == {}{then}\n", self.choice, index + 1));
                self.write(&self.source[start..span.start]);
                self.write(&mutation.replacement);
                self.write(&self.source[span.end..end]);
                self.write(format!("\n{otherwise}"));
                self.lines[*index] = first_line..self.line + 1;
            }
            self.write(format!("\n{last}"));
            self.write_range(start..end, nested);
            self.write(format!("\n{close}"));
            range.start = end;
            members = rest;
        }
        self.write(&self.source[range]);
    }
}
