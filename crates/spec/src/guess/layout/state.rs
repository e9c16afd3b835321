//! One state of the search that guesses a *layout*: which values stand on which lines of an input.
//! A state has the layout's first lines, and how far they read each example case. A *hint* is what
//! the problem's statement says comes next in the input.

use super::{Count, Cursor, Layout, Node, Times, Var, VarId};
use crate::guess::statement::math::Formula;
use crate::guess::statement::{Field, Name};

/// The first part of a layout, and where it leaves each case.
#[derive(Clone, Default)]
pub struct State<'a, 'l> {
    pub layout: Layout,
    /// How unlikely the layout is. The search extends the cheapest state first.
    pub cost: f32,
    /// The place in each case. Within an open group, the cases in which it has no row are left out.
    pub cursors: Vec<Cursor<'a, 'l>>,
    /// The open groups, outermost first.
    pub groups: Vec<OpenGroup<'a, 'l>>,
    /// The variables that the count of an array or a repeat may use.
    pub visible: Vec<VarId>,
    /// The variables that some count uses already.
    pub used: Vec<VarId>,
    /// The index of the statement's next hint, or of its next mention.
    pub hint: usize,
}

/// A repeat of several lines whose end is yet to be chosen.
#[derive(Clone)]
pub struct OpenGroup<'a, 'l> {
    pub times: Times,
    pub body: Vec<Node>,
    /// The state's cursors, and its number of visible variables, before the group was opened.
    pub cursors: Vec<Cursor<'a, 'l>>,
    pub visible: usize,
}

impl State<'_, '_> {
    /// A key that is equal for states which have got equally far. The search expands only a few
    /// states for each key.
    pub fn place(&self) -> Vec<usize> {
        let groups = self.groups.iter().flat_map(|group| {
            let is_until = matches!(group.times, Times::Until(..));
            [group.cursors[0].rest.len(), is_until.into()]
        });
        let lines = self.cursors.iter().map(|it| it.rest.len());
        let progress = [self.groups.len(), self.hint, self.visible.len()];
        progress.into_iter().chain(groups).chain(lines).collect()
    }

    pub fn is_at_the_end(&self) -> bool {
        self.groups.is_empty() && self.lines_left() == 0 && !self.layout.nodes.is_empty()
    }

    pub fn lines_left(&self) -> usize {
        self.cursors.iter().map(|it| it.rest.len()).sum()
    }

    /// Translates a count in the statement into one over the visible variables and `also`, which
    /// are about to be added. If no name matches exactly, it ignores subscripts, and then letter
    /// case.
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
            let factor =
                |letter: char| find(&|it| it.stem.chars().eq([letter])).map(|it| Count::Name(it.0));
            found
                .map(|it| Count::Name(it.0))
                .or(position)
                .or_else(|| name.product(factor))
        })
    }

    /// Those of `formulas` that [resolve](Self::resolve) over the visible variables.
    pub fn resolve_all<'f>(
        &self,
        formulas: impl IntoIterator<Item = &'f Formula>,
    ) -> impl Iterator<Item = Count> {
        formulas.into_iter().filter_map(|it| self.resolve(it, &[]))
    }

    /// New variables for the `fields` of a line.
    pub fn vars_of(&self, fields: &[Field]) -> Vec<Var> {
        let mut vars = Vec::new();
        for field in fields {
            vars.push(Var {
                name: String::new(),
                written: field.name.clone(),
                sentence: None,
                is_string: field.is_string,
                length: field.length.as_ref().and_then(|it| self.resolve(it, &vars)),
                first_index: field.first_index,
            });
        }
        vars
    }
}
