//! Numbers that are special to number theory, and progressions.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::draw::settings::Scale;
use crate::draw::{Drawer, Strategy};
use crate::language::model::VarId;
use crate::language::number::is_prime;
use crate::rng::Rng;
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// The strategies that choose each number by itself.
pub const KINDS: [Strategy; 7] = [
    Strategy::Primes,
    Strategy::PrimePowers,
    Strategy::Semiprimes,
    Strategy::Squares,
    Strategy::HighlyComposite,
    Strategy::Pseudoprimes,
    Strategy::Fibonacci,
];

/// A large prime takes long to find, so an input repeats this many numbers for each name.
const POOL: usize = 256;
/// The same for a name that must be distinct.
const DISTINCT_POOL: usize = 20_000;
/// Special numbers stay below this, where testing for primes is quick.
const LARGEST: i128 = u64::MAX as i128;
const SMALL_PRIMES: [i128; 15] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47];

/// The first Carmichael numbers, and the least composites that pass Miller-Rabin with each usual
/// set of bases: the first one to eleven primes; 31 and 73; 2, 7 and 61; and two larger sets.
const PSEUDOPRIMES: [i128; 20] = [
    341,
    561,
    1105,
    1729,
    2047,
    2465,
    2821,
    6601,
    8911,
    1_373_653,
    9_080_191,
    25_326_001,
    3_215_031_751,
    4_759_123_141,
    1_122_004_669_633,
    2_152_302_898_747,
    3_474_749_660_383,
    46_856_248_255_981,
    341_550_071_728_321,
    3_825_123_056_546_413_051,
];

/// The numbers that have more divisors than any smaller one, ascending.
static HIGHLY_COMPOSITE: LazyLock<Vec<i128>> = LazyLock::new(|| {
    // Each is a number and its count of divisors. Only records lead to further records.
    let mut records = vec![(1, 1)];
    for prime in SMALL_PRIMES {
        for (mut number, divisors) in records.clone() {
            for exponent in 1.. {
                number *= prime;
                if number > LARGEST {
                    break;
                }
                records.push((number, divisors * (exponent + 1)));
            }
        }
        records.sort_unstable();
        let mut most = 0;
        records.retain(|&(_, divisors)| {
            divisors > most && std::mem::replace(&mut most, divisors) < divisors
        });
    }
    records.into_iter().map(|(number, _)| number).collect()
});

impl Drawer {
    pub(super) fn special_numbers(
        &mut self,
        solver: &Solver,
        var: VarId,
        length: usize,
    ) -> Option<Vec<i128>> {
        let (model, kind, variant) = (solver.model, self.settings.strategy, self.settings.variant);
        let mut range = solver.domains[var].meet(Interval::new(1, LARGEST));
        if range.is_empty() {
            return None;
        }
        // The first variant has the largest numbers there are, and later ones any order of size.
        if variant > 0 && matches!(self.settings.scale, Scale::UpTo(_)) && self.rng.coin() {
            range.hi = self.rng.log_uniform(range);
        }
        let siblings = &model.scopes[model.vars[var].scope].vars;
        if kind == Strategy::Fibonacci {
            let pair = fibonacci_pair(range.hi);
            let turn = variant as usize + siblings.iter().position(|&it| it == var)?;
            let rows = if siblings.len() == 1 { length } else { 1 };
            return Some(
                (0..length)
                    .map(|row| pair[(turn + row % rows) % 2])
                    .collect(),
            );
        }
        let distinct = solver.system.is_distinct(var);
        if distinct && length > DISTINCT_POOL / 4 {
            return None;
        }
        let (wanted, budget) = if distinct {
            (length, DISTINCT_POOL)
        } else {
            (length.min(POOL), POOL)
        };
        let (mut pool, mut seen) = (Vec::new(), HashSet::new());
        let (found, rng) = (&mut self.special_numbers[var], &mut self.rng);
        for _ in 0..4 * wanted {
            let most = match (found.len(), variant) {
                (0, 0) => range.hi,
                (_, 0) => rng.between(range.hi - range.size() / 4, range.hi),
                _ if rng.coin() => rng.log_uniform(range),
                _ => rng.within(range),
            };
            let number = if found.len() < budget {
                found.push(special(kind, most, found.len() as u64 + variant, rng));
                found[found.len() - 1]
            } else {
                rng.pick(found)
            };
            pool.extend(number.filter(|&it| range.contains(it) && (!distinct || seen.insert(it))));
            if pool.len() == wanted {
                break;
            }
        }
        let enough = if distinct { length } else { 1 };
        (pool.len() >= enough).then(|| pool.into_iter().cycle().take(length).collect())
    }

