//! Random mutations of the strings in an input. Each returns `None` if it finds no string to work
//! on. The result need not be valid, since it is repaired afterwards. A *cell* is one value of the
//! input, as a variable and a row.

use std::ops::Range;

use super::Mutator;
use crate::draw::shapes::sequences::{mirror, tile};
use crate::{edit, letters};

impl Mutator<'_> {
    /// Changes one letter or a stretch of them, and keeps the length.
    pub(super) fn change_letters(&mut self) -> Option<()> {
        let cell = self.some_text()?;
        let mut text = self.text(cell).filter(|text| !text.is_empty())?;
        let alphabet = letters::of(&self.system.model, cell.0);
        let is_own = self.rng.coin() || alphabet.is_empty();
        let letter = self.rng.pick(if is_own { &text } else { &alphabet });
        let at = self.rng.below(text.len());
        let part = self.all_or_stretch(text.len());
        let (old, part) = (text[at], &mut text[part]);
        let length = part.len();
        match self.rng.below(12) {
            0 => part.reverse(),
            1 => part.swap(0, length - 1),
            2 => part.rotate_left(1),
            3 => mirror(part),
            4 => tile(part, self.stretch(length).len()),
            5 => {
                let equal = part.iter_mut().filter(|it| **it == old);
                equal.for_each(|it| *it = letter);
            }
            6 => {
                let run = text[at..].iter().take_while(|&&it| it == old).count();
                text[at..at + run].fill(letter);
            }
            _ => text[at] = letter,
        }
        self.set_text(cell, &text);
        Some(())
    }

    /// Copies a string, a word or some letters of the input to a random place in a string.
    pub(super) fn copy_token(&mut self) -> Option<()> {
        let from = self.some_text()?;
        let source = self.text(from).filter(|text| !text.is_empty())?;
        let part = match self.rng.below(4) {
            0 => 0..source.len(),
            1 => self.stretch(source.len()),
            _ => self.some_word(&source),
        };
        self.write_token(&source[part])
    }

    /// Puts `token` in place of a string or of one of its words, or over some of its letters.
    pub(super) fn write_token(&mut self, token: &[u8]) -> Option<()> {
        let model = &self.system.model;
        let fits = |var| token.iter().all(|&letter| model.may_hold(var, letter));
        let texts = edit::text_vars(model);
        let cell = self.some_cell(|var| texts.contains(&var) && fits(var))?;
        let mut text = self.text(cell)?;
        let last = text.len().saturating_sub(token.len());
        let anywhere = self.rng.below(last + 1);
        let start = self.rng.pick(&[0, last, anywhere, anywhere]);
        let replaced = match self.rng.below(4) {
            0 => 0..text.len(),
            1 | 2 if text.contains(&b' ') => self.some_word(&text),
            1 => start..start,
            _ => start..text.len().min(start + token.len()),
        };
        text.splice(replaced, token.iter().copied());
        let length = text.len() as i128;
        self.fit_count(cell, length);
        self.set_text(cell, &text);
        Some(())
    }

    /// The range of a random word of `text`, which must not be empty.
    fn some_word(&mut self, text: &[u8]) -> Range<usize> {
        let at = self.rng.below(text.len());
        let start = memchr::memrchr(b' ', &text[..at]).map_or(0, |space| space + 1);
        start..memchr::memchr(b' ', &text[at..]).map_or(text.len(), |space| at + space)
    }
}
