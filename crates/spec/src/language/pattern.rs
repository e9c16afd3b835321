//! The regular expressions that describe strings, such as `[a-z]{1,n}`, and their matcher.
//!
//! A count in a pattern may use other names, so patterns are not compiled to an automaton. The
//! matcher tracks the set of positions that each piece can reach.

use super::expr::{Expr, Op};

/// A set of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 == 1
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&byte| self.contains(byte))
    }
}

impl FromIterator<u8> for ByteSet {
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> Self {
        let mut set = ByteSet::default();
        bytes.into_iter().for_each(|byte| set.insert(byte));
        set
    }
}

/// Alternatives, each a sequence of pieces.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub choices: Vec<Vec<Piece>>,
}

/// An atom, repeated `least` to `most` times. If `most` is `None`, there is no limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub atom: Atom,
    pub least: Expr,
    pub most: Option<Expr>,
}

/// What a piece repeats.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Class(ByteSet),
    Group(Pattern),
}

/// Gives the current value of a count in a pattern.
pub type Counts<'a> = &'a mut dyn FnMut(&Expr) -> i128;

/// A string of `length` bytes that starts with `known`. The rest is not chosen yet, and matches any
/// class, so code that draws a string can ask whether a prefix can still be completed.
#[derive(Clone, Copy)]
pub struct PartialText<'a> {
    pub known: &'a [u8],
    pub length: usize,
}

impl<'a> PartialText<'a> {
    pub fn whole(known: &'a [u8]) -> Self {
        PartialText {
            known,
            length: known.len(),
        }
    }

    fn fits(&self, at: usize, class: &ByteSet) -> bool {
        self.known
            .get(at)
            .map_or(at < self.length, |&byte| class.contains(byte))
    }
}

