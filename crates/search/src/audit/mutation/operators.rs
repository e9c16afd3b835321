//! The mutation operators: the small faults that each kind of tree-sitter node can be given. Most
//! functions take `site`, a node with its parent and source text, and return its mutations.
//!
//! The five grammars name most nodes alike, so one table serves them all. A change that makes no
//! sense where it stands fails to build, and is not counted.

use tree_sitter::Node;

use super::{Change, Grammar, Mutation, SyntaxNode, constants};

/// Functions that are mistaken for each other.
const COUNTERPARTS: [(&str, &str); 10] = [
    ("all", "any"),
    ("bisect_left", "bisect_right"),
    ("ceil", "floor"),
    ("fmin", "fmax"),
    ("lower_bound", "upper_bound"),
    ("min", "max"),
    ("min_by", "max_by"),
    ("min_by_key", "max_by_key"),
    ("min_element", "max_element"),
    ("position", "rposition"),
];

/// The mutations of one node, without those of its children.
pub(super) fn at(site: &SyntaxNode) -> Vec<Mutation> {
    let found = match site.node.kind() {
        "binary_expression"
        | "binary_operator"
        | "boolean_operator"
        | "comparison_operator"
        | "assignment_expression"
        | "augmented_assignment"
        | "compound_assignment_expr" => binary(site),
        "unary_expression" | "unary_operator" | "not_operator" => unary(site),
        "number_literal"
        | "integer_literal"
        | "float_literal"
        | "integer"
        | "float"
        | "decimal_integer_literal"
        | "hex_integer_literal"
        | "decimal_floating_point_literal" => Some(number(site)),
        "true" | "false" | "boolean_literal" => Some(boolean(site)),
        "primitive_type"
        | "sized_type_specifier"
        | "integral_type"
        | "floating_point_type"
        | "type_identifier" => narrower(site),
        "preproc_arg" => narrower(site).or_else(|| Some(number(site))),
        "expression_statement" | "break_statement" | "continue_statement" => statement(site),
        "if_statement"
        | "if_expression"
        | "elif_clause"
        | "if_clause"
        | "ternary_expression"
        | "conditional_expression" => branch(site),
        "while_statement" | "while_expression" => {
            let both = endless(site).into_iter().flatten();
            Some(both.chain(at_most_once(site)).collect())
        }
        "for_statement" | "do_statement" | "for_expression" => endless(site),
        "range_expression" => rust_range(site),
        "call" | "call_expression" | "method_invocation" => call(site),
        _ => None,
    };
    found.unwrap_or_default()
}

fn replace(change: Change, node: Node, replacement: impl Into<Vec<u8>>) -> Mutation {
    Mutation::new(change, node.byte_range(), replacement)
}

/// Rewrites `node` as `node - 1`, in brackets if its own operator might bind less tightly.
fn one_less(site: &SyntaxNode, node: Node) -> Mutation {
    let text = site.bytes(node);
    let lowered = match node.child_by_field_name("operator") {
        Some(operator) if site.text(operator) != "." => [b"(", text, b") - 1"].concat(),
        _ => [text, b" - 1"].concat(),
    };
    replace(Change::OffByOne, node, lowered)
}

/// The operators that may be written by mistake for `operator`.
fn swaps(operator: &str, grammar: Grammar) -> (Change, &'static [&'static str]) {
    use Change::{Comparison, Operator};
    match operator {
        "<" => (Comparison, &["<=", ">"]),
        "<=" => (Comparison, &["<", ">="]),
        ">" => (Comparison, &[">=", "<"]),
        ">=" => (Comparison, &[">", "<="]),
        "==" => (Comparison, &["!="]),
        "!=" => (Comparison, &["=="]),
        "in" => (Comparison, &["not in"]),
        "not in" => (Comparison, &["in"]),
        "+" => (Operator, &["-"]),
        "-" | "*" => (Operator, &["+"]),
        "/" | "//" | "**" => (Operator, &["*"]),
        "%" if grammar == Grammar::Python => (Operator, &["//"]),
        "%" => (Operator, &["/"]),
        "<<" => (Operator, &[">>"]),
        ">>" | ">>>" => (Operator, &["<<"]),
        "&" | "^" => (Operator, &["|"]),
        "|" => (Operator, &["&"]),
        "&&" => (Operator, &["||"]),
        "||" => (Operator, &["&&"]),
        "and" => (Operator, &["or"]),
        "or" => (Operator, &["and"]),
        "+=" => (Operator, &["-=", "="]),
        "-=" | "*=" => (Operator, &["+="]),
        "^=" => (Operator, &["|="]),
        "|=" | "&=" => (Operator, &["="]),
        _ => (Operator, &[]),
    }
}

