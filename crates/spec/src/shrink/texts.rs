//! Passes that make the letters of strings simpler.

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
            for &letter in letters
                .iter()
                .take(if self.is_thorough() { TRIED } else { 1 })
            {
                self.each_chunk(length, |shrinker, part| {
                    shrinker.try_letters(
                        &[var],
                        |at, old| if part.contains(&at) { letter } else { old },
                    );
                });
            }
            if self.is_thorough()
                && self
                    .model
                    .patterns_of(var)
                    .any(|pattern| pattern.choices.len() > 1)
            {
                self.copy_words(var);
            }
        }
    }

    fn texts(&self, var: VarId) -> impl Iterator<Item = &[u8]> {
        let column = &self.best.columns[var];
        (0..column.rows()).filter_map(|row| column.text(row))
    }

    /// Tries `change` on each letter, given its place among all letters of its name.
    fn try_letters(&mut self, vars: &[VarId], change: impl Fn(usize, u8) -> u8) -> bool {
        self.try_edit(|input| {
            for &var in vars {
                let mut places = 0..;
                edit::rewrite_texts(input, var, |_, text| {
                    Some(
                        text.iter()
                            .zip(&mut places)
                            .map(|(&old, at)| change(at, old))
                            .collect(),
                    )
                });
            }
        })
    }

    /// Exchanges or merges letters throughout all strings, which keeps matches between them.
    fn rename_letters(&mut self, vars: &[VarId], letters: &[u8]) {
        let used: ByteSet = vars
            .iter()
            .flat_map(|&var| self.texts(var))
            .flatten()
            .copied()
            .collect();
        let used: Vec<u8> = letters
            .iter()
            .copied()
            .filter(|&letter| used.contains(letter))
            .collect();
        self.try_letters(vars, |_, old| {
            used.iter()
                .position(|&letter| letter == old)
                .map_or(old, |at| letters[at])
        });
        self.each(used.iter().rev(), |shrinker, &letter| {
            for &simpler in letters
                .iter()
                .take(TRIED)
                .take_while(|&&simpler| simpler != letter)
            {
                let merged = |_, old| if old == letter { simpler } else { old };
                let exchanged = |_, old| {
                    if old == simpler {
                        letter
                    } else {
                        merged(0, old)
                    }
                };
                if shrinker.try_letters(vars, merged) || shrinker.try_letters(vars, exchanged) {
                    break;
                }
            }
        });
    }

    /// One word of a choice cannot turn into another letter by letter.
    fn copy_words(&mut self, var: VarId) {
        let mut words: Vec<Vec<u8>> = self.texts(var).map(<[u8]>::to_vec).collect();
        words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        words.dedup();
        self.each(0..self.best.columns[var].rows(), |shrinker, row| {
            words.iter().take(TRIED).any(|word| {
                shrinker.try_edit(|input| {
                    edit::rewrite_texts(input, var, |at, _| (at == row).then(|| word.clone()))
                })
            });
        });
    }
}
