//! Asks a problem's programs about a guess.
//!
//! A validator is the truth, so it is asked for each constraint, bound and alphabet that only the
//! cases suggest. A right solution is a weaker witness: it seldom crashes on the right layout.

use std::time::{Duration, Instant};

use super::bounds::written;
use super::clause::{BOTH, BoundSide, Clause, ClauseSource, is_bounded};
use super::draft::Draft;
use super::layout::VarId;
use super::strings::class;
use crate::{SearchSize, Spacing, Spec};

/// Says whether a program takes an input.
pub type Witness<'a> = &'a dyn Fn(&[u8]) -> bool;

/// How many small inputs are drawn to test a layout or a constraint, and to test one bound.
const DRAWS: u64 = 24;
const DRAWS_PER_BOUND: u64 = 4;
/// The first draws of a search are too tiny to tell anything.
const FIRST_DRAW: u64 = 30;
/// No count or length is sought beyond this, since such inputs take long to draw and to validate.
const LARGEST_SIZE: i128 = 1_000_000;
const LARGEST_VALUE: i128 = 10i128.pow(18);

/// How long a validator gets for one question, and for all. It may be slow, or hang on a large
/// input.
const QUESTION_TIME: Duration = Duration::from_secs(2);
const TOTAL_TIME: Duration = Duration::from_secs(8);

/// The validator, for as long as one question may take.
#[derive(Clone, Copy)]
struct Question<'a> {
    validator: Witness<'a>,
    deadline: Instant,
}

impl Question<'_> {
    /// From then on, a refusal tells nothing.
    fn is_late(self) -> bool {
        Instant::now() >= self.deadline
    }

    fn takes(self, input: &[u8]) -> bool {
        !self.is_late() && (self.validator)(input)
    }
}

fn draws(spec: &Spec, count: u64) -> impl Iterator<Item = Vec<u8>> {
    let draw = |turn| spec.draw_for_search(0, FIRST_DRAW + turn, SearchSize::Small, &|| false);
    (0..count).map_while(move |turn| Some(draw(turn).ok()??.bytes))
}

