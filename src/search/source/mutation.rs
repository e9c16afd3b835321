//! Small changes to known inputs.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::data::Data;
use crate::error::{Context, Result};
use crate::exec::Cancel;
use crate::search::{Candidate, Domain};

/// A valid input that differs a little from `parent`, if one comes of this seed.
pub fn mutate(
    domain: &Domain,
    parent: &Data,
    seed: u64,
    cancel: Cancel,
) -> Result<Option<Candidate>> {
    let bytes = parent.to_vec().context("cannot read an input")?;
    let child = match domain.spec() {
        Some(spec) => spec.mutate(&bytes, seed, &Default::default()),
        None if domain.has_validators() => {
            with_a_token_changed(&bytes, &mut ChaCha8Rng::seed_from_u64(seed))
        }
        None => None,
    };
    child.map_or(Ok(None), |child| {
        domain.admit(Candidate::new(child, "a change to a known input"), cancel)
    })
}

/// For inputs whose form only a validator knows: one token becomes another, or a nearby number.
fn with_a_token_changed(input: &[u8], rng: &mut ChaCha8Rng) -> Option<Vec<u8>> {
    let mut pieces = Vec::from_iter(input.split_inclusive(u8::is_ascii_whitespace));
    let other = pieces.choose(rng)?.trim_ascii();
    let place = rng.random_range(0..pieces.len());
    let (token, blank) = pieces[place].split_at(pieces[place].trim_ascii_end().len());
    let number = str::from_utf8(token)
        .ok()
        .and_then(|it| it.parse::<i64>().ok());
    let changed = match number.map(i128::from).filter(|_| rng.random_ratio(3, 4)) {
        Some(n) => {
            let power = 10i128.pow(rng.random_range(0..=18));
            let nearby = [0, 1, n - 1, n + 1, n / 2, n * 2, -n, power];
            [nearby.choose(rng)?.to_string().as_bytes(), blank].concat()
        }
        None => [other, blank].concat(),
    };
    pieces[place] = &changed;
    Some(pieces.concat()).filter(|child| child != input)
}
