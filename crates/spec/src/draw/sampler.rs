//! Draws the single values of a random input. All variables of the input share one sampler, so that
//! their values coincide: equal coordinates, or a query that hits an element.
//!
//! A value's *domain* is the interval that the constraints allow it. A *run* is one array, or one
//! pass through a repeat.

use std::cmp::Reverse;

use super::shapes::sequences::{mirror, tile};
use crate::rng::Rng;
use crate::solve::interval::Interval;

/// How many recent values are kept from outside the innermost arrays and repeats, such as a test's
/// `n` and `k`. `Distribution::Pool` sometimes draws one of them, or a number derived from them.
const REMEMBERED: usize = 6;

/// Where in its range a value is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Uniform,
    /// In a narrow window around zero.
    Crowded,
    /// From a few values that all names share.
    Pool,
    Bounds,
    High,
    Low,
    /// Of every order of magnitude, and next to powers of two and ten.
    Magnitudes,
    /// A distribution that is chosen afresh for each value.
    Any,
}

/// How the values of a run follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Free,
    Equal,
    /// Equal but for one.
    Outlier,
    Ascending,
    Descending,
    Periodic,
    /// Up, then down.
    Peak,
    Palindrome,
}

/// How one variable is drawn throughout a run.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub distribution: Distribution,
    pub order: Arrangement,
    /// How far values stray from the distribution. It grows when distinct values run short.
    pub spread: i128,
}

impl Style {
    pub fn new(distribution: Distribution, order: Arrangement) -> Style {
        Style {
            distribution,
            order,
            spread: 0,
        }
    }

    pub fn widen(&mut self) {
        self.spread = self.spread.saturating_add(self.spread / 2 + 1);
    }

    /// Rearranges independent values into this style's order.
    pub fn arrange<T: Copy + Ord>(&self, values: &mut [T], rng: &mut Rng) {
        let length = values.len();
        match self.order {
            _ if length < 2 => {}
            Arrangement::Free => {}
            Arrangement::Equal => tile(values, 1),
            Arrangement::Outlier => {
                let (outlier, anywhere) = (values[1], rng.below(length));
                tile(values, 1);
                values[rng.pick(&[0, length - 1, anywhere])] = outlier;
            }
            Arrangement::Periodic => tile(values, rng.pick(&[2, 2, 3, 4, length.isqrt().max(2)])),
            Arrangement::Ascending => values.sort_unstable(),
            Arrangement::Descending => values.sort_unstable_by_key(|&it| Reverse(it)),
            Arrangement::Peak => {
                values[..length / 2].sort_unstable();
                values[length / 2..].sort_unstable_by_key(|&it| Reverse(it));
            }
            Arrangement::Palindrome => mirror(values),
        }
    }
}

/// A member of the pool, described so that it can be placed in any domain.
#[derive(Clone, Copy)]
enum Anchor {
    /// This far from zero, from the lower bound, or from the upper bound.
    Zero(i128),
    Low(i128),
    High(i128),
    /// This far from the lower bound to the upper, in units of 2^-32 of the domain's size.
    Along(i128),
}

/// How far from its bound a high or low value may lie.
#[derive(Clone, Copy)]
enum Margin {
    Zero,
    Radius,
    Sixteenth,
}

/// The parameters of the distributions, chosen once for each input.
pub struct ValueSampler {
    /// The radius of the crowded window.
    radius: i128,
    pool: Vec<Anchor>,
    margin: Margin,
    /// Whether crowded reals are whole numbers.
    is_whole: bool,
    /// A random number that picks the input's favourite among letters or alternatives.
    favourite: usize,
    remembered: Vec<i128>,
}

impl ValueSampler {
    /// `cap` is about the largest count in the input. With `at_bounds`, high and low values lie
    /// exactly at their bounds.
    pub fn new(cap: Option<i128>, at_bounds: bool, rng: &mut Rng) -> ValueSampler {
        let anchor = |rng: &mut Rng| match rng.below(5) {
            0 | 1 => Anchor::Zero(rng.between(-2, 2)),
            2 => Anchor::Along(rng.between(0, 1 << 32)),
            3 => Anchor::Low(rng.pick(&[0, 0, 1])),
            _ => Anchor::High(rng.pick(&[0, 0, 1])),
        };
        let widest = cap.unwrap_or(i128::MAX).clamp(1, 1000);
        let margin = rng.pick(&[
            Margin::Zero,
            Margin::Zero,
            Margin::Radius,
            Margin::Sixteenth,
        ]);
        ValueSampler {
            radius: rng.pick(&[1, 2, 2, 3, 3, 4, 6, 10, 30, widest]),
            pool: (0..rng.between(2, 7)).map(|_| anchor(rng)).collect(),
            margin: if at_bounds { Margin::Zero } else { margin },
            is_whole: rng.coin(),
            favourite: rng.below(1 << 16),
            remembered: Vec::new(),
        }
    }

    /// Lets `Distribution::Pool` draw `value` later, or a number derived from it.
    pub fn remember(&mut self, value: i128) {
        if self.remembered.len() == REMEMBERED {
            self.remembered.remove(0);
        }
        self.remembered.push(value);
    }

