//! Reads a case by a guessed *layout*: its lines, arrays and repeats, perhaps only the first few.
//! It checks only the number of tokens on each line, and passes the values to a visitor.

use super::{Count, Item, Node, Times, VarId};

/// A line that is not blank.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// How many tokens it has.
    pub width: usize,
    /// Counted from 1.
    pub number: usize,
    pub follows_blank: bool,
}

impl<'a> Line<'a> {
    pub fn tokens(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split_ascii_whitespace()
    }
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line>::new();
    for (index, text) in text.lines().map(str::trim_ascii).enumerate() {
        if !text.is_empty() {
            lines.push(Line {
                text,
                width: text.split_ascii_whitespace().count(),
                number: index + 1,
                follows_blank: lines.last().map_or(0, |it| it.number) < index,
            });
        }
    }
    lines
}

/// Receives each value that is read. `()` ignores them.
pub trait Visit<'a> {
    /// Takes one value of `var`. `position` is its index in the innermost array or repeat, from 1.
    fn value(&mut self, var: VarId, token: &'a str, position: i128, line: &Line);

    /// Takes the number of rows of a repeat that ran to a closing line or the end of the file.
    fn rows(&mut self, _: VarId, _: i128) {}
}

impl Visit<'_> for () {
    fn value(&mut self, _: VarId, _: &str, _: i128, _: &Line) {}
}

/// A place in a case, with the last value of each variable that is an integer.
#[derive(Clone, Debug)]
pub struct Cursor<'a, 'l> {
    pub case: usize,
    pub rest: &'l [Line<'a>],
    values: Vec<Option<i128>>,
}

impl<'a, 'l> Cursor<'a, 'l> {
    pub fn new(case: usize, rest: &'l [Line<'a>]) -> Self {
        let values = Vec::new();
        Self { case, rest, values }
    }

    pub fn value(&self, var: VarId) -> Option<i128> {
        *self.values.get(var)?
    }

    /// The value of `count` here, in the row at `position`. `None` if it is unknown or negative.
    pub fn count(&self, count: &Count, position: i128) -> Option<usize> {
        count
            .value(position, &|var| self.value(*var))?
            .try_into()
            .ok()
    }

    /// Reads the rest of the case. If that fails, the cursor is left at the line at fault.
    pub fn read_all(&mut self, nodes: &[Node], visit: &mut impl Visit<'a>) -> bool {
        self.read(nodes, 1, visit).is_some() && self.rest.is_empty()
    }

    /// Reads `nodes`, in row `position` of the repeat around them. `None` if they do not fit.
    pub fn read(
        &mut self,
        nodes: &[Node],
        position: i128,
        visit: &mut impl Visit<'a>,
    ) -> Option<()> {
        nodes.iter().try_for_each(|node| match node {
            Node::Line(items) => self.line(items, position, visit),
            Node::Tagged(tag, forms) => {
                let first = self.rest.first()?.tokens().next()?;
                let (_, vars) = forms.iter().find(|it| it.0 == first)?;
                let items =
                    Vec::from_iter([tag].into_iter().chain(vars).map(|it| Item::Value(*it)));
                self.line(&items, position, visit)
            }
            Node::Repeat(times, body) => self.repeat(times, body, visit),
        })
    }

    /// Whether a repeat that has had `done` rows has another. `None` if the case cannot be read so.
    pub fn has_row(&self, times: &Times, done: usize) -> Option<bool> {
        match times {
            Times::Count(count) => Some(done < self.count(count, 1)?),
            Times::Until(_, None) => Some(!self.rest.is_empty()),
            Times::Until(_, Some(closing)) => Some(self.rest.first()?.text != closing),
        }
    }

    fn repeat(&mut self, times: &Times, body: &[Node], visit: &mut impl Visit<'a>) -> Option<()> {
        let mut done = 0;
        let lines = self.rest.len();
        while self.has_row(times, done)? {
            done += 1;
            // A row may be an empty array that uses up no line, so stop a huge count early.
            if done > lines + 1 {
                return None;
            }
            self.read(body, done as i128, visit)?;
        }
        if let Times::Until(var, closing) = times {
            self.rest = &self.rest[usize::from(closing.is_some())..];
            visit.rows(*var, done as i128);
        }
        Some(())
    }

    fn line(&mut self, items: &[Item], position: i128, visit: &mut impl Visit<'a>) -> Option<()> {
        // An empty array leaves a blank line, and those have been skipped already.
        if matches!(items, [Item::Array(_, count)] if self.count(count, position) == Some(0)) {
            return Some(());
        }
        let (line, rest) = self.rest.split_first()?;
        let mut tokens = line.tokens();
        for item in items {
            match item {
                Item::Value(var) => {
                    let token = tokens.next()?;
                    if self.values.len() <= *var {
                        self.values.resize(var + 1, None);
                    }
                    self.values[*var] = token.parse().ok();
                    visit.value(*var, token, position, line);
                }
                Item::Array(var, count) => {
                    for index in 1..=self.count(count, position)? {
                        visit.value(*var, tokens.next()?, index as i128, line);
                    }
                }
                Item::List(var) => {
                    for (index, token) in (1..).zip(&mut tokens) {
                        visit.value(*var, token, index, line);
                    }
                }
                Item::Text(var) => {
                    tokens.by_ref().for_each(drop);
                    visit.value(*var, line.text, position, line);
                }
            }
        }
        if tokens.next().is_some() {
            return None;
        }
        self.rest = rest;
        Some(())
    }
}
