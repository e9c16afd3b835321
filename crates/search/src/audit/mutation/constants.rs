//! Gives wrong values for a number in a solution's source. `judge audit` makes a *mutant* with
//! each, a copy of the solution with that one fault, to see whether the test cases catch it.

use super::Change;

/// A larger literal is likely a size, a modulus or an infinity. Being off by one seldom harms
/// those, so it is halved instead.
const SMALL: u128 = 32;

/// The replacements for `literal`, each with its kind of fault. `is_size` says that the literal is
/// the size of an array, which is not made larger unless it is 0.
pub fn variants(literal: &str, is_size: bool) -> Vec<(Change, String)> {
    // In the C grammar, a minus sign is part of the literal.
    let (sign, literal) = literal.split_at(usize::from(literal.starts_with('-')));
    let plain = literal.replace(['_', '\''], "");
    let Some((value, suffix)) = integer(&plain) else {
        let smaller = halve_exponent(&plain).map(|real| format!("{sign}{real}"));
        return Vec::from_iter(smaller.map(|real| (Change::Constant, real)));
    };
    let values = match value {
        0 => vec![(Change::OffByOne, 1)],
        1..=SMALL if is_size => vec![(Change::Constant, value - 1)],
        1..=SMALL => vec![(Change::OffByOne, value - 1), (Change::OffByOne, value + 1)],
        _ => vec![(Change::Constant, value / 2)],
    };
    let mut variants: Vec<_> = (values.into_iter())
        .map(|(change, value)| (change, format!("{sign}{value}{suffix}")))
        .collect();
    if suffix.ends_with(['l', 'L']) {
        let narrow = literal.trim_end_matches(['l', 'L']);
        variants.push((Change::NarrowerType, format!("{sign}{narrow}")));
    }
    variants
}

/// The value of an integer literal, and its type suffix.
fn integer(literal: &str) -> Option<(u128, &str)> {
    let (radix, digits) = match literal.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &literal[2..]),
        [b'0', b'b' | b'B', ..] => (2, &literal[2..]),
        [b'0', b'o' | b'O', ..] => (8, &literal[2..]),
        _ => (10, literal),
    };
    let end = digits.find(|c: char| !c.is_digit(radix));
    let (digits, suffix) = digits.split_at(end.unwrap_or(digits.len()));
    let is_integer = suffix.is_empty() || suffix.starts_with(['i', 'u', 'U', 'l', 'L']);
    let value = u128::from_str_radix(digits, radix).ok()?;
    is_integer.then_some((value, suffix))
}

/// Makes `1e18` too small an infinity, and `1e-9` too coarse a tolerance.
fn halve_exponent(literal: &str) -> Option<String> {
    let (mantissa, exponent) = literal.split_once(['e', 'E'])?;
    Some(format!("{mantissa}e{}", exponent.parse::<i32>().ok()? / 2))
}
