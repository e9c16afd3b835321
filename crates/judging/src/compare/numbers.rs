//! Parses tokens as numbers, and decides whether one is within a tolerance of the answer.

use std::fmt::{self, Display};

use bigdecimal::BigDecimal;

use crate::diff::scan::Token;

/// What testlib, the usual C++ library for checkers, adds to every tolerance.
pub const TESTLIB_SLACK: f64 = 1e-15;
/// To testlib, anything larger is infinite.
const TESTLIB_HUGE: f64 = 1e300;
/// The largest power of ten that exact arithmetic is tried on, since more would take too long. Only
/// an exponent can reach it: no token that is kept whole has so many digits.
const MOST_DECIMALS: i64 = 100_000;

/// How far a number may lie from the answer.
#[derive(Debug, Clone, Copy)]
pub enum Tolerance {
    /// Within the absolute or the relative error, in exact decimals: 0.4 is within 0.1 of 0.3.
    Decimal {
        absolute: f64,
        relative: f64,
    },
    /// Within either error, once the numbers are rounded to doubles.
    Binary {
        absolute: f64,
        relative: f64,
    },
    /// Within this absolute or relative error, as testlib's `doubleCompare` decides.
    Testlib(f64),
    TestlibAbsolute(f64),
}

impl Tolerance {
    pub fn accepts(self, expected_text: &[u8], found_text: &[u8]) -> bool {
        let (Some(expected), Some(found)) = (real(expected_text), real(found_text)) else {
            return false;
        };
        let error = (found - expected).abs();
        let allowed = |absolute: f64, relative: f64| absolute.max(relative * expected.abs());
        let is_huge = |number: f64| number.abs() > TESTLIB_HUGE;
        match self {
            Self::Testlib(_) if is_huge(expected) || is_huge(found) => {
                is_huge(expected) && is_huge(found) && (expected > 0.0) == (found > 0.0)
            }
            _ if is_overflow(expected_text, expected) || is_overflow(found_text, found) => false,
            Self::Decimal { absolute, relative } => {
                let allowed = allowed(absolute, relative);
                let largest = expected.abs().max(found.abs()).max(allowed);
                // Doubles decide, unless their rounding could tip the result.
                let rounding = 4.0 * f64::EPSILON * largest + f64::MIN_POSITIVE;
                if error.is_finite() && (error - allowed).abs() > rounding {
                    return error < allowed;
                }
                is_exactly_within(expected_text, found_text, absolute, relative).unwrap_or(false)
            }
            _ if !error.is_finite() => false,
            Self::Binary { absolute, relative } => error <= allowed(absolute, relative),
            Self::Testlib(most) => {
                let most = most + TESTLIB_SLACK;
                let (a, b) = (expected * (1.0 - most), expected * (1.0 + most));
                error <= most || (a.min(b)..=a.max(b)).contains(&found)
            }
            Self::TestlibAbsolute(most) => error <= most + TESTLIB_SLACK,
        }
    }
}

/// Whether an exponent makes the number infinite, as in `1e999`. A huge number that is written out
/// in full can still be compared exactly.
fn is_overflow(text: &[u8], number: f64) -> bool {
    number.is_infinite() && text.iter().any(u8::is_ascii_alphabetic)
}

/// Settles what doubles cannot: long numbers, and an error at the very edge of the tolerance.
fn is_exactly_within(expected: &[u8], found: &[u8], absolute: f64, relative: f64) -> Option<bool> {
    let exact = |text: &[u8]| {
        let number: BigDecimal = str::from_utf8(text).ok()?.parse().ok()?;
        (number.fractional_digit_count().abs() <= MOST_DECIMALS).then_some(number)
    };
    // The shortest decimal that gives this double is what the user wrote, such as exactly 1e-6.
    let as_written = |tolerance: f64| exact(format!("{tolerance:e}").as_bytes());
    let (expected, found) = (exact(expected)?, exact(found)?);
    let allowed = as_written(absolute)?.max(as_written(relative)? * expected.abs());
    Some((found - expected).abs() <= allowed)
}

/// A number in decimal notation. Rust's parser would also take `nan` and `inf`.
pub fn real(token: &[u8]) -> Option<f64> {
    match token.last()? {
        b'0'..=b'9' | b'.' => str::from_utf8(token).ok()?.parse().ok(),
        _ => None,
    }
}

/// The tokens that testlib's typed checkers read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenType {
    Int32,
    Int64,
    Integer,
    Real,
    YesOrNo,
}

impl TokenType {
    pub fn admits(self, token: &Token) -> bool {
        let bytes = token.head();
        let plain_integer = || match bytes {
            b"0" => true,
            [b'-', b'1'..=b'9', rest @ ..] | [b'1'..=b'9', rest @ ..] => {
                rest.iter().all(u8::is_ascii_digit)
            }
            _ => false,
        };
        let text = || str::from_utf8(bytes).unwrap_or_default();
        match self {
            Self::Int32 => plain_integer() && text().parse::<i32>().is_ok(),
            Self::Int64 => plain_integer() && (bytes.len() < 19 || text().parse::<i64>().is_ok()),
            Self::Integer => plain_integer(),
            Self::Real => real(bytes).is_some(),
            Self::YesOrNo => {
                bytes.eq_ignore_ascii_case(b"yes") || bytes.eq_ignore_ascii_case(b"no")
            }
        }
    }
}

impl Display for TokenType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int32 => "a 32-bit integer",
            Self::Int64 => "a 64-bit integer",
            Self::Integer => "an integer",
            Self::Real => "a number",
            Self::YesOrNo => "YES or NO",
        })
    }
}
