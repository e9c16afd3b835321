//! Packs the tests of tiny inputs into one, where an input holds many tests.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::ranked;
use super::pool::{Entry, Feature, Pool};
use super::suspects::Suspects;
use crate::Candidate;
use crate::candidate::read;
use judge_exec::error::Result;
use judge_exec::process::{NEVER, Start};

/// The most tiny inputs that are packed together, and the most bytes in one.
const MOST_PACKED: usize = 2000;
const TINY: u64 = 400;

/// Adds entries that hold the tests of the best tiny ones.
pub fn pack_tests(pool: &mut Pool, suspects: &Suspects) -> Result<()> {
    let Some(spec) = pool.explorer.domain.spec().filter(|it| it.has_tests()) else {
        return Ok(());
    };
    let is_tiny = |it: &Entry| !it.is_in_suite && !it.is_large && it.input().len() <= TINY;
    let tiny = (0..pool.entries.len()).filter(|&at| is_tiny(&pool.entries[at]));
    let mut order = ranked(pool, tiny.collect());
    let is_catch = |it: &Feature| matches!(it, Feature::Catch(_));
    order.sort_by_key(|&at| !pool.entries[at].features.iter().any(is_catch));
    let mut by_groups = BTreeMap::<_, Vec<_>>::new();
    for at in order.into_iter().take(MOST_PACKED) {
        let groups = pool.entries[at].groups.clone();
        by_groups.entry(groups).or_default().push(at);
    }
    for members in by_groups.into_values() {
        let inputs = members.iter().map(|&at| read(pool.entries[at].input()));
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
        let mut start = 0;
        while let Some((bytes, count)) = spec.join_tests(&inputs[start..]) {
            let parts = &members[start..][..count];
            let parts = Vec::from_iter(parts.iter().map(|&at| &pool.entries[at]));
            start += count;
            let packed = Candidate::new(bytes, format!("the tests of {count} small inputs"));
            if count > 1
                && let Some(packed) = pool.explorer.domain.admit(packed, NEVER)?
                && let Some(observed) = pool.explorer.observe(&packed, None, NEVER)?
                && let Some(mut entry) = pool.new_entry(&packed, &observed)?
            {
                let harness = &pool.context.harness;
                for feature in BTreeSet::from_iter(parts.iter().flat_map(|it| &it.features)) {
                    let is_kept = match *feature {
                        Feature::Catch(it) => {
                            suspects.list[it].fails(harness, &entry, Start::Warm)?
                        }
                        Feature::Bound(_) => false,
                        _ => true,
                    };
                    entry.features.extend(is_kept.then_some(*feature));
                }
                entry.values.extend(parts.iter().flat_map(|it| &it.values));
                pool.entries.push(entry);
            }
        }
    }
    Ok(())
}
