//! Estimates how hard an input is for a brute force, from how many values it has and how large they
//! are. A search needs that since the solution that gives it the answers may be a brute force.

use crate::candidate::read;
use judge_exec::data::Data;
use judge_exec::error::Result;

/// A short number has at most this many digits.
const SHORT_DIGITS: usize = 3;
/// After this many tries for short numbers any input is taken, since perhaps none has them.
const SHORT_TRIES: u64 = 6;
/// A longer row of digits is a string, since no 64-bit number has more.
const LONGEST_NUMBER: usize = 20;
/// Magnitudes are put in classes by their digits: up to 2, up to 4, up to 7, up to 11, and more.
const DIGIT_CLASSES: [usize; 4] = [2, 4, 7, 11];
/// A trivial input has at most this many values, of one digit each.
const TRIVIAL_VALUES: u64 = 6;

/// The number and the magnitude of an input's values, both of which slow a brute force.
#[derive(Clone, Copy, Default)]
pub struct InputSize {
    /// A number counts as one, and so does each letter of any other token.
    pub values: u64,
    /// The greatest whole part of a number, without its sign.
    pub magnitude: u64,
}

/// Which numbers a new input should hold. `Short` is for programs whose time grows with a number's
/// value, for which even a tiny input can be slow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    Any,
    Short,
}

impl Numbers {
    /// Whether to discard the input `bytes` and make another, after `tries` tries so far.
    pub fn refuses(self, bytes: &[u8], tries: u64) -> bool {
        self == Numbers::Short
            && tries < SHORT_TRIES
            && InputSize::of(bytes).digits() > SHORT_DIGITS
    }
}

impl InputSize {
    pub fn measure(input: &Data) -> Result<InputSize> {
        Ok(Self::of(&read(input)?))
    }

    pub fn of(bytes: &[u8]) -> InputSize {
        let mut size = InputSize::default();
        for token in bytes.split(u8::is_ascii_whitespace) {
            let digits = token.strip_prefix(b"-").unwrap_or(token);
            let whole = digits
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count();
            let ends_there = digits.get(whole).is_none_or(|&next| next == b'.');
            if (1..=LONGEST_NUMBER).contains(&whole) && ends_there {
                let append = |number: u64, digit: &u8| {
                    number
                        .saturating_mul(10)
                        .saturating_add(u64::from(digit - b'0'))
                };
                size.values += 1;
                size.magnitude = size.magnitude.max(digits[..whole].iter().fold(0, append));
            } else {
                size.values += token.len() as u64;
            }
        }
        size
    }

    /// A bucket for inputs that are about equally hard: the number of values, rounded down to its
    /// three leading bits, and the class of the magnitude.
    pub fn class(self) -> (u64, usize) {
        let dropped = self.values.max(4).ilog2() - 2;
        let digits = DIGIT_CLASSES.partition_point(|&most| most < self.digits());
        (self.values >> dropped << dropped, digits)
    }

    /// Whether it has no more values than `other`, and no greater number.
    pub fn is_within(self, other: InputSize) -> bool {
        self.values <= other.values && self.magnitude <= other.magnitude
    }

    /// Whether it is so small that even a brute force should handle it.
    pub fn is_trivial(self) -> bool {
        self.values <= TRIVIAL_VALUES && self.digits() <= 1
    }

    fn digits(self) -> usize {
        self.magnitude.checked_ilog10().unwrap_or(0) as usize + 1
    }
}
