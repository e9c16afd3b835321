//! Makes new inputs for a search by changing those in the *corpus*: the inputs that were kept
//! because a *feedback*, such as branch coverage, saw something new in their runs.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::Turn;
use super::stream::stream;
use crate::candidate::read;
use crate::feedback::{Aim, SignalKind, answer::ANSWER, loops::LOOPS, work::WORK};
use crate::size::Numbers;
use crate::{Candidate, Dictionary, Domain};
use judge_exec::data::Data;
use judge_exec::error::Result;
use judge_exec::process::Cancel;
use judge_spec::{Changes, MutationHints};

/// Makes new inputs from known ones. Each method gives `None` if no valid input comes of it.
pub struct Mutator<'a> {
    pub domain: &'a Domain<'a>,
    pub dictionary: &'a Dictionary,
    pub seed: u64,
}

impl Mutator<'_> {
    /// Mutates an input of the corpus that is promising for `aim`. It tries again while the result
    /// has longer numbers than `numbers` allows, up to a limit.
    pub fn child(&self, turn: Turn, aim: Aim, numbers: Numbers) -> Result<Option<Candidate>> {
        let corpus = turn.corpus;
        let rng = &mut stream(self.seed, turn.label, turn.number);
        let Some(mut parent) = corpus.promising(aim, rng) else {
            return Ok(None);
        };
        let other = corpus.promising(aim, rng).map(|it| it.candidate);
        // If the parent was kept for a comparison, suggest making its two operands equal.
        let replacements = match parent.kind {
            SignalKind::Operands(a, b) => vec![(a.into(), b.into()), (b.into(), a.into())],
            _ => Vec::new(),
        };
        // A loop's score is its iterations per value of the input, so a shorter input can raise it.
        let is_for_a_loop = parent.feedback.name == LOOPS.name;
        let hints = MutationHints {
            other: Some(&read(&other.unwrap_or(parent.candidate).input)?),
            numbers: &self.dictionary.numbers,
            in_order: &self.dictionary.in_order,
            words: &self.dictionary.words,
            replacements: &replacements,
            changes: if is_for_a_loop {
                Changes::Shortening
            } else {
                Changes::Any
            },
        };
        let mut child = self.changed(&parent.candidate.input, hints, rng)?;
        let mut tries = 0;
        while child.as_ref().is_some_and(|it| numbers.refuses(it, tries)) {
            parent = corpus.promising(aim, rng).unwrap_or(parent);
            child = self.changed(&parent.candidate.input, hints, rng)?;
            tries += 1;
        }
        let origin = format!("a change to an input that {}", parent.feedback.reason);
        let child = self.admit(child, &origin, turn.cancel)?;
        let made_by = parent.lineage;
        Ok(child.map(|it| Candidate { made_by, ..it }))
    }

    /// Enlarges an input of the corpus to full size, keeping its pattern. Two turns in three take
    /// an input that needs much work, and the third takes one with a rare answer.
    pub fn scaled_up(&self, turn: Turn) -> Result<Option<Candidate>> {
        let rng = &mut stream(self.seed, turn.label, turn.number);
        let is_for_work = turn.number % 3 < 2 && !turn.corpus.ranked(&WORK).is_empty();
        let feedback = if is_for_work { &WORK } else { &ANSWER };
        let Some(&parent) = turn.corpus.ranked(feedback).choose(rng) else {
            return Ok(None);
        };
        let origin = format!("scaling up an input that {}", feedback.reason);
        let large = self.at_full_size(parent, rng.random(), turn.cancel)?;
        Ok(large.map(|it| Candidate { origin, ..it }))
    }

    pub fn at_full_size(
        &self,
        small: &Candidate,
        seed: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let Some(spec) = self.domain.spec() else {
            return Ok(None);
        };
        let large = spec.scale_up(&read(&small.input)?, seed, cancel);
        self.admit(large, "scaling up a small input", cancel)
    }

    fn changed(
        &self,
        parent: &Data,
        hints: MutationHints,
        rng: &mut ChaCha8Rng,
    ) -> Result<Option<Vec<u8>>> {
        Ok(match self.domain.spec() {
            Some(spec) => spec.mutate(&read(parent)?, rng.random(), &hints),
            None if self.domain.has_validators() => with_a_token_changed(&read(parent)?, rng),
            None => None,
        })
    }

    fn admit(
        &self,
        made: Option<Vec<u8>>,
        origin: &str,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        match made {
            Some(bytes) => self.domain.admit(Candidate::new(bytes, origin), cancel),
            None => Ok(None),
        }
    }
}

/// Mutates an input that has no description: one token becomes another, or a related number.
fn with_a_token_changed(input: &[u8], rng: &mut ChaCha8Rng) -> Option<Vec<u8>> {
    let mut pieces = Vec::from_iter(input.split_inclusive(u8::is_ascii_whitespace));
    let other = pieces.choose(rng)?.trim_ascii();
    let place = rng.random_range(0..pieces.len());
    let (token, blank) = pieces[place].split_at(pieces[place].trim_ascii_end().len());
    let changed = match String::from_utf8_lossy(token)
        .parse::<i64>()
        .map(i128::from)
    {
        Ok(n) if rng.random_ratio(3, 4) => {
            let power = 10i128.pow(rng.random_range(0..=18));
            let nearby = [0, 1, n - 1, n + 1, n / 2, n * 2, -n, power];
            [nearby.choose(rng)?.to_string().as_bytes(), blank].concat()
        }
        _ => [other, blank].concat(),
    };
    pieces[place] = &changed;
    Some(pieces.concat()).filter(|child| child != input)
}