/// Swaps the operator, keeps just one side of `&&` or `||`, drops a `%`, or ends a loop one early.
fn binary(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    let node = site.node;
    let left = node.named_child(0)?;
    let right = node.named_children(&mut node.walk()).last()?;
    if is_stream(site, left) || site.text(left) == "__name__" {
        return None;
    }
    let mut found = Vec::new();
    for operator in node.children(&mut node.walk()).filter(|n| !n.is_named()) {
        let (change, others) = swaps(operator.kind(), site.grammar);
        found.extend(others.iter().map(|&other| replace(change, operator, other)));
        let only = |change, side| replace(change, node, site.bytes(side));
        match operator.kind() {
            "&&" | "||" | "and" | "or" => {
                found.extend([left, right].map(|side| only(Change::DroppedCondition, side)));
            }
            "%" => found.push(only(Change::Operator, left)),
            "<" if site.parent.kind() == "for_statement" && !is_literal(right) => {
                found.push(one_less(site, right));
            }
            _ => {}
        }
    }
    Some(found)
}

/// Whether `node` starts a chain of C++ stream operators, which are not shifts.
fn is_stream(site: &SyntaxNode, node: Node) -> bool {
    let mut words = site.bytes(node).split(|byte| !byte.is_ascii_alphabetic());
    let first = words.find(|word| !matches!(*word, b"" | b"std"));
    matches!(first, Some(b"cin" | b"cout" | b"fin" | b"fout"))
        && matches!(site.node.child(1).map(|n| n.kind()), Some("<<" | ">>"))
}

/// Whether `node` is a literal. Callers skip those, since `number` mutates them already.
fn is_literal(node: Node) -> bool {
    node.kind().ends_with("literal") || node.kind() == "integer"
}

fn unary(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    let (operator, operand) = (site.node.child(0)?, site.node.named_child(0)?);
    matches!(operator.kind(), "!" | "not" | "-" | "~")
        .then(|| vec![replace(Change::Operator, site.node, site.bytes(operand))])
}

fn number(site: &SyntaxNode) -> Vec<Mutation> {
    let is_size = match site.parent.kind() {
        "array_declarator" | "dimensions_expr" | "new_declarator" | "array_type" => true,
        // A tuple's field, as in `pair.0`, is only swapped between 0 and 1.
        "field_expression" if site.node.start_byte() > site.parent.start_byte() => {
            let other = u8::from(site.text(site.node) == "0").to_string();
            return vec![replace(Change::Constant, site.node, other)];
        }
        _ => site.parent.child_by_field_name("length") == Some(site.node),
    };
    let variants = constants::variants(site.text(site.node).trim(), is_size).into_iter();
    let mutation = |(change, text)| replace(change, site.node, text);
    variants.map(mutation).collect()
}

fn boolean(site: &SyntaxNode) -> Vec<Mutation> {
    let was_true = site.text(site.node).eq_ignore_ascii_case("true");
    let opposite = site.grammar.truth(!was_true);
    vec![replace(Change::Constant, site.node, opposite)]
}

/// Replaces a numeric type by a narrower one, such as `long long` by `int`.
fn narrower(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    // The `double` of `long double` is mutated only as part of the whole type.
    let is_part = site.parent.kind() == "sized_type_specifier";
    let narrow = site.grammar.narrower(site.text(site.node))?;
    (!is_part).then(|| vec![replace(Change::NarrowerType, site.node, narrow)])
}

fn statement(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    // Rust's blocks and branches count as statements too, but only those inside them are dropped.
    let is_simple = site.grammar == Grammar::Python || site.bytes(site.node).ends_with(b";");
    let nothing = site.grammar.empty_statement();
    is_simple.then(|| vec![replace(Change::DroppedStatement, site.node, nothing)])
}

