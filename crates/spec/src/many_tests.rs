//! Inputs that hold many tests, as in `t` followed by `repeat t:`.
//!
//! One run of a program can check thousands of tiny tests. The layout alone does not tell tests from
//! the items of one test, such as points, so this goes by the name of the count.

use std::ops::Range;

use crate::draw::Recipe;
use crate::language::expr::Expr;
use crate::language::model::{Block, Item, ROOT, ScopeId, VarId};
use crate::language::read::{Spacing, row_spans};
use crate::rng::Rng;
use crate::spec::Spec;

/// What a count of tests is called, in any letter case.
const COUNT_NAMES: [&str; 5] = ["t", "tc", "tests", "cases", "testcases"];
/// Where fewer tests are allowed, ordinary draws have about as many.
const FEWEST_PACKED: i128 = 20;
/// The largest count or length within a packed test. Brute forces must be quick on it.
const LARGEST_SIZE: i128 = 8;

impl Spec {
    /// The count and the scope of the tests, if they are all that an input holds.
    fn tests(&self) -> Option<(VarId, ScopeId)> {
        let model = self.model();
        let [Block::Line(first), Block::Repeat(scope, _)] = &model.layout[..] else {
            return None;
        };
        let [Item::Value(count)] = first[..] else {
            return None;
        };
        let name = model.vars[count].name.to_lowercase();
        let is_count = model.scopes[*scope].count == Expr::Var(count);
        (is_count && COUNT_NAMES.contains(&name.as_str())).then_some((count, *scope))
    }

    /// Whether an input is a count of tests and then those tests.
    pub fn has_tests(&self) -> bool {
        self.tests().is_some()
    }

    /// The bytes that each test takes up. `None` if the description has no tests, or the input does
    /// not have its layout.
    pub fn test_spans(&self, bytes: &[u8]) -> Option<Vec<Range<usize>>> {
        row_spans(self.model(), bytes, self.tests()?.1)
    }

    /// Whether [`Spec::draw_many_tests`] applies.
    pub fn allows_many_tests(&self) -> bool {
        (self.tests()).is_some_and(|(count, _)| self.system.initial[count].hi >= FEWEST_PACKED)
    }

    /// An input of up to `most` tiny tests. Every few of them have a strategy and sizes of their own.
    pub fn draw_many_tests(&self, seed: u64, most: usize) -> Option<Vec<u8>> {
        let (count, scope) = self.tests()?;
        let most = self.system.initial[count].hi.min(most as i128) as usize;
        let mut rng = Rng::new(seed, "many tests", 0);
        let mut inputs = Vec::new();
        let mut tests = 0;
        for _ in 0..most {
            let recipe = Recipe::plain(rng.between(2, LARGEST_SIZE), &mut rng);
            let input = self.draw_input(&recipe, &mut rng)?;
            tests += input.rows(scope);
            if tests > most {
                break;
            }
            inputs.push(self.print(&input));
        }
        Some(self.join_tests(&inputs)?.0)
    }

    /// One valid input with the tests of as many of the first `inputs` as fit, and how many those
    /// are. `None` if there are none, or the description has no tests.
    pub fn join_tests(&self, inputs: &[Vec<u8>]) -> Option<(Vec<u8>, usize)> {
        let (count, _) = self.tests()?;
        let mut tests = 0;
        let mut parts = Vec::new();
        for bytes in inputs {
            let (first_line, body) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
            tests += str::from_utf8(first_line)
                .ok()?
                .trim()
                .parse::<i128>()
                .ok()?;
            if tests > self.system.initial[count].hi {
                break;
            }
            parts.push((tests, body));
        }
        // A constraint over all tests, such as a bound on a sum, may allow only some of them.
        while let Some((tests, _)) = parts.last() {
            let mut bytes = format!("{tests}\n").into_bytes();
            parts.iter().for_each(|(_, body)| bytes.extend(*body));
            if self.validate(&bytes, Spacing::Strict).is_ok() {
                return Some((bytes, parts.len()));
            }
            parts.truncate(parts.len() / 2);
        }
        None
    }

    /// How many numbers and letters the largest test of a valid input has. `None` if the
    /// description has no tests.
    pub fn largest_test(&self, bytes: &[u8]) -> Option<usize> {
        let (_, scope) = self.tests()?;
        let model = self.model();
        let input = self.read(bytes).ok()?;
        let values_of = |test: usize| {
            let mut values = 0;
            for (var, column) in input.columns.iter().enumerate() {
                let own_scope = model.vars[var].scope;
                if own_scope == ROOT {
                    continue;
                }
                let rows = input.rows_under(model, own_scope, (scope, test));
                if model.is_text(var) {
                    values += rows.filter_map(|row| column.get(row)).sum::<i128>() as usize;
                } else {
                    values += rows.len();
                }
            }
            values
        };
        (0..input.rows(scope)).map(values_of).max()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn spec(count: &str, more: &str) -> Spec {
        let layout = format!("{count}\nrepeat {count}:\n  n\n  a[n]\n");
        let bounds = format!("1 <= {count} <= 10^4; 1 <= n <= 100; 1 <= a <= 10^9");
        Spec::parse(&format!("{layout}where\n  {bounds}\n  {more}\n")).unwrap()
    }

    #[test]
    fn packed_tests_are_many_tiny_and_varied() {
        let spec = spec("T", "");
        for seed in 0..5 {
            let bytes = spec.draw_many_tests(seed, 2000).unwrap();
            let lines = Vec::from_iter(str::from_utf8(&bytes).unwrap().lines());
            assert!((1990..=2000).contains(&lines[0].parse::<usize>().unwrap()));
            assert!(HashSet::<&&str>::from_iter(&lines).len() > 700);
            assert_eq!(spec.largest_test(&bytes), Some(9));
        }
    }

    #[test]
    fn a_bound_over_all_tests_is_kept() {
        let spec = spec("t", "sum n <= 500");
        let bytes = spec.draw_many_tests(0, 2000).unwrap();
        assert!(spec.validate(&bytes, Spacing::Strict).is_ok() && bytes.len() > 500);
    }

    #[test]
    fn other_lists_are_no_tests() {
        assert!(!spec("m", "").allows_many_tests());
        assert_eq!(spec("m", "").largest_test(b"1\n1\n5\n"), None);
    }
}
