//! The letters that a string of the input may hold, and which of them count as simpler when a
//! failing input is shrunk.

use crate::language::model::{Model, VarId};
use crate::language::pattern::ByteSet;
use crate::solve::system::System;

/// A sort key by simplicity: lower case comes first, and characters that are hard to see last.
pub fn rank(letter: u8) -> u16 {
    let class: u16 = match letter {
        b'a'..=b'z' => 0,
        b'A'..=b'Z' => 1,
        b'0'..=b'9' => 2,
        b'.' | b'-' => 3,
        b'!'..=b'~' => 4,
        _ => 5,
    };
    class << 8 | u16::from(letter)
}

/// All the letters that the string `var` may hold, simplest first.
pub fn of(model: &Model, var: VarId) -> Vec<u8> {
    let all: ByteSet = model
        .patterns_of(var)
        .flat_map(|pattern| pattern.alphabet().bytes())
        .collect();
    let mut letters: Vec<u8> = all.bytes().collect();
    letters.sort_by_key(|&letter| rank(letter));
    letters
}

/// Whether a constraint keeps the count of `letter` in the string `var` below the string's greatest
/// length, as for the one start of a maze.
pub fn is_scarce(system: &System, var: VarId, letter: u8) -> bool {
    let mut counts = system.model.text_counts_of(var);
    counts.any(|(id, count)| {
        count.needle == [letter]
            && system.initial[system.text_count_slot(id)].hi < system.initial[var].hi
    })
}
