//! Looks for a shorter failing input from the same generator: with lower numbers among its
//! arguments, and with other seeds.

use super::ShrinkState;
use crate::candidate::GeneratorCall;
use judge_exec::process::interrupted;

/// How many further seeds are tried with each lowered argument, and with the final arguments.
const SEEDS_FOR_A_STEP: u64 = 40;
const SEEDS_AT_THE_END: u64 = 400;
/// A larger number is not taken for a size, and would overflow the bisection.
const LARGEST_SIZE: u64 = 1 << 60;

/// Lowers each number among the arguments by bisection, until none can be lowered, and then tries
/// more seeds. `call` and `seed` printed the failing input. `attempts` keeps the best one found.
pub(super) fn shrink(attempts: &mut ShrinkState, mut call: GeneratorCall, seed: u64) {
    let mut lowered = true;
    while std::mem::take(&mut lowered) {
        for at in 0..call.args.len() {
            let Some((prefix, mut failing)) = trailing_number(&call.args[at]) else {
                continue;
            };
            // Zero may be an illegal size, so it is assumed to pass and never tried.
            let mut passing = 0;
            while failing - passing > 1 && !attempts.must_stop() {
                // Large sizes are slow to try, so small ones go first.
                let value = (passing * 4 + 1).min(passing + (failing - passing) / 2);
                let mut smaller = call.clone();
                smaller.args[at] = format!("{prefix}{value}");
                if seeds(&call, seed, SEEDS_FOR_A_STEP)
                    .any(|seed| try_line(attempts, &smaller, seed))
                {
                    call = smaller;
                    failing = value;
                    lowered = true;
                } else {
                    passing = value;
                }
            }
        }
    }
    for seed in seeds(&call, seed, SEEDS_AT_THE_END) {
        try_line(attempts, &call, seed);
    }
}

/// The seeds to try: `failing`, and then 1 to `count` if the generator takes a seed.
fn seeds(call: &GeneratorCall, failing: u64, count: u64) -> impl Iterator<Item = u64> + use<> {
    let takes_a_seed = call.args.iter().any(|arg| GeneratorCall::is_seed(arg));
    let others = if takes_a_seed { count } else { 0 };
    std::iter::once(failing).chain(1..=others)
}

/// Whether a command line prints a shorter input that fails. An error counts as no, since a
/// generator may well refuse arguments that nobody meant it to get.
fn try_line(attempts: &mut ShrinkState, call: &GeneratorCall, seed: u64) -> bool {
    if attempts.must_stop() {
        return false;
    }
    let printed = call.print(attempts.domain, seed, &interrupted);
    printed.is_ok_and(|candidate| {
        candidate.input.len() < attempts.best.len() && attempts.try_valid(candidate.input)
    })
}

/// Splits `100`, `n=100` or `--size=100` into a prefix and a number. `None` for a fraction or a
/// negative number.
fn trailing_number(arg: &str) -> Option<(String, u64)> {
    let prefix = arg.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number: u64 = arg[prefix.len()..].parse().ok()?;
    let is_size = number < LARGEST_SIZE && !prefix.ends_with(['.', '-']);
    (is_size && !GeneratorCall::is_seed(arg)).then(|| (prefix.to_owned(), number))
}
