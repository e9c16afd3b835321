//! Scores that may be infinite, which JSON has no number for: for `#[serde(with)]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Score {
    Finite(f64),
    Infinite(Infinity),
}

#[derive(Serialize, Deserialize)]
enum Infinity {
    #[serde(rename = "inf")]
    Positive,
    #[serde(rename = "-inf")]
    Negative,
}

impl From<f64> for Score {
    fn from(score: f64) -> Self {
        match score {
            f64::INFINITY => Self::Infinite(Infinity::Positive),
            f64::NEG_INFINITY => Self::Infinite(Infinity::Negative),
            finite => Self::Finite(finite),
        }
    }
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        match score {
            Score::Finite(finite) => finite,
            Score::Infinite(Infinity::Positive) => f64::INFINITY,
            Score::Infinite(Infinity::Negative) => f64::NEG_INFINITY,
        }
    }
}

pub fn serialize<S: Serializer>(score: &f64, out: S) -> Result<S::Ok, S::Error> {
    Score::from(*score).serialize(out)
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Score::deserialize(source).map(f64::from)
}

/// The same for an optional range of scores.
pub mod range {
    use std::ops::RangeInclusive;

    use super::*;

    type Range = Option<RangeInclusive<f64>>;

    pub fn serialize<S: Serializer>(range: &Range, out: S) -> Result<S::Ok, S::Error> {
        let ends = range
            .as_ref()
            .map(|range| [*range.start(), *range.end()].map(Score::from));
        ends.serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Range, D::Error> {
        let ends = Option::<[Score; 2]>::deserialize(source)?;
        Ok(ends.map(|[start, end]| start.into()..=end.into()))
    }
}
