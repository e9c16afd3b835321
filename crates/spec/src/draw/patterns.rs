//! Writes a random string that matches a pattern, which is much like a regular expression.
//!
//! A pattern is made of *pieces*, each a repeated class of letters or a repeated group. Each is
//! written within the lengths that the rest of the pattern leaves it. A *word* is what a repeated
//! class such as `[a-z]+` matches. Under `Focus::Repeats`, short strings reuse the words of earlier
//! rows, as a program uses the names that it has defined.

use super::context::{Context, Focus};
use super::sampler::{Distribution, Style};
use crate::language::expr::Expr;
use crate::language::model::VarId;
use crate::language::pattern::{Atom, ByteSet, Pattern, Piece};
use crate::roles::Role;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// No longer string is drawn, in bytes.
pub const MAX_LENGTH: i128 = 1 << 30;
/// Where the length is left to chance, `*` and `+` repeat at most this often beyond their least.
const MOST_EXTRA_REPEATS: i128 = 8;

/// What the writer keeps from one string to the next.
#[derive(Default)]
pub struct Vocabulary {
    words: Vec<Vec<u8>>,
    /// How many of `words` lie in finished rows, and so may be reused.
    known: usize,
    /// In this row or the next that can, one reference gets a new word, like an undefined name.
    stray_row: Option<usize>,
    /// The letters of each class so far, since listing them takes longer than drawing a word.
    alphabets: Vec<(ByteSet, Vec<u8>)>,
}

impl Vocabulary {
    pub fn start_row(&mut self) {
        self.known = self.words.len();
    }
}

/// The lengths that a match can have.
pub fn lengths(solver: &mut Solver, pattern: &Pattern) -> Interval {
    let each = pattern
        .choices
        .iter()
        .map(|it| sequence_lengths(solver, it));
    each.fold(Interval::EMPTY, Interval::hull)
}

fn sequence_lengths(solver: &mut Solver, pieces: &[Piece]) -> Interval {
    pieces.iter().fold(Interval::point(0), |total, piece| {
        let each = match &piece.atom {
            Atom::Class(_) => Interval::point(1),
            Atom::Group(group) => lengths(solver, group),
        };
        total.plus(each.times(repetitions(solver, piece)))
    })
}

fn repetitions(solver: &mut Solver, piece: &Piece) -> Interval {
    let most = piece.most.as_ref().map(|most| solver.range(most).hi);
    Interval::new(
        solver.range(&piece.least).lo.max(0),
        most.unwrap_or(i128::MAX),
    )
}

/// Whether [`PatternWriter::free`] is the way to write a short string of this pattern.
pub fn suits_free_length(cx: &Context, pattern: &Pattern) -> bool {
    let is_constant = pattern.counts().all(|it| matches!(it, Expr::Const(_)));
    is_constant && (pattern.as_class().is_none() || cx.focus == Focus::Repeats)
}

fn is_word(piece: &Piece) -> bool {
    matches!(piece.atom, Atom::Class(_)) && piece.most != Some(Expr::Const(1))
}

fn find_words<'a>(pattern: &'a Pattern, found: &mut Vec<&'a Piece>) {
    for piece in pattern.choices.iter().flatten() {
        match &piece.atom {
            Atom::Group(group) => find_words(group, found),
            Atom::Class(_) => found.extend(is_word(piece).then_some(piece)),
        }
    }
}

pub struct PatternWriter<'a, 'c, 's> {
    cx: &'a mut Context<'c>,
    solver: &'a mut Solver<'s>,
    vocabulary: &'a mut Vocabulary,
    style: Style,
    /// Whether the length is left to chance. Nothing is measured then, which is far quicker.
    is_free: bool,
    /// The piece that always gets new words. All other words are *references*, which reuse those.
    definer: Option<&'s Piece>,
    /// Whether the vocabulary's stray row has been reached.
    may_stray: bool,
    text: Vec<u8>,
}

