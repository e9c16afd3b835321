//! Serialises scores that may be infinite, for `#[serde(with)]`. JSON has no number for infinity,
//! so that is written as a string.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A number, or `"inf"` or `"-inf"`.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Score {
    Finite(f64),
    Infinite(String),
}

impl Score {
    fn new(score: f64) -> Self {
        if score.is_infinite() {
            Self::Infinite(score.to_string())
        } else {
            Self::Finite(score)
        }
    }

    fn value<E: de::Error>(self) -> Result<f64, E> {
        match self {
            Self::Finite(score) => Ok(score),
            Self::Infinite(text) => text.parse().map_err(E::custom),
        }
    }
}

pub fn serialize<S: Serializer>(score: &f64, out: S) -> Result<S::Ok, S::Error> {
    Score::new(*score).serialize(out)
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Score::deserialize(source)?.value()
}

/// The same for an optional range of scores.
pub mod range {
    use std::ops::RangeInclusive;

    use super::*;

    type Range = Option<RangeInclusive<f64>>;

    pub fn serialize<S: Serializer>(range: &Range, out: S) -> Result<S::Ok, S::Error> {
        let ends = |range: &RangeInclusive<f64>| [*range.start(), *range.end()].map(Score::new);
        range.as_ref().map(ends).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Range, D::Error> {
        let ends = Option::<[Score; 2]>::deserialize(source)?;
        ends.map(|[start, end]| Ok(start.value()?..=end.value()?))
            .transpose()
    }
}
