//! Inputs made from those in the corpus.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::feedback::{Aim, SignalKind, answer::ANSWER, cost::COST, loops::LOOPS};
use crate::size::Numbers;
use crate::{Candidate, Corpus, Dictionary, Domain};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::process::Cancel;
use judge_spec::{Changes, MutationHints};

/// Makes new inputs from known ones.
pub struct InputMutator<'a> {
    pub domain: &'a Domain<'a>,
    pub dictionary: Dictionary,
    pub seed: u64,
}

impl InputMutator<'_> {
    fn rng(&self, turn: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(turn);
        rng
    }

    /// A valid input that differs a little from `parent`, if one comes of this turn.
    pub fn neighbour(
        &self,
        parent: &Data,
        changes: Changes,
        turn: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let hints = MutationHints {
            changes,
            ..MutationHints::default()
        };
        let child = self.changed(parent, hints, &mut self.rng(turn))?;
        self.admit(
            child.map(|it| Candidate::new(it, "a change to a known input")),
            cancel,
        )
    }

    /// A change to a promising input of the corpus.
    pub fn child(
        &self,
        corpus: &Corpus,
        (aim, numbers): (Aim, Numbers),
        turn: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let rng = &mut self.rng(turn ^ (aim as u64) << 60 ^ (numbers as u64) << 59);
        let (Some(mut parent), Some(other)) =
            (corpus.promising(aim, rng), corpus.promising(aim, rng))
        else {
            return Ok(None);
        };
        let replacements = match parent.kind {
            SignalKind::Operands(a, b) => vec![(a.into(), b.into()), (b.into(), a.into())],
            _ => Vec::new(),
        };
        let hints = MutationHints {
            other: Some(&read(&other.candidate.input)?),
            numbers: &self.dictionary.numbers,
            in_order: &self.dictionary.in_order,
            words: &self.dictionary.words,
            replacements: &replacements,
            changes: match std::ptr::eq(parent.feedback, &LOOPS) {
                true => Changes::Shortening,
                false => Changes::Any,
            },
        };
        let (mut child, mut tries) = (self.changed(&parent.candidate.input, hints, rng)?, 0);
        while child.as_ref().is_some_and(|it| numbers.refuses(it, tries)) {
            parent = corpus.promising(aim, rng).unwrap_or(parent);
            (child, tries) = (
                self.changed(&parent.candidate.input, hints, rng)?,
                tries + 1,
            );
        }
        let child = child.map(|child| Candidate {
            made_by: parent.lineage,
            ..Candidate::new(
                child,
                format!("a change to an input that {}", parent.feedback.reason),
            )
        });
        self.admit(child, cancel)
    }

    /// The pattern of a small input at full size. Two in three are costly, and the third has a rare answer.
    pub fn scaled_up(
        &self,
        corpus: &Corpus,
        turn: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let rng = &mut self.rng(!turn);
        let is_costly = turn % 3 < 2 && !corpus.ranked(&COST).is_empty();
        let feedback = if is_costly { &COST } else { &ANSWER };
        let Some(&parent) = corpus.ranked(feedback).choose(rng) else {
            return Ok(None);
        };
        let origin = format!("scaling up an input that {}", feedback.reason);
        let large = self.at_full_size(parent, rng.random(), cancel)?;
        Ok(large.map(|it| Candidate { origin, ..it }))
    }

    pub fn at_full_size(
        &self,
        small: &Candidate,
        seed: u64,
        cancel: Cancel,
    ) -> Result<Option<Candidate>> {
        let bytes = read(&small.input)?;
        let large = self
            .domain
            .spec()
            .and_then(|spec| spec.scale_up(&bytes, seed, cancel));
        self.admit(
            large.map(|it| Candidate::new(it, "scaling up a small input")),
            cancel,
        )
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

    fn admit(&self, candidate: Option<Candidate>, cancel: Cancel) -> Result<Option<Candidate>> {
        candidate.map_or(Ok(None), |it| self.domain.admit(it, cancel))
    }
}

fn read(input: &Data) -> Result<Vec<u8>> {
    input.to_vec().context("cannot read an input")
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
