//! Writes a guessed *layout* (which values stand on which lines of the input) as the first part of
//! a description, with lines such as `n` and `a[n]`. Before that, it names the layout's variables.

use super::{Count, Item, Layout, Node, Times, VarId};
use crate::guess::clause::fixed_index;
use crate::guess::statement::is_among;

/// Words that have a meaning in the input language, and so are not given to a variable.
const RESERVED: &str = "repeat until where tree graph case either in if and or not per i";

/// Given the first variable of a repeat, returns a header such as `tree n` if the rows are edges.
pub type Headers<'a> = &'a dyn Fn(VarId) -> Option<String>;

impl Layout {
    /// Gives each variable its name in the statement, or else a customary one such as `n` or `a`.
    pub fn name_vars(&mut self, is_string: &dyn Fn(VarId) -> bool) {
        let places = self.places();
        // The statement's names are given first, so that the usual ones cannot take them.
        let (named, unnamed): (Vec<_>, Vec<_>) =
            (0..self.vars.len()).partition(|it| self.vars[*it].written.is_some());
        for var in named.into_iter().chain(unnamed) {
            let place = &places[var];
            let is_of_tests =
                |it: &super::Place| !it.is_column && it.count == Some(Count::Name(var));
            let usual = match () {
                () if place.is_tag => "op",
                () if is_string(var) => "s t w",
                () if places.iter().any(is_of_tests) => "t",
                () if Self::counts(&places, var) => "n m k q",
                () if place.is_array => "a b c d",
                () if place.is_column => "x y z w u v",
                () => "n m k a b c d e f g h",
            };
            let written = self.vars[var].written.as_ref().map(|name| {
                // `x_i` is plain `x`, but `x_1` and `x_min` keep their index.
                let index = fixed_index(&name.index);
                let whole = name.stem.chars().chain(index.chars());
                String::from_iter(whole.filter(char::is_ascii_alphanumeric).take(20))
            });
            let written = written.filter(|it| it.starts_with(|it: char| it.is_ascii_alphabetic()));
            let choices = Vec::from_iter(written.as_deref().unwrap_or(usual).split(' '));
            let numbered = (2..).map(|number| format!("{}{number}", choices[0]));
            let is_free = |name: &String| {
                !is_among(name, RESERVED) && self.vars.iter().all(|it| it.name != *name)
            };
            let name = choices
                .iter()
                .map(|it| it.to_string())
                .chain(numbered)
                .find(is_free);
            self.vars[var].name = name.unwrap_or_default();
        }
    }

    pub fn text_of(&self, count: &Count) -> String {
        count.text(&|var| self.vars[*var].name.clone())
    }

    /// The layout's lines in the input language. `header` may replace `repeat n` by a graph, and
    /// `is_spaced` says whether a blank line comes before a variable's line.
    pub fn lines(&self, header: Headers, is_spaced: &dyn Fn(VarId) -> bool) -> Vec<String> {
        self.write(&self.nodes, header, is_spaced)
    }

    fn write(
        &self,
        nodes: &[Node],
        header: Headers,
        is_spaced: &dyn Fn(VarId) -> bool,
    ) -> Vec<String> {
        let name = |var: &VarId| self.vars[*var].name.clone();
        let mut lines = Vec::new();
        for node in nodes {
            if !matches!(node, Node::Repeat(..)) && is_spaced(node.first_var()) {
                lines.push(quoted(""));
            }
            match node {
                Node::Line(items) => {
                    let item = |item: &Item| match item {
                        Item::Value(var) | Item::Text(var) => name(var),
                        Item::Array(var, count) => {
                            format!("{}[{}]", name(var), self.text_of(count))
                        }
                        Item::List(var) => format!("{}[]", name(var)),
                    };
                    lines.push(Vec::from_iter(items.iter().map(item)).join(" "));
                }
                Node::Tagged(tag, forms) => {
                    lines.push(format!("case {}:", name(tag)));
                    for (tag, vars) in forms {
                        let is_bare = tag.parse::<u32>().is_ok()
                            || tag.chars().all(|it| it.is_ascii_alphabetic());
                        let tag = if is_bare { tag.clone() } else { quoted(tag) };
                        let words = Vec::from_iter([tag].into_iter().chain(vars.iter().map(name)));
                        lines.push(format!("  {}", words.join(" ")));
                    }
                }
                Node::Repeat(times, body) => {
                    let inner = self.write(body, header, is_spaced);
                    let graph = match body[..] {
                        [Node::Line(_)] => header(node.first_var()),
                        _ => None,
                    };
                    let head = graph.unwrap_or_else(|| match times {
                        Times::Count(count) => format!("repeat {}", self.text_of(count)),
                        Times::Until(var, None) => format!("repeat {} until end", name(var)),
                        Times::Until(var, Some(line)) => {
                            format!("repeat {} until {}", name(var), quoted(line))
                        }
                    });
                    match &inner[..] {
                        [line] if matches!(body[0], Node::Line(_)) => {
                            lines.push(format!("{head}: {line}"))
                        }
                        _ => {
                            lines.push(format!("{head}:"));
                            lines.extend(inner.iter().map(|line| format!("  {line}")));
                        }
                    }
                }
            }
        }
        lines
    }
}

/// Fixed text, as the input language writes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
