//! Summarises each *column*, all the values that one variable of the input has in the test cases:
//! their range, letters and number. The input's constraints are guessed from these summaries.

use super::layout::{Cursor, Layout, Line, VarId, Visit, lines};
use crate::language::number::MAX_DECIMALS;

/// The most different values that are taken for a fixed set of words, such as `add` and `del`.
pub const MAX_WORDS: usize = 8;
/// How many lines of text are kept, to learn their pattern from.
const MAX_TEXTS: usize = 2000;

/// The least and the greatest of some numbers, and their sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    pub min: i128,
    pub max: i128,
    pub sum: i128,
}

impl Extremes {
    fn of(value: i128) -> Self {
        Self {
            min: value,
            max: value,
            sum: value,
        }
    }

    /// Merges two cases. It keeps the larger sum, since a bound on a sum holds for each case alone.
    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            sum: self.sum.max(other.sum),
        }
    }

    /// Adds one more value of the same case.
    fn add(extent: &mut Option<Self>, value: i128) {
        *extent = Some(extent.map_or(Self::of(value), |it| Self {
            sum: it.sum.saturating_add(value),
            ..it.union(Self::of(value))
        }));
    }
}

/// A summary of all the values of a variable.
#[derive(Clone, Debug, Default)]
pub struct ColumnSummary<'a> {
    /// How many values it has in all cases together.
    pub count: usize,
    pub is_string: bool,
    pub decimals: usize,
    /// The extremes of its numbers in each case. Reals are rounded away from zero.
    pub numbers: Vec<Option<Extremes>>,
    /// The extremes of its tokens' lengths in each case.
    pub lengths: Vec<Option<Extremes>>,
    /// How often each byte occurs, for each case.
    pub letters: Vec<Vec<usize>>,
    /// Its different values. Collecting stops at [`MAX_WORDS`] + 1, which means "too many".
    pub words: Vec<&'a str>,
    /// Up to `MAX_TEXTS` of its values that are whole lines of several words.
    pub texts: Vec<&'a str>,
    pub has_leading_zero: bool,
    /// How many pairs of its values lie in the same array or repeat. The more pairs, the less
    /// likely the values are to be distinct or sorted by chance.
    pub pairs: f64,
    /// The most values in one array or repeat.
    pub longest_run: i128,
    /// How many of its values are on a line that does not follow a blank line.
    pub unspaced: usize,
}

impl ColumnSummary<'_> {
    /// The extremes in each case: of the lengths for a string, and otherwise of the numbers.
    pub fn by_case(&self) -> &[Option<Extremes>] {
        if self.is_string {
            &self.lengths
        } else {
            &self.numbers
        }
    }

    /// The extremes over all cases.
    pub fn extent(&self) -> Option<Extremes> {
        self.by_case()
            .iter()
            .flatten()
            .copied()
            .reduce(Extremes::union)
    }

    /// How many integers lie between the least and the greatest, both included.
    pub fn range(&self) -> f64 {
        self.extent()
            .map_or(1.0, |it| it.max as f64 - it.min as f64 + 1.0)
    }

    pub fn starts_at_zero(&self) -> bool {
        self.extent().is_some_and(|it| it.min == 0)
    }

    pub fn is_integer(&self) -> bool {
        !self.is_string && self.decimals == 0
    }

    pub fn alphabet(&self) -> Vec<u8> {
        let occurs = |byte: &u8| self.letters.iter().any(|it| it[usize::from(*byte)] > 0);
        (0..=u8::MAX).filter(occurs).collect()
    }
}

struct ColumnReader<'a> {
    columns: Vec<ColumnSummary<'a>>,
    case: usize,
}

impl<'a> Visit<'a> for ColumnReader<'a> {
    fn value(&mut self, var: VarId, token: &'a str, position: i128, line: &Line) {
        let column = &mut self.columns[var];
        column.count += 1;
        column.pairs += (position - 1) as f64;
        column.longest_run = column.longest_run.max(position);
        column.unspaced += usize::from(!line.follows_blank);
        Extremes::add(&mut column.lengths[self.case], token.len() as i128);
        for byte in token.bytes() {
            column.letters[self.case][usize::from(byte)] += 1;
        }
        if column.words.len() <= MAX_WORDS && !column.words.contains(&token) {
            column.words.push(token);
        }
        if column.texts.len() < MAX_TEXTS && line.width > 1 && token.len() == line.text.len() {
            column.texts.push(token);
        }
        column.has_leading_zero |= token.len() > 1 && token.starts_with('0');
        match number(token) {
            Some((value, decimals)) => {
                Extremes::add(&mut column.numbers[self.case], value);
                column.decimals = column.decimals.max(decimals);
            }
            None => column.is_string = true,
        }
    }

    fn rows(&mut self, var: VarId, rows: i128) {
        self.columns[var].count += 1;
        Extremes::add(&mut self.columns[var].numbers[self.case], rows);
    }
}

/// A number as the input language reads it, rounded away from zero, and how many decimals it has.
fn number(token: &str) -> Option<(i128, usize)> {
    /// With more whole digits, a real of `MAX_DECIMALS` would not fit in 128 bits.
    const MAX_DIGITS: usize = 20;
    let unsigned = token.strip_prefix('-').unwrap_or(token);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    let is_well_formed = digits.all(|it| it.is_ascii_digit())
        && (whole == "0" || !whole.starts_with('0'))
        && !token.ends_with('.')
        && whole.len() <= MAX_DIGITS
        && fraction.len() <= MAX_DECIMALS as usize;
    if !is_well_formed {
        return None;
    }
    let size = whole.parse::<i128>().ok()? + i128::from(fraction.bytes().any(|it| it != b'0'));
    if token.starts_with('-') {
        return (size != 0).then_some((-size, fraction.len()));
    }
    Some((size, fraction.len()))
}

/// The summary of each variable. `layout` must fit all of `cases`.
pub fn columns<'a>(layout: &Layout, cases: &[&'a str]) -> Vec<ColumnSummary<'a>> {
    let empty = ColumnSummary {
        numbers: vec![None; cases.len()],
        lengths: vec![None; cases.len()],
        letters: vec![vec![0; 256]; cases.len()],
        ..ColumnSummary::default()
    };
    let mut reader = ColumnReader {
        columns: vec![empty; layout.vars.len()],
        case: 0,
    };
    for text in cases {
        Cursor::new(reader.case, &lines(text)).read_all(&layout.nodes, &mut reader);
        reader.case += 1;
    }
    reader.columns
}
