//! Looks for a shorter failing input from the same generator: with lower numbers among its
//! arguments, and with other seeds.

use super::Trier;
use crate::exec::interrupted;
use crate::search::generator::Line;

/// The seeds tried with each lower argument, and with the last arguments.
const SEEDS: (u64, u64) = (40, 400);

pub(super) fn shrink(trier: &mut Trier, mut line: Line, seed: u64) {
    let mut lowered = true;
    while std::mem::take(&mut lowered) {
        for at in 0..line.args.len() {
            let Some((prefix, mut failing)) = trailing_number(&line.args[at]) else {
                continue;
            };
            // Nothing says whether zero is a legal size.
            let mut passing = 0;
            while failing - passing > 1 && !trier.must_stop() {
                // Large sizes are slow to try, so small ones go first.
                let value = (passing * 4 + 1).min(passing + (failing - passing) / 2);
                let mut smaller = line.clone();
                smaller.args[at] = format!("{prefix}{value}");
                if seeds(&line, seed, SEEDS.0).any(|seed| try_line(trier, &smaller, seed)) {
                    (line, failing, lowered) = (smaller, value, true);
                } else {
                    passing = value;
                }
            }
        }
    }
    for seed in seeds(&line, seed, SEEDS.1) {
        try_line(trier, &line, seed);
    }
}

/// The failing seed first, and others if the generator takes one.
fn seeds(line: &Line, failing: u64, count: u64) -> impl Iterator<Item = u64> + use<> {
    let others = if line.args.iter().any(|arg| Line::is_seed(arg)) {
        count
    } else {
        0
    };
    std::iter::once(failing).chain(1..=others)
}

/// A generator may well refuse arguments that nobody meant it to get.
fn try_line(trier: &mut Trier, line: &Line, seed: u64) -> bool {
    let printed = (!trier.must_stop())
        .then(|| trier.sources.print(line, seed, &interrupted).ok())
        .flatten();
    printed.is_some_and(|candidate| {
        candidate.input.len() < trier.best.len() && trier.try_valid(candidate.input)
    })
}

/// Splits `100`, `n=100` or `--size=100`, but not a fraction or a negative number.
fn trailing_number(arg: &str) -> Option<(String, u64)> {
    let prefix = arg.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number = arg[prefix.len()..]
        .parse::<u64>()
        .ok()
        .filter(|&number| number < 1 << 60)?;
    (!prefix.ends_with(['.', '-']) && !Line::is_seed(arg)).then(|| (prefix.to_owned(), number))
}
