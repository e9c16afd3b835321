//! The inputs that a search draws. Unlike those of a rule, they may change between releases.

use super::attempts::{Cancel, DrawJob};
use super::families;
use super::settings::{DrawSettings, DrawVersion, Level, Scale, SizePlan, Strategy, cycled};
use super::template::Template;
use crate::language::model::ROOT;
use crate::rng::Rng;
use crate::roles::Role;
use crate::{Spec, SpecError, print};

/// The most values in an input of each size, unless the description demands more.
const MEDIUM_ROOM: i128 = 8_000;
const FULL_ROOM: i128 = 5_000_000;
const PREVIEW_ROOM: i128 = 100_000;
/// Quadratic work on this many items takes a tenth of a second, and linear work next to nothing.
const PREVIEW_COUNT: i128 = 16_000;
/// The first small inputs grow by one item every six, and have no family.
const WARM_UP: u64 = 42;
/// Variants from this one on repeat earlier ones, with other random numbers.
const VARIANTS: usize = 12;

/// How large an input a search wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SearchSize {
    /// Up to some dozens of values.
    Small,
    /// Up to some thousands.
    Medium,
    /// With at least one size at its bound.
    Full,
    /// As the one of full size that has its index, but with counts of up to some tens of thousands.
    Preview,
}

/// An input of a search.
#[derive(Debug)]
pub struct Drawn {
    pub bytes: Vec<u8>,
    pub strategy: Strategy,
}

type SearchDraw = Result<Option<Drawn>, SpecError>;

impl Spec {
    /// Input `index` among those of one size, or `None` if it is cancelled.
    pub fn draw_for_search(
        &self,
        seed: u64,
        index: u64,
        size: SearchSize,
        cancel: Cancel,
    ) -> SearchDraw {
        let mut rng = Rng::new(seed, 3 * index + size as u64);
        let settings = match size {
            SearchSize::Small => self.small_settings(index, &mut rng),
            SearchSize::Medium => self.medium_settings(index, &mut rng),
            SearchSize::Full => self.full_settings(index),
            SearchSize::Preview => as_preview(self.full_settings(index)),
        };
        self.draw_job(&self.job(cancel), settings, rng)
    }

    /// The families that apply to this description, the likeliest to expose a fault first.
    pub fn families(&self) -> Vec<Strategy> {
        let mut all = families::applicable(&self.system, &self.roles);
        all.retain(|it| it.is_family());
        all
    }

    /// One input of a family. Variant 0 is the likeliest to expose a fault, and 1 and 2 are the others.
    pub fn draw_family(
        &self,
        strategy: Strategy,
        seed: u64,
        variant: u64,
        size: SearchSize,
        cancel: Cancel,
    ) -> SearchDraw {
        let settings = match size {
            SearchSize::Small => up_to(strategy, 12),
            SearchSize::Medium => up_to(strategy, 2048),
            SearchSize::Full => full(strategy),
            SearchSize::Preview => as_preview(full(strategy)),
        };
        let settings = DrawSettings {
            variant,
            sizes: SizePlan::Large,
            ..settings
        };
        self.draw_job(&self.job(cancel), settings, Rng::new(seed, variant))
    }

    /// Inputs of one strategy, with counts that start low and keep doubling.
    pub fn draw_smaller(
        &self,
        seed: u64,
        strategy: Strategy,
        cancel: Cancel,
    ) -> impl Iterator<Item = Vec<u8>> {
        const EACH_SIZE: u64 = 3;
        (0..16 * EACH_SIZE).filter_map(move |turn| {
            let cap = 16 << (turn / EACH_SIZE);
            let settings = DrawSettings {
                variant: turn % EACH_SIZE,
                room: 24 * cap,
                ..up_to(strategy, cap)
            };
            Some(
                self.draw_job(&self.job(cancel), settings, Rng::new(seed, turn))
                    .ok()??
                    .bytes,
            )
        })
    }

    /// The pattern of a valid input, at the largest size. Seeds in a row go through the ways to
    /// enlarge it. `None` if it is invalid, or the drawing fails or is cancelled.
    pub fn scale_up(&self, bytes: &[u8], seed: u64, cancel: Cancel) -> Option<Vec<u8>> {
        let (input, mut rng) = (self.read(bytes).ok()?, Rng::new(seed, 0));
        let mut settings = DrawSettings {
            split: seed / 4 % 4,
            ..full(Strategy::Uniform)
        };
        // What makes an input slow may be that one size is small beside the others.
        let sizes = self
            .roles
            .sizes
            .iter()
            .filter(|&&var| self.model().vars[var].scope == ROOT);
        let sizes =
            Vec::from_iter(sizes.filter_map(|&var| Some((input.columns[var].get(0)?, var))));
        if let Some(&(value, var)) = sizes
            .iter()
            .min()
            .filter(|_| sizes.len() > 1 && seed / 4 % 4 == 3)
        {
            settings.sizes = SizePlan::OneSmall(var, Level::Exactly(value));
        }
        let mut job = self.job(cancel);
        job.template = Some(Template::new(input, seed, &mut rng));
        Some(self.draw_job(&job, settings, rng).ok()??.bytes)
    }

