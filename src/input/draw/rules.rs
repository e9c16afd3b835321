//! The cases of a `generate` rule. What a released `draw-version` chooses here must never change.

use super::attempts::{Cancel, DrawJob};
use super::families;
use super::settings::{Draw, DrawSettings, DrawVersion, Scale, Size, SizePlan, Strategy, cycled};
use crate::input::language::data::Input;
use crate::input::rng::Rng;
use crate::input::{Spec, SpecError, print};

/// The most values at `max` since version 2: enough for a grid of 5000 by 5000.
const GREATEST_ROOM: i128 = 26_000_000;

/// The strategies that suit inputs of any size.
const STRATEGIES: [Strategy; 14] = {
    use Strategy::*;
    [
        Crowded, Pool, Mixed, Uniform, Bounds, Crowded, Largest, Sorted, Equal, Mixed, Magnitudes,
        Periodic, Reversed, Smallest,
    ]
};

/// A case of a rule.
pub struct RuleCase {
    pub bytes: Vec<u8>,
    /// A warning, if the rule asks for `min` or `max` and the case seems to fall short of that.
    pub shortfall: Option<SpecError>,
}

impl Spec {
    /// Draws one case of a `generate` rule: the same bytes on every machine, in every release.
    /// The span of an error lies in the description, unless it is `in_narrowing`.
    pub fn draw(&self, draw: &Draw) -> Result<Vec<u8>, SpecError> {
        Ok(print::print(
            self.model(),
            &self.draw_input(draw, &|| false)?,
        ))
    }

    /// The same, with its warning. Being cancelled is an error.
    pub fn draw_case(&self, draw: &Draw, cancel: Cancel) -> Result<RuleCase, SpecError> {
        let input = self.draw_input(draw, cancel)?;
        Ok(RuleCase {
            bytes: print::print(self.model(), &input),
            shortfall: self.shortfall(draw, &input),
        })
    }

    fn draw_input(&self, draw: &Draw, cancel: Cancel) -> Result<Input, SpecError> {
        let job = DrawJob::new(&self.system, self.roles.clone(), cancel);
        let by = |settings| job.draw_to_the_end(settings, Rng::new(draw.seed, draw.index));
        let by_version_2 = || {
            by(version_2(
                draw,
                &families::applicable(&self.system, &self.roles),
            ))
        };
        let input = match draw.version {
            DrawVersion::V1 if !draw.strategy.is_some_and(Strategy::is_new) => {
                // Where version 1 finds no input, it has no bytes to keep.
                by(version_1(draw)).or_else(|error| by_version_2().or(Err(error)))
            }
            _ => by_version_2(),
        };
        input.map_err(|error| self.source.placed(error))
    }
}

fn scale(draw: &Draw, size: Size) -> Scale {
    match size {
        _ if draw.size.is_none() && draw.strategy == Some(Strategy::Uniform) => Scale::Anywhere,
        Size::Min => Scale::UpTo(0),
        Size::Tiny => Scale::UpTo(3),
        Size::Small => Scale::UpTo(10),
        Size::Medium => Scale::UpTo(100),
        Size::Large => Scale::UpperHalf,
        Size::Max => Scale::Top,
    }
}

fn version_1(draw: &Draw) -> DrawSettings {
    use Size::*;
    // Its length shares no factor with that of the strategies, so a long rule meets every pair.
    const SIZES: [Size; 9] = [Tiny, Small, Medium, Max, Small, Large, Max, Medium, Max];
    let strategy = draw.strategy.unwrap_or(cycled(&STRATEGIES, draw.index));
    let size = draw.size.unwrap_or(cycled(&SIZES, draw.index));
    DrawSettings::new(strategy, scale(draw, size))
}

/// `applicable` has the likeliest to expose a fault at full size first.
fn version_2(draw: &Draw, applicable: &[Strategy]) -> DrawSettings {
    use Size::*;
    const OTHER_SIZES: [Size; 5] = [Small, Tiny, Medium, Small, Large];
    let index = draw.index;
    // With no size given, every other case is of full size. `turn` counts those of one kind.
    let (size, turn) = match draw.size {
        Some(size) => (size, index),
        None if draw.strategy.is_none() && index < 2 => ([Min, Max][index as usize], 0),
        None => {
            let turn = index / 2 - u64::from(draw.strategy.is_none());
            ([Max, cycled(&OTHER_SIZES, turn)][index as usize % 2], turn)
        }
    };
    let is_extreme = draw.size.is_none() && draw.strategy.is_none() && index < 2;
    let families = Vec::from_iter(applicable.iter().copied().filter(|it| it.is_family()));
    let (strategy, variant) = match (draw.strategy, size) {
        (Some(strategy), _) => (strategy, turn),
        (None, Min) if is_extreme => (Strategy::Smallest, 0),
        (None, Max) if is_extreme => (Strategy::Largest, 0),
        (None, Max) => {
            // The largest input has been drawn already, or else has its turn here.
            let mut list = applicable.to_vec();
            list.retain(|&it| draw.size.is_some() || it != Strategy::Largest);
            (cycled(&list, turn), turn / list.len() as u64)
        }
        _ if turn % 3 == 2 && !families.is_empty() => (cycled(&families, turn / 3), turn),
        _ => (cycled(&STRATEGIES, turn - turn / 3), turn),
    };
    let settings = DrawSettings::new(strategy, scale(draw, size));
    let sizes = match settings.scale {
        Scale::UpTo(0) => SizePlan::Least,
        Scale::Top
            if is_extreme
                || (draw.size.is_some() && !draw.strategy.is_some_and(Strategy::sets_sizes)) =>
        {
            SizePlan::Greatest
        }
        Scale::Top => SizePlan::Large,
        _ => SizePlan::Scaled,
    };
    let room = if settings.scale == Scale::Top {
        GREATEST_ROOM
    } else {
        settings.room
    };
    // A shape or a pattern shows best in one huge test.
    let is_family_case = draw.strategy.is_none() && draw.size.is_none() && strategy.is_family();
    let split = if is_family_case { variant } else { turn };
    DrawSettings {
        version: DrawVersion::V2,
        sizes,
        variant,
        split,
        room,
        ..settings
    }
}
