//! Short strings: written straight from their pattern, and made of earlier words.

use crate::draw::sampler::Style;
use crate::draw::settings::Scale;
use crate::draw::{Drawer, Strategy};
use crate::language::expr::Expr;
use crate::language::model::VarId;
use crate::language::pattern::{Atom, ByteSet, Pattern, Piece};
use crate::roles::Role;
use crate::solve::Solver;

/// How often `*` and `+` repeat at most.
const UNBOUNDED: i128 = 8;

/// The words of an input so far, for `repeats`. A word is what a class of letters matches.
#[derive(Default)]
pub struct Vocabulary {
    words: Vec<Vec<u8>>,
    /// How many of them lie in finished rows, and so may be referred to.
    known: usize,
    /// From this row on, one word that should be known is new instead.
    stray_row: Option<usize>,
    /// Listing a class takes longer than drawing a word from it.
    alphabets: Vec<(ByteSet, Vec<u8>)>,
}

impl Vocabulary {
    pub fn start_row(&mut self) {
        self.known = self.words.len();
    }
}

/// Whether a piece's words are new or known ones.
#[derive(Clone, Copy, PartialEq)]
enum WordUse {
    Defines,
    Refers,
    Either,
}

struct TokenWriter<'a> {
    drawer: &'a mut Drawer,
    style: Style,
    /// The piece whose words all the others refer to.
    definer: Option<&'a Piece>,
    may_stray: bool,
    longest: i128,
    text: Vec<u8>,
}

impl Drawer {
    /// A string for a token whose pattern has constant counts, without the cost of the solver.
    pub(in crate::draw) fn token(
        &mut self,
        solver: &Solver,
        var: VarId,
        pattern: &Pattern,
    ) -> Option<Vec<u8>> {
        let model = solver.model;
        let repeats = self.settings.strategy == Strategy::Repeats;
        let is_quick = pattern
            .counts()
            .all(|count| matches!(count, Expr::Const(_)));
        let is_plain = pattern.as_class().is_some() && !repeats;
        if !is_quick || is_plain || self.settings.scale == Scale::UpTo(0) {
            return None;
        }
        let run = &self.scopes[model.vars[var].scope];
        let (position, length) = (run.position, run.length);
        if position == 0 && repeats {
            let late = length.saturating_sub(1 + self.rng.below(length / 16 + 1));
            self.vocabulary.stray_row = self.settings.variant.is_multiple_of(2).then_some(late);
        }
        let mut pieces = Vec::new();
        for token in self.roles.all(Role::Token).filter(|_| repeats) {
            model
                .patterns_of(token)
                .for_each(|it| word_pieces(it, &mut pieces));
        }
        let is_one_row = self
            .roles
            .all(Role::Token)
            .all(|it| model.vars[it].scope == model.vars[var].scope);
        let definer = match self.settings.variant % 3 {
            _ if pieces.len() < 2 => None,
            0 if is_one_row => pieces.last().copied(),
            0 | 1 => pieces.first().copied(),
            _ => None,
        };
        let mut writer = TokenWriter {
            style: self.styles[var],
            may_stray: self.vocabulary.stray_row.is_some_and(|row| row <= position),
            longest: solver.domains[var].hi,
            drawer: self,
            definer,
            text: Vec::new(),
        };
        writer.pattern(pattern);
        Some(writer.text)
    }
}

fn is_word(piece: &Piece) -> bool {
    matches!(piece.atom, Atom::Class(_)) && piece.most != Some(Expr::Const(1))
}

fn word_pieces<'a>(pattern: &'a Pattern, found: &mut Vec<&'a Piece>) {
    for piece in pattern.choices.iter().flatten() {
        match &piece.atom {
            Atom::Group(group) => word_pieces(group, found),
            Atom::Class(_) => found.extend(is_word(piece).then_some(piece)),
        }
    }
}

impl TokenWriter<'_> {
    fn pattern(&mut self, pattern: &Pattern) {
        let choice = match pattern.choices.len() {
            1 => 0,
            choices => self.drawer.choice(&self.style, choices),
        };
        pattern.choices[choice]
            .iter()
            .for_each(|piece| self.piece(piece));
    }

    fn piece(&mut self, piece: &Piece) {
        let constant = |count: &Expr| {
            if let Expr::Const(it) = *count {
                it.max(0)
            } else {
                0
            }
        };
        let least = constant(&piece.least);
        let most = piece
            .most
            .as_ref()
            .map_or(least + UNBOUNDED, constant)
            .min(self.longest)
            .max(least);
        let times = match self.drawer.settings.strategy {
            Strategy::Largest => most,
            Strategy::Smallest => least,
            // Long words are seldom equal by chance.
            Strategy::Repeats => {
                (0..2).fold(least, |it, _| it.max(self.drawer.rng.between(least, most)))
            }
            _ => self.drawer.rng.between(least, most),
        };
        match &piece.atom {
            Atom::Group(group) => {
                let nothing_to_refer_to =
                    self.definer.is_some() && self.drawer.vocabulary.known == 0;
                let times = if nothing_to_refer_to { least } else { times };
                (0..times).for_each(|_| self.pattern(group));
            }
            Atom::Class(class)
                if self.drawer.settings.strategy == Strategy::Repeats && is_word(piece) =>
            {
                let usage = self.usage(piece);
                let fits = |word: &[u8]| {
                    (least..=most).contains(&(word.len() as i128))
                        && word.iter().all(|&it| class.contains(it))
                };
                if !self.known_word(usage, fits) {
                    let start = self.text.len();
                    self.letters(class, times as usize);
                    let word = (usage != WordUse::Refers).then(|| self.text[start..].to_vec());
                    self.drawer.vocabulary.words.extend(word);
                }
            }
            Atom::Class(class) => self.letters(class, times as usize),
        }
    }

    fn usage(&self, piece: &Piece) -> WordUse {
        match self.definer {
            Some(definer) if std::ptr::eq(definer, piece) => WordUse::Defines,
            Some(_) => WordUse::Refers,
            None => WordUse::Either,
        }
    }

    /// Writes a word of an earlier row, if one is due and fits.
    fn known_word(&mut self, usage: WordUse, fits: impl Fn(&[u8]) -> bool) -> bool {
        let Drawer {
            vocabulary, rng, ..
        } = &mut *self.drawer;
        if usage == WordUse::Refers && std::mem::take(&mut self.may_stray) {
            vocabulary.stray_row = None;
            return false;
        }
        let is_due = usage == WordUse::Refers || (usage == WordUse::Either && rng.coin());
        let word = vocabulary.words[..vocabulary.known].get(rng.below(vocabulary.known.max(1)));
        let word = word.filter(|word| is_due && fits(word));
        word.inspect(|word| self.text.extend(*word)).is_some()
    }

    fn letters(&mut self, class: &ByteSet, length: usize) {
        let mut alphabets = std::mem::take(&mut self.drawer.vocabulary.alphabets);
        let at = alphabets
            .iter()
            .position(|it| it.0 == *class)
            .unwrap_or_else(|| {
                alphabets.push((*class, class.bytes().collect()));
                alphabets.len() - 1
            });
        match &alphabets[at].1[..] {
            [] => {}
            &[only] => self.text.extend(std::iter::repeat_n(only, length)),
            letters => self
                .text
                .extend(self.drawer.letters(letters, length, &self.style)),
        }
        self.drawer.vocabulary.alphabets = alphabets;
    }
}