impl<'a, 'c, 's> PatternWriter<'a, 'c, 's> {
    pub fn new(
        cx: &'a mut Context<'c>,
        solver: &'a mut Solver<'s>,
        vocabulary: &'a mut Vocabulary,
        style: Style,
    ) -> Self {
        PatternWriter {
            cx,
            solver,
            vocabulary,
            style,
            is_free: false,
            definer: None,
            may_stray: false,
            text: Vec::new(),
        }
    }

    /// A match that is as near to the `wanted` length as one of its alternatives easily gets.
    pub fn near(mut self, var: VarId, pattern: &Pattern, wanted: i128) -> Vec<u8> {
        let allowed = self.solver.domains[var];
        let pieces = self.alternative(pattern, allowed);
        let length = self.measure(pieces).meet(allowed).nearest(wanted);
        self.sequence(pieces, Interval::point(length.min(MAX_LENGTH)));
        self.text
    }

    /// A match in which each part repeats as often as chance has it.
    pub fn free(mut self, var: VarId, pattern: &Pattern) -> Vec<u8> {
        self.is_free = true;
        if self.cx.focus == Focus::Repeats {
            self.plan_references(var);
        }
        let allowed = Interval::at_most(self.solver.domains[var].hi);
        let pieces = self.alternative(pattern, allowed);
        self.sequence(pieces, allowed);
        self.text
    }

    /// Chooses the `definer`, and in a repeat's first row the `stray_row`, which is a late one.
    fn plan_references(&mut self, var: VarId) {
        let (cx, model) = (&mut *self.cx, self.solver.model);
        let scope = model.vars[var].scope;
        let run = cx.runs[scope];
        if run.position == 0 {
            let late = run.length - 1 - cx.rng.below(run.length / 16 + 1);
            self.vocabulary.stray_row = cx.variant.is_multiple_of(2).then_some(late);
        }
        self.may_stray = (self.vocabulary.stray_row).is_some_and(|row| row <= run.position);
        let (mut words, mut is_one_row) = (Vec::new(), true);
        for token in cx.roles.all(Role::Token) {
            (model.patterns_of(token)).for_each(|pattern| find_words(pattern, &mut words));
            is_one_row &= model.vars[token].scope == scope;
        }
        self.definer = match (cx.variant % 3, &words[..]) {
            (0, &[_, .., last]) if is_one_row => Some(last),
            (0 | 1, &[first, _, ..]) => Some(first),
            _ => None,
        };
    }

    /// The lengths that `pieces` can have, or any length if that is left to chance.
    fn measure(&mut self, pieces: &[Piece]) -> Interval {
        if self.is_free {
            return Interval::at_least(0);
        }
        sequence_lengths(self.solver, pieces)
    }

