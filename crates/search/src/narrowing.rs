//! Learns the constraints that the validator programs enforce and the input description lacks, so
//! that inputs drawn from the description meet them by construction.
//!
//! Otherwise hardly any large draw is legal where, say, no two points may coincide. It draws small
//! inputs, and adds constraints that all the accepted ones meet and many rejected ones break.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::feedback::LARGEST_PARENT;
use super::{Domain, timed};
use judge_exec::data::Data;
use judge_exec::process::interrupted;
use judge_judging::problem::Description;
use judge_judging::trial::Harness;
use judge_spec::{SearchSize, Spacing, Spec, Strategy};

/// Strategies whose draws break most constraints. If all are accepted, there is nothing to learn.
const PROBES: [Strategy; 6] = {
    use Strategy::*;
    [Crowded, Crowded, Uniform, Uniform, Equal, Mixed]
};
/// The numbers of the draws that each round learns from. Earlier ones are too tiny to tell.
const SAMPLE: std::ops::Range<u64> = 100..164;
/// How often it learns. One constraint can hide another: a polygon must be simple before it can be
/// convex.
const ROUNDS: u64 = 3;
/// Learning ends after this long, since a validator may be slow or hang.
const LEARNING_TIME: Duration = Duration::from_secs(8);
/// The fewest rejected inputs that must break a constraint. Fewer could do so by chance.
const LEAST_EXPLAINED: usize = 2;
/// A constraint is preferred to a stronger one if it explains this share of that one's rejections.
const NEARLY_AS_MANY: f64 = 0.8;

/// Inputs, by what the validators said of them.
#[derive(Default)]
struct Examples {
    accepted: Vec<Vec<u8>>,
    rejected: Vec<Vec<u8>>,
}

/// The constraints that `description` lacks and the validators enforce. `cases` are legal inputs.
pub fn missing_constraints(
    harness: &Harness,
    description: &Description,
    cases: &[Data],
) -> Vec<String> {
    let domain = Domain::new(harness).under(Some(description));
    let narrowed = domain.learn_constraints(cases.iter());
    let lines = narrowed
        .iter()
        .flat_map(|it| it.spec.added_constraints().lines());
    lines.map(str::to_owned).collect()
}

impl Domain<'_> {
    /// The description with further constraints, if these at least halve the validators'
    /// rejections. `cases` are legal inputs.
    pub(crate) fn learn_constraints<'d>(
        &self,
        cases: impl Iterator<Item = &'d Data>,
    ) -> Option<Description> {
        // A `complete` program turns draws into legal inputs, so they need not be legal as drawn.
        let can_learn = self.has_validators() && self.harness.problem.complete.is_none();
        let (Some(description), true) = (self.description, can_learn) else {
            return None;
        };
        let learn = || self.narrowed(description.spec.clone(), cases);
        timed("learning constraints", learn).map(|spec| Description {
            spec,
            ..description.clone()
        })
    }

    /// Does the rounds of learning, and returns the last `spec` that is good enough, if any.
    fn narrowed<'d>(&self, mut spec: Spec, cases: impl Iterator<Item = &'d Data>) -> Option<Spec> {
        let end = Instant::now() + LEARNING_TIME;
        let probes = (0..).zip(PROBES).filter_map(|(seed, strategy)| {
            let drawn = spec.draw_family(strategy, seed, 0, SearchSize::Small, &interrupted);
            Some(drawn.ok()??.bytes)
        });
        if self.ask(probes.collect(), end)?.rejected.is_empty() {
            return None;
        }
        let small = cases.filter(|it| it.len() <= LARGEST_PARENT);
        let mut legal = Vec::from_iter(small.filter_map(|it| it.to_vec().ok()));
        legal.retain(|it| meets(&spec, it));
        let mut examples = self.sample(&spec, 0, end)?;
        let mut best = None;
        let at_first = examples.rejected.len();
        for round in 1..=ROUNDS {
            legal.append(&mut examples.accepted);
            let Some(narrower) = explain(&spec, &legal, examples.rejected) else {
                break;
            };
            spec = narrower;
            let Some(next) = self.sample(&spec, round, end) else {
                break;
            };
            examples = next;
            let draws = examples.accepted.len() + examples.rejected.len();
            if 2 * examples.rejected.len() <= at_first && draws == SAMPLE.count() {
                best = Some(spec.clone());
            }
        }
        best
    }

    /// Draws the inputs of [`SAMPLE`], up to the first draw that fails, and validates them.
    fn sample(&self, spec: &Spec, seed: u64, end: Instant) -> Option<Examples> {
        let draw = |turn| spec.draw_for_search(seed, turn, SearchSize::Small, &interrupted);
        let inputs = SAMPLE.map_while(|turn| Some(draw(turn).ok()??.bytes));
        self.ask(inputs.collect(), end)
    }

    /// `None` if the validators are not through by `end`.
    fn ask(&self, inputs: Vec<Vec<u8>>, end: Instant) -> Option<Examples> {
        let is_valid = |input: &Vec<u8>| {
            (Instant::now() < end).then(|| self.harness.validators_take(input, &self.options))
        };
        let verdicts: Vec<bool> = inputs.par_iter().map(is_valid).collect::<Option<_>>()?;
        let mut examples = Examples::default();
        for (input, is_valid) in inputs.into_iter().zip(verdicts) {
            if is_valid {
                examples.accepted.push(input);
            } else {
                examples.rejected.push(input);
            }
        }
        Some(examples)
    }
}

/// `spec` with added constraints that all of `legal` meet, or `None` if none helps. They are picked
/// greedily, each to rule out many of the `rejected` inputs that remain.
fn explain(spec: &Spec, legal: &[Vec<u8>], mut rejected: Vec<Vec<u8>>) -> Option<Spec> {
    if rejected.len() < LEAST_EXPLAINED {
        return None;
    }
    let holds = |constraint: String| {
        let narrowed = spec.narrowed(&constraint).ok()?;
        let holds = legal.iter().all(|it| meets(&narrowed, it));
        holds.then_some((constraint, narrowed))
    };
    let mut candidates: Vec<_> = spec
        .conjectures()
        .into_par_iter()
        .filter_map(holds)
        .collect();
    let mut result = None;
    // The candidates come weakest first.
    loop {
        let explained = |(_, own): &(_, Spec)| rejected.iter().filter(|it| !meets(own, it)).count();
        let counts = Vec::from_iter(candidates.iter().map(explained));
        let most = counts.iter().copied().max().unwrap_or(0);
        let enough = LEAST_EXPLAINED.max((most as f64 * NEARLY_AS_MANY) as usize);
        let Some(weakest) = counts.iter().position(|&count| count >= enough) else {
            return result;
        };
        let (constraint, own) = candidates.remove(weakest);
        if let Ok(narrower) = result.as_ref().unwrap_or(spec).narrowed(&constraint) {
            rejected.retain(|it| meets(&own, it));
            result = Some(narrower);
        }
    }
}

fn meets(spec: &Spec, input: &[u8]) -> bool {
    spec.validate(input, Spacing::Lenient).is_ok()
}
