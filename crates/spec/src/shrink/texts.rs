//! The passes of the shrinker that make the letters of strings simpler, such as `a` for `z`. Each
//! `try_` method keeps its edit, and returns true, only if the input is simpler and still fails.

use super::Shrinker;
use crate::language::model::VarId;
use crate::language::pattern::ByteSet;
use crate::{edit, letters};

/// How many of the simplest letters are tried in each place.
const TRIED: usize = 3;

impl Shrinker<'_> {
    pub(super) fn simplify_letters(&mut self) {
        let vars = edit::text_vars(self.model);
        for &var in &vars {
            let letters = letters::of(self.model, var);
            let length = self.texts(var).map(<[u8]>::len).sum();
            self.rename_letters(&vars, &letters);
            let tried = if self.is_thorough() { TRIED } else { 1 };
            for &letter in letters.iter().take(tried) {
                self.each_chunk(length, |shrinker, part| {
                    let flattened = |at, old| if part.contains(&at) { letter } else { old };
                    shrinker.try_letters(&[var], flattened);
                });
            }
            if self.is_thorough() && self.model.patterns_of(var).any(|it| it.choices.len() > 1) {
                self.copy_words(var);
            }
        }
    }

    fn texts(&self, var: VarId) -> impl Iterator<Item = &[u8]> {
        let column = &self.best.columns[var];
        (0..column.rows()).filter_map(|row| column.text(row))
    }

    /// Tries mapping all letters of `vars` by `change`, which also gets a letter's offset among all
    /// the strings of its name.
    fn try_letters(&mut self, vars: &[VarId], change: impl Fn(usize, u8) -> u8) -> bool {
        self.try_edit(|input| {
            for &var in vars {
                let (column, mut at) = (&mut input.columns[var], 0);
                for row in 0..column.rows() {
                    for letter in column.text_mut(row) {
                        *letter = change(at, *letter);
                        at += 1;
                    }
                }
            }
        })
    }

    /// Exchanges or merges letters throughout all strings, which keeps matches between them.
    fn rename_letters(&mut self, vars: &[VarId], letters: &[u8]) {
        let texts = vars.iter().flat_map(|&var| self.texts(var));
        let present: ByteSet = texts.flatten().copied().collect();
        let mut used = letters.to_vec();
        used.retain(|&letter| present.contains(letter));
        let rank = |letter| used.iter().position(|&it| it == letter);
        // First map all the letters in use onto the simplest ones, and then try one at a time.
        self.try_letters(vars, |_, old| rank(old).map_or(old, |at| letters[at]));
        self.each(used.iter().rev(), |shrinker, &letter| {
            for &simpler in letters.iter().take(TRIED).take_while(|&&it| it != letter) {
                let merged = |_, old| if old == letter { simpler } else { old };
                let exchanged = |at, old| {
                    if old == simpler {
                        letter
                    } else {
                        merged(at, old)
                    }
                };
                if shrinker.try_letters(vars, merged) || shrinker.try_letters(vars, exchanged) {
                    break;
                }
            }
        });
    }

    /// Replaces each string of `var` by one of the simplest that `var` has elsewhere. Under a
    /// pattern like `"add" | "del"`, one word cannot turn into another letter by letter.
    fn copy_words(&mut self, var: VarId) {
        let mut words: Vec<Vec<u8>> = self.texts(var).map(<[u8]>::to_vec).collect();
        words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        words.dedup();
        self.each(0..self.best.columns[var].rows(), |shrinker, row| {
            let mut simplest = words.iter().take(TRIED);
            simplest.any(|word| shrinker.try_edit(|input| edit::set_text(input, var, row, word)));
        });
    }
}
