//! The layout of an input, as guessed from a problem's cases and statement: which values stand on
//! which lines, and which values give the lengths of arrays and repeats.
//!
//! This file has the types. `search` finds the layout that fits the cases best, `naming` gives
//! it the statement's names, `read` parses a case by a layout, and `write` prints a layout in the input language.

mod naming;
mod read;
mod search;
mod shapes;
mod state;
mod steps;
mod write;

pub use self::read::{Cursor, Line, Visit, lines};
pub use self::search::{Unexplained, search};
pub use self::write::quoted;
use super::expr::Expr;
use super::statement::Name;

/// An index into [`Layout::vars`].
pub type VarId = usize;
/// The length of an array or a repeat.
pub type Count = Expr<VarId>;

/// The part of a description before `where`.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub vars: Vec<Var>,
    pub nodes: Vec<Node>,
    /// Whether every line is as the statement says.
    pub is_stated: bool,
}

/// A variable: one value of the input, or one that recurs in each row of a repeat or an array.
#[derive(Clone, Debug, Default)]
pub struct Var {
    /// Its name in the description, which is given once the layout is chosen.
    pub name: String,
    /// Its name in the statement.
    pub written: Option<Name>,
    /// The index of the statement's sentence that introduces it.
    pub sentence: Option<usize>,
    /// Whether the statement calls it a string, and of what length.
    pub is_string: bool,
    pub length: Option<Count>,
    /// The subscript of its first value in the statement: 0 for `a_0 … a_{n-1}`.
    pub first_index: Option<i128>,
}

/// A line, or a repeat of lines.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Line(Vec<Item>),
    /// A line whose first value, the tag, says which values follow. It holds the tag's variable,
    /// and each *form* of the line: a text of the tag, with the variables after it.
    Tagged(VarId, Vec<(String, Vec<VarId>)>),
    Repeat(Times, Vec<Node>),
}

/// When a repeat ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Times {
    Count(Count),
    /// At a line with this text, or with `None` at the end of the file. The variable counts the
    /// rows.
    Until(VarId, Option<String>),
}

/// A part of a line.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Value(VarId),
    Array(VarId, Count),
    /// Numbers to the end of the line.
    List(VarId),
    /// The whole line, spaces included.
    Text(VarId),
}

impl Item {
    pub fn var(&self) -> VarId {
        let (Self::Value(var) | Self::Array(var, _) | Self::List(var) | Self::Text(var)) = self;
        *var
    }
}

/// Where a variable stands in its layout.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// The first variable of each repeat or array around it, outermost first.
    pub scopes: Vec<VarId>,
    /// The length of the innermost repeat or array around it.
    pub count: Option<Count>,
    /// The first variable of its line.
    pub line: VarId,
    pub is_array: bool,
    /// Whether it is the tag of a line with several forms, or in one of the forms.
    pub is_tag: bool,
    pub is_in_form: bool,
    /// The single value that follows it on its line, if it is a single value too.
    pub next: Option<VarId>,
    /// Whether it is in a list: an array, or a repeat of a single line. A repeat of several lines
    /// is taken for test cases instead.
    pub is_column: bool,
}

impl Node {
    pub fn first_var(&self) -> VarId {
        match self {
            Self::Line(items) => items[0].var(),
            Self::Tagged(tag, _) => *tag,
            Self::Repeat(_, body) => body[0].first_var(),
        }
    }
}

impl Layout {
    /// The place of each variable.
    pub fn places(&self) -> Vec<Place> {
        let mut places = vec![Place::default(); self.vars.len()];
        place(&self.nodes, &Place::default(), &mut places);
        places
    }

    /// Whether some array or repeat is counted by `var`.
    pub fn counts(places: &[Place], var: VarId) -> bool {
        let mut counts = places.iter().flat_map(|it| &it.count);
        counts.any(|count| count.names().contains(&&var))
    }
}

/// Fills in `places` for the variables of `nodes`, which lie within `around`.
fn place(nodes: &[Node], around: &Place, places: &mut [Place]) {
    for node in nodes {
        let line = node.first_var();
        let here = Place {
            line,
            ..around.clone()
        };
        let inside = |first, count: Option<&Count>| Place {
            scopes: [&around.scopes[..], &[first]].concat(),
            count: count.cloned(),
            is_column: true,
            ..here.clone()
        };
        match node {
            Node::Line(items) => {
                for item in items {
                    let place = match item {
                        Item::Value(_) | Item::Text(_) => here.clone(),
                        Item::Array(var, count) => inside(*var, Some(count)),
                        Item::List(var) => inside(*var, None),
                    };
                    let is_array = matches!(item, Item::Array(..) | Item::List(_));
                    places[item.var()] = Place { is_array, ..place };
                }
                for pair in items.windows(2) {
                    if let [Item::Value(var), Item::Value(next)] = pair {
                        places[*var].next = Some(*next);
                    }
                }
            }
            Node::Tagged(tag, forms) => {
                places[*tag] = here.clone();
                places[*tag].is_tag = true;
                for var in forms.iter().flat_map(|it| &it.1) {
                    places[*var] = here.clone();
                    places[*var].is_in_form = true;
                }
                for pair in forms.iter().flat_map(|it| it.1.windows(2)) {
                    places[pair[0]].next = Some(pair[1]);
                }
            }
            Node::Repeat(times, body) => {
                let count = match times {
                    Times::Count(count) => count.clone(),
                    Times::Until(var, _) => {
                        places[*var] = here.clone();
                        Count::Name(*var)
                    }
                };
                let mut within = inside(line, Some(&count));
                within.is_column = body.len() == 1;
                place(body, &within, places);
            }
        }
    }
}
