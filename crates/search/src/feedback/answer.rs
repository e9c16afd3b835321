//! A feedback, which tells a search what inputs to keep, based on their answers. It keeps an input
//! for each class of answer (such as zero or `Yes`) at each size, and those with extreme answers.
//! It does so through *signals*: for each signal's key, the input with the highest value is kept.

use std::collections::BTreeMap;

use super::{Aim, Feedback, RunData, Signal, key_of, rounded};
use crate::Dictionary;

/// How much of an answer is read.
const ANSWER_BYTES: usize = 4 << 10;

pub static ANSWER: Feedback = Feedback {
    name: "answers",
    reason: "has a rare or extreme answer",
    aim: Aim::Novelty,
    observe,
};

/// What kind of token an answer holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum AnswerClass<'a> {
    Negative,
    Zero,
    Positive,
    /// A word that stands in a program's source, such as `Yes`.
    Word(&'a [u8]),
    Text,
}

impl<'a> AnswerClass<'a> {
    /// The class of a token, and its value if it is a number.
    fn of(token: &'a [u8], dictionary: &Dictionary) -> (Self, Option<f64>) {
        // `inf` and `nan` would parse too.
        let is_numeric = token.last().is_some_and(u8::is_ascii_digit);
        let text = str::from_utf8(token).unwrap_or_default();
        let number = if is_numeric {
            text.parse::<f64>().ok()
        } else {
            None
        };
        let class = match number {
            Some(..0.0) => Self::Negative,
            Some(0.0) => Self::Zero,
            Some(_) => Self::Positive,
            None if dictionary.may_print(token) => Self::Word(token),
            None => Self::Text,
        };
        (class, number)
    }
}

/// A hash of the class of the answer's first token.
pub(super) fn class_of(run: &RunData) -> Option<u64> {
    const TOKEN_BYTES: usize = 64;
    let head = run.answer?.head(TOKEN_BYTES).ok()?;
    let first = head.split(u8::is_ascii_whitespace).next()?;
    Some(key_of(AnswerClass::of(first, run.dictionary).0))
}

fn observe(run: &RunData, signals: &mut Vec<Signal>) {
    let Some(text) = run.answer.and_then(|it| it.head(ANSWER_BYTES).ok()) else {
        return;
    };
    // Inputs compete only with those whose number of values is within the same power of two.
    let size = run.values.max(1).ilog2();
    let tokens = text
        .split(u8::is_ascii_whitespace)
        .filter(|it| !it.is_empty());
    let tokens = Vec::from_iter(tokens.map(|token| AnswerClass::of(token, run.dictionary)));
    // Keeps the inputs with the most and the least of `what`. `!value` reverses the order.
    let mut extremes = |what: u64, value: u64| {
        signals.push(Signal::score(key_of((what, size, "most")), value));
        signals.push(Signal::score(key_of((what, size, "least")), !value));
    };
    let mut counts = BTreeMap::new();
    for (class, _) in &tokens {
        *counts.entry(*class).or_insert(0) += 1;
    }
    for (class, count) in &counts {
        extremes(key_of(class), rounded(*count));
    }
    extremes(key_of("length"), rounded(text.len() as u64));
    // Each sign has extremes of its own, since the least answer of all is often just -1.
    let numbers = || tokens.iter().filter_map(|(_, number)| *number);
    for (what, number) in [
        ("first", numbers().next()),
        ("greatest", numbers().reduce(f64::max)),
    ] {
        if let Some(number) = number.filter(|it| *it != 0.0) {
            extremes(key_of((what, number < 0.0)), magnitude(number));
        }
    }
    signals.extend(counts.keys().map(|class| Signal::feature(key_of(class))));
    let first = tokens.first().map(|(class, _)| class);
    signals.push(Signal::feature(key_of((first, size / 2))));
}

/// A float's exponent and three leading bits, which order numbers roughly by absolute value.
fn magnitude(number: f64) -> u64 {
    number.abs().to_bits() >> (f64::MANTISSA_DIGITS - 4)
}
