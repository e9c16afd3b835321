//! Arrays that make a common hash table or sort take quadratic time.
//!
//! Each function gives `column.length` values for one array, within the interval `column.domain`,
//! or `None` if the array is too short or the interval too narrow.

use std::collections::HashSet;

use crate::draw::context::{Column, Context};
use crate::solve::interval::Interval;

/// The sizes through which libstdc++'s `unordered_map` grows. It keeps one until it has more keys
/// than that, and puts an integer in the bucket of its remainder.
const BUCKET_COUNTS: [i128; 18] = [
    1, 13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10_273, 20_753, 42_043, 85_229, 172_933,
    351_061, 712_697, 1_447_153,
];
/// The slots of an empty `dict` in CPython.
const SMALLEST_DICT: i128 = 8;

/// Some keys that grow an `unordered_map` to one size, and then multiples of that size, which share
/// a bucket. It picks the size at which the insertions and lookups walk past the most keys.
pub fn unordered_map_keys(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    let domain = column.domain.meet(Interval::at_least(0));
    let length = column.length as i128;
    let reachable = BUCKET_COUNTS.array_windows().filter(|it| length > it[0]);
    // The table grows from `before` to `size` buckets at `before + 1` keys. The array has `growing`
    // keys that only help to get there, `colliding` multiples of `size`, and then `lookups`, which
    // repeat those multiples.
    let options = reachable.map(|&[before, size]| {
        let multiples = (domain.size() / size).min(size).min(length);
        let growing = (before + 1 - multiples).max(0);
        let colliding = multiples.min(length - growing);
        let lookups = if column.is_distinct {
            0
        } else {
            length - growing - colliding
        };
        // Keys that come before the table has grown are spread over its earlier buckets.
        let insertions = (colliding.pow(2) - (before - growing).pow(2)) / 2;
        (
            insertions + lookups * colliding / 2,
            size,
            colliding,
            growing,
        )
    });
    let (_, size, colliding, growing) = options.max().filter(|&(steps, ..)| steps > 0)?;
    let first = (domain.lo + size - 1) / size * size;
    let multiples = Vec::from_iter((0..colliding).map(|at| first + at * size));
    let mut others = (domain.lo..=domain.hi).filter(|key| key % size != 0);
    let mut keys = Vec::from_iter(others.by_ref().take(growing as usize));
    keys.extend(&multiples);
    if column.is_distinct {
        keys.extend(others.take(column.length - keys.len()));
    }
    keys.resize_with(column.length, || cx.rng.pick(&multiples));
    Some(keys)
}

/// Fills the slots that CPython's `dict` probes for one key, and then repeats that key.
pub fn dict_keys(_: &mut Context, column: Column) -> Option<Vec<i128>> {
    let domain = column.domain.meet(Interval::new(0, u32::MAX.into()));
    let half = column.length as i128 / 2;
    // A table keeps its size, a power of two, while it is between 1/3 and 2/3 full.
    let most_slots = (domain.size() - 1).min(3 * half - 1);
    if most_slots < SMALLEST_DICT {
        return None;
    }
    let slots: i128 = 1 << most_slots.ilog2();
    let blockers = (2 * slots / 3 - 1).min(half) as usize;
    let key = domain.lo;
    let (mut slot, mut perturb) = (key % slots, key);
    let (mut keys, mut taken) = (Vec::new(), HashSet::new());
    while keys.len() < blockers {
        if taken.insert(slot) {
            // The least number above the key whose own slot this is.
            keys.push(key + 1 + (slot - key - 1).rem_euclid(slots));
        }
        // This is how CPython finds the next slot to probe.
        perturb >>= 5;
        slot = (5 * slot + 1 + perturb) % slots;
    }
    keys.resize(column.length, key);
    Some(keys)
}

/// Distinct values, if there are enough, in an order that defeats one way to choose a pivot. The
/// strategy `sorted` already defeats the first or the last element as the pivot.
pub fn quicksort_order(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    let Column { domain, length, .. } = column;
    let mut ranks = Vec::from_iter(0..length);
    match cx.variant % 3 {
        // The middle element, with the parts exchanged in place.
        0 => (2..length).for_each(|at| ranks.swap(at, at / 2)),
        // The middle element, with the parts copied in order.
        1 => ranks = ((0..length).step_by(2).chain((1..length).step_by(2).rev())).collect(),
        // The median of the first, middle and last, by Musser's sequence.
        _ => {
            let half = length / 4 * 2;
            for at in 0..half {
                ranks[at] = if at % 2 == 0 { at } else { half + at - 1 };
                ranks[half + at] = 2 * at + 1;
            }
        }
    }
    let count = domain.size().min(length as i128);
    let first = domain.nearest(1).min(domain.hi - count + 1);
    let value = |rank: usize| first + rank as i128 * count / length as i128;
    Some(ranks.into_iter().map(value).collect())
}
