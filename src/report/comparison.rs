//! The report of `judge diff`.

use std::io::{self, Write};

use super::escape::one_line;
use super::style::{BAD, BOLD, of_success, paint, unstyled, write_line};
use super::{Notice, Publish, blocks};
use judge_judging::diff::Pair;
use judge_judging::run::comparison::{Comparison, Difference};
use judge_judging::run::counted;

pub fn write_text(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    for difference in &comparison.differences {
        let name = paint(BAD, "✗") + " " + &paint(BOLD, one_line(&difference.name));
        if difference.input.is_none() && difference.diff.is_none() {
            let reason = difference.message.lines().next().unwrap_or_default();
            writeln!(out, "{name}: {}", one_line(reason))?;
        } else {
            writeln!(out, "{name}")?;
            write_difference(out, comparison, difference)?;
            writeln!(out)?;
        }
    }
    if comparison.compared == 0 {
        return Ok(());
    }
    let style = of_success(comparison.differences.is_empty()).bold();
    write_line(out, style, one_line(&comparison.headline()))
}

fn write_difference(
    out: &mut dyn Write,
    comparison: &Comparison,
    difference: &Difference,
) -> io::Result<()> {
    blocks::text(out, &difference.message)?;
    if let Some(input) = &difference.input {
        blocks::head(out, "input", input, blocks::BRIEF)?;
    }
    let names = Pair {
        answer: comparison.a.as_str(),
        output: comparison.b.as_str(),
    };
    match &difference.diff {
        Some(diff) if comparison.side_by_side => blocks::diff_side_by_side(out, diff, names),
        Some(diff) => blocks::diff(out, diff, names, usize::MAX),
        None => Ok(()),
    }
}

impl Publish for Comparison {
    fn headline(&self) -> String {
        let Self { a, b, .. } = self;
        let all = counted(self.compared, "output");
        match (self.differences.len(), self.compared) {
            (_, 0) => "nothing was compared".to_owned(),
            (0, 1) => format!("{a} and {b} agree"),
            (_, 1) => format!("{a} and {b} differ"),
            (0, _) => format!("{a} and {b} agree on all {all}"),
            (some, _) => format!("{a} and {b} differ on {some} of {all}"),
        }
    }

    fn notices(&self) -> Vec<Notice> {
        let notice = |difference: &Difference| {
            let detail = unstyled(|out| write_difference(out, self, difference));
            let title = format!("{}: the outputs differ", difference.name);
            Notice::new(None, title, detail)
        };
        self.differences.iter().map(notice).collect()
    }
}
