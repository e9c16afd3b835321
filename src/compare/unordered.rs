//! Compares multisets of tokens or lines without holding them.
//!
//! Each item adds its hash to one of a few sums. The key is random, so no output can be crafted to
//! collide. Only the items of one sum that differs are then counted, to name a culprit.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::Range;

use super::{Rules, message};
use crate::data::Data;
use crate::diff::Pair;
use crate::diff::scan::{Scanner, TokenSpacing, count_newlines, read_range};

/// Enough sums that one holds few items, and few enough to stay in the processor's cache.
const BYTES_PER_SUM: u64 = 64 << 10;
const MOST_SUMS: u64 = 1 << 14;

/// How often an item occurs in one text, and where it last does.
#[derive(Default)]
struct Tally {
    count: u64,
    last: Range<u64>,
}

/// By the item's hash.
type Tallies = HashMap<u64, Tally>;

pub fn compare(texts: Pair<&Data>, rules: &Rules) -> io::Result<Option<String>> {
    let key = RandomState::new();
    let size = texts.answer.len().max(texts.output.len());
    let sum_count = (size / BYTES_PER_SUM).next_power_of_two().min(MOST_SUMS);
    let slot = |hash: u64| (hash & (sum_count - 1)) as usize;

    let sums = rules.open(texts)?.try_map(|scanner| {
        let mut sums = vec![0u128; sum_count as usize];
        let add = |hash, _| sums[slot(hash)] += u128::from(hash);
        for_each_item(scanner, rules.spacing, &key, add).map(|()| sums)
    })?;
    let Some(uneven) = (0..sums.answer.len()).find(|&at| sums.answer[at] != sums.output[at]) else {
        return Ok(None);
    };

    let tallies = rules.open(texts)?.try_map(|scanner| {
        let mut tallies = Tallies::new();
        let note = |hash, range| {
            if slot(hash) == uneven {
                let tally = tallies.entry(hash).or_default();
                tally.count += 1;
                tally.last = range;
            }
        };
        for_each_item(scanner, rules.spacing, &key, note).map(|()| tallies)
    })?;
    describe(texts, tallies.as_ref()).map(Some)
}

/// Visits the hash and the place of each token or, if the spacing has lines, each line with any.
fn for_each_item(
    mut scanner: Scanner,
    spacing: TokenSpacing,
    key: &RandomState,
    mut visit: impl FnMut(u64, Range<u64>),
) -> io::Result<()> {
    let mut item: Option<(u64, Range<u64>)> = None;
    loop {
        scanner.next_token(spacing)?;
        let token = &scanner.token;
        let ends_line = matches!(token.head(), [] | [b'\n']);
        if !ends_line {
            item = Some(match item {
                None => (key.hash_one(token), token.start..scanner.offset()),
                Some((hash, range)) => (key.hash_one((hash, token)), range.start..scanner.offset()),
            });
        }
        if (ends_line || spacing != TokenSpacing::BY_LINE)
            && let Some((hash, range)) = item.take()
        {
            visit(hash, range);
        }
        if token.is_end() {
            return Ok(());
        }
    }
}

fn describe(texts: Pair<&Data>, tallies: Pair<&Tallies>) -> io::Result<String> {
    let culprit = match surplus(tallies.output, tallies.answer) {
        Some(extra) => Some((texts.output, "output", extra)),
        None => surplus(tallies.answer, tallies.output).map(|lost| (texts.answer, "answer", lost)),
    };
    let Some((text, side, (hash, Tally { last, .. }))) = culprit else {
        return Err(io::Error::other("it changed while it was compared"));
    };
    let quoted_end = last.end.min(last.start + message::QUOTED as u64 + 1);
    let item = message::name(&read_range(text, last.start..quoted_end)?, 0);
    let line = count_newlines(text, 0..last.start)? + 1;
    let Pair { answer, output } = tallies.map(|side| count(side, hash));
    Ok(format!(
        "{item} (line {line} of the {side}): expected {answer} of it, found {output}"
    ))
}

/// The earliest item that `these` hold more often than `those`.
fn surplus<'a>(these: &'a Tallies, those: &Tallies) -> Option<(&'a u64, &'a Tally)> {
    (these.iter())
        .filter(|(hash, tally)| tally.count > count(those, hash))
        .min_by_key(|(_, tally)| tally.last.start)
}

fn count(tallies: &Tallies, hash: &u64) -> u64 {
    tallies.get(hash).map_or(0, |tally| tally.count)
}
