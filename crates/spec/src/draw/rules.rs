//! The cases of a `generate` rule. What a released `draw-version` chooses here must never change.

use super::attempts::{Cancel, DrawJob};
use super::families;
use super::settings::{Draw, DrawSettings, DrawVersion, Scale, Size, SizePlan, Strategy, cycled};
use crate::rng::Rng;
use crate::{Spec, SpecError, print};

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
    /// The strategy and the size that drew it: those of the rule, or else those whose turn it was.
    pub strategy: Strategy,
    pub size: Size,
    /// A warning, if the rule asks for `min` or `max` and the case seems to fall short of that.
    pub shortfall: Option<SpecError>,
}

impl Spec {
    /// Draws one case of a `generate` rule: the same bytes on every machine.
    /// The span of an error lies in the description, unless it is `in_narrowing`.
    pub fn draw(&self, draw: &Draw) -> Result<Vec<u8>, SpecError> {
        Ok(self.draw_case(draw, &|| false)?.bytes)
    }

    /// The same, with what drew it and its warning. Being cancelled is an error.
    pub fn draw_case(&self, draw: &Draw, cancel: Cancel) -> Result<RuleCase, SpecError> {
        let job = DrawJob::new(&self.system, self.roles.clone(), cancel);
        let (settings, size) = version_2(draw, &families::applicable(&self.system, &self.roles));
        let input = job.draw_to_the_end(settings, Rng::new(draw.seed, draw.index));
        let input = input.map_err(|error| self.source.placed(error))?;
        Ok(RuleCase {
            bytes: print::print(self.model(), &input),
            strategy: settings.strategy,
            size,
            shortfall: self.shortfall(draw, &input),
        })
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

/// `applicable` has the likeliest to expose a fault at full size first.
fn version_2(draw: &Draw, applicable: &[Strategy]) -> (DrawSettings, Size) {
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
    let settings = DrawSettings {
        version: DrawVersion::V2,
        sizes,
        variant,
        split,
        room,
        ..settings
    };
    (settings, size)
}
