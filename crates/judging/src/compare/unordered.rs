//! Compares the tokens or lines of two texts in any order, without holding them in memory.
//!
//! A first pass adds each item's hash to one of several sums. The hash has a random key, so no
//! output can be crafted to collide. If a sum differs, a second pass counts only the items of that
//! sum, to name one in the message.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::Range;

use super::{CompareOptions, message};
use crate::diff::Pair;
use crate::diff::scan::{Scanner, TokenSpacing, count_newlines, read_range};
use judge_exec::data::Data;

/// There is one sum for this many bytes of text, so that the second pass holds few items.
const BYTES_PER_SUM: u64 = 64 << 10;
/// Few enough sums to stay in the processor's cache.
const MOST_SUMS: u64 = 1 << 14;

/// How often an item occurs in one text, and where it last does.
#[derive(Default)]
struct Occurrences {
    count: u64,
    last: Range<u64>,
}

/// The occurrences of each item (a token or a line), by the item's hash.
type OccurrenceMap = HashMap<u64, Occurrences>;

/// `None` if the answer and the output hold the same items, or else a message that names one.
pub fn compare(texts: Pair<&Data>, options: &CompareOptions) -> io::Result<Option<String>> {
    let key = RandomState::new();
    let size = texts.answer.len().max(texts.output.len());
    let sum_count = (size / BYTES_PER_SUM).next_power_of_two().min(MOST_SUMS);
    let slot = |hash: u64| (hash & (sum_count - 1)) as usize;

    let sums = options.open(texts)?.try_map(|scanner| {
        let mut sums = vec![0u128; sum_count as usize];
        let add = |hash, _| sums[slot(hash)] += u128::from(hash);
        for_each_item(scanner, options.spacing, &key, add).map(|()| sums)
    })?;
    let Some(uneven) = (0..sums.answer.len()).find(|&at| sums.answer[at] != sums.output[at]) else {
        return Ok(None);
    };

    let occurrences = options.open(texts)?.try_map(|scanner| {
        let mut occurrences = OccurrenceMap::new();
        let note = |hash, range| {
            if slot(hash) == uneven {
                let seen = occurrences.entry(hash).or_default();
                seen.count += 1;
                seen.last = range;
            }
        };
        for_each_item(scanner, options.spacing, &key, note).map(|()| occurrences)
    })?;
    describe(texts, occurrences.as_ref()).map(Some)
}

/// Calls `visit` with the hash and byte range of each token, or for `BY_LINE`, each non-blank line.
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

fn describe(texts: Pair<&Data>, occurrences: Pair<&OccurrenceMap>) -> io::Result<String> {
    let differing = match surplus(occurrences.output, occurrences.answer) {
        Some(extra) => Some((texts.output, "output", extra)),
        None => surplus(occurrences.answer, occurrences.output)
            .map(|lost| (texts.answer, "answer", lost)),
    };
    let Some((text, side, (hash, Occurrences { last, .. }))) = differing else {
        return Err(io::Error::other("it changed while it was compared"));
    };
    let quoted_end = last.end.min(last.start + message::QUOTED as u64 + 1);
    let item = message::name(&read_range(text, last.start..quoted_end)?, 0);
    let line = count_newlines(text, 0..last.start)? + 1;
    let Pair { answer, output } = occurrences.map(|side| count(side, hash));
    Ok(format!(
        "{item} (line {line} of the {side}): expected {answer} of it, found {output}"
    ))
}

/// Of the items that `these` hold more often than `those`, the one that is last seen earliest.
fn surplus<'a>(
    these: &'a OccurrenceMap,
    those: &OccurrenceMap,
) -> Option<(&'a u64, &'a Occurrences)> {
    (these.iter())
        .filter(|(hash, seen)| seen.count > count(those, hash))
        .min_by_key(|(_, seen)| seen.last.start)
}

fn count(occurrences: &OccurrenceMap, hash: &u64) -> u64 {
    occurrences.get(hash).map_or(0, |seen| seen.count)
}
