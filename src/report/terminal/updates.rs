//! The answers that `run --update` wrote, each with its diff.

use std::io::{self, Write};

use crate::report::blocks;
use crate::report::escape::one_line;
use crate::report::style::{BOLD, CAUTION, paint, write_line};
use judge_judging::diff::Pair;
use judge_judging::run::{AnswerUpdate, counted};

/// Further answers are only named.
const WITH_DIFF: usize = 50;
const OLD_AND_NEW: Pair<&str> = Pair {
    answer: "old",
    output: "new",
};

pub fn write_updates(out: &mut dyn Write, updates: &[AnswerUpdate]) -> io::Result<()> {
    for (index, update) in updates.iter().enumerate() {
        let verb = if update.is_new { "created" } else { "updated" };
        writeln!(out, "{} {}", paint(CAUTION, verb), one_line(&update.path))?;
        if let Some(diff) = update.diff.as_ref().filter(|_| index < WITH_DIFF) {
            blocks::diff(out, diff, OLD_AND_NEW, usize::MAX)?;
        }
    }
    let tally = match updates.len() {
        0 => "no answer was changed".to_owned(),
        count => format!("wrote {}", counted(count, "answer")),
    };
    write_line(out, BOLD, tally)?;
    writeln!(out)
}
