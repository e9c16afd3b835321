//! Keeps the cases of a problem's rules from repeating an input. A repeat tests nothing new, and
//! counts twice where each case has a share of the score.
//!
//! Only a case that has just been drawn may change. The user's files, a generator's cases and
//! pinned cases keep their inputs, and a repeat among them gets a warning.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use super::inputs::{Inputs, Made};
use crate::problem::{Case, InputSource};
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::interrupted;

/// The most draws for one case, and the most bytes that they may have together.
const MOST_DRAWS: u64 = 200;
const MOST_BYTES: u64 = 64 << 20;
/// A rule has run out of inputs once this many of its cases in a row have found no new one.
const MOST_FAILURES: usize = 4;
/// The most cases that a warning names.
const REPEATS_NAMED: usize = 12;

type Digest = blake3::Hash;

/// Draws each new case again while another case has its input. It goes in the order of the suite,
/// so that the result does not depend on the number of jobs. Returns each input's digest.
pub fn replace(inputs: &Inputs, cases: &mut [(&Case, Made)]) -> Result<Vec<Digest>> {
    let digests = cases.par_iter().map(|(_, made)| digest(&made.input));
    let mut digests = digests.collect::<Result<Vec<_>>>()?;
    let fixed = cases.iter().zip(&digests).filter(|(it, _)| !it.1.is_new);
    let mut taken: HashSet<Digest> = fixed.map(|(_, &digest)| digest).collect();
    let mut failures_of_rule: HashMap<usize, usize> = HashMap::new();
    for ((case, made), digest) in cases.iter_mut().zip(&mut digests) {
        let InputSource::Drawn { rule, .. } = case.input else {
            continue;
        };
        if !made.is_new || taken.insert(*digest) {
            continue;
        }
        let failures = failures_of_rule.entry(rule).or_default();
        if *failures < MOST_FAILURES
            && let Some(other) = other_input(inputs, case, &taken)?
        {
            (*made, *digest) = other;
            taken.insert(*digest);
            *failures = 0;
        } else {
            *failures += 1;
        }
    }
    Ok(digests)
}

/// An input for `case` that is not `taken`, if one is found.
fn other_input(
    inputs: &Inputs,
    case: &Case,
    taken: &HashSet<Digest>,
) -> Result<Option<(Made, Digest)>> {
    let mut bytes = 0;
    for repeats in 1..=MOST_DRAWS {
        let made = match inputs.draw_again(case, repeats) {
            Err(error) if interrupted() => return Err(error),
            // The case has a legal input already, so an error only ends the search for another.
            Ok(None) | Err(_) => break,
            Ok(Some(made)) => made,
        };
        let digest = digest(&made.input)?;
        if !taken.contains(&digest) {
            return Ok(Some((made, digest)));
        }
        bytes += made.input.len();
        if bytes > MOST_BYTES {
            break;
        }
    }
    Ok(None)
}

fn digest(input: &Data) -> Result<Digest> {
    input.digest().context("cannot read an input")
}

/// Warns once for each rule that has cases with the input of an earlier case.
pub fn warn<'a>(harness: &Harness, cases: impl Iterator<Item = (&'a Case, Digest)>) {
    let mut firsts: HashMap<Digest, &Case> = HashMap::new();
    let mut repeats_of_rule: BTreeMap<usize, Vec<(&Case, &Case)>> = BTreeMap::new();
    for (case, digest) in cases {
        let first = *firsts.entry(digest).or_insert(case);
        if let InputSource::Drawn { rule, .. } | InputSource::Printed { rule, .. } = case.input
            && first.name != case.name
        {
            repeats_of_rule.entry(rule).or_default().push((case, first));
        }
    }
    let problem = harness.problem;
    for (rule, repeats) in repeats_of_rule {
        let named = repeats.iter().take(REPEATS_NAMED);
        let pairs = named.map(|(case, first)| format!("{} = {}", case.name, first.name));
        let mut list = Vec::from_iter(pairs).join(", ");
        if repeats.len() > REPEATS_NAMED {
            list += &format!(" and {} more", repeats.len() - REPEATS_NAMED);
        }
        let help = match repeats[0].0.input {
            InputSource::Drawn { .. } => {
                "lower its `count`, or loosen its `where`, `size` or `strategy`; \
                pinned cases stay as they are until `judge gen --redraw`"
            }
            _ => "does its generator get `{seed}`, and use it?",
        };
        let message = format!(
            "{}: rule `{}` gives too few different inputs: {list}",
            problem.name, problem.rules[rule].name
        );
        harness.engine.warn(&Error::new(message).help(help));
    }
}
