//! Collects the numbers and strings in the programs' sources, as a fuzzer's dictionary does. An
//! input that holds one of them may take a branch that a random input never would.

use std::collections::BTreeSet;
use std::path::PathBuf;

use judge_exec::data::Data;
use judge_exec::program::{Origin, Program};
use judge_judging::problem;

/// How much of a source is read. The rest of a longer one is mostly a library or a table.
const SOURCE_BYTES: usize = 64 << 10;
/// In bytes. A longer string is a message or a table.
const LONGEST_WORD: usize = 32;
/// Numbers up to this are left out, since random inputs often hold them anyway.
const COMMON: i128 = 2;
/// The limits of machine types, which sources name in many ways or run into unawares.
const TYPE_LIMITS: [i128; 4] = [1 << 31, 1 << 32, 1 << 53, 1 << 63];

/// The literals of some sources, in any language.
pub struct Dictionary {
    /// The numbers above `COMMON`, and `TYPE_LIMITS`, sorted.
    pub numbers: Vec<i128>,
    /// The numbers as they follow one another in the sources.
    pub in_order: Vec<i128>,
    /// The words of string literals, sorted.
    pub words: Vec<Vec<u8>>,
}

impl Dictionary {
    pub fn of(programs: &[Program]) -> Self {
        let mut in_order = Vec::new();
        let mut words = BTreeSet::new();
        for file in programs.iter().flat_map(source_files) {
            let text = Data::read_text(&file).unwrap_or_default();
            let text = text.head(SOURCE_BYTES).unwrap_or_default();
            if text.contains(&0) {
                // It is an executable.
                continue;
            }
            for line in String::from_utf8_lossy(&text).lines() {
                in_order.extend(numbers_in(line));
                words.extend(words_in(line).map(|word| word.as_bytes().to_vec()));
            }
        }
        let rare = in_order.iter().copied().filter(|&it| it > COMMON);
        Dictionary {
            numbers: Vec::from_iter(BTreeSet::from_iter(rare.chain(TYPE_LIMITS))),
            in_order,
            words: words.into_iter().collect(),
        }
    }

    /// Whether a token of an answer is a fixed word such as `YES`, rather than made from the input.
    /// If the sources have no words at all, any short token that starts with a capital counts.
    pub fn may_print(&self, token: &[u8]) -> bool {
        if self.words.is_empty() {
            return (2..=LONGEST_WORD).contains(&token.len()) && token[0].is_ascii_uppercase();
        }
        self.words
            .binary_search_by(|word| word[..].cmp(token))
            .is_ok()
    }
}

fn source_files(program: &Program) -> Vec<PathBuf> {
    match &program.origin {
        Origin::Path(path) if path.is_dir() => {
            let files = problem::files(path).unwrap_or_default();
            files.into_iter().map(|entry| entry.path).collect()
        }
        Origin::Path(path) => vec![path.clone()],
        _ => Vec::new(),
    }
}

/// The words between quotes of either kind, less escapes such as `\n` and formats such as `%d`.
fn words_in(line: &str) -> impl Iterator<Item = &str> {
    let quoted = ['"', '\'']
        .into_iter()
        .flat_map(|quote| line.split(quote).skip(1).step_by(2));
    let words = quoted
        .flat_map(|text| text.split("\\n"))
        .flat_map(str::split_whitespace);
    words.filter(|word| word.len() <= LONGEST_WORD && !word.starts_with('%'))
}

/// Literals, and the values of short expressions such as `10**9 + 7`, `1 << 20` and `pow(2, 31)`.
fn numbers_in(line: &str) -> Vec<i128> {
    let is_part = |letter: char| letter.is_alphanumeric() || "_'.".contains(letter);
    let mut numbers = Vec::new();
    let mut rest = line;
    // The value of the expression that ends just before `rest`.
    let mut last = None::<i128>;
    while let Some(start) = rest.find(is_part) {
        let (between, from) = rest.split_at(start);
        let (token, after) = from.split_at(from.find(|it| !is_part(it)).unwrap_or(from.len()));
        let number = literal(token);
        let combined = last.zip(number).and_then(|(a, b)| match between.trim() {
            "**" => a.checked_pow(b.try_into().ok()?),
            "," if line[..line.len() - from.len()].contains("pow") => {
                a.checked_pow(b.try_into().ok()?)
            }
            "<<" => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
            "*" => a.checked_mul(b),
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            _ => None,
        });
        numbers.extend(number.into_iter().chain(combined));
        rest = after;
        last = combined.or(number);
    }
    numbers
}

/// The value of a token such as `1_000LL`, `0xff` or `2e5`, without any decimals.
fn literal(token: &str) -> Option<i128> {
    if !token.starts_with(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let token = token.replace(['_', '\''], "");
    let digits = token.split(['l', 'L', 'u', 'U', 'i']).next()?;
    match (digits.strip_prefix("0x"), digits.split_once(['e', 'E'])) {
        (Some(hex), _) => i128::from_str_radix(hex, 16).ok(),
        (_, Some((first, power))) => first
            .parse::<i128>()
            .ok()?
            .checked_mul(10i128.checked_pow(power.parse().ok()?)?),
        _ => digits.split('.').next()?.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_read_as_each_language_writes_them() {
        let numbers =
            numbers_in("x2 = 10**9 + 7; y = 1LL << 40, 0xff, 2e5, 1'000, 9_999i64; pow(3, 5)");
        for number in [1_000_000_007, 1 << 40, 255, 200_000, 1000, 9999, 243] {
            assert!(numbers.contains(&number), "{number} {numbers:?}");
        }
        assert!(Dictionary::of(&[]).numbers.contains(&(1 << 31)));
        let words = Vec::from_iter(words_in(r#"printf("No way\n%d", c == '#');"#));
        assert_eq!(words, ["No", "way", "#"]);
    }
}
