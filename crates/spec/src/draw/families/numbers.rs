//! Fills arrays with numbers that are special to number theory, and with progressions.
//!
//! A [`Column`] is one name's values in one array or repeat. Each function that takes one proposes
//! those values, or gives `None` if it finds too few. `cx.variant` numbers the forms that the
//! inputs of one strategy take in turn. Variant 0 is the likeliest to expose a fault.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::draw::context::{Column, Context};
use crate::language::model::ScopeId;
use crate::language::number::is_prime;
use crate::rng::{Rng, cycled};
use crate::solve::Solver;
use crate::solve::interval::Interval;

/// A large prime takes long to find, so an input repeats this many numbers for each name.
const POOL: usize = 256;
/// The most searches for one name whose values must be distinct.
const DISTINCT_POOL: usize = 20_000;
/// Special numbers stay in this range, where testing for primes is quick.
const SEARCHED: Interval = Interval::new(1, u64::MAX as i128);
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
    // Pairs of a number and its count of divisors. A number with no more divisors than a smaller
    // one is dropped at once, since multiplying both by later primes cannot put it ahead.
    let mut records = vec![(1, 1)];
    for prime in SMALL_PRIMES {
        for (number, divisors) in records.clone() {
            let exponents = 1..=(SEARCHED.hi / number).ilog(prime);
            records.extend(exponents.map(|it| (number * prime.pow(it), divisors * (it + 1))));
        }
        records.sort_unstable();
        records.dedup_by(|later, record| later.1 <= record.1);
    }
    records.into_iter().map(|(number, _)| number).collect()
});

pub fn primes(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, _, _| prime_up_to(most))
}

/// Squares of large primes, and high powers of small ones.
pub fn prime_powers(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, turn, rng| {
        let any = rng.log_uniform(Interval::new(2, most.isqrt().max(2)));
        let small = rng.pick(&[2, 3, any, any]);
        let prime = prime_up_to(cycled(&[most.isqrt(), small, small], turn))?;
        Some(prime.pow(most.ilog(prime)))
    })
}

/// Products of two primes of about one size.
pub fn semiprimes(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, _, rng| {
        let first = prime_up_to(most.isqrt() - rng.between(1, most.isqrt() / 16))?;
        Some(first * prime_up_to(most / first)?)
    })
}

/// Squares and their neighbours, on which a square root in floating point goes wrong.
pub fn squares(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, turn, _| {
        let offset = cycled(&[-1, 0, 1], turn);
        Some((most - offset).isqrt().pow(2) + offset)
    })
}

/// Numbers with the most divisors, and every fourth with the most distinct prime factors.
pub fn composites(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, turn, _| {
        if turn % 4 != 3 {
            return HIGHLY_COMPOSITE.iter().copied().rfind(|&it| it <= most);
        }
        let mut products = (1..=SMALL_PRIMES.len()).map(|it| SMALL_PRIMES[..it].iter().product());
        products.rfind(|&product| product <= most)
    })
}

/// Alternates between those of [`PSEUDOPRIMES`], from the largest down, and Carmichael numbers.
pub fn pseudoprimes(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    special_numbers(cx, column, |most, turn, _| {
        let known = Vec::from_iter(PSEUDOPRIMES.into_iter().rev().filter(|&it| it <= most));
        match turn % 2 {
            1 if let Some(number) = carmichael_up_to(most) => Some(number),
            _ => (!known.is_empty()).then(|| cycled(&known, turn / 2)),
        }
    })
}

/// The two largest Fibonacci numbers in range, on which Euclid's algorithm takes longest. They
/// alternate along a row, or along the column if a row has one name.
pub fn fibonacci(cx: &mut Context, column: Column) -> Option<Vec<i128>> {
    let most = searched_range(cx, column)?.hi;
    let mut pair = [1, 1];
    while pair[0] + pair[1] <= most {
        pair = [pair[1], pair[0] + pair[1]];
    }
    let names = &column.model.scopes[column.model.vars[column.var].scope].vars;
    let first = cx.variant + names.iter().position(|&it| it == column.var)? as u64;
    let step = u64::from(names.len() == 1);
    let rows = 0..column.length as u64;
    Some(rows.map(|row| cycled(&pair, first + step * row)).collect())
}

/// The part of the column's range in which special numbers are sought, unless it is empty.
fn searched_range(cx: &mut Context, column: Column) -> Option<Interval> {
    let mut range = column.domain.meet(SEARCHED);
    // Large numbers would keep a brute force from answering any small input.
    if !range.is_empty() && cx.variant > 0 && cx.goal.cap.is_some() && cx.rng.coin() {
        range.hi = cx.rng.log_uniform(range);
    }
    (!range.is_empty()).then_some(range)
}

