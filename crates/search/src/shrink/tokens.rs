//! Shrinks a failing input whose format nobody has described, by editing its lines and tokens.
//!
//! Whatever is removed was probably counted somewhere before it, so each removal is also tried with
//! each likely count lowered to match. The caller must reject the results that are invalid.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use judge_spec::Probe;

/// After this many removals in a row that do not work, it goes on to smaller chunks.
const MISSES_IN_A_ROW: usize = 24;
/// Only a line with at most this many tokens is taken for one that holds counts.
const HEADER_TOKENS: usize = 5;
/// Only so many of the first lines are narrowed, and so many of the first numbers lowered. Each
/// costs several runs, and later passes reach further as the input gets shorter.
const LINES_NARROWED: usize = 48;
const NUMBERS_LOWERED: usize = 192;
/// Chunks of up to this size are tried at every offset, and larger ones side by side.
const SMALL_CHUNK: usize = 4;
/// A longer row of digits is taken for a string.
const LONGEST_NUMBER: usize = 18;

/// The tokens of each line.
type Lines = Vec<Vec<Vec<u8>>>;
/// A line, and a token in it.
type TokenAt = (usize, usize);

struct TokenShrinker<'a> {
    best: Lines,
    tried: HashSet<u64>,
    hasher: RandomState,
    probe: &'a mut dyn FnMut(&[u8]) -> Probe,
    stopped: bool,
}

/// Shows `probe` ever smaller inputs. The result is the last one that `probe` said still fails.
pub(super) fn shrink(bytes: &[u8], probe: &mut dyn FnMut(&[u8]) -> Probe) {
    let tokens = |line: &[u8]| {
        line.split(u8::is_ascii_whitespace)
            .filter(|token| !token.is_empty())
            .map(<[u8]>::to_vec)
            .collect()
    };
    let best = bytes
        .split_inclusive(|&byte| byte == b'\n')
        .map(tokens)
        .collect();
    let mut shrinker = TokenShrinker {
        best,
        tried: HashSet::new(),
        hasher: RandomState::new(),
        probe,
        stopped: false,
    };
    let mut before = Lines::new();
    while shrinker.best != before && !shrinker.stopped {
        before = shrinker.best.clone();
        shrinker.remove_lines();
        shrinker.remove_columns();
        shrinker.lower_numbers();
    }
}

fn number(token: &[u8]) -> Option<i128> {
    let number: i128 = str::from_utf8(token).ok()?.parse().ok()?;
    (number.to_string().as_bytes() == token).then_some(number)
}

/// How many pieces a line has that can be removed: the letters of a lone word, or else tokens.
fn width(line: &[Vec<u8>]) -> usize {
    match line {
        [word] if word.len() > LONGEST_NUMBER || number(word).is_none() => word.len(),
        _ => line.len(),
    }
}

