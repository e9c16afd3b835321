//! Arrays that make a common hash table or sort take quadratic time.

use std::collections::HashSet;

use crate::rng::Rng;
use crate::solve::interval::Interval;

/// The sizes through which libstdc++'s `unordered_map` grows. It keeps one until it has more keys
/// than that, and puts an integer in the bucket of its remainder.
const BUCKET_COUNTS: [i128; 18] = [
    1, 13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10_273, 20_753, 42_043, 85_229, 172_933,
    351_061, 712_697, 1_447_153,
];

const SMALLEST_DICT: i128 = 8;

/// Keys for one size of an `unordered_map`.
pub struct CollidingKeys {
    /// The multiples of the size, which share a bucket.
    multiples: Vec<i128>,
    /// Other keys. The first `growing` bring the table to that size, and any more end the array.
    others: Vec<i128>,
    growing: usize,
}

/// Chooses the size at which `length` insertions and lookups walk past the most keys.
pub fn unordered_map_keys(
    domain: Interval,
    length: usize,
    distinct: bool,
) -> Option<CollidingKeys> {
    let (domain, length) = (domain.meet(Interval::at_least(0)), length as i128);
    (!domain.is_empty()).then_some(())?;
    let options = BUCKET_COUNTS.windows(2).map(|pair| {
        let (before, size) = (pair[0], pair[1]);
        let colliding = (domain.size() / size).min(size).min(length);
        let growing = (before + 1 - colliding).max(0);
        let lookups = if distinct {
            0
        } else {
            length - growing - colliding
        };
        let colliding = colliding.min(length - growing);
        // Keys that come before the table has grown are spread over its earlier buckets.
        let inserted = (colliding.pow(2) - (before - growing).pow(2)) / 2;
        let steps = (length > before).then_some(inserted + lookups.max(0) * colliding / 2);
        (steps, size, colliding, growing)
    });
    let (steps, size, colliding, growing) = options.max()?;
    steps.filter(|&steps| steps > 0)?;
    let first = (domain.lo + size - 1) / size * size;
    let needed = if distinct {
        length - colliding
    } else {
        growing
    };
    let others = (domain.lo..=domain.hi).filter(|key| key % size != 0);
    Some(CollidingKeys {
        multiples: (0..colliding).map(|at| first + at * size).collect(),
        others: others.take(needed as usize).collect(),
        growing: growing as usize,
    })
}

impl CollidingKeys {
    /// Each key once, and then colliding ones again.
    pub fn values(&self, length: usize, rng: &mut Rng) -> Vec<i128> {
        let (before, after) = self.others.split_at(self.growing.min(self.others.len()));
        let mut values = [before, &self.multiples, after].concat();
        values.resize_with(length, || rng.pick(&self.multiples));
        values
    }
}

/// Fills the slots that CPython's `dict` probes for one key, and then repeats that key.
pub fn dict_keys(domain: Interval, length: usize) -> Option<Vec<i128>> {
    let domain = domain.meet(Interval::new(0, u32::MAX.into()));
    (!domain.is_empty()).then_some(())?;
    // A table keeps its size, a power of two, while it is from one to two thirds full.
    let most_slots = (domain.size() - 1).min(3 * (length as i128 / 2) - 1);
    let slots: i128 = 1 << (most_slots >= SMALLEST_DICT).then(|| most_slots.ilog2())?;
    let count = (2 * slots / 3 - 1).min(length as i128 / 2) as usize;
    let key = domain.lo;
    let (mut slot, mut perturb) = (key % slots, key);
    let (mut values, mut taken) = (Vec::new(), HashSet::new());
    while values.len() < count {
        if taken.insert(slot) {
            values.push(key + 1 + (slot - key - 1).rem_euclid(slots));
        }
        perturb >>= 5;
        slot = (5 * slot + 1 + perturb) % slots;
    }
    values.resize(length, key);
    Some(values)
}

/// Distinct values, if there are enough, in an order that defeats one way to choose a pivot.
/// The first and the last element are defeated by `sorted`.
pub fn quicksort_order(domain: Interval, length: usize, variant: u64) -> Vec<i128> {
    let mut ranks = Vec::from_iter(0..length);
    match variant % 3 {
        // The middle element, with the parts exchanged in place.
        0 => (2..length).for_each(|at| ranks.swap(at, at / 2)),
        // The middle element, with the parts copied in order.
        1 => {
            let (even, odd) = (ranks.iter().step_by(2), ranks.iter().skip(1).step_by(2));
            ranks = even.chain(odd.rev()).copied().collect();
        }
        // The median of the first, middle and last, by Musser's sequence.
        _ => {
            let half = length / 4 * 2;
            for at in 0..half {
                ranks[at] = if at % 2 == 0 { at } else { half + at - 1 };
                ranks[half + at] = 2 * at + 1;
            }
        }
    }
    let (first, count) = (
        domain
            .nearest(1)
            .min(domain.hi - length as i128 + 1)
            .max(domain.lo),
        length as i128,
    );
    let value = |rank: usize| first + rank as i128 * domain.size().min(count) / count;
    ranks.into_iter().map(value).collect()
}
