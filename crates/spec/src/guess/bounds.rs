//! Bounds for what nothing else bounds: those of the cases, rounded to the usual figures.

use super::clause::{BOTH, BoundSide, Clause, Knowledge, is_bounded};
use super::column::Extremes;
use super::layout::VarId;

/// For a value that no case has.
const UNSEEN: Extremes = Extremes {
    min: 1,
    max: 10,
    sum: 0,
};
/// A greatest value that this many cases reach is the bound itself.
const CASES_AT_A_BOUND: usize = 3;

const MAX_KINDS: i128 = 5;
/// A value this many times its guessed bound is far beyond it.
const FAR: i128 = 10;
/// Inputs with a greater count than this take too long to draw, just to see whether they are legal.
const LARGEST_PROBE: i128 = 20_000;

pub fn missing(knowledge: &Knowledge, clauses: &[Clause]) -> Vec<Clause> {
    let mut bounds = Vec::new();
    for var in knowledge.vars().filter(|it| !knowledge.places[*it].is_tag) {
        let extent = knowledge.columns[var].extent().unwrap_or(UNSEEN);
        let (size, (low, high)) = (knowledge.size(var), rounded(knowledge, var, extent));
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
        let is_size = knowledge.is_count(var) || knowledge.columns[var].is_string;
        if lacks(BoundSide::Upper) && is_size && knowledge.is_suite() && extent.sum > extent.max {
            bounds.push(format!("sum {size} <= {}", written(round_up(extent.sum))));
        }
    }
    bounds.into_iter().map(Clause::guess).collect()
}

/// For each upper bound that [`missing`] adds: what it bounds, and a clause that puts that far
/// above the bound.
pub fn exceeded(knowledge: &Knowledge, clauses: &[Clause]) -> Vec<(String, Clause)> {
    let mut exceeded = Vec::new();
    for var in knowledge.vars().filter(|it| !knowledge.places[*it].is_tag) {
        let extent = knowledge.columns[var].extent().unwrap_or(UNSEEN);
        let low = rounded(knowledge, var, extent).1.max(1).saturating_mul(FAR);
        let is_size = knowledge.is_count(var) || knowledge.columns[var].is_string;
        if is_bounded(clauses, var, BoundSide::Upper) || is_size && low > LARGEST_PROBE {
            continue;
        }
        let size = knowledge.size(var);
        let clause = Clause::guess(format!("{low} <= {size} <= {}", low.saturating_mul(2)));
        exceeded.push((format!("{size} >= {low}"), clause.bounding(var, BOTH)));
    }
    exceeded
}

fn rounded(knowledge: &Knowledge, var: VarId, extent: Extremes) -> (i128, i128) {
    let column = &knowledge.columns[var];
    let at_max = column
        .by_case()
        .iter()
        .flatten()
        .filter(|it| it.max == extent.max);
    // A few values that occur again and again are all that there are.
    let place = &knowledge.places[var];
    // The first value of a line may well be the kind of a query.
    let is_kind = place.line == var
        && place.next.is_some()
        && (0..=MAX_KINDS).contains(&extent.min)
        && extent.max <= MAX_KINDS;
    let times = if is_kind { 1.5 } else { 3.0 };
    let is_dense =
        column.count as f64 >= times * column.range() && place.is_column && !column.is_string;
    let is_reached = is_dense || knowledge.is_suite() && at_max.count() >= CASES_AT_A_BOUND;
    let high = match is_reached {
        true => extent.max,
        false => round_up(extent.max.max(extent.min.saturating_neg())),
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

/// With a power of ten where that is shorter.
fn written(value: i128) -> String {
    let digits = value.to_string();
    let head = digits.trim_end_matches('0');
    match (head, digits.len() - head.len()) {
        (_, ..4) => digits,
        ("1" | "-1", zeros) => format!("{head}0^{zeros}"),
        (_, zeros) => format!("{head}*10^{zeros}"),
    }
}