impl TokenShrinker<'_> {
    /// Whether these lines fail too. If so, they become the best.
    fn attempt(&mut self, lines: Lines) -> bool {
        let bytes: Vec<u8> = lines
            .iter()
            .flat_map(|line| line.join(&b' ').into_iter().chain([b'\n']))
            .collect();
        if self.stopped || lines == self.best || !self.tried.insert(self.hasher.hash_one(&bytes)) {
            return false;
        }
        let verdict = (self.probe)(&bytes);
        self.stopped = verdict == Probe::Stop;
        if verdict == Probe::Fails {
            self.best = lines;
        }
        verdict == Probe::Fails
    }

    /// The numbers of at least `least` that may count something on `line`. They are sought on the
    /// line before it, on the nearest earlier line of another length, and on the first two lines.
    fn counts(&self, line: usize, least: usize) -> Vec<TokenAt> {
        let is_header = |&at: &usize| self.best[at].len() <= HEADER_TOKENS;
        let narrower = (0..line)
            .rev()
            .find(|&at| self.best[at].len() != self.best[line].len());
        let mut headers: Vec<usize> = [line.checked_sub(1), narrower, Some(0), Some(1)]
            .into_iter()
            .flatten()
            .filter(|&at| at < line)
            .filter(is_header)
            .collect();
        headers.sort_unstable_by(|a, b| b.cmp(a));
        headers.dedup();
        let places = headers
            .into_iter()
            .flat_map(|at| (0..self.best[at].len()).map(move |token| (at, token)));
        places
            .filter(|&(at, token)| {
                number(&self.best[at][token]).is_some_and(|count| count >= least as i128)
            })
            .collect()
    }

    /// Tries `lines` with each of `counts` lowered by each of `amounts`, and then as they are.
    fn try_removal(&mut self, lines: Lines, counts: &[TokenAt], amounts: &[usize]) -> bool {
        let lowered = |&(line, token): &TokenAt, amount: usize| {
            let mut lines = lines.clone();
            let count = number(lines[line].get(token)?).filter(|&count| count >= amount as i128)?;
            lines[line][token] = (count - amount as i128).to_string().into_bytes();
            Some(lines)
        };
        let mut variants = amounts.iter().flat_map(|&amount| {
            counts
                .iter()
                .filter_map(move |place| lowered(place, amount))
        });
        variants.any(|lines| self.attempt(lines)) || self.attempt(lines)
    }

    /// Calls `remove` on ever smaller chunks of a sequence whose current length `length` gives.
    fn each_chunk(
        &mut self,
        length: impl Fn(&Lines) -> usize,
        mut remove: impl FnMut(&mut Self, Range<usize>) -> bool,
    ) {
        let mut size = length(&self.best).div_ceil(2);
        while size > 0 {
            let mut end = length(&self.best);
            let mut misses = 0;
            while end >= size && misses < MISSES_IN_A_ROW && !self.stopped {
                let removed = remove(self, end - size..end);
                misses = if removed { 0 } else { misses + 1 };
                end -= if removed || size > SMALL_CHUNK {
                    size
                } else {
                    1
                };
                end = end.min(length(&self.best));
            }
            size = if size > SMALL_CHUNK {
                size / 2
            } else {
                size - 1
            };
        }
    }

    fn remove_lines(&mut self) {
        self.each_chunk(Vec::len, |shrinker, part| {
            let mut lines = shrinker.best.clone();
            lines.drain(part.clone());
            // The lines may be single items, pairs of lines, or one whole test.
            let amounts = [part.len(), part.len().div_ceil(2), 1];
            shrinker.try_removal(lines, &shrinker.counts(part.start, 1), &amounts)
        });
    }

    fn remove_columns(&mut self) {
        for line in 0..self.best.len().min(LINES_NARROWED) {
            let length = |lines: &Lines| width(&lines[line]);
            self.each_chunk(length, |shrinker, part| shrinker.narrow(line, part));
        }
    }

    /// Tries removing the pieces `part` from the line `first`, and then also from all later lines
    /// of that width, as in a grid. Returns whether the input still fails.
    fn narrow(&mut self, first: usize, part: Range<usize>) -> bool {
        let own = width(&self.best[first]);
        let mut counts = self.counts(first, part.len());
        // A line may start with its own count.
        if part.start > 0 {
            counts.push((first, 0));
        }
        [first + 1, self.best.len()].into_iter().any(|end| {
            let mut lines = self.best.clone();
            for line in lines[first..end].iter_mut().filter(|it| width(it) == own) {
                match &mut line[..] {
                    [word] if own > 1 => drop(word.drain(part.clone())),
                    _ => drop(line.drain(part.clone())),
                }
            }
            self.try_removal(lines, &counts, &[part.len()])
        })
    }

    /// Lowers each number wherever it occurs, and then in each place alone.
    fn lower_numbers(&mut self) {
        let places = (0..self.best.len())
            .flat_map(|line| (0..self.best[line].len()).map(move |token| (line, token)));
        let places: Vec<TokenAt> = places.collect();
        for &place in places.iter().take(NUMBERS_LOWERED) {
            let token = self.best[place.0][place.1].clone();
            let equal: Vec<TokenAt> = places
                .iter()
                .copied()
                .filter(|&(line, at)| self.best[line][at] == token)
                .collect();
            self.lower(&equal);
            self.lower(&[place]);
        }
    }

    /// Tries 0, 1 and 2 in these places, which hold one number, and then bisects. The sign stays.
    fn lower(&mut self, places: &[TokenAt]) {
        let Some(value) = number(&self.best[places[0].0][places[0].1]) else {
            return;
        };
        let mut with_size = |size: u128| {
            let mut lines = self.best.clone();
            let token = (value.signum() * size as i128).to_string().into_bytes();
            for &(line, at) in places {
                lines[line][at].clone_from(&token);
            }
            self.attempt(lines)
        };
        let mut passing = 2;
        let mut failing = value.unsigned_abs();
        if (0..failing.min(3)).any(&mut with_size) {
            return;
        }
        while failing > passing + 1 {
            let middle = passing + (failing - passing) / 2;
            if with_size(middle) {
                failing = middle
            } else {
                passing = middle
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use judge_spec::{Spacing, Spec};

    /// The description stands in for a validator program, and is used for nothing else.
    fn shrunk(validator: &str, input: &str, fails: impl Fn(&str) -> bool) -> String {
        let (validator, mut best) = (Spec::parse(validator).unwrap(), input.to_owned());
        shrink(input.as_bytes(), &mut |bytes| {
            let text = str::from_utf8(bytes).unwrap();
            if validator.validate(bytes, Spacing::Strict).is_err() || !fails(text) {
                return Probe::Passes;
            }
            best = text.to_owned();
            Probe::Fails
        });
        best
    }

    #[test]
    fn tests_and_elements_go_with_their_counts() {
        let validator = "t\nrepeat t:\n  n\n  a[n]\nwhere\n  1 <= t, n, a <= 99";
        let input = "3\n2\n5 6\n5\n9 8 77 3 4\n3\n1 2 3\n";
        assert_eq!(
            shrunk(validator, input, |text| text.contains("77")),
            "1\n1\n77\n"
        );
    }

    #[test]
    fn a_grid_loses_rows_and_columns() {
        let validator = "h w\nrepeat h: row\nwhere\n  1 <= h, w <= 9; row in [.#]{w}";
        assert_eq!(
            shrunk(validator, "3 4\n....\n.##.\n....\n", |text| text
                .contains("##")),
            "1 2\n##\n"
        );
    }
}
