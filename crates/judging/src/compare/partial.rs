//! Compares only what all right outputs share, for a problem with several right answers and no
//! checker. That is their *claims*, such as `NO` or `-1`, and perhaps an optimum that comes first.
//!
//! Solutions differ in length, so nothing tells where one test's output ends. Each text is therefore
//! read as a sequence of claims, with one item for all that lies between two of them.

use std::io;

use super::numbers::real;
use super::{CompareOptions, message};
use crate::diff::Pair;
use crate::diff::scan::{Scanner, TokenSpacing};
use judge_exec::data::Data;
use judge_spec::guess::output::Common;

#[derive(PartialEq)]
enum Item<'a> {
    Claim(&'a str),
    Solution,
    End,
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    claims: &'a [String],
    ignore_case: bool,
    line: u64,
    in_solution: bool,
    /// The first number that is no claim.
    first_number: Option<Vec<u8>>,
}

/// `None` if the texts agree in what is `common`, or else a message.
pub fn compare(
    texts: Pair<&Data>,
    common: &Common,
    options: &CompareOptions,
) -> io::Result<Option<String>> {
    let mut readers = texts.try_map(Scanner::new)?.map(|scanner| Reader {
        scanner,
        claims: &common.claims,
        ignore_case: options.ignore_case,
        line: 0,
        in_solution: false,
        first_number: None,
    });
    loop {
        let expected = readers.answer.next_item()?;
        let found = readers.output.next_item()?;
        if expected != found {
            let line = readers.output.line;
            return Ok(Some(format!(
                "line {line}: expected {}, found {}",
                expected.name(),
                found.name()
            )));
        }
        if expected == Item::End {
            break;
        }
    }
    let Some(expected) = readers.answer.first_number.filter(|_| common.optimum) else {
        return Ok(None);
    };
    let found = readers.output.first_number.unwrap_or_default();
    if expected == found
        || options
            .tolerance
            .is_some_and(|it| it.accepts(&expected, &found))
    {
        return Ok(None);
    }
    let [expected, found] = [expected, found].map(|it| message::name(&it, 0));
    Ok(Some(format!(
        "expected the optimum {expected}, found {found}"
    )))
}

impl Item<'_> {
    fn name(&self) -> String {
        match self {
            Self::Claim(claim) => format!("`{claim}`"),
            Self::Solution => "a solution".to_owned(),
            Self::End => "the end".to_owned(),
        }
    }
}

impl<'a> Reader<'a> {
    fn next_item(&mut self) -> io::Result<Item<'a>> {
        while let Some(words) = self.next_line()? {
            // A label such as `Case #1:` is the same in every output.
            let label = words.iter().position(|it| it.ends_with(b":"));
            let words = &words[label.map_or(0, |at| at + 1)..];
            let claim = self.claim(words);
            if self.first_number.is_none() {
                let mut values = words.iter().skip(usize::from(claim.is_some()));
                self.first_number = values.find(|it| real(it).is_some()).cloned();
            }
            if let Some(claim) = claim {
                self.in_solution = false;
                return Ok(Item::Claim(claim));
            }
            // With both YES and NO, each test has a claim, and the solution after it may be empty.
            if !words.is_empty() && !self.in_solution && self.claims.len() < 2 {
                self.in_solution = true;
                return Ok(Item::Solution);
            }
        }
        Ok(Item::End)
    }

    /// The claim that a line makes. A number is one only if it stands alone.
    fn claim(&self, words: &[Vec<u8>]) -> Option<&'a str> {
        let first = words.first()?;
        let claim = self.claims.iter().find(|claim| {
            claim.as_bytes() == first
                || self.ignore_case && first.eq_ignore_ascii_case(claim.as_bytes())
        })?;
        (words.len() == 1 || real(first).is_none()).then_some(claim)
    }

    /// The first few words of the next line, or `None` at the end of the text.
    fn next_line(&mut self) -> io::Result<Option<Vec<Vec<u8>>>> {
        /// Enough for a label of three words, a claim and a number.
        const KEPT_WORDS: usize = 5;
        let mut words = Vec::new();
        self.line += 1;
        loop {
            match self.scanner.next_token(TokenSpacing::BY_LINE)?.head() {
                [] if words.is_empty() => return Ok(None),
                [] | [b'\n'] => return Ok(Some(words)),
                word if words.len() < KEPT_WORDS => words.push(word.to_vec()),
                _ => {}
            }
        }
    }
}
