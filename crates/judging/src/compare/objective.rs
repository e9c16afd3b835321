//! Compares the value of a solution's output with that of the reference answer, in a problem that
//! asks for a least, a greatest or an equal value. The problem's *scoring program* prints the
//! values.
//!
//! Exported checkers hold this file, so it needs only `std` and keeps to Rust 1.63.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

/// The absolute error that is allowed where no tolerance is stated, as in most statements. A value
/// that is this close only as a relative error is [`Rank::Unsure`].
const USUAL_TOLERANCE: f64 = 1e-6;
/// The relative error that a scoring program's own arithmetic may bring.
const ROUNDING: f64 = 1e-14;

/// The `objective` setting of a problem, such as `min` or `max:1e-9`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Objective {
    goal: Goal,
    /// An absolute or a relative error. Without one, whole numbers are compared exactly.
    tolerance: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Goal {
    Min,
    Max,
    #[default]
    Equal,
}

const GOALS: [(&str, Goal); 3] = [
    ("min", Goal::Min),
    ("max", Goal::Max),
    ("equal", Goal::Equal),
];

/// What a scoring program prints for one test.
#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    text: &'a str,
    /// `None` where the output says that there is no solution.
    number: Option<f64>,
}

/// How an output's value stands to the answer's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rank {
    Worse,
    AsGood,
    Better,
    /// They are close, and no tolerance is stated that would settle it.
    Unsure,
}

impl Objective {
    pub fn rank(self, output: Value, answer: Value) -> Rank {
        let (found, expected) = match (output.number, answer.number) {
            (Some(found), Some(expected)) => (found, expected),
            (None, None) => return Rank::AsGood,
            (None, Some(_)) => return Rank::Worse,
            (Some(_), None) => return Rank::Better,
        };
        let scale = expected.abs().max(1.0);
        let allowed = match self.tolerance {
            Some(tolerance) => tolerance * scale,
            None => USUAL_TOLERANCE.max(ROUNDING * scale),
        };
        let is_within = |allowed: f64| expected.is_finite() && (found - expected).abs() <= allowed;
        // With no tolerance, or one finer than a float, integers are compared digit by digit.
        let is_exact = self
            .tolerance
            .map_or(true, |it| it < f64::EPSILON || scale.is_infinite());
        let order = match (output.whole(), answer.whole()) {
            (Some(found), Some(expected)) if is_exact => compare_whole(found, expected),
            _ if found == expected || is_within(allowed) => Ordering::Equal,
            _ if self.tolerance.is_none() && is_within(USUAL_TOLERANCE * scale) => {
                return Rank::Unsure;
            }
            _ => found.total_cmp(&expected),
        };
        match (order, self.goal) {
            (Ordering::Equal, _) => Rank::AsGood,
            (Ordering::Less, Goal::Min) | (Ordering::Greater, Goal::Max) => Rank::Better,
            _ => Rank::Worse,
        }
    }
}

/// Compares two results of `Value::whole` by sign and digits, since a float would round a long
/// integer.
fn compare_whole(a: (bool, &str), b: (bool, &str)) -> Ordering {
    let by_size = (a.1.len(), a.1).cmp(&(b.1.len(), b.1));
    match (a.0, b.0) {
        (false, false) => by_size,
        (true, true) => by_size.reverse(),
        _ => b.0.cmp(&a.0),
    }
}

impl<'a> Value<'a> {
    /// Parses a number, or `none` or `null` (in any letter case) for "there is no solution".
    pub fn parse(text: &'a str) -> Option<Self> {
        if text.eq_ignore_ascii_case("none") || text.eq_ignore_ascii_case("null") {
            return Some(Value { text, number: None });
        }
        let number = Some(text.parse().ok().filter(|it: &f64| !it.is_nan())?);
        Some(Value { text, number })
    }

    /// For a whole number such as `-5` or `5.0`: whether it is negative, and its digits without
    /// leading zeros.
    fn whole(self) -> Option<(bool, &'a str)> {
        let (whole, fraction) = self.text.split_once('.').unwrap_or((self.text, ""));
        let digits = whole.trim_start_matches(['-', '+', '0']);
        let is_whole =
            digits.bytes().all(|it| it.is_ascii_digit()) && fraction.bytes().all(|it| it == b'0');
        is_whole.then(|| (whole.starts_with('-') && !digits.is_empty(), digits))
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text)
    }
}

impl FromStr for Objective {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(2, ':');
        let name = parts.next();
        let goal = GOALS.iter().find(|it| Some(it.0) == name);
        let goal = goal.ok_or_else(|| {
            format!("`{text}` is no objective: write `min`, `max`, `equal`, or as in `min:1e-9`")
        })?;
        let tolerance = parts.next().map(|error| {
            let tolerance = error.parse().ok().filter(|it| (0.0..1.0).contains(it));
            tolerance.ok_or_else(|| format!("`{error}` is not a tolerance from 0 to under 1"))
        });
        Ok(Objective {
            goal: goal.1,
            tolerance: tolerance.transpose()?,
        })
    }
}

impl Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let goal = GOALS.iter().find(|(_, goal)| *goal == self.goal);
        let name = goal.map_or("", |(name, _)| *name);
        match self.tolerance {
            Some(tolerance) => write!(f, "{name}:{tolerance:e}"),
            None => f.write_str(name),
        }
    }
}
