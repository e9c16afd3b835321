//! `distinct a`, `distinct (x, y)`: no key occurs twice.

use crate::language::check::KeySearch;
use crate::language::model::Key;
use crate::language::parser::Syntax;

pub const SYNTAX: Syntax = Syntax {
    keywords: &["distinct"],
    constraint: |parser, _, span| {
        for key in parser.keys(span)? {
            parser.add_structure(Distinct(key));
        }
        Ok(true)
    },
    block: None,
};

/// A key that no two rows share.
#[derive(Debug)]
pub struct Distinct(pub Key);

impl KeySearch for Distinct {
    const VERB: &'static str = "occurred before, which breaks";

    fn key(&self) -> &Key {
        &self.0
    }

    fn first_misplaced<T: Ord>(items: impl Iterator<Item = T> + Clone) -> Option<usize> {
        // Positions double the cost of the sort, and valid inputs never need them.
        let mut sorted: Vec<T> = items.clone().collect();
        sorted.sort_unstable();
        sorted.windows(2).find(|pair| pair[0] == pair[1])?;
        let mut placed: Vec<(T, usize)> = items.zip(0..).collect();
        placed.sort_unstable();
        placed
            .windows(2)
            .filter(|pair| pair[0].0 == pair[1].0)
            .map(|pair| pair[1].1)
            .min()
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::sampler::Arrangement;
    use crate::draw::{ColumnPlan, Drawer};
    use crate::language::model::{Model, VarId};
    use crate::solve::Solver;
    use crate::solve::implied::Implied;
    use crate::structures::Structure;

    impl Structure for Distinct {
        fn imply(&self, _: &Model, implied: &mut Implied) {
            implied.unique.push(self.0.clone());
        }

        fn plan_column(
            &self,
            drawer: &mut Drawer,
            solver: &Solver,
            var: VarId,
            length: usize,
        ) -> Option<ColumnPlan> {
            let mut domain = solver.domains[var];
            if self.0.column(solver.model) != Some(var) || domain.size() < length as i128 {
                return None;
            }
            // Sorted values with repeats become distinct when each is raised by its position.
            domain.hi -= length as i128 - 1;
            let mut values = drawer.column(solver, var, domain, length);
            values.sort_unstable();
            for (value, position) in values.iter_mut().zip(0..) {
                *value += position;
            }
            if solver.system.is_sorted(var) {
                return Some(ColumnPlan::Preferred(values));
            }
            let (style, rng) = (drawer.styles[var], &mut drawer.rng);
            match style.order {
                Arrangement::Ascending | Arrangement::Equal => {}
                Arrangement::Outlier => values.swap(rng.below(length), rng.below(length)),
                Arrangement::Periodic => values.rotate_left(rng.below(length)),
                Arrangement::Descending => values.reverse(),
                Arrangement::Free | Arrangement::Palindrome => rng.shuffle(&mut values),
                Arrangement::Peak => {
                    rng.shuffle(&mut values);
                    style.arrange(&mut values, rng);
                }
            }
            Some(ColumnPlan::Swappable(values))
        }
    }
}