impl Pattern {
    /// Matches exactly the given words.
    pub fn words<'a>(words: impl Iterator<Item = &'a [u8]>) -> Pattern {
        let letter = |&byte: &u8| Piece::once(Atom::Class([byte].into_iter().collect()));
        Pattern {
            choices: words
                .map(|word| word.iter().map(letter).collect())
                .collect(),
        }
    }

    /// The class and the piece, if the pattern is one repeated class, as most are.
    pub fn as_class(&self) -> Option<(&ByteSet, &Piece)> {
        let piece = match self.choices.as_slice() {
            [only] if only.len() == 1 => &only[0],
            _ => return None,
        };
        match &piece.atom {
            Atom::Class(class) => Some((class, piece)),
            Atom::Group(_) => None,
        }
    }

    fn pieces(&self) -> Vec<&Piece> {
        let mut pieces = Vec::new();
        for piece in self.choices.iter().flatten() {
            pieces.push(piece);
            if let Atom::Group(group) = &piece.atom {
                pieces.extend(group.pieces());
            }
        }
        pieces
    }

    /// All the expressions that say how often something repeats.
    pub fn counts(&self) -> impl Iterator<Item = &Expr> {
        self.pieces()
            .into_iter()
            .flat_map(|piece| std::iter::once(&piece.least).chain(&piece.most))
    }

    /// Every byte that a match can hold.
    pub fn alphabet(&self) -> ByteSet {
        let classes = self
            .pieces()
            .into_iter()
            .filter_map(|piece| match piece.atom {
                Atom::Class(class) => Some(class),
                Atom::Group(_) => None,
            });
        classes.flat_map(ByteSet::bytes).collect()
    }

    pub fn matches(&self, subject: PartialText, counts: Counts) -> bool {
        if let Some((class, piece)) = self.as_class() {
            let (least, most) = piece.times(counts);
            return (least..=most).contains(&(subject.length as i128))
                && subject.known.iter().all(|&byte| class.contains(byte));
        }
        self.ends(&[0], subject, counts).last() == Some(&subject.length)
    }

    /// Where a match can end if it starts at one of `starts`. Both lists ascend. Tracking
    /// all positions at once avoids the exponential cases of backtracking.
    fn ends(&self, starts: &[usize], subject: PartialText, counts: Counts) -> Vec<usize> {
        let mut all = Vec::new();
        for choice in &self.choices {
            let mut positions = starts.to_vec();
            for piece in choice {
                if positions.is_empty() {
                    break;
                }
                positions = piece.ends(&positions, subject, counts);
            }
            all.append(&mut positions);
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The shortest length of a match, and the longest if there is one.
    pub fn lengths(&self) -> (Expr, Option<Expr>) {
        let empty = || (Expr::Const(0), Some(Expr::Const(0)));
        let of_sequence = |pieces: &Vec<Piece>| {
            let lengths = pieces.iter().map(Piece::lengths);
            let total = lengths.reduce(|a, b| combine(a, b, Op::Add, Op::Add));
            total.unwrap_or_else(empty)
        };
        let lengths = self.choices.iter().map(of_sequence);
        let widest = lengths.reduce(|a, b| combine(a, b, Op::Min, Op::Max));
        widest.unwrap_or_else(empty)
    }
}

impl Piece {
    pub fn once(atom: Atom) -> Piece {
        Piece {
            atom,
            least: Expr::Const(1),
            most: Some(Expr::Const(1)),
        }
    }

    /// The least and the most repetitions.
    pub fn times(&self, counts: Counts) -> (i128, i128) {
        (
            counts(&self.least).max(0),
            self.most.as_ref().map_or(i128::MAX, counts),
        )
    }

    fn lengths(&self) -> (Expr, Option<Expr>) {
        let times = (self.least.clone(), self.most.clone());
        match &self.atom {
            Atom::Class(_) => times,
            Atom::Group(group) => combine(times, group.lengths(), Op::Mul, Op::Mul),
        }
    }

    fn ends(&self, starts: &[usize], subject: PartialText, counts: Counts) -> Vec<usize> {
        let (least, most) = self.times(counts);
        if least > most {
            return Vec::new();
        }
        // More repetitions than bytes can only be empty ones.
        let cap = |times: i128| times.min(subject.length as i128 + 1) as usize;
        let times = (cap(least), cap(most));
        match &self.atom {
            Atom::Class(class) => class_ends(class, times, starts, subject),
            Atom::Group(group) => {
                group_ends(times, starts, |from| group.ends(from, subject, counts))
            }
        }
    }
}

/// The shortest length, and the longest unless there is no limit.
type Lengths = (Expr, Option<Expr>);

/// Joins the shortest lengths by the operator `low`, and the longest by `high`.
fn combine(a: Lengths, b: Lengths, low: Op, high: Op) -> Lengths {
    let longest = a.1.zip(b.1).map(|(a, b)| Expr::binary(high, a, b));
    (Expr::binary(low, a.0, b.0), longest)
}

/// Where `least` to `most` letters of `class` can end, if they begin at one of `starts`.
fn class_ends(
    class: &ByteSet,
    (least, most): (usize, usize),
    starts: &[usize],
    subject: PartialText,
) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    // The end of the matching letters. It only moves forward, so the time is linear.
    let mut reach = 0;
    for &start in starts {
        reach = reach.max(start);
        while reach < start + most && subject.fits(reach, class) {
            reach += 1;
        }
        let unseen = ends.last().map_or(0, |last| last + 1);
        ends.extend(unseen.max(start + least)..=reach);
    }
    ends
}

/// Where `least` to `most` repetitions of a group can end. `step` matches one repetition.
fn group_ends(
    (least, most): (usize, usize),
    starts: &[usize],
    mut step: impl FnMut(&[usize]) -> Vec<usize>,
) -> Vec<usize> {
    let mut frontier = starts.to_vec();
    for _ in 0..least {
        let next = step(&frontier);
        if next == frontier {
            break;
        }
        frontier = next;
    }
    let mut reached: std::collections::BTreeSet<usize> = frontier.iter().copied().collect();
    for _ in least..most {
        frontier = step(&frontier);
        frontier.retain(|&end| reached.insert(end));
        if frontier.is_empty() {
            break;
        }
    }
    reached.into_iter().collect()
}
