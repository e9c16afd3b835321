//! Guesses the bounds of an input's variables where no *clause* (proposed constraint) gives one, by
//! rounding the extremes in the test cases to the figures that statements tend to use. Many cases
//! are taken for a whole *suite*, which reaches the true bounds, and a few for mere samples.

use super::clause::{BoundSide, Clause, is_bounded};
use super::column::Extremes;
use super::knowledge::Knowledge;
use super::layout::VarId;

/// The range that is assumed for a variable with no value in any case.
const UNSEEN: Extremes = Extremes {
    min: 1,
    max: 10,
    sum: 0,
};
/// If this many cases of a suite have the same greatest value, it is the bound and is not rounded.
const CASES_AT_A_BOUND: usize = 3;

/// The greatest number that is taken for a query's type, like the `2` in `2 l r`.
const MAX_KINDS: i128 = 5;
/// A search that goes beyond the guesses has bounds this many times as great.
pub const FAR: i128 = 1000;
/// It widens no count or length beyond this, which few statements do.
const LARGEST_SIZE: i128 = 100_000;

/// A bound for each side of each variable that `clauses` leave open. With a whole suite, it also
/// bounds the sums of sizes. Rounded bounds are multiplied by `widening`.
pub fn missing(knowledge: &Knowledge, clauses: &[Clause], widening: i128) -> Vec<Clause> {
    let mut bounds = Vec::new();
    for var in knowledge.vars().filter(|it| !knowledge.places[*it].is_tag) {
        let extent = knowledge.columns[var].extent().unwrap_or(UNSEEN);
        let size = knowledge.size(var);
        let (mut low, mut high) = rounded(knowledge, var, extent);
        if high > MAX_KINDS {
            let most = if knowledge.is_size(var) {
                LARGEST_SIZE
            } else {
                i64::MAX.into()
            };
            high = high.saturating_mul(widening).min(most).max(high);
            low = if low < -1 { low.min(-high) } else { low };
        }
        let lacks = |side| !is_bounded(clauses, var, side);
        let lacks_lower =
            lacks(BoundSide::Lower) && !(knowledge.columns[var].is_string && low == 1);
        let (low, high) = (written(low), written(high));
        bounds.extend(match (lacks_lower, lacks(BoundSide::Upper)) {
            (true, true) => Some(format!("{low} <= {size} <= {high}")),
            (true, false) => Some(format!("{low} <= {size}")),
            (false, true) => Some(format!("{size} <= {high}")),
            (false, false) => None,
        });
        let place = &knowledge.places[var];
        if place.is_array && place.count.is_none() {
            let longest = written(round_up(knowledge.columns[var].longest_run));
            bounds.push(format!("1 <= count({}) <= {longest}", knowledge.name(var)));
        }
        let is_size = knowledge.is_size(var);
        if lacks(BoundSide::Upper) && is_size && knowledge.is_suite() && extent.sum > extent.max {
            bounds.push(format!("sum {size} <= {}", written(round_up(extent.sum))));
        }
    }
    bounds.into_iter().map(Clause::guess).collect()
}

/// The guessed lower and upper bound of `var`, whose values in the cases span `extent`.
fn rounded(knowledge: &Knowledge, var: VarId, extent: Extremes) -> (i128, i128) {
    let column = &knowledge.columns[var];
    let at_max = column
        .by_case()
        .iter()
        .flatten()
        .filter(|it| it.max == extent.max);
    let place = &knowledge.places[var];
    // A small number that starts a line of several values may well be a query's type.
    let is_kind = place.line == var
        && place.next.is_some()
        && (0..=MAX_KINDS).contains(&extent.min)
        && extent.max <= MAX_KINDS;
    // If each value in the range occurs this often on average, the range is taken as complete.
    let times = if is_kind { 1.5 } else { 3.0 };
    let is_dense =
        column.count as f64 >= times * column.range() && place.is_column && !column.is_string;
    let is_reached = is_dense || knowledge.is_suite() && at_max.count() >= CASES_AT_A_BOUND;
    let high = if is_reached {
        extent.max
    } else {
        round_up(extent.max.max(extent.min.saturating_neg()))
    };
    let low = match extent.min {
        _ if column.decimals > 0 && extent.min >= 0 => 0,
        ..-1 if !is_dense => -round_up(extent.max.max(-extent.min)),
        2..=10 if knowledge.is_suite() => extent.min,
        least => least.min(1),
    };
    (low, high)
}

/// The least of 10, 20, 30, 50, 100, 200 and so on that is at least `value`.
fn round_up(value: i128) -> i128 {
    let figures = (1..37).flat_map(|power| [1, 2, 3, 5].map(|it| it * 10i128.pow(power)));
    figures.into_iter().find(|it| *it >= value).unwrap_or(value)
}

/// Spells a bound as statements do: with a power of ten if it ends in four zeros or more.
pub fn written(value: i128) -> String {
    let digits = value.to_string();
    let head = digits.trim_end_matches('0');
    match (head, digits.len() - head.len()) {
        (_, ..4) => digits,
        ("1" | "-1", zeros) => format!("{head}0^{zeros}"),
        (_, zeros) => format!("{head}*10^{zeros}"),
    }
}