    fn job<'a>(&'a self, cancel: Cancel<'a>) -> DrawJob<'a> {
        DrawJob::new(&self.system, self.roles.clone(), cancel)
    }

    fn draw_job(&self, job: &DrawJob, settings: DrawSettings, rng: Rng) -> SearchDraw {
        let drawn = job
            .draw(settings, rng)
            .map_err(|it| self.source.placed(it))?;
        Ok(drawn.map(|(input, strategy)| Drawn {
            bytes: print::print(self.model(), &input),
            strategy,
        }))
    }

    /// Tiny inputs run fastest and shrink best, so they come first and stay the most common.
    fn small_settings(&self, index: u64, rng: &mut Rng) -> DrawSettings {
        let cap = match index {
            // Small numbers come first, since a brute force may be slow on large ones.
            0..4 => {
                return DrawSettings {
                    sizes: SizePlan::Scaled,
                    ..up_to(Strategy::Crowded, 1)
                };
            }
            4..WARM_UP => 1 + i128::from(index) / 6,
            _ if rng.one_in(3) => rng.pick(&[12, 12, 16, 24, 24, 48]),
            _ => rng.between(2, 8),
        };
        let with_family = index >= WARM_UP && rng.one_in(4);
        self.varied(cap, with_family, rng)
    }

    fn medium_settings(&self, index: u64, rng: &mut Rng) -> DrawSettings {
        match index {
            // These show that a brute force is slow, and cost far less than full size.
            0..4 => DrawSettings {
                sizes: SizePlan::Large,
                ..up_to(Strategy::Uniform, 32 << (2 * index))
            },
            _ => self.varied(
                rng.pick(&[64, 64, 64, 128, 128, 256, 512, 1024, 2048]),
                rng.coin(),
                rng,
            ),
        }
    }

    fn varied(&self, cap: i128, with_family: bool, rng: &mut Rng) -> DrawSettings {
        let families = self.families();
        // Values that are drawn apart are seldom close, so most strategies make no short range,
        // and no points that share a line.
        let mut close = [Strategy::ShortRanges, Strategy::Lattice].into_iter();
        let strategy = match close.find(|it| families.contains(it)) {
            Some(close) if rng.one_in(6) => close,
            _ if with_family && !families.is_empty() => rng.pick(&families),
            _ => DrawSettings::varied(cap, rng).strategy,
        };
        DrawSettings {
            variant: rng.below(VARIANTS) as u64,
            ..up_to(strategy, cap)
        }
    }

    /// Two of three go through the strategies with every size at its bound. The third goes through
    /// the other ways to choose sizes, for one strategy after another.
    fn full_settings(&self, index: u64) -> DrawSettings {
        let mut strategies = families::applicable(&self.system, &self.roles);
        if self.roles.all(Role::Token).next().is_some() {
            // Random words never meet, so a program that looks them up has little to do.
            strategies.sort_by_key(|&it| it != Strategy::Repeats);
        }
        let sizes = &self.roles.sizes;
        let mut plans = Vec::new();
        for (split, level) in (1..)
            .zip([Level::SquareRoot, Level::Few, Level::Half])
            .filter(|_| sizes.len() > 1)
        {
            plans.extend(sizes.iter().map(|&var| (SizePlan::OneSmall(var, level), 0)));
            plans.push((SizePlan::Large, split));
        }
        let (turn, (sizes, split)) = match index % 3 {
            _ if plans.is_empty() => (index, (SizePlan::Large, 0)),
            2 => (index / 3 / plans.len() as u64, cycled(&plans, index / 3)),
            _ => (index - index / 3, (SizePlan::Large, 0)),
        };
        let variant = turn / strategies.len() as u64;
        DrawSettings {
            sizes,
            split,
            variant,
            ..full(cycled(&strategies, turn))
        }
    }
}

fn up_to(strategy: Strategy, cap: i128) -> DrawSettings {
    let settings = DrawSettings::new(strategy, Scale::UpTo(cap));
    DrawSettings {
        version: DrawVersion::LATEST,
        sizes: SizePlan::Independent,
        room: settings.room.min(MEDIUM_ROOM),
        ..settings
    }
}

fn as_preview(full: DrawSettings) -> DrawSettings {
    DrawSettings {
        scale: Scale::UpTo(PREVIEW_COUNT),
        room: PREVIEW_ROOM,
        ..full
    }
}

fn full(strategy: Strategy) -> DrawSettings {
    DrawSettings {
        version: DrawVersion::LATEST,
        sizes: SizePlan::Large,
        room: FULL_ROOM,
        ..DrawSettings::new(strategy, Scale::Top)
    }
}