/// Fills a column with numbers from `find(most, turn, rng)`, which gives one that is at most `most`
/// and near it. `turn` counts the calls, so that `find` can alternate between sorts of numbers.
fn special_numbers(
    cx: &mut Context,
    column: Column,
    find: fn(i128, u64, &mut Rng) -> Option<i128>,
) -> Option<Vec<i128>> {
    /// The tries for each number, since not every search finds one that is new and in range.
    const SEARCHES_A_NUMBER: usize = 4;
    let range = searched_range(cx, column)?;
    let (needed, wanted, budget) = if column.is_distinct {
        (column.length, column.length, DISTINCT_POOL)
    } else {
        (1, column.length.min(POOL), POOL)
    };
    if SEARCHES_A_NUMBER * needed > budget {
        return None;
    }
    let (found, rng) = (&mut cx.special_numbers[column.var], &mut *cx.rng);
    let (mut pool, mut seen) = (Vec::new(), HashSet::new());
    for _ in 0..SEARCHES_A_NUMBER * wanted {
        // The first variant has the largest numbers there are, and later ones have any.
        let most = match cx.variant {
            0 if found.is_empty() => range.hi,
            0 => rng.between(range.hi - range.size() / 4, range.hi),
            _ if rng.coin() => rng.log_uniform(range),
            _ => rng.within(range),
        };
        let number = if found.len() < budget {
            *found.push_mut(find(most, found.len() as u64 + cx.variant, rng))
        } else {
            rng.pick(found)
        };
        let fits = |&it: &i128| range.contains(it) && (!column.is_distinct || seen.insert(it));
        pool.extend(number.filter(fits));
        if pool.len() == wanted {
            break;
        }
    }
    (pool.len() >= needed).then(|| pool.into_iter().cycle().take(column.length).collect())
}

fn prime_up_to(most: i128) -> Option<i128> {
    (2..=most).rfind(|&it| is_prime(it))
}

/// (6k + 1)(12k + 1)(18k + 1) is a Carmichael number if all three are prime. It has no small
/// factor, so it passes Fermat's test for nearly every base.
fn carmichael_up_to(most: i128) -> Option<i128> {
    let factors = |k: i128| [6 * k + 1, 12 * k + 1, 18 * k + 1];
    let product = |k| factors(k).iter().product::<i128>();
    // A binary search for the largest k. With 20 bits, the product exceeds 2^64.
    let mut largest = 0;
    for bit in (0..20).rev() {
        largest += i128::from(product(largest + (1 << bit)) <= most) << bit;
    }
    let k = (1..=largest).rfind(|&k| factors(k).into_iter().all(is_prime))?;
    Some(product(k))
}

/// Proposes a progression for each plain integer of `scope`, and each end of a range `l <= r`.
pub fn plan_progressions(cx: &mut Context, solver: &Solver, scope: ScopeId) {
    for &var in &solver.model.scopes[scope].vars {
        let suits = cx.roles.is_range_end(var) || cx.roles.is_free_integer(solver.model, var);
        if suits && cx.runs[scope].length > 1 && cx.is_unplanned(solver, var) {
            let values = progression(cx, cx.column(solver, var));
            cx.adopt(solver, var, values);
        }
    }
}

/// An arithmetic progression or, in some variants, a geometric one or the squares.
fn progression(cx: &mut Context, column: Column) -> Vec<i128> {
    let (domain, rng) = (column.domain, &mut *cx.rng);
    let last = column.length as i128 - 1;
    let terms = |term: &dyn Fn(i128) -> i128| Vec::from_iter((0..=last).map(term));
    let zero = domain.nearest(0);
    let mut ranges = cx.roles.ranges.iter();
    let side = ranges.find_map(|ends| ends.iter().position(|&it| it == column.var));
    let (first, step) = match (side, cx.variant) {
        // Ranges that widen from the middle, so that each holds the one before.
        (Some(side), 0) if domain.lo < 0 => (zero, [-1, 1][side]),
        (Some(side), 0) => (domain.lo + domain.size() / 2, [-1, 1][side]),
        (None, 0) => (domain.nearest(1), 1),
        (None, _) if rng.one_in(6) => {
            let ratio: i128 = rng.pick(&[2, 2, 3, 10]);
            let powers = domain.hi.max(1).ilog(ratio) + 1;
            return terms(&|at| ratio.pow(at as u32 % powers));
        }
        (None, _) if rng.one_in(8) => return terms(&|at| (at + 1) * (at + 1)),
        _ => {
            let widest = (domain.size() - 1) / last;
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
