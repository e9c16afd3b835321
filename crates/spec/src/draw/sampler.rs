//! Distributions of single values. All names in an input share one sampler, so that their
//! values coincide: equal coordinates, a query that hits an element.

use super::settings::Strategy;
use crate::rng::Rng;
use crate::solve::interval::Interval;

const REMEMBERED: usize = 6;

/// Where in its range a value is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Uniform,
    Crowded,
    Pool,
    Bounds,
    High,
    Low,
    Magnitudes,
    /// Another distribution for each value.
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

/// How one name is drawn throughout a run.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub distribution: Distribution,
    pub order: Arrangement,
    /// How far values stray from the distribution. It grows when distinct values run short.
    pub spread: i128,
}

impl Style {
    pub fn new(strategy: Strategy, rng: &mut Rng) -> Style {
        use {Arrangement::*, Distribution::*};
        let any = rng.pick(&[
            Uniform, Uniform, Crowded, Crowded, Crowded, Pool, Pool, Bounds, High, Low, Magnitudes,
            Any,
        ]);
        let varied = rng.pick(&[Uniform, Uniform, Crowded]);
        let (distribution, order) = match strategy {
            Strategy::Uniform => (Uniform, Free),
            Strategy::Crowded | Strategy::Lattice => (Crowded, Free),
            Strategy::Pool => (Pool, Free),
            Strategy::Bounds => (Bounds, Free),
            Strategy::Largest => (High, Free),
            Strategy::Smallest => (Low, Free),
            Strategy::Magnitudes => (Magnitudes, Free),
            Strategy::Equal => (any, Equal),
            Strategy::Sorted => (varied, Ascending),
            Strategy::Reversed => (varied, Descending),
            Strategy::Periodic => (varied, Periodic),
            Strategy::Mixed if rng.coin() => (
                any,
                rng.pick(&[
                    Equal, Outlier, Ascending, Descending, Periodic, Peak, Palindrome,
                ]),
            ),
            Strategy::Mixed => (any, Free),
            _ if strategy.is_shape() => (varied, Free),
            _ => (Uniform, Free),
        };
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
        let repeat = |values: &mut [T], period: usize| {
            (period..length).for_each(|at| values[at] = values[at - period])
        };
        match self.order {
            _ if length < 2 => {}
            Arrangement::Free => {}
            Arrangement::Equal => repeat(values, 1),
            Arrangement::Outlier => {
                let (odd, anywhere) = (values[1], rng.below(length));
                repeat(values, 1);
                values[rng.pick(&[0, length - 1, anywhere])] = odd;
            }
            Arrangement::Periodic => repeat(values, rng.pick(&[2, 2, 3, 4, length.isqrt().max(2)])),
            Arrangement::Ascending => values.sort_unstable(),
            Arrangement::Descending => values.sort_unstable_by(|a, b| b.cmp(a)),
            Arrangement::Peak => {
                let (up, down) = values.split_at_mut(length / 2);
                up.sort_unstable();
                down.sort_unstable_by(|a, b| b.cmp(a));
            }
            Arrangement::Palindrome => {
                (0..length / 2).for_each(|at| values[length - 1 - at] = values[at])
            }
        }
    }
}

/// A value that can be placed in any domain.
#[derive(Clone, Copy)]
enum Anchor {
    Zero(i128),
    Low(i128),
    High(i128),
    /// This many 2^-32 of the way up.
    Along(i128),
}

/// The parameters of the distributions, chosen once for each input.
pub struct ValueSampler {
    /// The radius of the crowded window.
    pub radius: i128,
    pool: Vec<Anchor>,
    /// How far from its bound a high or low value may lie: not at all, a little, or a sixteenth.
    margin: u8,
    /// Whether crowded reals are whole numbers.
    whole: bool,
    remembered: Vec<i128>,
}

impl ValueSampler {
    /// `typical` is about the largest count in the input.
    pub fn new(typical: i128, rng: &mut Rng) -> ValueSampler {
        let anchor = |rng: &mut Rng| match rng.below(5) {
            0 | 1 => Anchor::Zero(rng.between(-2, 2)),
            2 => Anchor::Along(rng.between(0, 1 << 32)),
            3 => Anchor::Low(rng.pick(&[0, 0, 1])),
            _ => Anchor::High(rng.pick(&[0, 0, 1])),
        };
        ValueSampler {
            radius: rng.pick(&[1, 2, 2, 3, 3, 4, 6, 10, 30, typical.clamp(1, 1000)]),
            pool: (0..rng.between(2, 7)).map(|_| anchor(rng)).collect(),
            margin: rng.pick(&[0, 0, 1, 2]),
            whole: rng.coin(),
            remembered: Vec::new(),
        }
    }

