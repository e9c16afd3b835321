//! What makes one input simpler than another: fewer values, then smaller ones, then smaller
//! ones earlier.

use crate::language::data::Input;
use crate::language::model::Model;
use crate::{edit, letters};

pub fn is_simpler(model: &Model, a: &Input, b: &Input) -> bool {
    let total = |input| ranks(model, input).fold(0, u128::saturating_add);
    (edit::weight(model, a).cmp(&edit::weight(model, b)))
        .then_with(|| total(a).cmp(&total(b)))
        .then_with(|| ranks(model, a).cmp(ranks(model, b)))
        .is_lt()
}

/// 0, 1, -1, 2, -2 and so on; and for reals, each further decimal counts for more than any size.
pub fn rank(mut value: i128, mut decimals: u32) -> u128 {
    while decimals > 0 && value % 10 == 0 {
        value /= 10;
        decimals -= 1;
    }
    (value.unsigned_abs().saturating_mul(2) - u128::from(value > 0))
        .saturating_add(u128::from(decimals) << 96)
}

fn ranks<'a>(model: &'a Model, input: &'a Input) -> impl Iterator<Item = u128> + 'a {
    input
        .columns
        .iter()
        .enumerate()
        .flat_map(move |(var, column)| {
            let case = model.case_of(var);
            (0..column.rows()).flat_map(move |row| {
                let (number, text) = match (case, column.text(row)) {
                    (Some(case), _) => (
                        input.form(model, case, row).map(|form| form as u128),
                        &[][..],
                    ),
                    (None, Some(text)) => (None, text),
                    (None, None) => (
                        column
                            .get(row)
                            .map(|value| rank(value, model.decimals(var))),
                        &[][..],
                    ),
                };
                number
                    .into_iter()
                    .chain(text.iter().map(|&letter| letters::rank(letter).into()))
            })
        })
}