    /// One of the alternatives that can have an allowed length, or else any.
    fn alternative<'p>(&mut self, pattern: &'p Pattern, allowed: Interval) -> &'p [Piece] {
        if let [only] = &pattern.choices[..] {
            return only;
        }
        let mut fitting = Vec::from_iter(&pattern.choices);
        fitting.retain(|pieces| !self.measure(pieces).meet(allowed).is_empty());
        if fitting.is_empty() {
            fitting.extend(&pattern.choices);
        }
        fitting[(self.cx.sampler).alternative(&self.style, fitting.len(), self.cx.rng)]
    }

    fn written(&self) -> Interval {
        Interval::point(self.text.len() as i128)
    }

    /// Writes `pieces` so that together they have one of the `allowed` lengths.
    fn sequence(&mut self, pieces: &[Piece], allowed: Interval) {
        let end = self.written().plus(allowed);
        for (at, piece) in pieces.iter().enumerate() {
            let rest = self.measure(&pieces[at + 1..]);
            let left = end.minus(self.written()).minus(rest);
            let mut times = repetitions(self.solver, piece);
            if self.is_free && piece.most.is_none() {
                times.hi = times.lo + MOST_EXTRA_REPEATS;
            }
            match &piece.atom {
                Atom::Group(group) => self.group(group, times, left),
                Atom::Class(class) => {
                    let lengths = Interval::new(times.nearest(left.lo), times.nearest(left.hi));
                    self.class(piece, class, lengths);
                }
            }
        }
    }

    /// Picks a length or a number of repetitions from `range`.
    fn amount(&mut self, range: Interval) -> i128 {
        let rng = &mut *self.cx.rng;
        match self.style.distribution {
            _ if !self.is_free => rng.within(range),
            Distribution::High => range.hi,
            Distribution::Low => range.lo,
            // Prefer long words, so that new ones are seldom equal by chance.
            _ if self.cx.focus == Focus::Repeats => rng.within(range).max(rng.within(range)),
            _ => rng.within(range),
        }
    }

    /// Writes `group` a number of times within `times`, aiming at a total length in `allowed`.
    fn group(&mut self, group: &Pattern, times: Interval, mut allowed: Interval) {
        let (mut each, mut wanted_times) = (Interval::at_least(0), times.lo);
        if !self.is_free {
            each = lengths(self.solver, group);
            let own = each.times(times);
            let length = (self.cx.rng).between(own.nearest(allowed.lo), own.nearest(allowed.hi));
            allowed = Interval::point(length.min(MAX_LENGTH));
        } else if self.definer.is_none() || self.vocabulary.known > 0 {
            wanted_times = self.amount(times);
        }
        let end = self.written().plus(allowed);
        // Repetitions beyond one for each byte could only be empty.
        for done in 0..times.hi.min(allowed.hi.max(0) + 1) {
            let left = end.minus(self.written());
            let is_enough = done >= wanted_times && left.lo <= 0;
            if done >= times.lo && (is_enough || left.hi < each.lo.max(1)) {
                break;
            }
            let later_times = times.shifted(-done - 1).meet(Interval::at_least(0));
            let lengths = left.minus(later_times.times(each));
            let pieces = self.alternative(group, lengths);
            self.sequence(pieces, lengths);
        }
    }

    fn class(&mut self, piece: &Piece, class: &ByteSet, lengths: Interval) {
        let length = self.amount(lengths).min(MAX_LENGTH) as usize;
        if !(self.is_free && self.cx.focus == Focus::Repeats && is_word(piece)) {
            return self.letters(class, length);
        }
        let is_definer = self.definer.is_some_and(|it| std::ptr::eq(it, piece));
        let is_reference = self.definer.is_some() && !is_definer;
        let mut takes_known = is_reference || (!is_definer && self.cx.rng.coin());
        if is_reference && std::mem::take(&mut self.may_stray) {
            self.vocabulary.stray_row = None;
            takes_known = false;
        }
        let known = &self.vocabulary.words[..self.vocabulary.known];
        if takes_known
            && let Some(word) = self.cx.rng.choose(known)
            && lengths.contains(word.len() as i128)
            && word.iter().all(|&letter| class.contains(letter))
        {
            return self.text.extend(word);
        }
        let start = self.text.len();
        self.letters(class, length);
        if !is_reference {
            self.vocabulary.words.push(self.text[start..].to_vec());
        }
    }

    fn letters(&mut self, class: &ByteSet, length: usize) {
        let alphabets = &mut self.vocabulary.alphabets;
        let known = alphabets.iter().position(|(known, _)| known == class);
        let at = known.unwrap_or_else(|| {
            alphabets.push((*class, class.bytes().collect()));
            alphabets.len() - 1
        });
        match &alphabets[at].1[..] {
            [] => {}
            &[only] => self.text.extend(std::iter::repeat_n(only, length)),
            letters => {
                let drawn = (self.cx.sampler).letters(&self.style, letters, length, self.cx.rng);
                self.text.extend(drawn);
            }
        }
    }
}
