//! Draws strings whose pattern has sequences, groups or alternatives.

use super::Drawer;
use super::sampler::Style;
use super::strings::MAX_LENGTH;
use crate::language::model::VarId;
use crate::language::pattern::{Atom, Pattern, Piece};
use crate::solve::interval::Interval;
use crate::solve::{Solver, Stuck};

impl Drawer {
    pub(super) fn text_from_pattern(
        &mut self,
        solver: &mut Solver,
        var: VarId,
        pattern: &Pattern,
        style: &Style,
    ) -> Result<Vec<u8>, Stuck> {
        let mark = solver.mark();
        let lengths = lengths(solver, pattern);
        solver.try_restrict(var, lengths);
        let wanted = self.length(solver, var, style);
        let allowed = solver.domains[var];
        solver.undo(mark);
        let mut writer = PatternWriter {
            drawer: self,
            solver,
            style,
            text: Vec::new(),
        };
        writer.pattern(pattern, wanted?, allowed);
        Ok(writer.text)
    }
}

fn lengths(solver: &mut Solver, pattern: &Pattern) -> Interval {
    pattern
        .choices
        .iter()
        .map(|pieces| sequence_lengths(solver, pieces))
        .fold(Interval::EMPTY, Interval::hull)
}

fn sequence_lengths(solver: &mut Solver, pieces: &[Piece]) -> Interval {
    pieces.iter().fold(Interval::point(0), |total, piece| {
        let each = match &piece.atom {
            Atom::Class(_) => Interval::point(1),
            Atom::Group(group) => lengths(solver, group),
        };
        total.plus(each.times(times(solver, piece)))
    })
}

fn times(solver: &mut Solver, piece: &Piece) -> Interval {
    Interval::new(
        solver.range(&piece.least).lo.max(0),
        piece
            .most
            .as_ref()
            .map_or(i128::MAX, |most| solver.range(most).hi),
    )
}

/// Writes a match of a pattern, as near to a wanted length as it easily can.
struct PatternWriter<'a, 's> {
    drawer: &'a mut Drawer,
    solver: &'a mut Solver<'s>,
    style: &'a Style,
    text: Vec<u8>,
}

impl PatternWriter<'_, '_> {
    fn pattern(&mut self, pattern: &Pattern, wanted: i128, allowed: Interval) {
        let fitting = pattern.choices.iter().map(|pieces| {
            (
                &pieces[..],
                sequence_lengths(self.solver, pieces).meet(allowed),
            )
        });
        let fitting: Vec<_> = fitting.filter(|(_, lengths)| !lengths.is_empty()).collect();
        if fitting.is_empty() {
            return;
        }
        let (pieces, lengths) = fitting[self.drawer.choice(self.style, fitting.len())];
        let end = self.text.len() as i128 + lengths.nearest(wanted);
        for (at, piece) in pieces.iter().enumerate() {
            let own = sequence_lengths(self.solver, &pieces[at..=at]);
            let left = Interval::point(end - self.text.len() as i128)
                .minus(sequence_lengths(self.solver, &pieces[at + 1..]));
            let length = self
                .drawer
                .rng
                .between(own.nearest(left.lo), own.nearest(left.hi));
            self.piece(piece, length.clamp(0, MAX_LENGTH));
        }
    }

    fn piece(&mut self, piece: &Piece, length: i128) {
        let group = match &piece.atom {
            Atom::Group(group) => group,
            Atom::Class(class) => {
                let letters: Vec<u8> = class.bytes().collect();
                return self.text.extend(self.drawer.letters(
                    &letters,
                    length as usize,
                    self.style,
                ));
            }
        };
        let (times, each) = (times(self.solver, piece), lengths(self.solver, group));
        let end = self.text.len() as i128 + length;
        // Repetitions beyond one for each byte could only be empty.
        for done in 0..times.hi.min(length + 1) {
            let left = end - self.text.len() as i128;
            if done >= times.lo && left < each.lo.max(1) {
                break;
            }
            let later = times
                .shifted(-done - 1)
                .meet(Interval::at_least(0))
                .times(each);
            let allowed = Some(each.meet(Interval::point(left).minus(later)))
                .filter(|allowed| !allowed.is_empty())
                .unwrap_or(each);
            let wanted = self.drawer.rng.between(allowed.lo, allowed.nearest(left));
            self.pattern(group, wanted, allowed);
        }
    }
}
