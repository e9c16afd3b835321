//! How hard an input is likely to be for a brute force.

use crate::candidate::read;
use judge_exec::data::Data;
use judge_exec::error::Result;

/// A short number has at most this many digits.
const SHORT_DIGITS: usize = 3;
/// After this many inputs with longer numbers, any will do. The description may allow no other.
const SHORT_TRIES: u64 = 6;
/// A longer row of digits is a string, since no 64-bit number has more.
const LONGEST_NUMBER: usize = 20;
/// The most digits in each class of magnitude but the last.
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

/// Which numbers an input should hold. Where time grows with a number, a tiny input can be slow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    Any,
    Short,
}

impl Numbers {
    /// Whether to make another input in place of the one that try number `tries` gave.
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

    /// Inputs of one class are about equally hard. It is the number of values, cut to its three
    /// leading bits, and the class of the magnitude.
    pub fn class(self) -> (u64, usize) {
        let dropped = self.values.max(4).ilog2() - 2;
        let digits = DIGIT_CLASSES.partition_point(|&most| most < self.digits());
        (self.values >> dropped << dropped, digits)
    }

    /// Whether it has no more values than `other`, and no greater number.
    pub fn is_within(self, other: InputSize) -> bool {
        self.values <= other.values && self.magnitude <= other.magnitude
    }

    /// So small that no brute force has an excuse.
    pub fn is_trivial(self) -> bool {
        self.values <= TRIVIAL_VALUES && self.digits() <= 1
    }

    fn digits(self) -> usize {
        self.magnitude.checked_ilog10().unwrap_or(0) as usize + 1
    }
}
