//! The constraint `distinct a`, `distinct (x, y)` or `distinct {u, v}`: no two rows have the same
//! *key*, which is that value, tuple or unordered pair. The first part parses and checks it, and
//! `generate` helps to draw valid inputs.

use crate::language::check::KeySearch;
use crate::language::error::{Parsed, Span};
use crate::language::model::{Key, KeyPart};
use crate::language::parser::{Parser, Syntax};

pub const SYNTAX: Syntax = Syntax {
    keywords: &["distinct"],
    constraint: |parser, _, span| {
        let keys = if parser.eat("{") {
            vec![unordered_pair(parser, span)?]
        } else {
            parser.keys(span)?
        };
        for key in keys {
            parser.add_structure(Distinct(key));
        }
        Ok(true)
    },
    block: None,
};

/// Parses what follows the opening brace of `{u, v} per n`.
fn unordered_pair(parser: &mut Parser, span: &Span) -> Parsed<Key> {
    let first = parser.integer()?;
    parser.expect(",")?;
    let second = parser.integer()?;
    (parser.expect("}")).map_err(|error| error.help("braces hold two integers, as in `{u, v}`"))?;
    let per = parser.per()?;
    parser.key(KeyPart::unordered(&first, &second), per, span)
}

/// A key that no two rows share.
#[derive(Debug)]
pub struct Distinct(pub Key);

impl KeySearch for Distinct {
    const VERB: &'static str = "occurred before, which breaks";

    fn key(&self) -> &Key {
        &self.0
    }

    fn first_misplaced<T: Ord>(items: impl Iterator<Item = T> + Clone) -> Option<usize> {
        // Sort without positions first: they double the cost, and only an invalid input needs them.
        let mut sorted: Vec<T> = items.clone().collect();
        sorted.sort_unstable();
        sorted.windows(2).find(|pair| pair[0] == pair[1])?;
        let mut placed: Vec<(T, usize)> = items.zip(0..).collect();
        placed.sort_unstable();
        let repeats = placed.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        repeats.map(|pair| pair[1].1).min()
    }
}

#[clippy::msrv = "1.95"]
mod generate {
    use super::*;
    use crate::draw::context::{Column, ColumnPlan, Context};
    use crate::draw::sampler::Arrangement;
    use crate::language::model::Model;
    use crate::solve::implied::Implied;
    use crate::solve::system::System;
    use crate::structures::Structure;

    impl Structure for Distinct {
        fn imply(&self, _: &Model, implied: &mut Implied) {
            implied.unique.push(self.0.clone());
        }

        /// Chooses distinct values for a whole array at once, in the order that its style asks for.
        fn plan_column(&self, cx: &mut Context, system: &System, it: Column) -> Option<ColumnPlan> {
            let Column { var, length, .. } = it;
            if self.0.column(it.model) != Some(var) || it.domain.size() < length as i128 {
                return None;
            }
            let mut values = cx.sample_distinct(it);
            if system.is_sorted(var) {
                return Some(ColumnPlan::Preferred(values));
            }
            let (style, rng) = (cx.styles[var], &mut *cx.rng);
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