impl Draft<'_> {
    fn spec_with(&self, clauses: &[Clause]) -> Option<Spec> {
        self.parse(&self.types, &self.completed(clauses)).ok()
    }

    /// The share of its small draws that `witness` takes.
    pub fn share_taken(&self, witness: Witness) -> f64 {
        let spec = self.spec_with(&self.clauses);
        let taken = spec.map_or(0, |it| draws(&it, DRAWS).filter(|it| witness(it)).count());
        taken as f64 / DRAWS as f64
    }

    /// Replaces the guesses by what `validator` says. `cases` are those that the draft has read.
    pub fn ask(&mut self, validator: Witness, cases: &[&str]) {
        let end = Instant::now() + TOTAL_TIME;
        let question = || Question {
            validator,
            deadline: end.min(Instant::now() + QUESTION_TIME),
        };
        let (first, spec) = (question(), self.spec_with(&self.clauses));
        if !spec.is_some_and(|it| draws(&it, DRAWS).any(|it| first.takes(&it))) {
            return;
        }
        self.ask_for_alphabets(&question, cases);
        self.ask_for_constraints(&question);
        for var in self
            .knowledge
            .vars()
            .filter(|it| !self.knowledge.places[*it].is_tag)
        {
            for side in [BoundSide::Upper, BoundSide::Lower] {
                if !is_bounded(&[&self.types[..], &self.clauses].concat(), var, side) {
                    let limit =
                        (side == BoundSide::Upper).then(|| self.ask_for_limit(question(), var));
                    let found = limit
                        .flatten()
                        .or_else(|| self.ask_for_bound(question(), var, side));
                    // A validator with a further rule may have refused the inputs for another
                    // reason.
                    let spec = self.parse(&self.types, found.as_slice());
                    let is_met = |it: Spec| {
                        cases
                            .iter()
                            .all(|case| it.validate(case.as_bytes(), Spacing::Lenient).is_ok())
                    };
                    self.clauses
                        .extend(found.filter(|_| spec.is_ok_and(is_met)));
                }
            }
        }
    }

    /// Drops each guess that an accepted input breaks, and confirms those that only refused ones
    /// do.
    fn ask_for_constraints<'a>(&mut self, question: &dyn Fn() -> Question<'a>) {
        for at in (0..self.clauses.len()).rev() {
            let clause = &self.clauses[at];
            let is_header = clause.graph.is_some() && !clause.bounds.is_empty();
            if clause.origin != ClauseSource::Guess || is_header {
                continue;
            }
            let mut others = self.clauses.clone();
            others.remove(at);
            let Some(loose) = self.spec_with(&others) else {
                continue;
            };
            let Ok(strict) = self.parse(&self.types, &self.clauses) else {
                continue;
            };
            let breaks = |input: &Vec<u8>| strict.validate(input, Spacing::Strict).is_err();
            let broken = Vec::from_iter(draws(&loose, 2 * DRAWS).filter(breaks));
            let question = question();
            if broken.iter().any(|it| question.takes(it)) {
                self.clauses = others;
            } else if !broken.is_empty() && !question.is_late() {
                self.clauses[at].origin = ClauseSource::Validator;
            }
        }
    }

    /// Whether the validator takes some input in which `var`, or its length, is `value`.
    fn takes(&self, question: Question, var: VarId, value: &str) -> bool {
        let fixed = Clause::guess(format!("{} = {value}", self.knowledge.size(var)));
        let spec = self.spec_with(&[&self.clauses[..], &[fixed.bounding(var, BOTH)]].concat());
        let spec = spec.filter(|_| !question.is_late());
        spec.is_some_and(|it| draws(&it, DRAWS_PER_BOUND).any(|it| question.takes(&it)))
    }

    /// An earlier value that bounds `var`, as `n` bounds a position.
    fn ask_for_limit(&self, question: Question, var: VarId) -> Option<Clause> {
        let knowledge = self.knowledge;
        let limits = knowledge
            .scalars_before(var)
            .filter(|it| !knowledge.counts_tests(*it));
        let mut bounds =
            limits.flat_map(|it| ["", "-1"].map(|less| format!("{}{less}", knowledge.name(it))));
        let bound = bounds.find(|it| {
            self.takes(question, var, it)
                && !self.takes(question, var, &format!("{it}+1"))
                && !question.is_late()
        })?;
        let clause = Clause::new(
            ClauseSource::Validator,
            format!("{} <= {bound}", knowledge.size(var)),
        );
        Some(clause.bounding(var, &[BoundSide::Upper]))
    }

    /// The furthest value on one `side` that the validator takes for `var`. It tries round figures
    /// first, and the numbers between two of them only if the bound is not round.
    fn ask_for_bound(&self, question: Question, var: VarId, side: BoundSide) -> Option<Clause> {
        let knowledge = self.knowledge;
        let (size, extent) = (knowledge.size(var), knowledge.columns[var].extent()?);
        // Values are mirrored for a lower bound, so that further always means greater.
        let (sign, seen) = match side {
            BoundSide::Upper => (1, extent.max),
            BoundSide::Lower => (-1, -extent.min),
        };
        let is_taken = |value: &i128| self.takes(question, var, &(sign * value).to_string());
        let furthest = match side {
            _ if !knowledge.is_size(var) => LARGEST_VALUE,
            BoundSide::Upper => LARGEST_SIZE,
            BoundSide::Lower => 0,
        };
        let round = (0..=18).flat_map(|power| [1, 2, 5].map(|it| it * 10i128.pow(power)));
        let mut figures = Vec::from_iter([-2, -1, 0].into_iter().chain(round));
        figures.retain(|it| (seen + 1..=furthest).contains(it));
        let taken = figures.partition_point(is_taken);
        let mut best = taken.checked_sub(1).map_or(seen, |at| figures[at]);
        if let Some(&refused) = figures.get(taken).filter(|_| is_taken(&(best + 1))) {
            let mut refused = refused;
            while refused - best > 1 {
                let middle = best.midpoint(refused);
                *(if is_taken(&middle) {
                    &mut best
                } else {
                    &mut refused
                }) = middle;
            }
        }
        let text = match side {
            BoundSide::Upper => format!("{size} <= {}", written(best)),
            BoundSide::Lower => format!("{} <= {size}", written(-best)),
        };
        // The furthest value that was taken in time is still a better guess than the cases give.
        let origin = match question.is_late() {
            true if best == seen => return None,
            true => ClauseSource::Guess,
            false => ClauseSource::Validator,
        };
        Some(Clause::new(origin, text).bounding(var, &[side]))
    }

    /// Puts each printable letter into a case, in place of a string's letter, to find its alphabet.
    fn ask_for_alphabets<'a>(&mut self, question: &dyn Fn() -> Question<'a>, cases: &[&str]) {
        for var in self.knowledge.strings() {
            let column = &self.knowledge.columns[var];
            let start = format!("{} in [", self.knowledge.name(var));
            let is_own =
                |it: &&mut Clause| it.text.starts_with(&start) && it.origin == ClauseSource::Guess;
            let Some(clause) = self
                .types
                .iter_mut()
                .find(is_own)
                .filter(|_| column.texts.is_empty())
            else {
                continue;
            };
            // The words are parts of the cases, so their addresses tell where they stand.
            let places = Vec::from_iter(column.words.iter().take(2).filter_map(|word| {
                let case = cases
                    .iter()
                    .find(|it| it.as_bytes().as_ptr_range().contains(&word.as_ptr()))?;
                Some((
                    case,
                    word.as_ptr().addr() - case.as_ptr().addr() + word.len() / 2,
                ))
            }));
            let (seen, question) = (column.alphabet(), question());
            let is_taken = |letter: &u8| {
                seen.contains(letter)
                    || places.iter().any(|(case, at)| {
                        let mut changed = case.as_bytes().to_vec();
                        changed[*at] = *letter;
                        question.takes(&changed)
                    })
            };
            let letters = Vec::from_iter((b'!'..=b'~').filter(is_taken));
            // A validator that takes every letter does not look at them.
            if let Some(end) = clause
                .text
                .rfind(']')
                .filter(|_| letters.len() < (b'!'..=b'~').len() && !question.is_late())
            {
                clause
                    .text
                    .replace_range(start.len() - 1..=end, &class(&letters));
                clause.origin = ClauseSource::Validator;
            }
        }
    }
}