    /// A member of `domain`. A real is scaled to an integer, in units of 10^-`decimals`.
    #[inline]
    pub fn value(&self, style: &Style, domain: Interval, decimals: u32, rng: &mut Rng) -> i128 {
        let value = match style.distribution {
            Distribution::Uniform => return rng.within(domain),
            Distribution::Crowded if decimals > 0 && self.is_whole => {
                let unit = 10i128.pow(decimals);
                let whole = Interval::new(domain.lo / unit, domain.hi / unit);
                self.sample(Distribution::Crowded, whole, rng) * unit
            }
            distribution => self.sample(distribution, domain, rng),
        };
        jittered(value, style.spread, domain, rng)
    }

    fn sample(&self, distribution: Distribution, domain: Interval, rng: &mut Rng) -> i128 {
        use Distribution::*;
        let Interval { lo, hi } = domain;
        let margin = || match self.margin {
            Margin::Zero => 0,
            Margin::Radius => self.radius,
            Margin::Sixteenth => domain.size() / 16,
        };
        match distribution {
            Uniform => rng.within(domain),
            Crowded => jittered(0, self.radius, domain, rng),
            Pool => self.pooled(domain, rng),
            Bounds => {
                let small = rng.between(-1, 1);
                rng.pick(&[lo, lo, lo, hi, hi, hi, lo + 1, hi - 1, small])
            }
            High => hi - rng.between(0, margin()),
            Low => lo + rng.between(0, margin()),
            Magnitudes => magnitude(domain, rng),
            Any => self.sample(
                rng.pick(&[Uniform, Crowded, Pool, Bounds, Magnitudes]),
                domain,
                rng,
            ),
        }
    }

    fn pooled(&self, domain: Interval, rng: &mut Rng) -> i128 {
        if !self.remembered.is_empty() && rng.one_in(4) {
            let [a, b] = [rng.pick(&self.remembered), rng.pick(&self.remembered)];
            let (sum, difference) = (a.saturating_add(b), a.saturating_sub(b));
            let related = rng.pick(&[a, a, a, a - 1, a + 1, a / 2, sum, difference]);
            if domain.contains(related) {
                return related;
            }
        }
        match rng.pick(&self.pool) {
            Anchor::Zero(offset) if domain.contains(offset) => offset,
            Anchor::Zero(offset) => domain.nearest(0).saturating_add(offset.abs()),
            Anchor::Low(offset) => domain.lo + offset,
            Anchor::High(offset) => domain.hi - offset,
            Anchor::Along(part) => match domain.size().checked_mul(part) {
                Some(scaled) => domain.lo + (scaled >> 32),
                None => domain.lo + (domain.size() >> 32) * part,
            },
        }
    }

    /// The index of one of `count` unordered alternatives. `High`, `Low` and `Magnitudes` have no
    /// meaning for those, so each mostly picks a favourite of its own.
    pub fn alternative(&self, style: &Style, count: usize, rng: &mut Rng) -> usize {
        use Distribution::*;
        let is_narrow = matches!(style.distribution, High | Low | Magnitudes) && style.spread == 0;
        if is_narrow && !rng.one_in(8) {
            return (self.favourite + style.distribution as usize) % count;
        }
        rng.below(count)
    }

    /// A random string of `length` bytes from `letters`, which are in ascending order.
    pub fn letters(&self, style: &Style, letters: &[u8], length: usize, rng: &mut Rng) -> Vec<u8> {
        let last = letters.len() - 1;
        let few = &letters[..=last.min(self.radius as usize % 3 + 1)];
        let rarity = rng.pick(&[4, 8, 32]);
        let letter = |_| match style.distribution {
            _ if style.spread > 0 => rng.pick(letters),
            Distribution::Uniform | Distribution::Any => rng.pick(letters),
            Distribution::Crowded | Distribution::Pool => rng.pick(few),
            Distribution::Bounds => rng.pick(&[letters[0], letters[last]]),
            Distribution::Low => letters[0],
            Distribution::High => letters[last],
            // One letter with a sprinkling of others: an open maze, or a blocked one.
            Distribution::Magnitudes if rng.one_in(rarity) => rng.pick(letters),
            Distribution::Magnitudes => letters[self.favourite % letters.len()],
        };
        let mut text = Vec::from_iter((0..length).map(letter));
        if style.spread == 0 {
            style.arrange(&mut text, rng);
        }
        text
    }
}

/// A member of `domain` within `spread` of the one nearest to `value`.
#[inline]
pub fn jittered(value: i128, spread: i128, domain: Interval, rng: &mut Rng) -> i128 {
    let value = domain.nearest(value);
    let near = Interval::new(value.saturating_sub(spread), value.saturating_add(spread));
    rng.within(domain.meet(near))
}

fn magnitude(domain: Interval, rng: &mut Rng) -> i128 {
    let size = rng.log_uniform(domain.abs());
    let size = match rng.below(4) {
        0 if size > 0 => (1 << size.ilog2()) + rng.between(-1, 1),
        1 if size > 0 => 10i128.pow(size.ilog10()) + rng.between(-1, 1),
        _ => size,
    };
    let is_negative = domain.contains(-size) && (size > domain.hi || rng.coin());
    if is_negative { -size } else { size }
}
