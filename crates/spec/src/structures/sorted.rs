//! The constraints `sorted a` and `sorted (x, -y)`. The value or tuple is the *key*, and no row
//! (repetition) of its array or repeat may have a lesser key than the row before it. The first part
//! of the file checks this, and `generate` helps to make inputs that meet it.

use crate::language::check::KeySearch;
use crate::language::model::Key;
use crate::language::parser::Syntax;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["sorted"],
    constraint: |parser, _, span| {
        for key in parser.keys(span)? {
            parser.add_structure(Sorted(key));
        }
        Ok(true)
    },
    block: None,
};

/// A key that never falls from one row to the next.
#[derive(Debug)]
pub struct Sorted(pub Key);

impl KeySearch for Sorted {
    const VERB: &'static str = "is out of order, which breaks";

    fn key(&self) -> &Key {
        &self.0
    }

    fn first_misplaced<T: Ord>(keys: impl Iterator<Item = T> + Clone) -> Option<usize> {
        let mut pairs = keys.clone().zip(keys.skip(1));
        pairs.position(|(a, b)| a > b).map(|at| at + 1)
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::{Column, ColumnPlan, Context};
    use crate::edit;
    use crate::language::data::Input;
    use crate::language::eval::Cursor;
    use crate::language::expr::{Expr, VarId};
    use crate::language::model::Model;
    use crate::rng::Rng;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;

    impl Sorted {
        /// The key's variable, if the solver should choose its values in ascending order. With
        /// `None`, `repair` sorts the finished rows instead. That keeps whatever holds within a
        /// row, but would break another `sorted`, or a rule that depends on a row's position.
        fn chosen_in_order(&self, model: &Model) -> Option<VarId> {
            let Sorted(key) = self;
            let is_rival =
                |Sorted(other): &Sorted| other.scope == key.scope && other.parts != key.parts;
            let positional = |part: &Expr| matches!(part, Expr::Index(_) | Expr::Prev(_));
            let mut rules = model.rules.iter().filter(|rule| rule.scope == key.scope);
            let must_keep_rows = model.scopes[key.scope].vars.len() == 1
                || model.all().any(is_rival)
                || rules.any(|rule| rule.test.contains(positional));
            if must_keep_rows { key.var() } else { None }
        }
    }

    impl Structure for Sorted {
        fn imply(&self, model: &Model, implied: &mut Implied) {
            implied.ascending.push(self.0.clone());
            if let Some(var) = self.chosen_in_order(model) {
                let ascends = Expr::Prev(var).at_most(Expr::Var(var));
                implied.add_planned(ascends, self.0.scope, &self.0.span);
            }
        }

        fn plan_column(&self, cx: &mut Context, _: &System, it: Column) -> Option<ColumnPlan> {
            // A plan proposes all values of a variable. `distinct` makes its own, if enough exist.
            let distinct_plans_it = it.is_distinct && it.domain.size() >= it.length as i128;
            if self.0.column(it.model) != Some(it.var) || distinct_plans_it {
                return None;
            }
            let mut values = cx.sample(it);
            values.sort_unstable();
            Some(ColumnPlan::Preferred(values))
        }

        fn repair(&self, system: &System, input: &mut Input, _: &mut Rng) {
            let (model, Sorted(key)) = (&system.model, self);
            if self.chosen_in_order(model).is_some() {
                return;
            }
            let (before, mut cursor) = (&*input, Cursor::new(model));
            let mut order: Vec<usize> = (0..before.rows(key.scope)).collect();
            for parent in 0..before.run_ends[key.scope].len() {
                order[before.run(key.scope, parent)].sort_by_cached_key(|&row| {
                    let mut values = Vec::new();
                    cursor.go(before, key.scope, row);
                    cursor.key(before, &key.parts, &mut values);
                    values
                });
            }
            edit::select(model, input, key.scope, |_, run, rows| {
                rows.extend(&order[run])
            });
        }
    }
}
