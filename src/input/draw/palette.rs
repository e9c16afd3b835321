//! Distributions of single values. One palette serves all names in an input, which is what
//! makes them meet: equal coordinates, a query that hits an element.

use super::recipe::Strategy;
use crate::input::dice::Dice;
use crate::input::solve::interval::Interval;

const REMEMBERED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Uniform,
    Crowded,
    Pool,
    Bounds,
    High,
    Low,
    Magnitudes,
    /// Another tone for each value.
    Blend,
}

/// How the values of a run follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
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
    pub tone: Tone,
    pub order: Order,
    /// How far values stray from the tone. It grows when distinct values run short.
    pub spread: i128,
}

impl Style {
    pub fn new(strategy: Strategy, dice: &mut Dice) -> Style {
        use {Order::*, Tone::*};
        let any = dice.pick(&[
            Uniform, Uniform, Crowded, Crowded, Crowded, Pool, Pool, Bounds, High, Low, Magnitudes,
            Blend,
        ]);
        let varied = dice.pick(&[Uniform, Uniform, Crowded]);
        let (tone, order) = match strategy {
            Strategy::Uniform => (Uniform, Free),
            Strategy::Crowded => (Crowded, Free),
            Strategy::Pool => (Pool, Free),
            Strategy::Bounds => (Bounds, Free),
            Strategy::Largest => (High, Free),
            Strategy::Smallest => (Low, Free),
            Strategy::Magnitudes => (Magnitudes, Free),
            Strategy::Equal => (any, Equal),
            Strategy::Sorted => (varied, Ascending),
            Strategy::Reversed => (varied, Descending),
            Strategy::Periodic => (varied, Periodic),
            Strategy::Mixed if dice.coin() => (
                any,
                dice.pick(&[
                    Equal, Outlier, Ascending, Descending, Periodic, Peak, Palindrome,
                ]),
            ),
            Strategy::Mixed => (any, Free),
            Strategy::Path | Strategy::Star | Strategy::Caterpillar | Strategy::Balanced => {
                (varied, Free)
            }
        };
        Style {
            tone,
            order,
            spread: 0,
        }
    }

    pub fn widen(&mut self) {
        self.spread = self.spread.saturating_add(self.spread / 2 + 1);
    }

    /// Rearranges independent values into this style's order.
    pub fn arrange<T: Copy + Ord>(&self, values: &mut [T], dice: &mut Dice) {
        let length = values.len();
        let repeat = |values: &mut [T], period: usize| {
            (period..length).for_each(|at| values[at] = values[at - period])
        };
        match self.order {
            _ if length < 2 => {}
            Order::Free => {}
            Order::Equal => repeat(values, 1),
            Order::Outlier => {
                let (odd, anywhere) = (values[1], dice.below(length));
                repeat(values, 1);
                values[dice.pick(&[0, length - 1, anywhere])] = odd;
            }
            Order::Periodic => repeat(values, dice.pick(&[2, 2, 3, 4, length.isqrt().max(2)])),
            Order::Ascending => values.sort_unstable(),
            Order::Descending => values.sort_unstable_by(|a, b| b.cmp(a)),
            Order::Peak => {
                let (up, down) = values.split_at_mut(length / 2);
                up.sort_unstable();
                down.sort_unstable_by(|a, b| b.cmp(a));
            }
            Order::Palindrome => {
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

pub struct Palette {
    /// The reach of the crowded window.
    pub radius: i128,
    pool: Vec<Anchor>,
    /// How far from its bound a high or low value may lie: not at all, a little, or a sixteenth.
    fringe: u8,
    /// Whether crowded reals are whole numbers.
    whole: bool,
    remembered: Vec<i128>,
}

impl Palette {
    /// `typical` is about the largest count in the input.
    pub fn new(typical: i128, dice: &mut Dice) -> Palette {
        let anchor = |dice: &mut Dice| match dice.below(5) {
            0 | 1 => Anchor::Zero(dice.between(-2, 2)),
            2 => Anchor::Along(dice.between(0, 1 << 32)),
            3 => Anchor::Low(dice.pick(&[0, 0, 1])),
            _ => Anchor::High(dice.pick(&[0, 0, 1])),
        };
        Palette {
            radius: dice.pick(&[1, 2, 2, 3, 3, 4, 6, 10, 30, typical.clamp(1, 1000)]),
            pool: (0..dice.between(2, 7)).map(|_| anchor(dice)).collect(),
            fringe: dice.pick(&[0, 0, 1, 2]),
            whole: dice.coin(),
            remembered: Vec::new(),
        }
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
    pub fn value(&self, style: &Style, domain: Interval, decimals: u32, dice: &mut Dice) -> i128 {
        let value = match style.tone {
            Tone::Uniform => return dice.within(domain),
            Tone::Crowded if decimals > 0 && self.whole => {
                let unit = 10i128.pow(decimals);
                self.toned(
                    Tone::Crowded,
                    Interval::new(domain.lo / unit, domain.hi / unit),
                    dice,
                ) * unit
            }
            tone => self.toned(tone, domain, dice),
        };
        scattered(value, style.spread, domain, dice)
    }

    fn toned(&self, tone: Tone, domain: Interval, dice: &mut Dice) -> i128 {
        let fringe = |dice: &mut Dice| {
            dice.between(
                0,
                [0, self.radius, domain.size() / 16][usize::from(self.fringe)],
            )
        };
        match tone {
            Tone::Uniform => dice.within(domain),
            Tone::Crowded => scattered(0, self.radius, domain, dice),
            Tone::Pool => self.pooled(domain, dice),
            Tone::Bounds => {
                let (lo, hi, small) = (domain.lo, domain.hi, dice.between(-1, 1));
                dice.pick(&[lo, lo, lo, hi, hi, hi, lo + 1, hi - 1, small])
            }
            Tone::High => domain.hi - fringe(dice),
            Tone::Low => domain.lo + fringe(dice),
            Tone::Magnitudes => magnitude(domain, dice),
            Tone::Blend => self.toned(
                dice.pick(&[
                    Tone::Uniform,
                    Tone::Crowded,
                    Tone::Pool,
                    Tone::Bounds,
                    Tone::Magnitudes,
                ]),
                domain,
                dice,
            ),
        }
    }

    fn pooled(&self, domain: Interval, dice: &mut Dice) -> i128 {
        if !self.remembered.is_empty() && dice.one_in(4) {
            let (a, b) = (dice.pick(&self.remembered), dice.pick(&self.remembered));
            let echo = dice.pick(&[
                a,
                a,
                a,
                a - 1,
                a + 1,
                a / 2,
                a.saturating_sub(b),
                a.saturating_add(b),
            ]);
            if domain.contains(echo) {
                return echo;
            }
        }
        match dice.pick(&self.pool) {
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
pub fn scattered(value: i128, spread: i128, domain: Interval, dice: &mut Dice) -> i128 {
    let value = domain.nearest(value);
    dice.within(domain.meet(Interval::new(
        value.saturating_sub(spread),
        value.saturating_add(spread),
    )))
}

fn magnitude(domain: Interval, dice: &mut Dice) -> i128 {
    let size = dice.log_uniform(domain.abs());
    let size = match dice.below(4) {
        0 if size > 0 => (1 << size.ilog2()) + dice.between(-1, 1),
        1 if size > 0 => 10i128.pow(size.ilog10()) + dice.between(-1, 1),
        _ => size,
    };
    if domain.contains(-size) && (size > domain.hi || dice.coin()) {
        -size
    } else {
        size
    }
}