/// The condition of a branch or a loop, inside any brackets that the syntax demands.
fn condition<'a>(site: &SyntaxNode<'a>) -> Option<Node<'a>> {
    let whole = match site.node.kind() {
        "conditional_expression" if site.grammar == Grammar::Python => site.node.named_child(1),
        "if_clause" => site.node.named_child(0),
        _ => site.field("condition"),
    }?;
    let inner = match whole.kind() {
        "condition_clause" => whole.child_by_field_name("value")?,
        "parenthesized_expression" => whole.named_child(0)?,
        _ => whole,
    };
    let binds = matches!(inner.kind(), "let_condition" | "let_chain" | "declaration");
    (!binds && !site.text(inner).starts_with("__name__")).then_some(inner)
}

fn branch(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    let condition = condition(site)?;
    let fixed = |text| replace(Change::DroppedCondition, condition, text);
    Some([true, false].map(|it| fixed(site.grammar.truth(it))).into())
}

/// Removes the bound of a loop that has another way out, as when a check for cycles is forgotten.
fn endless(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    if !body_has(site, &["break", "return"]) {
        return None;
    }
    let unbounded = match site.field("value").or_else(|| site.field("right")) {
        Some(range) if range.kind() == "range_expression" => {
            let start = site.bytes(range.named_child(0)?);
            replace(Change::DroppedCondition, range, [start, b".."].concat())
        }
        Some(range) => {
            let stop = python_range_stop(site, range)?;
            replace(Change::DroppedCondition, stop, "10**18")
        }
        None => {
            let always = site.grammar.truth(true);
            replace(Change::DroppedCondition, condition(site)?, always)
        }
    };
    Some(vec![unbounded])
}

/// Turns `while` into `if`, as when one round is thought to be enough.
fn at_most_once(site: &SyntaxNode) -> Option<Mutation> {
    let keyword = site.node.child(0).filter(|it| it.kind() == "while")?;
    (!body_has(site, &["break", "continue"])).then(|| replace(Change::Operator, keyword, "if"))
}

fn body_has(site: &SyntaxNode, keywords: &[&str]) -> bool {
    let body = site.field("body").map_or(&[][..], |it| site.bytes(it));
    let mut words = body.split(|byte| !byte.is_ascii_alphabetic());
    words.any(|word| keywords.iter().any(|it| it.as_bytes() == word))
}

fn rust_range(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    let (dots, end) = (site.node.child(1)?, site.node.child(2)?);
    Some(match dots.kind() {
        _ if is_literal(end) => Vec::new(),
        "..=" => vec![replace(Change::OffByOne, dots, "..")],
        _ => vec![replace(Change::OffByOne, dots, "..="), one_less(site, end)],
    })
}

fn python_range_stop<'a>(site: &SyntaxNode, call: Node<'a>) -> Option<Node<'a>> {
    let function = call.child_by_field_name("function")?;
    let arguments = call.child_by_field_name("arguments")?;
    let stop = arguments.named_child(1).or(arguments.named_child(0));
    stop.filter(|_| site.grammar == Grammar::Python && site.text(function) == "range")
}

/// Lowers the end of a Python `range`, drops an `abs`, or swaps a function for its counterpart.
fn call(site: &SyntaxNode) -> Option<Vec<Mutation>> {
    if let Some(stop) = python_range_stop(site, site.node) {
        return (!is_literal(stop)).then(|| vec![one_less(site, stop)]);
    }
    let mut name = site.field("name").or_else(|| site.field("function"))?;
    let parts = ["field", "attribute", "name"];
    while let Some(last) = parts.iter().find_map(|part| name.child_by_field_name(part)) {
        name = last;
    }
    let called = site.text(name);
    if matches!(called, "abs" | "fabs" | "labs" | "llabs") {
        let operand = match site.field("arguments")? {
            arguments if arguments.named_child_count() == 1 => arguments,
            _ => site.field("function")?.child_by_field_name("value")?,
        };
        let operand = site.bytes(operand);
        return Some(vec![replace(Change::Operator, site.node, operand)]);
    }
    let mut both_ways = COUNTERPARTS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let (_, other) = both_ways.find(|&(one, _)| one == called)?;
    Some(vec![replace(Change::Operator, name, other)])
}
