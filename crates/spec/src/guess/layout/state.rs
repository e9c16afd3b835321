//! A partial layout, as the search holds it.

use super::{Count, Cursor, Layout, Node, Times, Var, VarId};
use crate::guess::statement::math::Formula;
use crate::guess::statement::{Field, Name};

/// The first part of a layout, and where it leaves each case.
#[derive(Clone, Default)]
pub struct State<'a, 'l> {
    pub layout: Layout,
    pub cost: f32,
    /// Within an open group, only of the cases in which the group has a round.
    pub cursors: Vec<Cursor<'a, 'l>>,
    pub group: Option<OpenGroup<'a, 'l>>,
    /// The variables that a count may use, and those that one does use.
    pub visible: Vec<VarId>,
    pub used: Vec<VarId>,
    pub hint: usize,
}

/// A repeat of several lines whose end is yet to be chosen.
#[derive(Clone)]
pub struct OpenGroup<'a, 'l> {
    pub times: Times,
    pub body: Vec<Node>,
    /// As they were before it.
    pub cursors: Vec<Cursor<'a, 'l>>,
    pub visible: usize,
}

impl State<'_, '_> {
    pub fn place(&self) -> Vec<usize> {
        let start = self
            .group
            .as_ref()
            .map_or(0, |it| 1 + it.cursors[0].rest.len());
        let is_until = matches!(
            &self.group,
            Some(OpenGroup {
                times: Times::Until(..),
                ..
            })
        );
        let lines = self.cursors.iter().map(|it| it.rest.len());
        lines
            .chain([start, is_until.into(), self.hint, self.visible.len()])
            .collect()
    }

    pub fn lines_left(&self) -> usize {
        self.cursors.iter().map(|it| it.rest.len()).sum()
    }

    /// A statement's count in this layout's variables. A count may be written in another case, or
    /// with the index of one row.
    pub fn resolve(&self, formula: &Formula, also: &[Var]) -> Option<Count> {
        let known = self.layout.vars.len();
        let vars = self.visible.iter().map(|it| (*it, &self.layout.vars[*it]));
        let vars = vars.chain((known..).zip(also));
        let written =
            Vec::from_iter(vars.filter_map(|(id, var)| Some((id, var.written.as_ref()?))));
        formula.resolve(&mut |name: &Name| {
            let find = |is_it: &dyn Fn(&Name) -> bool| written.iter().rfind(|it| is_it(it.1));
            let found = find(&|it| it == name)
                .or_else(|| find(&|it| it.stem == name.stem))
                .or_else(|| find(&|it| it.stem.eq_ignore_ascii_case(&name.stem)));
            let position = (name.stem == "i").then_some(Count::Position);
            found.map(|it| Count::Name(it.0)).or(position)
        })
    }

    /// The variables of a hint's line.
    pub fn vars_of(&self, fields: &[Field], sentence: Option<usize>) -> Vec<Var> {
        let mut vars = Vec::new();
        for field in fields {
            vars.push(Var {
                name: String::new(),
                written: field.name.clone(),
                sentence,
                is_string: field.is_string,
                length: field.length.as_ref().and_then(|it| self.resolve(it, &vars)),
                first_index: field.first_index,
            });
        }
        vars
    }
}
