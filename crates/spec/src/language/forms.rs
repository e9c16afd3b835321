//! How the names in the forms of an output relate to the names outside them. A *form* is an
//! alternative of an `either`, or a variant of a `case` line. A *scope* is the whole file, a
//! `repeat` or an array, and has a *row* for each repetition.
//!
//! An alternative is a scope of its own, so `b[n]` in it cannot share the scope of the input's
//! `a[n]`. The two have the same *shape* instead: the same counts at every level, so that row `i`
//! of one goes with row `i` of the other. An alternative has the shape of the scope around it.
//!
//! Only outputs work in this way. An input is also drawn, which needs its scopes to be nested.

use super::data::Input;
use super::expr::{Expr, ScopeId, VarId};
use super::model::{Guard, Model, ROOT};

/// A form that a row must have chosen for some name to have a value there.
#[derive(Clone, Copy)]
pub enum NeededForm {
    /// The scope of an alternative of an `either`.
    Alternative(ScopeId),
    /// Any of the forms of a `case` line that the guard lists.
    Tagged(Guard),
}

impl NeededForm {
    /// The scope whose rows make the choice.
    fn chooser(self, model: &Model) -> ScopeId {
        match self {
            NeededForm::Alternative(scope) => model.parent(scope),
            NeededForm::Tagged(guard) => model.vars[model.cases[guard.case].tag].scope,
        }
    }

    /// Whether no row can have both.
    pub fn excludes(self, other: NeededForm, model: &Model) -> bool {
        let selector = |scope: ScopeId| model.vars_in(&model.scopes[scope].count);
        match (self, other) {
            (NeededForm::Alternative(a), NeededForm::Alternative(b)) => {
                a != b && selector(a) == selector(b)
            }
            (NeededForm::Tagged(a), NeededForm::Tagged(b)) => {
                a.case == b.case && a.forms & b.forms == 0
            }
            _ => false,
        }
    }

    /// Whether the form is chosen in `rows`, which holds the current row of each scope.
    pub fn is_taken(self, model: &Model, input: &Input, rows: &[usize]) -> bool {
        match self {
            NeededForm::Alternative(scope) => rows[scope] < input.rows(scope),
            NeededForm::Tagged(guard) => {
                input.admits(model, Some(guard), rows[self.chooser(model)])
            }
        }
    }
}

impl Model {
    /// The shape for a new scope that repeats `count` times in `parent`, if an existing scope has
    /// the same counts. A shape is identified by the first scope that has it.
    pub fn known_shape(&self, parent: ScopeId, count: &Expr) -> Option<ScopeId> {
        let outer_shape = self.scopes[parent].shape;
        let twin = self.scopes[1..]
            .iter()
            .find(|scope| scope.count == *count && self.scopes[scope.parent].shape == outer_shape);
        twin.map(|scope| scope.shape)
    }

    /// The scope at or around `scope` that stands for `other`: `other` itself if it encloses
    /// `scope`, or else, in an output, an enclosing scope of the same shape.
    pub fn counterpart(&self, other: ScopeId, mut scope: ScopeId) -> Option<ScopeId> {
        if self.encloses(other, scope) {
            return Some(other);
        }
        if !self.is_output {
            return None;
        }
        while self.scopes[scope].shape != self.scopes[other].shape {
            if scope == ROOT {
                return None;
            }
            scope = self.parent(scope);
        }
        Some(self.repeating(scope))
    }

    /// Whether a row of `scope` goes with at most one row of `other`.
    pub fn decides(&self, scope: ScopeId, other: ScopeId) -> bool {
        self.counterpart(other, scope).is_some()
    }

    /// The forms that the current row must have for the names of `expr` to have values. A
    /// constraint applies only in such rows. Forms that are chosen anew in each term of a total are
    /// left out, since a total with no terms still has a value.
    pub fn forms_needed_by(&self, expr: &Expr) -> Vec<NeededForm> {
        let mut needed = Vec::new();
        if !self.is_output {
            return needed;
        }
        expr.walk(&mut |part| {
            // `part` has one value for each row of `base`, so forms chosen further in are dropped.
            let (mut forms, base) = match part {
                Expr::Var(_) | Expr::Matches(..) | Expr::TextCount(_) | Expr::CompareText(..) => {
                    let vars = self.vars_in(part).into_iter();
                    return needed.extend(vars.flat_map(|var| self.forms_of(var)));
                }
                Expr::Index(scope) => (self.forms_around(*scope), *scope),
                Expr::Prev(var) => (self.forms_of(*var), self.ancestor(*var, 1)),
                Expr::Element(var, _) | Expr::Part(var, _) => {
                    (self.forms_of(*var), self.base_of(part).unwrap_or(ROOT))
                }
                Expr::Aggregate(id) => {
                    let total = &self.aggregates[*id];
                    (self.forms_needed_by(&total.term), total.group)
                }
                Expr::RunningSum(id) => {
                    let total = &self.running_sums[*id];
                    (self.forms_needed_by(&total.term), total.group)
                }
                Expr::Member(_, id) => {
                    let key = &self.lookups[*id].key;
                    (self.forms_needed_by(&key.as_expr()), key.group)
                }
                _ => return,
            };
            forms.retain(|form| self.decides(base, form.chooser(self)));
            needed.append(&mut forms);
        });
        needed
    }

    fn forms_of(&self, var: VarId) -> Vec<NeededForm> {
        let mut forms = self.forms_around(self.vars[var].scope);
        forms.extend(self.vars[var].guard.map(NeededForm::Tagged));
        forms
    }

    /// The forms that `scope` lies in, from the innermost outwards.
    fn forms_around(&self, mut scope: ScopeId) -> Vec<NeededForm> {
        let mut forms = Vec::new();
        while scope != ROOT {
            if self.scopes[scope].optional {
                forms.push(NeededForm::Alternative(scope));
            }
            forms.extend(self.scopes[scope].guard.map(NeededForm::Tagged));
            scope = self.parent(scope);
        }
        forms
    }
}