    /// An arithmetic progression or, in some variants, a geometric one or the squares.
    pub(super) fn progression(&mut self, solver: &Solver, var: VarId, length: usize) -> Vec<i128> {
        let (domain, last) = (solver.domains[var], length as i128 - 1);
        let (zero, widest) = (domain.nearest(0), (domain.size() - 1) / last);
        let side = self
            .roles
            .ranges
            .iter()
            .find_map(|ends| ends.iter().position(|&it| it == var));
        let rng = &mut self.rng;
        let terms = |term: &dyn Fn(i128) -> i128| Vec::from_iter((0..=last).map(term));
        let (first, step) = match (side, self.settings.variant) {
            // Ranges that widen from the middle, so that each holds the one before.
            (Some(side), 0) => {
                let middle = if domain.lo < 0 {
                    zero
                } else {
                    domain.lo + domain.size() / 2
                };
                (middle, 2 * side as i128 - 1)
            }
            (None, 0) => (domain.nearest(1), 1),
            (None, _) if rng.one_in(6) => {
                let ratio: i128 = rng.pick(&[2, 2, 3, 10]);
                let powers = domain.hi.max(1).ilog(ratio) + 1;
                return terms(&|at| ratio.pow(at as u32 % powers));
            }
            (None, _) if rng.one_in(8) => return terms(&|at| (at + 1) * (at + 1)),
            _ => {
                let any = rng.log_uniform(Interval::new(0, widest));
                let step = rng.pick(&[0, 1, 1, 2, any, widest]);
                let latest = (domain.hi - step * last).max(domain.lo);
                let anywhere = rng.between(domain.lo, latest);
                let first = rng.pick(&[domain.lo, zero.min(latest), latest, anywhere]);
                rng.pick(&[(first, step), (first + step * last, -step)])
            }
        };
        terms(&|at| first + step * at)
    }
}

/// A number of the given kind, at most `most` and near it. `turn` goes through the sorts of a kind.
fn special(kind: Strategy, most: i128, turn: u64, rng: &mut Rng) -> Option<i128> {
    match kind {
        Strategy::Primes => prime_up_to(most),
        Strategy::PrimePowers => match turn % 3 {
            0 => Some(prime_up_to(most.isqrt())?.pow(2)),
            _ => {
                let any = rng.log_uniform(Interval::new(2, most.isqrt().max(2)));
                let prime = prime_up_to(rng.pick(&[2, 3, any, any]))?;
                Some(prime.pow(most.ilog(prime)))
            }
        },
        Strategy::Semiprimes => {
            let first = prime_up_to(most.isqrt() - rng.between(1, most.isqrt() / 16))?;
            Some(first * prime_up_to(most / first)?)
        }
        Strategy::Squares => {
            let offset = [-1, 0, 1][turn as usize % 3];
            Some((most - offset).isqrt().pow(2) + offset)
        }
        Strategy::HighlyComposite if turn % 4 == 3 => {
            let products = SMALL_PRIMES.iter().scan(1, |product, prime| {
                *product *= prime;
                Some(*product)
            });
            products.take_while(|&it| it <= most).last()
        }
        Strategy::HighlyComposite => HIGHLY_COMPOSITE.iter().copied().rfind(|&it| it <= most),
        _ => {
            let known = &PSEUDOPRIMES[..PSEUDOPRIMES.partition_point(|&it| it <= most)];
            let back = (turn / 2) as usize % known.len().max(1);
            let listed = known.iter().rev().nth(back).copied();
            (turn % 2 == 1)
                .then(|| carmichael_up_to(most))
                .flatten()
                .or(listed)
        }
    }
}

fn prime_up_to(most: i128) -> Option<i128> {
    (2..=most).rev().find(|&it| is_prime(it))
}

/// (6k + 1)(12k + 1)(18k + 1) is a Carmichael number if all three are prime. It has no small
/// factor, so it passes Fermat's test for nearly every base.
fn carmichael_up_to(most: i128) -> Option<i128> {
    let factors = |k: i128| [6 * k + 1, 12 * k + 1, 18 * k + 1];
    let product = |k| factors(k).iter().product::<i128>();
    let mut largest = 0;
    for bit in (0..20).rev() {
        largest += i128::from(product(largest + (1 << bit)) <= most) << bit;
    }
    (1..=largest)
        .rev()
        .find(|&k| factors(k).into_iter().all(is_prime))
        .map(product)
}

/// The two largest Fibonacci numbers up to `most`, on which Euclid's algorithm takes longest.
fn fibonacci_pair(most: i128) -> [i128; 2] {
    let pairs = std::iter::successors(Some([1, 1]), |&[a, b]| Some([b, a + b]));
    pairs
        .take_while(|pair| pair[1] <= most)
        .last()
        .unwrap_or([1, 1])
}