    /// Makes high and low values lie exactly at their bounds.
    pub fn keep_to_bounds(&mut self) {
        self.margin = 0;
    }

    /// Lets later pool values meet `value`.
    pub fn remember(&mut self, value: i128) {
        if self.remembered.len() == REMEMBERED {
            self.remembered.remove(0);
        }
        self.remembered.push(value);
    }

    /// A member of `domain`, whose values count in 10^-`decimals`.
    #[inline]
    pub fn value(&self, style: &Style, domain: Interval, decimals: u32, rng: &mut Rng) -> i128 {
        let value = match style.distribution {
            Distribution::Uniform => return rng.within(domain),
            Distribution::Crowded if decimals > 0 && self.whole => {
                let unit = 10i128.pow(decimals);
                self.sample(
                    Distribution::Crowded,
                    Interval::new(domain.lo / unit, domain.hi / unit),
                    rng,
                ) * unit
            }
            distribution => self.sample(distribution, domain, rng),
        };
        jittered(value, style.spread, domain, rng)
    }

    fn sample(&self, distribution: Distribution, domain: Interval, rng: &mut Rng) -> i128 {
        let margin = |rng: &mut Rng| {
            rng.between(
                0,
                [0, self.radius, domain.size() / 16][usize::from(self.margin)],
            )
        };
        match distribution {
            Distribution::Uniform => rng.within(domain),
            Distribution::Crowded => jittered(0, self.radius, domain, rng),
            Distribution::Pool => self.pooled(domain, rng),
            Distribution::Bounds => {
                let (lo, hi, small) = (domain.lo, domain.hi, rng.between(-1, 1));
                rng.pick(&[lo, lo, lo, hi, hi, hi, lo + 1, hi - 1, small])
            }
            Distribution::High => domain.hi - margin(rng),
            Distribution::Low => domain.lo + margin(rng),
            Distribution::Magnitudes => magnitude(domain, rng),
            Distribution::Any => self.sample(
                rng.pick(&[
                    Distribution::Uniform,
                    Distribution::Crowded,
                    Distribution::Pool,
                    Distribution::Bounds,
                    Distribution::Magnitudes,
                ]),
                domain,
                rng,
            ),
        }
    }

    fn pooled(&self, domain: Interval, rng: &mut Rng) -> i128 {
        if !self.remembered.is_empty() && rng.one_in(4) {
            let (a, b) = (rng.pick(&self.remembered), rng.pick(&self.remembered));
            let related = rng.pick(&[
                a,
                a,
                a,
                a - 1,
                a + 1,
                a / 2,
                a.saturating_sub(b),
                a.saturating_add(b),
            ]);
            if domain.contains(related) {
                return related;
            }
        }
        match rng.pick(&self.pool) {
            Anchor::Zero(offset) if domain.contains(offset) => offset,
            Anchor::Zero(offset) => domain.nearest(0).saturating_add(offset.abs()),
            Anchor::Low(offset) => domain.lo + offset,
            Anchor::High(offset) => domain.hi - offset,
            Anchor::Along(part) => {
                domain.lo
                    + domain
                        .size()
                        .checked_mul(part)
                        .map_or((domain.size() >> 32) * part, |scaled| scaled >> 32)
            }
        }
    }
}

/// A member of `domain` within `spread` of the one nearest to `value`.
#[inline]
pub fn jittered(value: i128, spread: i128, domain: Interval, rng: &mut Rng) -> i128 {
    let value = domain.nearest(value);
    rng.within(domain.meet(Interval::new(
        value.saturating_sub(spread),
        value.saturating_add(spread),
    )))
}

fn magnitude(domain: Interval, rng: &mut Rng) -> i128 {
    let size = rng.log_uniform(domain.abs());
    let size = match rng.below(4) {
        0 if size > 0 => (1 << size.ilog2()) + rng.between(-1, 1),
        1 if size > 0 => 10i128.pow(size.ilog10()) + rng.between(-1, 1),
        _ => size,
    };
    if domain.contains(-size) && (size > domain.hi || rng.coin()) {
        -size
    } else {
        size
    }
}
