//! The order in which the shrinker compares inputs. The simpler one has fewer values and letters.
//! On a tie it has the lower sum of [`rank`]s, and then the lower rank where they first differ.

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

/// The place of a number in the order 0, 1, -1, 2, -2 and so on. A real with more decimals comes
/// after any with fewer.
pub fn rank(mut value: i128, mut decimals: u32) -> u128 {
    while decimals > 0 && value % 10 == 0 {
        value /= 10;
        decimals -= 1;
    }
    (value.unsigned_abs().saturating_mul(2) - u128::from(value > 0))
        .saturating_add(u128::from(decimals) << 96)
}

/// The rank of each number and letter, name by name. A `case` line's tag ranks by its form's index.
fn ranks<'a>(model: &'a Model, input: &'a Input) -> impl Iterator<Item = u128> + 'a {
    let columns = input.columns.iter().enumerate();
    columns.flat_map(move |(var, column)| {
        let (case, decimals) = (model.case_of(var), model.decimals(var));
        (0..column.rows()).flat_map(move |row| {
            let (number, text): (_, &[u8]) = match (case, column.text(row)) {
                (Some(case), _) => (input.form(model, case, row).map(|it| it as u128), &[]),
                (None, Some(text)) => (None, text),
                (None, None) => (column.get(row).map(|it| rank(it, decimals)), &[]),
            };
            let letters = text.iter().map(|&letter| letters::rank(letter).into());
            number.into_iter().chain(letters)
        })
    })
}
